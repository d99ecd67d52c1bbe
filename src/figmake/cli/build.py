"""`figmake build`."""

import argparse
import sys
from dataclasses import replace
from textwrap import indent

from figmake.build.advice import advise
from figmake.build.building import BuildResult, build, forced_steps
from figmake.build.freshness import Freshness
from figmake.build.plan import Plan, resolve_targets
from figmake.build.restoring import restorable_steps
from figmake.build.session import Outcome, Session
from figmake.build.summary import asset_table
from figmake.errors import FigmakeError
from figmake.project.layout import Project, is_in_place
from figmake.project.manifest import KB, Manifest
from figmake.publish import embed, set_up_merging

_STATUS = {
    "built": "built",
    "restored": "restored",
    "fresh": "up to date",
    "failed": "FAILED",
    "skipped": "SKIPPED",
}
_REASONS_SHOWN = 3
MERGING_IS_SET_UP = (
    "Told git how to merge generated files, in .git/config and .git/info/attributes."
)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="NAME", help="a scene, experiment or asset (default: all)")
    add("-F", "--force", action="store_true", help="also run what is up to date, cached or frozen")
    add("-n", "--dry-run", action="store_true", help="say what would run, and why")
    add("-j", "--jobs", type=positive, metavar="N", help="cores to use (default: all)")
    add(
        "--pdb",
        action="store_true",
        help="run NAME in the terminal, and stop in pdb at an error or a breakpoint",
    )
    add("--dag", action="store_true", help="print the graph of steps, for Graphviz")
    add("--profile", metavar="DIR", help="a Snakemake profile, such as one for a cluster")


def run(arguments: argparse.Namespace) -> int:
    project = Project.find()
    if arguments.dry_run or arguments.dag:
        return _show_plan(project, arguments)
    if arguments.pdb and (not arguments.targets or arguments.profile):
        raise FigmakeError(
            "--pdb runs the steps that you name, on this machine: figmake build NAME --pdb"
        )
    articles = ArticleUpdate()
    result = build(
        project,
        arguments.targets,
        force=arguments.force,
        debugs=arguments.pdb,
        jobs=arguments.jobs,
        profile=arguments.profile,
        listener=print_outcome,
        after=articles,
    )
    return print_result(project, result, articles)


class ArticleUpdate:
    """Fills the articles, and keeps any fault until the table has been printed."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.error: FigmakeError | None = None

    def __call__(self, project: Project, manifest: Manifest) -> None:
        try:
            changed = embed(project, manifest)
        except FigmakeError as error:
            self.error = error
        else:
            self.lines = [f"Updated {_below(project, path)}" for path in changed]
        if set_up_merging(project):
            self.lines.append(MERGING_IS_SET_UP)


def _below(project: Project, path: object) -> str:
    return str(path).removeprefix(str(project.root)).lstrip("/\\")


def print_outcome(outcome: Outcome) -> None:
    if outcome.status == "fresh":
        return
    timing = f" in {outcome.seconds:.1f} s" if outcome.status == "built" else ""
    why = f" ({_brief(outcome.reasons)})" if outcome.reasons else ""
    details = "\n".join(filter(None, [outcome.output, *outcome.notes, outcome.error]))
    lines = [f"{_STATUS[outcome.status]:8} {outcome.name}{timing}{why}", indent(details, "    ")]
    print("\n".join(filter(None, lines)), file=sys.stdout if outcome.ok else sys.stderr, flush=True)


def _brief(reasons: list[str]) -> str:
    more = len(reasons) - _REASONS_SHOWN
    return "; ".join(reasons[:_REASONS_SHOWN]) + (f"; {more} more" if more > 0 else "")


def print_result(project: Project, result: BuildResult, articles: ArticleUpdate) -> int:
    """Print how a build ended, and return its exit status."""
    outcomes = result.outcomes
    assets = {
        project.output_name(name) if is_in_place(name) else name: asset
        for name, asset in result.manifest.assets.items()
        if asset.scene in outcomes
    }
    status: dict[str, str] = {}
    problems: dict[str, dict[str, None]] = {}
    for name, asset in assets.items():
        status[name] = _STATUS[outcomes[asset.scene].status]
        budget = project.steps[asset.scene].settings.max_kb
        if budget and asset.bytes > budget * KB:
            status[name] += f", over its {budget:g} kB"
        problems.setdefault(asset.picture, {}).update(dict.fromkeys(asset.problems))
    warnings = [f"Warning: {name}: {_brief([*found])}" for name, found in problems.items() if found]
    for line in [*result.notes, *articles.lines, *warnings]:
        print(line)
    if assets:
        print(asset_table(assets, status))
    counts = {
        label.lower(): sum(outcome.status == state for outcome in outcomes.values())
        for state, label in _STATUS.items()
    }
    summary = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
    print(
        f"Steps: {summary or 'none, as scenes/ holds no script and the config names none'}.",
        flush=True,
    )
    if broken := [name for name, outcome in outcomes.items() if not outcome.ok]:
        print(f"figmake: did not build: {', '.join(broken)}", file=sys.stderr)
    if articles.error:
        print(f"figmake: {articles.error}", file=sys.stderr)
    return 0 if result.ok and not articles.error else 1


def _show_plan(project: Project, arguments: argparse.Namespace) -> int:
    names = resolve_targets(project, arguments.targets)
    freshness, forced = Freshness(project), forced_steps(project, names, arguments.force)
    plan = Session.planned(project, freshness, names, forced).plan
    if arguments.dag:
        print(_graph(project, plan))
    else:
        print_plan(freshness, plan)
    return 0


def print_plan(freshness: Freshness, plan: Plan) -> None:
    cached = restorable_steps(freshness, plan)
    for name in plan.pending:
        if name in plan.stale:
            verb = "would restore" if name in cached else "would run"
            print(f"{verb}  {name}: {'; '.join(plan.stale[name])}")
        else:
            print(f"may run    {name}: if {' or '.join(plan.doubtful[name])} comes out differently")
    if not plan.pending:
        print("Nothing to do: every step is up to date.")
    advise(
        freshness, replace(plan, stale={n: why for n, why in plan.stale.items() if n not in cached})
    )


def _graph(project: Project, plan: Plan) -> str:
    """The steps as a Graphviz graph. As in Snakemake's, one with nothing to do is dashed."""

    def quoted(name: str) -> str:
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = ["digraph figmake {", "  rankdir=LR;"]
    pending = set(plan.pending)
    for name in plan.selected:
        step = project.steps[name]
        shape, style = (
            "box" if step.is_scene else "ellipse",
            "solid" if name in pending else "dashed",
        )
        lines.append(f"  {quoted(name)} [shape={shape}, style={style}];")
        lines += [f"  {quoted(need)} -> {quoted(name)};" for need in plan.needs[name]]
    return "\n".join([*lines, "}"])
