"""Scripts really write where they say, and yet steps, themes and failures harm nothing."""

import os
import signal
import sys

import pytest
from PIL import Image

from support.projects import SNAKEMAKE
from support.watched import Watched, eventually, experiment, scene

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the scripts use a shell")

INTO_ASSETS = """
plt.savefig("assets/raw.png")
os.system("cp assets/raw.png assets/final.png")
"""
HANGS = "import time; open('started', 'w').close(); time.sleep(600)"
THEMED = "defaults: {themes: [light, dark], inputs: []}"


def pictures(project):
    return {name: content for name, content in project.assets().items() if name.endswith(".png")}


@pytest.mark.parametrize("ending", ["failure", "timeout", "SIGINT", "SIGKILL"])
def test_the_last_good_assets_outlast_a_script_that_writes_over_them(make, ending):
    project = make({"scenes/a.py": scene(1, then=INTO_ASSETS), "scenes/b.py": scene()})
    project.build()
    good = pictures(project)
    assert set(good) == {"raw.png", "final.png", "b.png"}
    damage = INTO_ASSETS + "os.system('rm assets/b.png')\n"
    project.write(
        "scenes/a.py", scene(2, then=damage + ("1 / 0" if ending == "failure" else HANGS))
    )
    if ending.startswith("SIG"):
        build = project.start_build()
        project.wait_for("started")
        os.killpg(build.pid, getattr(signal, ending))
        build.communicate()
    else:
        project.write("config.yaml", "scenes: {a: {timeout: 4}}")
        project.build(status=1)
    eventually(lambda: not (project.root / ".figmake/building").exists())
    assert pictures(project) == good


def test_a_script_that_clears_the_assets_costs_no_other_step_its_own(tmp_path):
    files = {
        "config.yaml": "scenes: {clears: {needs: e}, after: {needs: [clears, e]}}",
        "assets/logo.png": "a logo",
        "scripts/experiments/e.py": experiment(),
        "scenes/clears.py": scene(before="import shutil; shutil.rmtree('assets')"),
        "scenes/after.py": scene("figmake.results('e').value", "import figmake"),
    }
    project = Watched(tmp_path, files)
    project.build()
    assert set(project.manifest["assets"]) == set(pictures(project)) == {"clears.png", "after.png"}
    assert [path.read_text() for path in tmp_path.glob(".figmake/backup/*/*")] == ["a logo"]
    assert project.build() == set()


def test_a_picture_never_replaces_one_that_a_step_reads(tmp_path):
    project = Watched(tmp_path, {"scenes/map.py": scene("open('assets/map.png').read()")})
    project.write("assets/map.png", "a scan")
    assert "reads as data" in project.figmake("build", status=1)
    assert project.read("assets/map.png") == b"a scan"


def test_a_picture_that_a_script_once_unpacked_into_the_assets_stays(tmp_path):
    once = (
        "if os.path.exists('scan'): Path('assets/scan.png').write_bytes(Path('scan').read_bytes())"
    )
    before = f"from pathlib import Path\n{once}\nPath('scan').unlink(True)"
    project = Watched(
        tmp_path, {"scenes/a.py": scene("Path('assets/scan.png').read_text()", before)}
    )
    project.write("scan", "precious")
    project.build(), project.build("-F")
    assert project.read("assets/scan.png") == b"precious"


