"""Bring one step up to date. Snakemake's jobs run `python -m figmake.build.job ROOT ID [PART]`."""

import shutil
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from figmake.build.caching import usable_results
from figmake.build.delivery import Delivery
from figmake.build.freshness import Freshness
from figmake.build.last_good import LastGood
from figmake.build.locking import locked
from figmake.build.recording import record_of, refuse_lfs_pointers
from figmake.build.restoring import restore_step
from figmake.build.runs import Manner, run_part, run_step
from figmake.build.sealing import seal
from figmake.build.session import Outcome, Session, job_id
from figmake.build.settling import put_back_files
from figmake.build.written import back_up_altered, keep_in_place, names_the_copy
from figmake.cache.results import ResultCache
from figmake.errors import FigmakeError
from figmake.project.config import Step
from figmake.project.files import LFS_ADVICE, is_lfs_pointer
from figmake.project.layout import Project
from figmake.project.records import Record, read_record
from figmake.project.stored_arrays import committed_arrays
from figmake.run.claims import claiming, conflicts_of, wait_for
from figmake.trace.marks import EDITED

_MOST_ATTEMPTS = 5


def run_job(session: Session, name: str, warm: bool = False) -> Outcome:
    """Restore or run one step. A failing script is only an outcome, so other steps still build."""
    project, step, plan = session.project, session.project.steps[name], session.plan
    if broken := _broken_needs(session, step):
        return Outcome(name, "skipped", error=f"It needs {', '.join(broken)}, which did not build.")
    # An earlier script may have cleared `assets/`.
    _restore(project, [need for need in step.settings.needs if not read_record(project, need)])
    freshness = Freshness(project)
    changes = freshness.reasons(step)
    if not changes and name not in plan.demanded:
        return Outcome(name, "fresh")
    reasons = changes or [plan.demanded[name]]
    try:
        if restored := restore_step(freshness, plan, name, reasons):
            return restored
        if freshness.is_held(step) and name not in plan.forced:
            raise FigmakeError(_why_frozen_fails(project, name))
    except (FigmakeError, OSError) as error:
        return Outcome(name, "failed", reasons, error=str(error))

    started = time.monotonic()
    mark = project.failure_mark(name)
    # Its record would go on verifying if this run failed or was killed.
    if not changes:
        mark.parent.mkdir(exist_ok=True)
        mark.write_text((freshness.record(name) or Record()).checksum)
    for _ in range(_MOST_ATTEMPTS):
        with claiming(session.claims, job_id(name)) as holder:
            outcome = _attempt(session, freshness, step, holder, warm)
        # It may have failed only because another step was using the same files.
        if outcome.ok or not (conflicts := conflicts_of(holder)):
            break
        wait_for(conflicts)
        freshness = Freshness(project)
    if parts := session.parts(name):
        for look in parts.glob("*/"):
            shutil.rmtree(look, ignore_errors=True)
    if outcome.ok:
        mark.unlink(missing_ok=True)
    return replace(outcome, reasons=reasons, seconds=time.monotonic() - started)


def _broken_needs(session: Session, step: Step) -> list[str]:
    broken = [need for need in session.plan.needs[step.name] if session.is_broken(need)]
    if broken and (record := read_record(session.project, step.name)):
        changed = Freshness(session.project).changed_inputs(step, record)
        if any(
            key.startswith(("code:", "cells:")) for key in changed
        ):  # it may no longer read their files
            return [need for need in broken if need in step.settings.needs]
    return broken


def _why_frozen_fails(project: Project, name: str) -> str:
    if is_lfs_pointer(project.root / committed_arrays(project, name)):
        return f"{committed_arrays(project, name)} {LFS_ADVICE}."
    return (
        "It is frozen, and its results are not here. Where they are, set `commit_arrays: true` "
        f"or a shared `cache:`, and build. Or run it here: figmake build --force {name}"
    )


