"""Rules about steps and their settings."""

from collections.abc import Iterator

from figmake.compare.values import matches
from figmake.review.check.evidence import Evidence
from figmake.review.check.finding import Finding


def scripts_succeed(evidence: Evidence) -> Iterator[Finding]:
    outcomes = evidence.trial.outcomes
    for name, outcome in outcomes.items():
        script = evidence.project.steps[name].source
        fix = "Fix the script that fails, then run `figmake build`."
        if outcome.status == "failed":
            yield Finding(script, "fails", fix, outcome.error or "")
        elif outcome.status == "skipped":
            yield Finding(script, "could not run", fix, outcome.error or "")
    if not evidence.trial.ok and all(outcome.ok for outcome in outcomes.values()):
        yield Finding("Snakefile", "has a rule that fails", "Run `figmake build` to see why.")


def tolerances_are_used(evidence: Evidence) -> Iterator[Finding]:
    for name, step in evidence.project.steps.items():
        if not (step.settings.tolerance and (record := evidence.trial.records.get(name))):
            continue
        tables = record.tables.items()
        columns = [f"{key}.{column}" for key, table in tables for column in table.column_names]
        names = [f"{name}.{key}" for key in (*record.values, *record.tables, *columns)]
        for pattern in step.settings.tolerance:
            if not any(matches(pattern, name, full_name) for full_name in names):
                problem = f"the tolerance '{pattern}' covers no value or table of {name}"
                yield Finding(
                    evidence.project.config.file, problem, "Correct it, or remove it.", fails=False
                )
