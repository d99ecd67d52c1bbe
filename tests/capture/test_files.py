"""Where saved files go, what they are called, and what the script sees of them."""

import os
import re

import numpy as np
import pytest

from figmake.errors import FigmakeError

SERIES = "fig, line = canvas()\nfor i in range(11): move(i); plt.savefig(f'steps/f{i}.png')\n"
THEME = {"background": "#111111", "ink": "#eeeeee"}


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_only_figures_that_are_saved_where_nothing_stood_move(render, home):
    (home / "old.png").write_text("an earlier one")
    result = render("""
        from pathlib import Path
        fig, line = canvas()
        os.makedirs("made/deep")
        plt.savefig("made/deep/a.png")
        plt.savefig(Path("../missing/b.svg"))
        plt.savefig("old.png")
        plt.imsave("made/c.png", np.eye(3))
        Image.new("RGB", (4, 4)).save("missing/d.jpg")
        with open("e.pdf", "wb") as file:
            fig.savefig(file, format="pdf")
        animation.FuncAnimation(fig, move, 2).save("absent/f.gif")
        plt.savefig("g.png")
        os.symlink("g.png", "latest")
    """)
    assert result.names == tree(result.folder)
    assert result.names == [
        "a.png",
        "b.svg",
        "c.png",
        "d.jpg",
        "e.pdf",
        "f.gif",
        "g.png",
        "old.png",
    ]
    assert tree(home) == [
        *("e.pdf", "g.png", "latest", "made", "made/c.png", "made/deep"),
        *("missing", "missing/d.jpg", "old.png", "scene.py"),
    ]
    assert (home / "old.png").read_bytes() == (result.folder / "old.png").read_bytes()
    assert not (home.parent / "missing").exists()


@pytest.mark.parametrize("clear", ["shutil.rmtree('old')", "os.system('rm -r old')"])
def test_a_figure_stays_where_one_stood_before_its_folder_was_cleared(clear, render, home):
    (home / "old").mkdir(), (home / "old/a.png").write_text("an earlier one")
    render(f"import shutil; {clear}; canvas(); plt.savefig('old/a.png'); plt.savefig('old/b.png')")
    assert tree(home) == ["old", "old/a.png", "scene.py"]


def test_a_figure_that_the_script_edits_is_collected_as_edited(render, home):
    script = "canvas(); plt.savefig('a.png'); Image.open('a.png').resize((7, 5)).save('a.png')"
    result = render(script, retina=True)
    assert (result.names, result.pixels("a.png").shape) == (["a.png"], (5, 7, 4))
    assert (home / "a.png").exists()


def test_a_figure_keeps_its_variants_when_it_is_renamed(render):
    script = "canvas(); plt.savefig('part', format='png'); os.replace('part', 'a.png')"
    assert render(script, retina=True).names == ["a.png", "a@2x.png"]


def test_the_images_that_an_svg_links_to_go_with_it(render):
    script = "plt.rc('svg', image_inline=False); plt.imshow(np.eye(2)); plt.savefig('out/a.svg')"
    result = render(script, theme="dark", colors=THEME)
    (link,) = re.findall(r'href="([^"#]+)"', (result.folder / "a.dark.svg").read_text())
    assert result.names == ["a.dark.svg", link]


def test_pictures_that_a_thread_writes_during_an_animation_are_all_collected(render):
    result = render("""
        import threading, time
        def write():
            for n in range(60):
                Image.new("L", (1, 1), n).save(f"{'a' * (n + 1)}.png"); time.sleep(0.003)
        fig, line = canvas()
        (thread := threading.Thread(target=write)).start()
        animation.FuncAnimation(fig, move, 5).save("b.gif")
        thread.join()
    """)
    assert len(result.names) == 61


def test_data_in_a_picture_format_is_not_converted(render):
    script = "Image.fromarray(np.full((2, 2), 1e-3, 'float32')).save('field.tif')"
    assert render(script, formats=("png",)).names == ["field.tif"]


def test_without_a_folder_files_go_where_the_script_says(render, home):
    result = render(
        "canvas(); plt.savefig('x/y/a.png'); canvas(); plt.show()", in_place=True, formats=("svg",)
    )
    assert result.names == ["scene.svg", "x/y/a.png", "x/y/a.svg"]
    assert tree(home) == ["scene.py", "scene.svg", "x", "x/y", "x/y/a.png", "x/y/a.svg"]


