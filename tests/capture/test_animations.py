"""`Animation` objects and movie writers, against what matplotlib itself does with them."""

import random

import numpy as np
import pytest
from PIL import Image

from figmake.capture import loops
from figmake.errors import FigmakeError

SAVE = "ani.save('scene.gif', writer='pillow')"
FIVE_FRAMES = "fig, line = canvas()\nani = animation.FuncAnimation(fig, move, 5, interval=100)\n"

pytestmark = pytest.mark.filterwarnings("ignore:frames=")


def stateful_script(seed):
    choose = random.Random(seed).choice
    frames = choose(
        ["4", "[3, 1, 2]", "numbers", "numbers()", "iter(range(7))", "None, save_count=3"]
    )
    return "\n".join(
        [
            choose(["", "plt.ion()"]),
            "fig, line = canvas()",
            "calls = []",
            "def numbers(): yield from range(8)",
            "def init(): calls.append('init'); return (line,)",
            "def update(i):",
            "    calls.append(i); print(calls)",
            f"    {choose(['', 'plt.draw()', 'fig.canvas.draw()'])}",
            "    return move(len(calls))",
            f"ani = animation.FuncAnimation(fig, update, {frames}, blit={choose([True, False])},",
            f"    init_func={choose(['init', None])}, repeat={choose([True, False])},",
            f"    cache_frame_data={choose([True, False])})",
            choose(
                [
                    "",
                    "",
                    "plt.draw()",
                    "fig.canvas.draw()",
                    "plt.savefig(__import__('io').BytesIO())",
                ]
            ),
            "",
        ]
    )


@pytest.mark.parametrize("seed", range(24))
def test_updates_come_in_matplotlibs_order(seed, render, stock, capsys):
    script = stateful_script(seed)
    expected = stock(script + SAVE)
    calls = capsys.readouterr().out
    ending = [SAVE, "plt.show()", f"plt.show()\n{SAVE}", f"{SAVE}\nplt.show()"][seed % 4]
    result = render(script + ending, formats=("frames",))
    assert capsys.readouterr().out == calls
    assert len(result.assets) == len(expected) > 1
    np.testing.assert_array_equal(result.frames(), expected)


