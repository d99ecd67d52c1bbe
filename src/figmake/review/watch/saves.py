"""Notice which files were saved.

Polling `stat` needs no care for editors that save by renaming, or for folders that do not exist
yet, and it works on the network and container mounts where change events never arrive.
"""

import glob
import os
import stat
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from figmake.project.files import change_signature, is_tools_folder
from figmake.trace.fingerprints import PATH_KINDS, PATTERN_KINDS, Fingerprints

MAX_UNLISTED_FILES = 2_000
RETURN_SECONDS = 0.7  # for a file that is missing while an editor saves it
_POLL_SECONDS = 0.05
_SETTLE_SECONDS = 0.02
_LONGEST_SETTLING = 25  # rounds; a file that never rests must not hold the others back
_IDLE_SHARE = 20  # rest this many times as long as a scan takes, up to a limit
_LONGEST_REST_SECONDS = 0.5


class Saves:
    """Watches the project's files, nearest first, and the inputs of its steps wherever they lie."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._paths: set[str] = set()
        self._patterns: set[str] = set()
        self._seen = self._scan()

    def follow(self, inputs: Iterable[str], read_since_ns: int) -> None:
        """Watch these inputs. A new one counts as saved if it changed after `read_since_ns`."""
        self._paths, self._patterns = set(), set()
        fingerprints = Fingerprints(Path(self._root))
        for kind, subject in (key.split(":", 1) for key in inputs):
            if kind in PATH_KINDS:
                for base, name in fingerprints.places(subject, is_pattern=kind in PATTERN_KINDS):
                    self._add(kind, str(base), name)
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

    @property
    def files(self) -> list[str]:
        return list(self._seen)

    def peek(self) -> set[str]:
        return _differing(self._seen, self._scan())

    def take(self) -> set[str]:
        """The files that changed, appeared or went since the last call, once they are at rest."""
        now, deadline = self._scan(), time.monotonic() + RETURN_SECONDS
        while self._seen.keys() - now.keys() and time.monotonic() < deadline:
            time.sleep(_SETTLE_SECONDS)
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

    def _add(self, kind: str, base: str, name: str) -> None:
        path = os.path.normpath(os.path.join(base, name))
        if kind in PATTERN_KINDS:
            self._patterns.add(os.path.join(glob.escape(base), name))
        elif kind == "tree":
            self._patterns.add(os.path.join(glob.escape(path), "**"))
        else:
            self._paths |= {path, f"{path}-wal"} if kind == "database" else {path}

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
            if os.path.isdir(os.path.join(folder, ".records")):  # `assets/`
                continue
            if folder != root and is_tools_folder(folder, entries):
                continue
            for entry in entries.values():
                if not entry.is_dir():
                    yield entry.path
                elif not entry.is_symlink():
                    folders.append(entry.path)
