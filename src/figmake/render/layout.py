"""Hold a figure's layout still, and say when it has to be worked out again."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from figmake.render.checks.cut_off import overhangs
from figmake.render.checks.naming import FIGURE_LABELS, is_title
from figmake.render.display_list.calls import Mark, Words
from figmake.render.display_list.recorder import Recorder
from figmake.render.drawing import Drawing

_SETTLED_PIXELS = 0.1
_SPARE_PIXELS = 2
_MOST_RUNS = 12
_DIGITS = str.maketrans("123456789", "0" * 9)


class HeldLayout:
    """The positions at which a layout engine settled, and what took up room at that time."""

    def __init__(self, drawing: Drawing) -> None:
        """Run the engine until the axes stop moving."""
        figure = drawing.figure
        self._frame = _frame(figure)
        self._start = self._places = _places(figure)
        pixels = np.tile(figure.get_size_inches() * drawing.dpi, 2)
        for _ in range(_MOST_RUNS):
            drawing.lay_out()
            before, self._places = self._places, _places(figure)
            if np.abs((self._places - before) * pixels).max() < _SETTLED_PIXELS:
                break
        self._labels = {name: label.get_position() for name, label in _labels(figure).items()}
        self._needs: object = None
        self._overhangs: dict[object, float] = {}
        self._sizes = np.empty((0, 2))

    def apply(self, figure: Any) -> bool:
        """Restore the held positions of the axes and labels, also to recreated ones that match.

        Returns False if the figure no longer matches the one that was laid out.
        """
        labels, places = _labels(figure), _places(figure)
        if _frame(figure) != self._frame or labels.keys() != self._labels.keys():
            return False
        if not np.array_equal(places, self._places):
            if not np.array_equal(places, self._start):
                return False
            for axes, place in zip(figure.axes, self._places, strict=True):
                axes._set_position(Bbox.from_extents(place))
        for name, label in labels.items():  # Each call of `suptitle` moves it.
            label.set_position(self._labels[name])
        return True

    def accept(self, recording: Recorder) -> None:
        """Note the frame that was laid out, with any overhang that the engine cannot cure."""
        self._needs, self._overhangs = _needs(recording), _overhangs(recording)
        self._sizes = _sizes(recording)

    def has_room_for(self, recording: Recorder) -> bool:
        if self._needs != _needs(recording) or self._is_outgrown(_sizes(recording)):
            return False
        return all(
            pixels <= self._overhangs.get(subject, 0)
            for subject, pixels in _overhangs(recording).items()
        )

    def _is_outgrown(self, sizes: Any) -> bool:
        """Whether the number of subplots has changed, or one of several has grown.

        Axes of fixed aspect grow with their limits, and push their labels into a neighbour.
        """
        if sizes.shape != self._sizes.shape:
            return True
        return len(sizes) > 1 and bool((sizes > self._sizes + _SPARE_PIXELS).any())


def _frame(figure: Any) -> object:
    return tuple(figure.get_size_inches()), tuple(figure.subfigs)


def _places(figure: Any) -> Any:
    return np.array([axes._originalPosition.get_points().ravel() for axes in figure.axes])


def _sizes(recording: Recorder) -> Any:
    """The size in pixels of each subplot that was drawn."""
    drawn = (span.artist for span in recording.spans)
    subplots: list[Any] = [a for a in drawn if isinstance(a, Axes) and a.get_subplotspec()]
    inches = [axes.bbox.size / axes.figure.dpi for axes in subplots]
    return np.array(inches) * recording.renderer.dpi


def _labels(figure: Any) -> dict[object, Any]:
    """The title and labels of the figure and of its subfigures that the engine places."""
    own = {name: getattr(figure, name) for name in FIGURE_LABELS}
    labels: dict[object, Any] = {n: text for n, text in own.items() if text and text._autopos}
    for part in figure.subfigs:
        labels |= {(part, name): label for name, label in _labels(part).items()}
    return labels


def _overhangs(recording: Recorder) -> dict[object, float]:
    ordered = sorted(overhangs(recording), key=lambda overhang: overhang.pixels)
    return {overhang.subject: overhang.pixels for overhang in ordered}


def _needs(recording: Recorder) -> object:
    """What takes up room around the axes. Swapping one digit for another changes nothing."""
    needs: list[object] = []
    for artist, start, stop in recording.spans:
        if stop == start:
            continue
        if isinstance(artist, Axis):
            needs.append((set(_patterns(recording.marks[start:stop])), _style(artist)))
        elif isinstance(artist, Legend) and _may_be_outside(artist):
            needs.append((_patterns(recording.marks[start:stop]), artist.prop.get_size()))
        elif isinstance(artist, Text) and is_title(artist):
            needs.append((artist.get_text().count("\n"), artist.get_fontsize()))
    return tuple(needs)


def _patterns(marks: list[Mark]) -> list[str]:
    return [mark.string.translate(_DIGITS) for mark in marks if isinstance(mark, Words)]


def _style(axis: Any) -> object:
    """The sides, sizes and distances of an axis's labels. Its first tick stands for the rest."""
    tick = axis.majorTicks[0]
    labels = [t.get_visible() and (t.get_size(), t._rotation) for t in (tick.label1, tick.label2)]
    distances = tick.get_pad(), tick.get_tick_padding(), axis.labelpad
    return labels, distances, axis.label.get_size(), axis.get_label_position()


def _may_be_outside(legend: Any) -> bool:
    return legend._bbox_to_anchor is not None or not legend.isaxes
