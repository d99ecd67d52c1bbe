"""Trace what goes through Python itself: files, folders, processes and connections."""

import glob
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from figmake.trace.trace import Trace
from figmake.trace.wrapping import listen
from figmake.user_code import origin_of_call, unobserved

_EXISTENCE_TESTS = ("exists", "lexists", "isfile", "isdir", "islink", "is_file", "is_dir")
_GLOBBING = ("glob", "glob.glob", "rglob")
# These run helper programs whose answers are about the machine, or come from their arguments.
_TRUSTED_LIBRARIES = ("figmake", "matplotlib")
_TRUSTED_CALLERS = ("platform", "ctypes.util", "uuid", "figmake.encode.background")


def watch(trace: Trace) -> None:
    watcher = _Watcher(trace)
    processes = (
        "subprocess.Popen",
        "os.system",
        "os.exec",
        "os.posix_spawn",
        "os.spawn",
        "os.fork",
    )
    handlers: dict[str, Callable[..., None]] = {
        "open": watcher.opens,
        "os.listdir": watcher.lists,
        "os.scandir": watcher.scans,
        "os.mkdir": watcher.makes_folder,
        "os.rename": watcher.renames,
        "os.remove": watcher.removes,
        "os.rmdir": watcher.removes,
        "shutil.rmtree": lambda path, *_: trace.wrote(path, whole_tree=True),
        "tempfile.mkdtemp": trace.ignore,
        "glob.glob/2": lambda pattern, _, folder, descriptor: watcher.globs(folder, pattern),
        "pathlib.Path.glob": watcher.globs,
        "pathlib.Path.rglob": lambda folder, pattern: watcher.globs(folder, f"**/{pattern}"),
        "ctypes.dlopen": watcher.loads_library,
        "socket.connect": watcher.connects,
        **dict.fromkeys(processes, watcher.starts_process),
    }

    def while_listening(handler: Callable[..., None], *arguments: Any) -> None:
        if trace.listening:
            handler(*arguments)

    patches = trace.patches
    patches.audit({event: partial(while_listening, handlers[event]) for event in handlers})
    listen(patches, os, "stat", watcher.stats)
    for name in ("lstat", "access"):
        listen(patches, os, name, watcher.looks_for)
    if sys.platform == "win32":  # there, these do not call os.stat
        for name in ("exists", "isfile", "isdir"):
            listen(patches, os.path, name, watcher.looks_for)
    else:  # multiprocessing starts interpreters with it, unaudited
        listen(patches, __import__("_posixsubprocess"), "fork_exec", watcher.starts_process)


class _Watcher:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def opens(self, path: Any, mode: str | None, flags: int) -> None:
        if not self._trace.concerns(path):
            return
        origin = origin_of_call()
        if origin.passed("rmtree"):
            return
        if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self._trace.read("file", path, origin)
        # A scratch file without a name is made by opening its folder.
        if flags & (os.O_WRONLY | os.O_RDWR) and not origin.passed("TemporaryFile"):
            self._trace.wrote(path, appending=bool(flags & os.O_APPEND))

    def makes_folder(self, path: Any, *_: Any) -> None:
        with unobserved():
            is_new = not os.path.exists(path)
        if is_new:
            self._trace.wrote(path)

    def renames(self, source: Any, target: Any, *_: Any) -> None:
        self._trace.wrote(source)
        self._trace.wrote(target)

    def removes(self, path: Any, folder_descriptor: int) -> None:
        if folder_descriptor == -1:
            self._trace.wrote(path)

    def lists(self, path: Any) -> None:
        if self._trace.concerns(path := path or "."):
            origin = origin_of_call()
            if not origin.passed(*_GLOBBING) and not origin.importing:
                self._trace.read("folder", path, origin)

    def scans(self, path: Any) -> None:
        self.lists(path)
        # Its entries look up their sizes in C.
        if "st_size" in self._trace.mentioned and self._trace.concerns(path := path or "."):
            origin = origin_of_call()
            if not origin.library and not origin.passed(*_GLOBBING, "pathlib", "shutil"):
                self._trace.read("tree", path, origin)

    def globs(self, folder: Any, pattern: Any) -> None:
        pattern = os.path.join(glob.escape(os.fsdecode(folder or "")), os.fsdecode(pattern))
        if self._trace.concerns(pattern):
            self._trace.read("glob", pattern, origin_of_call())

    def stats(self, path: Any, *_: Any, **options: Any) -> None:
        """Whoever wants more of a file than that it exists, such as its size, depends on it."""
        if self._trace.concerns(path) and options.get("dir_fd") is None:
            origin = origin_of_call()
            with unobserved():
                measured = not origin.passed(*_EXISTENCE_TESTS, "resolve") and os.path.isfile(path)
            if measured or not origin.passed(*_GLOBBING, "resolve", "mkdir", "makedirs"):
                self._trace.read("file" if measured else "exists", path, origin)

    def looks_for(self, path: Any, *_: Any, **options: Any) -> None:
        if self._trace.concerns(path) and options.get("dir_fd") is None:
            origin = origin_of_call()
            with unobserved():
                passing_through = origin.passed("realpath", *_GLOBBING) and not os.path.islink(path)
            if not passing_through:
                self._trace.read("exists", path, origin)

    def loads_library(self, name: Any) -> None:
        if self._trace.concerns(name) and os.path.dirname(name):
            self._trace.read("file", name, origin_of_call())

    def starts_process(self, *_: Any) -> None:
        origin = origin_of_call()
        trusted = origin.library in _TRUSTED_LIBRARIES or origin.passed(*_TRUSTED_CALLERS)
        if not trusted and not origin.importing:
            self._trace.lost_track("starts a subprocess")

    def connects(self, *_: Any) -> None:
        if not origin_of_call().passed("socketpair"):
            self._trace.lost_track("opens a connection")
