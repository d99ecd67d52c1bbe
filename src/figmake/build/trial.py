"""Build in a scratch copy of the project, so that no file of the project changes."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from figmake.build.building import BuildResult, build
from figmake.build.freshness import Freshness
from figmake.build.locking import only_build
from figmake.build.session import Outcome, Session, job_id
from figmake.project.environment import python_path
from figmake.project.files import copy_atomically
from figmake.project.layout import Project, in_copy, is_in_place
from figmake.project.records import UNCOMMITTED, manifest_of, read_records


@contextmanager
def trial_build(
    project: Project, *, force: bool, **options: Any
) -> Iterator[tuple[Project, BuildResult]]:
    """Build a scratch copy, and yield a project that has its assets, and the result.

    If there is nothing to do, the project is yielded as it is.
    """
    with ExitStack() as cleanup:
        with only_build(project):
            forced = [
                name for name, step in project.steps.items() if force and not step.settings.frozen
            ]
            session = Session.planned(project, Freshness(project), (), forced)
            if session.plan.pending or session.own_rules:
                from tempfile import TemporaryDirectory

                kept = cleanup.enter_context(
                    TemporaryDirectory(dir=project.cache_folder("scratch"))
                )
                kept_project = replace(project, assets=Path(kept, "root", project.config.assets))
                result = _build_copy(project, kept_project, force=forced, **options)
                project = kept_project
            else:
                outcomes = {name: Outcome(name, "fresh") for name in project.steps}
                result = BuildResult(outcomes, manifest_of(read_records(project)), [], True)
        yield project, result


def written_copy(trial: Project, step: str, path: str) -> Path:
    """Where a trial keeps another file that a step wrote."""
    return (
        trial.assets.parents[trial.config.assets.count("/")].with_name("written")
        / job_id(step)
        / path
    )


def _keep_outputs(copy: Project, kept: Project, result: BuildResult) -> None:
    freshness = Freshness(copy)
    for name, record in freshness.records.items():
        if result.outcomes[name].status in ("built", "restored"):
            for path, mark in record.written.items():
                if mark != UNCOMMITTED and not freshness.lineage.is_shared(name, path):
                    with suppress(FileNotFoundError):
                        copy_atomically(copy.root / path, written_copy(kept, name, path))
    for name in filter(is_in_place, result.manifest.assets):
        with suppress(FileNotFoundError):
            copy_atomically(copy.asset_path(name), kept.asset_path(name))
    kept.assets.parent.mkdir(parents=True, exist_ok=True)
    copy.assets.rename(kept.assets)


def _build_copy(project: Project, kept: Project, **options: Any) -> BuildResult:
    from figmake.patching import Patches
    from figmake.run.scratch import scratch_copy

    with scratch_copy(project, alone=True) as copy, Patches() as patches:
        folders = [in_copy(folder, project.root, copy.root) for folder in python_path()]
        patches.set_variable("PYTHONPATH", os.pathsep.join(folders))
        patches.set_variable("GIT_OPTIONAL_LOCKS", "0")
        result = build(copy, **options)
        _keep_outputs(copy, kept, result)
    top = str(copy.root).removesuffix(str(project.root))
    outcomes = {
        name: replace(outcome, error=outcome.error and outcome.error.replace(top, ""))
        for name, outcome in result.outcomes.items()
    }
    return replace(result, outcomes=outcomes)
