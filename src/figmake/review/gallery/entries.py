"""What the gallery says about each step."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from figmake.build.standing import Standing
from figmake.project.config import Step
from figmake.project.layout import Project
from figmake.project.records import Record, manifest_of, read_records
from figmake.publish.articles import find_pages
from figmake.publish.catalogue import Catalogue
from figmake.review.gallery.exhibits import Exhibit, exhibit_of
from figmake.trace.fingerprints import ABSENT
from figmake.trace.libraries import version_in
from figmake.typeset.formatting import TextTable, format_table, format_value

_INPUT_HEADINGS = {
    "code": "Files",
    "cells": "Files",
    "guess": "Files",
    "file": "Files",
    "database": "Files",
    "folder": "Listings",
    "glob": "Listings",
    "tree": "Folders",
    "exists": "Looks for",
    "env": "Variables",
    "library": "Libraries",
    "dependency": "Libraries",
}


class Notice(NamedTuple):
    tone: Literal["warn", "bad"]
    label: str
    details: str


def notice_of(standing: Standing) -> Notice:
    if standing.has_failed:
        return Notice("bad", "Failed when it last ran", standing.details)
    return Notice("warn", "Out of date", standing.details)


@dataclass(frozen=True)
class GalleryEntry:
    step: Step
    exhibits: list[Exhibit]
    values: dict[str, str]
    tables: dict[str, TextTable]
    inputs: dict[str, list[str]]  # by heading
    used_by: list[str]


def gallery_entries(project: Project) -> list[GalleryEntry]:
    """An entry for each step: the scenes by name, then the experiments."""
    records = read_records(project)
    catalogue = Catalogue(project, manifest_of(records))
    article = next(iter(find_pages(project, [])), None)
    exhibits, users = defaultdict(list), defaultdict(list)
    for picture in catalogue.pictures.values():
        exhibits[picture.scene].append(exhibit_of(project, catalogue, picture, article))
    steps = sorted(project.steps.values(), key=lambda step: (not step.is_scene, step.name))
    for step in steps:
        for need in step.settings.needs:
            users[need].append(step.name)
    return [
        _entry(step, records.get(step.name, Record()), exhibits[step.name], users[step.name])
        for step in steps
    ]


def _entry(step: Step, record: Record, exhibits: list[Exhibit], users: list[str]) -> GalleryEntry:
    return GalleryEntry(
        step,
        exhibits,
        {f"{step.name}.{name}": str(format_value(value)) for name, value in record.values.items()},
        {f"{step.name}.{name}": format_table(table) for name, table in record.tables.items()},
        _inputs(step, record),
        users,
    )


def _inputs(step: Step, record: Record) -> dict[str, list[str]]:
    inputs: dict[str, list[str]] = {heading: [] for heading in _INPUT_HEADINGS.values()}
    inputs["Files"] += filter(None, [step.script])
    for key, fingerprint in record.inputs.items():
        kind, _, subject = key.partition(":")
        # That a file or library is still missing matters to a build, but not to a reader.
        if kind in _INPUT_HEADINGS and fingerprint != ABSENT and subject != step.script:
            version = f" {version_in(fingerprint)}" if kind in ("library", "dependency") else ""
            inputs[_INPUT_HEADINGS[kind]].append(subject + version)
    inputs["Parameters"] = [f"{name}: {value}" for name, value in step.settings.params.items()]
    return {heading: subjects for heading, subjects in inputs.items() if subjects}
