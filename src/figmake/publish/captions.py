"""Values quoted in alt text and captions, as in `{ess.ratio:.0f}`."""

import re
from collections.abc import Callable, Container, Iterator

from figmake.typeset.tex import as_math
from figmake.typeset.text import Math, Piece, Text

# A step's name may itself hold a pair of braces.
_FIELD = r"(?!\{)(?:[^{}]|\{[^{}]*\})+"
_BRACES = re.compile(rf"\{{\{{(?P<doubled>{_FIELD})\}}\}}|\{{(?P<field>{_FIELD})\}}")
_DOTTED_NAME = re.compile(r"[^\W\d][\w-]+(\.[\w-]+)+(\[-?\d+\])*")
_NUMBER_FORMAT = re.compile(r"[+,z]*(\.\d+([a-z%]|sci|sig)|,d?)")


def quote_values(text: Text, steps: Container[str], show: Callable[[str, str], Text]) -> Text:
    """Replace each quotation by `show(name, format)`. Braces as in `{1, 2}` or `x_{i}` stay."""

    def parts(source: str, is_tex: bool = False) -> Iterator[str | Text]:
        position = 0
        for match in _BRACES.finditer(source):
            yield source[position : match.start()]
            position, field = match.end(), match["field"] or match["doubled"]
            name, colon, spec = field.rpartition(":")
            name, spec = (name.strip(), spec.strip()) if colon else (field.strip(), "")
            is_nested = "{" in name and not step_of(name, steps)
            if is_nested or not (
                step_of(name, steps) or _DOTTED_NAME.fullmatch(name) or _has_format(name, spec)
            ):
                yield from ["{", *parts(match[0][1:-1], is_tex), "}"]
            else:
                yield show(name, spec) if match["field"] or is_tex else f"{{{field}}}"
        yield source[position:]

    def quoted(piece: Piece) -> Piece | Text:
        if isinstance(piece, Math):
            # The braces stay, so that 10^{fit.n} raises all of the number.
            tex = (
                one if isinstance(one, str) else f"{{{as_math(one)}}}"
                for one in parts(piece.tex, is_tex=True)
            )
            return Math("".join(tex))
        return Text(*parts(piece)) if isinstance(piece, str) else piece

    return Text(*map(quoted, text))


def step_of(name: str, steps: Container[str]) -> str | None:
    """The step that a dotted name starts with."""
    while "." in name:
        name = name.rpartition(".")[0]
        if name in steps:
            return name
    return None


def _has_format(name: str, spec: str) -> bool:
    return bool(name and _NUMBER_FORMAT.fullmatch(spec))
