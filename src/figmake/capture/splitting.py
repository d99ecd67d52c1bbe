"""Take an animation's frames from its parts, as the script's own `save` goes through them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from functools import partial
from io import StringIO
from itertools import takewhile
from typing import Any, NoReturn

import numpy as np

from figmake.capture.context import CaptureContext
from figmake.capture.parts import Drawn, Plan, block_length, fork_parts, read_parts, write_part
from figmake.capture.recording import Recording
from figmake.capture.suggesting import GrowingLists, cores
from figmake.encode.pixels import crop
from figmake.errors import FigmakeError
from figmake.forking import obstacle_to_forking
from figmake.patching import Patches
from figmake.render import Frame


class Split:
    """Takes an animation's frames from its parts.

    This process draws the first frame, the last, the poster, and any that changes the layout.
    """

    def __init__(
        self, context: CaptureContext, animations: list[Any], recording: Recording, patches: Patches
    ) -> None:
        self._context, self._animations, self._recording = context, animations, recording
        self._ordinal = context.splits = context.splits + 1
        self._sequences: list[Iterator[Any]] = []
        self._arguments: dict[Any, Any] = {}
        self._updates = [animation._draw_next_frame for animation in animations]
        self._parts = patches.enter_context(ExitStack())
        self._coming: Iterator[Drawn] | None = None
        self._offered: Drawn | None = None
        self._pixels: Any = None  # of the latest frame
        self._are_forks = self._is_over = False
        self._alone_until = 0
        self._growing = GrowingLists(animations)
        for animation in animations:
            patches.wrap(animation, "new_saved_frame_seq", self._keep_sequence)
            patches.wrap(animation, "_draw_next_frame", partial(self._update, animation))

    def frame(self, draw: Callable[[], Frame]) -> Frame:
        offered, number = self._offered, self._recording.drawn
        if offered:
            self._apply(offered)
        if offered and not self._is_ours(offered):
            return self._recording.take(Frame(self._pixels, offered.box))
        pixels = draw().pixels
        if offered:
            self._compare(offered, pixels)
        self._pixels = pixels.copy()
        if offered and offered.moves_layout:  # If that goes on, forks cost more than they save.
            self._stop_parts()
            self._alone_until = number + (number - self._start < 8) * number // 2
        if number == 0:
            self._growing.look()
        if not self._coming and number >= self._alone_until:
            self._start_parts(number + 1)
        return Frame(pixels, None)

    def each(self) -> Iterator[tuple[int, Any]]:
        self._context.is_part = True
        yield self._start - 1, [self._arguments[animation] for animation in self._animations]
        yield from enumerate(iter(self._next_arguments, None), self._start)

    def _next_arguments(self) -> tuple[Any, ...] | None:
        """Every part repeats a generator of frames, so it may neither print nor write there."""
        self._context.is_repeating = True
        try:
            with redirect_stdout(StringIO()):
                return next(zip(*self._sequences, strict=False), None)
        finally:
            self._context.is_repeating = False

    def draw_apart(self, number: int, argument: Any, *, whole: bool) -> Drawn:
        for update, one in zip(self._updates, argument, strict=True):
            update(one, blit=False)
        frame, has_news, moves_layout = self._recording.draw_apart(number)
        box = None if whole else frame.changed
        pixels = crop(frame.pixels, box) if box else frame.pixels
        return Drawn(number, box, pixels.copy(), has_news, moves_layout)

    def finish(self) -> None:
        for name in self._growing.grown():
            self._context.note(
                f"The animation's update adds to '{name}', which under `split` misses most frames."
            )

    def _keep_sequence(self, stock: Callable[[], Iterator[Any]]) -> Iterator[Any]:
        self._sequences.append(sequence := stock())
        return takewhile(lambda _: not self._is_over, sequence)

    def _update(
        self, animation: Any, stock: Callable[..., None], argument: Any, blit: bool
    ) -> None:
        if animation is self._animations[0]:
            self._offered = self._receive()
        self._arguments[animation] = argument
        if not self._offered or self._is_ours(self._offered):
            stock(argument, blit)

    def _is_ours(self, drawn: Drawn) -> bool:
        """Whether this process must draw the frame too.

        A frame that failed in a part then raises its error here, with the script's own traceback.
        """
        is_poster = drawn.number == self._recording.poster_frame
        return drawn.is_notable or drawn.pixels is None or is_poster

    def _receive(self) -> Drawn | None:
        number = self._recording.drawn
        with self._context.doing("drawing"):
            for drawn in self._coming or ():
                if drawn.number == number:
                    return drawn
                if drawn.pixels is None or not np.array_equal(drawn.pixels, self._pixels):
                    self._refuse(drawn)
        if self._coming and self._are_forks:
            self._context.note(
                f"From frame {number} on the animation was not split, because a part was killed, "
                "or the generator of its frames changes files."
            )
            self._alone_until = sys.maxsize
        self._stop_parts()
        return None

    def _apply(self, drawn: Drawn) -> None:
        if drawn.box:
            crop(self._pixels, drawn.box)[:] = drawn.pixels
        elif drawn.pixels is not None:
            self._pixels = np.array(drawn.pixels)

    def _compare(self, drawn: Drawn, pixels: Any) -> None:
        if drawn.pixels is None or not np.array_equal(self._pixels, pixels):
            self._refuse(drawn)

    def _refuse(self, drawn: Drawn) -> NoReturn:
        outcome = f"fails with {drawn.error}" if drawn.error else "comes out differently"
        message = (
            f"The animation has state, so it cannot be split: frame {drawn.number} {outcome} "
            "when other frames come before it. Make each frame from its argument alone, "
            "with no list, counter or random generator carried over, or leave `split` out."
        )
        self._context.fail(message)
        raise FigmakeError(message)

    def _start_parts(self, start: int) -> None:
        options, length = self._context.options, self._recording.length
        remaining = length and length - start
        self._start, self._are_forks = start, False
        if remaining is not None and remaining < 2:
            return
        if options.parts_folder and remaining and start == 1:
            self._use_jobs(Plan(start, -(-remaining // options.split), options.split))
        elif options.part is not None:
            self._is_over = True
        elif obstacle := obstacle_to_forking():
            self._context.note(f"The animation was not split, because {obstacle}.")
            self._alone_until = sys.maxsize
        else:
            parts = min(options.split, max(cores(), 2), remaining or options.split)
            plan = Plan(start, block_length(remaining, parts, self._pixels.nbytes), parts)
            self._coming, self._are_forks = fork_parts(self, plan, self._parts), True

    def _use_jobs(self, plan: Plan) -> None:
        context, folder = self._context, self._context.options.parts_folder
        assert folder
        paths = [folder / str(part) / str(self._ordinal) for part in range(plan.parts)]
        if (part := context.options.part) is None:
            self._coming = read_parts(paths, plan, self._parts)
            return
        if not obstacle_to_forking():
            write_part(self, plan, part, paths[part], lambda: context.writes)
        self._is_over = True

    def _stop_parts(self) -> None:
        self._parts.close()
        self._coming = None
