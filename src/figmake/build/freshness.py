"""Whether a step's record still verifies, and if not, why."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from figmake.build.lineage import Lineage
from figmake.build.reasons import describe
from figmake.project.config import Settings, Step
from figmake.project.discovery import EXPERIMENTS, SCENES
from figmake.project.files import LFS_ADVICE, digest_of, is_lfs_pointer
from figmake.project.layout import Project
from figmake.project.records import (
    PRIVATE,
    UNCOMMITTED,
    Inputs,
    Record,
    read_record,
)
from figmake.project.stored_arrays import array_files, committed_arrays
from figmake.run.task import result_fingerprint, start_of
from figmake.trace.fingerprints import ABSENT, CONTENT_KINDS, Fingerprints

# In place of the fingerprint of a file that the record's `outputs:STEP` input covers.
MADE = "made by a step"
# The settings that can change what a script produces. Alt text, budgets and the like cannot.
_SHAPING = (
    *("needs", "inputs", "outputs", "args", "threads"),
    *("command", "notebook", "folder", "in_place", "min_font_size"),
    *("formats", "retina", "poster_frame", "max_frames", "split"),
)
_DEFAULTS = Settings()


def settings_fingerprints(project: Project, step: Step) -> dict[str, str]:
    settings = step.settings
    chosen: dict[str, object] = {
        key: getattr(settings, key)
        for key in _SHAPING
        if getattr(settings, key) != getattr(_DEFAULTS, key)
    }
    chosen |= {f"params.{key}": value for key, value in settings.params.items()}
    if len(settings.params) > 1:  # a script may loop over them
        chosen["params"] = list(settings.params)
    chosen |= {f"themes.{theme}": project.config.themes[theme] for theme in settings.themes}
    if os.path.dirname(step.script) not in (SCENES, EXPERIMENTS):
        chosen["script"] = step.script  # it may have been a helper of the last one
    for name in settings.variants:
        chosen[f"variants.{name}"] = vars(
            replace(project.config.variants[name], embedded_fonts=False, min_dpi=None)
        )
    return {key: digest_of(value) for key, value in chosen.items()}


def private_group(key: str) -> str:
    """The key of the digest that covers a private input.

    A step's own caches and guessed inputs have digests of their own, since a clone may lack them.
    """
    kind = key.partition(":")[0]
    return {
        "cache": "private:caches",
        "updated": "private:caches",
        "guess": "private:guesses",
        "matches": "private:guesses",
    }.get(kind, "private:")


def private_digest(fingerprints: Fingerprints, step: str, keys: Iterable[str]) -> str:
    """One slow digest for many files, so that no guess at a secret can be tried quickly."""
    keys = sorted(keys)
    return fingerprints.slow_digest(
        digest_of([fingerprints[key] for key in keys]), digest_of([step, keys])
    )


class Freshness:
    """Checks steps' records against the project as it is at one moment."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.fingerprints = Fingerprints(project.root, project.config.assets)
        self._records: dict[str, Record | None] = {}

    def record(self, name: str) -> Record | None:
        if name not in self._records:
            self._records[name] = read_record(self.project, name)
        return self._records[name]

    @property
    def records(self) -> dict[str, Record]:
        return {name: record for name in self.project.steps if (record := self.record(name))}

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.project, self.records)

    def forget(self, name: str) -> None:
        """Drop what is remembered of a step whose record and outputs have just changed."""
        self._records.pop(name, None)
        vars(self).pop("lineage", None)
        self.fingerprints.forget_files()

    def forget_all(self) -> None:
        self._records.clear()
        self.forget("")

    def is_held(self, step: Step) -> bool:
        return step.settings.frozen and (self.project.records / f"{step.name}.json").exists()

    def reasons(self, step: Step) -> list[str]:
        """Why the step must run. Empty if it is fresh, or frozen."""
        return [] if self.is_held(step) and self.record(step.name) else self.changes(step)

    def changes(self, step: Step) -> list[str]:
        record = self.record(step.name)
        if record is None:
            is_there = (self.project.records / f"{step.name}.json").exists()
            return ["its record is damaged" if is_there else "never built"]
        reasons = [
            *self.changed_inputs(step, record).values(),
            *self.changed_outputs(step.name, record).values(),
        ]
        if not reasons and self.has_failed(step.name):
            reasons.append("its last run failed")
        return list(dict.fromkeys(reasons))

    def changed_inputs(self, step: Step, record: Record) -> dict[str, str]:
        """The inputs and settings that differ from the record, each with a reason in words."""
        now = settings_fingerprints(self.project, step)
        changed = {
            f"settings:{key}": f"`{key}` changed in {self.project.config.file}"
            for key in record.settings | now
            if record.settings.get(key) != now.get(key)
        }
        changed |= self._unverified(step, record.sources)
        if step.script and not any(
            f"{kind}:{step.script}" in record.inputs for kind in ("code", "cells", "file")
        ):
            changed["script:"] = f"{step.script} is new"
        if record.untracked:
            changed["untracked:"] = record.untracked
        if record.is_merged:
            changed["checksum:"] = "its record was merged from two runs"
        return changed | (
            dict(self._unverified(step, record.machine))
            if self.machine(step, record) is None
            else {}
        )

    def machine(self, step: Step, record: Record) -> Inputs | None:
        """Of the machines that gave this record's results, the one that is like this one."""
        machines = (record.machine, *record.other_machines)
        return next((one for one in machines if not any(self._unverified(step, one))), None)

    def changed_outputs(self, name: str, record: Record) -> dict[str, str]:
        """The missing or altered outputs, each with a reason, less git-ignored and shared ones."""
        files = {path: mark for path, mark in record.written.items() if mark != UNCOMMITTED}
        changed = [
            path
            for path, mark in files.items()
            if not self.fingerprints.verifies(f"file:{path}", mark)
            and not (record.is_migrated or self.lineage.is_shared(name, path))
        ]
        if changed:  # `.gitignore` may be newer than the record
            changed = sorted({*changed} - self.fingerprints.git.uncommitted(changed))
        changed += (
            self.project.output_name(file)
            for file, asset in record.assets.items()
            if not self.fingerprints.verifies(
                f"file:{self.project.output_name(file)}", asset.sha256
            )
        )
        return {path: f"{path} {self.fate_of(path)}" for path in changed}

    def fate_of(self, output: str) -> str:
        if is_lfs_pointer(self.project.root / output):
            return LFS_ADVICE
        return "was altered" if os.path.lexists(self.project.root / output) else "is missing"

    def lacks_arrays(self, name: str) -> bool:
        record = self.record(name) or Record()
        for path, digest in array_files(self.project, name, record).items():
            return self.fingerprints[f"file:{path}"] != digest
        return bool(record.arrays)

    def lacks_files(self, name: str) -> bool:
        """Whether any file that the step wrote is gone, or is not from the recorded run."""
        record = self.record(name) or Record()
        for path, mark in record.written.items():
            key = f"file:{path}"
            is_good = mark == UNCOMMITTED or self.fingerprints.verifies(key, mark)
            is_good = is_good or (record.is_migrated and self.fingerprints[key] != ABSENT)
            if not is_good and not self.lineage.is_shared(name, path):
                return True
        logs = (path for path in record.logs if self.fingerprints[f"exists:{path}"] == ABSENT)
        return not self.has_uncommitted(name) or any(
            self.lineage.is_read(name, log) for log in logs
        )

    def has_uncommitted(self, name: str) -> bool:
        """Whether the step's git-ignored files are the recorded ones, or known to be equivalent."""
        record = self.record(name) or Record()
        digest = self.uncommitted_digest(name, record.written)
        return digest == record.uncommitted or self.fingerprints.memo.knows(
            ["stands in", name, record.uncommitted, digest]
        )

    def uncommitted_digest(self, name: str, written: dict[str, str]) -> str | None:
        paths = [path for path, mark in written.items() if mark == UNCOMMITTED]
        keys = [f"file:{path}" for path in paths if not self.lineage.is_shared(name, path)]
        return private_digest(self.fingerprints, name, keys) if keys else None

    def lacks_own_results(self, name: str) -> bool:
        """Whether any of the step's arrays or written files is missing.

        This is for a step that is asked for by name, so an altered written file does not count.
        """
        written = (self.record(name) or Record()).written
        states = (self.fingerprints[f"exists:{path}"] for path in written)
        return self.lacks_arrays(name) or ABSENT in states

    def lacks_committed_results(self, name: str) -> bool:
        """Whether something that is to be committed is missing, although the step is not stale."""
        step, record = self.project.steps[name], self.record(name) or Record()
        if (
            step.settings.commit_arrays
            and committed_arrays(self.project, name) not in record.written
        ):
            return self.lacks_arrays(name)
        changed = self.changed_outputs(name, record) if self.is_held(step) else ()
        return any(self.fingerprints[f"exists:{path}"] == ABSENT for path in changed)

    def has_failed(self, name: str) -> bool:
        """Whether its last run failed although its record, this one, verified."""
        mark, record = self.project.failure_mark(name), self.record(name) or Record()
        return mark.exists() and mark.read_text() in ("", record.checksum)

    def fingerprint(self, step: Step, key: str) -> str:
        match key.split(":", 1):
            case ["random", _]:
                return digest_of(vars(start_of(self.project, step)))
            case ["colors", theme]:
                return digest_of(self.project.config.themes[theme])
            case ["result", name]:
                return result_fingerprint(record) if (record := self.record(name)) else ABSENT
            case ["outputs", name]:
                is_step = name in self.project.steps
                return (is_step and (self.record(name) or Record()).uncommitted) or ABSENT
        return self.fingerprints[key]

    def _unverified(self, step: Step, inputs: Inputs) -> Iterator[tuple[str, str]]:
        for key, before in inputs.items():
            if before in (PRIVATE, MADE):
                continue
            if key.startswith("private:"):
                keys = [
                    k for k, mark in inputs.items() if mark == PRIVATE and private_group(k) == key
                ]
                yield from self._unverified_private(step, keys, before)
            elif (now := self.fingerprint(step, key)) != before and not self._is_excused(
                key, before, now
            ):
                yield key, describe(self.project, self.fingerprints, key, before, now)

    def _is_excused(self, key: str, before: str, now: str) -> bool:
        kind, _, subject = key.partition(":")
        if kind in ("random", "colors", "result", "outputs"):
            return False
        if self.fingerprints.verifies(key, before):
            return True
        if now != ABSENT:
            return False
        # A clone lacks the outputs that git ignores, and the folders that hold nothing else.
        outputs = self.lineage.outputs_in(key) or self.lineage.outputs_below(subject)
        marks = {path: (self.record(step) or Record()).written.get(path) for step, path in outputs}
        if kind in ("cache", "guess", "matches"):  # `.gitignore` may be newer than the record
            return bool(self.fingerprints.git.uncommitted([subject]))
        if kind in CONTENT_KINDS:
            return before in marks.values() and bool(self.fingerprints.git.uncommitted([subject]))
        return UNCOMMITTED in marks.values()

    def _unverified_private(
        self, step: Step, keys: list[str], before: str
    ) -> Iterator[tuple[str, str]]:
        gone = [key for key in keys if self.fingerprints[key] == ABSENT]
        memo = self.fingerprints.memo
        if (
            gone
            and private_group(keys[0]) != "private:"
            and not memo.knows(["had", before])
            and gone == keys
        ):
            return
        sides = (self.fingerprints, self.fingerprints.committed)
        if not gone and any(private_digest(side, step.name, keys) == before for side in sides):
            memo.note(["had", before])
            return
        # The digest cannot tell which has changed, so the message goes by their times.
        since = _changed_at(self.project.records / f"{step.name}.json")
        paths = {key: self.fingerprints.paths(key.partition(":")[2]) for key in keys}
        newer = [key for key in keys if any(_changed_at(path) >= since for path in paths[key])]
        for key in gone or newer or keys:
            yield (
                key,
                describe(self.project, self.fingerprints, key, PRIVATE, self.fingerprints[key]),
            )


def _changed_at(path: os.PathLike[str]) -> int:
    return os.lstat(path).st_ctime_ns if os.path.lexists(path) else 0
