"""Read the state of artists and helpers for which their attributes are too much or too little."""

import functools
import types
from operator import attrgetter, methodcaller
from typing import Any

from matplotlib import colorbar, colors, legend, lines, ticker
from matplotlib.artist import Artist
from matplotlib.axis import Tick

from figmake.render.state.reading import Reading
from figmake.render.state.transforms import corners
from figmake.render.state.values import (
    IRRELEVANT,
    UnknownState,
    is_matplotlib_class,
    once,
    read_array,
    read_attributes,
    reads,
    state_of,
)

_LINE_CACHES = IRRELEVANT | {"_x", "_y", "_x_filled"}
_LINE_SOURCES = _LINE_CACHES | {"_xorig", "_yorig"}

_is_visible = attrgetter("_visible")


@reads(lines.Line2D)
@once
def _line(line: Any, reading: Reading) -> object:
    if not line._visible:
        reading.ask(_is_visible, line)
        return "hidden"
    # A line draws the copy that it took of its data, until it is given new data.
    irrelevant = _LINE_CACHES if line._invalidx or line._invalidy else _LINE_SOURCES
    return read_attributes(line, reading, irrelevant), type(line._markevery)  # 1 and 1.0 differ.


@reads(Tick)
def _tick(tick: Any, reading: Reading) -> object:
    hidden = [n for n in ("label1", "label2") if not reading.ask(_is_visible, getattr(tick, n))]
    return read_attributes(tick, reading, IRRELEVANT.union(hidden)), *hidden


@reads(ticker.NullLocator, ticker.NullFormatter)
def _no_ticks(helper: Any, reading: Reading) -> object:
    return type(helper)


@reads(ticker.TickHelper)
@once
def _tick_helper(helper: Any, reading: Reading) -> object:
    """The state of a locator or formatter, with all that it reads from its axis.

    With shared axes, that axis may belong to other axes.
    """
    axis = getattr(helper.axis, "_axis", helper.axis)  # Polar axes wrap theirs.
    if axis is None:
        return read_attributes(helper, reading)
    if not isinstance(axis, Artist) or not is_matplotlib_class(type(axis)):
        raise UnknownState
    return read_attributes(helper, reading), _asked_of(axis, helper, reading)


def _asked_of(axis: Any, helper: Any, reading: Reading) -> object:
    reading.containers += [vars(axis).values(), vars(axis.major).values()]
    asked = [reading.ask(_view, axis)]
    if "Log" in type(helper).__name__:
        asked.append(reading.ask(methodcaller("get_minpos"), axis))
    if isinstance(helper, ticker.IndexLocator):
        asked.append(reading.ask(lambda axis: axis.get_data_interval().tobytes(), axis))
    return *asked, state_of((axis._major_tick_kw, axis._scale, axis.major.locator), reading)


def _view(axis: Any) -> object:
    return axis.get_view_interval().tobytes(), corners(axis.axes.bbox)


@reads(colors.Colormap)
@once
def _colormap(colormap: Any, reading: Reading) -> object:
    if not colormap._isinit:
        colormap._init()
    reading.containers.append(vars(colormap).values())
    return read_array(colormap._lut, reading)


@reads(functools.partial)
def _partial(function: Any, reading: Reading) -> object:
    if getattr(function.func, "__qualname__", None) != "Axis._format_with_dict":
        raise UnknownState
    return state_of(function.args, reading)  # The labels given to `set_xticklabels`.


@reads(types.MethodType)
def _method(method: Any, reading: Reading) -> object:
    """The state of a bound method, such as one that places a legend or scales a colour bar."""
    function, owner = method.__func__, method.__self__
    if not str(getattr(function, "__module__", "")).startswith("matplotlib."):
        raise UnknownState
    if type(method.__self__) is colorbar.Colorbar and function.__name__.endswith("_boundaries"):
        reading.containers.append(vars(owner).values())
        return function, state_of([owner._boundaries], reading)
    if isinstance(owner, legend.Legend | colors.Normalize):
        return function, state_of([owner], reading)
    raise UnknownState
