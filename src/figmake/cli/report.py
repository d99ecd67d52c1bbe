"""`figmake report`."""

import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from figmake.build.standing import standings
from figmake.project.layout import Project
from figmake.review.gallery import report_page
from figmake.review.saving import page_path, save


def configure(parser: ArgumentParser) -> None:
    parser.description = (
        "Write the gallery: one HTML file with every picture, its size, values, inputs and "
        "markup. It shows what is in assets/ and runs no script, so use `figmake build` first."
    )
    add = parser.add_argument
    add("--out", type=Path, metavar="FILE", help="default: .figmake/gallery.html")
    add("--open", action="store_true", help="show it in your browser")


def run(arguments: Namespace) -> int:
    project = Project.find()
    path = page_path(project, arguments.out, "gallery.html")
    stale = standings(project)
    save(path, report_page(project, stale))
    print(f"Wrote {path}")
    if stale:
        print(f"Steps out of date or failed: {len(stale)}. The page marks them.")
    if arguments.open:
        webbrowser.open(path.resolve().as_uri())
    return 0
