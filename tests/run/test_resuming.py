"""After an edit, `figmake watch` goes on from a paused fork, with the result of a whole run."""

import os
import random
import re
import shutil
import sys

import psutil
import pytest

from support.notebooks import notebook
from support.projects import Sandbox
from support.watched import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """\
import os, random, time, warnings
import numpy as np
import matplotlib.pyplot as plt
import figmake
plt.rcParams["figure.figsize"] = 2, 1.5
"""
SLOW = "time.sleep(0.7)\n"
DRAW = "plt.plot(x, color='C0'); plt.show()\n"
COMPUTE = "x = np.random.rand(5)\n"


def save(watch, files):
    """What the watch printed for the step, and whether it resumed."""
    watch.until(lambda: watch.runs("a") and watch.is_idle())
    seen = len(watch.output)
    for path, content in files.items():
        watch.project.write(path, content)
    watch.until(
        lambda: re.search("(?m)^(built|FAILED|restored)", watch.output[seen:]) and watch.is_idle()
    )
    watch.until(watch.is_idle)
    said, resumed = re.subn(r" +It went on from .*\n", "", watch.output[seen:])
    return said, bool(resumed)


def printed(output, root):
    lines = re.findall(r"(?m)^    .*", re.split(r"(?m)^\S", output, maxsplit=2)[1])
    return [line.replace(str(root), "") for line in lines]


def files_of(root):
    paths = [path for path in root.rglob("*") if path.is_file()]
    kept = (path for path in paths if not {".figmake", ".snakemake"} & {*path.parts})
    return {str(path.relative_to(root)): path.read_bytes() for path in kept}


def edit_and_compare(watch, files):
    """Whether it resumed. A build of a copy, with the same edit, must give the same."""
    watch.until(lambda: watch.runs("a") and watch.is_idle())
    root = watch.project.root
    shutil.rmtree(other := root.with_name("cold"), ignore_errors=True)
    shutil.copytree(root, other)
    said, resumed = save(watch, files)
    cold = Sandbox(other, files).figmake("build", status=None)
    assert printed(said, root) == printed(cold, other)
    assert files_of(root) == files_of(other)
    return resumed


