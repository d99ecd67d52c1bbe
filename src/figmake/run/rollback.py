"""Take back what a run did to files: that of a second theme, or of a check."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from figmake.capture.file_events import FileEvent
from figmake.capture.journal import append_entry, read_entries
from figmake.project.files import copy_atomically, move_atomically, signature_of
from figmake.project.layout import is_borrowed, original_root

_LARGE_FILE = 64 << 20


class Rollback:
    """Keeps each file below `top` as it was before the run first touched it."""

    def __init__(self, folder: Path, top: Path, skipped: Path | None = None) -> None:
        self._folder = folder
        self._top = os.path.join(top, "")
        self._skipped = os.path.join(skipped or top / ".figmake", "")
        self._seen: set[str] = set()

    def before(self, event: FileEvent) -> None:
        if event.access == "read":
            return
        folder, name = os.path.split(event.path)
        path = os.path.join(os.path.realpath(folder), name)
        self._keep(
            path if event.access == "remove" or event.source else os.path.realpath(path), event
        )
        moved = event.path if event.access == "remove" else event.source
        for below in Path(moved).rglob("*") if moved and not os.path.islink(moved) else ():
            self._keep(os.path.join(path, os.path.relpath(below, moved)), event)

    def _keep(self, path: str, event: FileEvent) -> None:
        if path in self._seen or not path.startswith(self._top) or path.startswith(self._skipped):
            return
        with suppress(FileExistsError):
            (self._folder / "started").mkdir(parents=True)
        copy: Path | None = self._folder / os.urandom(8).hex()
        assert copy
        if os.path.islink(path) or (os.path.isfile(path) and os.path.getsize(path) < _LARGE_FILE):
            shutil.copy2(path, copy, follow_symlinks=False)
        elif os.path.isfile(path) and event.access != "name":
            shutil.copy2(path, copy)
        elif os.path.isdir(path):
            copy.mkdir()
        else:  # it is absent, or too large to copy for a program that most likely only reads it
            copy = None
        if copy or event.access != "name":
            self._seen.add(path)
        append_entry(self._folder, path, copy, signature_of(path), event.access)

    def restore(self, is_spared: Callable[[str], bool] | None = None) -> None:
        first: dict[str, tuple[Path | None, object, str]] = {}
        for path, copy, signature, access in read_entries(self._folder):
            if path not in first or (copy and first[path][1] == signature):
                first[path] = copy, signature, access
        changed = {path: kept for path, kept in first.items() if signature_of(path) != kept[1]}
        # Without a copy of a file that has gone, what was made from it may be all that is left.
        if any(
            not copy and signature and not os.path.lexists(path)
            for path, (copy, signature, _) in changed.items()
        ):
            return
        started_ns = (self._folder / "started").stat().st_mtime_ns if changed else 0
        for path, (copy, signature, access) in sorted(changed.items(), reverse=True):
            with suppress(OSError):
                if is_spared and is_spared(path):
                    continue
                if copy and copy.is_dir() and not copy.is_symlink():
                    os.makedirs(path, exist_ok=True)
                elif copy:
                    move_atomically(copy, Path(path))
                elif os.path.isdir(path) and not os.path.islink(path):
                    os.rmdir(path)
                # A program may have moved it there, from where we could not see.
                elif not signature and (
                    access != "name" or os.lstat(path).st_mtime_ns >= started_ns
                ):
                    os.unlink(path)
        shutil.rmtree(self._folder, ignore_errors=True)


def rollback_of_trial(root: Path) -> Rollback:
    """For what a script reaches outside a scratch copy, as by an absolute path."""
    original = original_root(root)
    repository = next((up for up in original.parents if (up / ".git").exists()), original)
    return Rollback(root / ".figmake" / "rollback", repository, original / ".figmake")


def copy_borrowed(event: FileEvent) -> None:
    """Give a scratch copy its own copy of a large file, before anything can write to it."""
    may_write = event.access in ("write", "append", "name") and not event.source
    if may_write and is_borrowed(event.path) and os.path.isfile(event.path):
        copy_atomically(Path(os.path.realpath(event.path)), Path(event.path))
