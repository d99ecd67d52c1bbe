"""The files that steps write beside their pictures, and the order that follows from them."""

import shutil

import pytest

from support.watched import Watched, experiment, scene

WRITES = "open('slope.tex', 'w').write('2.5')"


def test_a_written_file_is_checked_and_restored_and_an_edit_to_it_is_kept(make):
    project = make({"scenes/a.py": scene(before=WRITES)})
    project.build()
    (project.root / "slope.tex").unlink()
    assert "slope.tex: is missing" in project.figmake("check", status=1)
    assert project.build() == set()
    assert project.read("slope.tex") == b"2.5"

    project.write("slope.tex", "999")
    assert "line 1 was '999' and is '2.5'" in project.figmake("check", status=1)
    project.build()
    assert project.read("slope.tex") == b"2.5"
    assert [path.read_text() for path in project.root.glob(".figmake/backup/*/*")] == ["999"]


def test_a_figure_saved_over_an_old_one_comes_back_to_its_place(tmp_path):
    files = {"scenes/a.py": scene(then="plt.savefig('paper/a.pdf')"), "paper/a.pdf": "old"}
    project = Watched(tmp_path, files)
    project.build()
    figure = project.read("paper/a.pdf")
    shutil.rmtree(project.root / ".figmake")
    (project.root / "paper/a.pdf").unlink()
    assert project.build() == {"a"}
    assert project.read("paper/a.pdf") == figure


def test_logs_and_ignored_scratch_files_count_for_nothing(tmp_path):
    habits = """
        import logging, time
        logging.basicConfig(filename="diary.txt", filemode="w", level="INFO")
        logging.info(time.time())
        for name, mode in [("run.log", "w"), ("history.csv", "a"), ("scratch.dat", "w")]:
            print(time.time_ns(), file=open(name, mode))
        """
    ignored = "*.log\nscratch.dat\ndiary.txt\nhistory.csv"
    project = Watched(tmp_path, {"scenes/a.py": scene(before=habits), ".gitignore": ignored})
    project.build()
    project.commit()
    for name in ("run.log", "history.csv", "scratch.dat", "diary.txt"):
        project.write(name, "other")
    assert project.build() == set()
    project.figmake("check", "--all")
    project.build("-F")
    assert project.changed() == []
    assert project.build("a") == set()


def test_scratch_that_two_steps_share_keeps_neither_stale(tmp_path):
    files = {
        f"scenes/{name}.py": scene(before=f"open('tmp.txt', 'w').write('{name}')") for name in "ab"
    }
    project = Watched(tmp_path, files)
    project.build()
    assert "Nothing to do" in project.figmake("build", "-n")
    project.figmake("check", "--all")


def test_compiled_code_writes_outputs_too(tmp_path):
    writes = "import ctypes\nc = ctypes.CDLL(None)\nfor name in (b'new.bin', b'old.bin'):\n"
    writes += "    c.write(c.creat(name, 0o644), b'abc', 3)"
    project = Watched(
        tmp_path, {"scripts/experiments/e.py": experiment("0", writes), "old.bin": ""}
    )
    project.build()
    assert "Nothing to do" in project.figmake("build", "-n")
    for name in ("new.bin", "old.bin"):
        (project.root / name).unlink()
        project.build()
        assert project.read(name) == b"abc"
        assert "Nothing to do" in project.figmake("build", "-n")


CHAIN = {
    "scripts/experiments/z_fit.py": experiment(
        "0",
        "import time\ntime.sleep(0.3)\nos.makedirs('out', exist_ok=True)\n"
        "open('out/fit.txt', 'w').write('1')",
    ),
    "scripts/experiments/a_use.py": experiment("open('out/fit.txt').read()"),
    "scripts/experiments/b_all.py": experiment(
        "[open(f).read() for f in glob.glob('out/*.txt')]", "import glob"
    ),
}
STEPS = {"z_fit", "a_use", "b_all"}


