"""`figmake render`, and the writer that needs no command."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from figmake.errors import FigmakeError
from support.projects import FIGMAKE

ANIMATION = "fig, line = canvas()\nani = animation.FuncAnimation(fig, move, 5, interval=100)\n"


@pytest.fixture
def cache(tmp_path):
    """The user's cache, with matplotlib's fonts in it and no earlier render."""
    ignored = shutil.ignore_patterns("figmake-*", "tex.cache")
    shutil.copytree(matplotlib.get_cachedir(), tmp_path / "cache/matplotlib", ignore=ignored)
    return tmp_path / "cache"


@pytest.fixture
def command(write, cache):
    """Gives the status, output and errors of `figmake render`."""

    def command(source, *words, script="scene.py", given=None):
        write(source, script)
        variables = os.environ | {"XDG_CACHE_HOME": str(cache)}
        words = [*FIGMAKE, "render", given or script, *words]
        ended = subprocess.run(words, env=variables, capture_output=True, text=True)
        return ended.returncode, ended.stdout, ended.stderr

    return command


def test_the_report_is_read_back_from_the_files(command):
    status, out, _ = command(
        ANIMATION + "plt.show()", "--out", "o", "--max-frames", "3", "--poster", "--verify"
    )
    assert status == 0
    row = next(line for line in out.splitlines() if line.startswith("o/scene.gif"))
    size = f"{Path('o/scene.gif').stat().st_size / 1024:.1f}"
    assert " ".join(row.split()) == f"o/scene.gif 60 x 40 3 3 100 ms 0.30 s {size} kB"
    assert all(word in out for word in ("script", "drawing", "encoding", "all 3 frames equal"))
    assert sorted(os.listdir("o")) == ["scene.gif", "scene.poster.png"]


@pytest.mark.parametrize(
    ("words", "passed"),
    [
        ("-- --out x -h", "--out x -h"),
        ("12 --steps 3 --format svg data.csv", "12 --steps 3 data.csv"),
        ("--form=a --poster -v -- --", "--form=a -v --"),
    ],
)
def test_the_script_gets_its_arguments(words, passed, command):
    _, out, _ = command("import sys; print(*sys.argv[1:]); canvas(); plt.show()", *words.split())
    assert out.splitlines()[0] == passed


def test_a_failure_shows_the_scripts_own_traceback(command):
    script = """
        def update(i):
            1 / 0
        ani = animation.FuncAnimation(plt.figure(), update, 2)
        plt.show()
    """
    status, _, errors = command(script, "--out", "o")
    files = [line for line in errors.splitlines() if line.startswith("  File")]
    assert status == 1
    assert "scene.py" in files[0] and "in update" in files[-1]
    assert not any(os.path.join("src", "figmake") in line for line in files)
    assert errors.endswith("ZeroDivisionError: division by zero\n")
    assert not os.path.exists("o")


@pytest.mark.parametrize(("code", "status"), [("", 0), ("0", 0), ("3", 3), ("'no data'", 1)])
def test_only_a_clean_exit_is_a_success(code, status, command):
    assert command(f"import sys; canvas(); plt.show(); sys.exit({code})")[0] == status
    assert os.path.exists("scene.png") == (status == 0)


def test_bad_options_are_explained(command):
    assert "Did you mean 'webp'?" in command("", "--format", "gif,wepb")[2]
    assert "is a file" in command("", "--out", "scene.py")[2]
    status, _, errors = command("", given="scnee.py")
    assert status == 1 and "Did you mean 'scene.py'?" in errors


def test_only_its_own_files_are_overwritten(command, home):
    (home / "scene.png").write_text("a photograph")
    assert "scene.png is not an earlier picture" in command("canvas(); plt.show()")[1]
    first = (home / "scene-2.png").read_bytes()
    command("plt.plot([1]); plt.show()")
    assert sorted(os.listdir()) == ["scene-2.png", "scene.png", "scene.py"]
    assert (home / "scene.png").read_text() == "a photograph"
    assert (home / "scene-2.png").read_bytes() != first


def test_an_earlier_picture_that_the_script_reads_is_not_overwritten(command, home):
    command("canvas(); plt.show()")
    first = (home / "scene.png").read_bytes()
    command("plt.imshow(plt.imread('scene.png')); plt.show()")
    assert (home / "scene.png").read_bytes() == first and (home / "scene-2.png").exists()


def test_a_figure_stays_where_it_was_saved_if_it_cannot_be_moved(command, home):
    status, _, errors = command("canvas(); plt.savefig('a.png')", "--out", "scene.py/x/y")
    assert status == 1 and "scene.py" in errors and (home / "a.png").exists()


def test_a_helper_can_set_variables_before_matplotlib_is_imported(command, home):
    (home / "style").write_text("savefig.format: svg")
    (home / "setup_env.py").write_text("import os; os.environ['MATPLOTLIBRC'] = 'style'")
    (home / "a.py").write_text("import setup_env, pylab; pylab.savefig('a')")
    assert command("", given="a.py")[0] == 0 and (home / "a.svg").exists()


def test_a_shorter_run_leaves_no_old_frames(command, home):
    command(ANIMATION + "plt.show()", "--format", "frames")
    (home / "scene" / "0099.png").write_text("not ours")
    command(ANIMATION + "plt.show()", "--format", "frames", "--max-frames", "2")
    assert sorted(os.listdir("scene")) == ["0000.png", "0001.png", "0099.png"]


@pytest.mark.parametrize(
    ("here", "words", "printed"),
    [
        ({}, [], "beside"),
        ({"data.txt": "here"}, [], "here"),
        ({"mine.txt": ""}, ["mine.txt"], None),
    ],
)
def test_a_script_runs_again_in_its_own_folder_only_if_it_has_failed_for_a_file_there(
    here, words, printed, command, home
):
    (home / "code").mkdir()
    for name, text in {"code/data.txt": "beside", **here}.items():
        (home / name).write_text(text)
    script = "print(np.loadtxt('data.txt', str)); canvas(); plt.show()"
    status, out, _ = command(script, *words, script="code/a.py")
    assert (out.split()[:1], status) == (([printed], 0) if printed else ([], 1))
    assert ("ran again in its own folder" in out) == (printed == "beside")


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize(
    ("handled", "status", "files"),
    [("KeyboardInterrupt", 0, ["scene.gif", "scene.py"]), ("OSError", 130, ["scene.py"])],
)
def test_ctrl_c_is_the_scripts_to_handle(handled, status, files, write):
    script = write(f"""
        import select, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        fig, line = canvas()
        try:
            for i in range(4):
                move(i)
                plt.pause(0.1)
            print(flush=True)
            while True:  # signal.pause() would miss a signal that came just before it
                select.select([], [], [], 0.05)
        except {handled}:
            pass
    """)
    command = [*FIGMAKE, "render", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert (process.returncode, sorted(os.listdir())) == (status, files)


def test_importing_figmake_patches_nothing():
    script = """if True:
        import sys, numpy.random, matplotlib.pyplot, matplotlib.animation
        def state():
            owners = [*sys.modules.values()]
            owners += [v for module in owners for v in vars(module).values() if type(v) is type]
            return [(owner, dict(vars(owner))) for owner in owners], sys.meta_path[:]
        before, finders = state()
        import figmake
        assert matplotlib.animation.writers.is_available("figmake") and finders == sys.meta_path
        for owner, attributes in before:
            for name, value in attributes.items():
                assert vars(owner)[name] is value or not callable(value), (owner, name)
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("module", ["figmake", "figmake.capture.writer"])
def test_the_writer_is_offered_when_matplotlib_is_imported_later(module):
    script = f"import {module}, matplotlib.animation as a; assert a.writers['figmake']"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_writer_gives_matplotlibs_frames_in_any_script(stock, home):
    expected = stock(ANIMATION + "ani.save('a.gif', 'pillow', dpi=70)")
    stock(f"import figmake\n{ANIMATION}ani.save('a', 'figmake', dpi=70)")
    frames = [Image.open(file).convert("RGBA") for file in sorted((home / "a").iterdir())]
    np.testing.assert_array_equal(frames, expected)


