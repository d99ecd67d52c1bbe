"""`figmake check`."""

import argparse
from pathlib import Path

from figmake.build.session import Outcome
from figmake.cli.build import positive
from figmake.project.layout import Project
from figmake.review.check import check
from figmake.review.saving import save, unless_the_authors


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Rerun the stale steps in a scratch copy, and exit 1 if assets/ or an article differs "
        "from what they give, or if a picture is missing, blank, over its max_kb, cut off at the "
        "edge or embedded without alt text. It changes no file in the project."
    )
    add = parser.add_argument
    add("--all", action="store_true", help="rerun every step twice, not just the stale ones once")
    add("-j", "--jobs", type=positive, metavar="N", help="cores to use (default: all)")
    add("--summary", type=Path, metavar="FILE", help="also write the result as Markdown")


def run(arguments: argparse.Namespace) -> int:
    project = Project.find()
    summary = unless_the_authors(project, arguments.summary)
    verdict = check(
        project, everything=arguments.all, jobs=arguments.jobs, listener=_print_progress
    )
    print(verdict.as_text())
    if summary:
        save(summary, verdict.as_markdown())
    return 1 if verdict.faults else 0


def _print_progress(outcome: Outcome) -> None:
    if outcome.status in ("built", "restored", "failed"):
        why = f" ({outcome.reasons[0]})" if outcome.reasons else ""
        print(
            f"{'cached' if outcome.status == 'restored' else 'reran '} {outcome.name}{why}",
            flush=True,
        )
