"""Fork a running script so that the copy goes on exactly as the original would. Linux only."""

import os
import random
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from os import _exit
from pathlib import Path
from typing import NamedTuple, NoReturn

from figmake.user_code import holding_warnings, unobserved

ENCODER_THREAD = "figmake-encode"
# They only tidy up for their libraries, which do without them after a fork.
_IDLE_THREADS = ("tqdm_monitor", "jemalloc_bg_thd")

_inherited: set[tuple[int, int]] = set()


class Descriptor(NamedTuple):
    number: int
    status: os.stat_result
    is_read_only: bool

    @property
    def is_plain_file(self) -> bool:
        return stat.S_ISREG(self.status.st_mode)

    @property
    def is_harmless_device(self) -> bool:
        """Whether it is a device like /dev/null. A graphics card's state is lost in a fork."""
        return stat.S_ISCHR(self.status.st_mode) and os.major(self.status.st_rdev) == 1

    @property
    def is_the_scripts(self) -> bool:
        return (self.number, self.status.st_ino) not in _inherited


def note_inherited_descriptors() -> None:
    """Note the open file descriptors, so that any opened later counts as the script's."""
    _inherited.update((one.number, one.status.st_ino) for one in descriptors())


def note_own_descriptors(*numbers: int) -> None:
    """Those that figmake opens while the script runs, and that no fork uses."""
    _inherited.update((number, os.fstat(number).st_ino) for number in numbers)


def descriptors() -> Iterator[Descriptor]:
    if sys.platform == "linux":
        import fcntl

        with unobserved():
            numbers = sorted(map(int, os.listdir("/proc/self/fd")))
        for number in numbers:
            with suppress(OSError):  # that of the listing itself
                access = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE
                yield Descriptor(number, os.fstat(number), access == os.O_RDONLY)


def obstacle_to_forking() -> str | None:
    if sys.platform != "linux":
        return "only Linux can fork a script safely"
    if threading.current_thread() is not threading.main_thread() or _has_other_threads():
        return "the script has other threads running"
    for one in descriptors():
        if one.is_the_scripts and one.is_plain_file and not one.is_read_only:
            return "the script holds a file open for writing"
        if one.is_the_scripts and not (one.is_plain_file or one.is_harmless_device):
            return "the script holds a pipe, socket or device open"
    return None


def fork_exactly() -> int:
    """`os.fork`, but the child has the same random state, and its own position in files read."""
    restorers = list(_random_restorers())
    readers = [one.number for one in descriptors() if one.is_plain_file and one.is_read_only]
    positions = {number: os.lseek(number, 0, os.SEEK_CUR) for number in readers}
    with unobserved():
        if process := _fork():
            return process
        for restore in restorers:
            restore()
        for number, position in positions.items():
            own = os.open(f"/proc/self/fd/{number}", os.O_RDONLY)
            os.lseek(own, position, os.SEEK_SET)
            os.dup2(own, number, os.get_inheritable(number))
            os.close(own)
    return 0


def _random_restorers() -> Iterator[Callable[[], object]]:
    """For each generator that seeds itself anew in a fork, a call that puts its state back."""
    generator = random.random.__self__  # type: ignore[attr-defined]
    yield partial(generator.setstate, generator.getstate())
    if numba := sys.modules.get("numba._helperlib"):
        for pointer in (numba.rnd_get_py_state_ptr(), numba.rnd_get_np_state_ptr()):
            yield partial(numba.rnd_set_state, pointer, numba.rnd_get_state(pointer))


def end_fork() -> NoReturn:
    """Exit a fork at once, without the script's exit handlers or the observer's `os._exit` hook."""
    _exit(0)


def _fork() -> int:
    with holding_warnings():  # of threads, which are known to be idle
        return os.fork()


def _has_other_threads() -> bool:
    with unobserved():
        if not _other_threads():
            return False
        # A library that is ready for forks, as OpenBLAS is, stops its own threads at each.
        if not (trial := _fork()):
            end_fork()
        os.waitpid(trial, 0)
        return bool(_other_threads())


def _other_threads() -> set[str]:
    names = {thread.native_id: thread.name for thread in threading.enumerate()}
    found = set()
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            if int(task.name) != os.getpid():
                found.add(names.get(int(task.name)) or (task / "comm").read_text().strip())
    return found - {ENCODER_THREAD, *_IDLE_THREADS}
