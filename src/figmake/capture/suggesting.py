"""Tell whether splitting an animation might pay, and whether it plainly has state."""

import inspect
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from figmake.capture.context import CaptureContext
from figmake.render import Frame

_WORTH_SPLITTING_SECONDS = 5


class GrowingLists:
    """The lists that an update function names. One that grows is the commonest kind of state."""

    def __init__(self, animations: list[Any]) -> None:
        self._lists: dict[str, list[Any]] = {}
        for update in (getattr(animation, "_func", None) for animation in animations):
            if inspect.isfunction(update):
                cells = zip(update.__code__.co_freevars, update.__closure__ or (), strict=True)
                named = {name: update.__globals__.get(name) for name in update.__code__.co_names}
                named |= {name: _contents(cell) for name, cell in cells}
                self._lists |= {name: one for name, one in named.items() if type(one) is list}
        self._lengths: dict[str, int] = {}

    def look(self) -> None:
        self._lengths = {name: len(one) for name, one in self._lists.items()}

    def grown(self) -> list[str]:
        return [name for name, length in self._lengths.items() if len(self._lists[name]) > length]


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


class Unsplit:
    """Stands in for `Split`: draws every frame here, and suggests splitting if that is slow."""

    def __init__(self, context: CaptureContext, animations: list[Any]) -> None:
        self._context, self._growing = context, GrowingLists(animations)
        self._seconds_before = self._seconds()
        self._is_possible = bool(animations) and cores() > 1
        self._frames = 0

    def frame(self, draw: Callable[[], Frame]) -> Frame:
        self._frames += 1
        if self._frames == 1:
            self._growing.look()
        return draw()

    def finish(self) -> None:
        seconds = self._seconds() - self._seconds_before
        is_long = seconds > _WORTH_SPLITTING_SECONDS and self._frames > 4 * cores()
        if self._is_possible and is_long and not self._growing.grown():
            self._context.note(
                f"An animation took {seconds:.0f} s on one core. If each frame depends only on "
                f"its own argument, `split: {cores()}` or --split {cores()} shares them out."
            )

    def _seconds(self) -> float:
        return time.perf_counter() - self._context.seconds["encoding"]
