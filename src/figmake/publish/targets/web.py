"""HTML, by itself or in Markdown, that GitHub's sanitiser and any browser accept."""

from collections.abc import Iterator
from dataclasses import dataclass

from figmake.publish.comments import Syntax
from figmake.publish.picture import Picture, Rendition
from figmake.publish.sites import Links
from figmake.publish.targets.dialect import (
    STILLS,
    Dialect,
    attribute,
    linked_film,
    protect_line_start,
    shown_renditions,
    without_bars,
)
from figmake.typeset.formatting import TextTable
from figmake.typeset.text import Errors, Math

_FIT = 'style="max-width:100%;height:auto"'


@dataclass
class Web(Dialect):
    """For pages that keep HTML. Formulas are MathML, which needs no script and no setting."""

    syntax: Syntax = "markdown"
    bullet_width: int = 0
    keeps_html = True

    def math(self, math: Math) -> str:
        return _mathml(math.tex, "inline")

    def errors(self, errors: Errors) -> str:
        return self.math(Math(errors.tex))

    def equation(self, tex: str) -> list[str]:
        return [f"<div>{_mathml(tex, 'block')}</div>"]

    def figure(self, picture: Picture, links: Links) -> list[str]:
        image = [f"  {line}" for line in self._media(picture, links)]
        if not picture.caption:
            return ["<p>", *image, "</p>"]
        return ['<figure style="margin-inline:auto">', *image, *self._caption(picture), "</figure>"]

    def _caption(self, picture: Picture) -> list[str]:
        """A `figcaption`, whose paragraph keeps it apart if a sanitiser drops the outer tags."""
        return [f"  <figcaption><p><em>{self.text(picture.caption)}</em></p></figcaption>"]

    def inline_figure(self, picture: Picture, links: Links) -> str:
        image = "".join(line.strip() for line in self._media(picture, links))
        return image + (f"<br><em>{self.text(picture.caption)}</em>" if picture.caption else "")

    def _media(self, picture: Picture, links: Links) -> list[str]:
        if film := linked_film(picture):
            return [video(picture, film, links)]
        return _image(picture, links, size(shown_renditions(picture)[0]))

    def inline_table(self, table: TextTable) -> list[str]:
        aligns = [f'align="{"right" if numeric else "left"}"' for numeric in table.numeric]
        head, *body = (
            "".join(
                f"<{tag} {align}>{self.text(cell)}</{tag}>"
                for cell, align in zip(cells, aligns, strict=True)
            )
            for tag, cells in [("th", table.headings), *(("td", row) for row in table.rows)]
        )
        rows = [f"    <tr>{row}</tr>" for row in body]
        return [
            "<table>",
            f"  <thead><tr>{head}</tr></thead>",
            "  <tbody>",
            *rows,
            "  </tbody>",
            "</table>",
        ]


class GitHubHtml(Web):
    """HTML for GitHub, which drops videos and MathML, and typesets no TeX within HTML."""

    math = Dialect.math

    def errors(self, errors: Errors) -> str:
        return f"<sup>+{errors.plus}</sup><sub>−{errors.minus}</sub>"

    def _media(self, picture: Picture, links: Links) -> list[str]:
        """The image, linked to any MP4, with a width but no height.

        GitHub replaces the style, so a height would stay fixed as a phone narrows the image.
        """
        image = _image(picture, links, f'width="{shown_renditions(picture)[0].width}"')
        film = linked_film(picture)
        return [f'<a href="{links.to(film.file)}">', *image, "</a>"] if film else image


class GitHub(GitHubHtml):
    in_html = GitHubHtml()

    def math(self, math: Math) -> str:
        return f"$`{without_bars(math)}`$"

    def equation(self, tex: str) -> list[str]:
        return ["```math", tex, "```"]

    def _caption(self, picture: Picture) -> list[str]:
        if not any(isinstance(piece, Math) for piece in picture.caption):
            return super()._caption(picture)
        return [
            "  <figcaption>",
            "",
            protect_line_start(self.text(picture.caption)),
            "",
            "  </figcaption>",
        ]


def _mathml(tex: str, display: str) -> str:
    from xml.etree.ElementTree import Element

    from figmake.typeset.mathml import as_mathml

    def markup(element: Element) -> str:
        pairs = [(key, value) for key, value in element.items() if key != "xmlns"]
        attributes = "".join(f' {key}="{attribute(value)}"' for key, value in pairs)
        text = attribute((element.text or "").replace(" ", "\xa0"))
        return f"<{element.tag}{attributes}>{text}{''.join(map(markup, element))}</{element.tag}>"

    # Some Markdowns take a line that begins with `math` for a block.
    return f"<span>{markup(as_mathml(tex, display))}</span>"


def _image(picture: Picture, links: Links, dimensions: str) -> list[str]:
    """An `img`, inside a `picture` if there is a choice of files."""
    shown = shown_renditions(picture)
    image = f'<img src="{links.to(shown[0].file)}" alt="{attribute(picture.alt)}" {dimensions}>'
    stills = picture.stills(STILLS) if shown[0].asset.role == "animation" else []
    posters = _sources(stills, links, reduced_motion=True)
    return _with_sources(image, [*posters, *_sources(shown, links)])


def _with_sources(image: str, sources: list[str]) -> list[str]:
    if not sources:
        return [image]
    return ["<picture>", *(f"  {line}" for line in [*sources, image]), "</picture>"]


def _sources(
    renditions: list[Rendition], links: Links, reduced_motion: bool = False
) -> Iterator[str]:
    """The `source` tags, most specific first, each with one address: GitHub rewrites no more."""
    for rendition in reversed(renditions):
        conditions = ["(prefers-reduced-motion: reduce)"] if reduced_motion else []
        if rendition.dark and not renditions[0].dark:
            # For a reader who has chosen its dark theme, GitHub switches on every source that
            # has the spelling with a space, whatever else it asks. That must not stop animations.
            conditions.append(f"(prefers-color-scheme:{'' if reduced_motion else ' '}dark)")
        if rendition.asset.scale > 1:
            conditions.append("(min-resolution: 1.25dppx)")
        if conditions:
            yield f'<source media="{" and ".join(conditions)}" srcset="{links.to(rendition.file)}">'


def video(picture: Picture, film: Rendition, links: Links) -> str:
    stills = picture.stills(STILLS)
    poster = f' poster="{links.to(stills[0].file)}"' if stills else ""
    return (
        f'<video src="{links.to(film.file)}"{poster} aria-label="{attribute(picture.alt)}" '
        f"{size(film)} controls loop muted playsinline></video>"
    )


def size(rendition: Rendition) -> str:
    return f'width="{rendition.width}" height="{rendition.height}" {_FIT}'
