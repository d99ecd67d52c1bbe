"""A run's inputs and outputs, while they are being worked out."""

import fnmatch
import glob
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from figmake.project.files import is_log_name
from figmake.project.records import Inputs, Record
from figmake.trace.census import Census
from figmake.trace.clues import Clues
from figmake.trace.events import Events
from figmake.trace.fingerprints import LITTER, PATTERN_KINDS, Fingerprints
from figmake.trace.marks import OWN
from figmake.trace.scope import Scope

LISTINGS = ("folder", "tree", *PATTERN_KINDS)


@dataclass(frozen=True)
class Hints:
    """What is known of a run beside its logs. Paths are absolute."""

    assets: str  # below the root
    script: str
    texts: list[str]  # its arguments and parameters
    packages: list[str]  # that count although it may not name them
    outputs: list[str]  # declared, and written
    generated: Collection[str]  # by figmake
    before: Record
    census: Census
    is_anothers: Callable[[str], bool]  # whether another step has written this file


class Ledger:
    """The inputs and written files found so far for one run.

    `written` may also hold logs and files that are gone again, which `is_output` rejects.
    """

    def __init__(self, root: Path, folder: Path, hints: Hints) -> None:
        self.hints = hints
        self.scope = Scope(root, hints.assets)
        self.events = Events(folder, self.scope)
        self.now = Fingerprints(root, hints.assets)
        self.clues = Clues(self.events, self.now, hints.texts)
        self.inputs: Inputs = dict(self.events.inputs)
        self.written = self.events.replaced | set(hints.outputs)

    @cached_property
    def changed_files(self) -> list[str]:
        """The project's files that anyone changed during the run, apart from assets and logs."""
        changed = self.hints.census.changed_files(apart_from=str(self.scope.assets))
        return [
            path for path in changed if self.is_output(path) and path not in self.hints.generated
        ]

    def add(self, kind: str, path: str) -> None:
        """Add a path as an input, with the fingerprint that it has now."""
        if not (self.scope.is_ignored(path) or self.scope.is_of_system(path)):
            key = f"{kind}:{self.subject(path)}"
            is_own = kind in LISTINGS and self.own_entries(kind, path)
            if kind == "guess" and f"file:{self.subject(path)}" in self.inputs:
                return
            self.inputs.setdefault(key, OWN if is_own else self.now[key])

    def subject(self, path: str) -> str:
        """The name in a record of a path for which we did not see how the script spelt it."""
        if self.scope.is_inside(path):
            return self.scope.subject(path)
        words = self.clues.words
        is_absolute = any(len(word) > 1 and path.startswith(word) for word in words)
        is_relative = not is_absolute and any(word.startswith("..") for word in words)
        return self.scope.subject(path, is_relative=is_relative)

    def own_entries(self, kind: str, path: str) -> list[str]:
        """What the script wrote or removed that this listing may hold."""
        pattern = path if kind in PATTERN_KINDS else os.path.join(glob.escape(path), "*")
        entries = matching(self.events.written, pattern)
        entries = [one for one in entries if kind != "folder" or os.path.dirname(one) == path]
        return entries + [path] * (path in self.events.written)

    def is_output(self, path: str) -> bool:
        if self.scope.is_ignored(path) or not os.path.isfile(path):
            return False
        name = self.scope.subject(path) if self.scope.is_inside(path) else os.path.basename(path)
        is_log = is_log_name(name) or path in self.events["logs"]
        return not is_log and LITTER.isdisjoint(name.split("/"))


def matching(paths: Collection[str], pattern: str) -> list[str]:
    """The paths that match a glob pattern, and perhaps more, since * matches across folders."""
    return fnmatch.filter(paths, pattern.replace("**" + os.sep, "*"))
