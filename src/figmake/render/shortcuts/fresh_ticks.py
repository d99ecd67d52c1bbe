"""Draw the ticks of an axis that was just cleared, without building them.

matplotlib would build some twenty, only for the next `clear` to drop them. Shallow copies of an
earlier frame's stand in, and the real ones are built if anyone asks for them before that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import matplotlib as mpl
from matplotlib.axis import Axis, XAxis, YAxis, _LazyTickList
from matplotlib.patches import Rectangle
from matplotlib.spines import Spine

from figmake.patching import Patches
from figmake.render.display_list.cache import DrawCache
from figmake.render.shortcuts.axis_state import spines_of
from figmake.render.shortcuts.tick_copies import stand_in
from figmake.render.state import Key, Reading, UnknownState, is_matplotlib_class, state_of
from figmake.render.swapping import swapped

_LISTS = ("majorTicks", "minorTicks")


class Placed(NamedTuple):
    """The location and the label of each tick that a draw leaves."""

    major: list[tuple[float, str]]
    minor: list[tuple[float, str]]


# By axis, the ticks that are yet to be built, and the rcParams of the draw that left them.
_deferred: WeakKeyDictionary[Any, tuple[Placed, dict[str, Any]]] = WeakKeyDictionary()


def ticks_on(axis: Any) -> Placed:
    return _deferred[axis][0] if axis in _deferred else _placed(axis.majorTicks, axis.minorTicks)


def _placed(*lists: list[Any]) -> Placed:
    return Placed(*([(tick._loc, tick.label1._text) for tick in ticks] for ticks in lists))


def defer_ticks(cache: DrawCache, axis: Any, ticks: Placed) -> None:
    """Drop the axis's ticks, to be built as `ticks` describes only when they are asked for.

    The spines are put in position at once, as building a tick would do, which resets the ticks.
    """
    for spine in spines_of(axis):
        with swapped(spine, axis=None):
            spine._ensure_position_is_set()
    for name in _LISTS:
        vars(axis).pop(name, None)
    _deferred[axis] = ticks, cache.rc_params


def _build_deferred(stock: Any, descriptor: Any, axis: Any, owner: Any) -> Any:
    if axis is None or axis not in _deferred:
        return stock(descriptor, axis, owner)
    placed, rc_params = _deferred[axis]
    with mpl.rc_context():
        dict.update(mpl.rcParams, rc_params)  # type: ignore[misc]
        axis.reset_ticks()
        for places, get in zip(placed, (axis.get_major_ticks, axis.get_minor_ticks), strict=True):
            for tick, (location, label) in zip(get(len(places)), places, strict=True):
                tick.update_position(location)
                tick.label1.set_text(label)
                tick.label2.set_text(label)
    return getattr(axis, _LISTS[not descriptor._major])


def _reset(stock: Any, axis: Any) -> None:
    _deferred.pop(axis, None)
    stock(axis)


_patches = Patches()
_patches.wrap(_LazyTickList, "__get__", _build_deferred)
_patches.wrap(Axis, "reset_ticks", _reset)


@contextmanager
def updated_ticks(cache: DrawCache, axis: Any) -> Iterator[list[Any]]:
    """Yield the ticks to draw: stand-ins from an earlier frame if possible, or else real ones.

    The axis's locators and formatters must have no hidden state.
    """
    key = _key_if_fresh(axis)
    models = cache.recall(key) if key else None
    if key and models and (stand_ins := _stand_ins(axis, models)):
        cache.keep(key, models)
        drawn, lists = stand_ins
        defer_ticks(cache, axis, _placed(*lists))
        vars(axis).update(zip(_LISTS, lists, strict=True))
        try:
            yield drawn
        finally:
            defer_ticks(cache, axis, _placed(*lists))
        return
    built = axis._update_ticks()
    if key and not _is_fresh(axis):
        cache.keep(
            key, [list(map(stand_in, one[:2])) for one in (axis.majorTicks, axis.minorTicks)]
        )
    yield built


def _stand_ins(axis: Any, models: list[list[Any]]) -> tuple[list[Any], list[list[Any]]] | None:
    """Update the axis with copies of `models`. Returns the ticks to draw and both tick lists.

    `models` has the first two major and minor ticks; later ones are built like the second. Returns
    None if the models do not suffice, or there are fewer than two major ticks.
    """
    lists = [[stand_in(model[0])] for model in models]

    def get(ticks: list[Any], model: list[Any], count: int) -> list[Any]:
        ticks += (stand_in(model[-1]) for _ in range(count - len(ticks)))
        return ticks[:count]

    major, minor = (partial(get, *pair) for pair in zip(lists, models, strict=True))
    with swapped(axis, get_major_ticks=major, get_minor_ticks=minor):
        drawn = axis._update_ticks()
    if len(lists[0]) < 2 or any(len(a) > len(b) == 1 for a, b in zip(lists, models, strict=True)):
        return None
    return drawn, lists


def _is_fresh(axis: Any) -> bool:
    return all(spine._position is None for spine in spines_of(axis))


def _key_if_fresh(axis: Any) -> Key | None:
    """A key for all that decides how the ticks of a just cleared axis will be built.

    None unless it is a plain axis on which building a second tick will reset the first.
    """
    axes, spines = axis.axes, spines_of(axis)
    if type(axis) not in (XAxis, YAxis) or not _is_fresh(axis) or len(spines) != 2:
        return None
    if axes.name != "rectilinear" or not is_matplotlib_class(type(axes)):
        return None
    if any(type(spine) is not Spine or spine.axis is not axis for spine in spines):
        return None
    if len(axis.majorTicks) != 1 or len(axis.minorTicks) != 1 or type(axes.patch) is not Rectangle:
        return None
    try:
        settings = state_of([axis._major_tick_kw, axis._minor_tick_kw], Reading())
    except UnknownState:
        return None
    frame = axes.patch.get_transform().get_matrix().tobytes()
    return Key((axis, settings, frame, id(axes._xaxis_transform), id(axes._yaxis_transform)))
