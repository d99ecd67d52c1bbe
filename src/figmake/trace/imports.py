"""Trace imports: the user's modules by content, and libraries by version."""

import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Any

from figmake.project.environment import python_path
from figmake.trace.libraries import Libraries, canonical
from figmake.trace.trace import Trace
from figmake.user_code import (
    FIGMAKE,
    INSTALLED,
    NOT_THE_USERS,
    as_prefixes,
    origin_of_call,
    unobserved,
)


def watch(trace: Trace) -> None:
    def get_code(cached_code: Any, loader: SourceFileLoader, name: str) -> Any:
        path = loader.get_filename(name)
        if not trace.concerns(path):
            return cached_code(loader, name)
        # A .pyc is trusted by size and mtime, so it can hide an edit.
        return read_code(trace, path)

    trace.patches.wrap(SourceFileLoader, "get_code", get_code)
    trace.patches.find_modules(_SearchWatcher(trace))


def read_code(trace: Trace, path: str) -> CodeType:
    trace.read("file", path)
    with unobserved(), open(path, "rb") as file:
        source = file.read()
    code = compile(source, path, "exec", dont_inherit=True)
    trace.mentioned.update(_texts(code))
    return code


def _texts(constant: Any) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, CodeType | tuple):
        yield from {"st_size"}.intersection(getattr(constant, "co_names", ()))
        for inner in constant.co_consts if isinstance(constant, CodeType) else constant:
            yield from _texts(inner)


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
            self._trace.note(f"library:{canonical(name)}")


def _is_folder_of_modules(place: str) -> bool:
    return not place.endswith(".zip") and not FIGMAKE[0].startswith(os.path.join(place, "figmake"))


def _is_at(spec: ModuleSpec | None, stem: str) -> bool:
    return bool(spec and (spec.origin or "").startswith((f"{stem}.", os.path.join(stem, ""))))


def loaded_files() -> Iterator[tuple[str, str]]:
    """The file of each loaded module, with the top-level package that it belongs to."""
    for name, module in list(sys.modules.items()):
        # Not getattr: that would wake modules that load lazily.
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str):
            yield name.partition(".")[0], file


def note_libraries(trace: Trace) -> None:
    with unobserved():
        for name in {"python", "figmake", *_loaded_libraries(trace.fingerprints.libraries)}:
            trace.note(f"library:{name}")
        scripts = str(trace.root / "scripts")
        extra_folders = as_prefixes(*set(python_path()) - {scripts, str(trace.root)})
        # Compiled extensions are loaded without `open`.
        for _, file in loaded_files():
            if not file.startswith(NOT_THE_USERS) and os.path.isabs(file):
                trace.read("file", file)
                if file.startswith(extra_folders):
                    trace.note("pythonpath:")


def _loaded_libraries(libraries: Libraries) -> set[str]:
    installed = set()
    for _, file in loaded_files():
        if file.startswith(INSTALLED):
            folder = next(folder for folder in INSTALLED if file.startswith(folder))
            installed.add(file.removeprefix(folder).partition(os.sep)[0].partition(".")[0])
    # Names with an underscore are the start-up hooks of installers, or parts of other packages.
    public = [package for package in installed if not package.startswith("_")]
    return {name for package in public for name in libraries.providers(package)}
