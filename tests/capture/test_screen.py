"""Figures that are shown, and loops that pause."""

import time

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib import animation
from matplotlib.figure import Figure

from figmake.capture import loops
from figmake.errors import FigmakeError


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ("canvas(); plt.show()", ["scene.png"]),
        ("canvas(); canvas(); plt.show()", ["scene-2.png", "scene.png"]),
        ("plt.plot([1]); plt.show(); plt.plot([2]); plt.show()", ["scene-2.png", "scene.png"]),
        ("plt.figure(); canvas(); plt.show(); plt.show()", ["scene.png"]),
        ("canvas()[0].show()", ["scene.png"]),
        ("canvas(); canvas()", ["scene-2.png", "scene.png"]),
        ("fig, line = canvas(); ani = animation.FuncAnimation(fig, move, 3)", ["scene.gif"]),
        ("canvas(); plt.savefig('a.png'); canvas()", ["a.png"]),
        ("canvas(); Image.new('L', (1, 1)).save('a.png')", ["a.png"]),
        ("plt.ion(); canvas()", ["scene.png"]),
        ("plt.ion(); canvas(); plt.draw(); plt.title('a'); plt.draw(); plt.ioff()", ["scene.png"]),
        ("plt.ion(); fig, line = canvas()\nfor i in range(3): move(i); plt.draw()", ["scene.gif"]),
        ("canvas(); plt.show(block=False); plt.pause(3); plt.pause(3); plt.close()", ["scene.png"]),
        ("canvas(); plt.pause(1); plt.close(); canvas(); plt.show()", ["scene-2.png", "scene.png"]),
        ("canvas(); plt.show(block=False); input('Press Enter')", ["scene.png"]),
        ("canvas(); plt.waitforbuttonpress(); plt.ginput(2)", ["scene.png"]),
        ("canvas(); plt.savefig('a.png'); plt.show()", ["a.png"]),
        ("canvas(); plt.show(); plt.savefig('a.png')", ["a.png"]),
        ("fig, _ = canvas(); plt.show(); fig.savefig('a.pdf')", ["a.pdf"]),
        (
            "canvas(); plt.savefig('a'); plt.clf(); plt.plot([1]); plt.show()",
            ["a.png", "scene.png"],
        ),
        ("canvas(); plt.savefig('scene.pdf'); canvas(); plt.show()", ["scene-2.png", "scene.pdf"]),
        ("import io; canvas(); plt.savefig(io.BytesIO()); plt.show()", ["scene.png"]),
        (
            "from matplotlib.backends.backend_pdf import PdfPages\n"
            "with PdfPages('a.pdf') as pages: canvas(); pages.savefig()\nplt.show()",
            ["a.pdf"],
        ),
    ],
)
def test_each_picture_comes_out_once(script, names, render):
    assert render(script).names == names


def test_a_shown_figure_has_the_pixels_of_savefig(render, stock, home):
    stock("plt.plot([2, 1]); plt.savefig('expected.png')")
    result = render("plt.plot([1, 2]); plt.show(); plt.plot([2, 1]); plt.show()")
    np.testing.assert_array_equal(
        result.pixels("scene-2.png"), result.pixels(home / "expected.png")
    )


@pytest.mark.parametrize("backend", ["TkAgg", "Qt5Agg", "MacOSX", "nbAgg", "svg"])
def test_any_backend_can_be_asked_for(backend, render):
    script = f"import matplotlib; matplotlib.use({backend!r}); canvas(); plt.show()"
    assert render(script).names == ["scene.png"]


def test_show_closes_nothing_in_a_script_written_for_agg(render):
    render("plt.switch_backend('agg'); canvas(); plt.show(); assert plt.get_fignums()")


