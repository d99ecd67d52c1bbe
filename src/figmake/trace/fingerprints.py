"""The present state of anything that a step can depend on, as a short text.

An input is named "kind:subject". Tracing takes its fingerprint when a script first touches it,
and a record verifies when taking each of them again gives the same.
"""

import glob
import hashlib
import os
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from figmake.errors import FigmakeError
from figmake.project.concealing import by_concealed, is_concealed, reveal
from figmake.project.environment import step_environment
from figmake.project.files import change_signature, digest_of, relative, sha256_of, signature_of
from figmake.project.git import Git
from figmake.project.layout import in_copy, is_scratch_link, original_root
from figmake.trace.libraries import Libraries, same_library
from figmake.trace.memo import Memo

ABSENT = "absent"
# A subject with this prefix lies below one of the folders that hold the project.
ANY_ANCESTOR = ".../"
# What tools leave in folders. No figure depends on it.
LITTER = {
    ".figmake",
    ".snakemake",
    ".git",
    ".venv",
    "__pycache__",
    ".ipynb_checkpoints",
    ".DS_Store",
    "Thumbs.db",
}
# `cache` is a file that the step looks for, and writes if it is missing. `updated` is one that
# it changes in a way that we cannot see. It may have read a `guess`, or one of some `matches`.
CONTENT_KINDS = ("file", "code", "cells", "database", "cache", "updated", "guess")
PATTERN_KINDS = ("glob", "matches", "times", "signatures")
PATH_KINDS = (*CONTENT_KINDS, *PATTERN_KINDS, "exists", "folder", "tree")

_LARGE_FILE = 4 << 20
_CLOCK_TICK_NS = 2_000_000_000
_SNIFFED_BYTES = 8000  # as git does, to tell text
_NOT_THE_USERS_VARIABLE = re.compile(r"FIGMAKE_.*|SNAKEMAKE_.*|PYTHONPATH|(OLD)?PWD|SHLVL|_")


