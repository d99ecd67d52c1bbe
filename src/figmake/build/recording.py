"""One record for a step's runs in all its themes."""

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
    """Not yet sealed. Values and written files come from the first run."""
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
    if before and not before.changed:
        written |= _caches_read_back(before.record, inputs)
    untracked = next(filter(None, (run.findings.untracked for run in runs)), None)
    untracked = untracked if step.settings.inputs is None else None
    untracked = untracked and f"it {untracked}, so it always runs until it declares `inputs:`"
    if any(run.report.was_debugged for run in runs):
        untracked = "its last run was stopped in a debugger"
    return Record(
        settings=settings_fingerprints(freshness.project, step),
        inputs=inputs,
        untracked=untracked,
        anchors=main.collection.anchors,
        side_effects=main.findings.side_effects,
        arrays=main.report.arrays,
        rounded_arrays=main.report.rounded_arrays,
        written=dict.fromkeys(written, ""),
        assets=dict(sorted(assets.items())),
        values=main.report.values,
        tables=main.report.tables,
    )


def _caches_read_back(before: Record, inputs: Inputs) -> set[str]:
    """With the same inputs, what the step reads from its own cache is what it would work out."""
    caches = {canonical(key[6:]) for key in before.inputs if key.startswith("cache:")}
    paths = set()
    for key in list(inputs) if caches else ():
        kind, _, subject = key.partition(":")
        if (
            kind in ("file", "exists", "database")
            and inputs[key] != OWN
            and canonical(subject) in caches
        ):
            del inputs[key]
            inputs[f"cache:{subject}"] = OWN
            paths.add(subject)
    return {path for path in paths if canonical(path) in map(canonical, before.written)}


def refuse_lfs_pointers(fingerprints: Fingerprints, inputs: Inputs) -> None:
    """Some readers would take the pointer's three lines for data."""
    for kind, _, subject in (key.partition(":") for key in inputs):
        if kind in CONTENT_KINDS and any(map(is_lfs_pointer, fingerprints.paths(subject))):
            raise FigmakeError(f"{subject} {LFS_ADVICE}.")
