"""`--split` gives the bytes of a run in one process, or says why it cannot."""

import json
import sys
from collections import Counter
from textwrap import dedent

import pytest

from support.projects import Sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """
import os
from matplotlib import pyplot as plt
from matplotlib.animation import ArtistAnimation, FuncAnimation
import numpy as np
figure, axes = plt.subplots(figsize=(2, 1.5), dpi=50, layout=globals().get("LAYOUT"))
axes.set(xlim=(0, 130), ylim=(0, 130))
(line,) = axes.plot([], [], "o-")
def move(i):
    line.set_data([0, i], [i, 60])
"""
SAVE = "\nFuncAnimation(figure, update, frames=130).save('a.gif')"
STATELESS = {
    "contours": """
        def update(i):
            axes.clear()
            axes.contourf(np.sin(np.add.outer(np.arange(9), np.arange(9)) + i / 9))
            axes.set_title(f"$t_{{{i}}}$")
        FuncAnimation(figure, update, frames=23).save("a.gif")
        figure.savefig("last.png")""",
    "many blocks": "update = move" + SAVE,
    "frames that repeat": "update = lambda i: move(i // 40)" + SAVE,
    "a generator that simulates in place": """
        def walk():
            rng, place = np.random.default_rng(), np.array([60.0, 60.0])
            for _ in range(70):
                place += rng.normal(0, 3, 2) + np.random.normal()
                yield place
        show = lambda place: line.set_data([0, place[0]], [0, place[1]])
        shown = FuncAnimation(figure, show, walk, cache_frame_data=False)
        plt.show()""",
    "a layout that changes": """
        figure.set_layout_engine("constrained")
        def update(i):
            move(i)
            axes.set_ylim(0, 10 ** (1 + i // 9))
        FuncAnimation(figure, update, frames=40).save("a.gif")""",
    "text that is cut off later": """
        note = figure.text(0, 0.5, "words")
        update = lambda i: note.set_x(i / 25)
        FuncAnimation(figure, update, frames=25).save("a.gif")""",
    "an update that stops it": """
        def update(i):
            move(i)
            if i == 57:
                shown.event_source.stop()
        shown = FuncAnimation(figure, update, cache_frame_data=False)
        plt.show()""",
    "data that runs out": """
        data = list(range(61))
        shown = FuncAnimation(figure, lambda i: move(data[i]), cache_frame_data=False)
        plt.show()""",
    "two on one figure": """
        dots = ArtistAnimation(figure, [axes.plot(i, 9, "k*") for i in range(30)])
        FuncAnimation(figure, move, frames=30).save("a.gif", extra_anim=[dots])""",
    "a file that stays open": """
        open("steps.txt", "w").write("".join(f"{i}\\n" for i in range(30)))
        steps = open("steps.txt", "rb", buffering=0)
        frames = (int(steps.readline()) for _ in range(30))
        FuncAnimation(figure, move, frames, init_func=list, save_count=30).save("a.gif")""",
}


def render(folder, script, *options, status=0):
    project = Sandbox(folder, {"a.py": START + dedent(script)})
    output = project.figmake("render", "a.py", "--out=out", *options, status=status)
    said = [line for line in output.splitlines() if not line.startswith("script ")]
    return {path.name: path.read_bytes() for path in folder.glob("out/*")}, "\n".join(said)


@pytest.mark.parametrize("name", STATELESS)
def test_the_files_and_notes_are_those_of_one_process(tmp_path, name):
    options = ["--format=gif,webp", "--poster=11"]
    whole = render(tmp_path / "whole", STATELESS[name], *options)
    assert len(whole[0]) >= 3
    assert render(tmp_path / "split", STATELESS[name], *options, "--split=3") == whole


def test_each_part_updates_only_its_own_frames_and_the_seams(tmp_path):
    update = "def update(i):\n move(i)\n with open('log', 'a') as f: print(i, os.getpid(), file=f)"
    render(tmp_path, update + SAVE, "--split=2")
    frames, processes = zip(
        *map(str.split, (tmp_path / "log").read_text().splitlines()), strict=True
    )
    assert set(frames) == set(map(str, range(130))) and len(frames) < 140
    assert sorted(Counter(processes).values())[-1] < 70