@pytest.mark.parametrize("in_place", [False, True])
def test_the_script_sees_its_files(in_place, render):
    result = render(
        """
        import glob, shutil
        from pathlib import Path
        canvas()
        for name in "abcd":
            plt.savefig(f"out/deep/{name}.png")
        deep = Path("out/deep")
        assert os.path.isdir("out") and (deep / "a.png").is_file() and not (deep / "z.png").exists()
        assert Image.open("out/deep/a.png").size == (60, 40) and plt.imread("out/deep/a.png").any()
        assert os.path.getsize(deep / "a.png") == len((deep / "a.png").read_bytes()) > 0
        assert "out" in os.listdir() and os.listdir("out") == ["deep"]
        assert len(glob.glob("out/*/*.png")) == len(list(Path().rglob("*.png"))) == 4
        assert [len(files) for _, _, files in os.walk("out")] == [0, 4]
        os.remove("out/deep/b.png")
        (deep / "c.png").rename(deep / "renamed.png")
        shutil.move("out/deep/d.png", "out")
        shutil.copy2("out/d.png", "copy.png")
        os.rename("out/deep", "out/shallow")
        assert sorted(os.listdir("out/shallow")) == ["a.png", "renamed.png"]
        plt.savefig("gone/e.png")
        shutil.rmtree("gone")
        assert not os.path.exists("gone")
        """,
        in_place=in_place,
    )
    assert sorted(asset.picture for asset in result.assets.values()) == [
        "a",
        "copy",
        "d",
        "renamed",
    ]
    assert all((result.folder / name).is_file() for name in result.names)


