"""Guess the files that a step read or wrote outside Python, from the names that it spells out."""

import glob
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from figmake.project.concealing import canonical
from figmake.trace.fingerprints import ABSENT
from figmake.trace.ledger import Ledger, matching
from figmake.trace.marks import EDITED, OWN, UNSURE
from figmake.trace.resolving import Resolver
from figmake.trace.spellings import quoted_in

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

    @property
    def words_in_files(self) -> set[str]:
        return self._resolver.words_in_files

    def add(self) -> None:
        self._add_read_back()
        files = [file for pattern in sorted({*self._patterns()}) for file in self._guess(pattern)]
        for pattern in self._with_other_suffixes(
            [*files, *self._events.ways, *self._events.written]
        ):
            files += self._guess(pattern)
        files += filter(self._may_name_files, sorted(self._read - self._events.written))
        followed = set()
        for file in files:
            if file not in followed and not file.endswith(_NAMES_NO_DATA):
                followed.add(file)
                for pattern in self._resolver.named_in(file):
                    files += self._guess(pattern)
        self._add_writes_in_folders()

    def _with_other_suffixes(self, paths: list[str]) -> set[str]:
        """Patterns for files that `Path.with_suffix` may give, with a suffix from the code."""
        suffixes = [word for word in self._ledger.clues.texts if re.fullmatch(r"\.\w{1,9}", word)]
        paths = (
            [*paths, *(path for one in self._listings() for path in glob.glob(one))]
            if suffixes
            else []
        )
        others = (os.path.splitext(path)[0] + suffix for path in paths for suffix in suffixes)
        return {glob.escape(path) for path in others if os.path.isfile(path)}

    def _add_writes_in_folders(self) -> None:
        """Count changed files as written if the script names their folder, or renamed it there."""
        ledger, events = self._ledger, self._events
        moved = tuple(os.path.join(path, "") for path in events["moved"])
        spelt = tuple(
            os.path.join(path, "") for path in self._resolver.folders_named(ledger.clues.words)
        )
        for path in ledger.changed_files:
            if path.startswith(moved):
                ledger.written.add(path)
            elif (
                path.startswith(spelt)
                and path not in self._opened
                and not self._hints.is_anothers(path)
            ):
                self._add_write(path)

    def add_missing(self) -> None:
        """After a failure, depend on the file names in the code: another step may write one yet."""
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
        named.discard(sys.executable)  # each author's own, though it may be in the project
        yield from map(glob.escape, filter(os.path.isfile, named | styles))
        # What it lists and does not open, compiled code may.
        yield from (one for one in self._listings() if not matching(self._opened, one))
        texts = self._ledger.clues.texts  # a plain word such as "data" is more often a label
        is_path = re.compile(r"\S*\w(/|\.\w+$)\S*").fullmatch
        starts = {text.partition("*")[0] for text in texts if "*" in text}
        names = [
            *filter(is_path, texts - starts),
            *(name for text in texts for name in quoted_in(text)),
        ]
        for folder in self._resolver.folders_named(names):
            if self._ledger.scope.is_inside(folder) and not self._ledger.clues.may_write(folder):
                yield os.path.join(glob.escape(folder), "**")

    def _listings(self) -> Iterator[str]:
        for key, path, how, *_ in self._events.reads.values():
            if how == "opened" and key.startswith("glob:"):
                yield path
            elif how == "opened" and key.startswith("folder:") and path not in self._homes:
                yield os.path.join(glob.escape(path), "*")

    def _may_name_files(self, path: str) -> bool:
        return "compiled" in self._events.ways[path] or os.path.getsize(path) < _SETTINGS_FILE_BYTES

    def _guess(self, pattern: str) -> list[str]:
        """Add the matches of a pattern as inputs, or as writes if changed. Returns those read."""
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
        files = [path for path in files if path not in changed and ledger.is_output(path)]
        if len(files) > _MOST_FILES or sum(map(os.path.getsize, files)) > _MOST_BYTES:
            if not changed:
                ledger.add("signatures", pattern)
            return []
        if files and not changed and "*" in pattern.replace("[*]", ""):
            ledger.add("matches", pattern)
        for path in files:
            ledger.add({".py": "code", ".ipynb": "cells"}.get(Path(path).suffix, "guess"), path)
        return files

    def _add_read_back(self) -> None:
        """Turn into outputs the files that a program or compiled code wrote and the script read."""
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
        """Classify a changed file that the code spells out, which the step or anyone else wrote."""
        ledger, subject = self._ledger, self._ledger.subject(path)
        if path in self._hints.outputs or not ledger.is_output(path):
            return
        looked = [ledger.inputs.pop(f"{kind}:{subject}", None) for kind in ("exists", "file")]
        was_updated = canonical(subject) in self._updated_before
        is_known = canonical(subject) in self._written_before and not was_updated
        if not is_known and self._hints.is_anothers(path):
            ledger.inputs[f"file:{subject}"] = EDITED
        elif is_known or self._hints.census.is_new(path) or ledger.clues.may_write(path):
            ledger.written.add(path)
            if ABSENT in looked or not (is_known or ledger.clues.may_write(path)):
                ledger.inputs[f"cache:{subject}"] = OWN
        elif was_updated or self._events["program"]:  # it may be data that is changed in place
            ledger.written.add(path)
            ledger.inputs[f"updated:{subject}"] = OWN
        else:
            ledger.inputs[f"updated:{subject}"] = UNSURE
