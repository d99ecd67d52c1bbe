"""One project with a step for each kind of input. A change must rerun its steps and no other."""

import os
import shutil
import sys

import pytest

from support.watched import Watched, experiment, scene

FILES = {
    "config.yaml": """\
        seed: 1
        themes:
          light: {accent: red}
        experiments:
          tuned: {params: {low: 1, high: 2}}
          stated: {seed: 5}
        scenes:
          dependant: {needs: [upstream], alt: A number}
          colored: {formats: [png]}
        """,
    "matplotlibrc": "text.color: black\n",
    "house.mplstyle": "text.color: blue\n",
    "data/a.txt": "1",
    "listed/a.txt": "1",
    "scripts/outer.py": "def value():\n    import inner\n    return inner.VALUE\n",
    "scripts/inner.py": "VALUE = 1\n",
    "scripts/experiments/imports.py": experiment("outer.value()", "import outer"),
    "scripts/experiments/reads.py": experiment("open('data/a.txt').read()"),
    "scripts/experiments/lists.py": experiment("sorted(os.listdir('listed'))"),
    "scripts/experiments/globs.py": experiment("len(glob.glob('listed/*.csv'))", "import glob"),
    "scripts/experiments/looks.py": experiment("os.path.exists('optional.txt')"),
    "scripts/experiments/tries.py": experiment(
        "found", "try:\n    from extra import found\nexcept ImportError:\n    found = False"
    ),
    "scripts/experiments/asks.py": experiment("os.environ.get('FLAVOUR')"),
    "scripts/experiments/tuned.py": experiment("figmake.params().low"),
    "scripts/experiments/draws.py": experiment("figmake.rng().random()"),
    "scripts/experiments/stated.py": experiment("figmake.rng().random()"),
    "scripts/experiments/outside.py": experiment("open('../beside.txt').read()"),
    "scripts/experiments/library.py": experiment("0", "import widget"),
    "scripts/experiments/upstream.py": experiment("0", "figmake.store(numbers=[1, 2])"),
    "scenes/dependant.py": scene("figmake.results('upstream').numbers", "import figmake"),
    "scenes/styled.py": scene(before="plt.style.use('./house.mplstyle')"),
    "scenes/colored.py": scene("figmake.colors().accent", "import figmake"),
    "scenes/scatters.py": scene("np.random.randint(999)", "import numpy as np"),
    "../beside.txt": "1",
    "../site/widget.py": "",
    "../site/widget-1.0.dist-info/METADATA": "Name: widget\nVersion: 1.0\n",
}
SCENES = {"dependant", "styled", "colored", "scatters"}


def open_project(folder, files=None):
    project = Watched(folder / "project", files)
    project.environment["PYTHONPATH"] = str(folder / "site")
    return project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    open_project(folder, FILES).build()
    return folder


@pytest.fixture
def project(built, tmp_path, front_end):
    shutil.copytree(built, tmp_path / "copy")
    project = open_project(tmp_path / "copy")
    project.front_end = front_end
    return project


def edit(path, old, new):
    """Keeps the size and the mtime wherever `old` and `new` are equally long."""

    def change(project):
        before = (project.root / path).stat()
        project.replace(path, old, new)
        os.utime(project.root / path, ns=(before.st_atime_ns, before.st_mtime_ns))

    return change


def write(path, content=""):
    return lambda project: project.write(path, content)


def upgrade_library(project):
    shutil.rmtree(project.root / "../site/widget-1.0.dist-info")
    project.write("../site/widget-1.1.dist-info/METADATA", "Name: widget\nVersion: 1.1\n")