def test_temporary_files_are_no_pictures(render):
    result = render("""
        import tempfile
        fig, line = canvas()
        with tempfile.NamedTemporaryFile(suffix=".png") as file:
            plt.savefig(file.name)
            assert file.read(4) == b"\\x89PNG"
        with tempfile.TemporaryDirectory() as folder:
            for i in range(3):
                move(i)
                plt.savefig(f"{folder}/{i}.png")
            first, *rest = (Image.open(f"{folder}/{name}") for name in sorted(os.listdir(folder)))
            first.save("own.gif", save_all=True, append_images=rest, duration=100)
    """)
    assert result.names == ["own.gif"]
    assert (result.assets["own.gif"].role, result.assets["own.gif"].duration_ms) == (
        "animation",
        300,
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("in_place", [False, True])
def test_workers_that_the_script_forks_can_save(in_place, render):
    result = render(
        """
        import multiprocessing
        fig, line = canvas()
        def save(i):
            move(i)
            plt.savefig(f"steps/f{i}.png")
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map(save, range(11), 1)
        assert len(os.listdir("steps")) == 11
        """,
        formats=("frames",),
        in_place=in_place,
    )
    np.testing.assert_array_equal(result.frames(), render(SERIES, formats=("frames",)).frames())


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_a_program_that_the_script_runs_finds_the_files_and_adds_its_own(render, home):
    result = render(f"""{SERIES}
import subprocess
assert os.system("rm steps/f1.png && cat steps/*.png > all.bin") == 0
subprocess.check_call(["cp", "f2.png", "../my copy.png"], cwd="steps")
""")
    copy = result.assets.pop("my copy.png")
    assert copy.sha256 == result.assets["f2.png"].sha256
    assert (home / "all.bin").stat().st_size == sum(asset.bytes for asset in result.assets.values())
    assert tree(home) == ["all.bin", "my copy.png", "scene.py"]


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(render, home):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    render("canvas(); plt.savefig('pipe', format='png'); plt.savefig('a.png')", in_place=True)
    assert os.read(reader, 10**5) == (home / "a.png").read_bytes()
    os.close(reader)


def test_pictures_of_other_libraries_are_converted(render):
    result = render(
        """
        first, *rest = (Image.new("RGB", (8, 8), color) for color in ("red", "blue", "black"))
        first.save("a.gif", save_all=True, append_images=rest, duration=100)
        first.save("b.bmp")
        """,
        formats=("png", "frames", "poster"),
    )
    assert [frame[0, 0].tolist() for frame in result.frames("a")] == [
        [255, 0, 0, 255],
        [0, 0, 255, 255],
        [0, 0, 0, 255],
    ]
    assert result.pixels("b.png")[0, 0].tolist() == [255, 0, 0, 255]
    assert result.pixels("a.poster.png")[0, 0].tolist() == [0, 0, 0, 255]


@pytest.mark.parametrize("name", ["a b", "{x}", "v1.2.final", "déjà vu", "100%d", "-x", "[a]*"])
def test_any_name_is_kept(name, render):
    result = render(
        f"fig, line = canvas(); plt.savefig({name!r} + '.png')\n"
        f"animation.FuncAnimation(fig, move, 2).save({name!r} + '.gif')",
        formats=("svg", "gif", "frames"),
    )
    assert result.names == [f"{name}.gif", f"{name}.svg", f"{name}/0000.png", f"{name}/0001.png"]


def test_namesakes_in_different_folders_are_both_kept(render):
    result = render("""
        fig, line = canvas()
        for i, path in enumerate(["a.png", "one/a.png", "two/a.png", "other/two/a.png"]):
            move(i)
            plt.savefig(path)
        plt.savefig("a.pdf")
    """)
    assert result.names == ["a.pdf", "a.png", "one-a.png", "two-a-2.png", "two-a.png"]
    assert len({asset.sha256 for asset in result.assets.values()}) == 5


def test_formats_apply_as_far_as_they_fit(render):
    script = """
        fig, line = canvas()
        plt.savefig("a.eps")
        ani = animation.FuncAnimation(fig, move, 2)
        plt.show()
    """
    assert render(script).names == ["a.eps", "scene.gif"]
    assert render(script, formats=("webp",)).names == ["a.webp", "scene.webp"]
    assert render(script, formats=("png", "pdf", "poster"), retina=True).names == [
        *("a.pdf", "a.png", "a@2x.png"),
        *("scene.gif", "scene.poster.pdf", "scene.poster.png", "scene.poster@2x.png"),
    ]


@pytest.mark.parametrize("layout", ["none", "constrained", "tight"])
@pytest.mark.parametrize("options", ["", "bbox_inches='tight'", "dpi=70, transparent=True"])
def test_numbered_stills_stay_stills_with_the_pixels_of_savefig(
    layout, options, render, stock, home
):
    script = f"""
        import io
        fig, line = canvas()
        fig.set_layout_engine({layout!r})
        for i in range(4):
            move(i)
            line.axes.set_ylabel("y", fontsize=4 + i)
            if i == 3:
                fig.set_size_inches(1, 1)
            fig.savefig(f"f{{i}}.png", {options})
    """
    result = render(script)
    stock(script)
    assert result.names == ["f0.png", "f1.png", "f2.png", "f3.png"]
    for name in result.names:
        np.testing.assert_array_equal(result.pixels(name), result.pixels(home / name))


def test_numbered_stills_become_an_animation_on_request(render):
    stills = render(SERIES)
    result = render(
        SERIES + "plt.savefig('fig1.png'); plt.savefig('fig2.png')", formats=("frames", "gif")
    )
    np.testing.assert_array_equal(result.frames(), [stills.pixels(f"f{i}.png") for i in range(11)])
    assert [name for name in result.names if "/" not in name] == [
        "fig1.png",
        "fig2.png",
        "scene.gif",
    ]


def test_stills_of_an_animation_do_not_make_a_second_one(render):
    script = """
        fig, line = canvas()
        ani = animation.FuncAnimation(fig, lambda i: plt.savefig(f"{i}.png"), 3)
        plt.show()
    """
    assert render(script, formats=("gif",)).names == ["0.png", "1.png", "2.png", "scene.gif"]


def test_an_endless_series_is_stopped(render):
    script = "import itertools; canvas()\nfor i in itertools.count(): plt.savefig(f'{i}.png')"
    assert render(script, max_frames=3).names == ["0.png", "1.png", "2.png"]


def test_stills_outside_a_series_stay_whole_when_an_animation_is_asked_for(render):
    script = "fig, line = canvas()\nfor name in 'abcd': move(ord(name)); plt.savefig(name)"
    plain, result = render(script), render(script, formats=("gif",))
    assert result.assets == plain.assets


def test_a_theme_colours_and_names_the_files(render):
    result = render("canvas(); plt.show()", theme="dark", colors=THEME, retina=True)
    assert result.names == ["scene.dark.png", "scene.dark@2x.png"]
    assert result.pixels("scene.dark.png")[0, 0].tolist() == [17, 17, 17, 255]
    twin = result.assets["scene.dark@2x.png"]
    assert (twin.picture, twin.theme, twin.scale, twin.width) == ("scene", "dark", 2, 120)


@pytest.mark.parametrize("animate", ["", "ani = animation.FuncAnimation(fig, move, 3)"])
def test_vanishing_ink_is_an_error_and_cut_off_text_a_problem(animate, render):
    script = f"""
        fig, line = canvas()
        move(3)
        line.set(color="black", label="trail")
        fig.text(0.9, 0.5, "too long")
        {animate}
        plt.show()
    """
    with pytest.raises(FigmakeError, match=r"(?s)dark theme.*trail"):
        render(script, theme="dark", colors=THEME)
    (asset,) = render(script).assets.values()
    assert ["too long" in problem for problem in asset.problems] == [True]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_failure_leaves_no_partial_file(in_place, render, home):
    (home / "a.gif").write_text("the last good one")
    with pytest.raises(ZeroDivisionError):
        render(
            "animation.FuncAnimation(plt.figure(), lambda i: 1 / (3 - i), 5).save('a.gif')",
            in_place=in_place,
        )
    assert tree(home) == ["a.gif", "scene.py"]
    assert (home / "a.gif").read_text() == "the last good one"