@pytest.mark.parametrize(
    "copies",
    [
        "assert not os.path.exists('copy.png'); shutil.copy('old.png', 'copy.png')\n"
        "shutil.make_archive('raw', 'tar', '.', 'raw'); shutil.rmtree('raw')",
        "assert not os.system('test ! -e copy.png && cp old.png copy.png')\n"
        "assert not os.system('tar cf raw.tar raw && rm -r raw && gzip -k raw.tar')",
    ],
    ids=["in Python", "by programs"],
)
def test_the_disk_ends_as_the_light_run_left_it(copies, tmp_path):
    habits = f"""
import shutil
ink = plt.rcParams["text.color"]
shutil.move("inbox", "done")
os.mkdir("made")
open("made/" + ink, "w").write(open("done/a.txt").read())
print(ink, file=open("history.txt", "a"), flush=True)
open("history.txt").read()
plt.savefig("old.png")
{copies}"""
    files = {"config.yaml": THEMED, "inbox/a.txt": "a", "old.png": "old", "raw/b.txt": "precious"}
    project = Watched(tmp_path, files | {"scenes/a.py": scene(then=habits)})
    project.build()
    assert set(pictures(project)) == {"old.png", "old.dark.png", "copy.png", "copy.dark.png"}
    assert project.read("old.png") == project.read("copy.png") == project.read("assets/old.png")
    assert project.read("assets/copy.dark.png") == project.read("assets/old.dark.png")
    assert Image.open(tmp_path / "assets/old.dark.png").getpixel((0, 0))[:3] == (13, 17, 23)
    assert project.read("history.txt") == b"#1f2328\n"
    assert [path.name for path in (tmp_path / "made").iterdir()] == ["#1f2328"]
    assert b"precious" in project.read("raw.tar")
    assert project.build() == set() and not list(tmp_path.glob(".figmake/scratch/*"))


def test_the_dark_run_takes_neither_what_it_fetches_nor_an_edit_with_it(tmp_path):
    habits = """
        import shutil, time
        shutil.move("../downloads/a.csv", "a.csv")
        os.system("cat " + os.environ["NOTES"] + " && touch $NOTES.started")
        while open(os.environ["NOTES"]).read() != "edited":
            time.sleep(0.01)
        """
    files = {"config.yaml": THEMED, "../downloads/a.csv": "1", "notes.txt": ""}
    project = Watched(tmp_path / "project", files | {"scenes/a.py": scene(before=habits)})
    project.environment["NOTES"] = str(project.root / "notes.txt")
    build = project.start_build()
    project.wait_for("notes.txt.started")
    project.write("notes.txt", "edited")
    assert "1 built" in build.communicate(timeout=100)[0]
    assert (project.read("a.csv"), project.read("notes.txt")) == (b"1", b"edited")


SCRATCH_HABITS = {
    "a file": "open('tmp.txt', 'w').write(N); meet(); seen = open('tmp.txt').read()",
    "a program's file": "os.system(f'echo {N} > tmp.txt'); meet(); seen = open('tmp.txt').read()",
    "two files, in either order": """
names = ["x.txt", "y.txt"][:: 1 if N == "1" else -1]
open(names[0], "w").write(N); meet(); open(names[1], "w").write(N)
seen = open("x.txt").read()""",
    "frames of other names": """
os.makedirs("frames", exist_ok=True); open(f"frames/{'ab'[int(N) - 1]}0.txt", "w").write(N); meet()
seen = "".join(open("frames/" + name).read() for name in os.listdir("frames"))
shutil.rmtree("frames")""",
    "a folder": """
os.mkdir("work"); open("work/n", "w").write(N); meet()
seen = open("work/n").read(); shutil.rmtree("work")""",
}
# Gives the other step time to get as far, if it can.
MEET = """
import shutil, time
N = "{number}"
def meet():
    os.makedirs("met" + N, exist_ok=True)
    for _ in range(150):
        time.sleep(0 if os.path.lexists("met1") and os.path.lexists("met2") else 0.01)
"""


@pytest.mark.parametrize("habit", SCRATCH_HABITS)
def test_steps_that_use_one_scratch_path_do_not_corrupt_each_other(habit, tmp_path):
    files = {
        f"scripts/experiments/e{n}.py": experiment("int(seen)", MEET.format(number=n) + code)
        for n, code in dict.fromkeys((1, 2), SCRATCH_HABITS[habit]).items()
    }
    project = Watched(tmp_path, files)
    project.build("-j2")
    assert (project.value("e1"), project.value("e2")) == (1, 2)


