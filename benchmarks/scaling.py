"""Each command at ten times the scenes, members, cells, rows, frames or markers."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from builds import forget
from measuring import FIGMAKE, Cost, measure, write

SCENE = """\
import matplotlib.pyplot as plt

import figmake

figmake.record(number={number})
plt.figure(figsize=(2, 1)).text(0.1, 0.4, "{number} " + open("word.txt").read())
plt.show()
"""
MOVIE = """\
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

x = np.linspace(0, 12, 400)
figure, axes = plt.subplots(figsize=({width} / 100, {height} / 100))
(line,) = axes.plot(x, np.sin(x))
axes.set_title(open("word.txt").read())
movie = FuncAnimation(figure, lambda n: line.set_ydata(np.sin(x - n / 9)), {frames}, interval=40)
plt.show()
"""
TABLE = """\
import figmake

masses = [figmake.quantity(n * 1.234, 0.1 + n / 97, "kg") for n in range({rows})]
figmake.table("rows", [{{"Run": n, "Mass": mass}} for n, mass in enumerate(masses)])
"""


def _commands(project: Path) -> dict[str, Cost]:
    write(project / "word.txt", "one")
    forget(project)
    costs = {"build, cold": measure(project, *FIGMAKE, "build", "-j2")}
    costs["build, nothing to do"] = measure(project, *FIGMAKE, "build", runs=5)
    costs["check"] = measure(project, *FIGMAKE, "check")
    costs["report"] = measure(project, *FIGMAKE, "report")
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    for command in (("init",), ("add", "assets"), (*identity, "commit", "-m", "Build")):
        subprocess.run(["git", *command], cwd=project, check=True, capture_output=True)
    write(project / "word.txt", "two")
    measure(project, *FIGMAKE, "build", "-j2")
    costs["diff, all changed"] = measure(project, *FIGMAKE, "diff")
    write(project / "word.txt", "one")
    return costs | {"build, all from cache": measure(project, *FIGMAKE, "build")}


def _scenes(project: Path, count: int) -> dict[str, Cost]:
    for number in range(count):
        write(project / f"scenes/s{number}.py", SCENE.format(number=number))
    entries = "".join(f"  s{number}: {{alt: Number {number}}}\n" for number in range(count))
    write(project / "config.yaml", f"scenes:\n{entries}")
    return _commands(project)


def _members(project: Path, count: int) -> dict[str, Cost]:
    write(project / "scenes/s.py", SCENE.format(number=7))
    sweep = f"foreach: {{n: {list(range(count))}}}"
    write(project / "config.yaml", f"scenes:\n  s: {{alt: Seven, {sweep}}}\n")
    return _commands(project)


def _cells(project: Path, count: int) -> dict[str, Cost]:
    cells = (f"# %%\n{SCENE.format(number=n).replace('number=', f'n{n}=')}" for n in range(count))
    write(project / "scenes/book.py", "\n".join(cells))
    write(project / "config.yaml", "scenes:\n  book: {alt: Numbers, notebook: true}\n")
    return _commands(project)


def _quantities(project: Path, count: int) -> dict[str, Cost]:
    write(project / "scripts/experiments/fit.py", TABLE.format(rows=count))
    write(project / "article.md", "<!-- table fit.rows -->\n<!-- / -->\n")
    exports = "exports: {latex: values.tex, typst: values.typ}"
    write(project / "config.yaml", f"articles: [article.md]\n{exports}\n")
    costs = {"build, cold": measure(project, *FIGMAKE, "build")}
    costs["build, nothing to do"] = measure(project, *FIGMAKE, "build", runs=5)
    return costs | {name: measure(project, *FIGMAKE, name) for name in ("check", "report")}


def _frames(project: Path, count: int) -> dict[str, Cost]:
    write(project / "scenes/wave.py", MOVIE.format(width=480, height=270, frames=count))
    return _commands(project)


def _markers(project: Path, count: int) -> dict[str, Cost]:
    write(project / "scenes/s.py", SCENE.format(number=7))
    write(project / "word.txt", "one")
    write(project / "config.yaml", "articles: [article.md]")

    def empty_the_markers() -> None:
        write(project / "article.md", "It is <!-- value s.number --><!-- / --> `now`.\n\n" * count)

    empty_the_markers()
    measure(project, *FIGMAKE, "build")
    return {"embedding": measure(project, *FIGMAKE, "build", runs=3, before=empty_the_markers)}


def _large_frames(project: Path, count: int) -> dict[str, Cost]:
    write(project / "wave.py", MOVIE.format(width=1280, height=720, frames=count))
    write(project / "word.txt", "one")
    render = (*FIGMAKE, "render", "wave.py", "--format")
    return {f"render {kind}": measure(project, *render, kind) for kind in ("gif", "webp", "mp4")}


def _tenfold(
    scratch: Path, noun: str, count: int, run: Callable[[Path, int], dict[str, Cost]]
) -> None:
    small, large = run(scratch / "small", count), run(scratch / "large", 10 * count)
    print(f"{count:,} and {10 * count:,} {noun}")
    for name, cost in small.items():
        ratio = large[name].seconds / cost.seconds
        print(f"    {name:22} {cost}   {large[name]} {ratio:6.1f}x", flush=True)
    for folder in ("small", "large"):
        shutil.rmtree(scratch / folder)


def ten_times_the_work(scratch: Path, _: Path | None) -> None:
    _tenfold(scratch, "scenes", 100, _scenes)
    _tenfold(scratch, "members of a sweep", 20, _members)
    _tenfold(scratch, "notebook cells", 20, _cells)
    _tenfold(scratch, "rows of quantities", 1000, _quantities)
    _tenfold(scratch, "frames", 100, _frames)
    _tenfold(scratch, "markers", 1000, _markers)


def long_animations(scratch: Path, _: Path | None) -> None:
    _tenfold(scratch, "frames of 1280 x 720", 500, _large_frames)
