"""The logs of all of a run's processes, as one."""

import os
from collections import defaultdict
from pathlib import Path

from figmake.capture.journal import read_entries
from figmake.trace.scope import Scope
from figmake.trace.trace import How, Read


class Events:
    """What a run's processes read, wrote and loaded.

    `replaced` is the part of `written` that holds nothing from before the run.
    """

    def __init__(self, folder: Path, scope: Scope) -> None:
        self.reads: dict[str, Read] = {}  # the first of each key
        self.ways: dict[str, set[How]] = defaultdict(set)  # in which each path was read
        self.code: dict[str, tuple[str, bytes]] = {}  # the path and source, by key
        self.written: set[str] = set()
        self.replaced: set[str] = set()
        self.optional_packages: dict[str, bool] = {}  # has every package that was loaded
        self.inputs: dict[str, str] = {}  # whose fingerprints only the script knew
        self._subjects: dict[str, set[str]] = defaultdict(set)
        self._cleared: tuple[str, ...] = ()
        for entry in read_entries(folder):
            match entry:
                case ("ignored", ignored):
                    scope.ignore(ignored)
                case ("read", read) if not scope.is_ignored(read.path):
                    self._add(read)
                case ("code", key, path, source):
                    if not self._holds_nothing_old(path) and not scope.is_ignored(path):
                        self.code.setdefault(key, (path, source))
                case ("wrote", path, appending):
                    self.written.add(path)
                    self.replaced.update(() if appending else [path])
                case ("cleared", path):
                    self._cleared += (os.path.join(path, ""),)
                    self._subjects["cleared"].add(path)
                case ("resumed", script, signatures):
                    self._resume(script, signatures)
                case ("package", name, is_optional):
                    self.optional_packages[name] = (
                        self.optional_packages.get(name, True) and is_optional
                    )
                case ("known", key, fingerprint):
                    self.inputs[key] = fingerprint
                case (kind, *subject):
                    self._subjects[kind].update(subject or [""])

    def __getitem__(self, kind: str) -> set[str]:
        """The subjects of the entries of any other kind. Empty if there was none."""
        return self._subjects[kind]

    def is_own(self, path: str) -> bool:
        return path in self.written or os.path.join(path, "").startswith(self._cleared)

    def _resume(self, script: str, signatures: dict[str, object]) -> None:
        """Forget the old script, whose edit is logged next, and renew the reads' signatures."""
        self.code = {
            key: one for key, one in self.code.items() if os.path.realpath(one[0]) != script
        }
        self.reads = {
            key: read._replace(signature=signatures[read.path])
            for key, read in self.reads.items()
            if not key.startswith("cells:")
        }

    def _holds_nothing_old(self, path: str) -> bool:
        return path in self.replaced or os.path.join(path, "").startswith(self._cleared)

    def _add(self, read: Read) -> None:
        if read.key.startswith("folder:") and not os.path.join(read.path, "").startswith(
            self._cleared
        ):
            self.reads.setdefault(read.key, read)
        elif self._holds_nothing_old(read.path):
            return
        self.reads.setdefault(read.key, read)
        if not read.key.startswith("exists:") or read.how == "probed":
            self.ways[read.path].add(read.how)
