"""The script's side: leave a paused fork between two statements, which forks again when woken."""

import hashlib
import os
import pickle
import select
import shutil
import signal
import socket
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from figmake.forking import descriptors, end_fork, fork_exactly, obstacle_to_forking
from figmake.patching import Patches
from figmake.run.resuming.pauses import ALIVE, SOCKET, Written, runner_address
from figmake.run.task import Task, Workspace
from figmake.user_code import unobserved

SLOW_SECONDS = 0.2
_WORK_FOR_A_PAUSE = 10  # times as long as the last one took
_MOST_SHARED_BYTES = 1 << 20

# Takes in the edited source, given what the run had printed. False if it cannot go on from here.
Revise = Callable[[bytes, bytes], bool]


class _Resumed(NamedTuple):
    task: Task
    written: list[Written]
    source: bytes


_Resume = Callable[[socket.socket, Path], _Resumed]


class Keeper:
    def __init__(
        self,
        folder: Path,
        workspace: Workspace,
        on_resuming: Callable[[Task, bytes], None],
        has_looked_ahead: Callable[[], bool],
    ) -> None:
        self._folder, self._workspace = folder, workspace
        self._on_resuming, self._has_looked_ahead = on_resuming, has_looked_ahead
        self._seconds, self._cost = 0.0, 0.0
        self._since = time.perf_counter()
        self._process = os.getpid()
        self._temporary: list[str] = []  # folders, whose content no log knows
        Patches().audit(
            {"tempfile.mkdtemp": lambda path: self._temporary.append(os.fsdecode(path))}
        )

    def pause(self, script: str, place: str, revise: Revise, is_timing: Callable[[], bool]) -> bool:
        """Leave a paused fork here if that is possible and worth its cost.

        Returns True only in a resumed run, once `revise` has accepted the edited source.
        """
        now = time.perf_counter()
        if now - self._since < max(SLOW_SECONDS, _WORK_FOR_A_PAUSE * self._cost):
            return False
        if self._has_looked_ahead() or os.getpid() != self._process:
            return False
        with unobserved():
            if not _can_pause() or self._has_temporary_folder() or is_timing():
                return False
            if (shared := _shared_memory()) is None:
                return False
            self._seconds += now - self._since
            resumed = self._leave_fork(place, partial(_resume, script, shared, revise, is_timing))
        self._since = time.perf_counter()
        if resumed:
            self._process = os.getpid()
            self._on_resuming(resumed.task, resumed.source)
            self._put_back(resumed.written)
        else:
            self._cost = self._since - now
        return bool(resumed)

    def _has_temporary_folder(self) -> bool:
        own = os.path.join(self._workspace.folder, "")
        self._temporary = [p for p in self._temporary if not p.startswith(own) and os.path.isdir(p)]
        return bool(self._temporary)

    def _leave_fork(self, place: str, resume: _Resume) -> _Resumed | None:
        with _socket() as listener:
            try:
                with _socket() as runner:
                    runner.connect(runner_address(self._folder, self._workspace.folder))
                    runner.sendall(pickle.dumps((os.getpid(), place, self._seconds)))
                    if not (answer := runner.recv(4096)):
                        return None
                folder = Path(os.fsdecode(answer))
                listener.bind(str(folder / SOCKET))
                listener.listen()
                working_folder, between = os.getcwd(), fork_exactly()
            except OSError:
                return None
            if between:
                os.waitpid(between, 0)
                return None
            with suppress(BaseException):
                os.setsid()
                if not fork_exactly():  # Twice, so that it is no child of the script's.
                    resumed = self._keep(listener, folder, resume)
                    os.chdir(working_folder)
                    return resumed
        return end_fork()

    def _keep(self, listener: socket.socket, folder: Path, resume: _Resume) -> _Resumed:
        """Wait as the paused fork, and fork again on request. Returns only in a resumed run."""
        nothing = os.open(os.devnull, os.O_RDWR)
        for one in descriptors():  # It must hold no lock or pipe of the build that is over.
            if not one.is_the_scripts and not (one.is_plain_file and one.is_read_only):
                os.dup2(nothing, one.number)
        os.close(nothing)
        with open(os.open(self._folder / ALIVE, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as alive:
            poll = select.poll()
            poll.register(alive, select.POLLIN)
            poll.register(listener, select.POLLIN)
            while alive.read(1) is None and alive.fileno() not in dict(poll.poll()):
                with listener.accept()[0] as runner:
                    runner.setblocking(True)
                    if not runner.recv(1, socket.MSG_PEEK):
                        end_fork()
                    if not (child := fork_exactly()):
                        return resume(runner, folder)
                    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                    with suppress(OSError):
                        runner.sendall(pickle.dumps(status))
        shutil.rmtree(self._folder, ignore_errors=True)  # The watch may have been killed.
        return end_fork()

    def _put_back(self, written: list[Written]) -> None:
        """Write the paused run's files again, observed so that they are claimed and rolled back."""
        for one in written:
            if one.kind == "folder":
                os.makedirs(one.path, exist_ok=True)
        for number, one in enumerate(written):
            if one.kind == "file":
                with unobserved():
                    copy = self._workspace.put_back / str(number)
                    content, mode = copy.read_bytes(), stat.S_IMODE(copy.stat().st_mode)
                with open(
                    os.open(one.path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb"
                ) as file:
                    file.write(content)


def _resume(
    script: str,
    shared: list[bytes],
    revise: Revise,
    is_timing: Callable[[], bool],
    runner: socket.socket,
    folder: Path,
) -> _Resumed:
    os.setsid()
    socket.recv_fds(runner, 1, 1)  # The lifeline, which only has to stay open.
    is_possible = False
    with suppress(Exception):
        source, log = Path(script).read_bytes(), Workspace(folder / "workspace").log.read_bytes()
        is_possible = _shared_memory() == shared and revise(source, log) and not is_timing()
    runner.sendall(pickle.dumps(os.getpid() if is_possible else None))
    if not is_possible:
        end_fork()
    with runner.makefile("rb") as orders:
        task, written = pickle.load(orders)
    return _Resumed(task, written, source)


def _socket() -> socket.socket:
    made = socket.socket(socket.AF_UNIX)
    made.setblocking(True)  # whatever default the script has set
    return made


def _can_pause() -> bool:
    """Whether all of the script's state is in its memory, and in files that it only reads."""
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return False
    timers = (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF)
    if signal.getsignal(signal.SIGCHLD) or any(signal.getitimer(timer)[0] for timer in timers):
        return False
    return not obstacle_to_forking()


def _shared_memory() -> list[bytes] | None:
    """Digests of what a fork does not copy, such as a process lock. None if there is much."""
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    spans = [line.split()[0].split(b"-") for line in lines if line.split()[1][1::2] == b"ws"]
    areas = [(int(start, 16), int(end, 16) - int(start, 16)) for start, end in spans]
    if sum(size for _, size in areas) > _MOST_SHARED_BYTES:
        return None
    with suppress(OSError), open("/proc/self/mem", "rb", 0) as memory:
        return [hashlib.sha256(os.pread(memory.fileno(), size, at)).digest() for at, size in areas]
    return None
