"""Sphinx, in MyST and in reStructuredText. A figure is a directive, for HTML and LaTeX alike."""

import json
import re
from abc import ABC, abstractmethod

from figmake.errors import FigmakeError
from figmake.publish.comments import Syntax
from figmake.publish.picture import Picture
from figmake.publish.sites import Links
from figmake.publish.targets.dialect import Dialect, protect_line_start, without_bars
from figmake.publish.targets.exporting import label
from figmake.typeset.formatting import TextTable
from figmake.typeset.tex import SYMBOLS
from figmake.typeset.text import Errors, Math, Text

_ON_SCREEN = ("png", "svg", "jpg", "jpeg")
_IN_PRINT = ("pdf", "png", "jpg", "jpeg")
# Sphinx hands these to pdfLaTeX as they are.
_BEYOND_PDFLATEX = re.compile(f"([{''.join(SYMBOLS.keys() - set('×·∞'))}])")


class _Sphinx(Dialect, ABC):
    @abstractmethod
    def role(self, name: str, content: str) -> str: ...

    @abstractmethod
    def directive(
        self, name: str, argument: str, options: dict[str, str], body: list[str]
    ) -> list[str]: ...

    def text(self, text: Text) -> str:
        pieces = (
            Math(SYMBOLS[str(part)]) if at % 2 else part
            for piece in text
            for at, part in enumerate(
                _BEYOND_PDFLATEX.split(piece) if isinstance(piece, str) else [piece]
            )
        )
        return super().text(Text(*pieces))

    def script(self, text: str, *, is_raised: bool) -> str:
        if "−" in text:
            return self.math(Math(f"{{}}{'^' if is_raised else '_'}{{{text.replace('−', '-')}}}"))
        return self.role("sup" if is_raised else "sub", text)

    def math(self, math: Math) -> str:
        return self.role("math", without_bars(math))

    def errors(self, errors: Errors) -> str:
        return self.math(Math(errors.tex))

    def equation(self, tex: str) -> list[str]:
        return self.directive("math", "", {}, [tex])

    def figure(self, picture: Picture, links: Links) -> list[str]:
        moving, printed = picture.animations(["gif"]), picture.for_print(_IN_PRINT)
        shown = moving[0] if moving else picture.for_print(_ON_SCREEN)
        if not shown:
            raise picture.lacks("Sphinx", "gif" if picture.is_animated else "png")
        options = {"alt": " ".join(picture.alt.split()), "width": f"{shown.width}px"}
        caption = [self.line(picture.caption)] if picture.caption else []

        def figure(address: str, name: str = "") -> list[str]:
            return self.directive("figure", address, options | {"name": name}, caption)

        name = f"fig-{label(picture.name)}"
        name = "" if name in links.labels or not caption else name
        links.labels.add(name)
        if printed == shown or not links.mirror or not (printed or moving):
            return figure(links.to(shown.file), name)
        # Of the files that fit a wildcard, HTML would take a PNG ahead of a GIF.
        if printed and not (moving and printed.file.endswith(".png")):
            return figure(links.to_one_of([shown.file, printed.file]), name)
        lacking = [self.line(Text(str(picture.lacks_for_print("LaTeX", "pdf"))))]
        return [
            *self.directive("only", "not latex", {}, figure(links.to(shown.file), name)),
            "",
            *self.directive(
                "only", "latex", {}, figure(links.to(printed.file)) if printed else lacking
            ),
        ]

    def line(self, text: Text) -> str:
        """The text, such that it can begin a line."""
        return protect_line_start(self.text(text))

    def inline_figure(self, picture: Picture, links: Links) -> str:
        if not (shown := picture.for_print(_IN_PRINT[1:])) or picture.is_animated:
            raise FigmakeError("for Sphinx, this figure's markers need lines of their own.")
        return " ".join(filter(None, Dialect.figure(self, picture.narrowed_to(shown.file), links)))


class MyST(_Sphinx):
    syntax: Syntax = "myst"

    def escape(self, text: str) -> str:
        """Escape text. A backslash becomes a literal, as smart quotes would read an escape."""
        return self.role("literal", "\\").join(map(super().escape, text.split("\\")))

    def role(self, name: str, content: str) -> str:
        return f"{{{name}}}`{content}`"

    def directive(
        self, name: str, argument: str, options: dict[str, str], body: list[str]
    ) -> list[str]:
        """A directive fenced by tildes, which cannot close the backticks of one around it."""
        fence = "~" * (3 + any(line.startswith("~~~") for line in body))
        settings = [
            f":{key}: {json.dumps(v, ensure_ascii=False)}" for key, v in options.items() if v
        ]
        gap = [""] * bool(settings and body)
        return [f"{fence}{{{name}}} {argument}".rstrip(), *settings, *gap, *body, fence]


class ReStructuredText(_Sphinx):
    syntax: Syntax = "rst"

    def escape(self, text: str) -> str:
        return re.sub(r"""[\\*`_|\[\]<>:@"']|(?<=-)-""", r"\\\g<0>", text)

    def line(self, text: Text) -> str:
        """The text, after an invisible escaped space if it could read as a list."""
        markup = self.text(text)
        return (
            markup
            if re.match(r"[^\W_][^\s.)]*(\.\d\S*)?( |$)|\\", markup)
            else f"\\ {markup}".rstrip()
        )

    def role(self, name: str, content: str) -> str:
        return f"\\ :{name}:`{content}`\\ "

    def text(self, text: Text) -> str:
        """The markup, less the backslash left when a last escaped space was stripped."""
        return re.sub(r"(?<=`)\\$", "", super().text(text))

    def directive(
        self, name: str, argument: str, options: dict[str, str], body: list[str]
    ) -> list[str]:
        settings = [f":{key}: {value}" for key, value in options.items() if value]
        inner = [*settings, *[""] * bool(body), *body]
        return [f".. {name}:: {argument}".rstrip(), *(f"   {line}".rstrip() for line in inner)]

    def table(self, table: TextTable) -> list[str]:
        cells = [
            f"{' ' if at else '*'} - {self.line(cell) if cell else ''}".rstrip()
            for row in [table.headings, *table.rows]
            for at, cell in enumerate(row)
        ]
        return self.directive("list-table", "", {"header-rows": "1"}, cells)
