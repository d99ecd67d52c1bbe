"""The caller's side of encoding: find what changed in a frame, and pass that on."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np

from figmake.encode.background import BackgroundWriter
from figmake.encode.formats import check_available
from figmake.encode.limits import check_limits
from figmake.encode.pixels import Box, Colors, Pixels, bounds, crop, pack
from figmake.encode.stream import Patch
from figmake.encode.timeline import Timeline
from figmake.errors import FigmakeError

_LONGEST_MS = 24 * 60 * 60 * 1000


class AnimationEncoder:
    """Writes one stream of frames in several formats, on other cores, while the caller draws.

    `outputs` gives the path for each format. Nothing appears there before `close`. As a context
    manager it closes at the end, and aborts after an exception.
    """

    def __init__(
        self, outputs: Mapping[str, Path], *, loop: bool = True, repeat_delay_ms: float = 0
    ) -> None:
        self.frames = 0
        self.seconds = 0.0  # that encoding took from the caller, waiting included
        self.timeline = Timeline()
        self._latest: Colors = np.empty((0, 0), np.uint32)
        self._writers: list[BackgroundWriter] = []
        self._open = True
        with self._working():
            _check_duration(repeat_delay_ms)
            self._pause_ms = repeat_delay_ms if loop else 0
            for name, path in outputs.items():
                check_available(name)
                self._writers.append(BackgroundWriter(name, Path(path), loop))

    def add(self, pixels: Pixels, duration_ms: float, changed: Box | None = None) -> None:
        """Add a frame, whose memory the caller may then reuse.

        `changed` is a promise that no pixel outside it differs from the frame before.
        """
        if not self._open:
            raise FigmakeError("This animation is closed and takes no more frames.")
        with self._working():
            _check_duration(duration_ms)
            colors = pack(pixels)
            height, width = colors.shape
            check_limits(width=width, height=height, frames=self.frames + 1)
            box: Box | None = (0, 0, width, height)
            if self.frames:
                self._check_size(colors)
                box = self._difference(colors, changed or (0, 0, width, height))
            else:
                self._latest = np.empty_like(colors)
            part = crop(colors, box or (0, 0, 0, 0)).copy()
            if box:
                crop(self._latest, box)[:] = part
            for writer in self._writers:
                writer.send(Patch(box, part, float(duration_ms)))
            self.timeline.add(self._latest, box, duration_ms)
            self.frames += 1

    def close(self) -> None:
        """Wait for every format, then put the files in place."""
        if not self._open:
            return
        with self._working():
            if not self.frames:
                raise FigmakeError("The animation has no frames. Draw at least one.")
            for writer in self._writers:
                writer.end(self._pause_ms)
            for writer in self._writers:
                writer.wait()
            for writer in self._writers:
                writer.publish()
            self._open = False

    def abort(self) -> None:
        """Stop writing and leave nothing behind. After `close` it does nothing."""
        self._open = False
        for writer in self._writers:
            writer.abort()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            self.abort()
        else:
            self.close()

    @contextmanager
    def _working(self) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        except BaseException:
            self.abort()
            raise
        finally:
            self.seconds += time.perf_counter() - start

    def _check_size(self, colors: Colors) -> None:
        if colors.shape != self._latest.shape:
            (height, width), (first_height, first_width) = colors.shape, self._latest.shape
            raise FigmakeError(
                f"Frame {self.frames} is {width} x {height} pixels, but the animation began at "
                f"{first_width} x {first_height}. Keep the figure's size and dpi fixed, and do "
                "not save frames with bbox_inches='tight'."
            )

    def _difference(self, colors: Colors, within: Box) -> Box | None:
        left, top, right, bottom = (max(edge, 0) for edge in within)
        within = left, top, right, bottom
        return bounds(crop(colors, within) != crop(self._latest, within), left, top)


def _check_duration(duration_ms: float) -> None:
    if not 0 <= duration_ms <= _LONGEST_MS:
        raise FigmakeError(
            f"A delay of {duration_ms} ms is outside the limit of 0 to 24 hours. "
            "Check the animation's fps, interval and repeat_delay."
        )
