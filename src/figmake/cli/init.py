"""`figmake init`"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from figmake.cli.build import MERGING_IS_SET_UP
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.publish import set_up_merging
from figmake.starter.plan import EXAMPLES, plan_project
from figmake.starter.writing import create_missing


def configure(parser: ArgumentParser) -> None:
    parser.description = (
        "Write a small working project: a still, an animation, an article and a CI workflow. "
        "If the folder has matplotlib scripts, they become its scenes instead, and stay where "
        "they are. No existing file is ever changed. Then run `figmake build` there."
    )
    parser.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=Path(), help="by default, this one"
    )
    parser.add_argument(
        "--example", choices=EXAMPLES, help="write a full project on Hamiltonian Monte Carlo"
    )


def run(arguments: Namespace) -> int:
    root = arguments.folder.resolve()
    plan = plan_project(root, arguments.example)
    created = create_missing(root, plan.files)

    print(f"In {root}:")
    for name in plan.files | plan.remarks:
        verb = "wrote" if name in created else "kept" if name in plan.files else "left"
        remark = "was already there" if verb == "kept" else plan.remarks.get(name)
        print(f"  {verb:5}  {name}" + (f"  ({remark})" if remark else ""))
    try:
        if set_up_merging(Project.load(root)):
            plan.advice.append(MERGING_IS_SET_UP)
    except FigmakeError as error:
        plan.advice.append(f"The files that were there need a change before a build: {error}")
    for advice in plan.advice:
        print(f"\n{advice}")

    print("\nNext:")
    if root != Path.cwd().resolve():
        print(f"  cd {shlex.quote(str(arguments.folder))}")
    print("  figmake build   run the scenes into assets/ and fill in the articles")
    print("  figmake watch   do so on every save, with a live preview")
    return 0
