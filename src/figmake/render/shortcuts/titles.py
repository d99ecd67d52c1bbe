"""Place titles without laying out the y axis, which matters only if it has an offset text."""

import copy
from contextlib import ExitStack
from typing import Any

from matplotlib.axes._base import _AxesBase

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.axis_state import spines_of, ticker_key
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.swapping import swapped


@shortcut(_AxesBase, "_update_title_position")
def _place_titles(recorder: Recorder, ordinary: Ordinary, axes: Any, renderer: Any) -> None:
    with ExitStack() as stack:
        if axes.title._text or axes._left_title._text or axes._right_title._text:
            for twin in axes._twinned_axes.get_siblings(axes):
                if _has_no_offset(recorder, twin.yaxis) and not _would_move_a_spine(twin):
                    stack.enter_context(swapped(twin.yaxis, get_tightbbox=lambda renderer: None))
        ordinary(axes, renderer)


def _has_no_offset(recorder: Recorder, axis: Any) -> bool:
    key = ticker_key(recorder.cache, axis)
    formatter = axis.major.formatter
    if key is None or axis.offsetText.get_text() or formatter.get_offset():
        return False

    def offset() -> str:
        trial = copy.copy(formatter)
        trial.format_ticks(axis.get_majorticklocs())
        return str(trial.get_offset())

    return not recorder.cache.result(key, offset)


def _would_move_a_spine(axes: Any) -> bool:
    """Whether laying out the y axis would move a spine.

    A spine that was moved before `clear` goes back only when its axis is next laid out.
    """
    return any(
        spine._position is None and spine._transform is not axes.get_yaxis_transform()
        for spine in spines_of(axes.yaxis)
    )
