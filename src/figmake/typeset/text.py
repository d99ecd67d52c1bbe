"""Text that may hold mathematics and citations, and the markup in which an author writes it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from figmake.errors import FigmakeError

_MARKUP = re.compile(
    r"\\(?P<escaped>[$\[])"
    r"|\$(?P<math>(?:\\.|[^$\\])*)(?P<end>\$?)"
    r"|\[(?P<keys>@[\w:./+-]+(?:; *@[\w:./+-]+)*)\]",
    re.S,
)


class Math(NamedTuple):
    tex: str

    def __str__(self) -> str:
        from figmake.typeset.mathml import as_plain_text

        return as_plain_text(self.tex)


class Errors(NamedTuple):
    """An asymmetric error, typeset with the upper one above the lower."""

    plus: str
    minus: str

    def __str__(self) -> str:
        return f" +{self.plus}/−{self.minus}"

    @property
    def tex(self) -> str:
        return f"{{}}^{{+{self.plus}}}_{{-{self.minus}}}".replace(",", "{,}")


class Citation(NamedTuple):
    keys: tuple[str, ...]

    def __str__(self) -> str:
        return f"[{'; '.join(self.keys)}]"


Piece = str | Math | Errors | Citation


class Text(tuple[Piece, ...]):
    """A sequence of strings, formulas, errors and citations. `str` gives the nearest plain text."""

    def __new__(cls, *parts: "Piece | Text") -> Self:
        pieces: list[Piece] = []
        for piece in (one for part in parts for one in (part if type(part) is cls else [part])):
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            elif piece:
                pieces.append(piece)  # type: ignore[arg-type]
        return super().__new__(cls, pieces)

    def __str__(self) -> str:
        return "".join(map(str, self))

    @classmethod
    def joined(cls, separator: str, texts: Iterable["Text"]) -> Self:
        return cls(*[part for text in texts for part in (separator, text)][1:])

    @property
    def is_plain(self) -> bool:
        return all(isinstance(piece, str) for piece in self)


def read_markup(markup: str) -> Text:
    """`$...$` is TeX's mathematics, and `[@key]` a citation. All else is text."""
    return Text(*_pieces(markup))


def _pieces(markup: str) -> Iterator[Piece]:
    position = 0
    for found in _MARKUP.finditer(markup):
        yield markup[position : found.start()]
        position = found.end()
        if found["keys"]:
            yield Citation(tuple(re.findall(r"@([^;]+)", found["keys"])))
        elif found["escaped"]:
            yield found["escaped"]
        elif found["end"] and found["math"].strip():
            yield read_math(found["math"])
        else:
            raise FigmakeError(
                f"'{markup[:60]}' needs one $ at each end of a formula. For a dollar, write \\$."
            )
    yield markup[position:]


def read_math(tex: str) -> Math:
    """TeX as `Math`. Raises for what would reach beyond the formula, into the document."""
    tex, depth = " ".join(tex.split()), 0
    for sign in re.findall(r"\\[^`]|\\$|:[+,z]*\.\d+%|[{}%$`#]|<!--", tex):  # or a format
        if sign in ("%", "$", "`", "#", "\\", "<!--"):
            raise FigmakeError(f"the formula '{tex[:60]}' cannot have a bare {sign} in it.")
        if (depth := depth + (sign == "{") - (sign == "}")) < 0:
            break
    if depth:
        raise FigmakeError(f"the braces of the formula '{tex[:60]}' do not match.")
    return Math(tex)
