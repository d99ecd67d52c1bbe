"""Keep records and caches in step with the project, for the steps that do not run."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from figmake.build.assets import Assets
from figmake.build.freshness import MADE, Freshness
from figmake.cache.results import ResultCache
from figmake.project.config import Step
from figmake.project.files import digest_of, signature_of
from figmake.project.layout import repository_of
from figmake.project.records import PRIVATE, UNCOMMITTED, Record
from figmake.project.stored_arrays import array_files, committed_arrays
from figmake.trace.fingerprints import ABSENT, CONTENT_KINDS, PATH_KINDS
from figmake.trace.marks import OWN


def keep_up(freshness: Freshness) -> None:
    """Migrate and reseal records, commit arrays, and fill and trim the caches."""
    project, cache = freshness.project, ResultCache(freshness.project)
    stamp = project.cache / "upkeep"
    if project.is_trial or (stamp.exists() and stamp.read_text() == _state(freshness, cache)):
        return
    from figmake.build.caching import cache_step
    from figmake.build.delivery import with_arrays_as_configured

    is_done, outdated = True, _outdated(freshness)
    for name, record in freshness.records.items():
        step, amended = project.steps[name], record
        if name in outdated:
            amended = _resealed(freshness, step, record) or record
            is_done = is_done and amended is not record
        if (
            step.settings.commit_arrays != (committed_arrays(project, name) in record.written)
            and not amended.is_migrated
        ):
            amended = with_arrays_as_configured(freshness, step, amended)
        if amended != record:
            Assets(project).replace_record(name, amended)
            freshness.forget(name)
    for name in project.steps:
        cache_step(freshness, cache, name)
    cache.trim()
    _drop_unused_arrays(freshness)
    project.cache_folder(".")
    stamp.write_text(_state(freshness, cache) if is_done else "")


def _state(freshness: Freshness, cache: ResultCache) -> str:
    """A digest that changes whenever `keep_up` may have something to do."""
    project, top = freshness.project, repository_of(freshness.project.root)
    folders = {
        os.path.dirname(path) for r in freshness.records.values() for path in _public_files(r)
    }
    folders = {str(up) for folder in {"", *folders} for up in (project.root / folder / "_").parents}
    rules = [
        top / ".git" / "info" / "exclude",
        *(Path(folder, ".gitignore") for folder in sorted(folders)),
    ]
    return digest_of(
        [
            [
                *map(
                    signature_of,
                    [*rules, *(project.records / f"{name}.json" for name in project.steps)],
                )
            ],
            [(store.folder, store.limit, store.folder.exists()) for store in cache.stores],
            [name for name, step in project.steps.items() if step.settings.commit_arrays],
        ]
    )


def _public_files(record: Record) -> list[str]:
    """The files whose plain hashes the record holds."""
    keys = (
        key.partition(":")
        for key, mark in record.inputs.items()
        if mark not in (ABSENT, PRIVATE, MADE)
    )
    read = [subject for kind, _, subject in keys if kind in CONTENT_KINDS]
    return read + [path for path, mark in record.written.items() if mark != UNCOMMITTED]


def _outdated(freshness: Freshness) -> set[str]:
    """The steps whose records would now be sealed in another way."""
    files = {name: _public_files(record) for name, record in freshness.records.items()}
    ignored = freshness.fingerprints.git.uncommitted(
        {path for paths in files.values() for path in paths}
    )
    return {
        name
        for name, record in freshness.records.items()
        if record.is_migrated
        or not ignored.isdisjoint(files[name])
        or any(
            maker != name
            and not freshness.lineage.is_shared(maker, path)
            and (freshness.record(maker) or Record()).written.get(path) == UNCOMMITTED
            for key, mark in record.inputs.items()
            if mark == PRIVATE and key.startswith("file:")
            for maker, path in freshness.lineage.outputs_in(key)
        )
    }


def _resealed(freshness: Freshness, step: Step, record: Record) -> Record | None:
    """The record sealed anew, or None unless all that it read and wrote is here unchanged."""
    from figmake.build.sealing import seal

    makers = freshness.lineage.makers(step.name)
    if freshness.changes(step) or any(map(freshness.lacks_files, [step.name, *makers])):
        return None
    now, inputs = freshness.fingerprints, {}
    for key, mark in (record.sources | (freshness.machine(step, record) or {})).items():
        kind, _, subject = key.partition(":")
        if record.is_migrated and kind == "file" and subject.endswith(".py") and mark != ABSENT:
            kind = "code"
        if kind in PATH_KINDS:
            inputs[f"{kind}:{subject}"] = OWN
        else:
            inputs[key] = mark
    written = [real for path in record.written for _, real in now.places(path)]
    return seal(
        freshness,
        step,
        replace(record, inputs=inputs, other_machines=[], written=dict.fromkeys(written, "")),
    )


def _drop_unused_arrays(freshness: Freshness) -> None:
    """Delete the stored arrays that no record uses. The result cache has the earlier ones."""
    project = freshness.project
    used = {
        path
        for name, record in freshness.records.items()
        for path in array_files(project, name, record)
    }
    with suppress(FileNotFoundError):
        for path in {*(project.cache / "arrays").iterdir()} - used:
            path.unlink()
