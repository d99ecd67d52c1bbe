"""What forks of a running script save: `--split`, and resuming in `figmake watch`."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from measuring import FIGMAKE, REPOSITORY, compare, measure, write

from figmake.encode import AnimationEncoder, read_frames

CONTOURS = REPOSITORY / "benchmarks" / "animations" / "interference.py"
LAST_PLOTS_LIMITS = "ylim=(-3.6, 5)"
MANY_CORES = 64


def splitting(scratch: Path, _: Path | None) -> None:
    render = (*FIGMAKE, "render", CONTOURS, "--format", "gif", "--out")
    whole = measure(scratch, *render, "whole", runs=5)
    split = measure(scratch, *render, "split", "--split", "2", runs=5)
    [one, other] = (path.read_bytes() for path in scratch.glob("*/interference.gif"))
    if one != other:
        sys.exit("The split animation has other bytes.")
    compare(f"{CONTOURS.stem}, --split 2", split, {"on one core": whole})

    # In so short an animation, the parts have next to nothing to draw.
    short = (*render, "short", "--max-frames", "3")
    start = measure(scratch, *short, runs=9).seconds
    part = (measure(scratch, *short, "--split", "2", runs=9).seconds - start) / 2
    encoding = _encoding_seconds(scratch)
    print(f"    start-up {start:.2f} s, each part {1000 * part:.0f} ms, encoding {encoding:.2f} s")
    # As if the parts began one after another, which is the worst case.
    estimates = {
        parts: start + max((whole.seconds - start) / parts + parts * part, encoding)
        for parts in range(2, MANY_CORES + 1)
    }
    for parts in (min(estimates, key=estimates.__getitem__), MANY_CORES):
        seconds = estimates[parts]
        print(f"    so with {parts} parts: {seconds:.1f} s, {whole.seconds / seconds:.1f}x")


def _encoding_seconds(scratch: Path) -> float:
    """The time to encode the finished frames, which splitting does not share out."""
    measure(scratch, *FIGMAKE, "render", CONTOURS, "--format", "frames", "--out", "frames")
    files = sorted(scratch.glob("frames/*/*.png"))
    frames = [pixels for file in files for pixels, _ in read_frames(file)]
    started = time.perf_counter()
    with AnimationEncoder({"gif": scratch / "encoded.gif"}) as encoder:
        for pixels in frames:
            encoder.add(pixels, 40)
    return time.perf_counter() - started


def restyling(scratch: Path, tutorial: Path | None) -> None:
    """From saving an edit of the last plot until the watch has built it."""
    for name in ("cells.py", "cells.ipynb") if tutorial else ():
        project = scratch / name
        write(project / "config.yaml", "seed: 0\n")
        (project / "scenes").mkdir()
        cold, *resumed = _watch_edits(project, shutil.copy(tutorial / name, project / "scenes"))
        seconds = median(resumed)
        print(f"{name:12} {seconds:5.2f} s, from the start {cold:5.1f} s {cold / seconds:5.0f}x")


def _watch_edits(project: Path, script: str) -> list[float]:
    original = Path(script).read_text(encoding="utf-8")
    command = (*FIGMAKE, "watch", "--port", "0")
    saved, seconds = time.perf_counter(), []
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as watch:
        ends = (line for line in watch.stdout if re.match("built|FAILED", line))
        try:
            for edit in range(6):
                if edit:
                    time.sleep(1)
                    saved, limits = time.perf_counter(), f"ylim=(-3.6, 5.{edit})"
                    write(Path(script), original.replace(LAST_PLOTS_LIMITS, limits))
                if (line := next(ends)).startswith("FAILED"):
                    sys.exit(line)
                seconds.append(time.perf_counter() - saved)
        finally:
            watch.terminate()
    return seconds
