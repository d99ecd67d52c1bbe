"""Walk through two animations in step, holding one frame of each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from figmake.encode import Pixels

Spans = Iterable[tuple[Pixels, int]]  # each stored frame, with the point at which it ends


class Moment(NamedTuple):
    """A stretch in which neither animation moves. One that has ended has no pixels."""

    start: int
    end: int
    before: Pixels | None
    after: Pixels | None


def in_step(before: Spans, after: Spans) -> Iterator[Moment]:
    sides = iter(before), iter(after)
    showing = [next(side, None) for side in sides]
    start = 0
    while any(showing):
        end = min(frame[1] for frame in showing if frame)
        if end > start:
            old, new = (frame[0] if frame else None for frame in showing)
            yield Moment(start, end, old, new)
        start = end
        showing = [
            next(side, None) if frame and frame[1] == end else frame
            for side, frame in zip(sides, showing, strict=True)
        ]


def by_time(frames: Iterable[tuple[Pixels, float]]) -> Spans:
    """Spans in milliseconds. A still lasts for one."""
    clock = 0.0
    for pixels, duration_ms in frames:
        clock += duration_ms or 1
        yield pixels, round(clock)
