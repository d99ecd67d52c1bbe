"""Rewrite what stands between one article's markers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from figmake.errors import FigmakeError
from figmake.publish.articles import Page
from figmake.publish.catalogue import Catalogue, NotBuiltError
from figmake.publish.comments import (
    Comment,
    continuation,
    find_comments,
    find_conflict,
    opens_html_block,
    rst_prose,
)
from figmake.publish.markers import Fault, Marker, find_markers
from figmake.publish.ownership import foreign_words, needs_seal, says_the_same, seal_of
from figmake.publish.picture import Picture
from figmake.publish.sites import Links
from figmake.publish.targets import DIALECTS
from figmake.publish.targets.dialect import protect_line_start
from figmake.typeset.text import Text

MAX_FAULTS = 20
# The end of a line after which no prose of the same paragraph follows.
_NO_MORE_PROSE = re.compile(
    r"[ \t]*(?:\Z|(?:\r\n|\r(?!\n)|\n)[ \t>]*(?:[\r\n]|\Z|<!--|(?:[-+*]|\d+[.)])[ \t]))"
)
_SUBSTITUTION = re.compile(r"(?<![\w|\\])\|([^\s|][^|]*(?<!\s))\|")
_SPLIT_PARAGRAPH = (
    "Markdown splits a paragraph at a line that begins with a comment. "
    "Indent this line by four more spaces, or move a word in front of the marker."
)
_SPLIT_TABLE = "Markdown ends a table at a line that begins with a comment. Begin the row with |."


@dataclass
class Filled:
    """An article after filling, and what was found. A marker with a fault keeps its content."""

    content: bytes
    pictures: list[Picture] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # each with its place
    is_news: bool = False  # whether a reader would see the change


def fill(page: Page, content: bytes, catalogue: Catalogue) -> Filled:
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FigmakeError(f"{page.name}:{line}: not UTF-8. Save the file as UTF-8.") from error
    if start := find_conflict(text, DIALECTS[page.target].syntax):
        raise FigmakeError(f"{page.name}:{start}: resolve this merge conflict, then build again.")
    return _Filler(page, text, catalogue).run()


class _Filler:
    def __init__(self, page: Page, text: str, catalogue: Catalogue) -> None:
        self._page = page
        self._text = text
        self._catalogue = catalogue
        self._dialect = DIALECTS[page.target]
        self._is_rst = self._dialect.syntax == "rst"
        self._filled = Filled(b"")

    def run(self) -> Filled:
        pieces, position, filled = [], 0, self._filled
        found = list(
            find_markers(find_comments(self._text, self._dialect.syntax), self._catalogue.knows)
        )
        for marker in found:
            if isinstance(marker, Fault):
                self._fail(*marker)
            elif (content := self._checked(marker)) is not None:
                pieces += [self._text[position : marker.opening.end], content]
                position = marker.closing.start
        if self._is_rst and not any(
            isinstance(one, Marker) and one.kind == "values" for one in found
        ):
            for name, line in list(self._substitutions().items())[:1]:
                self._fail(
                    line,
                    f"to define |{name}|, add the lines '.. <!-- values -->' and '.. <!-- / -->'.",
                )
        filled.content = "".join([*pieces, self._text[position:]]).encode()
        return filled

    def _checked(self, marker: Marker) -> str | None:
        opening, old = marker.opening, self._text[marker.opening.end : marker.closing.start]
        try:
            new = self._content(marker)
            if new != old and (words := self._foreign_words(marker, old, new)):
                raise FigmakeError(
                    f"<!-- {opening.body} --> is not closed until line {marker.closing.line}, and "
                    f"filling it would erase text that may be yours ({' '.join(words[:6]):.60}). "
                    "Move what you want to keep outside the markers, and delete the rest."
                )
        except FigmakeError as error:
            if isinstance(error, NotBuiltError):
                self._warn(opening, f"left as it is, since {error}")
            else:
                self._fail(opening.line, str(error))
            return None
        self._filled.is_news |= not says_the_same(old, new)
        if new != old and old.strip():
            self._filled.replaced.append(f"{self._page.name}:{opening.line}: {opening.body}\n{old}")
        return new

    def _foreign_words(self, marker: Marker, old: str, new: str) -> list[str]:
        """The words of `old` that may be the author's.

        GitHub's markup counts as ours too, since a page may have had it before its site was known.
        """
        if (words := foreign_words(old, new)) and not self._is_rst:
            links = Links(self._page.links.assets, self._page.path.parent)
            plain = _Filler(
                self._page._replace(target="github", links=links), self._text, self._catalogue
            )
            with suppress(FigmakeError):
                return foreign_words(old, f"{new}\n{plain._content(marker)}")
        return words

    def _content(self, marker: Marker) -> str:
        opening, kind = marker.opening, marker.kind
        if self._is_rst != (kind == "values") and kind in ("value", "values"):
            raise FigmakeError(
                "reStructuredText has |STEP.name| and one <!-- values --> block, and all else has "
                "<!-- value STEP.name -->."
            )
        if self._page.target == "jekyll" and re.search(r"\{[{%]", marker.argument):
            raise FigmakeError(
                "Jekyll would read {{ and {% as Liquid. Put a space between the two."
            )
        if kind == "value":
            return self._inline(marker, self._catalogue.value(marker.argument))
        is_displayed = opening.starts_block and marker.closing.margin is not None
        if kind == "math" and not is_displayed:
            return self._inline(marker, Text(self._catalogue.formula(marker.argument)))
        among_html = opening.margin is not None and opening.block.is_html
        if opening.starts_block:
            return self._set_apart(opening, self._block(marker))
        dialect, links = self._dialect.in_html if among_html else self._dialect, self._page.links
        if kind == "table":
            lines = dialect.inline_table(self._catalogue.table(marker.argument))
        elif among_html:
            lines = dialect.figure(self._picture(marker), links)
        else:
            lines = [dialect.inline_figure(self._picture(marker), links)]
        lines = [*filter(None, lines), seal_of("\n".join(lines))]
        if among_html:
            return f"{opening.newline}{opening.margin}".join(["", *lines, ""])
        return "".join(line.strip() for line in lines)

    def _block(self, marker: Marker) -> list[str]:
        dialect, catalogue = self._dialect, self._catalogue
        match marker.kind:
            case "table":
                return dialect.table(catalogue.table(marker.argument))
            case "math":
                return dialect.equation(catalogue.formula(marker.argument).tex)
            case "values":
                return list(self._definitions())
        return dialect.figure(self._picture(marker), self._page.links)

    def _picture(self, marker: Marker) -> Picture:
        self._filled.pictures.append(picture := self._catalogue.picture(marker.argument))
        return picture

    def _set_apart(self, opening: Comment, lines: list[str]) -> str:
        line_break, comment = self._line_break(opening), ".. " * self._is_rst
        blank = opening.newline + line_break.removeprefix(opening.newline).rstrip()
        lines = ["", *lines, "", comment + seal_of("\n".join(lines))]
        return (
            "".join(line_break + line if line else blank for line in lines) + line_break + comment
        )

    def _inline(self, marker: Marker, text: Text) -> str:
        opening, dialect = marker.opening, self._dialect
        markup = (dialect.in_html if opening.block.is_html else dialect).text(text)
        if dialect.comment_ends_prose and opens_html_block(self._text, opening):
            if not opening.starts_block:
                self._warn(opening, _SPLIT_TABLE if opening.block.is_row else _SPLIT_PARAGRAPH)
            # A line that begins with a comment is raw HTML to its end, so prose goes on the next.
            is_alone = _NO_MORE_PROSE.match(self._text, marker.closing.end)
            if not (is_alone and dialect.keeps_html and text.is_plain):
                markup = self._line_break(opening) + protect_line_start(markup)
        return markup + seal_of(markup) if needs_seal(markup) else markup

    def _substitutions(self) -> dict[str, int]:
        """The references in reStructuredText to our values, each with its first line."""
        prose, names = rst_prose(self._text), {}
        for found in _SUBSTITUTION.finditer(prose):
            if (
                (name := " ".join(found[1].split())) not in names
                and "." in name
                and self._catalogue.knows(name)
            ):
                names[name] = prose.count("\n", 0, found.start()) + 1
        return names

    def _definitions(self) -> Iterator[str]:
        for name, line in self._substitutions().items():
            try:
                yield f".. |{name}| replace:: \\ {self._dialect.text(self._catalogue.value(name))}"
            except NotBuiltError:
                raise
            except FigmakeError as error:
                self._fail(line, str(error))

    def _line_break(self, comment: Comment) -> str:
        if self._is_rst:
            return comment.newline + (comment.margin or "")
        width = self._dialect.bullet_width
        return comment.newline + continuation(self._text, comment.block, bullet_width=width)

    def _warn(self, comment: Comment, problem: str) -> None:
        self._filled.warnings.append(f"{self._page.name}:{comment.line}: {problem}")

    def _fail(self, line: int, problem: str) -> None:
        faults, name = self._filled.faults, self._page.name
        if len(faults) <= MAX_FAULTS:
            more = f"{name}: more than {MAX_FAULTS} faults."
            faults.append(f"{name}:{line}: {problem}" if len(faults) < MAX_FAULTS else more)
