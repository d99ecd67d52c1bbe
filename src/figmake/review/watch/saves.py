"""Notice which files were saved.

Polling `stat` needs no care for editors that save by renaming, or for folders that do not exist
yet, and it works on the network and container mounts where change events never arrive.
"""

import glob
import os
import stat
import time
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from figmake.project.files import change_signature
from figmake.trace.fingerprints import ANY_ANCESTOR

MAX_UNLISTED_FILES = 2_000
_POLL_SECONDS = 0.05
_SETTLE_SECONDS = 0.02
_LONGEST_SETTLING = 25  # rounds; a file that never rests must not hold the others back
_IDLE_SHARE = 20  # rest this many times as long as a scan takes, up to a limit
_LONGEST_REST_SECONDS = 0.5


class Saves:
    """Watches the project's files, nearest first, and the inputs of its steps wherever they lie."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._ancestors = [str(folder) for folder in root.parents]
        self._paths: set[str] = set()
        self._patterns: set[str] = set()
        self._seen = self._scan()

    def follow(self, inputs: Iterable[str], read_since_ns: int) -> None:
        """Watch these inputs of records. A new one counts as saved if it is younger than that."""
        self._paths, self._patterns = set(), set()
        for key in inputs:
            self._add(*key.split(":", 1))
        now = self._scan()
        self._seen = {
            path: signature
            for path, signature in self._seen.items()
            if path in now or not os.path.exists(path)
        }
        for path in now.keys() - self._seen.keys():
            with suppress(OSError):
                if os.stat(path).st_ctime_ns < read_since_ns:
                    self._seen[path] = now[path]

    def listed(self) -> set[str]:
        """The inputs, as opposed to files that merely lie in the project."""
        matches = (glob.iglob(pattern, recursive=True) for pattern in self._patterns)
        return self._paths.union(*(map(os.path.normpath, paths) for paths in matches))

    def peek(self) -> set[str]:
        return _differing(self._seen, self._scan())

    def take(self) -> set[str]:
        """The files that changed, appeared or went since the last call, once they are at rest."""
        now = self._scan()
        for _ in range(_LONGEST_SETTLING if now != self._seen else 0):
            time.sleep(_SETTLE_SECONDS)
            before, now = now, self._scan()
            if now == before:
                break
        changed, self._seen = _differing(self._seen, now), now
        return changed

    def wait(self) -> set[str]:
        while True:
            started = time.monotonic()
            if changed := self.take():
                return changed
            rest = _IDLE_SHARE * (time.monotonic() - started)
            time.sleep(min(max(rest, _POLL_SECONDS), _LONGEST_REST_SECONDS))

    def _add(self, kind: str, subject: str) -> None:
        bases = self._ancestors if subject.startswith(ANY_ANCESTOR) else [self._root]
        subject = subject.removeprefix(ANY_ANCESTOR)
        for base in bases:
            path = os.path.normpath(os.path.join(base, subject))
            match kind:
                case "file" | "exists" | "folder":
                    self._paths.add(path)
                case "database":
                    self._paths |= {path, f"{path}-wal"}
                case "tree":
                    self._patterns.add(os.path.join(glob.escape(path), "**"))
                case "glob":
                    self._patterns.add(os.path.join(glob.escape(base), subject))

    def _scan(self) -> dict[str, object]:
        paths = self.listed().union(islice(_files_below(self._root), MAX_UNLISTED_FILES))
        return {path: signature for path in paths if (signature := _signature(path)) is not None}


def _differing(before: dict[str, object], now: dict[str, object]) -> set[str]:
    return {path for path, _ in before.items() ^ now.items()}


def _signature(path: str) -> object:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):  # its times change with every editor's scratch file
            return frozenset(filter(_is_content, os.listdir(path)))
    except OSError:
        return None
    return change_signature(status)


def _is_content(name: str) -> bool:
    return not (
        name.startswith((".", "#")) or name.endswith(("~", ".tmp")) or name == "__pycache__"
    )


def _files_below(root: str) -> Iterator[str]:
    folders = deque([root])
    while folders:
        folder = folders.popleft()
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing if _is_content(entry.name)}
            if folder == root:
                entries.pop("assets", None)
            elif _is_environment(entries):
                continue
            for entry in entries.values():
                if not entry.is_dir():
                    yield entry.path
                elif not entry.is_symlink() and entry.name != "node_modules":
                    folders.append(entry.path)


def _is_environment(names: Collection[str]) -> bool:
    return "pyvenv.cfg" in names or "conda-meta" in names
