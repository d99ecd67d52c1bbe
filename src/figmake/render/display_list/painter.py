"""Turn recorded marks into pixels, painting as few of them as will give the same picture."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg

from figmake.encode import Box, Pixels
from figmake.render.display_list.calls import Area, Call, Mark, calls_in, pixel_box, union

_MOST_AREAS = 24
_MOST_PRIMERS = 200
_LONGEST_DELAY = 32


class Surface:
    """An Agg canvas, at first transparent."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        self._agg: Any = RendererAgg(width, height, dpi)  # type: ignore[no-untyped-call]
        self.pixels: Pixels = np.asarray(self._agg._renderer)
        # Agg knows its last clip path by address, so no other may come to lie at the same one.
        self.primers: set[Call] = set()

    def clear(self) -> None:
        self._agg.clear()

    def paint(self, marks: Iterable[Mark]) -> None:
        for call in calls_in(marks):
            if call.method == "draw_text_image":
                self._agg._renderer.draw_text_image(*call.arguments, call.pen)
            else:
                if call.primer:
                    self.primers.add(call.primer)
                    self.paint([call.primer])
                getattr(self._agg, call.method)(call.pen, *call.arguments, **call.keywords)


class Painter:
    """Keeps the marks that last from frame to frame painted in a backdrop.

    A mark can be painted early, into the backdrop, if it is clear of every earlier mark that is
    not there: marks that share no pixel give the same picture in either order.
    """

    def __init__(self, width: int, height: int, dpi: float) -> None:
        self.canvas = width, height, dpi
        self._surface = Surface(width, height, dpi)
        self._backdrop = self._surface.pixels.copy()
        self._in_backdrop: list[Mark] = []
        self._marks: Sequence[Mark] | None = None
        self._ages: dict[Mark, int] = {}
        # The frames that a mark must last to join the backdrop; it grows each time one leaves.
        self._joining_age = 1

    def paint(self, marks: Sequence[Mark]) -> tuple[Pixels, Box | None]:
        """The picture, and a box outside which it equals the last one."""
        changed = None if self._marks is None else self._difference(self._marks, marks)
        if marks != self._marks:
            if len(self._surface.primers) > _MOST_PRIMERS:
                self._surface = Surface(*self.canvas)
            self._ages = {mark: self._ages.get(mark, -1) + 1 for mark in marks}
            self._surface.paint(self._start_from_backdrop(marks))
            self._marks = marks
        return self._surface.pixels, changed

    def _start_from_backdrop(self, marks: Sequence[Mark]) -> list[Mark]:
        """Bring the backdrop up to date and onto the surface. Returns what is left to paint."""
        surface = self._surface
        everything = range(len(marks))
        under, over = _split(marks, everything, set(self._in_backdrop).__contains__)
        if [marks[i] for i in under] != self._in_backdrop:
            under, over = [], list(everything)
            self._joining_age = min(2 * self._joining_age, _LONGEST_DELAY)
        if under:
            surface.pixels[:] = self._backdrop
        else:
            surface.clear()
        joining, over = _split(marks, over, lambda mark: self._ages[mark] >= self._joining_age)
        if joining:
            surface.paint(marks[i] for i in joining)
            self._backdrop[:] = surface.pixels
        self._in_backdrop = [marks[i] for i in sorted(under + joining)]
        return [marks[i] for i in over]

    def _difference(self, before: Sequence[Mark], after: Sequence[Mark]) -> Box:
        shared = set(before) & set(after)
        differing = [mark for mark in (*before, *after) if mark not in shared]
        in_order = ([mark for mark in marks if mark in shared] for marks in (before, after))
        for pair in zip_longest(*in_order):
            if pair[0] is not pair[1]:
                differing += filter(None, pair)
        if not differing:
            return 0, 0, 0, 0
        return pixel_box(union(mark.area for mark in differing), *self.canvas[:2])


def _split(
    marks: Sequence[Mark], indices: Iterable[int], wanted: Callable[[Mark], bool]
) -> tuple[list[int], list[int]]:
    """Split `indices` into the wanted marks that can be painted first, and all the others."""
    under, over = [], []
    covered: set[Area] = set()
    for index in indices:
        mark = marks[index]
        if wanted(mark) and _is_clear(mark.area, covered):
            under.append(index)
        else:
            over.append(index)
            covered.add(mark.area)
            if len(covered) > _MOST_AREAS:
                covered = {union(covered)}
    return under, over


def _is_clear(area: Area, others: Iterable[Area]) -> bool:
    left, top, right, bottom = area
    for other in others:
        if left < other[2] and other[0] < right and top < other[3] and other[1] < bottom:
            return False
    return True
