"""Make matplotlib's own draws and saves quicker, by reusing what they drew the time before."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from figmake.render.display_list.cache import DrawCache
from figmake.render.display_list.painter import Painter
from figmake.render.display_list.recorder import Recorder, active
from figmake.render.swapping import swapped

_DRAWS_BEFORE_BACKDROP = 2  # a painter's buffers pay only in a series


@dataclass
class _Series:
    """The cache and painter shared by the latest draws of any figure at one resolution."""

    cache: DrawCache = field(default_factory=DrawCache)
    canvas: tuple[int, int, float] | None = None
    draws: int = 0  # on that canvas
    painter: Painter | None = None

    def paint(self, recording: Recorder) -> None:
        canvas = *recording.size, recording.renderer.dpi
        if canvas != self.canvas:
            self.canvas, self.draws, self.painter = canvas, 0, None
        self.draws += 1
        if recording.direct or self.draws <= _DRAWS_BEFORE_BACKDROP:
            recording.paint()
        else:
            self.painter = self.painter or Painter(*canvas)
            np.asarray(recording.renderer.buffer_rgba())[:] = self.painter.paint(recording.marks)[0]


@lru_cache(maxsize=3)  # the screen's, a file's and its twin's
def _series(dpi: float) -> _Series:
    return _Series()


if hasattr(os, "register_at_fork"):  # An open font must not be used by two processes.
    os.register_at_fork(after_in_child=_series.cache_clear)


def shared_cache(figure: Figure, dpi: float | str | None) -> DrawCache:
    """The shared cache for a still saved with this `dpi` argument, moved on to a new frame."""
    dpi = dpi or mpl.rcParams["savefig.dpi"]
    cache = _series(figure.dpi if dpi == "figure" else dpi).cache
    cache.next_frame()
    return cache


@contextmanager
def redrawing(figure: Figure) -> Iterator[list[Recorder]]:
    """Within the block, the figure's draws on a cleared Agg canvas are recorded, and listed."""
    recordings: list[Recorder] = []
    ordinary = figure.draw

    def draw(renderer: Any) -> None:
        # A renderer is muted, by attributes of its own, while `savefig` only measures.
        if type(renderer) is not RendererAgg or "draw_path" in vars(renderer) or active.get():
            return ordinary(renderer)
        series = _series(renderer.dpi)
        if series.draws % 2 == 0:  # `plt.savefig` draws twice, from states that differ slightly
            series.cache.next_frame()
        series.cache.check_settings(renderer.width, renderer.height, renderer.dpi)
        recordings.append(recording := Recorder(renderer, series.cache))
        with recording.listening():
            ordinary(renderer)
        return series.paint(recording)

    with swapped(figure, draw=draw):
        yield recordings
