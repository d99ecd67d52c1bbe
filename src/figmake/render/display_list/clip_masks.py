"""Make calls that are clipped to a path independent of the calls before them.

Agg turns a clip path into a mask under the snapping and clip rectangle of the first call that uses
it, and keeps that mask until another path comes along. So the rim of a polar plot's grid depends
on what was drawn first. Here each call gets a primer that remakes its mask.
"""

import copy
from collections.abc import Container
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.path import Path

from figmake.render.display_list.cache import DrawCache
from figmake.render.display_list.calls import Call, FrozenPath, Mark

_OUT_OF_SIGHT = Path([(-1000.0, -1000.0)])


class ClipMasks:
    """Follows the mask that Agg would hold through one draw."""

    def __init__(self, cache: DrawCache) -> None:
        self._cache = cache
        self._first: Call | None = None

    def pin(self, marks: list[Mark], axes_starts: Container[int]) -> None:
        for index, mark in enumerate(marks):
            if index in axes_starts:  # Each has its own path, even where two are equal.
                self._first = None
            if isinstance(mark, Call):
                if mark.pen.clip is not None:
                    marks[index] = self._pinned(mark)
            elif mark.calls[0].pen.clip is not None:
                calls = tuple(map(self._pinned, mark.calls))
                pinned = partial(replace, mark, calls=calls)
                marks[index] = self._cache.intern((mark.string, calls), pinned)

    def _pinned(self, call: Call) -> Call:
        if not _uses_mask(call):
            return call
        if self._first is None or self._first.pen.clip != call.pen.clip:
            self._first = call
        first, markers = self._first.pen, self._first.method == "draw_markers"
        rectangle = None if first._cliprect is None else first._cliprect.tobytes()
        origin = "primer", first.clip, first._snap, rectangle, markers
        primer = self._cache.intern(origin, partial(_primer, first, markers))
        return self._cache.intern((call, primer), partial(_primed, call, primer))


def _uses_mask(call: Call) -> bool:
    if call.method == "draw_path_collection":
        return any(len(colours) for colours in call.arguments[5:7])
    return call.method != "draw_text_image"


def _primer(first_pen: Any, markers: bool) -> Call:
    """A call that paints nothing, but has Agg build the mask from its own copy of the clip path."""
    pen = copy.copy(first_pen)
    path, transform = first_pen.get_clip_path()
    clip = FrozenPath(path), transform
    pen.get_clip_path = lambda: clip
    pen._hatch = pen._sketch = None
    nothing = _OUT_OF_SIGHT, np.eye(3)
    if markers:
        return Call(
            "draw_markers", pen, (Path.unit_rectangle(), np.eye(3), *nothing), {}, (0, 0, 0, 0)
        )
    return Call("draw_path", pen, nothing, {}, (0, 0, 0, 0))


def _primed(call: Call, primer: Call) -> Call:
    pen = copy.copy(call.pen)
    pen.get_clip_path = primer.pen.get_clip_path
    return replace(call, pen=pen, primer=primer)
