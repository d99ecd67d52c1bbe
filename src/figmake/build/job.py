"""Bring one step up to date. Snakemake's jobs run `python -m figmake.build.job ID`."""

import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

from figmake.build.assets import Assets
from figmake.build.freshness import Freshness, settings_fingerprints
from figmake.build.last_good import LastGood
from figmake.build.locking import locked
from figmake.build.session import Outcome, Session, job_id
from figmake.build.themes import Run, run_themes
from figmake.errors import FigmakeError
from figmake.project.files import move_atomically
from figmake.project.layout import Project, Step
from figmake.project.records import Record, read_record
from figmake.run.claims import claiming, conflicts_of, wait_for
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
        with claiming(session.claims, job_id(name)) as holder:
            outcome = _attempt(session, step, holder, warm)
        # It may have failed only because another step was using the same files.
        if outcome.ok or not (conflicts := conflicts_of(holder)):
            break
        wait_for(conflicts)
    if outcome.ok:
        mark.unlink(missing_ok=True)
    reasons = changes or [session.plan.demanded[name]]
    return replace(outcome, reasons=reasons, seconds=time.monotonic() - started)


def _attempt(session: Session, step: Step, holder: Path, warm: bool) -> Outcome:
    folder = session.work / job_id(step.name)
    shutil.rmtree(folder, ignore_errors=True)  # a cluster may have killed an earlier attempt
    is_parallel = len(session.plan.pending) > 1
    try:
        outcome = _run(session.project, step, folder, holder if is_parallel else None, warm)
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


def _run(project: Project, step: Step, folder: Path, holder: Path | None, warm: bool) -> Outcome:
    runs = run_themes(project, step, folder, holder, warm)
    if report := next((run.report for run in runs if run.report.error), None):
        error = f"{report.error}{_moved_picture_hint(project, step, str(report.error))}"
        return Outcome(step.name, "failed", [], report.output, error, inputs=list(report.inputs))

    main, assets = runs[0], Assets(project)
    if main.report.arrays:
        move_atomically(main.workspace.arrays, project.arrays_path(main.report.arrays))
    drafts = {name: draft for run in runs for name, draft in run.drafts.items()}
    overwritten = [name for name in drafts if project.assets / name in main.collection.written]
    with main.collection.moving():
        assets.publish(step.name, _record(project, step, runs), drafts, overwritten)
    notes = [note for run in runs for note in (*run.report.notes, *run.collection.notes)]
    return Outcome(
        step.name,
        "built",
        output=main.report.output,
        notes=[*dict.fromkeys(notes), *assets.notes],
        generator_state=main.report.generator_state,
    )


def _moved_picture_hint(project: Project, step: Step, error: str) -> str:
    cause = error.rpartition("\n")[2]
    for need in step.settings.needs:
        for name in (read_record(project, need) or Record()).assets:
            if name in cause and f"assets/{name}" not in cause:
                return f"\nA figure that '{need}' saves is moved to assets/{name}. Read it there."
    return ""


def _record(project: Project, step: Step, runs: list[Run]) -> Record:
    """One record for the runs in all themes. Values come from the first."""
    reports = [run.report for run in runs]
    assets = {name: asset for run in runs for name, asset in run.assets.items()}
    inputs: dict[str, str] = {}
    for report in reports:
        for key, fingerprint in report.inputs.items():
            if inputs.setdefault(key, fingerprint) != fingerprint:
                inputs[key] = EDITED
    now = Fingerprints(project.root)
    inputs |= {key: now[key] for report in reports for key in report.own_inputs}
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
