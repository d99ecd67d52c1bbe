"""TeX's mathematics for where there is no TeX: as MathML, and as plain text."""

import html
import re
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from figmake.errors import FigmakeError

_RAISED = dict(zip("0123456789+−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+−=()aeijkmnox", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₒₓ", strict=True))
_ON_THE_LINE = ("′", "″", "°", "*", "†", "⊙")
ACCENTS = dict(zip("^¯―~˙¨→", "\u0302\u0304\u0305\u0303\u0307\u0308\u20d7", strict=True))


def as_mathml(tex: str, display: str = "inline") -> Element:
    """Convert TeX to MathML whose text is plain, with no character references left."""
    try:
        known = tex.replace("{aligned}", "{align*}").replace(r"\tag{", r"\qquad\tag{")
        math = convert_to_element(known, display=display)
    except Exception as error:  # the converter's errors have no other class in common
        raise FigmakeError(f"the formula '{tex[:60]}' cannot be read as TeX.") from error
    for element in math.iter():
        text = element.text = html.unescape(element.text or "")
        if re.match(r"\\[A-Za-z]", text):
            raise FigmakeError(f"the formula '{tex[:60]}' has {text}, which only TeX can know.")
        if (style := element.get("mathvariant", "normal")) != "normal" and text:
            element.text = "".join(_styled(letter, style) for letter in text)
        if text == "/":
            element.attrib |= {"lspace": "0", "rspace": "0"}
    return math


def _styled(letter: str, style: str) -> str:
    """Unicode's form of a letter in a style such as bold, since browsers ignore `mathvariant`."""
    name = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    for words in (style.upper().replace("BOLD-", "BOLD "), style.upper().partition("-")[0]):
        with suppress(KeyError):
            return unicodedata.lookup(f"MATHEMATICAL {words} {name}")
    return letter


def as_plain_text(tex: str) -> str:
    """A formula as Unicode text, or the TeX itself if it cannot be read."""
    try:
        return " ".join(_plain(as_mathml(tex)).split())
    except FigmakeError:
        return tex


def _plain(element: Element) -> str:
    parts, text = list(map(_plain, element)), element.text or ""
    match element.tag, parts:
        case "mover", [base, over] if over in ACCENTS:
            return base + ACCENTS[over]
        case "msup" | "mover", [base, over]:
            is_compound = " " in base.strip() and not base.endswith((")", "]", "|"))
            return (_grouped(base) if is_compound else base) + _script(over, _RAISED, "^")
        case "msub" | "munder", [base, under]:
            return base + _script(under, _LOWERED, "_")
        case "msubsup" | "munderover", [base, under, over]:
            return base + _script(under, _LOWERED, "_") + _script(over, _RAISED, "^")
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return f"{above} choose {below}"
        case "mfrac", [above, below]:
            return f" ({_grouped(above)}/{_grouped(below)}) "
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "mtable" | "mtr", _:
            return ("; " if element.tag == "mtable" else ", ").join(parts)
        case "mspace", _:
            return " "
        case "mphantom", _:
            return ""
    is_spaced = (text and text in "=<>≤≥≈∼≠∝×±→") or (element.tag == "mi" and len(text) > 1)
    # A bold or italic letter is in few fonts.
    text = unicodedata.normalize("NFKC", text) if text >= "\U0001d400" else text
    return f" {text} " if is_spaced and text != "→" else text + "".join(parts)


def _script(text: str, signs: dict[str, str], mark: str) -> str:
    text = text.replace(" ", "")
    if text in _ON_THE_LINE:
        return text
    return "".join(map(signs.__getitem__, text)) if {*text} <= {*signs} else mark + _grouped(text)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|.", text) else f"({text})"
