"""`figmake diff`."""

import argparse
import webbrowser
from pathlib import Path

from figmake.project.layout import Project
from figmake.review.diff import diff
from figmake.review.diff.page import page_of
from figmake.review.diff.summary import as_markdown, as_text
from figmake.review.saving import page_path, save, unless_the_authors


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Show what changed in assets/ since a git commit, as one HTML page and a Markdown summary. "
        "It runs no script, so use `figmake build` first."
    )
    add = parser.add_argument
    add("ref", nargs="?", default="HEAD", metavar="GIT_REF", help="the commit (default: HEAD)")
    add("--out", type=Path, metavar="FILE", help="the page (default: .figmake/diff.html)")
    add("--summary", type=Path, metavar="FILE", help="the Markdown (default: .figmake/diff.md)")
    add("--open", action="store_true", help="open the page in a browser")


def run(arguments: argparse.Namespace) -> int:
    project = Project.find()
    page = page_path(project, arguments.out, "diff.html")
    summary = unless_the_authors(project, arguments.summary) or project.cache / "diff.md"
    changes = diff(project, arguments.ref)
    save(page, page_of(changes))
    save(summary, as_markdown(changes))
    print(f"{as_text(changes)}\nPage:    {page}\nSummary: {summary}")
    if arguments.open:
        webbrowser.open(page.resolve().as_uri())
    return 0
