"""Real noise passes and small real changes do not, in every format, through the real encoders."""

import base64
import re
from io import BytesIO

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import style
from matplotlib.figure import Figure
from PIL import Image

from figmake.compare.pictures import difference
from figmake.encode import AnimationEncoder, write_still
from figmake.render import FrameRenderer, save_still

STILLS = ("png", "webp", "svg", "pdf")
ANIMATIONS = ("gif", "webp", "mp4")
CHANGES = {
    "point": {"shift": 0.05},  # about a pixel and a half
    "colour": {"colour": "#2f77b4"},
    "digit": {"label": "1.8"},
}


@pytest.fixture(scope="module", autouse=True)
def default_style():
    with style.context("default"):
        yield


def drawing(noise=0.0, shift=0.0, colour="#1f77b4", label="1.6", phase=0):
    """Round numbers sit on the borders between pixels and colours, where noise shows."""
    generator = np.random.default_rng(phase)

    def noisy(values):
        return values * (1 + noise * generator.standard_normal(np.shape(values)))

    figure = Figure(figsize=(3.2, 2))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(0, 10))
    axes.set_axis_off()
    x = np.linspace(0, 10, 21)
    axes.plot(noisy(x), noisy(5 + np.round(2 * np.sin(x + phase), 1)), color=colour)
    axes.scatter(noisy(np.array([1 + shift, 2, 3])), noisy(np.array([1, 2, 1.5])), 12, "C1")
    cells = noisy(np.arange(9.0).reshape(3, 3))
    axes.imshow(cells, extent=(7, 10, 0, 2.5), aspect="auto", vmin=0, vmax=8)
    axes.text(1, 9, f"t = {label}", size=8)
    return figure


def write_stills(folder, **options):
    folder.mkdir()
    figure = drawing(**options)
    for suffix in STILLS:
        save_still(figure, folder / f"x.{suffix}")
    return folder


def write_animations(folder, noise=0.0, **in_frame_five):
    folder.mkdir()
    with AnimationEncoder({suffix: folder / f"x.{suffix}" for suffix in ANIMATIONS}) as encoder:
        for frame in range(8):
            figure = drawing(noise, phase=frame, **(in_frame_five if frame == 5 else {}))
            with FrameRenderer(figure) as renderer:
                encoder.add(renderer.draw().pixels, 100)
    return folder


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    return write_stills(tmp_path_factory.mktemp("stills") / "before")


@pytest.fixture(scope="module")
def animations(tmp_path_factory):
    return write_animations(tmp_path_factory.mktemp("animations") / "before")


def differences(before, after):
    return {path.suffix: difference(path, after / path.name) for path in before.iterdir()}


def assert_only_noise(before, after):
    for path in before.iterdir():
        assert path.read_bytes() != (after / path.name).read_bytes(), "the noise had no effect"
    assert not any(differences(before, after).values())


@pytest.mark.parametrize("noise", [1e-12, 1e-9])
def test_noise_in_a_still_passes(stills, tmp_path, noise):
    assert_only_noise(stills, write_stills(tmp_path / "after", noise=noise))


@pytest.mark.parametrize("noise", [1e-12, -1e-9])
def test_noise_in_an_animation_passes(animations, tmp_path, noise):
    assert_only_noise(animations, write_animations(tmp_path / "after", noise))


@pytest.mark.parametrize("change", [*CHANGES.values(), {"colour": "#1f77b9"}])
def test_a_small_change_to_a_still_is_seen(stills, tmp_path, change):
    found = differences(stills, write_stills(tmp_path / "after", **change))
    assert len(found) == len(STILLS) and all(found.values()), found


@pytest.mark.parametrize("change", CHANGES)
def test_a_small_change_in_one_frame_is_seen_through_the_noise(animations, tmp_path, change):
    found = differences(animations, write_animations(tmp_path / "after", 1e-12, **CHANGES[change]))
    assert len(found) == len(ANIMATIONS)
    assert all("first at 0.5 s" in str(words) for words in found.values()), found


def test_the_place_of_a_change_is_named(stills, tmp_path):
    after = write_stills(tmp_path / "after", shift=0.05)
    assert re.search(r"(9|10|11)% across and (89|90)% down", differences(stills, after)[".png"])


def test_other_compression_and_metadata_pass(stills, tmp_path):
    def recompressed(content):
        file = BytesIO()
        Image.open(BytesIO(content)).convert("RGBA").save(file, "PNG", compress_level=0)
        return file.getvalue()

    (tmp_path / "x.png").write_bytes(recompressed((stills / "x.png").read_bytes()))
    Image.open(stills / "x.webp").save(tmp_path / "x.webp", lossless=True, method=0, quality=0)
    svg = re.sub(
        r'(?<=base64,)[^"]+',
        lambda found: base64.b64encode(recompressed(base64.b64decode(found[0]))).decode(),
        (stills / "x.svg").read_text().replace(mpl.__version__, "9.9"),
    )
    (tmp_path / "x.svg").write_text(svg)
    with mpl.rc_context({"pdf.compression": 0}):
        save_still(drawing(), tmp_path / "x.pdf")
    assert_only_noise(stills, tmp_path)


def test_a_digit_is_seen_in_an_svg_that_keeps_its_text(tmp_path):
    with mpl.rc_context({"svg.fonttype": "none"}):
        for label in ("1.00001", "1.00002"):
            save_still(drawing(label=label), tmp_path / f"{label}.svg")
    assert difference(*tmp_path.iterdir())


def test_opacity_counts_but_not_the_colour_of_a_clear_pixel(tmp_path):
    for name, pixel in {"clear": (0, 0, 0, 0), "red": (255, 0, 0, 1), "ink": (0, 0, 0, 90)}.items():
        write_still(np.full((4, 4, 4), pixel, np.uint8), tmp_path / f"{name}.png")
    assert not difference(tmp_path / "clear.png", tmp_path / "red.png")
    assert difference(tmp_path / "clear.png", tmp_path / "ink.png")


@pytest.mark.parametrize("suffix", ["gif", "webp"])
def test_timing_and_looping_are_part_of_an_animation(tmp_path, suffix):
    def written(name, delays, loop=True):
        path = tmp_path / f"{name}.{suffix}"
        with AnimationEncoder({suffix: path}, loop=loop) as encoder:
            for level, delay in zip((0, 255), delays, strict=True):
                encoder.add(np.full((8, 8, 4), (level, 0, 0, 255), np.uint8), delay)
        return path

    before = written("before", (100, 300))
    assert "duration was 400 ms and is 500 ms" in difference(before, written("slow", (100, 400)))
    assert "first at 0.1 s" in difference(before, written("late", (300, 100)))
    assert "repeats" in difference(before, written("once", (100, 300), loop=False))
