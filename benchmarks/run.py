"""`make bench`: every figure in docs/performance.md, as ratios from one run."""

import argparse
import shutil
import tempfile
from pathlib import Path

import builds
import forks
import movies
import scaling

PARTS = {
    "build": builds.tutorial_build,
    "stills": builds.small_stills,
    "animations": movies.speeds,
    "outside": lambda scratch, _: movies.race_all(scratch, arguments.scripts),
    "split": forks.splitting,
    "watch": forks.restyling,
    "sizes": movies.file_sizes,
    "scaling": scaling.ten_times_the_work,
    "memory": scaling.long_animations,
}

parser = argparse.ArgumentParser(description="Needs ffmpeg, gifsicle and git on PATH.")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument(
    "--tutorial",
    type=Path,
    metavar="DIR",
    help="the tutorial's own code: cells.py, cells.ipynb and scenes/banana/scene.py",
)
parser.add_argument(
    "--scripts",
    type=lambda path: Path(path).resolve(),
    nargs="+",
    default=[],
    metavar="SCRIPT",
    help="other people's animations, for the part 'outside'",
)
arguments = parser.parse_args()
for part in arguments.only:
    print(f"\n== {part}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # The tutorial writes beside itself.
        tutorial = arguments.tutorial and shutil.copytree(arguments.tutorial, scratch / "tutorial")
        PARTS[part](scratch, tutorial)