def random_statement(rng):
    n = rng.randrange(2, 1000)
    return rng.choice(
        [
            f"x = x + np.random.rand(5) * {n}",
            f"x = x * random.random() + generator.normal(size=5) + {n}",
            f"print('sum', x.sum(), {n})",
            f"figmake.record(v{n % 3}=float(x[0]) + {n})",
            f"warnings.warn('careful {n % 2}')",
            f"x = x + float(open('data.txt').read()) + {n}",
            f"np.savetxt('out{n % 2}.txt', x + {n})",
            f"plt.plot(x + {n}); plt.savefig('saved{n % 2}.png'); plt.close()",
            f"plt.plot(x + {n}); plt.show()",
            f"def style():\n    plt.title({n})" + "\n    pass" * (n % 3),
            "style()",
            f"for i in range(2):\n    x = x + {n} * i",
        ]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIGMAKE_SEEDS", 2))))
def test_random_edits_give_what_a_run_from_the_start_gives(watching, seed):
    rng = random.Random(seed)
    begin = START + "generator = np.random.default_rng()\ndef style():\n    pass\n" + COMPUTE
    body = [random_statement(rng) for _ in range(8)]
    body[2:2] = [SLOW]
    body[6:6] = [SLOW]
    path = "scenes/a.ipynb" if seed % 2 else "scenes/a.py"

    def source(number):
        parts = [begin, *body, DRAW.replace("C0", f"C{number}")]
        cells = ["\n".join(parts[at : at + 3]) for at in range(0, len(parts), 3)]
        return notebook(*cells) if seed % 2 else "\n".join(parts)

    data = path.replace("a.ipynb", "data.txt") if seed % 2 else "data.txt"
    watch = watching({path: source(0), data: "1"})
    resumed = 0
    for number in range(1, 7):
        place = rng.choice(
            [at for at, code in enumerate(body) if code != SLOW][-rng.choice([2, 2, 9]) :]
        )
        body[place : place + rng.randrange(2)] = [random_statement(rng)]
        edits = {path: source(number)} | ({data: str(number)} if rng.random() < 0.15 else {})
        resumed += edit_and_compare(watch, edits)
    assert resumed


PLOTTER = "def draw(colour='C0'):\n    plt.plot(x, color=colour); plt.show()\n"
HELPER = "def fail():\n    return 1 / 0\n"
RESUMED = {
    "a function that has not run": (
        PLOTTER + HELPER + "fail.note = 1\n" + COMPUTE + SLOW + "draw()\n",
        [
            ("'C0'):", "'C1'):\n    plt.grid()"),
            ("draw()\n", "draw(\n"),
            ("draw(\n", "draw()\nfail()"),
        ],
    ),
    "under a main guard": (
        "if __name__ == '__main__':\n    " + "    ".join([COMPUTE, SLOW, DRAW]),
        [("C0", "C1"), ("C1", "C2")],
    ),
    "a file that both halves write": (
        COMPUTE + "open('b.txt', 'w').write('early')\n" + SLOW + "print(open('b.txt').read())\n"
        "open('b.txt', 'w').write('late')\n" + DRAW,
        [("C0", "C1"), ("C1", "C2")],
    ),
    "a file that is being read": (
        "lines = open('data.txt', 'rb', 0)\n" + COMPUTE + SLOW + "print(lines.readline())\n" + DRAW,
        [("C0", "C1"), ("C1", "C2")],
    ),
}


@pytest.mark.parametrize("name", RESUMED)
def test_it_resumes(watching, name):
    script, edits = START + RESUMED[name][0], RESUMED[name][1]
    watch = watching({"scenes/a.py": script, "data.txt": "1\n2\n", "b.txt": "late"})
    for old, new in edits:
        script = script.replace(old, new)
        assert edit_and_compare(watch, {"scenes/a.py": script}) or new == "draw(\n"


def test_each_theme_resumes_and_the_second_leaves_no_trace(watching):
    script = START + COMPUTE + "open('b.txt', 'w').write(figmake.colors().ink)\n" + SLOW + DRAW
    files = {"scenes/a.py": script, "config.yaml": "defaults: {themes: [light, dark]}", "b.txt": ""}
    watch = watching(files | {"scenes/other.py": START + COMPUTE + DRAW})
    assert edit_and_compare(watch, {"scenes/a.py": script.replace("C0", "C1")})


INEXACT = {
    "a thread": "import threading\nbox = []\nthreading.Timer(1.5, box.append, [1]).start()\n{SLOW}"
    "while not box: time.sleep(0.01)\nprint('C0')",
    "a child": "import multiprocessing\npool = multiprocessing.get_context('fork').Pool(1)\n"
    "{SLOW}print(pool.apply(len, ['C0']))",
    "an open file": "out = open('b.txt', 'w')\nout.write('early')\n{SLOW}out.write('C0')",
    "an appended file": "print(1, file=open('b.log', 'a'), flush=True)\n{SLOW}print('C0')",
    "shared memory": "import mmap\nbox = mmap.mmap(-1, 1)\n"
    "{SLOW}box[0] += len('C0')\nprint(box[0])",
    "a function that has run": "def name():\n    return 'C0'\nword = name()\n{SLOW}print(word)",
    "one that is found by name": "def name():\n    return 'C0'\n"
    "word = globals()['na' + 'me']()\n{SLOW}print(word)",
    "one that is named in code as text": "import cProfile\ndef name():\n    return 'C0'\n"
    "cProfile.run('word = name()', os.devnull)\n{SLOW}print(word)",
    "a temporary folder": "import tempfile\nfolder = tempfile.TemporaryDirectory()\n"
    "{SLOW}np.save(folder.name + '/C0.npy', x)",
    "its own source": "word = open(__file__).read()[-60:]\n{SLOW}print(word, 'C0')",
}


@pytest.mark.parametrize("name", INEXACT)
def test_what_a_fork_cannot_keep_is_run_again(watching, name):
    script = START + COMPUTE + INEXACT[name].format(SLOW=SLOW) + "\n" + DRAW
    watch = watching({"scenes/a.py": script})
    edit_and_compare(watch, {"scenes/a.py": script.replace("C0", "C1")})


@pytest.mark.parametrize("path", ["scenes/a.py", "scenes/a.ipynb"])
def test_the_time_of_a_pause_is_in_no_timing(watching, path):
    timer = "from time import monotonic as clock\nclass Timer:\n"
    timer += "    def __init__(self): self.start = clock()\n"
    timer += "    def stop(self): return clock() - self.start\n"
    cells = [START + "from timer import Timer\ntimer = Timer()\n" + COMPUTE + SLOW]
    cells += ["print('took', timer.stop())\n", DRAW]

    def source(old="", new=""):
        edited = [cell.replace(old, new) for cell in cells]
        return notebook(*edited) if path.endswith("ipynb") else "".join(edited)

    watch = watching({path: source(), "scripts/timer.py": timer})
    watch.until(lambda: watch.runs("a") and watch.is_idle())
    [took] = re.findall(r"took [\d.]+", watch.output)
    said, resumed = save(watch, {path: source("C0", "C1")})
    assert resumed and took in said
    assert not save(watch, {path: source("plt.show()", "plt.show(); print(timer.stop())")})[1]


def test_numba_keeps_its_seed(watching):
    pytest.importorskip("numba")
    script = START + "import numba\nnumba.njit(lambda: np.random.seed(1))()\n" + SLOW
    script += "x = numba.njit(lambda: np.random.rand(5))()\n" + DRAW
    watch = watching({"scenes/a.py": script})
    assert edit_and_compare(watch, {"scenes/a.py": script.replace("rand(5)", "rand(6)")})


def test_a_changed_input_is_read_again(watching):
    script = START + "from helper import k\nx = k * np.loadtxt('data.txt')\n" + SLOW + DRAW
    watch = watching({"scenes/a.py": script, "data.txt": "1\n2", "scripts/helper.py": "k = 1"})
    edit_and_compare(watch, {"data.txt": "2\n1"})
    edit_and_compare(watch, {"scripts/helper.py": "k = 2"})
    assert edit_and_compare(watch, {"scenes/a.py": script.replace("C0", "C1"), "data.txt": "2\n1"})


def forks_in(root):
    processes = psutil.process_iter(["cmdline", "status"])
    return [one for one in processes if str(root) in " ".join(one.info["cmdline"] or ())]


@pytest.mark.parametrize("stop", ["stop", "kill"])
def test_pauses_are_bounded_and_end_with_the_watch(watching, stop):
    # By this clock, every statement is slow.
    fast = "clock = [time.perf_counter()]\ntime.perf_counter = lambda: clock[0]\n"
    watch = watching({"scenes/a.py": START + fast + "clock[0] += 100\n" * 25 + COMPUTE + DRAW})
    watch.until(lambda: watch.runs("a") and len(forks_in(watch.project.root)) == 16)
    watch.stop() if stop == "stop" else watch.process.kill()
    eventually(lambda: not forks_in(watch.project.root))
