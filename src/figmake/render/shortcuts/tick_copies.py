"""Where an axis needs many more ticks, have matplotlib build one, and copy that."""

import copy
import enum
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.cbook import CallbackRegistry
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import TransformNode

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut

_PARTS = ("tick1line", "tick2line", "gridline", "label1", "label2")
# Never changed in place, or shared between ticks by matplotlib too.
_SHARED = (type(None), int, float, str, enum.Enum, np.ndarray, Path, TransformNode, Artist)


@shortcut(Axis, "get_major_ticks")
@shortcut(Axis, "get_minor_ticks")
def _get_ticks(recorder: Recorder, ordinary: Ordinary, axis: Any, numticks: Any = None) -> Any:
    name = "majorTicks" if ordinary.__name__ == "get_major_ticks" else "minorTicks"
    if type(axis) in (XAxis, YAxis) and numticks and numticks > len(getattr(axis, name)) + 1:
        model = ordinary(axis, len(getattr(axis, name)) + 1)[-1]
        ticks = getattr(axis, name)  # Building a tick may have reset them.
        ticks += (_copy(model, _independent) for _ in range(numticks - len(ticks)))
    return ordinary(axis, numticks)


def stand_in(tick: Any) -> Any:
    """A shallow copy of a tick for one draw, which shares all that a draw does not replace."""
    return _copy(tick, _shallow)


def _copy(tick: Any, duplicate: Callable[[Any], Any]) -> Any:
    twin = duplicate(tick)
    vars(twin).update({name: duplicate(getattr(tick, name)) for name in _PARTS})
    return twin


def _shallow(thing: Any) -> Any:
    twin = object.__new__(type(thing))
    twin.__dict__ = vars(thing).copy()
    return twin


def _independent(artist: Any) -> Any:
    twin = _shallow(artist)
    for name, value in vars(artist).items():
        if duplicate := _copier(type(value)):  # type: ignore[arg-type]
            vars(twin)[name] = duplicate(value)
    return twin


@cache
def _copier(kind: type) -> Callable[[Any], Any] | None:
    if kind in (MarkerStyle, FontProperties):  # Their setters replace what they hold.
        return _shallow
    if kind is CallbackRegistry:
        return lambda registry: CallbackRegistry(signals=registry._signals)
    return None if issubclass(kind, _SHARED) or kind is tuple else copy.deepcopy
