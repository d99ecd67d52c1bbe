"""Draw the first tick of a kind as usual, and the lines of the others by moving its calls."""

from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
from matplotlib.axis import Tick, XTick, YTick
from matplotlib.lines import Line2D

from figmake.render.display_list.calls import Call, FrozenPath, reach
from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.shortcuts.text import draw_words
from figmake.render.state.values import IRRELEVANT

_PATH_ARGUMENT = {"draw_path": 0, "draw_markers": 2}
# What differs from one tick's line to the next, and what is compared by value.
_APART = IRRELEVANT | {
    *("_xorig", "_yorig", "_x", "_y", "_xy", "_x_filled", "_path", "_invalidx", "_invalidy"),
    *(
        "_marker",
        "_transform",
        "clipbox",
        "_path_effects",
        "_dash_pattern",
        "_unscaled_dash_pattern",
    ),
}


@shortcut(Tick, "draw")
def _draw(recorder: Recorder, ordinary: Ordinary, tick: Any, renderer: Any) -> None:
    if type(tick) not in (XTick, YTick) or not tick._visible or not _is_bare(tick):
        ordinary(tick, renderer)
        return
    for line in (tick.gridline, tick.tick1line, tick.tick2line):
        if line._visible:
            _draw_line(recorder, line, renderer)
    for label in (tick.label1, tick.label2):
        if label._visible:
            draw_words(recorder, label, renderer)
    tick.stale = False


def _is_bare(artist: Any) -> bool:
    return artist._agg_filter is None and not artist._rasterized and "draw" not in vars(artist)


def _draw_line(recorder: Recorder, line: Any, renderer: Any) -> None:
    style = _style_of(line)
    if (calls := recorder.templates.get(style)) and not recorder.direct:
        vertices = _vertices_of(line)
        recorder.marks += (_moved(recorder, call, vertices) for call in calls)
        return
    start = len(recorder.marks)
    line.draw(renderer)
    if style and style not in recorder.templates:
        calls, vertices = recorder.marks[start:], _vertices_of(line)
        recorder.templates[style] = calls if all(_passes(one, vertices) for one in calls) else []


def _style_of(line: Any) -> object:
    """A key shared, within one draw, by tick lines that differ only in position. None if unsure."""
    attributes, kind = vars(line), type(line)
    if kind is not Line2D or line._path_effects or line._markevery or not _is_bare(line):
        return None
    if line._drawstyle != "default" or len(line._xorig) > 2 or len(line._yorig) > 2:
        return None
    clip = line.clipbox and line.clipbox.get_points().tobytes()
    dashes = repr(line._dash_pattern)
    style = (
        _getter(tuple(attributes))(attributes),
        _marker_of(line._marker),
        clip,
        dashes,
        id(line._transform),
    )
    try:
        hash(style)
    except TypeError:
        return None
    return style


@cache
def _getter(names: tuple[str, ...]) -> Any:
    return itemgetter(*(name for name in names if name not in _APART))


def _marker_of(marker: Any) -> object:
    styles = marker._fillstyle, marker._user_capstyle, marker._user_joinstyle
    return type(marker._marker), marker._marker, id(marker._user_transform), styles


def _vertices_of(line: Any) -> Any:
    vertices = np.empty((max(len(line._xorig), len(line._yorig)), 2))
    vertices[:, 0], vertices[:, 1] = line._xorig, line._yorig
    transform = line.get_transform()
    return vertices if transform.is_affine else transform.transform_non_affine(vertices)


def _passes(call: Any, vertices: Any) -> bool:
    """Whether matplotlib gave Agg these very vertices."""
    if type(call) is not Call or call.method not in _PATH_ARGUMENT:
        return False
    path = call.arguments[_PATH_ARGUMENT[call.method]]
    return bool(path.codes is None and np.array_equal(path.vertices, vertices))


def _moved(recorder: Recorder, call: Call, vertices: Any) -> Call:
    def move() -> Call:
        at, arguments = _PATH_ARGUMENT[call.method], list(call.arguments)
        arguments[at] = path = FrozenPath(arguments[at])
        path.vertices = vertices
        area = reach(
            call.method, call.pen, tuple(arguments), recorder.size[1], recorder.renderer.dpi
        )
        return Call(call.method, call.pen, tuple(arguments), call.keywords, area)

    return recorder.cache.intern((call, vertices.tobytes()), move)
