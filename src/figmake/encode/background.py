"""Runs the writer of one format in a process of its own.

A thread would not do: drawing holds the interpreter lock, and a writer makes hundreds of short
NumPy calls a frame, each of which would wait for it. A fork is unsafe in a notebook, and
`multiprocessing` would run an unguarded script again. So this starts a plain interpreter.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from figmake.encode import staging
from figmake.encode.stream import Patch
from figmake.errors import FigmakeError
from figmake.forking import ENCODER_THREAD, note_own_descriptors
from figmake.project.files import draft_in

# The caller's import path comes last, so that a script named `random.py` shadows nothing.
WORKER_CODE = (
    "import sys; sys.path += sys.argv[4:]; "
    "from figmake.encode.worker import main; main(*sys.argv[1:4])"
)
_ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "NUMPY_MADVISE_HUGEPAGE": "0",  # or the palette's sparse tables take their full size
}

# How far the caller may run ahead of the writer.
_BACKLOG_BYTES = 24 << 20
_BACKLOG_FRAMES = 256


class BackgroundWriter:
    def __init__(self, format_name: str, path: Path, loop: bool) -> None:
        self._path = path.resolve()  # the script may change folder before the end
        with staging.explaining_failure(path):
            self._draft = draft_in(self._path.parent)
        arguments = [format_name, self._draft, "loop" if loop else "once", *sys.path]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", WORKER_CODE, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the caller, who may want to finish the file
        )
        assert self._process.stdin and self._process.stdout
        self._pipe, self._complaints = self._process.stdin, self._process.stdout
        note_own_descriptors(self._pipe.fileno(), self._complaints.fileno())
        self._unsent: SimpleQueue[Patch | float | None] = SimpleQueue()
        self._sent: SimpleQueue[bool] = SimpleQueue()  # for each message, whether it arrived
        self._backlog: deque[int] = deque()
        self._backlog_bytes = 0
        # Not an executor, which refuses work once the script's main thread has ended.
        self._sender = threading.Thread(target=self._write, name=ENCODER_THREAD, daemon=True)
        self._sender.start()

    def send(self, patch: Patch) -> None:
        self._unsent.put(patch)
        self._backlog.append(patch.colors.nbytes)
        self._backlog_bytes += patch.colors.nbytes
        while (
            not self._sent.empty()
            or self._backlog_bytes > _BACKLOG_BYTES
            or len(self._backlog) > _BACKLOG_FRAMES
        ):
            self._backlog_bytes -= self._backlog.popleft()
            if not self._sent.get():
                raise self._failure()

    def end(self, pause_ms: float) -> None:
        """Say that the last frame was sent, and how much longer it stays."""
        self._unsent.put(pause_ms)

    def wait(self) -> None:
        if self._process.wait():
            raise self._failure()
        self._release()

    def publish(self) -> None:
        with staging.explaining_failure(self._path):
            staging.publish(self._draft, self._path)

    def abort(self) -> None:
        self._process.kill()
        self._process.wait()
        self._release()
        staging.discard(self._draft)

    def _write(self) -> None:
        while (message := self._unsent.get()) is not None:
            try:
                pickle.dump(message, self._pipe, protocol=5)
                self._pipe.flush()
            except OSError:
                self._sent.put(False)
            else:
                self._sent.put(True)

    def _failure(self) -> FigmakeError:
        complaint = self._complaints.read().decode(errors="replace").strip()
        cause = complaint or f"its encoder was stopped with status {self._process.wait()}"
        return FigmakeError(f"Could not write {self._path}: {cause}.")

    def _release(self) -> None:
        self._unsent.put(None)
        self._sender.join()
        self._complaints.close()
        with suppress(OSError):  # closing flushes, and the reader may be gone
            self._pipe.close()
