"""Put a step's outputs into the result cache, and find those that would do in place of a run."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from figmake.build.freshness import Freshness, settings_fingerprints
from figmake.cache.results import Result, ResultCache
from figmake.project.concealing import canonical
from figmake.project.config import Step
from figmake.project.layout import is_in_place
from figmake.project.records import UNCOMMITTED, Record
from figmake.project.stored_arrays import array_files, committed_arrays
from figmake.trace.fingerprints import ABSENT, LITTER
from figmake.trace.marks import EDITED, UNSURE

# Whoever can write to a shared cache must not be able to plant these.
_RUNS_BY_ITSELF = re.compile(
    r"(?i)(\.(py[cwd]?|pth|so|dylib|dll|smk|sh|ipynb)|(^|/)(snakefile|makefile|(config|figmake)\.yaml))$"
    r"|(^|/)\.(git\w*|envrc|vscode)(/|$)|(^|/)\.records/"
)


def result_on_disk(freshness: Freshness, name: str) -> tuple[Result, dict[str, Path]]:
    """A step's `Result` from the recorded outputs that are on disk, and those files by SHA-256."""
    project, now = freshness.project, freshness.fingerprints
    record = freshness.record(name) or Record()
    has_uncommitted = freshness.has_uncommitted(name)
    written = {
        real: digest if mark == UNCOMMITTED else mark
        for path, mark in record.written.items()
        if path != committed_arrays(freshness.project, name)
        and not freshness.lineage.is_shared(name, path)
        for _, real in now.places(path)
        if (digest := now[f"file:{real}"]) != ABSENT
        and (has_uncommitted if mark == UNCOMMITTED else now.verifies(f"file:{real}", mark))
    }
    files = {digest: project.root / path for path, digest in written.items()}
    files |= {asset.sha256: project.asset_path(file) for file, asset in record.assets.items()}
    arrays = None
    if record.arrays and not freshness.lacks_arrays(name):
        path, arrays = next(iter(array_files(project, name, record).items()))
        files[arrays] = path
    return Result(record, written, arrays), files


def cache_step(freshness: Freshness, cache: ResultCache, name: str) -> None:
    """Cache a step's outputs, even if it is stale: its record says which inputs they are for."""
    record = freshness.record(name)
    if not record or record.untracked or record.is_merged or record.is_migrated:
        return
    if {EDITED, UNSURE}.isdisjoint(record.inputs.values()) and not freshness.changed_outputs(
        name, record
    ):
        cache.put(name, *result_on_disk(freshness, name))


def usable_results(
    freshness: Freshness, cache: ResultCache, step: Step, *, whole: bool
) -> Iterator[Result]:
    """The cached results that a run of the step would give now, the best first.

    With `whole`, they must include the outputs that are not committed.
    """
    project, current = freshness.project, freshness.record(step.name)
    is_held = freshness.is_held(step)
    if freshness.has_failed(step.name) and not is_held:
        return
    own = cache.result_of(step.name, current) if current else None
    others = () if is_held else cache.results(step.name, settings_fingerprints(project, step))
    for result in filter(None, chain([own], others)):
        in_place = {
            project.output_name(f): a.sha256
            for f, a in result.record.assets.items()
            if is_in_place(f)
        }
        files = (result.written | in_place).items()
        if (
            (is_held or _has_its_inputs(freshness, step, result))
            and _is_complete(freshness, step, result, whole)
            and (is_held or _leaves_disk_as_a_run_would(freshness, step.name, result.record))
            and all(may_restore(freshness, cache, step.name, *file) for file in files)
        ):
            yield result


def _has_its_inputs(freshness: Freshness, step: Step, result: Result) -> bool:
    """Whether a cached result's inputs match the project now.

    A cache file of the step's own may be gone, or another run's, if the result would restore it.
    """
    record, now = result.record, freshness.fingerprints
    scripts = {f"{kind}:{step.script}" for kind in ("code", "cells")} & record.inputs.keys()
    if any(record.inputs[key] != now[key] for key in scripts):  # the quickest way to tell
        return False
    restored = set(map(canonical, result.written))
    current = set(map(canonical, (freshness.record(step.name) or Record()).written))
    for key in freshness.changed_inputs(step, record):
        kind, _, path = key.partition(":")
        if kind not in ("cache", "updated") or canonical(path) not in restored:
            return False
        is_unaltered = (
            kind == "cache" and canonical(path) in current and not freshness.lacks_files(step.name)
        )
        if now[key] != ABSENT and not is_unaltered:
            return False
    return True


def _leaves_disk_as_a_run_would(freshness: Freshness, name: str, record: Record) -> bool:
    """Whether restoring the record would leave the same files as a run.

    A run may clear away what a later one wrote, and it writes logs, which a step may read.
    """
    current, written = freshness.record(name) or Record(), set(map(canonical, record.written))
    later = [path for path in current.written if canonical(path) not in written]
    later = [path for path in later if path != committed_arrays(freshness.project, name)]
    return not (
        record.side_effects
        or any(freshness.fingerprints[f"exists:{path}"] != ABSENT for path in later)
        or any(freshness.lineage.is_read(name, log) for log in current.logs)
    )


def _is_complete(freshness: Freshness, step: Step, result: Result, whole: bool) -> bool:
    held = set(map(canonical, result.written)) | {
        canonical(committed_arrays(freshness.project, step.name))
    }
    lacking = [
        path
        for path, mark in result.record.written.items()
        if canonical(path) not in held and (whole or mark != UNCOMMITTED)
    ]
    needs_arrays = result.record.arrays and (whole or step.settings.commit_arrays)
    is_listed = held <= {
        *map(canonical, [*result.record.written, committed_arrays(freshness.project, step.name)])
    }
    return (
        is_listed
        and bool(result.arrays or not needs_arrays)
        and all(freshness.lineage.is_shared(step.name, path) for path in lacking)
    )


def may_restore(
    freshness: Freshness, cache: ResultCache, name: str, path: str, digest: str
) -> bool:
    """Whether the cache may write this path: only over nothing, or over an unaltered output."""
    root, now, key = freshness.project.root, freshness.fingerprints, f"file:{path}"
    if now[key] == digest:
        return True
    record = freshness.record(name) or Record()
    recorded = record.written | {
        freshness.project.output_name(f): a.sha256 for f, a in record.assets.items()
    }
    if _RUNS_BY_ITSELF.search(path) and path not in recorded:
        return False
    if Path(os.path.realpath(root / path)) != root / path and not freshness.project.is_trial:
        return False
    is_ours = (
        now[key] == ABSENT or now.verifies(key, recorded.get(path, "")) or cache.holds(now[key])
    )
    is_ours = is_ours or now.memo.knows(["left by a failure", name, now[key]])
    return is_ours and LITTER.isdisjoint(path.split("/"))
