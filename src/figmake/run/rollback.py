"""Take back what a run did to files: that of a second theme, or of a check."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from figmake.capture.file_events import Access, FileEvent
from figmake.capture.journal import append_entry, read_entries
from figmake.project.files import move_atomically, signature_of
from figmake.project.layout import displace, repository_of

# A program most likely only reads a file or folder past these, so it gets no copy.
_LARGE_FILE = 64 << 20
_LARGE_FOLDER = 1000
_UNCERTAIN = ("mention", "connect")


class _Before(NamedTuple):
    path: str
    access: Access
    signature: object  # None if nothing was there
    copy: Path | None


class Rollback:
    """Keeps each file of the repository as the run first found it, and what it removes anywhere.

    Restoring deletes nothing: what it takes away is displaced into the project's cache.
    """

    def __init__(self, folder: Path, root: Path) -> None:
        self._folder = folder
        self._root = root
        self._top = os.path.join(repository_of(self._root), "")
        self._cache = os.path.join(self._root, ".figmake", "")
        self._kept: set[str] = set()

    def begin(self) -> None:
        (self._folder / "began").mkdir(parents=True)

    def before(self, event: FileEvent) -> None:
        if event.access == "read":
            return
        folder, name = os.path.split(event.path)
        path = os.path.join(os.path.realpath(folder), name)
        moved = event.path if event.access == "remove" else event.source
        path = path if moved else os.path.realpath(path)
        is_inside = event.path.startswith(self._top) or path.startswith(self._top)
        if path.startswith(self._cache) or not (is_inside or self._may_take_away(event, path)):
            return
        tree = moved or (event.path if event.access == "mention" and is_inside else None)
        below = Path(tree).rglob("*") if tree and not (moved and os.path.islink(moved)) else ()
        self._keep(path, event.access)
        for file in below if moved else islice(below, _LARGE_FOLDER):
            self._keep(os.path.join(path, os.path.relpath(file, tree)), event.access)

    def _may_take_away(self, event: FileEvent, path: str) -> bool:
        is_file = event.access == "mention" and os.path.isfile(path)
        return (event.access == "remove" or is_file) and self._is_older(path)

    def _keep(self, path: str, access: Access) -> None:
        if path in self._kept or path.startswith(self._cache):
            return
        copy = self._folder / os.urandom(8).hex()
        with suppress(OSError):  # then there is no copy
            if os.path.isdir(path) and not os.path.islink(path):
                copy.mkdir()
            elif access not in _UNCERTAIN or (
                access == "mention" and os.path.getsize(path) < _LARGE_FILE
            ):
                shutil.copy2(path, copy, follow_symlinks=False)
        kept = copy if os.path.lexists(copy) else None
        append_entry(self._folder, _Before(path, access, signature_of(path), kept))
        if access not in _UNCERTAIN or (access == "mention" and kept):
            self._kept.add(path)

    def restore(
        self, *, programs_too: bool = False, is_spared: Callable[[str], bool] | None = None
    ) -> list[str]:
        """Undo the run's changes, and return the files that are gone for want of a copy.

        If there are any, what the run made stays, since it may be all that is left of them. Without
        `programs_too`, a file that was only mentioned to a program and has changed stays too: its
        author may have edited it.
        """
        first: dict[str, _Before] = {}
        for (entry,) in read_entries(self._folder):
            earlier = first.setdefault(entry.path, entry)
            if earlier.access in _UNCERTAIN and earlier.signature == entry.signature:
                first[entry.path] = entry
        changed = [entry for path, entry in first.items() if signature_of(path) != entry.signature]
        gone = {entry.path for entry in changed if not os.path.lexists(entry.path)}
        lost = [entry.path for entry in changed if entry.path in gone and not entry.copy]
        for path, access, signature, copy in sorted(changed, reverse=True):
            if is_spared and is_spared(path):
                continue
            with suppress(OSError):
                if copy and (access not in _UNCERTAIN or programs_too or path in gone):
                    self._put_back(copy, path)
                # A program may have moved an older file there, from where we could not see.
                elif not (signature or lost or (access in _UNCERTAIN and self._is_older(path))):
                    self._take_away(path)
        shutil.rmtree(self._folder, ignore_errors=True)
        return lost

    def _put_back(self, copy: Path, path: str) -> None:
        if copy.is_dir() and not copy.is_symlink():
            os.makedirs(path, exist_ok=True)
        elif os.path.isfile(path) and os.lstat(path).st_nlink > 1:
            shutil.copy2(copy, path)
        else:
            self._take_away(path)
            move_atomically(copy, Path(path))

    def _take_away(self, path: str) -> None:
        if os.path.isdir(path) and not os.path.islink(path):
            os.rmdir(path)
        elif os.path.lexists(path):
            displace(self._root, Path(path))

    def _is_older(self, path: str) -> bool:
        with suppress(OSError):
            return os.lstat(path).st_mtime_ns < (self._folder / "began").stat().st_mtime_ns
        return False
