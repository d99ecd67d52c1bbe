"""Sort the marks of a drawing into pieces of ink, each of which a reader is meant to see."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.legend import Legend
from matplotlib.patches import PathPatch
from matplotlib.text import Text

from figmake.render.checks.naming import name_artist, name_words
from figmake.render.display_list.calls import Call, Mark, Words, calls_in
from figmake.render.display_list.recorder import Recorder

_SHAPES = ("draw_path", "draw_markers", "draw_path_collection")


class Ink(NamedTuple):
    owner: Any
    start: int  # The place of its first mark among all marks.
    marks: list[Mark]

    @property
    def is_words(self) -> bool:
        return isinstance(self.marks[0], Words)

    @property
    def name(self) -> str:
        first = self.marks[0]
        if isinstance(first, Words):
            return name_words(self.owner, first.string)
        return name_artist(self.owner)

    @property
    def colours(self) -> frozenset[tuple[float, ...]]:
        return frozenset(colour for call in calls_in(self.marks) for colour in _colours(call))

    @property
    def filling(self) -> Any:
        """The red, green and blue inside a single filled shape, or None for any other ink."""
        first = self.marks[0]
        face = _face(first) if isinstance(first, Call) and first.method == "draw_path" else None
        return None if face is None else np.array(face[:3])

    def is_halo(self, marks: list[Mark]) -> bool:
        """Whether the same shape is drawn again on top, in another colour."""
        first = self.marks[0]
        return isinstance(first, Call) and any(
            isinstance(later, Call)
            and later.method == first.method
            and set(_colours(later)) != set(_colours(first))
            and np.array_equal(_points(later), _points(first), equal_nan=True)
            for later in marks[self.start + len(self.marks) :]
        )


def inks(recording: Recorder) -> Iterator[Ink]:
    """Yield one `Ink` for each text and one for the rest of each artist.

    Images and backgrounds, such as a grid or the box of a legend, are left out.
    """
    for owner, indices in recording.by_artist():
        rest = []
        for index in indices:
            mark = recording.marks[index]
            if isinstance(mark, Words):
                yield Ink(owner, index, [mark])
            elif _is_ink(owner, mark):
                rest.append(index)
        if rest:
            yield Ink(owner, rest[0], [recording.marks[index] for index in rest])


def covers_an_area(mark: Mark) -> bool:
    """Whether it is a filled shape or an image, rather than text, a line or markers."""
    if isinstance(mark, Words) or mark.method == "draw_markers":
        return False
    return mark.method not in _SHAPES or _face(mark) is not None


def _is_ink(owner: Any, call: Call) -> bool:
    if isinstance(owner, Axis):  # Its tick marks are ink, and its grid is ground.
        return call.method == "draw_markers"
    if isinstance(owner, PathPatch) and hasattr(owner.axes, "_colorbar"):
        return False  # The pointed end of a colour bar is part of its image.
    if isinstance(owner, Text):  # An annotation's arrow is ink, and its box is ground.
        return getattr(owner, "arrow_patch", None) is not None
    return call.method in _SHAPES and not isinstance(owner, Axes | SubFigure | Legend)


def _face(call: Call) -> Any:
    if call.method == "draw_path_collection":
        return next(iter(call.arguments[5]), None)
    position = {"draw_path": 2, "draw_markers": 4}.get(call.method, len(call.arguments))
    return next(iter(call.arguments[position:]), None)


def _colours(call: Call) -> Iterator[tuple[float, ...]]:
    """The main colours of a call, coarsely, so that a fade brings few new ones."""
    edge = call.pen._rgb if call.pen._linewidth else None
    if call.method == "draw_path_collection":
        edge = next(iter(call.arguments[6]), None)
    for colour in (edge, _face(call)):
        if colour is not None and (len(colour) == 3 or colour[3]):
            yield tuple(round(16 * float(part)) / 16 for part in colour[:3])


def _points(call: Call) -> Any:
    if call.method == "draw_path_collection":
        return np.concatenate([call.arguments[3], *(path.vertices for path in call.arguments[1])])
    path, matrix = call.arguments[2:4] if call.method == "draw_markers" else call.arguments[:2]
    return path.vertices @ matrix[:2, :2].T + matrix[:2, 2]
