"""What is remembered from one frame to the next. Its size does not grow with their number."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import matplotlib as mpl
from matplotlib.font_manager import fontManager

from figmake.render.display_list.calls import Mark
from figmake.render.state import Key, Reading, UnknownState, state_of

T = TypeVar("T")

_MOST_RESULTS = 8192
_STEADY_CHANGE = 3  # changes in a row


class DrawCache:
    def __init__(self, *, for_frames: bool = False) -> None:
        self.is_for_frames = for_frames  # and not for draws that the script asks for
        self._settings: list[Any] = []
        self.rc_params: dict[str, Any] = {}  # as they are during this draw
        self.forget()

    def forget(self) -> None:
        self._interned: WeakValueDictionary[Key, Any] = WeakValueDictionary()
        self._results: dict[object, Any] = {}
        self._drawn: dict[Key, Any] = {}
        self._drawn_before: dict[Key, Any] = {}
        self._snapshots: dict[Any, tuple[Key, Reading]] = {}
        self._snapshots_before: dict[Any, tuple[Key, Reading]] = {}
        self._places: dict[object, tuple[list[Mark], int]] = {}
        self._places_before: dict[object, tuple[list[Mark], int]] = {}

    def check_settings(self, *canvas: Any) -> None:
        """Forget everything if the canvas, the fonts or any of the rcParams has changed."""
        values = dict.values(mpl.rcParams)
        settings = [canvas, len(fontManager.ttflist), *values]
        settings += [list(value) for value in values if type(value) is list]
        try:
            same = settings == self._settings
        except ValueError:  # One of them is an array.
            same = False
        if not same:
            self.forget()
            self.rc_params = {k: v for k, v in dict.items(mpl.rcParams) if k != "backend"}
        self._settings = settings

    def result(self, key: object, compute: Callable[[], T]) -> T:
        """The result of a small, pure computation."""
        try:
            return self._results[key]  # type: ignore[no-any-return]
        except KeyError:
            if len(self._results) >= _MOST_RESULTS:
                self._results.clear()
            value = self._results[key] = compute()
            return value

    def intern(self, value: object, make: Callable[[], T]) -> T:
        """Return the one shared object for `value`, calling `make` if none is still alive."""
        key = Key(value)
        thing = self._interned.get(key)
        if thing is None:
            thing = self._interned[key] = make()
        return thing

    def next_frame(self) -> None:
        self._drawn_before, self._drawn = self._drawn, {}
        self._snapshots_before, self._snapshots = self._snapshots, {}
        self._places_before, self._places = self._places, {}

    def key(self, artist: Any, *context: Any, also: object = None) -> Key | None:
        """A key for an artist and what else it reads, by value. None if any of it is unknown."""
        snapshot = self._snapshots.get(artist) or self._snapshots_before.get(artist)
        try:
            if snapshot is None or not snapshot[1].holds():
                reading = Reading()
                snapshot = Key(state_of([artist], reading)), reading
                reading.finish()
            self._snapshots[artist] = snapshot
            return Key((snapshot[0], state_of(context, Reading()), also))
        except UnknownState:
            return None

    def recall(self, key: Key) -> Any:
        """What was drawn from this state in this frame or the one before, or None."""
        drawing = self._drawn.get(key)
        return self._drawn_before.get(key) if drawing is None else drawing

    def keep(self, key: Key, drawing: Any) -> None:
        self._drawn[key] = drawing

    def keeps_changing(self, place: object) -> bool:
        """Whether the marks at a place in the frame keep changing, so that a key is wasted."""
        return place in self._places_before and self._places_before[place][1] >= _STEADY_CHANGE

    def expect_change(self, place: object) -> None:
        self._places_before[place] = [], _STEADY_CHANGE

    def note(self, place: object, marks: list[Mark]) -> None:
        before, changes = self._places_before.get(place, (marks, 0))
        self._places[place] = marks, 0 if marks == before else changes + 1
