"""Why what is in `assets/` may not be what the code gives, as far as is known without a run."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from figmake.build.freshness import Freshness
from figmake.build.plan import make_plan
from figmake.build.session import Outcome, job_id
from figmake.project.layout import Project
from figmake.project.records import recorded_names


class Standing(NamedTuple):
    has_failed: bool
    details: str


def standings(project: Project) -> dict[str, Standing]:
    """The `Standing` of each step that is stale, comes after one that is, or has been removed."""
    plan = make_plan(Freshness(project))
    found: dict[str, Standing] = {}
    for name in plan.pending:
        causes = plan.doubtful.get(name, [])
        failed = [cause for cause in causes if found[cause].has_failed]
        reasons = plan.stale.get(name) or [
            f"it needs {cause}, which {'failed' if cause in failed else 'is out of date'}"
            for cause in causes
        ]
        found[name] = Standing(False, "\n".join(reasons))
        with suppress(FileNotFoundError):
            found[name] = Standing(True, _error_file(project, name).read_text("utf-8"))
    for name in sorted({*recorded_names(project)} - project.steps.keys()):
        found[name] = Standing(False, "it has been removed, and its outputs are still here")
    return found


def remember_error(project: Project, outcome: Outcome) -> None:
    file = _error_file(project, outcome.name)
    if outcome.status == "failed":
        file.parent.mkdir(exist_ok=True)
        file.write_text(outcome.error or "", "utf-8", "replace")
    else:
        file.unlink(missing_ok=True)


def _error_file(project: Project, name: str) -> Path:
    return project.cache / "errors" / job_id(name)