@pytest.mark.parametrize(
    "script",
    [
        """
        fig, line = canvas()
        frames = [fig.gca().plot([i, 5], [0, 9]) for i in range(4)]
        animation.ArtistAnimation(fig, frames, blit=True).save("scene.gif", "pillow")
        """,
        """
        fig, line = canvas()
        other = animation.FuncAnimation(fig, lambda i: line.set_linewidth(i), 3)
        animation.FuncAnimation(fig, move, 4).save(
            "scene.gif", "pillow", dpi=80, extra_anim=[other], savefig_kwargs={"facecolor": "tan"},
            progress_callback=print)
        """,
        """
        plt.rcParams["savefig.bbox"] = "tight"
        fig, line = canvas()
        writer = animation.PillowWriter()
        with writer.saving(fig, "scene.gif", 60):
            for i in range(3):
                move(i)
                writer.grab_frame(transparent=True)
        """,
    ],
    ids=["artists", "options of save", "grab_frame"],
)
def test_frames_equal_matplotlibs(script, render, stock, capsys):
    expected = stock(script)
    printed = capsys.readouterr().out
    np.testing.assert_array_equal(render(script, formats=("frames",)).frames(), expected)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    "writer",
    [
        "'ffmpeg', fps=20, extra_args=['-crf', '1'], bitrate=9",
        "'imagemagick_file', fps=20",
        "'mencoder', fps=20",
        "'figmake', fps=20",
        "animation.writers['ffmpeg'](fps=20, metadata={'artist': 'Me'})",
        "animation.ImageMagickWriter(20)",
    ],
)
def test_no_writer_needs_its_program(writer, render, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = render(f"{FIVE_FRAMES}ani.save('a.gif', {writer})")
    assert result.names == ["a.gif"]
    assert (result.assets["a.gif"].frames_drawn, result.assets["a.gif"].duration_ms) == (5, 250)


def test_a_writer_of_the_scripts_own_keeps_working(render):
    result = render(f"""{FIVE_FRAMES}
class Slow(animation.PillowWriter):
    def finish(self):
        first, *rest = self._frames
        first.save(self.outfile, save_all=True, append_images=rest, duration=70)
ani.save("a.gif", Slow())
plt.show()
""")
    assert result.names == ["a.gif"]
    assert result.assets["a.gif"].duration_ms == 350


def test_a_container_that_nothing_can_write_becomes_mp4(render, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = render(f"{FIVE_FRAMES}ani.save('a.mov')")
    assert (result.names, result.notes) == (["a.mp4"], ["a.mov is written as a.mp4."])
    assert not (home / "a.mov").exists()


def test_a_format_that_figmake_does_not_encode_is_left_to_its_writer(render, home):
    assert render(f"{FIVE_FRAMES}ani.save('a.apng', 'pillow')").names == ["a.gif"]
    with Image.open(home / "a.apng") as image:
        assert (image.format, image.n_frames) == ("PNG", 5)


def test_the_frames_before_an_exception_that_the_script_handles_are_saved(render):
    result = render("""
        fig, line = canvas()
        try:
            animation.FuncAnimation(fig, lambda i: move([1, 2, 3][i]), 9).save("a.gif")
        except IndexError:
            pass
    """)
    assert result.assets["a.gif"].frames_drawn == 3


def test_the_script_reads_its_own_format_when_another_is_asked_for(render):
    script = f"{FIVE_FRAMES}{SAVE}\nassert Image.open('scene.gif').n_frames == 5"
    assert render(script, formats=("webp",)).names == ["scene.webp"]


@pytest.mark.parametrize(
    "call", ["ani.to_jshtml().count('data:image/png') == 5", "'<video' in ani.to_html5_video()"]
)
def test_html_for_a_notebook_counts_as_showing(call, render):
    assert render(f"{FIVE_FRAMES}assert {call}\nplt.show()").names == ["scene.gif"]


def test_a_saved_player_is_written_where_the_script_says(render, home):
    assert render(f"{FIVE_FRAMES}ani.save('a.html', 'html')", in_place=True).names == ["a.html"]
    assert "a_frames/" in (home / "a.html").read_text()
    assert len(list((home / "a_frames").iterdir())) == 5


def test_each_animation_runs_when_it_is_shown(render):
    result = render(f"""{FIVE_FRAMES}
plt.show()
assert line.get_xdata()[1] == 4
fig, line = canvas()
ani = animation.FuncAnimation(fig, move, 3)
ani.save("second.gif")
""")
    assert {name: a.frames_drawn for name, a in result.assets.items()} == {
        "scene.gif": 5,
        "second.gif": 3,
    }


def test_a_save_after_show_can_draw_with_pyplot(render, stock):
    script = """
        class Scene:
            def run(self):
                self.steps = iter(range(9))
                self.ani = animation.FuncAnimation(canvas()[0], self.update, 3)
                plt.show()
                self.ani.save("scene.gif", "pillow")
            def update(self, _):
                plt.plot(next(self.steps), 4, "o")
                plt.show()
        Scene().run()
    """
    expected = stock(script)
    np.testing.assert_array_equal(render(script, formats=("frames",)).frames(), expected)


@pytest.mark.parametrize(
    ("ending", "length"),
    [("ani.event_source.stop()", 6), ("plt.close()", 6), ("raise StopIteration", 5), ("exit()", 5)],
)
def test_a_shown_animation_can_end_itself(ending, length, render, monkeypatch):
    monkeypatch.setattr(loops, "ENDLESS_FRAMES", 4)
    result = render(f"""
        from sys import exit
        fig, line = canvas()
        def update(i):
            move(i)
            if i == 5:
                {ending}
        ani = animation.FuncAnimation(fig, update, interval=0)
        plt.show()
    """)
    assert result.assets["scene.gif"].frames_drawn == length
    assert not result.notes


def test_watching_a_movie_being_grabbed_makes_no_second_one(render):
    result = render("""
        fig, line = canvas()
        with animation.FFMpegWriter().saving(fig, "a.gif", 50) as writer:
            for i in range(3):
                move(i)
                plt.pause(0.1)
                writer.grab_frame()
        plt.show()
    """)
    assert result.names == ["a.gif"]


def test_a_save_that_never_comes_leaves_the_shown_animation(render):
    assert render(f"{FIVE_FRAMES}plt.show()\nif False: {SAVE}").names == ["scene.gif"]


def test_an_unforeseen_save_replaces_the_shown_animation(render):
    assert render(f"{FIVE_FRAMES}plt.show()\n[ani][0].save('a.gif')").names == ["a.gif"]


@pytest.mark.parametrize(
    ("options", "loop", "duration_ms"), [("repeat=False", None, 300), ("repeat_delay=500", 0, 800)]
)
def test_looping_is_honoured(options, loop, duration_ms, render):
    result = render(
        "fig, line = canvas()\n"
        f"ani = animation.FuncAnimation(fig, move, 3, interval=100, {options})\nplt.show()"
    )
    assert result.assets["scene.gif"].duration_ms == duration_ms
    with Image.open(result.folder / "scene.gif") as image:
        assert image.info.get("loop") == loop


@pytest.mark.parametrize(
    ("frames", "length", "note"),
    [
        ("None", 4, "can never end"),
        ("itertools.cycle([1, 2])", 4, "can never end"),
        ("forever", 4, "can never end"),
        ("forever(), repeat=False", 4, "can never end"),
        ("until(7)", 6, None),
        ("12", 12, None),
    ],
)
def test_only_endless_animations_are_cut_short(frames, length, note, render, monkeypatch):
    monkeypatch.setattr(loops, "ENDLESS_FRAMES", 4)
    monkeypatch.setattr(loops, "OPEN_ENDED_FRAMES", 9)
    result = render(f"""
        import itertools
        def forever():
            while True:
                yield 1
        def until(end):
            for i in itertools.count(1):
                if i == end:
                    return
                yield i
        fig, line = canvas()
        ani = animation.FuncAnimation(fig, move, {frames})
        plt.show()
    """)
    assert result.assets["scene.gif"].frames_drawn == length
    assert [note in said and f"{length} frames" in said for said in result.notes] == [True] * bool(
        note
    )


def test_an_animation_that_might_have_ended_is_an_error_at_its_limit(render, monkeypatch):
    monkeypatch.setattr(loops, "OPEN_ENDED_FRAMES", 9)
    script = "fig, line = canvas()\nani = animation.FuncAnimation(fig, move, iter(range({})))"
    assert render(script.format(9)).assets["scene.gif"].frames_drawn == 9
    with pytest.raises(FigmakeError, match="had not ended after 9 frames"):
        render(script.format(10))


def test_an_endless_grab_frame_loop_ends(render):
    result = render(
        """
        fig, line = canvas()
        writer = animation.FFMpegWriter()
        writer.setup(fig, "a.gif")
        while True:
            writer.grab_frame()
        """,
        max_frames=3,
    )
    assert result.assets["a.gif"].frames_drawn == 3


@pytest.mark.parametrize("frames, dpi", [(10**7, 50), (3, 10**5)])
def test_sizes_past_the_limits_are_refused_before_any_update(frames, dpi, render):
    with pytest.raises(FigmakeError, match="limit"):
        render(
            f"ani = animation.FuncAnimation(plt.figure(), lambda i: 1 / 0, {frames})\n"
            f"ani.save('a.gif', dpi={dpi})"
        )


@pytest.mark.parametrize("redraw", ["plt.draw()", "fig.canvas.draw()", "fig.canvas.draw_idle()"])
@pytest.mark.parametrize(
    "loop",
    [
        "animation.FuncAnimation(fig, update, 4).save('a.gif', 'pillow')",
        "for i in range(4): update(i); plt.pause(0.001)",
    ],
)
def test_each_draw_that_the_script_asks_for_is_made(redraw, loop, render, stock, capsys):
    script = f"""
        fig, line = canvas()
        dots = line.axes.scatter([0], [0], c=[0], vmin=0, vmax=3)
        def update(i):
            dots.set_array([i]); {redraw}; print(dots.get_facecolor())
        {loop}
    """
    stock(script)
    expected = capsys.readouterr().out
    render(script)
    assert capsys.readouterr().out == expected


def test_the_script_can_read_the_canvas_and_measure_text(render, stock, capsys):
    script = """
        fig, line = canvas()
        def update(i):
            move(i)
            legend = fig.gca().legend([line], ["x" * i])
            title = fig.gca().set_title("y" * i)
            plt.draw() if i % 2 else fig.canvas.draw()
            print(legend.get_window_extent(), title.get_window_extent())
            if i > 1:
                print(np.asarray(fig.canvas.buffer_rgba()).sum())
        animation.FuncAnimation(fig, update, 6).save("a.gif", "pillow")
    """
    stock(script)
    expected = capsys.readouterr().out
    render(script)
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize(
    "extra", ["", "line.set_animated(i > 3)", "plt.close(); fig, line = canvas()"]
)
def test_a_loop_that_reads_the_canvas_gets_matplotlibs_pixels(extra, render, stock, capsys):
    script = f"""
        plt.rcParams.update({{"savefig.dpi": 30, "savefig.facecolor": "red"}})
        fig, line = canvas()
        for i in range(6):
            {extra}
            move(i)
            fig.canvas.draw()
            move(0)
            print(hash(bytes(fig.canvas.buffer_rgba())))
        plt.savefig("a.png")
    """
    stock(script)
    expected = capsys.readouterr().out
    render(script)
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize("frame", [-1, -2, 0, 3])
def test_the_poster_is_the_chosen_frame(frame, render):
    result = render(
        FIVE_FRAMES + "plt.show()",
        formats=("frames", "poster", "svg"),
        poster_frame=frame,
        retina=True,
    )
    np.testing.assert_array_equal(result.pixels("scene.poster.png"), result.frames()[frame])
    still = render(
        f"fig, line = canvas(); move({frame % 5}); plt.show()", formats=("png", "svg"), retina=True
    )
    assert result.assets["scene.poster.svg"].sha256 == still.assets["scene.svg"].sha256
    np.testing.assert_array_equal(
        result.pixels("scene.poster@2x.png"), still.pixels("scene@2x.png")
    )


def test_a_vector_poster_keeps_the_layout_held(render):
    script = """
        fig, line = canvas()
        fig.set_layout_engine("constrained")
        line.axes.set_title("title")
        for i in range(6):
            move(i)
            line.axes.set_title("title", size=12 - i)
            plt.pause(0.1)
    """
    frames = render(script, formats=("frames",), max_frames=4).frames()
    for index in (2, -1):
        result = render(
            script, formats=("frames", "poster", "pdf"), poster_frame=index, max_frames=4
        )
        np.testing.assert_array_equal(result.frames(), frames)
        np.testing.assert_array_equal(result.pixels("scene.poster.png"), frames[index])


def test_a_poster_past_the_end_is_refused(render):
    with pytest.raises(FigmakeError, match="frames 0 to 4"):
        render(FIVE_FRAMES + "plt.show()", formats=("poster",), poster_frame=5)
