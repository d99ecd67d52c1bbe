"""Draw a figure as a still, in every format and scale that is wanted."""

from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext
from figmake.capture.pictures import Picture, Rendition
from figmake.render import save_still, vanishing_ink
from figmake.render.checks.small_text import small_text


def draw_renditions(
    context: CaptureContext,
    picture: Picture,
    figure: Figure,
    renditions: Iterable[Rendition],
    **options: Any,
) -> None:
    for rendition in renditions:
        draft = picture.files[rendition] = context.draft(rendition.format)
        with context.doing("drawing"):
            problems = save_still(figure, draft, scale=rendition.scale, **options)
        picture.problems += [problem for problem in problems if problem not in picture.problems]


def draw_still(
    context: CaptureContext,
    figure: Figure,
    saved: Picture | None = None,
    savefig_kwargs: Mapping[str, Any] | None = None,
) -> Picture:
    """Draw a shown figure in all wanted renditions, or add those that `saved` lacks."""
    options, picture = context.options, saved or Picture()
    formats = options.still_formats(picture.own.format if picture.own else "png")
    wanted = [Rendition("still", name, scale) for name in formats for scale in options.scales(name)]
    missing = [rendition for rendition in wanted if rendition != picture.own]
    # A further run of the layout engine would move what the script saves next.
    draw_renditions(
        context, picture, figure, missing, savefig_kwargs=savefig_kwargs, lay_out=not saved
    )
    if least := options.variant.min_font_size:
        picture.problems += small_text(figure, least)
    if options.theme:
        with context.doing("drawing"):
            report_vanishing_ink(context, vanishing_ink(figure, savefig_kwargs))
    return picture


def report_vanishing_ink(context: CaptureContext, messages: list[str]) -> None:
    if messages:
        lines = [f"Ink would vanish in the {context.options.theme} theme:", *messages]
        context.fail("\n  ".join(lines))
