"""Rules that compare the committed pictures and numbers with those that the code gives."""

from collections.abc import Iterator

from figmake.compare.values import possible_steps
from figmake.review.check.chaos import unedited_steps
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import REBUILD, Finding, about_assets

_NO_EDIT = (
    "No code changed. If the run is chaotic, give the value a wider `tolerance` in the config; "
    "if not, run `figmake build --force` and commit the result."
)


def same_pictures(evidence: Evidence) -> Iterator[Finding]:
    problems = [
        (name, f"differs from what the code now draws: {difference}")
        for name, difference in evidence.picture_changes.items()
    ]
    return about_assets(evidence.project, problems, evidence.intact, REBUILD)


def same_values(evidence: Evidence) -> Iterator[Finding]:
    unedited = unedited_steps(evidence.project, evidence.committed.records, evidence.trial.records)
    for change in evidence.value_changes:
        if change.before is None:
            problem = f"is not committed, and the code now gives {change.after}"
        elif change.after is None:
            problem = f"is committed as {change.before}, and the code no longer gives it"
        else:
            problem = f"is committed as {change.before}, and the code now gives {change.after}"
        by_itself = (
            change.before and change.after and unedited.intersection(possible_steps(change.name))
        )
        yield Finding(change.subject, problem, _NO_EDIT if by_itself else REBUILD)


def chaotic_pictures(evidence: Evidence) -> Iterator[Finding]:
    scenes = {
        asset.scene: None
        for name, asset in evidence.intact.items()
        if asset.scene in evidence.diverged
        and asset.sha256 != evidence.trial.manifest.assets[name].sha256
    }
    for scene in scenes:
        yield Finding(
            evidence.project.steps[scene].source,
            "draws a chaotic run that took another course here, so its pictures were not compared",
            "Nothing to do: no code changed, and the run's values are checked in their place.",
            fails=False,
        )
