"""The present state of anything that a step can depend on, as a short text.

An input is named "kind:subject". Tracing takes its fingerprint when a script first touches it,
and a record verifies when taking each of them again gives the same.
"""

import glob
import hashlib
import json
import os
import stat
import time
from collections.abc import Callable
from pathlib import Path

from figmake.project.environment import step_environment
from figmake.project.files import change_signature, sha256_of, write_atomically
from figmake.project.layout import is_scratch_link, original_root
from figmake.trace.libraries import Libraries

ABSENT = "absent"
# A subject with this prefix lies below one of the folders that hold the project.
ANY_ANCESTOR = ".../"
# What tools leave in folders. No figure depends on it.
LITTER = {".figmake", ".snakemake", ".git", ".venv", "__pycache__", ".DS_Store"}

_LARGE_FILE = 4 << 20
_CLOCK_TICK_NS = 2_000_000_000


def digest_of(data: object) -> str:
    return hashlib.sha256(json.dumps(data, default=repr).encode()).hexdigest()[:16]


class Fingerprints:
    """Takes each fingerprint once, so one of these serves one moment."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._original = original_root(root)
        self._taken: dict[str, str] = {}
        self._environment = step_environment()
        self.libraries = Libraries()
        self._of_paths: dict[str, Callable[[str], str]] = {
            "file": self.content,
            "exists": _existence,
            "folder": self._folder,
            "glob": self._glob,
            "tree": self._tree,
            "database": self._database,
        }

    def __getitem__(self, key: str) -> str:
        if key not in self._taken:
            self._taken[key] = self.take(key)
        return self._taken[key]

    def take(self, key: str) -> str:
        kind, _, subject = key.partition(":")
        if kind == "library":
            return self.libraries.version(subject) or ABSENT
        if kind == "env":
            return _secret_digest(self._environment.get(subject))
        if kind == "pythonpath":
            folders = self._environment["PYTHONPATH"].split(os.pathsep)
            return digest_of([self._from_project(folder) for folder in folders if folder])
        if not subject.startswith(ANY_ANCESTOR):
            return self._of_path(kind, self._root, subject)
        tail = subject.removeprefix(ANY_ANCESTOR)
        states = {str(above): self._of_path(kind, above, tail) for above in self._original.parents}
        found = {above: state for above, state in states.items() if state != ABSENT}
        return digest_of(found) if found else ABSENT

    def _of_path(self, kind: str, base: Path, subject: str) -> str:
        start = glob.escape(str(base)) if kind == "glob" else base
        try:
            return self._of_paths[kind](os.path.join(start, subject))
        except (FileNotFoundError, NotADirectoryError):
            return ABSENT
        except OSError:
            return "unreadable"

    def content(self, path: str) -> str:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return _existence(path)
        # Windows has no ctime that tells of a write, and a write within one tick leaves no mark.
        settled = os.name == "posix" and time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
        if status.st_size < _LARGE_FILE or not settled:
            return sha256_of(path)
        name = digest_of([os.path.realpath(path), change_signature(status)])
        note = self._original / ".figmake" / "hashes" / name
        if not note.exists():
            write_atomically(note, sha256_of(path).encode())
        return note.read_text()

    def matches(self, pattern: str) -> list[str]:
        found = glob.glob(pattern, recursive=True, include_hidden=True)
        return sorted(
            path for path in found if LITTER.isdisjoint(Path(_relative(path, self._root)).parts)
        )

    def _from_project(self, path: str) -> str:
        """The same in a scratch copy as in the original."""
        is_inside = Path(path).is_relative_to(self._root)
        return _relative(path, self._root if is_inside else self._original)

    def _folder(self, path: str) -> str:
        ours = {"assets"} if Path(path) == self._root else set()
        return digest_of(sorted(set(os.listdir(path)) - LITTER - ours))

    def _glob(self, pattern: str) -> str:
        found = {_relative(path, self._root).rpartition("../")[2] for path in self.matches(pattern)}
        return digest_of(sorted(found - {"assets"})) if found else ABSENT

    def _tree(self, folder: str) -> str:
        os.stat(folder)
        files = filter(os.path.isfile, self.matches(os.path.join(glob.escape(folder), "**")))
        return digest_of([(Path(f).relative_to(folder).parts, self.content(f)) for f in files])

    def _database(self, path: str) -> str:
        """SQLite keeps committed rows in a second file until it next checkpoints."""
        log = f"{path}-wal"
        pending = os.path.exists(log) and os.path.getsize(log)
        return digest_of([self.content(path), self.content(log) if pending else None])


def _relative(path: str, base: Path) -> str:
    return os.path.relpath(path, base).replace(os.sep, "/")


def _existence(path: str) -> str:
    if os.path.islink(path) and not is_scratch_link(path):
        return f"link {digest_of([os.readlink(path), os.path.exists(path)])}"
    return "folder" if stat.S_ISDIR(os.stat(path).st_mode) else "file"


def _secret_digest(value: str | None) -> str:
    """Slow and short, since a variable may hold a password and records are committed."""
    if value is None:
        return ABSENT
    return hashlib.pbkdf2_hmac("sha256", os.fsencode(value), b"figmake", 50_000)[:4].hex()
