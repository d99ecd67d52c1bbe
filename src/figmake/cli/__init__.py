"""The command line. Each command is a module here with `configure(parser)` and `run(arguments)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from figmake.errors import OUT_OF_MEMORY, FigmakeError

COMMANDS = {
    "init": "adopt a repository of scripts and notebooks, or start a project",
    "build": "rebuild the figures, numbers and articles that are out of date",
    "render": "render one matplotlib script or notebook, with no project",
    "watch": "rebuild on save, with a live preview",
    "check": "fail if a committed asset or article is out of date or breaks a rule",
    "diff": "show what changed since a git commit",
    "report": "write the gallery page",
    "streams": "save where each step of a sequence starts in one shared random stream",
}

GETTING_STARTED = """\
getting started:
  figmake init; figmake build   adopt the scripts and notebooks here, and build their figures
  figmake init paper            or write a small working project in a new folder
  figmake render plot.py        or turn one script into pictures, with no project

`figmake COMMAND --help` lists a command's options."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="figmake",
        description="make for the figures of technical writing",
        epilog=GETTING_STARTED,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported: a build with nothing to do must start fast.
        if words[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(f"figmake {version('figmake')}")
        return 0
    if "run" not in arguments:
        parser.print_help()
        return 0
    try:
        return int(arguments.run(arguments))
    except (FigmakeError, OSError) as error:
        print(f"figmake: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print(f"figmake: {OUT_OF_MEMORY}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("figmake: interrupted", file=sys.stderr)
        return 130
