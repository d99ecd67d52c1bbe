"""The files that a step may have read or written where we cannot see: all that it spells out."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from figmake.project.concealing import canonical
from figmake.trace.ledger import Ledger, matching
from figmake.trace.marks import EDITED, OWN, UNSURE
from figmake.trace.resolving import Resolver

# A guess at more than this is followed by the files' times and sizes, not by their content.
_MOST_FILES = 2_000
_MOST_BYTES = 1 << 30
_SETTINGS_FILE_BYTES = 64 << 10
_NAMES_NO_DATA = (".py", ".ipynb", ".md", ".mplstyle", "matplotlibrc")


class Unseen:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._events, self._hints = ledger, ledger.events, ledger.hints
        events, root, before = ledger.events, ledger.scope.root, ledger.hints.before
        read = {path for path, ways in events.ways.items() if ways - {"measured", "probed"}}
        self._read = set(filter(os.path.isfile, read))
        self._opened = self._read | events.written | {path for path, _ in events.code.values()}
        self._homes = [
            str(up) for up in Path(self._hints.script).parents if up.is_relative_to(root)
        ]
        self._resolver = Resolver(
            ledger.scope, [*events["working_folder"], *self._homes], self._opened
        )
        self._written_before = set(map(canonical, before.written))
        self._updated_before = {
            canonical(key[8:]) for key in before.inputs if key.startswith("updated:")
        }

    def add(self) -> None:
        self._add_read_back()
        files = [file for pattern in sorted({*self._patterns()}) for file in self._guess(pattern)]
        files += filter(self._may_name_files, sorted(self._read - self._events.written))
        followed = set()
        for file in files:
            if file not in followed and not file.endswith(_NAMES_NO_DATA):
                followed.add(file)
                for named in self._resolver.named_in(file):
                    files += self._guess(glob.escape(named))

    def add_missing(self) -> None:
        """After a failure: another step may be about to write what this one did not find."""
        scope = self._ledger.scope
        for word in self._ledger.clues.words:
            if re.search(r"[\w*]\.[A-Za-z]\w*$", word) and "**" not in word and word[0] not in "*/":
                self._ledger.add("glob", scope.locate(os.path.join(scope.root, word)))

    def _patterns(self) -> Iterator[str]:
        events, words = self._events, self._ledger.clues.words
        yield from self._resolver.spelt_in(words, events["working_folder"])
        styles = {path for path in events["style"] if Path(path).stem in words}
        is_inside = self._ledger.scope.is_inside
        named = {
            path for path in events["named"] if is_inside(path) or not os.access(path, os.X_OK)
        }
        yield from map(glob.escape, filter(os.path.isfile, named | styles))
        for key, path, how, *_ in events.reads.values():  # what it lists and does not open
            is_folder = key.startswith("folder:") and path not in self._homes
            if (is_folder or key.startswith("glob:")) and how == "opened":
                pattern = os.path.join(glob.escape(path), "*") if is_folder else path
                yield from () if matching(self._opened, pattern) else [pattern]

    def _may_name_files(self, path: str) -> bool:
        return "compiled" in self._events.ways[path] or os.path.getsize(path) < _SETTINGS_FILE_BYTES

    def _guess(self, pattern: str) -> list[str]:
        """Returns the files that are taken to have been read."""
        ledger = self._ledger
        records = os.path.join(ledger.scope.assets, ".records", "")
        files = [
            path
            for path in map(ledger.scope.locate, ledger.now.matches(pattern))
            if os.path.isfile(path) and path not in self._opened
            if path not in self._hints.generated and not path.startswith(records)
        ]
        changed = set(filter(self._hints.census.has_changed, files))
        for path in changed:
            self._add_write(path)
        files = [path for path in files if path not in changed]
        if len(files) > _MOST_FILES or sum(map(os.path.getsize, files)) > _MOST_BYTES:
            if not changed:
                ledger.add("signatures", pattern)
            return []
        if files and not changed and "*" in pattern.replace("[*]", ""):
            ledger.add("glob", pattern)
        for path in files:
            ledger.add({".py": "code", ".ipynb": "cells"}.get(Path(path).suffix, "file"), path)
        return files

    def _add_read_back(self) -> None:
        """What a program or compiled code wrote, and the script then read, is an output."""
        ledger, hints = self._ledger, self._hints
        for key, (_, path, *_) in self._events.reads.items():
            is_steady = key.startswith("file:") and ledger.inputs.get(key, OWN) not in (EDITED, OWN)
            if (
                is_steady
                and ledger.scope.is_inside(path)
                and ledger.is_output(path)
                and hints.census.has_changed(path)
            ):
                is_known = path in hints.outputs or canonical(key[5:]) in self._written_before
                is_made = is_known or path in self._events["named"] or hints.census.is_new(path)
                if is_made and not hints.is_anothers(path):
                    del ledger.inputs[key]
                    self._add_write(path)

    def _add_write(self, path: str) -> None:
        """A file that the code spells out has changed. The step may have done it, or anyone."""
        ledger, subject = self._ledger, self._ledger.subject(path)
        if path in self._hints.outputs or not ledger.is_output(path):
            return
        for kind in ("exists", "file"):
            ledger.inputs.pop(f"{kind}:{subject}", None)
        if canonical(subject) in self._written_before:
            ledger.written.add(path)
        elif self._hints.is_anothers(path):
            ledger.inputs[f"file:{subject}"] = EDITED
        elif self._hints.census.is_new(path):
            ledger.written.add(path)
            ledger.inputs[f"cache:{subject}"] = OWN
        else:
            is_sure = self._events["program"] or canonical(subject) in self._updated_before
            ledger.inputs[f"updated:{subject}"] = OWN if is_sure else UNSURE
