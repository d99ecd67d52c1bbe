"""Trace the code that runs: the user's by content, and libraries by the package that it is in."""

import dis
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from figmake.patching import listening
from figmake.trace.libraries import canonical
from figmake.trace.trace import Trace
from figmake.user_code import (
    FIGMAKE,
    INSTALLED,
    NOT_THE_USERS,
    callers,
    file_of,
    is_users,
    origin_of_call,
    unobserved,
)


def watch(trace: Trace) -> None:
    needed: set[str] = set()
    known: set[str] = set()
    last_opened: list[str] = []

    def read_source(path: str) -> bytes:
        with unobserved(), open(path, "rb") as file:
            source = file.read()
        known.add(path)
        trace.runs(path, source)
        return source

    def get_code(cached_code: Any, loader: SourceFileLoader, name: str) -> Any:
        path = loader.get_filename(name)
        if not trace.concerns(path):
            return cached_code(loader, name)
        # A .pyc is trusted by size and mtime, so it can hide an edit.
        return compile(read_source(path), path, "exec", dont_inherit=True)

    def loads(file: str) -> None:
        if (package := _package_of(file)) and package not in needed:
            if not (is_optional := _is_picked_up()):
                needed.add(package)
            trace.log("package", package, is_optional)

    def executes(code: Any) -> None:
        if isinstance(code, CodeType) and trace.listening and code.co_name == "<module>":
            loads(file := code.co_filename)
            if trace.concerns(file) and file not in known and not file.startswith("<"):
                with suppress(OSError):  # it may be only a label
                    read_source(file)

    def opens(path: Any, *_: Any) -> None:
        if trace.concerns(path) and (name := os.fsdecode(path)).endswith(".py"):
            last_opened[:] = [name]

    def compiles(source: Any, _: Any) -> None:
        """Notice that the file just opened is run as code, as in `exec(open(path).read())`."""
        if last_opened and isinstance(source, bytes) and trace.listening:
            path = last_opened.pop()
            with suppress(OSError, UnicodeError), unobserved():
                if Path(path).read_bytes().splitlines() == source.splitlines():
                    read_source(path)
                    trace.log("executed", trace.locate(path))

    def imports(name: str, extension: str | None, *_: Any) -> None:
        if extension and trace.listening:
            loads(extension)
            if trace.concerns(extension):
                trace.read("file", extension)

    def asks_version(distribution_name: str) -> None:
        if trace.listening and not origin_of_call().library:
            trace.log("input", f"library:{canonical(distribution_name)}")

    for module in list(sys.modules.values()):
        # Not getattr: that would wake modules that load lazily.
        if package := _package_of(str(getattr(module, "__dict__", {}).get("__file__"))):
            trace.log("package", package, True)
    trace.patches.wrap(SourceFileLoader, "get_code", get_code)
    trace.patches.audit({"open": opens, "compile": compiles, "exec": executes, "import": imports})
    trace.patches.apply({"importlib.metadata:distribution": listening(asks_version)})
    trace.patches.find_modules(_SearchWatcher(trace))


def _package_of(file: str) -> str | None:
    if not file.startswith(INSTALLED) or file.startswith(FIGMAKE):
        return None
    folder = max((folder for folder in INSTALLED if file.startswith(folder)), key=len)
    return file.removeprefix(folder).partition(os.sep)[0].partition(".")[0]


def _is_picked_up() -> bool:
    """Whether a library is trying this import while it loads, and is ready for it to fail."""
    is_guarded = False
    for frame in callers():
        if is_users(file := file_of(frame)):
            break
        if _package_of(file):
            is_guarded = is_guarded or _is_in_try(frame)
            if is_guarded and frame.f_code.co_name == "<module>":
                return True
    return False


def _is_in_try(frame: FrameType) -> bool:
    handlers = dis.Bytecode(frame.f_code).exception_entries  # type: ignore[attr-defined]
    return any(handler.start <= frame.f_lasti < handler.end for handler in handlers)


class _SearchWatcher:
    """Notes the places where a module was not: a file that appears there would be found first."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> None:
        if not self._trace.listening or name.partition(".")[0] in sys.stdlib_module_names:
            return
        folders = (place for place in path or sys.path if isinstance(place, str))
        places = [place for place in folders if self._trace.concerns(os.path.join(place, ""))]
        if not places or origin_of_call().library:
            return
        with unobserved():
            spec = PathFinder.find_spec(name, path)
        if spec and (spec.origin or "").startswith(NOT_THE_USERS):
            return
        for place in filter(_is_folder_of_modules, places):
            stem = os.path.join(place, name.rpartition(".")[2])
            if _is_at(spec, stem):
                break
            self._trace.read("exists", f"{stem}.py")
            self._trace.read("exists", os.path.join(stem, "__init__.py"))
        if spec is None and path is None:
            self._trace.log("input", f"library:{canonical(name)}")


def _is_folder_of_modules(place: str) -> bool:
    return not place.endswith(".zip") and not FIGMAKE[0].startswith(os.path.join(place, "figmake"))


def _is_at(spec: ModuleSpec | None, stem: str) -> bool:
    return bool(spec and (spec.origin or "").startswith((f"{stem}.", os.path.join(stem, ""))))
