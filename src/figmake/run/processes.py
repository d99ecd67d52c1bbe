"""Child processes that die with the one that started them."""

import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the working folder off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


class Child:
    """A process with everything that it starts, in a group of its own unless it shares a terminal.

    On Linux it holds one end of a pipe, and the kernel kills it when the other end closes. That
    works even when this process gets `kill -9`, or the child is stuck in C.
    """

    def __init__(
        self, pid: int, wait: Callable[[], int], lifeline: tuple[int, int], group: bool
    ) -> None:
        self.pid = pid
        self._wait = wait
        self._status: int | None = None
        self._lifeline = lifeline
        self._group = group and os.name == "posix"
        self._released = False
        if sys.platform == "linux":
            import fcntl

            with suppress(ProcessLookupError):
                fcntl.fcntl(lifeline[0], fcntl.F_SETOWN, -pid if group else pid)
            fcntl.fcntl(lifeline[0], fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline[0], fcntl.F_SETFL, os.O_ASYNC)

    @classmethod
    def spawn(
        cls, command: Sequence[str], keep: Sequence[int] = (), group: bool = True, **options: Any
    ) -> Self:
        lifeline = os.pipe()
        if os.name == "posix":
            options |= {"start_new_session": group, "pass_fds": [lifeline[0], *keep]}
        process = subprocess.Popen(command, **options)
        return cls(process.pid, process.wait, lifeline, group)

    @classmethod
    def fork(cls, work: Callable[[], object], streams: Sequence[int], group: bool = True) -> Self:
        """Run `work` in a fork, with `streams` as its standard input, output and error."""
        lifeline = os.pipe()
        sys.stdout.flush()
        if pid := os.fork():
            with suppress(OSError):
                os.setpgid(pid, pid if group else os.getpgrp())
            wait = lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])  # noqa: E731
            return cls(pid, wait, lifeline, group)
        try:
            if group:
                os.setpgid(0, 0)
            os.close(lifeline[1])
            for standard, descriptor in enumerate(streams):
                os.dup2(descriptor, standard)
            work()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def wait(self) -> int:
        """The exit status, or minus the number of the signal that killed it."""
        if self._status is None:
            self._status = self._wait()
        return self._status

    def release(self, seconds: float) -> bool:
        """Wait up to `seconds` for what the child left running, and do not kill that afterwards.

        Returns False if anything still runs at the end of the wait.
        """
        self._released, deadline = True, time.monotonic() + seconds
        while (running := seconds and self._has_survivors()) and time.monotonic() < deadline:
            time.sleep(0.01)
        return not running

    def _has_survivors(self) -> bool:
        if not self._group or not self.signal(0):
            return False
        import psutil

        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):  # an orphan stays a zombie in many containers
                if os.getpgid(pid) == self.pid and psutil.Process(pid).status() != "zombie":
                    return True
        return False

    def signal(self, number: int) -> bool:
        with suppress(ProcessLookupError, PermissionError):
            (os.killpg if self._group else os.kill)(self.pid, number)
            return True
        return False

    def kill(self) -> None:
        """Kill it with all that it started, also what has left its group."""
        import psutil

        with suppress(psutil.Error):
            leader = psutil.Process(self.pid)
            for process in [*leader.children(recursive=True), leader]:
                with suppress(psutil.Error):
                    process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status is None:
            self.kill()
        if self._group and not self._released:
            self.signal(signal.SIGKILL)
        if sys.platform == "linux":
            import fcntl

            fcntl.fcntl(self._lifeline[0], fcntl.F_SETFL, 0)
        for descriptor in self._lifeline:
            os.close(descriptor)
        self.wait()
