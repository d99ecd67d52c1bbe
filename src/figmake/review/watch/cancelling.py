"""Give up a build when what a running step has read is edited, as it will be if the step hangs."""

import os
import signal
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError

from figmake.build.freshness import settings_fingerprints
from figmake.errors import FigmakeError
from figmake.project.files import signature_of
from figmake.project.layout import Project
from figmake.trace.events import Events
from figmake.trace.scope import Scope
from figmake.trace.trace import Read

_LOOK_SECONDS = 0.5


class Superseded(KeyboardInterrupt):
    """Cancels a build that an edit has made obsolete. The build cleans up as after Ctrl-C."""


def was_edited(project: Project, running: Mapping[str, Path], saved: Collection[str]) -> bool:
    """Whether a save changed what a running step has read, or its settings.

    Steps that the save does not concern are left to finish, however long they take.
    """
    if not saved:
        return False
    # The step may have ended, or the config may be half typed.
    with suppress(OSError, EOFError, UnpicklingError, FigmakeError):
        traces = (trace for folder in running.values() for trace in folder.glob("*/trace"))
        scope = Scope(project.root, project.config.assets)
        if any(_has_read_old(Events(trace, scope), saved) for trace in traces):
            return True
        now = Project.load(project.root)
        return any(
            name not in now.steps
            or settings_fingerprints(project, project.steps[name])
            != settings_fingerprints(now, now.steps[name])
            for name in running
        )
    return False


def _has_read_old(events: Events, saved: Collection[str]) -> bool:
    edited = {path for path in saved if not events.is_own(path)}
    edited -= {path for path in edited if not os.path.exists(path)}  # an editor may be saving it
    return any(
        path in edited and Path(path).read_bytes() != source
        for path, source in events.code.values()
    ) or any(
        read.path in edited
        and signature_of(read.path) != read.signature
        and not os.path.isdir(read.path)
        and not _may_be_its_own(events, read)
        for read in events.reads.values()
    )


def _may_be_its_own(events: Events, read: Read) -> bool:
    """Whether the step may itself change this input: a database, or one given to native code.

    A file that it names to another program counts too.
    """
    is_handed_on = "compiled" in events.ways[read.path] or read.path in events["named"]
    return is_handed_on or read.key.startswith("database:")


@contextmanager
def cancelled_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Raise `Superseded` in the main thread once the condition holds."""
    over, main = threading.Event(), threading.get_ident()

    def look() -> None:
        while not over.wait(_LOOK_SECONDS):
            # Only a signal can wake a thread that waits for a process.
            if condition() and os.name == "posix":
                signal.pthread_kill(main, signal.SIGUSR1)
                return

    def cancel(*_: object) -> None:
        if not over.is_set():
            raise Superseded

    if os.name == "posix":
        signal.signal(signal.SIGUSR1, cancel)
    thread = threading.Thread(target=look, daemon=True)
    try:
        thread.start()
        yield
    finally:
        over.set()
        thread.join()
