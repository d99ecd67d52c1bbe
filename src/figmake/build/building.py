"""A whole build: plan under the lock, run what is pending, write the manifest."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from figmake.build.assets import Assets
from figmake.build.freshness import Freshness
from figmake.build.last_good import guarding_assets
from figmake.build.locking import only_build
from figmake.build.plan import make_plan, resolve_targets
from figmake.build.session import Outcome, Session
from figmake.build.workflow import run_snakemake
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.manifest import Manifest
from figmake.project.records import manifest_of, read_records


@dataclass(frozen=True)
class BuildResult:
    outcomes: dict[str, Outcome]
    manifest: Manifest
    notes: list[str]
    ok: bool


def build(
    project: Project,
    targets: Collection[str] = (),
    *,
    force: bool | Collection[str] = False,
    jobs: int | None = None,
    profile: str | None = None,
    listener: Callable[[Outcome], object] | None = None,
    after: Callable[[Project, Manifest], object] | None = None,
) -> BuildResult:
    """Bring the targets, or all steps, up to date.

    `force` runs these steps, or all, even if they are fresh. `listener` hears of each step as
    it ends. `after` is called while the lock is still held.
    """
    with only_build(project):
        freshness = Freshness(project)
        names = resolve_targets(project, targets)
        forced = project.steps if force is True else force or ()
        session = Session.planned(project, freshness, names, forced)
        plan = session.plan
        run = partial(run_steps, jobs=jobs, profile=profile, listener=listener)
        if plan.pending or session.own_rules:
            try:
                result = conclude(session, plan.selected, *run(session), run)
            except KeyboardInterrupt:  # the steps that ended have already changed `assets/`
                with suppress(FigmakeError, OSError):
                    Assets(project).write_manifest(manifest_of(read_records(project)))
                raise
        else:
            result = _result(
                project, {name: Outcome(name, "fresh") for name in plan.selected}, freshness
            )
        if after:
            after(project, result.manifest)
        return result


def run_steps(
    session: Session,
    jobs: int | None = None,
    profile: str | None = None,
    listener: Callable[[Outcome], object] | None = None,
) -> tuple[dict[str, Outcome], bool]:
    """How the pending steps ended, and whether Snakemake met no fault."""
    from figmake.build.job import run_job
    from figmake.build.monitor import Monitor

    session.share()
    with guarding_assets(session.project), Monitor(session, listener) as monitor:
        if len(session.plan.pending) > 1 or session.own_rules or profile:
            return monitor.outcomes, run_snakemake(session, jobs, profile)
        monitor.tell(run_job(session, session.plan.pending[0]))
        return monitor.outcomes, True


def conclude(
    session: Session,
    steps: list[str],
    ended: Mapping[str, Outcome],
    scheduled: bool,
    run: Callable[[Session], tuple[dict[str, Outcome], bool]],
) -> BuildResult:
    """Run what the build itself has made stale, then tidy `assets/` and write the manifest."""
    project = session.project
    outcomes = {name: Outcome(name, "fresh") for name in steps}
    rounds: list[set[str]] = []
    while True:
        for name in outcomes.keys() & session.plan.pending:
            if name not in ended and (name in session.plan.stale or not scheduled):
                outcomes[name] = Outcome(name, "skipped", error="Snakemake did not finish it.")
        outcomes |= {name: end for name, end in ended.items() if end.status != "fresh"}
        freshness = Freshness(project)
        stale = _stale_again(project, outcomes, freshness)
        built = {name for name, end in ended.items() if end.status == "built"}
        # Another step may have written what these read, with no `needs` to order the two.
        late = {name for name in stale if outcomes[name].status == "fresh" or built - {name}}
        cut_short = not scheduled or outcomes.keys() & session.plan.stale.keys() - ended.keys()
        if not late or late in rounds or cut_short:
            break
        rounds.append(late)
        plan = make_plan(project, freshness, settled=project.steps.keys() - late)
        plan = replace(plan, selected=[name for name in plan.selected if name in outcomes])
        session = Session(project, plan, own_rules=False)
        ended, scheduled = run(session)
    result = _result(project, outcomes, freshness)
    result.notes.extend(f"{name} is out of date again: {why[0]}." for name, why in stale.items())
    if not project.is_trial:
        records = filter(None, map(freshness.record, project.steps))
        _drop_unused_arrays(project, {record.arrays for record in records})
    return replace(result, ok=result.ok and scheduled)


def _stale_again(
    project: Project, outcomes: Mapping[str, Outcome], freshness: Freshness
) -> dict[str, list[str]]:
    """The steps that went well and still do not verify, apart from those that never can."""
    return {
        name: reasons
        for name, outcome in outcomes.items()
        if outcome.ok
        and (record := freshness.record(name))
        and not record.untracked
        and (reasons := freshness.reasons(project.steps[name]))
    }


def _result(project: Project, outcomes: dict[str, Outcome], freshness: Freshness) -> BuildResult:
    assets = Assets(project)
    assets.clear_removed_steps()
    records = {name: record for name in project.steps if (record := freshness.record(name))}
    manifest = manifest_of(records)
    assets.write_manifest(manifest)
    ok = all(outcome.ok for outcome in outcomes.values())
    return BuildResult(outcomes, manifest, assets.notes, ok)


def _drop_unused_arrays(project: Project, used: Collection[str | None]) -> None:
    for path in project.cache_folder("arrays").iterdir():
        if path.stem not in used:
            path.unlink()