def test_a_job_that_is_killed_holds_no_other_up(tmp_path):
    dies = "open('tmp.txt', 'w'); import time; time.sleep(1); os.kill(os.getppid(), 9)"
    waits = "while not os.path.exists('tmp.txt'): pass\nopen('tmp.txt', 'w')"
    scripts = {"dies": experiment(before=dies), "waits": experiment(before=waits)}
    project = Watched(tmp_path, {f"scripts/experiments/{n}.py": scripts[n] for n in scripts})
    project.build("-j2", status=1)
    assert project.value("waits") == 1


def test_a_step_that_looks_for_a_moved_figure_is_told_where_it_is(tmp_path):
    files = {"scenes/a.py": scene(then="plt.savefig('panel.png')")}
    files |= {"scenes/b.py": scene("open('panel.png')"), "config.yaml": "scenes: {b: {needs: a}}"}
    assert "moved to assets/panel.png" in Watched(tmp_path, files).figmake("build", status=1)


def test_outputs_declares_what_compiled_code_writes(tmp_path):
    writes = """
        import ctypes, io
        plt.savefig(content := io.BytesIO()); plt.close()
        libc = ctypes.CDLL(None)
        libc.write(libc.creat(b"unseen.png", 0o644), content.getvalue(), content.tell())
        """
    project = Watched(tmp_path, {"scenes/a.py": scene(then=writes)})
    assert "these files appeared: unseen.png" in project.figmake("build", status=1)
    project.write("config.yaml", "scenes: {a: {outputs: [unseen.png]}}")
    project.build()
    assert project.read("assets/unseen.png") == project.read("unseen.png")
    project.write("other.png", "from an earlier run")
    project.write("config.yaml", "scenes: {a: {outputs: ['*.png']}}")
    project.build()
    assert set(project.manifest["assets"]) == {"unseen.png"}
    project.write("config.yaml", "scenes: {a: {outputs: [unseen.png, other.png]}}")
    assert "'other.png' is under `outputs:`" in project.figmake("build", status=1)


def test_a_program_that_a_step_does_not_wait_for_gets_to_finish(tmp_path):
    starts = "plt.savefig('a.png'); os.system('(sleep 0.5; cp a.png late.png) &')"
    project = Watched(tmp_path, {"scenes/a.py": scene(then=starts)})
    project.build()
    assert set(pictures(project)) == {"a.png", "late.png"}


def test_a_script_can_set_variables_before_it_imports_matplotlib(tmp_path):
    script = "import os\nos.environ['MPLBACKEND'] = 'svg'\n" + scene(then="plt.savefig('a')")
    project = Watched(tmp_path, {"scenes/a.py": script, "scenes/b.py": scene()})
    project.build()
    assert set(project.manifest["assets"]) == {"a.svg", "b.png"}


def test_the_locks_of_another_workflow_stay(tmp_path):
    waits = "touch started; until [ -e done ]; do sleep 0.1; done; touch {output}"
    other = f'rule slow:\n  output: "big.txt"\n  shell: "{waits}"'
    project = Watched(
        tmp_path, {"scenes/a.py": scene(), "scenes/b.py": scene(), "other.smk": other}
    )
    with project.start(*SNAKEMAKE, "-s", "other.smk", "-c1") as workflow:
        project.wait_for("started")
        locks = sorted(project.root.glob(".snakemake/locks/*"))
        try:
            project.build()
            assert sorted(project.root.glob(".snakemake/locks/*")) == locks != []
        finally:
            project.write("done", "")
            workflow.communicate()