@pytest.mark.parametrize(
    "update",
    [
        "trail = []\ndef update(i):\n trail.append(i)\n line.set_data(trail, range(len(trail)))",
        "def update(i):\n if i == 20: axes.set_facecolor('red')\n move(i)",
        "def update(i): move(np.random.uniform(130))",
        "known = {-1: 0}\ndef update(i):\n known[i] = known[i - 1] + 1\n move(known[i])",
    ],
)
def test_state_is_an_error_and_nothing_is_written(tmp_path, update):
    files, said = render(tmp_path, update + SAVE, "--split=2", status=1)
    assert "The animation has state" in said
    assert not files and not (tmp_path / "a.gif").exists()


def test_an_error_in_a_part_has_the_scripts_traceback(tmp_path):
    _, said = render(
        tmp_path, "update = lambda i: move(1 / (i - 50))" + SAVE, "--split=2", status=1
    )
    assert "ZeroDivisionError" in said and "a.py" in said and "has state" not in said


def test_an_update_that_exits_keeps_its_frames(tmp_path):
    script = "import sys\nupdate = lambda i: sys.exit() if i == 57 else move(i)" + SAVE
    assert render(tmp_path / "split", script, "--split=2") == render(tmp_path / "whole", script)


def test_a_generator_of_frames_prints_and_writes_once(tmp_path):
    script = """
        def frames():
            for i in range(40):
                print("step", i)
                if i > 30:
                    with open("log", "a") as log:
                        print(i, file=log)
                yield i
        FuncAnimation(figure, move, frames, init_func=list, save_count=40).save("a.gif")"""
    files, said = render(tmp_path / "split", script, "--split=2")
    assert files == render(tmp_path / "whole", script)[0]
    assert said.count("step") == 40 and "changes files" in said
    assert (tmp_path / "split/log").read_text().split() == list(map(str, range(31, 40)))


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("update, log = move, open('log', 'w')" + SAVE, "holds a file open for writing"),
        (
            "import threading\nupdate = move\n"
            "threading.Thread(target=threading.Event().wait, daemon=True).start()" + SAVE,
            "has other threads running",
        ),
        (
            "script = os.getpid()\ndef update(i):\n"
            " if i == 50 and os.getpid() != script: os.kill(os.getpid(), 9)\n move(i)" + SAVE,
            "a part was killed",
        ),
        (
            "pipe = os.pipe()\nos.write(pipe[1], bytes(range(30)))\n"
            "frames = (os.read(pipe[0], 1)[0] for _ in range(30))\n"
            "FuncAnimation(figure, move, frames, init_func=list, save_count=30).save('a.gif')",
            "holds a pipe",
        ),
        ("for i in range(4):\n move(i)\n plt.pause(0.1)", "Nothing was split"),
        ("seen = []\nupdate = lambda i: (seen.append(i), move(i))" + SAVE, "adds to 'seen'"),
    ],
)
def test_what_cannot_be_split_is_drawn_whole_with_a_note(tmp_path, script, note):
    files, said = render(tmp_path / "split", script, "--split=2")
    assert note in said
    assert files == render(tmp_path / "whole", script)[0]


def test_a_split_scene_records_what_its_parts_read(tmp_path):
    scene = (
        START + "update = lambda i: move(float(open('data.txt').read()) if i == 50 else i)" + SAVE
    )
    project = Sandbox(tmp_path, {"scenes/a.py": scene, "data.txt": "3"})
    project.figmake("build")
    whole = json.loads(project.read("assets/.records/a.json"))
    project.write("config.yaml", "scenes: {a: {split: 2}}")
    assert project.figmake("build").startswith("built")
    split = json.loads(project.read("assets/.records/a.json"))
    assert "file:data.txt" in whole["inputs"]
    assert (split["inputs"], split["assets"]) == (whole["inputs"], whole["assets"])


def test_a_long_animation_gets_a_suggestion_unless_it_plainly_has_state(tmp_path):
    slow = "import time, os\nos.sched_getaffinity = lambda _: {0, 1}\n"
    slow += "clock, late = time.perf_counter, [0]\ntime.perf_counter = lambda: clock() + late[0]\n"
    slow += "def update(i):\n late[0] += 1\n move(i)"
    assert "`split: 2`" in render(tmp_path / "a", slow + SAVE)[1]
    assert "split" not in render(tmp_path / "b", slow + "\n late.append(i)" + SAVE)[1]
