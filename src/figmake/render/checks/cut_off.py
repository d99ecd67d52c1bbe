"""Find text whose ink runs over the edge of the picture."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axis import Axis
from matplotlib.legend import Legend

from figmake.render.checks.naming import is_tick_label, is_title, name_words, role_of_words, where
from figmake.render.display_list.calls import Area, Call, Words, glyph_area, path_area, union
from figmake.render.display_list.recorder import Recorder

_EDGES = ("left", "top", "right", "bottom")
# Fainter pixels are only the blur at the rim of a letter.
_INK = 96
_LEAST_PIXELS = 1


class Overhang(NamedTuple):
    owner: Any
    string: str
    edge: str
    pixels: float

    @property
    def subject(self) -> object:
        """A key for this overhang that lasts over frames, though its text changes or is remade."""
        return role_of_words(self.owner, self.string), where(self.owner), self.edge

    def __str__(self) -> str:
        name = name_words(self.owner, self.string)
        return f"{name} is cut off at the {self.edge} edge, by {self.pixels:.0f} px"


def overhangs(recording: Recorder) -> Iterator[Overhang]:
    width, height = recording.size
    for index, mark in enumerate(recording.marks):
        if not isinstance(mark, Words):
            continue
        if max(_beyond(mark.area, width, height)) <= 0 or _is_clipped(mark):
            continue
        areas = [area for call in mark.calls if (area := _ink(call, height))]
        owner = recording.owner(index)
        if not areas or owner is None:
            continue
        left, top, right, bottom = ink = union(areas)
        in_sight = right > 0 and bottom > 0 and left < width and top < height
        if in_sight or _must_be_seen(owner, mark):
            pixels, edge = max(zip(_beyond(ink, width, height), _EDGES, strict=True))
            if _LEAST_PIXELS <= pixels < np.inf:
                yield Overhang(owner, mark.string, edge, pixels)


def _beyond(area: Area, width: int, height: int) -> Area:
    left, top, right, bottom = area
    return -left, -top, right - width, bottom - height


def _is_clipped(words: Words) -> bool:
    return words.calls[0].pen._cliprect is not None or words.calls[0].pen.clip is not None


def _must_be_seen(owner: Any, words: Words) -> bool:
    """Whether text that lies wholly outside the picture still counts as cut off.

    Text that has scrolled away does not, nor do the tick labels of axes that fill the figure.
    """
    if isinstance(owner, Axis):
        return not is_tick_label(owner, words.string)
    return isinstance(owner, Legend) or is_title(owner)


def _ink(call: Call, height: int) -> Area | None:
    if call.pen._rgb[3] == 0 and call.method == "draw_text_image":
        return None
    if call.method == "draw_path":  # Text with a path effect, or the rule of a fraction.
        return path_area(*call.arguments[:2], height=height)
    if call.method != "draw_text_image":
        return None
    rows, columns = np.nonzero(call.arguments[0] >= _INK)
    if not rows.size:
        return None
    # The first and last ink of each row: the corners of a box would stick out when it is turned.
    ends = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(rows, append=-1))
    pixels = zip(columns[ends].tolist(), rows[ends].tolist(), strict=True)
    return union(glyph_area(call.arguments, (x, y, x + 1, y + 1)) for x, y in pixels)
