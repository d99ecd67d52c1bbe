"""Bring one step up to date. Snakemake's jobs run `python -m figmake.build.job ID`."""

import shutil
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from figmake.build.assets import Assets
from figmake.build.freshness import Freshness, settings_fingerprints
from figmake.build.last_good import LastGood
from figmake.build.locking import locked
from figmake.build.session import Outcome, Session, job_id
from figmake.capture.collect import Collection, collect
from figmake.capture.journal import Journal
from figmake.errors import FigmakeError
from figmake.project.config import THEMES
from figmake.project.files import move_atomically
from figmake.project.layout import Project, Step
from figmake.project.records import Record, read_record
from figmake.run.claims import claiming, is_shared_log, rivals_of, wait_for
from figmake.run.rollback import rollback_of_theme
from figmake.run.runner import Runner
from figmake.run.task import Report, Task, Workspace
from figmake.trace.fingerprints import Fingerprints
from figmake.trace.trace import EDITED

_MOST_ATTEMPTS = 5


def run_job(session: Session, name: str, warm: bool = False) -> Outcome:
    """A failing script is an outcome like any other, so that the other steps still build."""
    project, step = session.project, session.project.steps[name]
    upstream = filter(None, map(session.outcome, step.settings.needs))
    if broken := [outcome.name for outcome in upstream if not outcome.ok]:
        return Outcome(name, "skipped", error=f"It needs {', '.join(broken)}, which did not build.")
    # An earlier script may have cleared `assets/`.
    _restore(project, [need for need in step.settings.needs if not read_record(project, need)])
    changes = Freshness(project).reasons(step)
    if not changes and name not in session.plan.demanded:
        return Outcome(name, "fresh")

    started = time.monotonic()
    mark = project.failure_mark(name)
    # Its record would go on verifying if this run failed or was killed.
    if not changes:
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
    for _ in range(_MOST_ATTEMPTS):
        with claiming(session.claims, job_id(name)) as token:
            outcome = _attempt(session, step, token, warm)
        # It may have failed only because another step was using the same files.
        if outcome.ok or not (rivals := rivals_of(token)):
            break
        wait_for(rivals)
    if outcome.ok:
        mark.unlink(missing_ok=True)
    reasons = changes or [session.plan.demanded[name]]
    return replace(outcome, reasons=reasons, seconds=time.monotonic() - started)


def _attempt(session: Session, step: Step, token: Path, warm: bool) -> Outcome:
    folder = session.work / job_id(step.name)
    shutil.rmtree(folder, ignore_errors=True)  # a cluster may have killed an earlier attempt
    has_company = len(session.plan.pending) > 1
    try:
        outcome = _run(session.project, step, folder, token if has_company else None, warm)
    except (FigmakeError, OSError) as error:
        outcome = Outcome(step.name, "failed", error=str(error))
    shutil.rmtree(folder, ignore_errors=True)
    if not outcome.ok:
        _restore(session.project, [step.name])
    return outcome


def _restore(project: Project, names: list[str]) -> None:
    for name in names:
        with locked(project, "assets"):
            LastGood(project).restore_step(name)


def _run(project: Project, step: Step, folder: Path, token: Path | None, warm: bool) -> Outcome:
    """The first theme runs last. What another does to the project is taken back before that."""
    themes: list[str | None] = [theme for theme in THEMES if theme in step.settings.themes]
    tasks = {
        Workspace(folder / (theme or "plain")): replace(
            Task.of_step(project, step, theme), claims=token, rolls_back=number > 0
        )
        for number, theme in enumerate(themes or [None])
    }
    with ExitStack() as stack:
        runners = {at: stack.enter_context(Runner(at, tasks[at], warm=warm)) for at in tasks}
        runs = [_run_theme(runners[at], at, tasks[at]) for at in reversed(tasks)][::-1]
    reports = [report for report, _ in runs]
    for report in reports:
        if report.error:
            touched = list(report.inputs)
            return Outcome(step.name, "failed", [], report.output, report.error, inputs=touched)

    main = reports[0]
    if main.arrays:
        move_atomically(next(iter(tasks)).arrays, project.arrays_path(main.arrays))
    collections = [collection for _, collection in runs]
    drafts = {
        path.relative_to(project.assets).as_posix(): draft
        for collection in collections
        for path, draft in collection.drafts.items()
    }
    assets = Assets(project)
    assets.publish(step.name, _record(project, step, reports, collections), drafts)
    notes = [note for run in runs for part in run for note in part.notes]
    return Outcome(
        step.name,
        "built",
        output=main.output,
        notes=[*dict.fromkeys(notes), *assets.notes],
        generator_state=main.generator_state,
    )


def _run_theme(runner: Runner, workspace: Workspace, task: Task) -> tuple[Report, Collection]:
    rollback = rollback_of_theme(workspace.rollback, task.root)
    if task.rolls_back:
        rollback.begin()
    report, collection = runner.run(), Collection()
    try:
        if task.draws and not report.error:
            collection = collect(task.capture, workspace.capture, Journal.read(workspace.capture))
    except FigmakeError as error:
        report.error = str(error)
    if task.rolls_back:
        is_spared = partial(is_shared_log, task.claims) if task.claims else None
        rollback.restore(is_spared=is_spared)
    return report, collection


def _record(
    project: Project, step: Step, reports: list[Report], collections: list[Collection]
) -> Record:
    """One record for the runs in all themes. Values come from the first."""
    assets = {
        path.relative_to(project.assets).as_posix(): asset
        for collection in collections
        for path, asset in collection.assets.items()
    }
    inputs: dict[str, str] = {}
    for report in reports:
        for key, fingerprint in report.inputs.items():
            if inputs.setdefault(key, fingerprint) != fingerprint:
                inputs[key] = EDITED
    now = Fingerprints(project.root)
    inputs |= {key: now[key] for report in reports for key in report.own_listings}
    if any(name.endswith(".mp4") for name in assets):  # the encoders are processes of their own
        inputs["library:av"] = now["library:av"]
    untracked = next(filter(None, (report.untracked for report in reports)), None)
    main = reports[0]
    return Record(
        settings=settings_fingerprints(project, step),
        inputs=dict(sorted(inputs.items())),
        untracked=untracked and f"it {untracked}, so it always runs until it declares `inputs:`",
        arrays=main.arrays,
        written=main.written,
        assets=dict(sorted(assets.items())),
        values=main.values,
        tables=main.tables,
    )


def run_for_snakemake(session: Session, identifier: str, warm: bool = False) -> None:
    name = session.names[identifier]
    session.announce(run_job(session, name, warm))
    (session.project.root / session.stamp(name)).touch()


if __name__ == "__main__":
    run_for_snakemake(Session.load(Path(sys.argv[1])), sys.argv[2])
