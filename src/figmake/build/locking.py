"""Locks that the system releases when their holder dies, so that none is ever left behind."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from figmake.errors import FigmakeError
from figmake.project.layout import Project

_HOLDER_VARIABLE = "FIGMAKE_BUILDING"


@contextmanager
def locked(project: Project, name: str, waiting: str | None = None) -> Iterator[None]:
    # Imported late: scenes are forked from a process that has imported this module.
    from fasteners import InterProcessLock

    lock = InterProcessLock(project.cache_folder("locks") / name)
    if not lock.acquire(blocking=False):
        if waiting:
            print(waiting, file=sys.stderr, flush=True)
        lock.acquire(delay=0.002, max_delay=0.05)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def only_build(project: Project) -> Iterator[None]:
    if os.environ.get(_HOLDER_VARIABLE) == str(project.root):
        raise FigmakeError(
            "a rule or script of this build has started another, and each would wait for the "
            "other. Run that command before or after the build."
        )
    with locked(project, "build", "Waiting for another build of this project to end."):
        os.environ[_HOLDER_VARIABLE] = str(project.root)
        try:
            yield
        finally:
            os.environ.pop(_HOLDER_VARIABLE, None)
