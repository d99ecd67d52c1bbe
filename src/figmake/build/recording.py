"""One record for a step's runs in all its themes."""

import re

from figmake.build.freshness import Freshness, settings_fingerprints
from figmake.build.runs import Run
from figmake.build.settling import Before
from figmake.errors import FigmakeError
from figmake.project.concealing import canonical
from figmake.project.config import Step
from figmake.project.files import LFS_ADVICE, is_lfs_pointer
from figmake.project.records import Inputs, Record
from figmake.trace.fingerprints import CONTENT_KINDS, Fingerprints
from figmake.trace.marks import EDITED, OWN


def record_of(freshness: Freshness, step: Step, runs: list[Run], before: Before | None) -> Record:
    """The unsealed record of a step's runs. Values and written files come from the first run."""
    main = runs[0]
    assets = {name: asset for run in runs for name, asset in run.assets.items()}
    inputs: Inputs = {}
    for run in reversed(runs):
        for key, mark in run.findings.inputs.items():
            earlier = inputs.get(key, mark)
            inputs[key] = mark if earlier == mark else OWN if OWN in (earlier, mark) else EDITED
    implied = ["library:figmake"] * step.is_scene
    # The encoders are processes of their own.
    implied += ["library:av"] * any(name.endswith(".mp4") for name in assets)
    implied += ["random:"] * any(run.report.is_random or run.findings.has_workers for run in runs)
    inputs |= {key: freshness.fingerprint(step, key) for key in implied}
    pictures = set(map(freshness.project.output_name, assets))
    inputs = {
        key: mark for key, mark in inputs.items() if key.removeprefix("cache:") not in pictures
    }
    written = {*main.findings.written} - pictures
    if before:
        written |= _own_caches(before, inputs, written)
    untracked = next(filter(None, (run.findings.untracked for run in runs)), None)
    untracked = untracked if step.settings.inputs is None else None
    untracked = untracked and f"it {untracked}, so it always runs until it declares `inputs:`"
    if any(run.report.was_debugged for run in runs):
        untracked = "its last run was stopped in a debugger"
    return Record(
        settings=settings_fingerprints(freshness.project, step),
        inputs=inputs,
        untracked=untracked,
        logs=[path for path in main.findings.logs if not re.search(r"\d{4}", path)],  # no dates
        anchors=main.collection.anchors,
        side_effects=main.findings.side_effects,
        arrays=main.report.arrays,
        rounded_arrays=main.report.rounded_arrays,
        written=dict.fromkeys(written, ""),
        assets=dict(sorted(assets.items())),
        values=main.report.values,
        tables=main.report.tables,
    )


def _own_caches(before: Before, inputs: Inputs, written: set[str]) -> set[str]:
    """Turn the inputs that are the step's own earlier outputs into `cache:` inputs.

    Returns those that are still outputs: with the same inputs, what the step reads from its cache
    is what it would work out.
    """
    outputs = set(map(canonical, before.record.written))
    caches = {canonical(key[6:]) for key in before.record.inputs if key.startswith("cache:")}
    for key in list(inputs):
        kind, _, subject = key.partition(":")
        is_read = kind in ("file", "database", "guess") or (
            kind == "exists" and inputs[key] == "file"
        )
        if is_read and inputs[key] != EDITED and canonical(subject) in outputs | caches:
            del inputs[key]
            inputs[f"cache:{subject}"] = OWN
    if before.changed:
        return set()
    inputs |= {f"cache:{path}": OWN for path in written if canonical(path) in caches}
    return {key[6:] for key in inputs if key.startswith("cache:") and canonical(key[6:]) in outputs}


def refuse_lfs_pointers(fingerprints: Fingerprints, inputs: Inputs) -> None:
    """Raise if an input is a Git LFS pointer, whose three lines some readers take for data."""
    for kind, _, subject in (key.partition(":") for key in inputs):
        if kind in CONTENT_KINDS and any(map(is_lfs_pointer, fingerprints.paths(subject))):
            raise FigmakeError(f"{subject} {LFS_ADVICE}.")
