"""Animations, unchanged, beside what matplotlib itself offers."""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from measuring import FIGMAKE, REPOSITORY, compare, measure
from sizes import OURS, compare_sizes

from figmake.encode import read_facts

BASELINES = REPOSITORY / "benchmarks" / "baselines.py"
SCRIPTS = sorted((REPOSITORY / "benchmarks" / "animations").glob("*.py"))
WRITERS = {"pillow": "PillowWriter", "ffmpeg": "matplotlib's ffmpeg writer"}
BY_HAND = {"blit": "blitting by hand into ffmpeg"}
# Those that only move a fixed set of artists within fixed axes.
CAN_BE_BLITTED = {"scene", "double_pendulum", "heat_equation", "game_of_life"}
# One of each kind of content: lines, a heat map, a scatter plot on black, 3D, moving axes.
SIZED = {"double_pendulum", "heat_equation", "orbits", "lorenz_3d", "scrolling_signal"}


def _race(scratch: Path, script: Path, name: str) -> dict[str, float]:
    folder = scratch / script.stem
    ours = measure(folder, *FIGMAKE, "render", script, "--out", "out", "--format", "gif", runs=3)
    rivals = WRITERS | (BY_HAND if script.stem in CAN_BE_BLITTED else {})
    others = {
        label: measure(folder, sys.executable, BASELINES, writer, script)
        for writer, label in rivals.items()
    }
    compare(name, ours, others)
    return {label: other.seconds / ours.seconds for label, other in others.items()}


def _gif_script(tutorial: Path) -> Path:
    return tutorial / "scenes" / "banana" / "scene.py"


def speeds(scratch: Path, tutorial: Path | None) -> None:
    if tutorial:
        _race(scratch, _gif_script(tutorial), "The tutorial's GIF script")
    race_all(scratch, SCRIPTS)


def race_all(scratch: Path, scripts: list[Path]) -> None:
    ratios = defaultdict(list)
    for script in scripts:
        for label, ratio in _race(scratch, script, script.stem).items():
            ratios[label].append(ratio)
    for label, found in ratios.items():
        mean, least = geometric_mean(found), min(found)
        print(f"Beside {label}: {mean:.1f}x over {len(found)} scripts, at least {least:.1f}x")


def file_sizes(scratch: Path, tutorial: Path | None) -> None:
    scripts = [script for script in SCRIPTS if script.stem in SIZED]
    ratios = defaultdict(list)
    for script in [_gif_script(tutorial), *scripts] if tutorial else scripts:
        out = scratch / "sizes" / script.stem
        measure(scratch, *FIGMAKE, "render", script, "--out", out, "--format", "gif,frames")
        [gif] = out.glob("*.gif")
        frames = gif.with_suffix("")
        sizes = compare_sizes(
            frames, 1000 * len(list(frames.iterdir())) / read_facts(gif).duration_ms
        )
        ours = {size.format: size.bytes for size in sizes if size.encoder == OURS}
        print(gif.stem)
        for size in sizes:
            print(f"    {size}", flush=True)
            if size.encoder != OURS:
                ratios[size.format, size.encoder].append(ours[size.format] / size.bytes)
    for (kind, encoder), found in ratios.items():
        print(f"{kind:4} bytes beside {encoder}: {geometric_mean(found):.2f}")
