"""Where capture guesses what a script means, a wrong guess changes nothing or is reported."""

import textwrap

import numpy as np
import pytest

from figmake.capture import loops

STATEFUL = """
fig, line = canvas()
steps = []
def step(_):
    steps.append(0)
    move(len(steps))
    line.set_alpha(1)
ani = animation.FuncAnimation(fig, step, 3)
plt.show()
"""


@pytest.mark.parametrize(
    "advance",
    [
        "try: i = items.pop()\nexcept IndexError: break",
        "try: i = items.pop()\nexcept: break",
        "i = next(iterator)",
        "if not items: raise StopIteration\ni = items.pop()",
    ],
)
def test_a_loop_that_ends_by_an_exception_runs_to_its_end(advance, render, monkeypatch):
    monkeypatch.setattr(loops, "ENDLESS_FRAMES", 3)
    body = textwrap.indent(f"{advance}\nmove(i); plt.pause(0.1)", " " * 8)
    result = render(
        "fig, line = canvas(); items = list(range(6)); iterator = iter(items)\n"
        f"try:\n    while True:\n{body}\nexcept StopIteration: pass"
    )
    assert (result.assets["scene.gif"].frames_drawn, result.notes) == (6, [])


@pytest.mark.parametrize(
    "rest",
    [
        "if not steps and steps: ani.save('a.gif')\nfig, line = canvas()",
        "fig, line = canvas()\nif not steps and steps: ani.save('a.gif')",
        "def unused(): ani.save('a.gif')\nfig, line = canvas()",
        "if not steps and steps: ani.save('a.gif')",
    ],
)
def test_a_save_that_never_comes_leaves_the_shown_animation_as_it_is(rest, render):
    expected = render(STATEFUL, formats=("frames",)).frames()
    assert np.array_equal(render(STATEFUL + rest, formats=("frames",)).frames(), expected)


@pytest.mark.parametrize(
    "rest",
    [
        "{}",
        "if WANTED and len(os.sep) == 1: {}",
        "x = 1\nwith open(os.devnull): {}",
        "if UNWANTED: pass\nelse: {}",
    ],
)
def test_an_animation_that_is_shown_and_then_saved_starts_afresh(rest, render):
    expected = render(STATEFUL, formats=("frames",)).frames()
    script = "WANTED, UNWANTED = True, False" + STATEFUL + rest.format("ani.save('scene.gif')")
    assert np.array_equal(render(script, formats=("frames",)).frames(), expected)


def test_each_turn_of_a_loop_plays_the_animation_that_it_does_not_save(render):
    result = render("""
        for length in (3, 4):
            fig, line = canvas()
            ani = animation.FuncAnimation(fig, move, length)
            plt.show()
            if length > 4:
                ani.save("a.gif")
    """)
    assert [result.assets[name].frames_stored for name in ("scene.gif", "scene-2.gif")] == [3, 4]


def test_a_save_that_was_not_foreseen_is_reported(render):
    result = render("def keep(one): one.save('a.gif')" + STATEFUL + "keep(ani)")
    assert result.names == ["a.gif"]
    assert "save it before showing it" in result.notes[0]


@pytest.mark.parametrize(
    ("arguments", "frames", "note"),
    [
        ("move, (i for i in range(9)), save_count=3", 3, "save_count of 3"),
        ("move, (i for i in range(2)), save_count=3", 2, None),
        ("move, save_count=3", 3, None),
        ("move, np.arange(3)", 3, None),
        ("lambda i: move([1, 2, 3, 4][i]), cache_frame_data=False", 4, "IndexError"),
        ("move, 5); other = animation.FuncAnimation(fig, move, 2", 2, "the shortest"),
    ],
)
def test_a_shown_animation_that_ends_early_says_why(arguments, frames, note, render):
    result = render(
        f"fig, line = canvas()\nani = animation.FuncAnimation(fig, {arguments})\nplt.show()"
    )
    assert result.assets["scene.gif"].frames_drawn == frames
    assert [note in said for said in result.notes] == [True] * bool(note)


def test_an_index_error_within_a_stated_length_is_a_failure(render):
    with pytest.raises(IndexError):
        render("ani = animation.FuncAnimation(plt.figure(), lambda i: 'abc'[i], 5)\nplt.show()")


@pytest.mark.parametrize(
    ("between", "names"),
    [
        ("line.set_color('red')", ["a.png", "scene.png"]),
        ("move(3); plt.savefig('b.png')", ["a.png", "b.png"]),
        ("plt.gca().get_xlim(); plt.draw()", ["a.png"]),
    ],
)
def test_a_figure_that_changes_after_it_is_saved_is_shown_too(between, names, render):
    script = f"fig, line = canvas(); plt.savefig('a.png', dpi=70); {between}; plt.show()"
    assert render(script).names == names


def test_a_pause_that_only_keeps_the_window_open_lasts_a_minute(render):
    result = render("fig, line = canvas(); plt.pause(1); move(3); plt.pause(1e6)")
    assert result.assets["scene.gif"].duration_ms == 61_000
