"""Some artists come to rest only in a second draw, which matplotlib often makes unasked."""

import numpy as np
import pytest
from matplotlib.animation import FuncAnimation, PillowWriter
from matplotlib.offsetbox import AnnotationBbox, TextArea
from PIL import Image

from figmake.capture.writer import FigmakeWriter
from support.twins import assert_exact, new_figure, saved_pixels


def table_that_shrinks_its_text(axes):
    table = axes.table([["a", "b"]], rowLabels=["row"], loc="center")
    return lambda: table[0, 0].get_text().set_text("long" * 8)


def box_that_follows_a_later_artist(axes):
    text = axes.text(0.5, 0.5, "text", zorder=9, bbox={})
    axes.add_artist(AnnotationBbox(TextArea("box"), (1, 1), xycoords=text.get_bbox_patch()))
    return lambda: text.set_x(0.7)


def title_over_a_secondary_axis(axes):
    axes.set(title="title", xlim=(1, 9000), position=(0.2, 0.2, 0.6, 0.5))
    axes.secondary_xaxis("top", functions=(lambda x: x * 5, lambda x: x / 5))
    return lambda: axes.set_xscale("log")


pytestmark = pytest.mark.parametrize(
    "build",
    [table_that_shrinks_its_text, box_that_follows_a_later_artist, title_over_a_secondary_axis],
)


@pytest.mark.parametrize("tight", [False, True])
def test_savefig_draws_twice_only_after_a_layout(build, tight):
    def animation(figure):
        axes = figure.add_subplot()
        if tight:
            figure.tight_layout()
        change = build(axes)
        yield "building"
        change()
        yield "the change"

    assert assert_exact(animation) == 1


def test_saving_an_animation_draws_twice(build, tmp_path):
    class Stock(PillowWriter):
        def grab_frame(self, **options):
            expected.append(saved_pixels(self.fig, **options))

        def finish(self):
            pass

    def save(writer):
        figure = new_figure()
        steps = [lambda: None, build(figure.add_subplot())]
        animation = FuncAnimation(figure, lambda step: step(), steps)
        animation.save(tmp_path / "frames", writer=writer)

    expected = []
    save(Stock())
    save(FigmakeWriter(verify=True))
    files = sorted((tmp_path / "frames").glob("*.png"))
    assert np.array_equal([Image.open(file).convert("RGBA") for file in files], expected)
