"""Stop a script's loop that would go on making frames for ever."""

import sys
import threading
from collections import Counter
from types import FrameType
from typing import Any, NoReturn

from matplotlib._pylab_helpers import Gcf

from figmake.capture.context import CaptureContext
from figmake.capture.endings import Loop, running_loop
from figmake.errors import LoopStopped
from figmake.user_code import user_frames

ENDLESS_FRAMES = 300  # where something that can never end is cut
OPEN_ENDED_FRAMES = 5000  # where something that may yet end becomes an error


def cut_message(subject: str, frames: int) -> str:
    return (
        f"{subject} can never end, so it was stopped after {frames:,} frames. "
        "Set another length with --max-frames or max_frames."
    )


def limit_message(subject: str) -> str:
    return (
        f"{subject} had not ended after {OPEN_ENDED_FRAMES:,} frames. To stop it at some length, "
        "or to let it run longer, set --max-frames or max_frames."
    )


class LoopGuard:
    def __init__(self, context: CaptureContext, *, only_endless: bool) -> None:
        self._frames: Counter[Loop] = Counter()
        self._context = context
        self._only_endless = only_endless

    def forget_finite_loops(self) -> None:
        """Reset the counts of loops that can end: the limit is for each animation, not for all."""
        self._frames = Counter({loop: n for loop, n in self._frames.items() if loop.endless})

    def count_frame(self) -> None:
        loop = running_loop() if threading.current_thread() is threading.main_thread() else None
        max_frames = self._context.options.max_frames
        if loop is None or (self._only_endless and not loop.endless and not max_frames):
            return
        self._frames[loop] += 1
        subject = f"The loop at line {loop.line}"
        # A loop that may end runs on past `max_frames`, for the sake of what follows it.
        limit = max(max_frames or 0, OPEN_ENDED_FRAMES) + 1
        limit = (max_frames or ENDLESS_FRAMES) if loop.endless else limit
        if self._frames[loop] < limit:
            return
        if not max_frames and loop.endless:
            self._context.note(cut_message(subject, limit))
        elif not max_frames:
            self._context.fail(limit_message(subject))
        elif not loop.endless:
            self._context.note(f"{subject} was stopped, and what follows it did not run.")
        if loop.until_closed and self._frames[loop] == limit:
            Gcf.destroy_all()  # as a reader would
        else:
            _interrupt(insist=self._frames[loop] > limit)


def _interrupt(*, insist: bool) -> NoReturn:
    """Raise `LoopStopped`. With `insist`, raise it again in any `except` that would swallow it."""

    def raise_at_next_line(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            raise LoopStopped
        return raise_at_next_line

    if insist:
        for frame in user_frames():
            frame.f_trace = raise_at_next_line
        sys.settrace(lambda *_: None)
    raise LoopStopped