# The change, the steps that must run, and what a dry run must say of it.
CHANGES = {
    "script": (edit("scenes/styled.py", "str(1)", "str(2)"), {"styled"}, "scenes/styled.py"),
    "late import": (edit("scripts/inner.py", "1", "2"), {"imports"}, "scripts/inner.py changed"),
    "failed import": (write("scripts/extra.py", "found = 1"), {"tries"}, "extra.py appeared"),
    "data": (edit("data/a.txt", "1", "2"), {"reads"}, "data/a.txt changed"),
    "listing": (write("listed/b.txt"), {"lists"}, "listing of listed"),
    "glob": (write("listed/b.csv"), {"lists", "globs"}, "listed/*.csv"),
    "absent file": (write("optional.txt"), {"looks"}, "optional.txt appeared"),
    "variable": (lambda p: p.environment.update(FLAVOUR="x"), {"asks"}, "FLAVOUR"),
    "style": (edit("house.mplstyle", "blue", "pink"), {"styled"}, "house.mplstyle"),
    "matplotlibrc": (edit("matplotlibrc", "black", "green"), SCENES, "matplotlibrc"),
    "swapped params": (edit("config.yaml", "1, high: 2", "2, high: 1"), {"tuned"}, "params.low"),
    "formats": (edit("config.yaml", "[png]", "[svg]"), {"colored"}, "`formats`"),
    "colour": (edit("config.yaml", ": red", ": tan"), {"colored"}, "themes.light"),
    "seed": (edit("config.yaml", "seed: 1", "seed: 2"), {"draws", "scatters"}, "seed"),
    "library": (upgrade_library, {"library"}, "widget was 1.0 and is now 1.1"),
    "outside data": (edit("../beside.txt", "1", "2"), {"outside"}, "../beside.txt"),
    "upstream result": (
        edit("scripts/experiments/upstream.py", "[1, 2]", "[1, 3]"),
        {"upstream", "dependant"},
        "may run    dependant",
    ),
    "identical result": (
        edit("scripts/experiments/upstream.py", "[1, 2]", "(1, 2)"),
        {"upstream"},
        "upstream.py changed",
    ),
    "restyling": (edit("scenes/dependant.py", "0.1", "0.2"), {"dependant"}, "dependant.py"),
    "deleted output": (
        lambda project: (project.root / "assets/styled.png").unlink(),
        set(),
        "would restore  styled: assets/styled.png is missing",
    ),
    "altered output": (write("assets/styled.png", "x"), set(), "styled.png was altered"),
    "new scene": (write("scenes/new.py", scene()), {"new"}, "never built"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_reruns_exactly_the_affected_steps(project, change):
    apply, affected, reason = CHANGES[change]
    apply(project)
    assert reason in project.figmake("build", "--dry-run")
    assert project.build() == affected
    assert "Nothing to do" in project.figmake("build", "--dry-run")


def test_an_edit_is_seen_behind_a_pyc_of_the_same_size_and_mtime(project):
    project.run(sys.executable, "-m", "compileall", "-q", "scripts")
    edit("scripts/inner.py", "1", "7")(project)
    project.build()
    assert project.value("imports") == 7


def test_touches_prose_and_personal_settings_run_nothing(project):
    for path in project.root.rglob("*"):
        path.touch()
    project.replace("config.yaml", "alt: A number", "alt: Another, max_kb: 9, timeout: 99")
    project.write("notes.md", "Prose")
    project.environment |= {"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"}
    assert project.build() == set()
    assert project.output.count("up to date") == len(SCENES) + 1


def test_a_clone_is_fresh_and_recomputes_arrays_only_when_a_stale_scene_needs_them(project):
    clone = project.clone()
    assert clone.build() == set()
    clone.replace("scenes/dependant.py", "0.1", "0.2")
    assert clone.build() == {"upstream", "dependant"}


def test_arrays_that_come_out_differently_rebuild_every_dependant(make):
    uses = scene("figmake.results('noise').bytes", "import figmake")
    project = make(
        {
            "config.yaml": "scenes: {a: {needs: noise}, b: {needs: noise}}",
            "scripts/experiments/noise.py": experiment(
                "0", "figmake.store(bytes=os.urandom(8).hex())"
            ),
            "scenes/a.py": uses,
            "scenes/b.py": uses,
        }
    )
    project.build()
    shutil.rmtree(project.root / ".figmake")
    project.replace("scenes/a.py", "0.1", "0.2")
    assert project.build() == {"noise", "a", "b"}


def test_an_input_edited_during_the_build_is_not_taken_for_read(make):
    waits = """
import time
first = open("data.txt").read()
open("started", "w").close()
while open("data.txt").read() == "old":
    time.sleep(0.01)
"""
    project = make({"data.txt": "old", "scripts/experiments/slow.py": experiment("first", waits)})
    build = project.start_build()
    project.wait_for("started")
    project.write("data.txt", "new")
    assert "data.txt was edited while this ran" in build.communicate()[0]
    assert project.build() == {"slow"}
    assert project.value("slow") == "new"


def test_records_hold_no_path_of_this_machine(built):
    for record in (built / "project/assets/.records").iterdir():
        assert built.name not in record.read_text()
        assert '"/' not in record.read_text() and ":/" not in record.read_text()


def test_both_front_ends_and_any_machine_settings_give_the_same_files(built, tmp_path):
    project = open_project(tmp_path, FILES)
    project.front_end = "snakemake"
    project.write("../home/matplotlib/matplotlibrc", "figure.facecolor: red\n")
    project.environment |= {
        "XDG_CONFIG_HOME": str(tmp_path / "home"),
        "MATPLOTLIBRC": str(tmp_path / "home/matplotlib"),
    }
    project.build()
    project.front_end = "figmake"
    (project.root / "assets/.records/colored.json").unlink()
    assert project.build("-F", "colored") == {
        "colored"
    }  # on its own, and so without the warm process
    for expected in (built / "project/assets").rglob("*.*"):
        if expected.is_file():
            assert project.read(expected.relative_to(built / "project")) == expected.read_bytes()
