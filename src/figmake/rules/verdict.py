"""The job that fails if a step did: `python -m figmake.rules.verdict ID`."""

import sys
from pathlib import Path

from figmake.build.freshness import Freshness
from figmake.build.session import Outcome, Session
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.project.records import manifest_of, read_records

VERDICTS = ".figmake/verdicts"
EVERY_STEP = "_all"


def articles_wait(project: Project) -> bool:
    """Whether an article is out of date. A rule that waits for every step expects them filled."""
    from figmake.publish import EmbeddingPlan

    try:
        return bool(EmbeddingPlan(project, manifest_of(read_records(project))).pending())
    except FigmakeError:
        return True


def _retry_early_readers(session: Session) -> None:
    """Rerun the steps that only ran too early, before Snakemake's status is decided."""
    from figmake.build.job import run_job
    from figmake.build.rounds import next_round

    for _ in session.plan.selected:
        ended = {name: end for name in session.plan.selected if (end := session.outcome(name))}
        outcomes = {name: ended.get(name, Outcome(name, "fresh")) for name in session.plan.selected}
        following = next_round(session, Freshness(session.project), outcomes, ended)
        broken = [name for name in ended if not ended[name].ok]
        for name in following.plan.pending if following else ():
            if following and name in outcomes:
                session.announce(run_job(following, name))
        if all(map(session.is_broken, broken)):
            return


def _judge(identifier: str) -> None:
    from figmake.build.assets import Assets

    session = Session.load(Path.cwd())
    project = session.project
    names = session.plan.selected if identifier == EVERY_STEP else [session.names[identifier]]
    if identifier == EVERY_STEP and any(map(session.is_broken, names)):
        _retry_early_readers(session)
    outcomes = filter(None, map(session.outcome, names))
    if broken := [outcome.name for outcome in outcomes if not outcome.ok]:
        raise FigmakeError(f"did not build: {', '.join(broken)}")
    if identifier == EVERY_STEP and session.own_rules and not project.is_trial:
        from figmake.publish import embed

        manifest = manifest_of(read_records(project))
        assets = Assets(project)
        assets.write_manifest(manifest)
        print(*assets.notes, sep="\n", end="")
        embed(project, manifest)


if __name__ == "__main__":
    try:
        _judge(sys.argv[1])
    except FigmakeError as error:
        sys.exit(f"figmake: {error}")
