"""Put a shortcut in front of a function of matplotlib, for use only while figmake records."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from figmake.patching import Patches
from figmake.render.display_list.calls import Mark
from figmake.render.display_list.recorder import Recorder, active
from figmake.render.state import Key

T = TypeVar("T")
Ordinary = Callable[..., Any]

_patches = Patches()


def shortcut(owner: Any, name: str) -> Callable[[Ordinary], Ordinary]:
    """Call the decorated function in place of `owner.name`, with the recorder and the original
    ahead of the arguments. At any other time, or on another renderer, the original runs.
    """

    def install(quick: Ordinary) -> Ordinary:
        ordinary = getattr(owner, name)
        parameters = list(inspect.signature(ordinary).parameters)
        position = parameters.index("renderer") if "renderer" in parameters else None
        if getattr(owner, "__name__", "") == "RendererAgg":
            position = 0

        @functools.wraps(ordinary)
        def choose(*arguments: Any, **keywords: Any) -> Any:
            recorder = active.get()
            if recorder is None or (
                position is not None
                and not (position < len(arguments) and recorder.is_recording(arguments[position]))
            ):
                return ordinary(*arguments, **keywords)
            return quick(recorder, ordinary, *arguments, **keywords)

        _patches.set(owner, name, choose)
        return quick

    return install


def reuse(
    recorder: Recorder, place: object, find_key: Callable[[], Key | None], draw: Callable[[], T]
) -> T | None:
    """Repeat the marks last drawn under the same key, and return what `draw` returned then.

    Failing that, draw and return None. `place` only serves to notice where reuse never succeeds.
    """
    cache, start = recorder.cache, len(recorder.marks)
    key = None if cache.keeps_changing(place) else find_key()
    drawn: tuple[list[Mark], T] | None = cache.recall(key) if key else None
    if drawn is None:
        result, effects = None, draw()
        drawn = recorder.marks[start:], effects
    else:
        recorder.marks += drawn[0]
        result = drawn[1]
    cache.note(place, drawn[0])
    if key and not recorder.direct:  # Else some of the marks may have been missed.
        cache.keep(key, drawn)
    return result


def units_of(artist: Any) -> Any:
    """The units that turn an artist's dates or categories into numbers, or None."""
    axes = artist.axes
    if axes is None or (axes.xaxis.units is None and axes.yaxis.units is None):
        return None
    return axes.xaxis.units, axes.yaxis.units