def test_a_check_changes_no_file_and_copies_no_large_one_that_is_only_read(tmp_path):
    habits = """
import h5py, shutil, sqlite3, subprocess
ROOT = {root!r}
size = len(open("../beside.txt").read())
if {harmful}:
    assert open("large.bin", "rb").read(9) and not os.system("head -c0 large.bin")
    assert os.path.islink("large.bin")
    open("results.csv", "w").write("new"), os.remove("old.txt"), shutil.rmtree("folder")
    open("large.log", "ab").write(b"more"), os.system("echo more >> large.out")
    open(ROOT + "/absolute.txt", "w").write("new"), open(ROOT + "/added.txt", "w").close()
    os.system(f"rm -r {{ROOT}}/frames; sh sim.sh; rm ../../outside.tmp")
    open("link/r.txt", "w").close(), os.system("cd ../paper && touch new && rm a.tex")
    sqlite3.connect("x.db").execute("create table t(x)"), h5py.File("large.h5", "w").close()
"""
    root = tmp_path / "repository" / "project"
    names = "results.csv old.txt folder/a absolute.txt frames/a ../paper/a.tex ../.git/HEAD"
    files = dict.fromkeys([*names.split(), "../../store/r.txt", "../../outside.tmp"], "old")
    files["sim.sh"] = "echo new >large.dat"
    files["scripts/experiments/e.py"] = experiment("size", habits.format(root=str(root), harmful=0))
    project = Watched(root, files | {"../beside.txt": "12"})
    for name in ("large.bin", "large.log", "large.out", "large.h5", "large.dat"):
        os.truncate(project.write(name, ""), 129 << 20)
    (root / "link").symlink_to("../../store")
    project.write("config.yaml", "experiments: {e: {inputs: [large.bin]}}")
    project.build()
    project.replace("scripts/experiments/e.py", "if 0:", "if 1:")

    def state():
        paths = [path for path in tmp_path.rglob("*") if ".figmake" not in path.parts]
        files = {path: path.stat() for path in paths if path.is_file()}
        return sorted(paths), {path: (s.st_size, s.st_mtime_ns) for path, s in files.items()}

    before = state()
    assert "results.csv: differs from what e now writes" in project.figmake("check", status=1)
    assert state() == before


@pytest.mark.tools
def test_pgf_keeps_its_images_and_its_own_macros(tmp_path):
    script = """
        import matplotlib.pyplot as plt
        plt.switch_backend("pgf")
        plt.rc("pgf", texsystem="pdflatex", rcfonts=False, preamble=r"\\newcommand{\\Rey}{Re}")
        plt.imshow([[0, 1]]); plt.xlabel(r"$\\Rey$")
        plt.savefig("map.pgf"); plt.savefig("map.pdf")
        """
    project = Watched(tmp_path, {"scenes/a.py": script})
    project.build()
    assert set(project.manifest["assets"]) == {"map.pgf", "map-img0.png", "map.pdf"}
    assert b"{map-img0.png}" in project.read("assets/map.pgf")


def test_every_change_to_other_peoples_code_can_be_undone(tmp_path):
    script = """
        import sys, pathlib, numpy.random, sqlite3, multiprocessing.process
        import figmake.capture.patches
        from figmake.run.observer import Observer
        from figmake.run.step_trace import start_trace
        from figmake.run.task import Task, Workspace
        def state():
            owners = [m for name, m in sys.modules.items() if not name.startswith("figmake")]
            owners += [v for m in owners for v in vars(m).values() if isinstance(v, type)]
            return {(id(o), k): v for o in owners for k, v in vars(o).items() if callable(v)}
        task, before = Task.of_script(pathlib.Path("a.py")), state()
        observer = Observer(Workspace(pathlib.Path.cwd()), task)
        start_trace(task, Workspace(task.root), observer.patches), observer.install(print)
        changed = lambda: [key for key, now in state().items() if before.get(key, now) is not now]
        assert len(changed()) > 20
        observer.patches.close()
        print([name for _, name in changed()])
        """
    project = Watched(tmp_path, {"a.py": script, "capture/.keep": ""})
    assert project.run(sys.executable, "a.py").strip() == "[]"
