"""Make a record fit to commit: the same in every clone, and with nothing private in it.

Private is what git ignores, what lies outside the repository, and hidden files such as `.env`.
The content of those goes into one slow digest. Their names are concealed, apart from the names
that committed code or settings spell out.
"""

import glob
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from figmake.build.freshness import MADE, Freshness, private_digest, private_group
from figmake.project.concealing import conceal
from figmake.project.config import Step
from figmake.project.discovery import CONFIG_FILES
from figmake.project.files import digest_of
from figmake.project.records import PRIVATE, UNCOMMITTED, Inputs, Record
from figmake.trace.fingerprints import (
    ABSENT,
    ANY_ANCESTOR,
    CONTENT_KINDS,
    PATH_KINDS,
    PATTERN_KINDS,
)
from figmake.trace.marks import EDITED, OWN, UNSURE

_PUBLIC_FILES = (*CONFIG_FILES, ".gitignore")
_HARMLESS = (ABSENT, "file", "folder", EDITED, UNSURE)
_UNLISTABLE = "it reads from a private folder that cannot be listed"


def seal(freshness: Freshness, step: Step, record: Record) -> Record:
    """The record made fit to commit. `OWN` inputs and written files are hashed as they are now."""
    return _Sealer(freshness, step, record).sealed()


class _Sealer:
    def __init__(self, freshness: Freshness, step: Step, record: Record) -> None:
        self._freshness, self._step, self._record = freshness, step, record
        self._now = freshness.fingerprints
        self._inputs: Inputs = {}
        self._untracked = record.untracked
        keys = (key.partition(":") for key in record.inputs)
        subjects = [subject for kind, _, subject in keys if kind in PATH_KINDS]
        paths = {
            start for path in [*subjects, *record.written, *record.logs] for start in _starts(path)
        }
        outside = {path for path in paths if path.startswith(ANY_ANCESTOR)}
        self._uncommitted = outside | self._now.git.uncommitted(paths - outside)

    def sealed(self) -> Record:
        name = self._step.name
        for key, mark in self._record.inputs.items():
            kind, _, subject = key.partition(":")
            if kind in PATH_KINDS:
                self._add(kind, subject, mark)
            elif kind not in ("private", "outputs"):
                self._inputs[key] = mark
        private = [key for key, mark in self._inputs.items() if mark == PRIVATE]
        for group in set(map(private_group, private)):
            keys = [key for key in private if private_group(key) == group]
            self._inputs[group] = private_digest(self._now.committed, name, keys)
            self._now.memo.note(["had", self._inputs[group]])
        written = {
            self._public_form(path): UNCOMMITTED
            if self._is_private(path)
            else self._now.committed[f"file:{path}"]
            for path in self._record.written
            if self._now[f"file:{path}"] != ABSENT
        }
        return replace(
            self._record,
            inputs=dict(sorted(self._inputs.items())),
            untracked=self._untracked,
            written=dict(sorted(written.items())),
            uncommitted=self._freshness.uncommitted_digest(name, written),
            rounded_uncommitted=self._rounded_uncommitted(),
            logs=sorted(map(self._public_form, self._record.logs)),
        ).with_checksum()

    def _rounded_uncommitted(self) -> str | None:
        root, paths = (
            self._freshness.project.root,
            sorted(filter(self._is_private, self._record.written)),
        )
        if not any(path.endswith((".npy", ".npz")) for path in paths):
            return None
        from figmake.compare.files import rounded_arrays_in

        states = [rounded_arrays_in(root / path) or self._now[f"file:{path}"] for path in paths]
        return self._now.slow_digest(digest_of(states), self._step.name)

    def _holds_private_files(self, folder: str) -> bool:
        files = self._now.matches(
            os.path.join(glob.escape(str(self._freshness.project.root / folder)), "**")
        )
        return any(map(self._is_private, files)) or bool(self._now.git.uncommitted(files))

    def _add(self, kind: str, subject: str, traced: str) -> None:
        now = self._now[f"{kind}:{subject}"]
        if kind == "cache" and now == ABSENT:  # a figure that has been collected
            return
        key = f"{kind}:{self._public_form(subject, is_pattern=kind in PATTERN_KINDS)}"
        mark = (
            self._now.committed[key]
            if traced in (now, OWN)
            else UNSURE
            if traced == UNSURE
            else EDITED
        )
        if mark == ABSENT and now != ABSENT:
            self._untracked = self._untracked or _UNLISTABLE
        may_be_made = kind not in (*CONTENT_KINDS, "exists") or self._is_private(subject)
        if may_be_made and self._depend_on_makers(key):
            mark = MADE if kind in CONTENT_KINDS and mark not in _HARMLESS else mark
        elif mark not in _HARMLESS and (
            kind in ("times", "signatures")
            or self._is_private(subject)
            or (kind == "tree" and self._holds_private_files(subject))
        ):
            mark = PRIVATE
        if self._inputs.get(key) != EDITED:
            self._inputs[key] = mark

    def _depend_on_makers(self, key: str) -> bool:
        """Depend on the records of the steps whose git-ignored outputs this input covers."""
        freshness = self._freshness
        makers = {
            maker
            for maker, path in freshness.lineage.outputs_in(key)
            if maker != self._step.name
            and (freshness.record(maker) or Record()).written.get(path) == UNCOMMITTED
            and not freshness.lineage.is_shared(maker, path)
        }
        for maker in makers:
            if (name := f"outputs:{maker}") not in self._inputs:
                is_outdated = freshness.lacks_files(maker)
                self._inputs[name] = (
                    EDITED if is_outdated else freshness.fingerprint(self._step, name)
                )
        return bool(makers) and not key.startswith(("times:", "signatures:"))

    def _is_private(self, path: str) -> bool:
        is_hidden = re.search(r"(^|/)\.\w[^/]*$", path)
        return path in self._uncommitted or bool(is_hidden)

    def _public_form(self, path: str, *, is_pattern: bool = False) -> str:
        def public(start: str) -> str:
            name = start.rpartition("/")[2]
            if start not in self._uncommitted or self._is_spelt(name):
                return name
            return "*" if is_pattern and glob.has_magic(name) else conceal(name)

        return "/".join(map(public, _starts(path)))

    def _is_spelt(self, name: str) -> bool:
        stem = re.sub(r"\.[A-Za-z]\w{0,6}$", "", name)  # a suffix gives nothing away
        pieces = [piece for piece in stem.split("*") if piece] if "*" in name else [stem or name]
        return name in ("__init__.py", "matplotlibrc") or all(
            piece in self._public_words
            or (("*" in name or not piece.isidentifier()) and self._is_phrase(piece))
            for piece in pieces
        )

    def _is_phrase(self, text: str) -> bool:
        return text in self._public_text and bool(
            re.search(
                rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
                if text[-1].isalnum()
                else re.escape(text),
                self._public_text,
            )
        )

    @cached_property
    def _public_words(self) -> set[str]:
        return set(re.findall(r"\w+", self._public_text))

    @cached_property
    def _public_text(self) -> str:
        code = [
            key.partition(":")[2]
            for key in self._record.inputs
            if key.startswith(("code:", "cells:"))
        ]
        texts = []
        for path in [*_PUBLIC_FILES, *(path for path in code if not self._is_private(path))]:
            with suppress(OSError):
                texts.append((self._freshness.project.root / path).read_text("utf-8", "replace"))
        return "\n".join(texts)


def _starts(path: str) -> Iterable[str]:
    """The prefixes of a path, such as a, a/b and a/b/c."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
