"""`figmake render`: one script in, pictures out, with no project."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from figmake.build.summary import asset_table
from figmake.capture.options import CaptureOptions
from figmake.errors import FigmakeError, did_you_mean
from figmake.project.config import FORMATS
from figmake.project.files import absolute
from figmake.project.manifest import Asset
from figmake.run.rendering import render

_MOST_PROBLEMS = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "figmake render SCRIPT [options] [--] [the script's arguments]"
    parser.epilog = (
        "Words that are not listed here go to the script, as does everything after `--`."
    )
    parser.allow_abbrev = False
    add = parser.add_argument
    add("script", metavar="SCRIPT", help="a Python script or notebook that uses matplotlib")
    add("--out", type=Path, metavar="DIR", help="write here (default: where the script says)")
    add(
        "--format",
        type=_formats,
        action="extend",
        default=[],
        metavar="LIST",
        help=f"any of {','.join(FORMATS)} (default: what the script saves, else png or gif)",
    )
    add("--max-frames", type=_count, metavar="N", help="stop each animation after N frames")
    add(
        "--poster",
        type=int,
        nargs="?",
        const=-1,
        metavar="FRAME",
        help="also write a still of this frame, counted from 0 (default: the last)",
    )
    add(
        "--split",
        type=_count,
        default=1,
        metavar="N",
        help="draw an animation on N cores; each frame must depend only on its own argument",
    )
    add("--verify", action="store_true", help="compare each frame with matplotlib's own drawing")
    parse = parser.parse_known_args

    def leave_the_rest_to_the_script(words: list[str], namespace: Any) -> tuple[Any, list[str]]:
        split = words.index("--") if "--" in words else len(words)
        ours = ["--poster=-1" if _is_bare_poster(words, at) else words[at] for at in range(split)]
        arguments, unknown = parse(ours, namespace)
        arguments.script_arguments = [*unknown, *words[split + 1 :]]
        return arguments, []

    parser.parse_known_args = leave_the_rest_to_the_script  # type: ignore[method-assign, assignment]


def run(arguments: argparse.Namespace) -> int:
    script = Path(arguments.script)
    if not script.is_file():
        neighbours = (str(other) for other in script.parent.glob("*.*py*"))
        raise FigmakeError(f"There is no script {script}.{did_you_mean(str(script), neighbours)}")
    if arguments.out and arguments.out.is_file():
        raise FigmakeError(f"--out must name a folder, and {arguments.out} is a file.")

    options = CaptureOptions(
        name=script.stem,
        root=Path.cwd(),
        folder=arguments.out and Path(absolute(str(arguments.out))),
        formats=(*arguments.format, *([] if arguments.poster is None else ["poster"])),
        max_frames=arguments.max_frames,
        poster_frame=-1 if arguments.poster is None else arguments.poster,
        verify=arguments.verify,
        split=arguments.split,
    )
    report, collection = render([arguments.script, *arguments.script_arguments], options)
    if report.error:
        print(f"figmake: {script} failed\n{report.error}", file=sys.stderr)
        return report.status
    assets = {_label(path): asset for path, asset in collection.assets.items()}
    print(asset_table(assets, None))
    print(", ".join(f"{part} {seconds:.2f} s" for part, seconds in report.seconds.items()))
    if arguments.verify and report.frames_drawn:
        print(f"verified: all {report.frames_drawn:,} frames equal matplotlib's own drawing")
    for note in dict.fromkeys([*report.notes, *collection.notes, *_problems(assets.values())]):
        print(f"note: {note}")
    return 0


def _label(path: Path) -> str:
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _problems(assets: Iterable[Asset]) -> list[str]:
    """Each problem once, though a series of stills may have it a hundred times."""
    first_with: dict[str, str] = {}
    for asset in assets:
        for problem in asset.problems:
            first_with.setdefault(problem, asset.picture)
    lines = [f"{picture}: {problem}" for problem, picture in first_with.items()]
    more = len(lines) - _MOST_PROBLEMS
    return lines if more <= 0 else [*lines[:_MOST_PROBLEMS], f"and {more} more like these"]


def _is_bare_poster(words: list[str], at: int) -> bool:
    """Whether this is `--poster` with no number after it, as in `--poster plot.py`."""
    return words[at] == "--poster" and not "".join(words[at + 1 : at + 2]).lstrip("-").isdecimal()


def _formats(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in FORMATS:
            hint = did_you_mean(name, FORMATS) or f" Choose from {', '.join(FORMATS)}."
            raise argparse.ArgumentTypeError(f"there is no format '{name}'.{hint}")
    return names


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 1 or more")
    return int(text)
