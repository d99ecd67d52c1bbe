"""Trace what goes through Python itself: files and folders."""

import glob
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from figmake.capture.file_events import FileEvent
from figmake.trace.trace import Trace
from figmake.trace.wrapping import listen
from figmake.user_code import Origin, callers, origin_of_call, unobserved

_EXISTENCE_TESTS = ("exists", "lexists", "isfile", "isdir", "islink", "is_file", "is_dir")
_GLOBBING = ("glob", "glob.glob", "rglob")
# These read source to run it, or to quote a line of it.
_SOURCE_READERS = (
    "runpy",
    "warnings",
    "_py_warnings",
    "traceback",
    "importlib._bootstrap_external",
)


def watch(trace: Trace) -> None:
    watcher = _Watcher(trace)
    handlers: dict[str, Callable[..., None]] = {
        "os.listdir": watcher.lists,
        "os.scandir": watcher.scans,
        "tempfile.mkdtemp": trace.ignore,
        "glob.glob/2": lambda pattern, _, folder, descriptor: watcher.globs(folder, pattern),
        "pathlib.Path.glob": watcher.globs,
        "pathlib.Path.rglob": lambda folder, pattern: watcher.globs(folder, f"**/{pattern}"),
        "ctypes.dlopen": watcher.loads_library,
    }

    def while_listening(handler: Callable[..., None], *arguments: Any) -> None:
        if trace.listening:
            handler(*arguments)

    patches = trace.patches
    patches.audit({event: partial(while_listening, handlers[event]) for event in handlers})
    listen(patches, os, "stat", watcher.stats)
    for name in ("lstat", "access", "readlink"):
        listen(patches, os, name, watcher.looks_for)
    if sys.platform == "win32":  # there, these do not call os.stat
        for name in ("exists", "isfile", "isdir"):
            listen(patches, os.path, name, watcher.looks_for)


def accesses(trace: Trace, event: FileEvent) -> None:
    """Log a file event as a read or a write. A listener for `watch_files`."""
    if trace.is_finished or trace.scope.is_ignored(path := trace.locate(event.path)):
        return
    if not event.reads and trace.scope.is_ignored(event.path):  # a temporary link, not its target
        return
    origin = origin_of_call()
    if event.reads and not origin.passed("rmtree"):
        is_users = not origin.library and not origin.passed(*_SOURCE_READERS)
        trace.read("file", event.spelling, origin, "opened" if is_users else "library")
    _note_cache(trace, path, origin)
    if event.source and os.path.isdir(event.source):
        trace.log("moved", path)
    if event.access == "mention":
        trace.log("named", path)
    elif event.access == "remove" and os.path.isdir(path):
        trace.log("cleared", path)
    if event.access in ("write", "append", "remove"):
        trace.wrote(path, appending=event.access == "append")
        if origin.passed("logging"):
            trace.log("logs", path)
    elif event.access == "mkdir" and not os.path.exists(path):
        trace.wrote(path)


def _note_cache(trace: Trace, path: str, origin: Origin) -> None:
    if origin.library == "joblib" and any(
        frame.f_globals.get("__name__") == "joblib.memory" for frame in callers()
    ):
        trace.log("cached", path)


class _Watcher:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def lists(self, path: Any) -> None:
        if self._trace.concerns(path := path or "."):
            origin = origin_of_call()
            if not origin.passed(*_GLOBBING) and not origin.importing:
                self._trace.read("folder", path, origin, "library" if origin.library else "opened")

    def scans(self, path: Any) -> None:
        self.lists(path)
        # Its entries look up their sizes and times in C.
        if self._trace.concerns(path := path or "."):
            origin = origin_of_call()
            if not origin.library and not origin.passed(*_GLOBBING, "pathlib", "shutil", "walk"):
                self._trace.log("scanned", self._trace.locate(path))

    def globs(self, folder: Any, pattern: Any) -> None:
        pattern = os.path.join(glob.escape(os.fsdecode(folder or "")), os.fsdecode(pattern))
        if self._trace.concerns(pattern):
            self._trace.read("glob", pattern, origin_of_call())

    def stats(self, path: Any, *_: Any, **options: Any) -> None:
        """Log a `stat`. Asking for more than existence, such as a size, makes the file an input."""
        if self._trace.concerns(path) and options.get("dir_fd") is None:
            origin = origin_of_call()
            _note_cache(self._trace, self._trace.locate(path), origin)
            if not origin.passed(*_EXISTENCE_TESTS, "resolve"):
                if not origin.library and not origin.passed(*_GLOBBING, "shutil", "linecache"):
                    self._trace.log("measured", self._trace.locate(path))
                with unobserved():
                    is_file = os.path.isfile(path)
                if is_file:
                    return self._trace.read("file", path, origin, "measured")
            if not origin.passed(*_GLOBBING, "resolve", "mkdir", "makedirs"):
                self._trace.read("exists", path, origin)
        return None

    def looks_for(self, path: Any, *_: Any, **options: Any) -> None:
        if self._trace.concerns(path) and options.get("dir_fd") is None:
            origin = origin_of_call()
            with unobserved():
                passing_through = origin.passed("realpath", *_GLOBBING) and not os.path.islink(path)
            if not passing_through:
                self._trace.read("exists", path, origin)

    def loads_library(self, name: Any) -> None:
        if self._trace.concerns(name):
            with unobserved():
                folders = (
                    [""]
                    if os.path.dirname(name)
                    else os.environ.get("LD_LIBRARY_PATH", "").split(":")
                )
                paths = [os.path.join(folder, os.fsdecode(name)) for folder in folders]
                paths = [path for path in paths if os.path.dirname(name) or os.path.isfile(path)]
            for path in paths[:1]:
                self._trace.read("file", path, origin_of_call())
