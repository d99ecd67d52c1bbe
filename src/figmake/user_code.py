"""Whose code is running: the user's, a library's, Python's or figmake's."""

import os
import site
import sys
import sysconfig
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from glob import glob
from types import FrameType
from typing import Any, NamedTuple


def as_prefixes(*folders: str) -> tuple[str, ...]:
    spellings = {
        spell(folder) for folder in folders for spell in (os.path.abspath, os.path.realpath)
    }
    return tuple(os.path.join(folder, "") for folder in spellings)


FIGMAKE = as_prefixes(os.path.dirname(__file__))
INSTALLED = as_prefixes(
    *site.getsitepackages(),
    site.getusersitepackages(),
    # Environment modules and `pip install --target` put libraries elsewhere on the path.
    *(folder for folder in sys.path if folder and glob("*.dist-info", root_dir=folder)),
)
STANDARD = as_prefixes(sysconfig.get_path("stdlib"), os.path.dirname(os.__file__))
NOT_THE_USERS = (*FIGMAKE, *INSTALLED, *STANDARD, "<frozen")

_thread = threading.local()


def is_users(file: str) -> bool:
    return not file.startswith(NOT_THE_USERS)


def file_of(frame: FrameType) -> str:
    """A frame's file. For generated code, such as a dataclass's `__init__`, that of its module."""
    file = frame.f_code.co_filename
    return str(frame.f_globals.get("__file__", file)) if file == "<string>" else file


def callers() -> Iterator[FrameType]:
    """The running functions, innermost first, up to the one of figmake's that ran the script."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") != "figmake.run.script":
        frame = frame.f_back
        yield frame


def user_frames() -> Iterator[FrameType]:
    return (frame for frame in callers() if is_users(file_of(frame)))


class Origin(NamedTuple):
    library: str | None  # the installed package that asked; None if it was the user's own code
    through: frozenset[str]  # the modules and functions of Python and figmake that lie between
    importing: bool  # whether this is part of loading a library
    modules: frozenset[str] = frozenset()  # those of `through`

    def passed(self, *names: str) -> bool:
        return not self.through.isdisjoint(names)


def origin_of_call() -> Origin:
    library, importing = None, False
    modules: set[str] = set()
    functions: set[str] = set()
    for frame in callers():
        file, module = file_of(frame), str(frame.f_globals.get("__name__"))
        if is_users(file):
            break
        if file.startswith(INSTALLED) and not file.startswith(FIGMAKE):
            library = library or module.partition(".")[0]
        elif file.startswith("<frozen importlib"):
            importing = True
        elif not library:
            modules.add(module)
            functions.add(frame.f_code.co_name)
    else:
        library = library or "figmake"
    return Origin(library, frozenset(modules | functions), importing, frozenset(modules))


def is_unobserved() -> bool:
    return bool(getattr(_thread, "unobserved", False))


@contextmanager
def unobserved() -> Iterator[None]:
    """Hide this thread's use of files in the block, so that it is not taken for the script's."""
    before, _thread.unobserved = is_unobserved(), True
    try:
        yield
    finally:
        _thread.unobserved = before


@contextmanager
def holding_warnings() -> Iterator[list[tuple[str, int]]]:
    """Collect the block's warnings as (message, line), and show none.

    `catch_warnings` would make Python repeat those already shown.
    """
    held: list[tuple[str, int]] = []
    filters: Any = warnings.filters
    show = warnings.showwarning
    filters.insert(0, ("always", None, Warning, None, 0))
    warnings.showwarning = lambda words, _, __, line, *___: held.append((str(words), line))
    try:
        yield held
    finally:
        warnings.showwarning = show
        del filters[0]
