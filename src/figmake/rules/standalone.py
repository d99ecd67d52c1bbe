"""When the user runs `snakemake`, do around it what `figmake build` would have done."""

import atexit
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from figmake.build.advice import advise
from figmake.build.building import Announcer, conclude, forced_steps, run_steps
from figmake.build.freshness import Freshness
from figmake.build.last_good import LastGood, guarding_assets
from figmake.build.locking import only_build
from figmake.build.monitor import Monitor
from figmake.build.plan import steps_of_target, with_needs
from figmake.build.restoring import restore_uncommitted
from figmake.build.session import Outcome, Session
from figmake.build.upkeep import keep_up
from figmake.build.warm_server import job_command
from figmake.cli.build import ArticleUpdate, print_outcome, print_plan, print_result
from figmake.errors import FigmakeError
from figmake.project.layout import Project

STEP_RULE = "figmake_step"


def start_build(project: Project, workflow: Any) -> tuple[Session, list[str]]:
    """Plan a build and hold its lock until Snakemake exits. Also returns its jobs' command."""
    held = ExitStack()
    held.enter_context(only_build(project))
    executing = workflow.execution_settings is not None and not workflow.output_settings.dryrun
    freshness = Freshness(project)
    if executing:
        keep_up(freshness)
    session = _plan(freshness, workflow.dag_settings)
    session = replace(session, on_cluster=executing and not workflow.local_exec)
    session.share()
    if workflow.output_settings.dryrun:
        print_plan(freshness, session.plan)
    elif executing:
        advise(freshness, session.plan)
    if executing:
        held.enter_context(guarding_assets(project))
    command = held.enter_context(job_command(session, local=executing and workflow.local_exec))
    # The `onsuccess` and `onerror` handlers belong to the user, and miss a build with no jobs.
    if executing:
        monitor = Monitor(session, announce := Announcer(print_outcome))
        held.callback(_finish, workflow, session, monitor, announce)
        held.enter_context(monitor)
    atexit.register(held.close)
    return session, command


def _plan(freshness: Freshness, settings: Any) -> Session:
    project = freshness.project

    def steps_of(targets: set[str]) -> list[str]:
        return [name for target in targets for name in steps_of_target(project, target)]

    named = steps_of(set(settings.targets) - {"figures"})
    forced = steps_of(settings.forcerun) + (named if settings.forcetargets else [])
    # One of the user's own targets may turn out to need any step.
    are_ours = all(steps_of({target}) for target in settings.targets)
    wanted = named + forced if named and are_ours else []
    if settings.forceall or STEP_RULE in settings.forcerun:
        forced = list(forced_steps(project, wanted, True))
    return Session.planned(project, freshness, wanted, set(forced))


def _finish(workflow: Any, session: Session, monitor: Monitor, announce: Announcer) -> None:
    project = session.project
    jobs = [job for job in workflow.dag.jobs if job.name.startswith(STEP_RULE)]
    asked_for = with_needs(session.plan.needs, [session.names[job.wildcards.step] for job in jobs])
    articles = ArticleUpdate()
    try:
        print(*LastGood(project).restore(), sep="\n", end="")
        run = partial(run_steps, listener=announce)
        outcomes = {name: Outcome(name, "fresh") for name in asked_for}
        result = conclude(session, outcomes, monitor.outcomes, True, run)
        announce.finish()
        result.notes.extend(
            restore_uncommitted(
                Freshness(project),
                [n for n, end in result.outcomes.items() if end.status == "fresh"],
            )
        )
        articles(project, result.manifest)
        failed = print_result(project, result, articles)
    except (FigmakeError, OSError) as error:
        print(f"figmake: {error}", file=sys.stderr)
        failed = True
    if failed:
        os._exit(1)  # Snakemake has chosen its own status by now
