"""Give up a build when a script that it is running has been edited, as one that hangs will be."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from figmake.build.freshness import settings_fingerprints
from figmake.build.session import Session
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.records import read_record
from figmake.review.watch.saves import Saves

_LOOK_SECONDS = 0.5


class Superseded(KeyboardInterrupt):
    """A build cleans up after this as it does after Ctrl-C."""


def running_step_was_edited(project: Project, saves: Saves) -> bool:
    """Steps that the save does not concern are left to finish, however long they take."""
    if not (saved := saves.peek()):
        return False
    # The build may not have begun, or the config may be half typed.
    with suppress(OSError, EOFError, KeyError, FigmakeError):
        session, now = Session.load(project.root), Project.load(project.root)
        for name in (session.names[job] for job in os.listdir(session.work)):
            step, record = project.steps[name], read_record(project, name)
            keys = record.inputs if record else ()
            code = [step.script, *(key[5:] for key in keys if key.startswith("code:"))]
            if any(os.path.normpath(project.root / path) in saved for path in code):
                return True
            if settings_fingerprints(project, step) != settings_fingerprints(now, now.steps[name]):
                return True
    return False


@contextmanager
def cancelled_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Raise `Superseded` in the main thread once the condition holds."""
    if os.name != "posix":  # only a signal can wake a thread that waits for a process
        yield
        return
    over, main = threading.Event(), threading.get_ident()

    def look() -> None:
        while not over.wait(_LOOK_SECONDS):
            if condition():
                signal.pthread_kill(main, signal.SIGUSR1)
                return

    def cancel(*_: object) -> None:
        if not over.is_set():
            raise Superseded

    signal.signal(signal.SIGUSR1, cancel)
    thread = threading.Thread(target=look, daemon=True)
    try:
        thread.start()
        yield
    finally:
        over.set()
        thread.join()
