"""Ordinary things that scripts do, each of which must leave a step fresh, and still watchful."""

import shutil

import pytest

from figmake.build.snakefile import SNAKEFILE
from support.watched import Watched, experiment, scene

SCENES = {
    "globs_its_frames": "import glob\nplt.savefig('f0.png')\nassert glob.glob('f*.png')",
    "lists_its_frames": "plt.savefig('kept/new.png')\nassert 'new.png' in os.listdir('kept')",
    "replaces_a_picture": """
        if os.path.exists("old/a.png"):
            os.remove("old/a.png")
        assert not os.path.exists("old/a.png") and not os.listdir("old")
        plt.savefig("old/a.png")
        """,
    "clears_a_folder": """
        import shutil
        shutil.rmtree("frames")
        assert not os.path.exists("frames")
        os.mkdir("frames")
        assert not os.listdir("frames")
        plt.savefig("frames/b.png")
        """,
    "joins_frames_with_a_program": """
        import glob, subprocess
        for old in glob.glob("film/*.png"):
            os.remove(old)
        plt.savefig("film/0.png")
        joined = subprocess.check_output("sleep 0.5; cat film/*.png", shell=True)
        assert joined == open("film/0.png", "rb").read()
        """,
    "remakes_what_it_removed": """
        import tempfile
        os.remove("remade.png")
        descriptor, draft = tempfile.mkstemp(dir="film")
        os.replace(draft, "remade.png")
        assert os.path.exists("remade.png")
        os.remove("assets/rows.csv")
        with open("assets/rows.csv", "a+") as rows:
            assert rows.tell() == 0
        plt.show()
        """,
    "has_an_old_result_beside_it": "OUT = 'c.png'\nassert os.listdir('kept')\nplt.savefig(OUT)",
    "secrets": "import numpy as np\nnp.random.rand()\nplt.show()",
}
# The code, and the expression whose value it records.
EXPERIMENTS = {
    "sets_a_variable": ("os.environ['MODE'] = 'paper'", "os.environ['MODE']"),
    "copies_variables": ("variables = dict(os.environ)", "variables['KIND']"),
    "expands_a_variable": ("", "os.path.expandvars('$KIND')"),
    "makes_a_folder": ("os.makedirs('data', exist_ok=True)", "os.path.exists('data/x.csv')"),
    "measures_entries": ("", "[entry.stat().st_size for entry in os.scandir('sized')]"),
    "extends_the_path": (
        "import pathlib, sys\nsys.path.append(pathlib.Path())\nimport lib",
        "lib.X",
    ),
    "looks_outside": (
        "import numpy as np\ntry:\n x = np.loadtxt('../x.txt')\nexcept OSError:\n x = 0",
        "x",
    ),
    "writes_a_database": (
        "import sqlite3\nwith sqlite3.connect('x.db') as c:\n"
        " c.execute('create table if not exists t(x)')\n"
        " c.execute('insert into t values (1)')",
        "0",
    ),
    "appends_to_hdf5": ("import h5py\nwith h5py.File('x.h5', 'a') as f:\n f[str(len(f))] = 1", "0"),
    "leaves_a_thread": (
        "import threading\nthreading.Timer(0.2, lambda: figmake.record(value=9)).start()",
        "0",
    ),
    "appends_then_reads": ("open('rows.txt', 'a').close()", "open('rows.txt').read()"),
    "imports_in_exec": ("exec('import _neighbour', {})", "0"),
    "makes_a_generator": ("import random", "random.Random().random()"),
}
PICTURES = ["kept/other.png", "assets/logo.png", "scenes/c.png"]
REPLACED = ["old/a.png", "frames/0.png", "film/0.png", "film/1.png"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {f"scenes/{name}.py": scene(then=code) for name, code in SCENES.items()}
    for name, (code, value) in EXPERIMENTS.items():
        files[f"scripts/experiments/{name}.py"] = experiment(value, code)
    files |= {"one/lib.py": "X = 1", "two/lib.py": "X = 2", "sized/a": "a"}
    files |= {
        "remade.png": "old",
        "assets/rows.csv": "old",
        "scripts/experiments/_neighbour.py": "",
    }
    files["config.yaml"] = (
        "scenes: {joins_frames_with_a_program: {inputs: [], themes: [light, dark]}}"
    )
    root = tmp_path_factory.mktemp("habits") / "project"
    project = Watched(root, files | dict.fromkeys(PICTURES + REPLACED, "the author's"))
    project.environment = {"KIND": "one", "PYTHONPATH": "one", "UNUSED": "x"}
    project.build()
    return project


def test_all_are_fresh_and_other_pictures_are_untouched(project):
    assert "Nothing to do" in project.figmake("build", "-n")
    assert {project.read(picture) for picture in PICTURES} == {b"the author's"}
    assert project.value("leaves_a_thread") == 9


def test_all_notice_their_inputs(project, tmp_path):
    copy = Watched(shutil.copytree(project.root, tmp_path / "project"))
    copy.environment = {"KIND": "two", "PYTHONPATH": "two", "UNUSED": "y"}
    edits = {"data/x.csv": "", "sized/a": "abc", "../x.txt": "4", "rows.txt": "row"}
    for path, content in edits.items():
        copy.write(path, content)
    expected = {
        "copies_variables": "two",
        "expands_a_variable": "two",
        "makes_a_folder": True,
        "measures_entries": [3],
        "extends_the_path": 2,
        "looks_outside": 4,
        "appends_then_reads": "row",
    }
    assert copy.build() == expected.keys()
    assert {name: copy.value(name) for name in expected} == expected
    copy.build("-F", "makes_a_generator")
    assert copy.value("makes_a_generator") == project.value("makes_a_generator")


def test_a_file_that_one_step_writes_for_another(make):
    project = make(
        {
            "sim.txt": "0",
            "scripts/experiments/sim.py": experiment("open('sim.txt', 'w').write('1')"),
            "scripts/experiments/use.py": experiment("open('sim.txt').read()"),
        }
    )
    project.build()
    assert project.value("use") == "1"
    project.replace("scripts/experiments/sim.py", "'1'", "'2'")
    assert project.build() == {"sim", "use"}
    assert project.value("use") == "2"

    project.write("config.yaml", "experiments: {use: {needs: sim}}")
    (project.root / "sim.txt").unlink()
    assert project.build() == {"use"}  # `sim` comes from the cache
    assert project.read("sim.txt") == b"2"


def test_a_scene_that_read_another_scenes_asset_too_early_runs_again(make):
    reads = "old = os.path.exists('assets/maker.png')\nopen('looked', 'w').close()"
    waits = "import time\nwhile not os.path.exists('looked'):\n    time.sleep(0.01)"
    project = make(
        {
            "scenes/maker.py": scene(before=waits),
            "scripts/experiments/reader.py": experiment("old", reads),
        }
    )
    project.build(*(["-j2"] if project.front_end == "figmake" else []))
    assert project.value("reader") is True
    assert "Nothing to do" in project.figmake("build", "-n")


def test_a_build_inside_a_build_is_refused_and_a_rule_may_share_a_scenes_name(tmp_path):
    rule = (
        'rule plot:\n  input: "assets/manifest.json"\n  shell: "{sys.executable} -m figmake check"'
    )
    project = Watched(
        tmp_path, {"scenes/plot.py": scene(), "Snakefile": f"import sys\n{SNAKEFILE}{rule}"}
    )
    assert "each would wait for the other" in project.snakemake("plot", status=1)
