"""A step's record: what went into its last good run, and what came out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from figmake.errors import FigmakeError
from figmake.project.discovery import step_name
from figmake.project.files import digest_of, stays_below
from figmake.project.layout import Project
from figmake.project.manifest import Asset, Manifest, Table, Value, parse_stored, serialise
from figmake.project.migration import migrated

FORMAT = 2
PRIVATE = "private"  # in place of a fingerprint: it is part of the step's `private:` input
UNCOMMITTED = "uncommitted"  # in place of a file's hash: it is part of the record's `uncommitted`
LIBRARY_KINDS = ("library:", "dependency:", "package:", "program:")
_MACHINE_KINDS = (*LIBRARY_KINDS, "env:", "variables:", "pythonpath:", "font:", "private:")

Inputs = dict[str, str]  # a fingerprint by "kind:subject"


@dataclass(frozen=True)
class Record:
    checksum: str = ""  # of `sources`, which a merge of two records by lines does not keep
    settings: dict[str, str] = field(default_factory=dict)  # a fingerprint by config key
    inputs: Inputs = field(default_factory=dict)
    other_machines: list[Inputs] = field(default_factory=list)  # that gave the same results
    untracked: str | None = None  # why `inputs` may be incomplete, so that it never verifies
    side_effects: bool = False  # it changes more than a cache could restore
    arrays: str | None = None  # the SHA-256 of the arrays that it stored
    rounded_arrays: str | None = None  # a digest of them that rounding does not change
    written: dict[str, str] = field(default_factory=dict)  # the SHA-256 of its other outputs
    uncommitted: str | None = None  # one slow digest of those that git ignores
    rounded_uncommitted: str | None = None  # another, which rounding in arrays does not change
    logs: list[str] = field(default_factory=list)  # what else it writes, in case a step reads it
    anchors: dict[str, str] = field(default_factory=dict)  # the cell of each unlabelled picture
    assets: dict[str, Asset] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)  # named without the step
    tables: dict[str, Table] = field(default_factory=dict)

    @property
    def machine(self) -> Inputs:
        """The inputs that two clones of one commit need not share."""
        return {key: mark for key, mark in self.inputs.items() if _is_of_machine(key, mark)}

    @property
    def sources(self) -> Inputs:
        return {key: mark for key, mark in self.inputs.items() if not _is_of_machine(key, mark)}

    @property
    def is_migrated(self) -> bool:
        return not self.checksum

    @property
    def is_merged(self) -> bool:
        return self.checksum not in ("", self.with_checksum().checksum)

    def with_checksum(self) -> "Record":
        return replace(self, checksum=digest_of([self.settings, self.sources]))

    def serialised(self) -> bytes:
        """The record as JSON, without empty fields, apart from `inputs` and the manifest's."""
        kept = ("inputs", "assets", "values", "tables")
        return serialise({k: v for k, v in vars(self).items() if v or k in kept}, FORMAT)


def _is_of_machine(key: str, mark: str) -> bool:
    return mark == PRIVATE or key.startswith(_MACHINE_KINDS) or ":.../" in key


def parse_record(project: Project, content: bytes, name: str) -> Record | None:
    """The record in `content`, or None if it is damaged, as a merge conflict leaves it."""
    try:
        data: dict[str, Any] = migrated(parse_stored(content, f"The record of {name}", FORMAT))
        record = Record(**(data | vars(Manifest.from_data(data))))
        is_sound = all(map(stays_below, record.written)) and all(
            map(project.may_have_asset, record.assets)
        )
        return record if is_sound else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def read_record(project: Project, name: str) -> Record | None:
    try:
        with open(f"{project.records}/{name}.json", "rb") as file:
            return parse_record(project, file.read(), name)
    except FileNotFoundError:
        return None


def recorded_names(project: Project) -> list[str]:
    """Every name that has a record, removed steps included."""
    files = sorted(os.listdir(project.records)) if project.records.is_dir() else []
    return [step_name(file) for file in files if file.endswith(".json")]


def read_records(project: Project) -> dict[str, Record]:
    return {name: record for name in project.steps if (record := read_record(project, name))}


def manifest_of(records: Mapping[str, Record]) -> Manifest:
    manifest = Manifest()
    for name, record in sorted(records.items()):
        for file, asset in record.assets.items():
            if file in manifest.assets:
                raise name_clash(file.lstrip("./"), manifest.assets[file].scene, name)
            manifest.assets[file] = replace(asset, timeline="") if asset.timeline else asset
        manifest.values.update({f"{name}.{key}": value for key, value in record.values.items()})
        manifest.tables.update({f"{name}.{key}": table for key, table in record.tables.items()})
    return manifest


def name_clash(path: str, first: str, second: str) -> FigmakeError:
    return FigmakeError(
        f"the scenes '{first}' and '{second}' both write {path}. "
        "Give one of the two files another name."
    )
