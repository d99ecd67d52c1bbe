"""Draw a figure as a still, in every format and scale that is wanted."""

from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext
from figmake.capture.pictures import Picture, Variant
from figmake.render import save_still, vanishing_ink


def draw_variants(
    context: CaptureContext,
    picture: Picture,
    figure: Figure,
    variants: Iterable[Variant],
    **options: Any,
) -> None:
    for variant in variants:
        draft = picture.files[variant] = context.draft(variant.format)
        with context.doing("drawing"):
            problems = save_still(figure, draft, scale=variant.scale, **options)
        picture.problems += [problem for problem in problems if problem not in picture.problems]


def draw_still(
    context: CaptureContext,
    figure: Figure,
    saved: Picture | None = None,
    savefig_kwargs: Mapping[str, Any] | None = None,
) -> Picture:
    """A figure that is shown, or else the other variants of one that has just been saved."""
    options, picture = context.options, saved or Picture()
    formats = options.still_formats(picture.own.format if picture.own else "png")
    wanted = [Variant("still", name, scale) for name in formats for scale in options.scales(name)]
    missing = [variant for variant in wanted if variant != picture.own]
    # A further run of the layout engine would move what the script saves next.
    draw_variants(
        context, picture, figure, missing, savefig_kwargs=savefig_kwargs, lay_out=not saved
    )
    if options.theme:
        with context.doing("drawing"):
            report_vanishing_ink(context, vanishing_ink(figure, savefig_kwargs))
    return picture


def report_vanishing_ink(context: CaptureContext, messages: list[str]) -> None:
    if messages:
        lines = [f"Ink would vanish in the {context.options.theme} theme:", *messages]
        context.fail("\n  ".join(lines))
