"""Under `render` and `build`, a script prints, exits and leaves its folder as under Python."""

import hashlib
import io
import multiprocessing
import os
import random
import re
import subprocess
import sys
from textwrap import dedent, indent

import pytest
from PIL import Image

from run.habits import FILES, HABITS, PRELUDE, WITH_WORKERS
from support.projects import FIGMAKE, Sandbox

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the scripts use a shell")

COMMANDS = {
    "python": [sys.executable, "scenes/s.py"],
    "render": [*FIGMAKE, "render", "scenes/s.py"],
    "build": [*FIGMAKE, "build"],
}
# With a date and a salt given, matplotlib's own files are the same on every run.
VARIABLES = {"MPLBACKEND": "agg", "SOURCE_DATE_EPOCH": "1", "PYTHONUNBUFFERED": "1"}
STYLE = "svg.hashsalt: salt\n"


def describe(path):
    if path.is_symlink():
        return "link", os.readlink(path)
    if path.is_dir():
        return "folder"
    content = path.read_bytes()
    if path.name == "a.gif":  # figmake encodes it
        with Image.open(io.BytesIO(content)) as movie:
            return movie.size, movie.n_frames
    return path.stat().st_mode, hashlib.sha256(content).hexdigest()


def contents(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*"))
    caches = {".figmake", "__pycache__", ".records", "manifest.json"}
    return {str(path): describe(folder / path) for path in paths if caches.isdisjoint(path.parts)}


def assert_like_python(tmp_path, script):
    ended, folders = {}, {}
    for way, command in COMMANDS.items():
        root = tmp_path / way / "project"
        Sandbox(root, {**FILES, "matplotlibrc": STYLE, "scenes/s.py": script})
        at_first = contents(root)
        ended[way] = subprocess.run(
            command,
            cwd=root,
            env=os.environ | VARIABLES,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        folders[way] = contents(root)
    python, render, build = ended.values()

    assert render.returncode == python.returncode, render.stderr
    assert build.returncode == min(python.returncode, 1), build.stderr
    table = re.search(r"(?m)^name +pixels +drawn", render.stdout)
    assert render.stdout[: table.start() if table else None] == python.stdout
    assert indent(python.stdout.rstrip(), "    ") in build.stdout + build.stderr
    if python.returncode and python.stderr:
        cause = python.stderr.splitlines()[-1]
        assert cause in render.stderr and cause in build.stderr

    expected = folders["python"]
    shown = {name: kind for name, kind in folders["render"].items() if name in ("s.png", "s.gif")}
    assert folders["render"] == expected | shown
    # A build adds assets, and may move there a figure that was saved where nothing stood.
    built = folders["build"]
    assets = {name: kind for name, kind in built.items() if name.startswith("assets/")}
    assert {name: expected.get(name) for name in built.keys() - assets.keys()} == {
        name: built[name] for name in built.keys() - assets.keys()
    }
    for name, kind in expected.items():
        if built.get(name) != kind:
            assert name not in at_first and not python.returncode
            is_svg = name.endswith(".svg") and "assets/a.svg" in assets  # it gets ids of its own
            assert is_svg or kind in assets.values(), name


@pytest.mark.parametrize("habit", HABITS)
def test_habit(habit, tmp_path):
    assert_like_python(tmp_path, PRELUDE + dedent(HABITS[habit]))


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.parametrize("habit", WITH_WORKERS)
def test_habit_with_workers(habit, method, tmp_path):
    choice = f"import multiprocessing; multiprocessing.set_start_method({method!r}, force=True)\n"
    assert_like_python(tmp_path, PRELUDE + choice + dedent(WITH_WORKERS[habit]))


OPERATIONS = [
    "draw({n}).savefig({a}); plt.close()",
    "draw({n}).savefig({a}); plt.close()",
    "Image.new('L', (2, 2), {n}).save({a})",
    "Path({a}).with_suffix('.txt').write_text('{n}')",
    "open({a} + '.log', 'a').write('{n}')",
    "os.remove({a})",
    "os.replace({a}, {b})",
    "shutil.copy({a}, {b})",
    "shutil.move({a}, {folder})",
    "os.link({a}, {b})",
    "print(digest({a}), os.path.getsize({a}))",
    "print(sorted(glob.glob('**/*.png', recursive=True)))",
    "shutil.rmtree({folder}); os.mkdir({folder})",
    "shutil.copytree({folder}, 'copy{n}')",
    "os.rename({folder}, 'moved{n}'); os.mkdir({folder})",
    "os.system('cp ' + {a} + ' ' + {b} + ' 2>/dev/null')",
    "subprocess.Popen(['mv', {a}, {b}], stderr=subprocess.DEVNULL).wait()",
    "os.system('cat ' + {folder} + '/*.png 2>/dev/null | cksum')",
]


def file_operations(seed):
    generator = random.Random(seed)
    paths = ["a.png", "b.png", "old.png", "frames/0.png", "frames/a.png", "inbox/scan.png"]
    lines = []
    for number in range(30):
        a, b = map(repr, generator.sample(paths, 2))
        folder = repr(generator.choice(["frames", "inbox"]))
        operation = generator.choice(OPERATIONS).format(a=a, b=b, folder=folder, n=number)
        lines.append(f"try: {operation}\nexcept OSError as error: print({number}, type(error))")
    return "\n".join([*lines, "draw().savefig('last.png')"])


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIGMAKE_SEEDS", 8))))
def test_random_file_operations(seed, tmp_path):
    assert_like_python(tmp_path, PRELUDE + file_operations(seed))
