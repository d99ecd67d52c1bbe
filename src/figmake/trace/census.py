"""The files of a project just before a run, to tell afterwards which of them are new."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from figmake.project.files import is_tools_folder
from figmake.trace.fingerprints import LITTER

_MOST_ENTRIES = 20_000
_UNLISTED = {*LITTER, ".records"}


class Census:
    """A listing of the project's folders, from the root down, up to a limit on entries."""

    def __init__(self, root: Path, clock: Path) -> None:
        """List the files, and touch `clock` for the file system's time, which may not be ours."""
        self._root = str(root)
        self._listings = dict(self._walk())
        clock.touch()
        self._taken_ns = clock.stat().st_mtime_ns

    def is_new(self, path: str) -> bool:
        """Whether the path did not exist at the census. False too if that is not known."""
        for folder in Path(path).parents:
            if (names := self._listings.get(str(folder))) is not None:
                return Path(path).relative_to(folder).parts[0] not in names
        return False

    def has_changed(self, path: str) -> bool:
        with suppress(OSError):
            return os.stat(path).st_ctime_ns > self._taken_ns
        return False

    def changed_files(self, apart_from: str) -> Iterator[str]:
        listings = (
            one for one in self._walk() if not (one[0] + os.sep).startswith(apart_from + os.sep)
        )
        paths = (os.path.join(folder, name) for folder, names in listings for name in names)
        return (path for path in paths if self.has_changed(path) and os.path.isfile(path))

    def _walk(self) -> Iterator[tuple[str, set[str]]]:
        folders, room = deque([self._root]), _MOST_ENTRIES
        while folders and room > 0:
            with suppress(OSError), os.scandir(folder := folders.popleft()) as listing:
                entries = {entry.name: entry for entry in listing if entry.name not in _UNLISTED}
                if folder == self._root or not is_tools_folder(folder, entries):
                    room -= len(entries)
                    folders += (e.path for e in entries.values() if e.is_dir(follow_symlinks=False))
                    yield folder, set(entries)
