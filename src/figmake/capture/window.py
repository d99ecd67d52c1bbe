"""A figure on screen. If it changes between pauses it is an animation, and otherwise a still."""

import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure

from figmake.capture.context import CaptureContext
from figmake.capture.playback import Playback
from figmake.capture.recording import Recording
from figmake.capture.source import in_loop
from figmake.encode import Box, Pixels

SHORTEST_FRAME_MS = 20  # however short the pause, a window takes about this long to redraw
LONGEST_FRAME_MS = 60_000  # a longer pause is only there to keep the window open


class Window:
    """Records the frames that one figure shows.

    The latest frame is held back, with its durations, until the next one differs from it.
    """

    def __init__(self, context: CaptureContext, figure: Figure) -> None:
        self.figure = figure
        self.closed = False
        self.moved = False
        self.frames = 0  # drawn of the present figure
        self.recording: Recording | None = None
        self._context = context
        self._held: Pixels | None = None
        self._changed: Box | None = None
        self._durations_ms: list[float] = []
        self._paused = False

    def can_go_on_with(self, figure: Figure) -> bool:
        """Whether this is the next of a series of figures that each give one frame."""
        same_size = np.array_equal(figure.bbox.size, self.figure.bbox.size)
        return self.frames == 1 and same_size and in_loop()

    def go_on_with(self, figure: Figure) -> None:
        self.figure, self.closed, self.frames = figure, False, 0

    def display(self, seconds: float | None, *, changed: bool, pause: bool = False) -> bool:
        """Show the figure for `seconds`, and return whether that makes a new frame.

        Each pause does; a sleep or refresh does only after a change. Without `seconds`, the frame
        lasts as long as the one before.
        """
        self.recording = self.recording or Recording(self._context, self.figure, Playback())
        duration_ms = self._durations_ms[-1] if seconds is None else 1000 * seconds
        is_new = not self.frames or changed or (pause and self._paused)
        if is_new and self.recording.drawn == self._context.options.max_frames:
            return True
        if is_new:
            is_current = Gcf.get_active() is self.figure.canvas.manager
            # One that is left open in the background is not worth drawing at every pause.
            if self.frames < 2 or self.moved or changed or is_current:
                self._draw(self.recording)
            self._durations_ms.append(0)
        self._durations_ms[-1] += duration_ms
        self._paused = pause or (self._paused and not is_new)
        return is_new

    def flush(self, recording: Recording) -> None:
        assert self._held is not None
        for duration_ms in self._durations_ms:
            shown_ms = min(max(duration_ms, SHORTEST_FRAME_MS), LONGEST_FRAME_MS)
            recording.add(self._held, shown_ms, self._changed)
            self._changed = (0, 0, 0, 0)
        self._durations_ms.clear()

    def _draw(self, recording: Recording) -> None:
        frame = recording.draw(self.figure)
        self.figure.stale = False
        self.frames += 1
        if self.moved or self._held is None or not np.array_equal(frame.pixels, self._held):
            if self._held is not None:
                self.moved = True
                self.flush(recording)
            self._held, self._changed = frame.pixels.copy(), frame.changed
