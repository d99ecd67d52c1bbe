"""`figmake init`"""

import shlex
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from figmake.cli.build import MERGING_IS_SET_UP
from figmake.errors import FigmakeError
from figmake.project.layout import Project
from figmake.publish import set_up_merging
from figmake.starter.plan import EXAMPLES, plan_project
from figmake.starter.writing import create_missing

_LEFT_LISTED = 40


def configure(parser: ArgumentParser) -> None:
    parser.description = (
        "Make steps of a repository's matplotlib scripts and notebooks, and of the scripts that "
        "write their data. They and their figures stay where they are. In an empty folder, write "
        "a small working project. No existing file is ever changed. Then run `figmake build`."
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
    for name in plan.files:
        print(
            f"  wrote    {name}" if name in created else f"  kept     {name}  (was already there)"
        )
    for name, role in plan.adopted.items():
        print(f"  adopted  {name}  ({role})")
    # Those with the commonest reason come last.
    reasons = Counter(plan.remarks.values())
    left = sorted(plan.remarks, key=lambda name: reasons[plan.remarks[name]])
    for name in left[:_LEFT_LISTED]:
        print(f"  left     {name}  ({plan.remarks[name]})")
    if len(left) > _LEFT_LISTED:
        print(f"  and {len(left) - _LEFT_LISTED:,} more were left")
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
    print("  figmake build   run what is out of date, and fill in the articles")
    print("  figmake watch   do so on every save, with a live preview")
    return 0
