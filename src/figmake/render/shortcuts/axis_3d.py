"""Reuse the ticks and grid of 3D axes while the camera stands still."""

from functools import partial
from typing import Any

from mpl_toolkits.mplot3d.axis3d import Axis  # type: ignore[import-untyped]

from figmake.render.display_list.recorder import Recorder, Span
from figmake.render.shortcuts.axis_state import axis_key
from figmake.render.shortcuts.shortcut import Ordinary, reuse, shortcut
from figmake.render.state import Key


@shortcut(Axis, "draw")
@shortcut(Axis, "draw_grid")
def _draw(recorder: Recorder, ordinary: Ordinary, axis: Any, renderer: Any) -> None:
    def find_key() -> Key | None:
        key = axis_key(recorder.cache, axis)
        return key and Key((key, ordinary))

    start = len(recorder.marks)
    reuse(recorder, (len(recorder.spans), Axis), find_key, partial(ordinary, axis, renderer))
    recorder.spans.append(Span(axis, start, len(recorder.marks)))
