"""Fits frames to a format's clock: which to store, and for how many ticks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from figmake.encode.pixels import Box, Colors, Mask, crop, union
from figmake.encode.stream import Patch


@dataclass(frozen=True)
class Clock:
    tick_ms: float
    shortest: int  # the fewest ticks for which players show a frame as asked
    longest: int  # the most that the format can say
    merges: bool = True  # whether a frame that repeats the one before only lengthens it


@dataclass(frozen=True)
class Frame:
    """A frame to store. Its arrays are valid until the next is asked for."""

    picture: Colors
    before: Colors | None  # the frame stored before it
    box: Box  # holds all that differs between the two
    ticks: int

    def changed(self, box: Box) -> Mask:
        colors = crop(self.picture, box)
        if self.before is None:
            return np.ones(colors.shape, bool)
        differs: Mask = colors != crop(self.before, box)
        return differs


_ONE_PIXEL = (0, 0, 1, 1)


def paced(patches: Iterator[Patch], clock: Clock) -> Iterator[Frame]:
    """The frames to store, each starting within half the shortest delay of its true time."""
    first = next(patches)
    picture, before = first.colors.copy(), first.colors.copy()
    started = False
    for box, colors, ticks in _long_enough(chain([first], patches), first.colors.copy(), clock):
        crop(picture, box)[:] = colors
        parts = -(-ticks // clock.longest)
        for part in range(parts):
            yield Frame(picture, before if started else None, box, (ticks + part) // parts)
            crop(before, box)[:] = crop(picture, box)
            started, box = True, _ONE_PIXEL


def _long_enough(
    patches: Iterator[Patch], latest: Colors, clock: Clock
) -> Iterator[tuple[Box, Colors, int]]:
    """Merge repeats, and drop a frame that would fill under half the shortest delay.

    Times are rounded, never durations, so the errors do not add up.
    """
    box = _ONE_PIXEL
    held: Colors | None = None  # the contents of `box`: to be stored, but it may yet last longer
    start = end = 0  # of the held frame, in ticks
    pending: Box | None = None  # all that changed since
    elapsed_ms = 0.0
    for patch in patches:
        if patch.box:
            crop(latest, patch.box)[:] = patch.colors
            pending = union(patch.box, pending)
        elapsed_ms += patch.duration_ms
        now = round(elapsed_ms / clock.tick_ms, 3)  # or float noise would decide the ties
        if not pending and clock.merges:
            end = max(end, round(now))
        elif now - end >= clock.shortest / 2:
            if held is not None:
                yield box, held, end - start
            box, pending = pending or _ONE_PIXEL, None
            held = crop(latest, box).copy()
            start, end = end, max(end + clock.shortest, round(now))
    # The final state is always shown, if need be in place of the one before.
    box = union(box, pending)
    yield box, crop(latest, box), max(end - start, clock.shortest)
