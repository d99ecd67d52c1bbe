"""A call to the Agg rasteriser, frozen so that it can be made later, or again."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from figmake.render.state.keys import bytes_key

# Left, top, right and bottom in pixels, with rows counted from the top.
Area = tuple[float, float, float, float]
EVERYWHERE: Area = (-math.inf, -math.inf, math.inf, math.inf)
_MOST_POINTS = 10_000


@dataclass(slots=True, eq=False, weakref_slot=True)
class Call:
    """One recorded call to Agg. Equal calls are one object, so they are compared by identity."""

    method: str
    pen: Any
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    area: Area  # No pixel outside it is touched.
    primer: "Call | None" = None  # Made first, for the mask of the clip path.


@dataclass(slots=True, eq=False, weakref_slot=True)
class Words:
    """The calls that draw one text."""

    string: str
    calls: tuple[Call, ...]
    area: Area


Mark = Call | Words


class FrozenPath:
    """A copy of the parts of a path that Agg reads."""

    __slots__ = ("codes", "should_simplify", "simplify_threshold", "vertices")

    def __init__(self, path: Any) -> None:
        codes = path.codes
        self.vertices = path.vertices.copy()
        self.codes = None if codes is None else codes.copy()
        self.should_simplify = path.should_simplify
        self.simplify_threshold = path.simplify_threshold


def paths_key(paths: Any) -> object:
    """One key for all the paths of a collection, far cheaper than a key for each."""
    vertices = [path._vertices for path in paths]
    return (
        bytes_key(np.concatenate(vertices).tobytes()),
        tuple(map(len, vertices)),
        tuple([None if path._codes is None else path._codes.tobytes() for path in paths]),
        tuple([path._should_simplify and (path._simplify_threshold,) for path in paths]),
    )


def calls_in(marks: Iterable[Mark]) -> list[Call]:
    return [call for mark in marks for call in (mark.calls if isinstance(mark, Words) else [mark])]


def union(areas: Iterable[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def pixel_box(area: Area, width: int, height: int) -> tuple[int, int, int, int]:
    """The whole pixels of a canvas that an area touches."""
    left, right = (min(max(x, 0), width) for x in area[::2])
    top, bottom = (min(max(y, 0), height) for y in area[1::2])
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def pen_settings(gc: Any) -> tuple[object, ...]:
    """All that Agg reads from a graphics context, apart from its clip path."""
    offset, dashes = gc._dashes
    return (
        tuple(gc._rgb),
        gc._alpha,
        gc._forced_alpha,
        bool(gc._antialiased),
        gc._linewidth,
        gc._capstyle,
        gc._joinstyle,
        None if dashes is None else (offset, *dashes),
        gc._hatch and (gc._hatch, gc._hatch_linewidth, repr(gc._hatch_color)),
        gc._snap,
        gc._sketch,
        None if gc._cliprect is None else np.asarray(gc._cliprect).tobytes(),
    )


def frozen_pen(gc: Any, clip_state: object) -> Any:
    pen = copy.copy(gc)
    pen.clip = clip_state
    pen._rgb, pen._dashes, pen._hatch_color = frozen((gc._rgb, gc._dashes, gc._hatch_color))
    if gc._cliprect is not None:
        pen._cliprect = np.array(gc._cliprect)
    path, transform = gc.get_clip_path()
    clip = (None, None) if path is None else (frozen(path), Affine2D(np.array(transform)))
    pen._clippath = None
    pen.get_clip_path = lambda: clip
    return pen


def frozen(value: Any) -> Any:
    """A copy that no later change to the value can reach."""
    if isinstance(value, Path):
        return FrozenPath(value)
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)(map(frozen, value))
    return value


def reach(method: str, pen: Any, arguments: tuple[Any, ...], height: int, dpi: float) -> Area:
    """An area that surely holds all that a call paints."""
    if method == "draw_text_image":
        return pad(glyph_area(arguments), 2)
    if pen._cliprect is not None:
        x0, y0, x1, y1 = pen._cliprect.ravel().tolist()
        # Agg takes a rectangle of zeros to mean no clipping.
        if x0 < x1 and y0 < y1 and math.isfinite(x1 - x0 + y1 - y0):
            return pad((x0, height - y1, x1, height - y0), 2)
    if method not in ("draw_path", "draw_markers") or pen._sketch is not None:
        return EVERYWHERE
    # Agg lets a mitred corner run out to half the square of the line's width.
    width = pen._linewidth * dpi / 72
    margin = 3 + max(width, width * width / 2)
    if method == "draw_markers":
        margin += max(map(abs, path_area(*arguments[:2], height=0)))
        arguments = arguments[2:]
    return pad(path_area(*arguments[:2], height=height), margin)


def pad(area: Area, margin: float) -> Area:
    left, top, right, bottom = area
    return left - margin, top - margin, right + margin, bottom + margin


def path_area(path: Any, matrix: Any, *, height: int) -> Area:
    """The extent of a path's control points, which enclose its curves."""
    if matrix is None or len(path.vertices) > _MOST_POINTS:
        return EVERYWHERE
    points = path.vertices.tolist()  # Most are ticks and letters, too short for NumPy to pay.
    if path.codes is not None:
        points = list(compress(points, path.codes != Path.CLOSEPOLY))
    if not points:
        return EVERYWHERE
    (a, b, c), (d, e, f), _ = matrix.tolist()
    xs, ys = [a * x + b * y + c for x, y in points], [d * x + e * y + f for x, y in points]
    if not math.isfinite(sum(xs) + sum(ys)):
        return EVERYWHERE
    return min(xs), height - max(ys), max(xs), height - min(ys)


def glyph_area(arguments: tuple[Any, ...], part: Area | None = None) -> Area:
    """Where an image of text, or a part of it, lands: Agg turns it about its lower left corner."""
    image, x, y, angle = arguments
    rows, columns = image.shape
    left, top, right, bottom = part or (0, 0, columns, rows)
    if not angle:
        return x + left, y - rows + top, x + right, y - rows + bottom
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(across, down - rows) for across in (left, right) for down in (top, bottom)]
    xs = [x + across * cos + down * sin for across, down in corners]
    ys = [y - across * sin + down * cos for across, down in corners]
    return min(xs), min(ys), max(xs), max(ys)
