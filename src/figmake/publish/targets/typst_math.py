"""TeX's mathematics in Typst's own notation, by way of MathML."""

from xml.etree.ElementTree import Element

from figmake.errors import FigmakeError
from figmake.typeset.mathml import ACCENTS, as_mathml

_TOUCHING = "/**/"  # a space beside a bar or a text would show
_STYLES = {"normal": "upright", "bold": "bold", "double-struck": "bb", "script": "cal"}


def as_typst(tex: str) -> str:
    return _converted(as_mathml(tex)).strip()


def _converted(element: Element) -> str:
    parts, text = [_converted(child) or '""' for child in element], element.text or ""
    match element.tag, parts:
        case "mi" | "mo", [] if len(text) > 1 and text.isalpha():
            return f'op("{text}")'
        case "mi" | "mo" | "mn" | "mtext", []:
            style = _STYLES.get(element.get("mathvariant", ""))
            return f"{style}({_leaf(element)})" if style else _leaf(element)
        case "mover", [base, _] if element[1].text in ACCENTS:
            return f'accent({base}, "\\u{{{ord(ACCENTS[str(element[1].text)]):x}}}")'
        case "msup" | "mover", [base, over]:
            return f"{base}'" if element[1].text == "′" else f"attach({base}, t: {over})"
        case "msub" | "munder", [base, under]:
            return f"attach({base}, b: {under})"
        case "msubsup" | "munderover", [base, under, over]:
            return f"attach({base}, b: {under}, t: {over})"
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return f"vec(delim: #none, {above}, {below})"
        case "mfrac", [above, below]:
            return f"frac({above}, {below})"
        case "msqrt", _:
            return f"sqrt({_TOUCHING.join(parts)})"
        case "mroot", [base, degree]:
            return f"root({degree}, {base})"
        case "mtable", _:
            return f"mat(delim: #none, {'; '.join(parts)})"
        case "mtr", _:
            return ", ".join(parts)
        case "mspace", []:
            return (
                f"#h({element.get('width', '0em').replace('negativethinmathspace', '-0.167em')});"
            )
        case "math" | "mrow" | "mstyle" | "mtd" | "mpadded", _:
            is_fenced = len(element) and element[0].get("fence") == "true"
            return f"lr({_TOUCHING.join(parts)})" if is_fenced else _TOUCHING.join(parts)
    raise FigmakeError(f"Typst is not given a formula's {element.tag}. Write it another way.")


def _leaf(element: Element) -> str:
    text = element.text or ""
    if element.tag == "mn" and text.replace(".", "", 1).isdecimal():
        return text
    escaped = "".join(sign if sign.isalnum() else f"\\u{{{ord(sign):x}}}" for sign in text)
    return escaped if len(text) == 1 and element.tag != "mtext" else f'"{escaped}"'
