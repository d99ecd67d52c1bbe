"""Whole builds, beside the tutorial's own code and a plain Snakefile."""

import itertools
import shutil
import sys
from pathlib import Path

import yaml
from measuring import FIGMAKE, REPOSITORY, compare, measure, write

TUTORIAL_SCENES = (
    "trace-comparison",
    "banana-equal-cost",
    "energy-error",
    "ess-traces",
    "banana-trajectories",
)
STILLS = 50
STILL = """\
import matplotlib.pyplot as plt
import numpy as np

x = np.linspace(0, 6, 200)
plt.figure(figsize=(4, 2.5))
plt.plot(x, np.sin({number} * x / 10))
plt.title("Wave {number}")
plt.savefig("wave{number}.png")
"""
PLAIN_SNAKEFILE = f"""\
rule all:
    input: expand("wave{{number}}.png", number=range({STILLS}))

rule draw:
    output: "wave{{number}}.png"
    script: "scenes/wave{{wildcards.number}}.py"
"""


def forget(project: Path) -> None:
    for folder in ("assets", ".figmake", ".snakemake"):
        shutil.rmtree(project / folder, ignore_errors=True)
    for picture in project.glob("*.png"):
        picture.unlink()


def tutorial_build(scratch: Path, tutorial: Path | None) -> None:
    """The five scenes and all published values, in the light theme as the tutorial has them."""
    project = scratch / "hmc"
    measure(scratch, *FIGMAKE, "init", project, "--example", "hmc")
    config = yaml.safe_load((project / "config.yaml").read_text(encoding="utf-8"))
    config |= {"articles": [], "defaults": {"themes": ["light"]}}
    write(project / "config.yaml", yaml.safe_dump(config, sort_keys=False))
    published = (REPOSITORY / "tests/hmc/tutorial/published.tsv").read_text().splitlines()
    experiments = {row.partition(".")[0] for row in published} & config["experiments"].keys()
    build = (*FIGMAKE, "build", "-j2", *TUTORIAL_SCENES, *sorted(experiments))
    cold = measure(project, *build, runs=3, before=lambda: forget(project))

    edits, scene = itertools.count(), project / "scenes/ess-traces.py"
    original = scene.read_text(encoding="utf-8")

    def restyle() -> None:
        style = f"import matplotlib\nmatplotlib.rcParams['grid.alpha'] = 0.{next(edits) + 1}\n"
        write(scene, style + original)

    restyled = measure(project, *build, runs=3, before=restyle)

    def go_back() -> None:
        restyle()
        measure(project, *build)
        write(scene, original)

    restored = measure(project, *build, runs=5, before=go_back)
    whole, cells = {}, {}
    if tutorial:
        cells["the tutorial's cells"] = cost = measure(tutorial, sys.executable, "cells.py")
        gif = measure(tutorial, sys.executable, "scenes/banana/scene.py")
        whole["the tutorial's cells and GIF script"] = cost + gif
    compare("Cold build of the tutorial", cold, whole)
    compare("Restyle one still", restyled, cells)
    compare("Undo that, from the cache", restored, {"running it": restyled})
    clone = scratch / "whole"
    measure(scratch, *FIGMAKE, "init", clone, "--example", "hmc")
    rebuilt = measure(clone, *FIGMAKE, "build", "--force", runs=3)
    compare("Rebuild of this repository", rebuilt, {})
    compare("Nothing to do, this repository", measure(REPOSITORY, *FIGMAKE, "build", runs=5), {})


def small_stills(scratch: Path, _: Path | None) -> None:
    project = scratch / "stills"
    for number in range(STILLS):
        write(project / f"scenes/wave{number}.py", STILL.format(number=number))
    write(project / "plain.smk", PLAIN_SNAKEFILE)
    ours = measure(project, *FIGMAKE, "build", "-j2", runs=3, before=lambda: forget(project))
    forget(project)
    plain = measure(project, sys.executable, "-m", "snakemake", "-c2", "-s", "plain.smk")
    compare(f"{STILLS} small stills, cold", ours, {"a Snakefile with one script: rule": plain})
