"""Whatever goes wrong, no file is lost and the next build recovers."""

import hashlib
import io
import os
import random
import shutil
import signal
import sys
import time

import psutil
import pytest
from PIL import Image

from support.projects import FIGMAKE
from support.watched import Watched, eventually, experiment, scene

HANGS = """
import subprocess, sys, time
sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleeper, start_new_session={escapes})
open("pids.tmp", "w").write(f"{{os.getpid()}} {{child.pid}}")
os.rename("pids.tmp", "pids")
time.sleep(600)
"""


def are_gone(project):
    def is_gone(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, project.read("pids").split()))


def backups(project):
    return {path.read_bytes() for path in project.root.glob(".figmake/backup/*/*")}


def test_a_failing_script_keeps_its_assets_and_stops_no_other(make):
    project = make(
        {
            "config.yaml": "scenes: {after: {needs: broken}}",
            "scripts/helper.py": "def half(x):\n    return x / 2\n",
            "scenes/broken.py": scene(before="import helper", then="plt.show()\nhelper.half(1)"),
            "scenes/after.py": scene(),
            "scenes/other.py": scene(),
        }
    )
    project.build()
    good = project.assets()
    project.replace("scenes/broken.py", "str(1)", "str(2)")
    project.replace("scenes/broken.py", "half(1)", "half('x')")
    project.replace("scenes/other.py", "str(1)", "str(3)")

    assert project.build(status=1) == {"broken", "other"}
    frames = [line for line in project.output.splitlines() if line.strip().startswith('File "')]
    assert [os.path.basename(line.split('"')[1]) for line in frames] == ["broken.py", "helper.py"]
    assert "TypeError" in project.output and "did not build: broken, after" in project.output
    assert project.assets()["broken.png"] == good["broken.png"]
    assert project.assets()["other.png"] != good["other.png"]
    assert project.build(status=1) == {"broken"}


def test_a_step_that_fails_when_forced_is_not_fresh_afterwards(make):
    flaky = "print(file=open('count', 'a'), flush=True)\nassert open('count', 'a').tell() != 2"
    project = make({"scripts/experiments/flaky.py": experiment("0", flaky)})
    project.build()
    project.build("-F", status=1)
    assert project.build() == {"flaky"}


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("raise SystemExit(3)", "status 3"),
        ("os._exit(2)", "status 2"),
        ("os.abort()", "Aborted"),
        ("input()", "EOFError"),
        ("def f(:", "SyntaxError"),
    ],
)
def test_every_way_of_dying_is_a_failure(tmp_path, ending, message):
    project = Watched(tmp_path, {"scripts/experiments/dies.py": experiment("0", ending)})
    assert message in project.figmake("build", status=1)
    assert project.manifest["values"] == {}


def test_a_hung_script_meets_its_limit_and_leaves_no_process(make):
    project = make(
        {
            "config.yaml": "experiments: {hung: {timeout: 3}}",
            "scripts/experiments/hung.py": experiment("0", HANGS.format(escapes=True)),
            "scenes/other.py": scene(),
        }
    )
    project.build(status=1)
    assert "time limit of 3 s" in project.output and "other.png" in project.assets()
    eventually(lambda: are_gone(project))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux kills a dead build's children")
@pytest.mark.parametrize("interrupt", ["ctrl-c", "kill -9"])
def test_an_interrupted_build_leaves_no_process_and_needs_no_unlocking(make, interrupt):
    hangs = scene(then="plt.show()" + HANGS.format(escapes=False))
    project = make({"scenes/a.py": hangs, "scenes/b.py": scene()})
    build = project.start_build(*(["-j2"] if project.front_end == "figmake" else []))
    project.wait_for("pids")
    if interrupt == "ctrl-c":
        project.wait_for("assets/.records/b.json")
        os.killpg(build.pid, signal.SIGINT)
    else:
        build.kill()
    build.communicate()
    assert build.returncode != 0
    eventually(lambda: are_gone(project))
    assert not (project.root / "assets/a.png").exists()
    assert interrupt != "ctrl-c" or list(project.manifest["assets"]) == ["b.png"]
    project.write("scenes/a.py", scene())
    assert "a" in project.build()