@pytest.mark.parametrize("ignored", ["", "out/"])
def test_a_reader_comes_after_the_writer_without_being_told(make, ignored):
    project = make(CHAIN | {".gitignore": f"ran.log\n{ignored}"})
    project.build()
    assert "FileNotFoundError" not in project.output
    assert (project.value("a_use"), project.value("b_all")) == ("1", ["1"])

    project.replace("scripts/experiments/z_fit.py", "'1'", "'2'")
    assert project.build("a_use") == {"z_fit", "a_use"}
    assert project.read("ran.log").split() == [b"z_fit", b"a_use"]
    project.build()
    assert (project.value("a_use"), project.value("b_all")) == ("2", ["2"])
    assert '"z_fit" -> "a_use"' in project.figmake("build", "--dag")

    project.replace("scripts/experiments/z_fit.py", ".write('2')", ".write(3)")
    assert project.build(status=1) == {"z_fit"}
    assert project.value("a_use") == "2"


def test_an_ignored_result_is_computed_only_when_needed_and_never_used_when_outdated(tmp_path):
    project = Watched(tmp_path / "project", CHAIN | {".gitignore": "ran.log\nout/"})
    project.build()
    clone = project.clone()
    assert "Nothing to do" in clone.figmake("build", "-n")
    clone.figmake("check")
    clone.write("scripts/experiments/c_new.py", experiment("open('out/fit.txt').read()"))
    assert clone.build() == {"z_fit", "c_new"}
    assert clone.changed() == [
        "assets/manifest.json",
        "assets/.records/c_new.json",
        "scripts/experiments/c_new.py",
    ]
    clone.git("stash", "--include-untracked")

    project.replace("scripts/experiments/z_fit.py", "'1'", "'2'")
    project.build()
    project.commit()
    clone.git("pull", "-q")
    assert clone.build() == set()
    clone.replace("scripts/experiments/a_use.py", ".read()", ".read() * 2")
    assert clone.build() == {"z_fit", "a_use"}
    assert clone.value("a_use") == "22"


def test_a_branch_switch_brings_the_ignored_files_along(tmp_path):
    project = Watched(
        tmp_path, {"scenes/a.py": scene(before=WRITES), ".gitignore": "ran.log\n*.tex"}
    )
    project.build()
    project.commit()
    project.replace("scenes/a.py", "2.5", "3.5")
    project.build()
    project.git("checkout", ".")
    assert project.build() == set()
    assert project.read("slope.tex") == b"2.5"


def test_an_output_that_is_ignored_after_the_build_is_not_missed_in_a_clone(tmp_path):
    project = Watched(tmp_path / "project", {name: CHAIN[name] for name in list(CHAIN)[:2]})
    project.build()
    project.write(".gitignore", "out/")
    assert "Nothing to do" in project.clone().figmake("build", "-n")


OWN_CACHES = {
    "exists": "if not os.path.exists('r.txt'):\n    open('r.txt', 'w').write('quick')",
    "tries": "try:\n    open('r.txt')\nexcept OSError:\n    open('r.txt', 'w').write('quick')",
    "lists": "if 'r.txt' not in os.listdir('.'):\n    open('r.txt', 'w').write('quick')",
}


@pytest.mark.parametrize("ignored", ["", "r.txt"])
@pytest.mark.parametrize("habit", OWN_CACHES)
def test_a_scripts_own_cache_is_an_input(tmp_path, habit, ignored):
    script = experiment("open('r.txt').read()", OWN_CACHES[habit])
    project = Watched(
        tmp_path / "project",
        {"scripts/experiments/e.py": script, ".gitignore": f"ran.log\n{ignored}"},
    )
    project.build()
    if habit != "lists":  # its listing differs in a clone
        assert "Nothing to do" in project.clone().figmake("build", "-n")
        project.build("-F")
        assert project.changed() == []
    project.write("r.txt", "from the cluster")
    assert project.build() == {"e"}
    assert project.value("e") == project.read("r.txt").decode() == "from the cluster"
