"""A copy of a project in which a run can write as it likes. Large files are only linked."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from figmake.capture.file_events import FileEvent
from figmake.project.files import copy_atomically, is_tools_folder, relative, size_and_time
from figmake.project.layout import (
    LINK_MARK,
    ORIGINAL,
    Project,
    in_copy,
    is_scratch_link,
    original_root,
    repository_of,
    top_of_copy,
)
from figmake.run.rollback import Rollback

COPIED_BYTES = 128 << 20
_LEFT_OUT = (".figmake", ".snakemake", "__pycache__")
_SCRIPT_BYTES = 1 << 20
_ABANDONED_SECONDS = 7 * 24 * 3600


class _File(NamedTuple):
    """A file to copy or link. Those most worth a copy sort first."""

    is_outside: bool
    size: int
    path: str
    copy: str
    stamp: object


@contextmanager
def scratch_copy(project: Project, *, alone: bool) -> Iterator[Project]:
    """Yield a temporary copy of the project, and undo what the block changes outside it.

    `alone` says that nothing else runs meanwhile.
    """
    original = original_root(project.root)
    folder = replace(project, root=original).cache_folder("scratch")
    for old in folder.iterdir():
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(old)
    top = tempfile.mkdtemp(dir=folder)
    # At its whole path, among links to what lies around it, so that `../data` leads there too.
    root = Path(top, *original.parts[1:])
    copy, files = replace(project, root=root, assets=root / project.config.assets), []
    try:
        files = _fill(project, copy)
        rollback_of_copy(root).begin()
        yield copy
    finally:
        discard_copy(root, programs_too=alone)
        changed = [file.path for file in files if alone and size_and_time(file.path) != file.stamp]
        if names := ", ".join(relative(path, project.root) for path in changed[:8]):
            print(f"note: these changed while their copy was in use: {names}", file=sys.stderr)


def rollback_of_copy(root: Path) -> Rollback:
    """The rollback for what a run changes outside the copy, as by an absolute path."""
    return Rollback(root / ".figmake" / "rollback", original_root(root))


def discard_copy(root: Path, *, programs_too: bool = False) -> None:
    original = original_root(root)
    if lost := rollback_of_copy(root).restore(programs_too=programs_too):
        print(f"note: {lost[0]} is gone; a script may have moved it into {root}", file=sys.stderr)
    # The original's name comes from a file, which a full disk may have left empty.
    elif (top := top_of_copy(root, original)).parent == original / ".figmake" / "scratch":
        shutil.rmtree(top, ignore_errors=True)


def discard_copies(root: Path, since: Path) -> None:
    """Discard the scratch copies made after the file `since`, which killed jobs left behind."""
    for top in root.glob(".figmake/scratch/*"):
        with suppress(FileNotFoundError):
            began = Path(top, *root.parts[1:], ".figmake", "rollback", "began")
            if began.stat().st_mtime_ns >= since.stat().st_mtime_ns:
                discard_copy(began.parents[2])


def copy_before_writing(inputs: Sequence[str], event: FileEvent) -> None:
    """Replace a link by a copy of its file before anything can write through it.

    Programs and databases are trusted only to read what matches the step's `inputs`.
    """
    if event.access not in ("write", "append", "mention", "connect") or event.source:
        return
    paths = [event.path]
    if event.access == "mention" and os.path.isfile(event.path):  # perhaps a shell script
        with suppress(OSError, UnicodeDecodeError):
            if os.path.getsize(event.path) < _SCRIPT_BYTES and not event.path.endswith(".py"):
                paths += (
                    Path(event.path).read_text("utf-8").replace(">", " ").replace("\0", " ").split()
                )
    trusted = inputs if event.access in ("mention", "connect") else ()
    for path in (os.path.abspath(path.strip("\"'")) for path in paths):
        is_input = any(fnmatch(path, one) or Path(path).is_relative_to(one) for one in trusted)
        if not is_input and is_scratch_link(path) and os.path.isfile(path):
            copy_atomically(Path(os.path.realpath(path)), Path(path))


def _fill(project: Project, copy: Project) -> list[_File]:
    original = original_root(project.root)
    copy.cache_folder(".")
    (copy.root / ORIGINAL).write_bytes(os.fsencode(original))
    _link(str(project.cache_folder("arrays")), str(copy.cache / "arrays"))
    shutil.copytree(project.cache_folder("failed"), copy.cache / "failed")
    depth = len(original.parts) - len(repository_of(original).parts)
    sources, targets = [project.root, *project.root.parents], [copy.root, *copy.root.parents]
    files = sorted(_copy_folders(project, copy, sources[depth], targets[depth]))
    room = COPIED_BYTES
    for file in files:
        with suppress(FileNotFoundError):
            is_asset = Path(file.path).is_relative_to(project.assets)
            if is_asset or ((room := room - file.size) >= 0 and os.access(file.path, os.R_OK)):
                shutil.copy2(file.path, file.copy)
            else:
                _link(file.path, file.copy)
    for level in range(depth + 1, len(original.parts)) if os.name == "posix" else ():
        with suppress(PermissionError):
            for name in {*os.listdir(sources[level])} - {*os.listdir(targets[level])}:
                _link(str(sources[level] / name), str(targets[level] / name))
    return files


def _copy_folders(project: Project, copy: Project, source: Path, target: Path) -> Iterator[_File]:
    """Recreate the folders and links of `source` in `target`, and yield the files to copy."""
    target.mkdir(exist_ok=True)
    is_outside = not source.is_relative_to(project.root)
    for entry in os.scandir(source):
        path, twin = source / entry.name, target / entry.name
        with suppress(FileNotFoundError):  # another step may be at work
            if entry.name in _LEFT_OUT:
                continue
            if entry.is_symlink() and path != project.assets:
                os.symlink(in_copy(os.readlink(path), project.root, copy.root), twin)
            elif entry.is_file():
                size = entry.stat().st_size
                yield _File(is_outside, size, entry.path, str(twin), size_and_time(entry.path))
            elif entry.is_dir() and (project.root.is_relative_to(path) or _is_users_folder(path)):
                yield from _copy_folders(project, copy, path, twin)
            else:
                _link(entry.path, str(twin))


def _is_users_folder(folder: Path) -> bool:
    is_open = os.access(folder, os.R_OK | os.X_OK)
    return is_open and folder.name != ".git" and not is_tools_folder(folder, os.listdir(folder))


def _link(path: str, link: str) -> None:
    """Link to `path`. On Windows, where few users may, copy it unless it is a tool's folder."""
    if os.name == "posix":
        os.symlink(LINK_MARK + path[1:], link)
    elif os.path.isfile(path):
        shutil.copy2(path, link)
    elif os.path.basename(path) == "arrays":
        shutil.copytree(path, link)
