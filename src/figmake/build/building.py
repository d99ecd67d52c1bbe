"""A whole build: plan under the lock, restore or run what is pending, write the manifest."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from figmake.build.advice import advise
from figmake.build.assets import Assets
from figmake.build.freshness import Freshness
from figmake.build.last_good import guarding_assets
from figmake.build.locking import only_build
from figmake.build.plan import resolve_targets
from figmake.build.restoring import restore_pending, restore_uncommitted
from figmake.build.session import Outcome, Session
from figmake.build.standing import remember_error
from figmake.build.upkeep import keep_up
from figmake.build.workflow import run_snakemake
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.manifest import Manifest
from figmake.project.records import manifest_of, read_records

Listener = Callable[[Outcome], object]
_MISSING_FILE = re.compile(r"(?i)FileNotFound|OSError|IO ?Error|no such file|not found|not exist")


@dataclass(frozen=True)
class BuildResult:
    outcomes: dict[str, Outcome]
    manifest: Manifest
    notes: list[str]
    ok: bool


class Announcer:
    """Passes each step's outcome to the listener as it ends.

    That of a step that missed a file is held back, since the step may run again.
    """

    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener or (lambda _: None)
        self._held: dict[str, Outcome] = {}

    def __call__(self, outcome: Outcome) -> None:
        self._held.pop(outcome.name, None)
        is_in_doubt = (
            self._held if outcome.status == "skipped" else _MISSING_FILE.search(outcome.error or "")
        )
        if is_in_doubt:
            self._held[outcome.name] = outcome
        else:
            self._listener(outcome)

    def finish(self) -> None:
        while self._held:
            self._listener(self._held.pop(next(iter(self._held))))


def build(
    project: Project,
    targets: Collection[str] = (),
    *,
    force: bool | Collection[str] = False,
    debugs: bool = False,
    jobs: int | None = None,
    profile: str | None = None,
    pauses: Path | None = None,
    listener: Listener | None = None,
    after: Callable[[Project, Manifest], object] | None = None,
) -> BuildResult:
    """Bring the targets, or all steps, up to date.

    `force` runs these steps, or all, even if they are fresh or cached. `listener` is called as each
    step ends. `after` is called while the lock is still held. With `debugs`, the targets run in any
    case, with the terminal. With `pauses`, steps leave paused forks there, and resume.
    """
    announce, restored = Announcer(listener), {}

    def note_restored(outcome: Outcome) -> None:
        restored[outcome.name] = outcome
        announce(outcome)

    with only_build(project):
        freshness = Freshness(project)
        names = resolve_targets(project, targets)
        force = force or (names if debugs else ())
        try:
            keep_up(freshness)
            session = restore_pending(
                freshness, names, forced_steps(project, names, force), note_restored
            )
            session, plan = (
                replace(session, debugged=tuple(names) * debugs, pauses=pauses),
                session.plan,
            )
            outcomes = {name: restored.get(name, Outcome(name, "fresh")) for name in plan.selected}
            notes = restore_uncommitted(
                freshness, [name for name in plan.selected if name not in plan.stale]
            )
            if plan.pending or session.own_rules:
                run = partial(run_steps, jobs=jobs, profile=profile, listener=announce)
                advise(freshness, plan)
                result = conclude(session, outcomes, *run(session), run)
            else:
                result = _result(outcomes, freshness)
        except KeyboardInterrupt:  # the steps that ended have already changed `assets/`
            with suppress(FigmakeError, OSError):
                Assets(project).write_manifest(manifest_of(read_records(project)))
            raise
        finally:
            announce.finish()
        result.notes.extend(notes)
        if after:
            after(project, result.manifest)
        return result


def forced_steps(
    project: Project, names: Collection[str], force: bool | Collection[str]
) -> Collection[str]:
    """The steps that `force` stands for. Forcing a step does not force a frozen one it needs."""
    if force is not True:
        return force or ()
    steps = project.steps.items()
    return {name for name, step in steps if not (names and step.settings.frozen) or name in names}


def run_steps(
    session: Session,
    jobs: int | None = None,
    profile: str | None = None,
    listener: Listener | None = None,
) -> tuple[dict[str, Outcome], bool]:
    """Run the pending steps. Returns their outcomes, and whether Snakemake met no fault."""
    from figmake.build.job import run_job
    from figmake.build.monitor import Monitor

    session = replace(session, on_cluster=bool(profile))
    session.share()
    with guarding_assets(session.project), Monitor(session, listener) as monitor:
        if not session.debugged and (len(session.plan.pending) > 1 or session.own_rules or profile):
            return monitor.outcomes, run_snakemake(session, jobs, profile)
        for name in session.plan.pending:
            monitor.tell(outcome := run_job(session, name))
            session.announce(outcome)
        return monitor.outcomes, True


def conclude(
    session: Session,
    outcomes: dict[str, Outcome],
    ended: Mapping[str, Outcome],
    scheduled: bool,
    run: Callable[[Session], tuple[dict[str, Outcome], bool]],
) -> BuildResult:
    """Run what the build itself has made stale, then tidy `assets/` and write the manifest.

    `outcomes` has every step that was asked for, as it was before `session` ran.
    """
    from figmake.build.rounds import next_round, stale_again

    rounds: list[list[str]] = []
    while True:
        for name in outcomes.keys() & session.plan.pending:
            if name not in ended and (name in session.plan.stale or not scheduled):
                outcomes[name] = Outcome(name, "skipped", error="Snakemake did not finish it.")
        for name, end in ended.items():
            if end.status != "fresh" or not outcomes.get(name, end).ok:
                outcomes[name] = end
        freshness = Freshness(session.project)
        cut_short = not scheduled or outcomes.keys() & session.plan.stale.keys() - ended.keys()
        following = None if cut_short else next_round(session, freshness, outcomes, ended)
        if not following or following.plan.pending in rounds:
            break
        rounds.append((session := following).plan.pending)
        outcomes = {
            name: outcomes.get(name, Outcome(name, "fresh")) for name in session.plan.selected
        }
        ended, scheduled = run(session)
    stale = stale_again(freshness, outcomes)
    result = _result(outcomes, freshness)
    result.notes.extend(f"{name} is out of date again: {why[0]}." for name, why in stale.items())
    return replace(result, ok=result.ok and scheduled)


def _result(outcomes: dict[str, Outcome], freshness: Freshness) -> BuildResult:
    project, assets = freshness.project, Assets(freshness.project)
    assets.clear_removed_steps()
    if (project.cache / "errors").exists() or not all(one.ok for one in outcomes.values()):
        for outcome in outcomes.values():
            remember_error(project, outcome)
    if any(outcome.status != "fresh" for outcome in outcomes.values()):
        keep_up(freshness)
    manifest = manifest_of(freshness.records)
    assets.write_manifest(manifest)
    for step in project.steps.values():
        if (
            step.name in outcomes
            and freshness.is_held(step)
            and (changes := freshness.changes(step))
        ):
            assets.notes.append(f"{step.name} is frozen, although {changes[0]}.")
    ok = all(outcome.ok for outcome in outcomes.values())
    return BuildResult(outcomes, manifest, assets.notes, ok)
