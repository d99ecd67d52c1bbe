"""Frames stay exact whatever is changed between them. FIGMAKE_SEEDS=500 tries more."""

import os

import numpy as np
import pytest
from matplotlib import patches, patheffects, ticker
from matplotlib.collections import Collection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.text import Text

from support.twins import assert_exact

COLOURS = ["red", "C2", "black", (0.1, 0.4, 0.9, 0.5), "white"]
WORDS = ["", "a", "Wg 12", "two\nlines", "$x^2$"]
SETTINGS = {
    object: {
        "visible": [True, True, False],
        "alpha": [None, 0.4],
        "zorder": [0, 1.7, 5],
        "clip_on": [True, False],
        "snap": [None, True, False],
    },
    Line2D: {
        "color": COLOURS,
        "linewidth": [0.5, 2, 9],
        "linestyle": ["-", "--", "none"],
        "marker": ["o", "s", "", "*"],
        "markersize": [3, 14],
        "fillstyle": ["full", "left"],
        "drawstyle": ["default", "steps"],
        "solid_joinstyle": ["miter", "round"],
        "antialiased": [True, False],
        "path_effects": [[], [patheffects.withStroke(linewidth=4)]],
    },
    Text: {
        "text": WORDS,
        "color": COLOURS,
        "fontsize": [6, 13],
        "fontweight": ["bold", "normal"],
        "rotation": [0, 90, 31],
        "horizontalalignment": ["left", "center"],
        "verticalalignment": ["top", "baseline"],
        "bbox": [None, {"boxstyle": "round"}],
    },
    patches.Patch: {
        "facecolor": COLOURS,
        "edgecolor": COLOURS,
        "linewidth": [0, 1, 6],
        "hatch": [None, "x"],
    },
    Collection: {"linewidth": [0.5, 3], "edgecolor": COLOURS, "cmap": ["magma", "viridis"]},
    AxesImage: {
        "cmap": ["magma", "viridis"],
        "interpolation": ["nearest", "bilinear"],
        "interpolation_stage": ["data", "rgba"],
        "clim": [(0, 1), (0.2, 0.6)],
    },
}


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def add_artist(rng, axes):
    x, y = rng.uniform(0.1, 1, (2, 5))
    if axes.name == "3d":
        pick(rng, [axes.plot, axes.scatter])(x, y, x * y)
        return
    ways = [
        lambda: axes.plot(x, y, label="line"),
        lambda: axes.scatter(x, y, s=99 * x, c=y),
        lambda: axes.bar(x[:2], y[:2], width=0.1),
        lambda: axes.fill_between(np.sort(x), y),
        lambda: axes.text(x[0], y[0], pick(rng, WORDS)),
        lambda: axes.annotate("note", (x[0], y[0]), (x[1], y[1]), arrowprops={"width": 1}),
        lambda: axes.add_patch(patches.Circle((x[0], y[0]), 0.2)),
        lambda: axes.pcolormesh(np.sort(x), np.sort(y), np.outer(x, y)[1:, 1:]),
        lambda: axes.legend(axes.plot(x, y), ["entry"], loc=pick(rng, ["best", "lower left"])),
    ]
    if axes.name == "rectilinear":
        ways.append(lambda: axes.imshow(np.outer(x, y), extent=(0.1, 1, 0.1, 1), aspect="auto"))
    pick(rng, ways)()


def restyle(rng, axes):
    """Any artist at all: a tick's grid line, the frame of a legend, a spine."""
    shown = axes.findobj(lambda artist: artist.get_visible() or rng.random() < 0.1)
    artist = pick(rng, pick(rng, [shown, axes.get_children()]))
    settings = [
        item for kind in SETTINGS if isinstance(artist, kind) for item in SETTINGS[kind].items()
    ]
    name, values = pick(rng, settings)
    artist.set(**{name: pick(rng, values)})


def restyle_a_tick(rng, axes):
    """One that the last draw left behind, which must share nothing with its neighbours."""
    tick = pick(rng, pick(rng, [axes.xaxis, axes.yaxis]).majorTicks)
    tick.label1.set(fontsize=5, color="red")
    tick.tick1line.set(markersize=12, fillstyle="left")
    tick.gridline.set(visible=True, linestyle=":")


