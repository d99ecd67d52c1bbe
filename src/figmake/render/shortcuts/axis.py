"""Reuse the ticks, grid and label of an axis, or else work out its ticks only once."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes._base import _AxesBase
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.ticker import FixedLocator, NullFormatter, NullLocator, ScalarFormatter

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.axis_state import axis_key, spines_of, ticker_key
from figmake.render.shortcuts.fresh_ticks import Placed, defer_ticks, ticks_on, updated_ticks
from figmake.render.shortcuts.shortcut import Ordinary, reuse, shortcut
from figmake.render.swapping import swapped


class _Effects(NamedTuple):
    """The state that drawing an axis changes, to be set again when its marks are reused."""

    ticks: Placed
    placed_spines: list[bool]
    label_position: tuple[float, float]
    offset_position: tuple[float, float]
    offset: str

    @classmethod
    def on(cls, axis: Any) -> "_Effects":
        return cls(
            ticks_on(axis),
            [spine._position is not None for spine in spines_of(axis)],
            axis.label.get_position(),
            axis.offsetText.get_position(),
            axis.offsetText.get_text(),
        )

    def repeat(self, recorder: Recorder, axis: Any) -> None:
        now = _Effects.on(axis)
        if now == self:
            return
        if now.placed_spines != self.placed_spines:
            defer_ticks(recorder.cache, axis, self.ticks)
        elif now.ticks != self.ticks:
            axis._update_ticks()
        axis.label.set_position(self.label_position)
        axis.offsetText.set_position(self.offset_position)
        axis.offsetText.set_text(self.offset)


@contextmanager
def _ticks_updated_once(
    recorder: Recorder, axis: Any, *, may_stand_in: bool = False
) -> Iterator[None]:
    if "_update_ticks" in vars(axis) or ticker_key(recorder.cache, axis) is None:
        yield
        return
    with (
        updated_ticks(recorder.cache, axis)
        if may_stand_in
        else nullcontext(axis._update_ticks()) as ticks,
        swapped(axis, _update_ticks=lambda: ticks),
    ):
        yield


def _unmeasured_if_bare(axis: Any) -> AbstractContextManager[None]:
    """A context that skips measuring the tick labels of an axis with no label or offset text.

    They are measured only to place those two, anew at each draw.
    """
    is_known = type(axis) in (XAxis, YAxis) and "_update_ticks" in vars(axis)
    if not is_known or axis.label._text or axis.major.formatter.get_offset():
        return nullcontext()
    if axis.axes in axis.axes.figure._align_label_groups[axis.axis_name]:
        return nullcontext()
    return swapped(
        axis,
        _get_ticklabel_bboxes=lambda ticks, renderer: ([], []),
        _update_label_position=lambda renderer: None,
        _update_offset_text_position=lambda near, far: None,
    )


def _is_empty(axis: Any) -> bool:
    """Whether the axis has no ticks or text to draw, as after `set_xticks([])`.

    Skipping it is safe: the place of its label is worked out anew once it has one.
    """
    locators = axis.major.locator, axis.minor.locator
    return (
        type(axis) in (XAxis, YAxis)
        and all(type(one) in (NullLocator, FixedLocator) and not len(one()) for one in locators)
        and type(axis.major.formatter) in (ScalarFormatter, NullFormatter)
        and not (axis.label._text or axis.offsetText._text or axis.major.formatter.get_offset())
        and axis._agg_filter is None
    )


@shortcut(Axis, "draw")
def _draw(recorder: Recorder, ordinary: Ordinary, axis: Any, renderer: Any) -> None:
    # After a draw of its own, a script may ask where even an empty label stands.
    may_skip = recorder.cache.is_for_frames
    if not axis.get_visible() or (may_skip and _is_empty(axis)):
        return

    def draw() -> _Effects:
        with (
            _ticks_updated_once(recorder, axis, may_stand_in=True),
            _unmeasured_if_bare(axis) if may_skip else nullcontext(),
        ):
            ordinary(axis, renderer)
        return _Effects.on(axis)

    place = len(recorder.spans), Axis
    if effects := reuse(recorder, place, partial(axis_key, recorder.cache, axis), draw):
        effects.repeat(recorder, axis)


@shortcut(Axis, "get_tightbbox")
def _measure(recorder: Recorder, ordinary: Ordinary, axis: Any, *rest: Any, **named: Any) -> Any:
    if not axis.get_visible():
        return ordinary(axis, *rest, **named)
    with _ticks_updated_once(recorder, axis):
        return ordinary(axis, *rest, **named)


@shortcut(_AxesBase, "_unstale_viewLim")
def _unstale(recorder: Recorder, ordinary: Ordinary, axes: Any) -> None:
    """Skip the update of the view limits of axes that are neither stale nor shared.

    Limits are read dozens of times in a draw, and each time all shared axes are looked up.
    """
    if any(axes._stale_viewlims.values()) or any(
        axes in axes._shared_axes[n] for n in axes._axis_names
    ):
        ordinary(axes)
