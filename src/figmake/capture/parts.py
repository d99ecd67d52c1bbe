"""The parts of a split animation: forks that each update and draw only their own blocks of frames.

A block begins with the last frame of the block before, its seam, which both neighbours draw.
"""

import gzip
import itertools
import math
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Queue
from typing import IO, Any, NamedTuple, Protocol

from figmake.encode import Box, Pixels
from figmake.forking import end_fork, fork_exactly
from figmake.user_code import unobserved

_BLOCK_BYTES = 48 << 20  # how far a part may draw ahead of the encoder
_SHORTEST_BLOCK, _LONGEST_BLOCK = 4, 50
_PIPE_BYTES = 1 << 20
_FILE_BYTES = 1 << 30  # of one part on a cluster; the rest is drawn where they are joined


class Drawn(NamedTuple):
    number: int
    box: Box | None = None  # outside which it equals the frame before. None: all of it is here.
    pixels: Pixels | None = None  # None: it failed
    is_notable: bool = False  # the script's own process must draw it too, to learn the same
    moves_layout: bool = False  # so that later frames depend on this one
    error: str = ""


class Frames(Protocol):
    def each(self) -> Iterator[tuple[int, Any]]:
        """The number and the argument of the latest frame, and of all that follow."""

    def draw_apart(self, number: int, argument: Any, *, whole: bool) -> Drawn: ...


def block_length(frames: int | None, parts: int, frame_bytes: int) -> int:
    """The frames in a block, chosen so that all parts get the same number of blocks."""
    longest = min(max(_BLOCK_BYTES // frame_bytes, _SHORTEST_BLOCK), _LONGEST_BLOCK)
    if frames is None:
        return longest
    return math.ceil(frames / (parts * math.ceil(frames / (parts * longest))))


class Plan(NamedTuple):
    """From frame `start` on, the parts take blocks in turn."""

    start: int
    block: int
    parts: int

    def owner(self, number: int) -> int:
        return (number - self.start) // self.block % self.parts if number >= self.start else -1

    def is_seam(self, number: int) -> bool:
        return (number + 1 - self.start) % self.block == 0


def fork_parts(frames: Frames, plan: Plan, stack: ExitStack) -> Iterator[Drawn]:
    """Fork the parts, and yield their frames in order, each seam twice. They end with `stack`."""
    pipes: list[IO[bytes]] = []
    for part in range(plan.parts):
        reading, writing = os.pipe()
        _widen(writing)
        pipes.append(stack.enter_context(open(reading, "rb")))  # noqa: SIM115

        def work(part: int = part, writing: int = writing) -> None:
            for pipe in pipes:  # Without a reader, it ends with the script's process.
                pipe.close()
            _send_ahead(_own_frames(frames, plan, part), writing, plan.block + 1)

        stack.callback(_end, _start(work))
        os.close(writing)
    return _in_order(pipes, plan)


def write_part(
    frames: Frames, plan: Plan, part: int, path: Path, wrote: Callable[[], object]
) -> None:
    """Draw one part's frames into the file at `path`, in a fork.

    It stops at a frame that writes a file, which would be lost with the job's scratch copy.
    """

    def work() -> None:
        with unobserved():
            file = path.open("wb")
        before = wrote()
        with file, gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1) as packed:
            for drawn in _own_frames(frames, plan, part):
                if file.tell() > _FILE_BYTES or wrote() != before or drawn.pixels is None:
                    return
                pickle.dump(drawn, packed, protocol=5)

    os.waitpid(_start(work), 0)


def read_parts(paths: list[Path], plan: Plan, stack: ExitStack) -> Iterator[Drawn]:
    with unobserved():
        present = itertools.takewhile(Path.exists, paths)
        files: list[Any] = [stack.enter_context(gzip.open(path)) for path in present]  # noqa: SIM115
    return _in_order(files, plan)


def _own_frames(frames: Frames, plan: Plan, part: int) -> Iterator[Drawn]:
    """Draw and yield the frames of one part.

    Each is held back until it is known whether it is the last, which the script goes on from.
    """
    held, number = None, plan.start
    try:
        for number, argument in frames.each():
            if held:
                yield held
            held, is_own = None, plan.owner(number) == part
            if is_own or (plan.is_seam(number) and plan.owner(number + 1) == part):
                held = frames.draw_apart(number, argument, whole=not is_own)
                if held.moves_layout:
                    break
    except BaseException as error:
        if not held:
            yield Drawn(number, error=f"{type(error).__name__}: {error}")
    if held:
        yield held._replace(is_notable=True)


def _in_order(sources: list[IO[bytes]], plan: Plan) -> Iterator[Drawn]:
    with suppress(EOFError, pickle.UnpicklingError, IndexError):
        for part in itertools.cycle(range(plan.parts)):
            for _ in range(plan.block + 1):
                yield pickle.load(sources[part])


def _send_ahead(frames: Iterable[Drawn], descriptor: int, most: int) -> None:
    waiting: Queue[Drawn | None] = Queue(most)

    def send() -> None:
        try:
            with open(descriptor, "wb") as pipe:
                while drawn := waiting.get():
                    pickle.dump(drawn, pipe, protocol=5)
                    pipe.flush()
        except OSError:
            end_fork()

    sender = threading.Thread(target=send)
    sender.start()
    for drawn in frames:
        waiting.put(drawn)
    waiting.put(None)
    sender.join()


def _widen(pipe: int) -> None:
    """Enlarge the pipe's buffer, or a frame would pass in dozens of pieces."""
    import fcntl

    with suppress(OSError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _start(work: Callable[[], None]) -> int:
    _flush_output()
    if process := fork_exactly():
        return process
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The script decides what Ctrl-C does.
        work()
        _flush_output()
    finally:
        end_fork()


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _end(process: int) -> None:
    with suppress(OSError):
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
