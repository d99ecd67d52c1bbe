"""Reuse the ticks, grid and label of an axis, or else work out its ticks only once."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axis import Axis

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.axis_state import axis_key, spines_of, ticker_key
from figmake.render.shortcuts.shortcut import Ordinary, reuse, shortcut
from figmake.render.swapping import swapped


class _Effects(NamedTuple):
    """What drawing an axis leaves behind."""

    ticks: list[tuple[float, str]]
    placed_spines: list[bool]
    label_position: tuple[float, float]
    offset_position: tuple[float, float]
    offset: str

    @classmethod
    def on(cls, axis: Any) -> "_Effects":
        return cls(
            [(tick._loc, tick.label1._text) for tick in (*axis.majorTicks, *axis.minorTicks)],
            [spine._position is not None for spine in spines_of(axis)],
            axis.label.get_position(),
            axis.offsetText.get_position(),
            axis.offsetText.get_text(),
        )

    def repeat(self, axis: Any) -> None:
        now = _Effects.on(axis)
        if now == self:
            return
        if now.placed_spines != self.placed_spines:
            # The first new tick after `clear` puts the spines back, which resets the ticks.
            for spine in spines_of(axis):
                with swapped(spine, axis=None):
                    spine._ensure_position_is_set()
            axis.reset_ticks()
        # The rest of the ticks are made when asked for. Until then nothing can depend on them.
        if len(axis.majorTicks) > 1 and now.ticks != self.ticks:
            axis._update_ticks()
        axis.label.set_position(self.label_position)
        axis.offsetText.set_position(self.offset_position)
        axis.offsetText.set_text(self.offset)


@contextmanager
def _ticks_updated_once(recorder: Recorder, axis: Any) -> Iterator[None]:
    if "_update_ticks" in vars(axis) or ticker_key(recorder.cache, axis) is None:
        yield
        return
    ticks = axis._update_ticks()
    with swapped(axis, _update_ticks=lambda: ticks):
        yield


@shortcut(Axis, "draw")
def _draw(recorder: Recorder, ordinary: Ordinary, axis: Any, renderer: Any) -> None:
    if not axis.get_visible():
        return

    def draw() -> _Effects:
        with _ticks_updated_once(recorder, axis):
            ordinary(axis, renderer)
        return _Effects.on(axis)

    place = len(recorder.spans), Axis
    if effects := reuse(recorder, place, partial(axis_key, recorder.cache, axis), draw):
        effects.repeat(axis)


@shortcut(Axis, "get_tightbbox")
def _measure(recorder: Recorder, ordinary: Ordinary, axis: Any, *rest: Any, **named: Any) -> Any:
    if not axis.get_visible():
        return ordinary(axis, *rest, **named)
    with _ticks_updated_once(recorder, axis):
        return ordinary(axis, *rest, **named)