def test_windows_and_widgets_can_be_set_up(render):
    result = render("""
        from matplotlib.widgets import Button, CheckButtons, Slider, SpanSelector
        fig, line = canvas()
        plt.get_current_fig_manager().window.showMaximized()
        fig.canvas.manager.set_window_title("Title")
        slider = Slider(fig.add_axes((0.2, 0, 0.5, 0.1)), "n", 0, 9)
        slider.on_changed(move)
        button = Button(fig.add_axes((0, 0, 0.1, 0.1)), "b")
        checks = CheckButtons(fig.add_axes((0, 0.5, 0.2, 0.2)), ["c"])
        span = SpanSelector(line.axes, print, "horizontal", useblit=True)
        ani = animation.FuncAnimation(fig, slider.set_val, 4)
        plt.show()
    """)
    assert result.assets["scene.gif"].frames_stored == 4


@pytest.mark.parametrize(
    ("step", "slept"),
    [
        ("move(i); plt.pause(30)", 0),
        ("move(i); plt.draw(); plt.show(block=False); plt.pause(30)", 0),
        ("move(i); fig.canvas.draw(); fig.canvas.flush_events(); plt.pause(30)", 0),
        ("move(i); fig.canvas.draw(); fig.canvas.flush_events(); time.sleep(30)", 120),
        ("move(i); plt.pause(10); time.sleep(20)", 80),
        ("plt.ion(); move(i); time.sleep(30)", 120),
        ("move(i); fig.canvas.start_event_loop(30)", 0),
        ("plt.close(); fig, line = canvas(); move(i); plt.pause(30)", 0),
        ("plt.close(); fig, line = canvas(); move(i); plt.show(block=False); time.sleep(30)", 120),
    ],
)
def test_each_turn_of_a_loop_is_a_frame_and_only_sleep_waits(
    step, slept, render, stock, monkeypatch
):
    expected = stock(
        "fig, line = canvas(); animation.FuncAnimation(fig, move, 4).save('a.gif', 'pillow')"
    )
    sleeps = []
    monkeypatch.setattr(time, "sleep", lambda seconds: sleeps.append(seconds))
    script = f"import time\nfig, line = canvas()\nfor i in range(4): {step}\nplt.show()"
    result = render(script, formats=("frames", "gif"))
    np.testing.assert_array_equal(result.frames(), expected)
    assert result.assets["scene.gif"].duration_ms == 120_000
    assert len(result.assets) == 5
    assert sum(sleeps) == pytest.approx(slept, abs=15)


def test_a_loop_that_watches_the_clock_really_pauses(render):
    result = render("""
        from time import time
        fig, line = canvas()
        start, turns = time(), 0
        while time() - start < 0.9:
            move(turns := turns + 1)
            plt.pause(0.5)
    """)
    assert sum(asset.frames_drawn for asset in result.assets.values()) <= 2


def test_only_the_figure_that_moves_is_an_animation(render):
    result = render("canvas(); fig, line = canvas()\nfor i in range(3): move(i); plt.pause(1e-9)")
    assert result.names == ["scene.gif", "scene.png"]
    assert result.assets["scene.gif"].duration_ms == 60
    assert len({asset.picture for asset in result.assets.values()}) == 2


def test_what_is_drawn_after_the_last_pause_is_shown(render):
    result = render(
        "fig, line = canvas()\nfor i in range(3): move(i); plt.pause(0.1)\nmove(5); plt.show()"
    )
    assert result.assets["scene.gif"].frames_stored == 4


def loop_script(loop, body="pass", before="", handled="KeyboardInterrupt"):
    return f"""
        import itertools, sys
        fig, line = canvas()
        i = 0
        {before}
        try:
            {loop}
                move(i := i + 1)
                plt.pause(0.1)
                {body}
            plt.figure().savefig("after.png")
        except {handled}:
            plt.savefig("handler.png")
    """


