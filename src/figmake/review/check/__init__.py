"""`figmake check`: is what is committed what the code gives, and does it keep the rules?"""

from collections.abc import Callable
from contextlib import ExitStack

from figmake.build.session import Outcome
from figmake.build.trial import trial_build
from figmake.project.layout import Project
from figmake.review.check.evidence import Evidence, Run
from figmake.review.check.rules import RULES
from figmake.review.check.verdict import Verdict


def check(
    project: Project,
    *,
    everything: bool = False,
    jobs: int | None = None,
    listener: Callable[[Outcome], None] | None = None,
) -> Verdict:
    """Rerun the stale steps, or every step twice, in a scratch folder, and apply the rules."""
    with ExitStack() as scratch:

        def run() -> Run:
            trial = trial_build(project, force=everything, jobs=jobs, listener=listener)
            return Run(*scratch.enter_context(trial))

        evidence = Evidence(project, run(), run() if everything else None)
        findings = [finding for rule in RULES for finding in rule(evidence)]
    return Verdict(
        faults=[finding for finding in findings if finding.fails],
        notes=[finding for finding in findings if not finding.fails],
        assets=len(evidence.trial.manifest.assets),
        values=len(evidence.trial.manifest.values),
        steps_run=sum(o.status in ("built", "failed") for o in evidence.trial.outcomes.values()),
    )
