"""Keep what is committed when a step gives the same again, so that git sees no change."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from figmake.build.freshness import Freshness
from figmake.compare.files import asset_difference, file_difference
from figmake.compare.values import same_value
from figmake.project.config import Step
from figmake.project.files import copy_atomically
from figmake.project.manifest import Table
from figmake.project.records import LIBRARY_KINDS, UNCOMMITTED, Inputs, Record
from figmake.trace.marks import EDITED, UNSURE

_MOST_OTHER_MACHINES = 3


@dataclass(frozen=True)
class Before:
    """A step as it was before it ran or was restored."""

    record: Record
    changed: Collection[str]  # the inputs that did not verify
    files: dict[str, str]  # the SHA-256 of the files that it had written, by path
    fetch: Callable[[str, Path], bool]  # copies the file with this SHA-256 out of the cache
    folder: Path  # for those copies

    def has_same_inputs(self, inputs: Inputs) -> bool:
        """Whether no input has changed but libraries, which make machines round differently."""
        is_edited = not {EDITED, UNSURE}.isdisjoint(inputs.values())
        return not is_edited and all(key.startswith(LIBRARY_KINDS) for key in self.changed)

    def place_for(self, path: str, digest: str) -> Path:
        (folder := self.folder / "before" / digest).mkdir(parents=True, exist_ok=True)
        return folder / Path(path).name

    def copy_of(self, path: str, digest: str) -> Path | None:
        copy = self.place_for(path, digest)
        return copy if copy.exists() or self.fetch(digest, copy) else None


def put_back_files(freshness: Freshness, before: Before, written: Collection[str]) -> None:
    """Restore the earlier version of each written file that differs from it only by rounding."""
    root = freshness.project.root
    for path in before.files.keys() & written:
        digest = before.files[path]
        # One that was set aside may have the line endings that git gave it.
        if (
            freshness.fingerprints[f"file:{path}"] != digest
            or before.place_for(path, digest).exists()
        ):
            old = before.copy_of(path, digest)
            if old and (root / path).is_file() and not file_difference(old, root / path):
                copy_atomically(old, (root / path).resolve())
    freshness.fingerprints.forget_files()


def with_committed_results(
    freshness: Freshness, step: Step, before: Before, new: Record, drafts: dict[str, Path]
) -> Record:
    """The new record, with the old results wherever they differ only by rounding.

    The inputs must be the same. `drafts` is changed to the old files of the assets that stay.
    """
    old, assets = before.record, dict(new.assets)
    for name in new.assets.keys() & old.assets.keys():
        was, now, path = old.assets[name], new.assets[name], freshness.project.output_name(name)
        if was.timeline and replace(now, timeline=was.timeline) == was:
            assets[name] = was
        elif was.sha256 != now.sha256 and was.problems == now.problems:
            kept = before.copy_of(path, was.sha256)
            if kept and not asset_difference(was, now, kept, drafts[name]):
                assets[name], drafts[name] = was, kept
    values = {
        name: old.values[name] if name in old.values and _same(old.values[name], value) else value
        for name, value in new.values.items()
    }
    tables = {name: _kept_table(old.tables.get(name), table) for name, table in new.tables.items()}
    is_rounding = new.rounded_arrays and new.rounded_arrays == old.rounded_arrays
    if new.uncommitted != old.uncommitted and [] != _uncommitted(old) == _uncommitted(new):
        is_like = new.rounded_uncommitted and new.rounded_uncommitted == old.rounded_uncommitted
        if is_like or not _has_readers(freshness, step.name):
            freshness.fingerprints.memo.note(
                ["stands in", step.name, old.uncommitted, new.uncommitted]
            )
            new = replace(
                new, uncommitted=old.uncommitted, rounded_uncommitted=old.rounded_uncommitted
            )
    return replace(
        new,
        assets=assets,
        values=values,
        tables=tables,
        arrays=old.arrays if is_rounding else new.arrays,
    )


def with_known_machines(before: Before, new: Record) -> Record:
    """The record with each machine that gave these results, listed once.

    Two machines then do not take turns in changing it in git.
    """
    old = before.record
    if _results(old) != _results(new) or (old.settings, old.sources) != (new.settings, new.sources):
        return new
    machines = [old.machine, *old.other_machines]
    if not before.changed and _essence(new.machine) in map(_essence, machines):
        return old
    others = [*new.other_machines, *(machines if before.changed else machines[1:])]
    distinct = [one for at, one in enumerate(others) if one not in [new.machine, *others[:at]]]
    return replace(new, other_machines=distinct[:_MOST_OTHER_MACHINES])


def _essence(machine: Inputs) -> Inputs:
    """A machine's inputs, less the packages that libraries load, which vary between machines."""
    return {key: mark for key, mark in machine.items() if not key.startswith("dependency:")}


def _results(record: Record) -> Record:
    return replace(
        record, checksum="", settings={}, inputs={}, other_machines=[], side_effects=False
    )


def _same(old: object, new: object) -> bool:
    """Whether two values differ only by rounding. An int is no float: it is formatted otherwise."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return _same([*old, *old.values()], [*new, *new.values()])
    return type(old) is type(new) and (
        same_value(old, new) if isinstance(old, float) and isinstance(new, float) else old == new
    )


def _kept_table(old: Table | None, new: Table) -> Table:
    if not old or old.columns != new.columns or len(old.rows) != len(new.rows):
        return new
    rows = [
        [was if _same(was, cell) else cell for was, cell in zip(*pair, strict=True)]
        for pair in zip(old.rows, new.rows, strict=True)
    ]
    return replace(new, rows=rows)


def _uncommitted(record: Record) -> list[str]:
    return [path for path, mark in record.written.items() if mark == UNCOMMITTED]


def _has_readers(freshness: Freshness, name: str) -> bool:
    return any(f"outputs:{name}" in record.inputs for record in freshness.records.values())