def test_the_writer_keeps_the_old_file_when_the_script_fails(stock, home):
    stock(ANIMATION + "ani.save('a.gif', 'figmake', fps=20)")
    with pytest.raises(ZeroDivisionError):
        stock(
            ANIMATION + "ani.save('a.gif', 'figmake', progress_callback=lambda i, _: 1 / (3 - i))"
        )
    with Image.open("a.gif") as image:
        assert (image.n_frames, image.info["duration"]) == (5, 50)
    with pytest.raises(FigmakeError, match=r"\.gif, \.webp or \.mp4"):
        stock(ANIMATION + "ani.save('a.avi', 'figmake')")


def test_a_numbered_still_leaves_those_of_other_scripts(command, home):
    for year in (2020, 2021):
        command(f"canvas(); plt.savefig('{year}.png')", "--out", "figures")
    assert sorted(os.listdir(home / "figures")) == ["2020.png", "2021.png"]


@pytest.mark.parametrize(
    ("frames", "options", "cause"),
    [(10**7, "", "past the limit"), (3, "dpi=10**5", "a side"), (3, "fps=0", "Raise its fps")],
)
def test_the_writer_refuses_before_any_update(frames, options, cause, stock, home):
    with pytest.raises(FigmakeError, match=cause):
        stock(
            f"ani = animation.FuncAnimation(plt.figure(), lambda i: 1 / 0, {frames})\n"
            f"ani._draw_was_started = True; ani.save('a.gif', writer='figmake', {options})"
        )
    assert os.listdir(home) == ["stock.py"]
