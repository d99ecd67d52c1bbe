"""Give figures a variant's size. They are laid out at that size, so text keeps its points."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from figmake.capture.context import CaptureContext
from figmake.patching import Wrapper
from figmake.project.config import Variant

_CLOSE_ENOUGH = 0.002  # inches
_MOST_ROUNDS = 8
_LEAST_SHARE = 0.4  # of the stated size, to which a figure may shrink to make room for its text


class Sizer:
    def __init__(self, context: CaptureContext) -> None:
        self._context = context
        self._asked: WeakKeyDictionary[Figure, tuple[float, float]] = WeakKeyDictionary()

    def table(self) -> dict[str, Wrapper]:
        """The patches for each call with which a script can choose a figure's size."""
        return {
            "matplotlib.figure:Figure.__init__": self._resize,
            "matplotlib.figure:Figure.set_size_inches": self._resize,
            "matplotlib.figure:Figure.set_figwidth": partial(self._set_side, 0),
            "matplotlib.figure:Figure.set_figheight": partial(self._set_side, 1),
        }

    def _resize(self, stock: Any, figure: Figure, /, *rest: Any, **named: Any) -> None:
        stock(figure, *rest, **named)
        variant, (width, height) = self._context.options.variant, figure.get_size_inches()
        if self._context.activity == "script" and width and height:
            self._asked[figure] = width, height
            scale = variant.width / width if variant.width else (variant.height or height) / height
            with self._context.doing("drawing"):
                figure.set_size_inches(scale * width, variant.height or scale * height)

    def _set_side(
        self, side: int, _: Any, figure: Figure, val: float, forward: bool = True
    ) -> None:
        size = list(self._asked.get(figure, figure.get_size_inches()))
        size[side] = val
        figure.set_size_inches(size[0], size[1], forward)


@contextmanager
def fitted(
    context: CaptureContext, figure: Figure, options: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """The options of `savefig` under which the file has the variant's size and resolution.

    A figure that is cropped, or that would cut its text off, is resized until the crop fits.
    """
    variant, size = context.options.variant, figure.get_size_inches()
    options = dict(options) | ({"dpi": variant.dpi} if variant.dpi else {})
    crop = (
        rcParams["savefig.bbox"] if options.get("bbox_inches") is None else options["bbox_inches"]
    )
    if not (variant.width or variant.height) or isinstance(crop, Bbox):
        yield options
        return
    try:
        with context.doing("drawing"):
            box = _content(figure, options)
            overflows = min(box.min) < -_CLOSE_ENOUGH or max(box.max - size) > _CLOSE_ENOUGH
            if crop == "tight" or overflows:
                options["bbox_inches"] = _fit(figure, variant, options)
        yield options
    finally:
        with context.doing("drawing"):
            figure.set_size_inches(*size)


def _content(figure: Figure, options: Mapping[str, Any]) -> Bbox:
    figure.draw_without_rendering()
    return figure.get_tightbbox(bbox_extra_artists=options.get("bbox_extra_artists"))


def _fit(figure: Figure, variant: Variant, options: Mapping[str, Any]) -> Bbox:
    pad = options.get("pad_inches")
    pad = pad if isinstance(pad, int | float) else rcParams["savefig.pad_inches"]
    limits = _LEAST_SHARE * figure.get_size_inches(), figure.get_size_inches() / _LEAST_SHARE
    for turn in range(_MOST_ROUNDS + 1):
        box = _content(figure, options).padded(pad)
        width, height = variant.width or box.width, variant.height or box.height
        if (
            turn == _MOST_ROUNDS
            or max(abs(box.width - width), abs(box.height - height)) < _CLOSE_ENOUGH
        ):
            break
        across, up = width / box.width, height / box.height
        scales = (across if variant.width else up, up if variant.height else across)
        figure.set_size_inches(*(figure.get_size_inches() * scales).clip(*limits))
    left, bottom = (box.x0 + box.x1 - width) / 2, (box.y0 + box.y1 - height) / 2
    return Bbox.from_bounds(left, bottom, width, height)
