"""Play an `Animation`, and read its private state: its figure, length and way of looping."""

import inspect
import itertools
import sys
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from types import FrameType
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.animation import Animation, ArtistAnimation
from matplotlib.figure import Figure

from figmake.capture import loops
from figmake.capture.endings import exception_would_be_caught, may_stop_animation, yields_forever
from figmake.errors import FigmakeError
from figmake.patching import Patches
from figmake.user_code import callers


@dataclass(frozen=True)
class Playback:
    loop: bool = True
    repeat_delay_ms: float = 0
    length: int | None = None  # frames, where that is known before they are drawn


def figure_of(animation: Any) -> Figure:
    figure: Figure = animation._fig.figure  # the root, should it be a subfigure
    return figure


def open_figures() -> list[Figure]:
    managers = sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num)
    return [manager.canvas.figure for manager in managers]


def animations_being_saved() -> list[Animation]:
    """The animations of the `Animation.save` call in progress, which its writer is not given."""
    call = _call_of(Animation.save)
    return list(call.f_locals["all_anim"]) if call else []


def saving_for_notebook() -> bool:
    """Whether the movie in the making is to be returned as HTML, which shows it in a notebook."""
    return bool(_call_of(Animation.to_jshtml) or _call_of(Animation.to_html5_video))


def _call_of(method: Callable[..., Any]) -> FrameType | None:
    return next((frame for frame in callers() if frame.f_code is method.__code__), None)


def frame_duration_ms(fps: float) -> float:
    if not fps > 0:
        raise FigmakeError(f"An animation cannot run at {fps} frames a second. Raise its fps.")
    return 1000 / fps


def play_rate(animation: Any) -> float:
    """The animation's frames a second. An interval under 1 ms, "as fast as you can", gives 50."""
    interval_ms = getattr(animation, "_interval", 0)
    return 1000 / interval_ms if interval_ms >= 1 else 50


def prepare_to_save(
    animations: list[Any], max_frames: int | None, notify: Callable[[str], None], patches: Patches
) -> Playback:
    """Until the patches close, give the animations an end, and spare them their own redraws."""
    if not animations:
        return Playback()
    leader = animations[0]
    lengths = [length for length in map(_length, animations) if length is not None]
    endless = not lengths and all(map(_is_endless, animations)) and not exception_would_be_caught()
    limit = max_frames or (loops.ENDLESS_FRAMES if endless else None)
    hint = " Or give its FuncAnimation a save_count."

    def frames(all_frames: Callable[[], Iterator[Any]]) -> Iterator[Any]:
        for count, data in enumerate(itertools.islice(all_frames(), limit), 1):
            if count > loops.OPEN_ENDED_FRAMES and not (limit or lengths):
                raise FigmakeError(loops.limit_message("The animation") + hint)
            yield data
        if endless and not max_frames:
            notify(loops.cut_message("The animation", loops.ENDLESS_FRAMES) + hint)

    patches.wrap(leader, "new_saved_frame_seq", frames)
    for animation in animations:
        patches.set(animation, "_post_draw", lambda framedata, blit: None)
    return Playback(
        getattr(leader, "_repeat", True),
        getattr(leader, "_repeat_delay", 0),
        min([*lengths, max_frames or sys.maxsize]) if lengths else None,
    )


def play(animations: list[Any], notify: Callable[[str], None]) -> None:
    """Run the animations of one figure as `save` does, into a movie that has no path.

    As in a window, the update function can end this: it stops the timer, closes the figure, raises
    `StopIteration`, or runs off the end of its data where the animation has no length.
    """
    leader, figure = animations[0], figure_of(animations[0])
    stopped: list[bool] = []
    drawn = 0

    def until_stopped(all_frames: Callable[[], Iterator[Any]]) -> Iterator[Any]:
        nonlocal drawn
        was_open = figure in open_figures()
        for data in all_frames():
            yield data
            drawn += 1
            if stopped or (was_open and figure not in open_figures()):
                return

    def draw_while_data_lasts(draw_next: Callable[..., None], data: Any, blit: bool) -> None:
        try:
            draw_next(data, blit)
        except IndexError as error:
            if drawn < 2 or _source(leader) is not itertools.count or _length(leader):
                raise
            notify(
                f"The animation has no length, and ended after {drawn:,} frames with IndexError: "
                f"{error}. Give it one with frames=."
            )
            raise StopIteration from None

    with Patches() as patches, suppress(StopIteration):
        patches.wrap(leader, "new_saved_frame_seq", until_stopped)
        patches.wrap(leader, "_draw_next_frame", draw_while_data_lasts)
        patches.set(leader.event_source, "stop", lambda: stopped.append(True))
        leader.save(None, "pillow", play_rate(leader), extra_anim=animations[1:])
    if any(drawn == _length(one) and _outlasts_save_count(one) for one in animations):
        notify(f"The animation was stopped at its save_count of {drawn:,}. Raise that to see more.")
    lengths = {*map(_length, animations)}
    if drawn in lengths and len(lengths) > 1:
        notify(f"Animations on one figure end with the shortest, here after {drawn:,} frames.")


def _length(animation: Any) -> int | None:
    if isinstance(animation, ArtistAnimation):
        return len(animation._framedata)  # type: ignore[attr-defined]
    return getattr(animation, "_save_count", None)


def _source(animation: Any) -> Any:
    """What the script gave as `frames`; `itertools.count` if nothing."""
    source: Any = getattr(animation, "_iter_gen", ())
    if getattr(source, "__module__", None) == Animation.__module__:
        # matplotlib has wrapped it in a function of its own.
        (source,) = source.__defaults__ or inspect.getclosurevars(source).nonlocals.values()
    return source


def _outlasts_save_count(animation: Any) -> bool:
    """Whether a window might go on to a natural end, past the frames that `save` takes."""
    source = _source(animation)
    return not (isinstance(source, Sized | Integral) or _is_endless(animation))


def _is_endless(animation: Any) -> bool:
    update, source = getattr(animation, "_func", None), _source(animation)
    update = getattr(update, "func", update)  # of a `partial`
    update = update if inspect.isroutine(update) else getattr(update, "__call__", None)  # noqa: B004
    if not hasattr(update, "__code__") or may_stop_animation(update.__code__):  # type: ignore[union-attr]
        return False
    if code := getattr(source, "gi_code", None) or getattr(source, "__code__", None):
        return yields_forever(code)
    return source is itertools.count or isinstance(source, itertools.count | itertools.cycle)
