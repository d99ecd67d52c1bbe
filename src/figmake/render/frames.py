"""Draw a figure again and again, with the pixels that `savefig` would give each time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from figmake.encode import Box, Pixels, check_limits
from figmake.render.checks.cut_off import overhangs
from figmake.render.checks.vanishing import InkCheck
from figmake.render.display_list.cache import DrawCache
from figmake.render.display_list.painter import Painter
from figmake.render.display_list.recorder import Recorder
from figmake.render.drawing import Drawing, has_layout_engine
from figmake.render.layout import HeldLayout
from figmake.render.verify import verify_frame

_MOST_MESSAGES = 20


@dataclass(frozen=True)
class Frame:
    pixels: Pixels  # Valid until the next draw.
    changed: Box | None  # Nothing outside it differs from the frame before. None: anything may.


class FrameRenderer:
    """The frames of one animation. Its layout, and any tight bounding box, are held still."""

    def __init__(
        self,
        figure: Figure,
        *,
        dpi: float | None = None,
        savefig_kwargs: Mapping[str, Any] | None = None,
        verify: bool = False,
        check_ink: bool = False,
    ) -> None:
        self.figure = figure
        self._options = {**(savefig_kwargs or {}), **({} if dpi is None else {"dpi": dpi})}
        self._verify = verify
        self._ink_check = InkCheck() if check_ink else None
        self._count = 0
        self._crop: Bbox | None = None
        self._cut_off: dict[object, str] = {}
        self._vanishing: dict[object, str] = {}
        self._cache = DrawCache(for_frames=True)
        self.layout: HeldLayout | None = None
        self._painter: Painter | None = None

    @property
    def cut_off(self) -> list[str]:
        """The text cut off at an edge in any frame so far, once for each role and edge."""
        return list(self._cut_off.values())

    @property
    def vanishing(self) -> list[str]:
        """With `check_ink`, the artists that could not be seen in some frame so far."""
        return list(self._vanishing.values())

    def draw(self, figure: Figure | None = None, number: int | None = None) -> Frame:
        """The next frame. Pass a figure if it takes the place of the last one."""
        self._count = self._count if number is None else number
        self.figure = figure or self.figure
        self._cache.next_frame()
        drawing = Drawing(self.figure, self._options, self._cache)
        width, height = drawing.size(self._crop)
        check_limits(width=width, height=height)
        recording = self._record(drawing)
        frame = self._paint(recording)
        for overhang in overhangs(recording):
            self._report(self._cut_off, overhang.subject, overhang)
        if self._ink_check:
            for subject, message in self._ink_check.inspect(recording).items():
                self._report(self._vanishing, subject, message)
        if self._verify:
            verify_frame(frame.pixels, self._count, drawing, self._crop)
        self._count += 1
        return frame

    def close(self) -> None:
        """Free what was kept for reuse. The figure itself is left as it was after every draw."""
        self._cache = DrawCache(for_frames=True)
        self._painter = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _record(self, drawing: Drawing) -> Recorder:
        managed = has_layout_engine(self.figure)
        if managed and self.layout and self.layout.apply(self.figure):
            recording = drawing.record(self._crop)
            if self.layout.has_room_for(recording):
                return recording
        self.layout = HeldLayout(drawing) if managed else None
        if self._count == 0:
            self._crop = drawing.find_crop()
        recording = drawing.record(self._crop)
        if self.layout:
            self.layout.accept(recording)
        return recording

    def _paint(self, recording: Recorder) -> Frame:
        on_canvas = np.asarray(recording.renderer.buffer_rgba())
        if recording.direct:
            self._painter = None
            return Frame(on_canvas.copy(), None)
        canvas = *recording.size, recording.renderer.dpi
        if self._painter is None or self._painter.canvas != canvas:
            self._painter = Painter(*canvas)
        frame = Frame(*self._painter.paint(recording.marks))
        on_canvas[:] = frame.pixels  # A script may read its canvas after `savefig`.
        return frame

    def _report(self, messages: dict[object, str], subject: object, problem: object) -> None:
        if subject not in messages and len(messages) < _MOST_MESSAGES:
            messages[subject] = f"{problem} in frame {self._count}"
