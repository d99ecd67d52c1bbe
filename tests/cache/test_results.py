"""The result cache, arrays that are committed, and frozen experiments."""

import hashlib
import json
import os
import random
import shutil
import stat

import pytest

from support.watched import Watched, experiment, scene

FIT = "scripts/experiments/fit.py"
FILES = {
    ".gitignore": "ran.log\n",
    "config.yaml": "scenes: {a: {needs: fit}}\n",
    FIT: experiment("N", "N = 1\nfigmake.store(y=[N])\nopen('n.tex', 'w').write(str(N))"),
    "scenes/a.py": scene("figmake.results('fit').y", "import figmake"),
}


def outputs(project):
    records = {name: project.record(name) for name in ("fit", "a")}
    return project.assets(), project.read("n.tex"), records


def restyle(project):
    project.replace("scenes/a.py", "0.1,", "0.12,")


def cached_files(folder):
    return [path for path in folder.rglob("files/*") if path.is_file()]


def test_going_back_restores_everything_without_running(make):
    project = make(FILES)
    project.build()
    first = outputs(project)
    project.replace(FIT, "N = 1", "N = 2")
    assert project.build() == {"fit", "a"}
    project.replace(FIT, "N = 2", "N = 1")
    assert "would restore  fit" in project.figmake("build", "-n")
    assert project.build() == set()
    assert outputs(project) == first
    restyle(project)
    assert project.build() == {"a"}
    assert project.build("-F") == {"fit", "a"}


def test_any_walk_through_states_gives_what_a_run_gives_and_runs_each_once(tmp_path):
    reads = "N = 0\nopen('n.tex', 'w').write(text := f'{N} ' + open('data.txt').read())"
    project, seen = Watched(tmp_path, {FIT: experiment("text", reads)}), set()
    choices, code = random.Random(3), 0
    for _ in range(14):
        project.replace(FIT, f"N = {code}", f"N = {(code := choices.randrange(2))}")
        project.write("data.txt", data := choices.choice("abc"))
        if choices.random() < 0.3:
            (project.root / "n.tex").unlink(missing_ok=True)
        assert project.build() == (set() if (code, data) in seen else {"fit"})
        assert project.value("fit") == project.read("n.tex").decode() == f"{code} {data}"
        seen.add((code, data))
    assert len(seen) > 3


def test_a_clone_can_go_back_to_what_it_never_built(tmp_path):
    project = Watched(tmp_path / "project", FILES)
    project.build()
    clone = project.clone()
    clone.replace(FIT, "N = 1", "N = 2")
    clone.build()
    clone.replace(FIT, "N = 2", "N = 1")
    assert clone.build() == set()
    assert clone.changed() == []


@pytest.mark.parametrize("way", ["config", "variable"])
def test_a_shared_folder_spares_a_co_author_the_run(tmp_path, way):
    project = Watched(tmp_path / "project", FILES)
    project.build()  # before there is one
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared").chmod(0o2775)
    if way == "config":
        project.write("config.yaml", FILES["config.yaml"] + "cache: ../shared")
    else:
        project.environment["FIGMAKE_CACHE"] = str(tmp_path / "shared")
    project.run("sh", "-c", 'umask 077; exec "$@"', "sh", *project._command(()))
    shared = [path for path in (tmp_path / "shared").rglob("*") if path.name != ".gitignore"]
    assert shared and all(path.stat().st_mode & stat.S_IWGRP for path in shared)
    clone = project.clone()
    restyle(clone)
    assert clone.build() == {"a"}


def test_builds_at_once_and_kills_leave_a_shared_cache_usable(tmp_path):
    files = FILES | {"config.yaml": FILES["config.yaml"] + "cache: ../shared"}
    projects = [Watched(tmp_path / str(number), files) for number in range(3)]
    for build in [project.start_build() for project in projects]:
        output = build.communicate()[0]
        assert build.returncode == 0, output
    (folder,) = (tmp_path / "shared").iterdir()
    (folder / "files" / ".figmake-0123.tmp").write_text("what a kill leaves")
    late = Watched(tmp_path / "late", files)
    assert late.build() == set()
    assert outputs(late) == outputs(projects[0])


@pytest.mark.parametrize("part", ["files/*", "steps/*/*"])
def test_a_damaged_entry_costs_a_run_and_is_then_replaced(tmp_path, part):
    project = Watched(tmp_path, FILES)
    project.build()
    first = outputs(project)
    for path in project.root.glob(f".figmake/cache/*/{part}"):
        path.write_bytes(path.read_bytes().replace(b"1", b"7") + b" ")
    for expected in ({"fit", "a"}, set()):
        shutil.rmtree(project.root / "assets")
        (project.root / "n.tex").unlink()
        assert project.build() == expected
        assert outputs(project) == first


