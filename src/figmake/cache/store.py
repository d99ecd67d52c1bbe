"""One cache folder, which several people may use at once, with no locks.

`files/SHA256` holds each output once. `steps/GROUP/NAME` is an entry: JSON that lists files, below
a line with its own SHA-256. Everything appears whole by a rename, an entry after its files, and
everything is verified as it is read. So a kill, a race or a bad disk can only cause a miss.
`sizes` has a line for each addition, so that the folder is measured only when it may be full.
"""

import hashlib
import json
import os
import re
import stat
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from figmake.project.files import DRAFT_PREFIX, replacing

_LAYOUT = "results-1"
_DIGEST = re.compile(r"[0-9a-f]{64}")
_LARGEST_ENTRY = 256 << 20
_ADDITIONS_UNMEASURED = 1000  # a race may lose a line of `sizes`
_ORPHAN_SECONDS = 3600  # a younger file may be waiting for its entry


class Store:
    def __init__(self, folder: Path, limit: int) -> None:
        self.folder = folder / _LAYOUT
        self.limit = limit
        self._sizes = self.folder / "sizes"

    def entries(self, group: str) -> list[Path]:
        """The entries of a group, the last used first."""
        return [path for path, _ in _by_age(_listing(self.folder / "steps" / group))[::-1]]

    def entry_path(self, group: str, name: str) -> Path:
        return self.folder / "steps" / group / name

    def read(self, entry: Path) -> Any:
        """An entry's JSON, or None if it is gone or damaged."""
        with suppress(OSError, ValueError, RecursionError), open(entry, "rb") as file:
            digest, content = file.readline(65).strip(), file.read(_LARGEST_ENTRY)
            if digest.decode() == hashlib.sha256(content).hexdigest():
                return json.loads(content)
        return None

    def note_use(self, entry: Path) -> None:
        with suppress(OSError):  # it may be someone else's
            os.utime(entry)

    def holds(self, digest: str) -> bool:
        return bool(_DIGEST.fullmatch(digest)) and os.path.isfile(self.folder / "files" / digest)

    def fetch(self, digest: str, target: Path) -> bool:
        if not self.holds(digest):
            return False
        with suppress(FileNotFoundError, PermissionError):
            if _copy(source := self.folder / "files" / digest, target) == digest:
                return True
            target.unlink()
            source.unlink()  # or else it would never be stored again
        return False

    def put(self, entry: Path, data: Any, files: Mapping[str, Path]) -> None:
        """Store an entry and its `files`, by SHA-256, unless one has changed or they do not fit."""
        content = json.dumps({"files": sorted(files), "data": data}).encode()
        if (size := sum(file.stat().st_size for file in files.values())) > self.limit:
            return
        with suppress(OSError), open(os.open(self._sizes, os.O_WRONLY | os.O_APPEND), "w") as log:
            print(size + len(content), file=log)
        for digest, source in files.items():
            if not self.holds(digest):
                with self._writing(self.folder / "files" / digest) as draft:
                    # A checkout may have changed its line endings.
                    if digest != _copy(source, draft) and digest != _copy(
                        source, draft, with_lf=True
                    ):
                        draft.unlink()
                        return
        with self._writing(entry) as draft:
            draft.write_bytes(hashlib.sha256(content).hexdigest().encode() + b"\n" + content)

    def trim(self) -> None:
        """Drop the entries that have gone unused for longest, until the rest fits."""
        with suppress(OSError, ValueError):
            sizes = list(map(int, self._sizes.read_bytes().split()))
            if 0 < len(sizes) < _ADDITIONS_UNMEASURED and sum(sizes) <= self.limit:
                return
        if self.folder.is_dir():
            size = self._evict()
            with suppress(OSError), self._writing(self._sizes) as draft:
                draft.write_text(f"{size}\n")

    def _evict(self) -> int:
        """Remove old orphans and the least recently used entries to fit. Returns the size left."""
        groups = (path for path, _ in _listing(self.folder / "steps"))
        entries = _by_age(entry for group in groups for entry in _listing(group))
        files = dict(_listing(self.folder / "files"))
        size = sum(status.st_size for _, status in [*entries, *files.items()])
        if size <= self.limit:
            return size
        listed = {path: self._files_of(path) for path, _ in entries}
        users = Counter(file for used in listed.values() for file in used)
        for file, status in files.items():
            if not users[file] and time.time() - status.st_mtime > _ORPHAN_SECONDS:
                size -= _remove(file, status)
        for entry, status in entries:
            if size <= self.limit:
                break
            size -= _remove(entry, status)
            users.subtract(listed[entry])
            size -= sum(_remove(f, files[f]) for f in listed[entry] if f in files and not users[f])
        return size

    def _files_of(self, entry: Path) -> list[Path]:
        with suppress(KeyError, TypeError):
            return [self.folder / "files" / str(digest) for digest in self.read(entry)["files"]]
        return []

    @contextmanager
    def _writing(self, path: Path) -> Iterator[Path]:
        """Yield a draft for `path`, with the mode of the cache's folder, whatever our umask."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        mode = stat.S_IMODE(self.folder.parent.stat().st_mode) & ~stat.S_ISVTX
        for folder in reversed(path.parents[: len(path.relative_to(self.folder.parent).parts) - 1]):
            with suppress(FileExistsError):
                folder.mkdir()
                _share(folder, mode)
                if folder == self.folder:
                    (folder / ".gitignore").write_text("*\n")
        with replacing(path) as draft:
            yield draft
            _share(draft, mode & 0o666)


def _share(path: Path, mode: int) -> None:
    with suppress(OSError):  # some network drives have no modes
        path.chmod(mode)


def _copy(source: Path, target: Path, *, with_lf: bool = False) -> str:
    """Returns the SHA-256 of what was copied."""
    digest = hashlib.sha256()
    with open(source, "rb") as reader, open(target, "wb") as writer:
        while block := reader.read(1 << 20) + (reader.readline() if with_lf else b""):
            block = block.replace(b"\r\n", b"\n") if with_lf else block
            digest.update(block)
            writer.write(block)
    return digest.hexdigest()


def _listing(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """A folder's entries with their `lstat`, less drafts in progress. Nothing if it is a link."""
    with suppress(OSError):
        for name in os.listdir(folder) if not folder.is_symlink() else ():
            with suppress(OSError):
                status = os.lstat(folder / name)
                is_recent = time.time() - status.st_mtime < _ORPHAN_SECONDS
                if not (name.startswith(DRAFT_PREFIX) and is_recent):
                    yield folder / name, status


def _by_age(files: Iterable[tuple[Path, os.stat_result]]) -> list[tuple[Path, os.stat_result]]:
    return sorted(files, key=lambda file: file[1].st_mtime_ns)


def _remove(path: Path, status: os.stat_result) -> int:
    with suppress(OSError):
        path.unlink()
        return status.st_size
    return 0