@pytest.mark.parametrize(
    ("script", "length", "then", "cut"),
    [
        (loop_script("while True:"), 4, "handler.png", True),
        (loop_script("for _ in itertools.count():"), 4, "handler.png", True),
        (loop_script("while True:", "for _ in 'a': break"), 4, "handler.png", True),
        (loop_script("while plt.fignum_exists(1):"), 4, "after.png", True),
        (
            loop_script("while plt.fignum_exists(1):", "if i == 6: plt.close()"),
            6,
            "after.png",
            False,
        ),
        (loop_script("for _ in np.char.count(['a'] * 7, 'a'):"), 7, "after.png", False),
        (
            loop_script("while True:", "call()", "call = lambda: i < 6 or exit()", "SystemExit"),
            6,
            "handler.png",
            False,
        ),
        (
            loop_script(
                "while plt.fignum_exists(1):", "step()", "def step(): i < 6 or plt.close()"
            ),
            6,
            "after.png",
            False,
        ),
        (loop_script("while i < 9:"), 9, "after.png", False),
        (loop_script("for _ in range(12):"), 12, "after.png", False),
        (
            loop_script("while True:", "1 / (i - 7)", handled="ArithmeticError"),
            7,
            "handler.png",
            False,
        ),
        (
            loop_script("while True:", "step()", "def step(): i < 6 or sys.exit()", "SystemExit"),
            6,
            "handler.png",
            False,
        ),
    ],
)
def test_only_what_can_never_end_is_cut_short(script, length, then, cut, render, monkeypatch):
    monkeypatch.setattr(loops, "ENDLESS_FRAMES", 4)
    monkeypatch.setattr(loops, "OPEN_ENDED_FRAMES", 9)
    result = render(script)
    assert result.assets["scene.gif"].frames_drawn == length
    assert (result.names, bool(result.notes)) == ([then, "scene.gif"], cut)


def test_a_loop_that_might_have_ended_is_an_error_at_its_limit(render, monkeypatch):
    monkeypatch.setattr(loops, "OPEN_ENDED_FRAMES", 9)
    script = loop_script("while i < 11:")
    with pytest.raises(FigmakeError, match=r"had not ended after 9 frames.*max_frames"):
        render(script)
    assert render(script, max_frames=11).names == ["after.png", "scene.gif"]


def test_a_loop_cannot_swallow_its_end(render):
    script = """
        fig, line = canvas()
        while True:
            try:
                move(np.random.rand() * 7)
                plt.pause(0.1)
            except:
                pass
    """
    assert render(script, max_frames=3).assets["scene.gif"].frames_drawn == 3


def test_max_frames_keeps_the_pictures_after_a_loop(render):
    script = (
        "fig, line = canvas()\nfor i in range(9): move(i); plt.pause(0.1)\ncanvas(); plt.show()"
    )
    result = render(script, max_frames=3)
    assert {name: a.frames_drawn for name, a in result.assets.items()} == {
        "scene.gif": 3,
        "scene.png": 1,
    }


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("pass", "showed and saved nothing"),
        (
            "fig, line = canvas(); animation.FuncAnimation(fig, move, 3); plt.close()",
            "does not save it",
        ),
        ("open('log.txt', 'w').close()", r"These files appeared: log\.txt"),
        ("import ctypes; ctypes.CDLL(None).creat(b'c.png', 0o644)", r"c\.png.*`outputs:`"),
        ("canvas(); plt.savefig('a.png'); os.remove('a.png')", "removed every file"),
    ],
)
def test_a_script_that_produces_nothing_is_told_why(script, reason, render):
    with pytest.raises(FigmakeError, match=reason):
        render(script)


def test_everything_is_put_back(render):
    def state():
        owners = plt, Figure, animation.Animation, animation.PillowWriter, time, __import__("os")
        return [{**vars(owner), "_backend_mod": None} for owner in owners], dict(plt.rcParams)

    render("canvas(); plt.show()")
    before = state()
    with pytest.raises(ZeroDivisionError):
        render("plt.ion(); fig, line = canvas(); plt.pause(1); move(2); plt.pause(1); 1 / 0")
    assert state() == before
    assert not plt.get_fignums()
