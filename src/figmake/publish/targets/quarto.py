"""Quarto: figures for every output format of a `.qmd` file, and `_variables.yml`."""

from typing import Any

import yaml

from figmake.publish.catalogue import Catalogue
from figmake.publish.formatting import format_value
from figmake.publish.picture import Picture, Rendition
from figmake.publish.sites import Links
from figmake.publish.targets import web
from figmake.publish.targets.exporting import HEADER, Export, label

# Quarto neither copies nor embeds the files of a `srcset`, so classes make every choice.
_MOTION_STYLE = (
    "`<style>@media (prefers-reduced-motion){.figmake-moving{display:none}}"
    "@media not (prefers-reduced-motion){.figmake-poster{display:none}}</style>`{=html}"
)
_BITMAPS = ("png", "jpg", "jpeg")
_PRINTED_LINE = 550  # CSS pixels; print formats do not shrink a picture that has a width


def figure(picture: Picture, links: Links) -> list[str]:
    images = [*_for_screens(picture, links), *_for_print(picture, links)]
    if not picture.caption:
        return images
    caption = f"<span>{web.escape(picture.caption)}</span>"
    return [f'<div id="fig-{label(picture.name)}">', *images, "", caption, "", "</div>"]


def inline_figure(picture: Picture, links: Links) -> str:
    images = "".join([*_for_screens(picture, links), *_for_print(picture, links)])
    return images + (f" *{web.escape(picture.caption)}*" if picture.caption else "")


def _for_screens(picture: Picture, links: Links) -> list[str]:
    stills, moving = picture.stills(web.STILLS), picture.animations(web.ANIMATIONS)
    if not moving and (films := picture.animations(["mp4"])):
        return [_only_in("html", web.video(picture, films[0], stills, links))]
    if not (moving or stills):
        raise picture.lacks("a web page", "gif" if picture.is_animated else "png")
    if not (moving and stills):
        return [_only_in("html", _themed(picture, moving or stills, links))]
    return [
        _only_in("html", f"[{_themed(picture, moving, links)}]{{.figmake-moving}}"),
        _only_in("html", f"[{_themed(picture, stills, links)}]{{.figmake-poster}}{_MOTION_STYLE}"),
    ]


def _themed(picture: Picture, renditions: list[Rendition], links: Links) -> str:
    """The site's own switch picks the theme, which need not be that of the reader's system."""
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
        return web.escape(str(picture.lacks_for_print("this format", "png")))

    latex, others = image("pdf"), image("svg")
    if latex == others:
        return [_not_in("html", others)]
    return [_only_in("latex", latex), _not_in("html", _not_in("latex", others))]


def _image(picture: Picture, rendition: Rendition, links: Links, attributes: str) -> str:
    return f'![]({links.to(rendition.file)}){{{attributes} fig-alt="{web.escape(picture.alt)}"}}'


def _only_in(output: str, content: str) -> str:
    return f'[{content}]{{.content-visible when-format="{output}"}}'


def _not_in(output: str, content: str) -> str:
    return f'[{content}]{{.content-hidden when-format="{output}"}}'


def export(catalogue: Catalogue, assets: str) -> Export:
    """Values for `{{< var STEP.name >}}`, which reads each dot as a level of nesting."""
    variables: dict[str, Any] = {}
    for name, value in sorted(catalogue.values.items(), reverse=True):
        *parents, key = name.split(".")
        level = variables
        for parent in parents:
            level = level.setdefault(parent, {})
        level.setdefault(key, web.protect_line_start(web.escape(format_value(value))))
    body = yaml.dump(variables, Dumper=yaml.CSafeDumper, allow_unicode=True, default_style="'")
    return Export(f"# {HEADER}\n{body}", [])
