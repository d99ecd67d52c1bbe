"""Quarto: figures for every output format of a `.qmd` file, and `_variables.yml`."""

from pathlib import Path
from typing import Any

import yaml

from figmake.publish.catalogue import Catalogue
from figmake.publish.picture import Picture, Rendition
from figmake.publish.sites import Links
from figmake.publish.targets import web
from figmake.publish.targets.dialect import (
    STILLS,
    attribute,
    linked_film,
    protect_line_start,
    shown_renditions,
    without_bars,
)
from figmake.publish.targets.exporting import HEADER, Export, label
from figmake.typeset.formatting import format_value
from figmake.typeset.text import Citation, Math

# Quarto neither copies nor embeds the files of a `srcset`, so classes make every choice.
_MOTION_STYLE = (
    "`<style>@media (prefers-reduced-motion){.figmake-moving{display:none}}"
    "@media not (prefers-reduced-motion){.figmake-poster{display:none}}</style>`{=html}"
)
_BITMAPS = ("png", "jpg", "jpeg")
_PRINTED_LINE = 550  # CSS pixels; print formats do not shrink a picture that has a width


class Quarto(web.Web):
    comment_ends_prose = False

    def script(self, text: str, *, is_raised: bool) -> str:
        return f"^{text}^" if is_raised else f"~{text}~"

    def math(self, math: Math) -> str:
        """Inline TeX in a span, since a digit just after the closing dollar would undo it."""
        return f"[${without_bars(math)}$]{{}}"

    def citation(self, citation: Citation) -> str:
        return f"[{'; '.join(f'@{key}' for key in citation.keys)}]"

    def equation(self, tex: str) -> list[str]:
        return [f"$${tex}$$"]

    def figure(self, picture: Picture, links: Links) -> list[str]:
        images = [*_for_screens(picture, links), *_for_print(picture, links)]
        if not picture.caption:
            return images
        caption = f"<span>{self.text(picture.caption)}</span>"
        return [f'<div id="fig-{label(picture.name)}">', *images, "", caption, "", "</div>"]

    def inline_figure(self, picture: Picture, links: Links) -> str:
        images = "".join([*_for_screens(picture, links), *_for_print(picture, links)])
        return images + (f" *{self.text(picture.caption)}*" if picture.caption else "")


def _for_screens(picture: Picture, links: Links) -> list[str]:
    if film := linked_film(picture):
        return [_only_in("html", web.video(picture, film, links))]
    shown, stills = shown_renditions(picture), picture.stills(STILLS)
    if not stills or shown == stills:
        return [_only_in("html", _themed(picture, shown, links))]
    return [
        _only_in("html", f"[{_themed(picture, shown, links)}]{{.figmake-moving}}"),
        _only_in("html", f"[{_themed(picture, stills, links)}]{{.figmake-poster}}{_MOTION_STYLE}"),
    ]


def _themed(picture: Picture, renditions: list[Rendition], links: Links) -> str:
    """An image for each theme, picked by the site's own switch and not by the reader's system."""
    sharpest = {rendition.asset.theme: rendition for rendition in renditions}
    images = []
    for theme, rendition in sharpest.items():
        switch = f".{theme}-content " if len(sharpest) > 1 else ""
        images.append(_image(picture, rendition, links, switch + web.size(rendition)))
    return "".join(images)


def _for_print(picture: Picture, links: Links) -> list[str]:
    def image(vector: str) -> str:
        if still := picture.for_print([vector, *_BITMAPS]):
            width = still.width if still.width <= _PRINTED_LINE else "100%"
            return _image(picture, still, links, f'width="{width}"')
        return attribute(str(picture.lacks_for_print("this format", "png")))

    latex, others = image("pdf"), image("svg")
    if latex == others:
        return [_not_in("html", others)]
    return [_only_in("latex", latex), _not_in("html", _not_in("latex", others))]


def _image(picture: Picture, rendition: Rendition, links: Links, attributes: str) -> str:
    return f'![]({links.to(rendition.file)}){{{attributes} fig-alt="{attribute(picture.alt)}"}}'


def _only_in(output: str, content: str) -> str:
    return f'[{content}]{{.content-visible when-format="{output}"}}'


def _not_in(output: str, content: str) -> str:
    return f'[{content}]{{.content-hidden when-format="{output}"}}'


def export(catalogue: Catalogue, assets: str, _: Path) -> Export:
    """Values for `{{< var STEP.name >}}`, which reads each dot as a level of nesting."""
    variables: dict[str, Any] = {}
    for name, value in sorted(catalogue.values.items(), reverse=True):
        *parents, key = name.split(".")
        level = variables
        for parent in parents:
            level = level.setdefault(parent, {})
        level.setdefault(key, protect_line_start(Quarto().text(format_value(value))))
    body = yaml.dump(variables, Dumper=yaml.CSafeDumper, allow_unicode=True, default_style="'")
    return Export(f"# {HEADER}\n{body}", [])