def move_data(rng, axes):
    if not axes._children or axes.name == "3d":
        return
    artist = pick(rng, axes._children)
    if isinstance(artist, Line2D):
        pick(rng, [lambda y: artist.set_ydata(y * 0.9), lambda y: y.__imul__(0.9)])(
            artist.get_ydata(orig=rng.random() < 0.5)
        )
    elif isinstance(artist, Text):
        artist.set_position(rng.uniform(0.1, 1, 2))
    elif getattr(artist, "get_array", lambda: None)() is not None:
        artist.get_array()[0] *= 0.5
    else:
        artist.remove()


def change_axis(rng, axes):
    name = pick(rng, "xy")
    axis = getattr(axes, f"{name}axis")
    ways = [
        lambda: axes.set(**{f"{name}lim": (0.05, pick(rng, [1, 1.07, 3]))}),
        lambda: axes.set(**{f"{name}label": pick(rng, WORDS)}),
        lambda: axes.set_title(pick(rng, WORDS), loc=pick(rng, ["left", "center"])),
        lambda: axis.set_major_locator(ticker.MaxNLocator(rng.integers(2, 6))),
        lambda: axis.set_major_formatter(pick(rng, ["{x:.2f}", ticker.EngFormatter()])),
        lambda: axis.set_ticks([0.2, 0.5], [pick(rng, WORDS), "b"]),
        lambda: axis.set_tick_params(length=rng.integers(8), labelsize=rng.integers(6, 12)),
        lambda: axes.grid(rng.random() < 0.7),
        lambda: axes.set_position([*rng.uniform(0.1, 0.3, 2), 0.6, 0.55]),
        axes.autoscale,
        axes.clear,
    ]
    if axes.name == "rectilinear":
        ways += [
            lambda: axes.set(
                **{f"{name}lim": (0.05, 1.5), f"{name}scale": pick(rng, ["log", "linear"])}
            ),
            lambda: axes.set_ylim(1e5, 1e5 + 1),
            lambda: axes.spines[pick(rng, ["left", "bottom"])].set_position(
                ("outward", rng.integers(9))
            ),
            lambda: axis.set_label_position({"x": "top", "y": "right"}[name]),
            axes.xaxis.tick_top,
            axes.minorticks_on,
        ]
    elif axes.name == "3d":
        ways += [lambda: axes.view_init(*rng.uniform(0, 90, 2))] * 3
    else:
        ways += [lambda: axes.set_theta_offset(rng.random()), lambda: axes.set_rorigin(-1)]
    pick(rng, ways)()


SEEDS = range(int(os.environ.get("FIGMAKE_SEEDS", 24)))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes(seed):
    def animation(figure):
        rng = np.random.default_rng(seed)
        first = figure.add_subplot(projection=[None, None, "polar", None, "3d", None][seed % 6])
        every = [first, *([first.twinx()] if seed % 6 == 1 else [])]
        for _ in range(3):
            add_artist(rng, first)
        for _ in range(12):
            changes = [add_artist, restyle, restyle, move_data, change_axis, change_axis]
            change = pick(rng, changes)
            change(rng, pick(rng, every))
            yield from [change.__name__] * rng.integers(4)

    assert_exact(animation)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes_in_a_loop_that_clears(seed):
    def animation(figure):
        rng = np.random.default_rng(seed)
        axes = figure.add_subplot(projection="polar" if seed % 8 == 7 else None)
        reach = 1
        for _ in range(10):
            if rng.random() < 0.8 and seed % 3:
                axes.clear()
            elif rng.random() < 0.8:
                figure.clear()
                axes = figure.add_subplot()
            reach = pick(rng, [reach, reach, rng.uniform(0.5, 30)])
            axes.plot([0, reach], [0, 1], label="line")
            axes.grid(seed % 2)
            for _ in range(pick(rng, [0, 0, 1, 3])):
                pick(rng, [add_artist, restyle, change_axis])(rng, axes)
            yield "replotted"
            if rng.random() < 0.3:
                pick(rng, [restyle_a_tick, restyle, change_axis])(rng, axes)
                yield "changed after the draw"

    assert_exact(animation)
