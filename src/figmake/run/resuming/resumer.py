"""The runner's side: grant the pauses that a script asks for, and wake the best after an edit."""

import os
import pickle
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from figmake.project.files import digest_of
from figmake.run.processes import Child
from figmake.run.resuming import snapshots
from figmake.run.resuming.pauses import SOCKET, Pause, make_room, read_pauses, runner_address
from figmake.run.task import Task, Workspace
from figmake.trace.ledger import Hints


class Resumer:
    def __init__(self, folder: Path, workspace: Workspace, task: Task, *manner: object) -> None:
        self._folder, self._workspace, self._task = folder, workspace, task
        given = replace(task, claims=None, capture=replace(task.capture, anchors={}))
        self._identity = digest_of(repr([given, manner]))
        self.candidates = [one for one in read_pauses(folder) if one.workspace == workspace.folder]

    def resume(
        self, fingerprint: Callable[[str], str], stack: ExitStack
    ) -> tuple[Child, Pause] | None:
        for pause in sorted(self.candidates, key=lambda pause: -pause.seconds):
            with suppress(OSError, EOFError):  # Another job may have needed its room.
                now = snapshots.signatures(pause, self._task)
                if pause.identity == self._identity and snapshots.holds(pause, fingerprint):
                    if child := self._wake(pause, now, stack):
                        return child, pause
                    continue  # Its code may come back, as after a slip in typing.
            pause.discard()
        return None

    @contextmanager
    def granting(self, hints: Callable[[], Hints]) -> Iterator[None]:
        address = runner_address(self._folder, self._workspace.folder)
        with socket.socket(socket.AF_UNIX) as listener:
            with suppress(OSError):  # The script then runs on without pauses.
                Path(address).unlink(missing_ok=True)
                listener.bind(address)
                listener.listen()
            thread = threading.Thread(target=self._answer, args=[listener, hints], daemon=True)
            thread.start()
            try:
                yield
            finally:
                with suppress(OSError):
                    listener.shutdown(socket.SHUT_RDWR)
                thread.join()

    def _answer(self, listener: socket.socket, hints: Callable[[], Hints]) -> None:
        with suppress(OSError):
            while True:
                with listener.accept()[0] as script, suppress(OSError, EOFError, psutil.Error):
                    process, place, seconds = pickle.loads(script.recv(4096))
                    if folder := self._grant(process, place, seconds, hints()):
                        script.sendall(os.fsencode(folder))

    def _grant(self, process: int, place: str, seconds: float, hints: Hints) -> Path | None:
        workspace = self._workspace
        work = snapshots.work_so_far(self._task, workspace, hints)
        if not work or (size := snapshots.size_on_disk(workspace, work[1])) is None:
            return None
        size += psutil.Process(process).memory_info().rss
        if not make_room(self._folder, size):
            return None
        folder = Path(tempfile.mkdtemp(prefix="", dir=self._folder))
        pause = Pause(folder, workspace.folder, self._identity, place, seconds, *work, size)
        snapshots.take(pause, workspace)
        pause.save()
        return folder

    def _wake(self, pause: Pause, now: dict[str, object], kept: ExitStack) -> Child | None:
        """Resume a run from the pause. None if the code that it has run has changed."""
        with ExitStack() as stack:
            keeper = stack.enter_context(socket.socket(socket.AF_UNIX))
            keeper.connect(str(pause.folder / SOCKET))
            replies = stack.enter_context(keeper.makefile("rb"))
            lifeline = os.pipe()
            try:
                socket.send_fds(keeper, [b"!"], lifeline[:1])
                process = pickle.load(replies)
            except BaseException:
                process = None
                raise
            finally:
                for descriptor in lifeline if process is None else ():
                    os.close(descriptor)
            if process is None:
                return None

            def wait() -> int:
                with suppress(EOFError, OSError):
                    return int(pickle.load(replies))
                return 1

            child = stack.enter_context(Child(process, wait, lifeline, group=True))
            stack.callback(keeper.shutdown, socket.SHUT_WR)
            try:
                snapshots.restore(pause, self._task, process, now)
                pause.note_use()
            except OSError:
                self._clear_workspace()
                raise
            keeper.sendall(pickle.dumps((self._task, pause.written)))
            kept.push(stack.pop_all())
        return child

    def _clear_workspace(self) -> None:
        workspace = self._workspace
        for folder in (workspace.capture, workspace.trace):
            shutil.rmtree(folder)
            folder.mkdir()
        for file in workspace.folder.glob("worker *"):
            file.unlink()