def test_a_kill_at_any_moment_leaves_whole_files(make):
    names = ["a", "b", "c", "d"]
    project = make({f"scenes/{name}.py": scene("open('n').read()") for name in names} | {"n": "0"})
    started = time.monotonic()
    project.build()
    duration, moments = time.monotonic() - started, random.Random(4)
    for number in range(1, 5):
        project.write("n", str(number))
        build = project.start_build()
        time.sleep(moments.uniform(0.5, 1) * duration)
        os.killpg(build.pid, signal.SIGKILL)
        build.communicate()
        assert set(project.assets()) == {"manifest.json", *project.manifest["assets"]}
        for name in names:
            Image.open(io.BytesIO(project.read(f"assets/{name}.png"))).load()
    project.build()
    hashes = {hashlib.sha256(project.read(f"assets/{name}.png")).hexdigest() for name in names}
    assert hashes == {asset["sha256"] for asset in project.manifest["assets"].values()}
    assert len(hashes) == 1


def test_a_full_disk_keeps_the_old_asset(make):
    noise = "import numpy as np\nplt.imshow(np.random.rand(400, 400, 3))\nplt.show()"
    project = make({"scenes/a.py": scene(then="plt.show()"), "scenes/b.py": scene()})
    project.build()
    good = project.assets()
    project.write("scenes/a.py", scene(then=f"plt.close()\n{noise}"))
    project.replace("scenes/b.py", "plt.show()", "plt.show()  # again")

    resource = pytest.importorskip("resource")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    build = project.start_build(preexec_fn=limit_files)
    assert "File too large" in build.communicate()[0] and build.returncode == 1
    assert project.assets() == good
    assert project.build() == {"a"}


def test_two_builds_at_once_run_each_script_once(make):
    project = make({f"scenes/{name}.py": scene() for name in "abc"})
    builds = [project.start_build(), project.start(*FIGMAKE, "build")]
    for build in builds:
        output = build.communicate()[0]
        assert build.returncode == 0, output
    assert sorted(project.read("ran.log").split()) == [b"a", b"b", b"c"]


def test_two_scenes_that_write_one_name_are_both_named(make):
    saves = "plt.savefig('same.png')"
    project = make(
        {"scenes/first.py": scene(1, then=saves), "scenes/second.py": scene(2, then=saves)}
    )
    for _ in range(2):
        project.build(status=1)
        message = next(line for line in project.output.splitlines() if "both write" in line)
        assert "'first'" in message and "'second'" in message and "same.png" in message


def test_a_name_can_pass_from_one_scene_to_another(make):
    left, right = "plt.savefig('left.png')", "plt.savefig('right.png')"
    project = make({"scenes/a.py": scene(1, then=left), "scenes/b.py": scene(2, then=right)})
    project.build()
    before = project.assets()
    project.write("scenes/a.py", scene(1, then=right))
    project.write("scenes/b.py", scene(2, then=left))
    project.build()
    assert project.assets()["left.png"] == before["right.png"]
    assert project.assets()["right.png"] == before["left.png"]
    assert not backups(project)


def test_only_files_that_figmake_wrote_go_without_a_backup(make):
    project = make(
        {
            **{f"scenes/{name}.py": scene() for name in ("kept", "removed", "retouched")},
            "assets/kept.png": "drawn by hand",
            "assets/logo.png": "a logo",
            "assets/manifest.json": '{"name": "a web app"}',
        }
    )
    project.build()
    assert "backup is .figmake/backup/" in project.output
    project.write("assets/retouched.png", "retouched by hand")
    for name in ("removed", "retouched"):
        (project.root / f"scenes/{name}.py").unlink()
    assert project.build() == set()
    assert set(project.assets()) == {"kept.png", "logo.png", "manifest.json"}
    assert list(project.manifest["assets"]) == ["kept.png"]
    assert backups(project) == {b"drawn by hand", b"retouched by hand", b'{"name": "a web app"}'}


def test_a_merge_conflict_in_a_record_only_reruns_its_step(tmp_path):
    project = Watched(tmp_path, {"scenes/a.py": scene()})
    project.build()
    project.write("assets/.records/a.json", "<<<<<<< HEAD")
    shutil.rmtree(project.root / ".figmake")
    assert project.build() == {"a"}
    assert not backups(project)
