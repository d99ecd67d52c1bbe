"""Take back what a run did to files: that of a second theme, or of a check."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from figmake.capture.file_events import Access, FileEvent
from figmake.capture.journal import append_entry, read_entries
from figmake.project.files import copy_atomically, move_atomically, signature_of
from figmake.project.layout import is_borrowed, original_root

_LARGE_FILE = 64 << 20


class _Before(NamedTuple):
    path: str
    access: Access
    signature: object  # None if nothing was there
    copy: Path | None


class Rollback:
    """Keeps each file below `top` as the run first found it, and what it removes anywhere.

    Restoring deletes nothing: what it takes away goes to `displaced/` in the cache.
    """

    def __init__(self, folder: Path, top: Path, cache: Path) -> None:
        self._folder = folder
        self._top, self._cache = os.path.join(top, ""), os.path.join(cache, "")
        self._kept: set[str] = set()

    def begin(self) -> None:
        (self._folder / "began").mkdir(parents=True)

    def before(self, event: FileEvent) -> None:
        if event.access == "read":
            return
        folder, name = os.path.split(event.path)
        path = os.path.join(os.path.realpath(folder), name)
        moved = event.path if event.access == "remove" else event.source
        self._keep(path if moved else os.path.realpath(path), event.access)
        for below in Path(moved).rglob("*") if moved and not os.path.islink(moved) else ():
            self._keep(os.path.join(path, os.path.relpath(below, moved)), event.access)

    def _keep(self, path: str, access: Access) -> None:
        is_inside = path.startswith(self._top)
        if path in self._kept or path.startswith(self._cache):
            return
        if not is_inside and (access not in ("remove", "name") or not self._is_older(path)):
            return
        copy = self._folder / os.urandom(8).hex()
        if os.path.isdir(path) and not os.path.islink(path):
            copy.mkdir()
        elif os.path.lexists(path) and access != "connect":
            # A program most likely only reads a large file, or one elsewhere.
            if access != "name" or (is_inside and os.path.getsize(path) < _LARGE_FILE):
                shutil.copy2(path, copy, follow_symlinks=False)
        if access not in ("name", "connect"):
            self._kept.add(path)
        kept = copy if os.path.lexists(copy) else None
        append_entry(self._folder, _Before(path, access, signature_of(path), kept))

    def restore(
        self, *, programs_too: bool = False, is_spared: Callable[[str], bool] | None = None
    ) -> None:
        """A file that was only named to a program may have been changed by its author instead."""
        first: dict[str, _Before] = {}
        for (entry,) in read_entries(self._folder):
            earlier = first.setdefault(entry.path, entry)
            if earlier.access in ("name", "connect") and earlier.signature == entry.signature:
                first[entry.path] = entry
        changed = [entry for path, entry in first.items() if signature_of(path) != entry.signature]
        gone = [entry for entry in changed if not os.path.lexists(entry.path)]
        # Without a copy of a file that has gone, what was made from it may be all that is left.
        for entry in sorted(changed, reverse=True) if all(one.copy for one in gone) else ():
            is_certain = entry.access not in ("name", "connect")
            if not (is_spared and is_spared(entry.path)):
                with suppress(OSError):
                    if not entry.signature:
                        # A program may have moved it there, from where we could not see.
                        if is_certain or not self._is_older(entry.path):
                            self._displace(entry.path)
                    elif entry.copy and (is_certain or programs_too or entry in gone):
                        self._put_back(entry.copy, entry.path)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _put_back(self, copy: Path, path: str) -> None:
        if copy.is_dir() and not copy.is_symlink():
            os.makedirs(path, exist_ok=True)
        elif os.path.isfile(path) and os.lstat(path).st_nlink > 1:
            shutil.copy2(copy, path)
        else:
            self._displace(path)
            move_atomically(copy, Path(path))

    def _displace(self, path: str) -> None:
        if os.path.isdir(path) and not os.path.islink(path):
            os.rmdir(path)
        elif os.path.lexists(path):
            name = path.removeprefix(self._top) if path.startswith(self._top) else Path(path).name
            move_atomically(Path(path), Path(self._cache, "displaced", name))

    def _is_older(self, path: str) -> bool:
        with suppress(OSError):
            return os.lstat(path).st_mtime_ns < (self._folder / "began").stat().st_mtime_ns
        return False


def rollback_of_theme(folder: Path, root: Path) -> Rollback:
    return Rollback(folder, root, root / ".figmake")


def rollback_of_trial(root: Path) -> Rollback:
    """For what a script reaches outside a scratch copy, as by an absolute path."""
    original = original_root(root)
    repository = next((up for up in original.parents if (up / ".git").exists()), original)
    return Rollback(root / ".figmake" / "rollback", repository, original / ".figmake")


def copy_borrowed(event: FileEvent) -> None:
    """Give a scratch copy its own copy of a large file, before anything can write to it."""
    may_write = event.access in ("write", "append", "name", "connect") and not event.source
    if may_write and is_borrowed(event.path) and os.path.isfile(event.path):
        copy_atomically(Path(os.path.realpath(event.path)), Path(event.path))
