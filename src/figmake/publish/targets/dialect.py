"""What a kind of page can be asked to write, and how plain Markdown writes it."""

import re
import unicodedata
from collections.abc import Iterator

from figmake.errors import FigmakeError
from figmake.publish.comments import Syntax
from figmake.publish.picture import Picture, Rendition
from figmake.publish.sites import Links
from figmake.typeset.formatting import TextTable
from figmake.typeset.tex import SCRIPTS
from figmake.typeset.text import Citation, Errors, Math, Piece, Text

STILLS = ("png", "webp", "svg", "jpg", "jpeg", "gif")
ANIMATIONS = ("gif", "webp")

# Character references are the one escape that HTML and every Markdown read alike.
_SPECIAL = re.compile(r"""[&<>"\\`*\[\]|~^${}@#]|(?<![^\W_])_|_(?![^\W_])|(?<=-)-""")
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_BLOCK_SIGN = re.compile(r"^[^\w\s&<${(](?![\d∞])|(?<=\w)[.)](?= )")
_WIDEST_PADDING = 40


class Dialect:
    """Markdown with no HTML and no extensions but tables, as Hugo reads it by default."""

    syntax: Syntax = "markdown"
    comment_ends_prose = True  # when it begins a line
    keeps_html = False
    bullet_width = 0  # the least indent that continues a list item

    @property
    def in_html(self) -> "Dialect":
        """The dialect for a marker that stands in the author's own HTML."""
        return self

    def text(self, text: Text) -> str:
        """One line that shows as this very text, in prose or a table's cell."""
        return "".join(map(self._piece, text)).strip(" ")

    def _piece(self, piece: Piece) -> str:
        match piece:
            case Math():
                return self.math(piece)
            case Errors():
                return self.errors(piece)
            case Citation():
                return self.citation(piece)
        return "".join(self._runs(re.sub(r"[\x00-\x20]+", " ", piece)))

    def _runs(self, text: str) -> Iterator[str]:
        position = 0
        for found in SCRIPTS.finditer(text):
            yield self.escape(text[position : found.start()])
            plain = self.escape(unicodedata.normalize("NFKC", found[0]))
            yield self.script(plain, is_raised=bool(found["super"])) or found[0]
            position = found.end()
        yield self.escape(text[position:])

    def escape(self, text: str) -> str:
        return _SPECIAL.sub(_reference, text)

    def script(self, text: str, *, is_raised: bool) -> str | None:
        """Markup for a superscript or subscript, or None to keep Unicode's characters.

        Pages that may go to TeX need markup, since its fonts lack those characters.
        """
        return None

    def math(self, math: Math) -> str:
        return self.escape(str(math))

    def errors(self, errors: Errors) -> str:
        return self.escape(str(errors))

    def citation(self, citation: Citation) -> str:
        return self.escape(str(citation))

    def equation(self, tex: str) -> list[str]:
        return [protect_line_start(self.math(Math(tex)))]

    def figure(self, picture: Picture, links: Links) -> list[str]:
        caption = ["", f"*{self.text(picture.caption)}*"] if picture.caption else []
        return [self._image(picture, links), *caption]

    def inline_figure(self, picture: Picture, links: Links) -> str:
        return " ".join(filter(None, self.figure(picture, links)))

    def _image(self, picture: Picture, links: Links) -> str:
        image = f"![{attribute(picture.alt)}]({links.to(shown_renditions(picture)[0].file)})"
        film = linked_film(picture)
        return f"[{image}]({links.to(film.file)})" if film else image

    def table(self, table: TextTable) -> list[str]:
        rows = [list(map(self.text, row)) for row in [table.headings, *table.rows]]
        widths = [min(max(3, *map(len, one)), _WIDEST_PADDING) for one in zip(*rows, strict=True)]
        columns = list(zip(widths, table.numeric, strict=True))
        rule = [":".rjust(n, "-") if right else ":".ljust(n, "-") for n, right in columns]

        def line(cells: list[str]) -> str:
            padded = (
                cell.rjust(width) if right else cell.ljust(width)
                for cell, (width, right) in zip(cells, columns, strict=True)
            )
            return f"| {' | '.join(padded)} |"

        return [line(row) for row in [rows[0], rule, *rows[1:]]]

    def inline_table(self, table: TextTable) -> list[str]:
        raise FigmakeError("on this page, a table's markers need lines of their own.")


def attribute(text: str) -> str:
    return _SPECIAL.sub(_reference, re.sub(r"[\x00-\x20]+", " ", text).strip(" "))


def protect_line_start(markup: str) -> str:
    """Keep text that begins a line from reading as a list, or from being nothing at all."""
    first, space, rest = markup.partition(" ")
    return _BLOCK_SIGN.sub(_reference, first + space) + rest or "<span></span>"


def without_bars(math: Math) -> str:
    """The formula's TeX without `|` or `--`, which would end a table's cell or a comment."""
    tex = re.sub(r"\\.|\|", lambda sign: _BARS.get(sign[0], sign[0]), math.tex)
    return tex.replace("--", "- -")


_BARS = {"|": r"\vert{}", r"\|": r"\Vert{}"}


def shown_renditions(picture: Picture) -> list[Rendition]:
    """The animation if a browser plays it as an image, or else the still. The plainest first."""
    if renditions := picture.animations(ANIMATIONS) or picture.stills(STILLS):
        return renditions
    raise picture.lacks("this page", "gif" if picture.is_animated else "png")


def linked_film(picture: Picture) -> Rendition | None:
    """The picture's MP4, if it has no GIF or WebP, or else None."""
    films = [] if picture.animations(ANIMATIONS) else picture.animations(["mp4"])
    return films[0] if films else None


def _reference(sign: re.Match[str]) -> str:
    return _NAMED.get(sign[0]) or f"&#{ord(sign[0])};"