def _attempt(
    session: Session, freshness: Freshness, step: Step, holder: Path, warm: bool
) -> Outcome:
    folder = session.work / job_id(step.name)
    shutil.rmtree(folder, ignore_errors=True)  # a cluster may have killed an earlier attempt
    is_parallel = len(session.plan.pending) > 1
    try:
        manner = Manner(
            holder if is_parallel else None,
            warm,
            step.name in session.debugged,
            session.parts(step.name),
            session.pauses,
        )
        outcome = _run(freshness, step, folder, manner)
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


def _run(freshness: Freshness, step: Step, folder: Path, manner: Manner) -> Outcome:
    project, old = freshness.project, freshness.record(step.name) or Record()
    delivery = Delivery(freshness, step, folder)
    notes = back_up_altered(freshness, step.name, old)
    delivery.set_aside()
    runs = run_step(project, step, folder, manner)
    freshness.forget_all()
    for run in runs:
        refuse_lfs_pointers(freshness.fingerprints, run.findings.inputs)
        if error := run.report.error:
            for path in run.findings.written:
                now = freshness.fingerprints
                now.memo.note(["left by a failure", step.name, now[f"file:{path}"]])
            error += _moved_picture_hint(project, step, error)
            return Outcome(
                step.name,
                "failed",
                [],
                run.report.output,
                error,
                [*notes, *run.report.notes],
                inputs=list(run.findings.inputs),
            )

    main, before = runs[0], delivery.before
    drafts = {name: draft for run in runs for name, draft in run.drafts.items()}
    overwritten = [name for name in drafts if project.asset_path(name) in main.collection.written]
    keep_in_place(project, main, old)
    with main.collection.moving():
        freshness.fingerprints.forget_files()
        record = record_of(freshness, step, runs, before)
        if before and before.has_same_inputs(record.inputs) and not record.untracked:
            put_back_files(freshness, before, record.written)
        is_portable = not project.is_trial or not names_the_copy(project, record)
        record = seal(freshness, step, record)
        arrays = main.workspace.arrays if record.arrays else None
        delivery.publish(record, drafts, arrays, overwritten, is_portable=is_portable)
    notes += [note for run in runs for note in (*run.report.notes, *run.collection.notes)]
    notes += [
        f"{key.partition(':')[2]} was edited while this ran, so the next build runs it again."
        for key, mark in record.inputs.items()
        if mark == EDITED and key.startswith(("file:", "code:"))
    ]
    return Outcome(
        step.name,
        "built",
        output=main.report.output,
        notes=[*dict.fromkeys(notes), *delivery.notes],
        generator_state=main.report.generator_state,
    )


def _moved_picture_hint(project: Project, step: Step, error: str) -> str:
    cause = error.rpartition("\n")[2]
    for need in step.settings.needs:
        for name in (read_record(project, need) or Record()).assets:
            if name in cause and (path := project.output_name(name)) not in cause:
                remedy = f"Read it there, or give '{need}' `in_place: true`."
                return f"\nA figure that '{need}' saves is moved to {path}. {remedy}"
    return ""


def run_for_snakemake(session: Session, identifier: str, warm: bool = False) -> None:
    name = session.names[identifier]
    session.announce(run_job(session, name, warm))
    (session.project.root / session.stamp(name)).touch()


def run_part_for_snakemake(session: Session, identifier: str, part: int) -> None:
    """Draw one part of a split scene, unless its step will not run after all."""
    name, project = session.names[identifier], session.project
    step, freshness = project.steps[name], Freshness(project)
    is_kept = any(usable_results(freshness, ResultCache(project), step, whole=False))
    is_due = name in session.plan.forced or (freshness.reasons(step) and not is_kept)
    if is_due and not _broken_needs(session, step) and (folder := session.parts(name)):
        with suppress(FigmakeError, OSError):  # The step's own job meets it too, and reports it.
            run_part(project, step, folder, part)


if __name__ == "__main__":
    if len(sys.argv) > 3:
        run_part_for_snakemake(Session.load(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3]))
    else:
        run_for_snakemake(Session.load(Path(sys.argv[1])), sys.argv[2])