class Fingerprints:
    """Computes fingerprints by key, each only once, so an instance stands for one moment.

    `as_committed` gives a text file the line endings that git would commit it with.
    """

    def __init__(self, root: Path, assets: str = "assets", *, as_committed: bool = False) -> None:
        self._root, self._assets = root, assets
        self._original = original_root(root)
        self._as_committed = as_committed
        self._taken: dict[str, str] = {}
        self._names_in = cache(self._list_names)
        self.environment = step_environment()
        self.memo = Memo(self._original)
        self.libraries = Libraries()
        self._of_paths: dict[str, Callable[[str], str]] = {
            **dict.fromkeys(CONTENT_KINDS, self.content),
            "code": self._code,
            "cells": self._cells,
            "database": self._database,
            "exists": _existence,
            "folder": self._folder,
            "tree": self._tree,
            "glob": self._glob,
            "matches": self._glob,
            "times": partial(self._of_matches, lambda path: os.stat(path).st_mtime_ns),
            "signatures": partial(self._of_matches, signature_of),
        }

    @cached_property
    def git(self) -> Git:
        return Git(self._original)

    @cached_property
    def committed(self) -> "Fingerprints":
        return Fingerprints(self._root, self._assets, as_committed=True)

    def __getitem__(self, key: str) -> str:
        if key not in self._taken:
            self._taken[key] = self.take(key)
        return self._taken[key]

    def forget_files(self) -> None:
        self._taken = {
            k: v for k, v in self._taken.items() if k.partition(":")[0] not in PATH_KINDS
        }
        self._names_in.cache_clear()
        vars(self).pop("committed", None)

    def verifies(self, key: str, recorded: str) -> bool:
        if (now := self[key]) == recorded:
            return True
        match key.partition(":")[0]:
            case "library":
                return same_library(recorded, now)
            case (
                "dependency" | "program"
            ):  # where it is missing, the step does without or cannot run
                return now == ABSENT or same_library(recorded, now)
            case "file" | "tree" | "updated" | "guess" | "cache":
                return now != ABSENT and self.committed[key] == recorded
        return False

    def take(self, key: str) -> str:
        kind, _, subject = key.partition(":")
        match kind:
            case "library" | "dependency":
                return self.libraries.fingerprint(subject) or ABSENT
            case "package":
                return self._package(subject)
            case "program":
                return self._program(subject)
            case "env":
                value = self.environment.get(subject)
                return ABSENT if value is None else self.slow_digest(value, "figmake")
            case "variables":
                return self._variables(subject)
            case "font":
                return digest_of(files) if (files := self._fonts.get(subject)) else ABSENT
            case "pythonpath":
                folders = self.environment["PYTHONPATH"].split(os.pathsep)
                return digest_of([self._from_project(folder) for folder in folders if folder])
        states = {
            (str(base), name): state
            for base, name in self.places(subject, is_pattern=kind in PATTERN_KINDS)
            if (state := self._of_path(kind, base, name)) != ABSENT
        }
        if len(states) > 1:
            return digest_of([[*place, state] for place, state in states.items()])
        if states and subject.startswith(ANY_ANCESTOR):
            return digest_of({base: state for (base, _), state in states.items()})
        return next(iter(states.values()), ABSENT)

    def places(self, subject: str, *, is_pattern: bool = False) -> list[tuple[Path, str]]:
        """Where a path in a record may lie, each as a folder and the path below it."""
        bases = self._original.parents if subject.startswith(ANY_ANCESTOR) else [self._root]
        subject = subject.removeprefix(ANY_ANCESTOR)
        if not is_concealed(subject):
            return [(base, subject) for base in bases]
        return [
            (base, name)
            for base in bases
            for name in reveal(subject, partial(self._names_in, base, is_pattern))
        ]

    def paths(self, subject: str) -> list[Path]:
        """The existing paths that a path in a record may stand for."""
        return [base / name for base, name in self.places(subject) if os.path.lexists(base / name)]

    def slow_digest(self, secret: str, salt: str) -> str:
        """A slow, short digest, since the secret may be a password and records are committed."""

        def digest() -> str:
            return hashlib.pbkdf2_hmac("sha256", os.fsencode(secret), salt.encode(), 50_000)[
                :4
            ].hex()

        return self.memo.recall(["slow", secret, salt], digest)

    def content(self, path: str) -> str:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return _existence(path)
        # Windows has no ctime that tells of a write, and a write within one tick leaves no mark.
        settled = os.name == "posix" and time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
        if status.st_size < _LARGE_FILE or not settled:
            digest = sha256_of(path)
        else:
            question = [os.path.realpath(path), change_signature(status)]
            digest = self.memo.recall(question, partial(sha256_of, path))
        original = (
            self._as_committed and _has_crlf(path) and in_copy(path, self._root, self._original)
        )
        if original and self.git.converts(original):
            return self.memo.recall(["lf", digest], partial(_sha256_with_lf, path))
        return digest

    def code(self, source: bytes) -> str:
        def digest() -> str:
            from figmake.trace.source import code_digest

            return code_digest(source)

        return self.memo.recall(["code", hashlib.sha256(source).hexdigest()], digest)

    def matches(self, pattern: str) -> list[str]:
        found = filter(os.path.lexists, glob.glob(pattern, recursive=True, include_hidden=True))
        return sorted(
            path for path in found if LITTER.isdisjoint(Path(relative(path, self._root)).parts)
        )

    def _of_path(self, kind: str, base: Path, subject: str) -> str:
        start = glob.escape(str(base)) if kind in PATTERN_KINDS else base
        try:
            return self._of_paths[kind](os.path.join(start, subject))
        except (FileNotFoundError, NotADirectoryError):
            return ABSENT
        except OSError:
            return "unreadable"

    def _list_names(self, base: Path, is_pattern: bool, folder: str) -> dict[str, list[str]]:
        """The names in a folder, by their concealed form.

        Those in the paths of variables are added, since a cluster's folder may not be listable.
        """
        names = set(self._names_in_variables)
        for path in glob.glob(folder, root_dir=base) if is_pattern and folder else [folder]:
            with suppress(OSError):
                names.update(os.listdir(base / path))
        return by_concealed(map(glob.escape, names) if is_pattern else names)

    @cached_property
    def _names_in_variables(self) -> list[str]:
        paths = [value for value in self.environment.values() if os.path.isabs(value)]
        return [name for path in [*paths, str(self._original)] for name in Path(path).parts[1:]]

    def _from_project(self, path: str) -> str:
        """The path relative to the project, the same in a scratch copy as in the original."""
        is_inside = Path(path).is_relative_to(self._root)
        return relative(path, self._root if is_inside else self._original)

    def _code(self, path: str) -> str:
        with open(path, "rb") as file:
            return self.code(file.read())

    def _cells(self, path: str) -> str:
        def digest() -> str:
            from figmake.trace.source import cells_digest

            return cells_digest(Path(path))

        try:
            return self.memo.recall(["cells", os.path.splitext(path)[1], sha256_of(path)], digest)
        except FigmakeError:  # the run says what is wrong
            return "unreadable"

    def _program(self, name: str) -> str:
        from shutil import which

        return self.content(path)[:16] if (path := which(name)) else ABSENT

    def _folder(self, path: str) -> str:
        assets = self._root / self._assets
        ours = {assets.name} if Path(path) == assets.parent else set()
        return digest_of(sorted(set(os.listdir(path)) - LITTER - ours))

    def _glob(self, pattern: str) -> str:
        found = {relative(path, self._root).rpartition("../")[2] for path in self.matches(pattern)}
        return digest_of(sorted(found - {self._assets})) if found else ABSENT

    def _of_matches(self, measure: Callable[[str], object], pattern: str) -> str:
        paths = [path for path in self.matches(pattern) if Path(path) != self._root / self._assets]
        found = [(os.path.basename(path), measure(path)) for path in paths if os.path.exists(path)]
        return digest_of(found) if found else ABSENT

    def _tree(self, folder: str) -> str:
        os.stat(folder)
        files = filter(os.path.isfile, self.matches(os.path.join(glob.escape(folder), "**")))
        return digest_of([(Path(f).relative_to(folder).parts, self.content(f)) for f in files])

    def _database(self, path: str) -> str:
        """A digest of an SQLite file and its WAL, which holds committed rows until a checkpoint."""
        log = f"{path}-wal"
        pending = os.path.exists(log) and os.path.getsize(log)
        return digest_of([self.content(path), self.content(log) if pending else None])

    def _package(self, name: str) -> str:
        """A digest of the files of a package that was installed without metadata."""
        if not (place := self.libraries.place_of(name)):
            return ABSENT
        below = (top for top in os.walk(place) if os.path.basename(top[0]) != "__pycache__")
        files = sorted(os.path.join(top, file) for top, _, names in below for file in names)
        files = list(filter(os.path.isfile, files or [place]))
        return digest_of([(Path(f).relative_to(place).parts, self.content(f)) for f in files])

    def _variables(self, fragments: str) -> str:
        """A digest of the variables whose names hold one of the comma-separated fragments."""
        found = [
            (name, value)
            for name, value in sorted(self.environment.items())
            if any(_is_part(fragment, name.upper()) for fragment in fragments.split(","))
            and not _NOT_THE_USERS_VARIABLE.fullmatch(name)
        ]
        return self.slow_digest(repr(found), fragments) if found else ABSENT

    @cached_property
    def _fonts(self) -> dict[str, list[str]]:
        from figmake.trace.fonts import known_fonts

        with suppress(OSError, ValueError, KeyError):
            return known_fonts(self.memo, self.environment, self["library:matplotlib"])
        return {}


def _is_part(fragment: str, name: str) -> bool:
    """Whether a variable's name holds the fragment.

    Two capitals may be a unit in a label, so they count only as a whole word of the name.
    """
    return fragment in name if len(fragment) > 2 else fragment.strip("_") in name.split("_")


def _existence(path: str) -> str:
    if os.path.islink(path) and not is_scratch_link(path):
        return f"link {digest_of([os.readlink(path), os.path.exists(path)])}"
    return "folder" if stat.S_ISDIR(os.stat(path).st_mode) else "file"


def _has_crlf(path: str) -> bool:
    with open(path, "rb") as file:
        start = file.read(_SNIFFED_BYTES)
        return b"\0" not in start and b"\r\n" in start + file.readline(_LARGE_FILE)


def _sha256_with_lf(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while lines := file.readlines(1 << 20):
            digest.update(b"".join(lines).replace(b"\r\n", b"\n"))
    return digest.hexdigest()