@pytest.mark.parametrize("path", ["../outside.txt", "scenes/planted.py", ".git/hooks/pre-commit"])
def test_an_entry_cannot_plant_a_file(tmp_path, path):
    project = Watched(tmp_path / "project", {FIT: FILES[FIT]})
    project.build()
    for entry in project.root.glob(".figmake/cache/*/steps/*/*"):
        content = entry.read_bytes().partition(b"\n")[2].replace(b"n.tex", path.encode())
        assert path in json.loads(content)["data"]["written"]
        entry.write_bytes(hashlib.sha256(content).hexdigest().encode() + b"\n" + content)
    shutil.rmtree(project.root / "assets")
    assert project.build() == {"fit"}
    assert not (project.root / path).exists()


def test_the_least_recently_used_go_first(tmp_path):
    large = (
        "import random\nopen('x.bin', 'wb').write(random.Random(os.environ['N']).randbytes(10**5))"
    )
    project = Watched(tmp_path, {FIT: experiment("0", large), "config.yaml": "cache_gb: 0.00025"})

    def runs(number):
        project.environment["N"] = str(number)
        return bool(project.build())

    assert [runs(number) for number in (1, 2, 1, 3, 1, 2)] == [True, True, False, True, False, True]
    assert len(cached_files(project.root / ".figmake")) == 2


def test_a_cache_that_cannot_be_written_fails_no_build(tmp_path):
    project = Watched(tmp_path, {FIT: FILES[FIT], "config.yaml": "cache: file/below", "file": ""})
    assert project.build() == {"fit"}
    assert "fit is not cached in" in project.output


SIDE_EFFECTS = {
    "outside the project": "open('../paper.tex', 'w').write(str(N))",
    "by a program, unnamed": "os.system(f'sh write.sh {N}')",
}


@pytest.mark.parametrize("effect", SIDE_EFFECTS)
def test_a_step_that_changes_what_a_cache_could_not_restore_runs(tmp_path, effect):
    files = {
        "write.sh": "echo $1 > $(echo paper).$(echo tex)",
        "config.yaml": "experiments: {fit: {inputs: []}}",
    }
    project = Watched(
        tmp_path / "project", files | {FIT: experiment("0", f"N = 1\n{SIDE_EFFECTS[effect]}")}
    )
    project.build()
    for old, new in ("12", "21"):
        project.replace(FIT, f"N = {old}", f"N = {new}")
        assert project.build() == {"fit"}


def test_comments_blank_lines_and_line_endings_run_nothing(tmp_path):
    warns = "import helper, inspect, warnings\nwarnings.warn('It quotes this line.')"
    project = Watched(
        tmp_path, {FIT: experiment("helper.X", warns), "scripts/helper.py": "X = '#1'\n"}
    )
    project.build()
    for path in (FIT, "scripts/helper.py"):
        project.write(
            path, b"# A note.\r\n\r\n" + project.read(path).replace(b"\n", b"  # more\r\n")
        )
    assert "Nothing to do" in project.figmake("build", "-n")
    project.replace("scripts/helper.py", "#1", "#2")
    assert project.build() == {"fit"}


def test_a_script_that_quotes_its_own_source_follows_its_comments(tmp_path):
    project = Watched(tmp_path, {FIT: experiment("open(__file__).read()[-2]") + "# 1\n"})
    project.build()
    project.replace(FIT, "# 1", "# 2")
    project.build()
    assert project.value("fit") == "2"


def test_committed_arrays_let_a_clone_restyle(tmp_path):
    project = Watched(tmp_path / "project", FILES)
    project.build()
    project.write("config.yaml", FILES["config.yaml"] + "experiments: {fit: {commit_arrays: true}}")
    assert project.build() == set()
    clone = project.clone()
    clone.figmake("check")
    restyle(clone)
    assert clone.build() == {"a"}

    os.remove(project.root / "assets/.arrays/fit.npz")
    assert "fit.npz: is missing" in project.figmake("check", status=1)
    assert project.build() == set()
    assert project.changed() == []
    project.write("config.yaml", FILES["config.yaml"])
    restyle(project)
    assert project.build() == {"a"}
    assert not (project.root / "assets/.arrays").exists()


def test_a_frozen_experiment_runs_only_when_forced(make):
    project = make(
        FILES | {"config.yaml": FILES["config.yaml"] + "experiments: {fit: {frozen: true}}"}
    )
    assert project.build() == {"fit", "a"}
    project.replace(FIT, "N = 1", "N = 2")
    restyle(project)
    assert project.build() == {"a"}
    assert f"fit is frozen, although {FIT} changed" in project.output
    assert f"is frozen, although {FIT} changed" in project.figmake("check", "--all")
    assert project.build("-F", "a") == {"a"}

    clone = project.clone()
    clone.replace("scenes/a.py", "0.12", "0.13")
    assert clone.build(status=1) == set()
    assert "It is frozen, and its results are not here" in clone.output

    assert project.build("-F", "fit") == {"fit"}
    assert project.build() == {"a"}
    assert project.value("fit") == 2
