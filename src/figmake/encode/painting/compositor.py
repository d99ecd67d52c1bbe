"""What the viewer shows, and the layers that change it.

A pixel that did not change keeps the colour that it has on the screen, so it cannot flicker.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from figmake.encode.pacing import Frame
from figmake.encode.painting.dither import banding, dither
from figmake.encode.painting.palette import NORMAL, Indices, Palette, Quality
from figmake.encode.pixels import OPAQUE, Box, Colors, Mask, bounds, crop, over_white, union

FAINTEST = 32 << 24  # with less alpha, a painted pixel is transparent; with more, it is opaque
_VISIBLE_BANDING = 24


@dataclass(frozen=True)
class Layer:
    box: Box
    drawn: Mask  # the pixels that must be drawn; the others may as well be transparent
    indices: Indices
    palette: Colors
    ticks: int

    def covering(self, box: Box) -> Self:
        """This layer with transparent margins, so that it reaches over the box too."""
        left, top, right, bottom = self.box
        box = union(box, self.box)
        margins = (top - box[1], box[3] - bottom), (left - box[0], box[2] - right)
        return replace(
            self, box=box, drawn=np.pad(self.drawn, margins), indices=np.pad(self.indices, margins)
        )


class Compositor:
    def __init__(self, like: Colors) -> None:
        self.shown = np.zeros_like(like)  # 0 where transparent
        self.palette = Palette()
        self.dithered = False  # whether the last layer had to be

    def paint(self, frame: Frame, quality: Quality = NORMAL, erased: Box | None = None) -> Layer:
        """The layer that shows the frame, once the box `erased` has turned transparent."""
        box = union(frame.box, erased)
        wanted, changed = crop(frame.picture, box), frame.changed(box)
        after = crop(self.shown, box).copy()
        kept: Colors = np.empty(0, np.uint32)
        if erased:
            crop(self.shown, erased)[:] = 0
            redrawn = (after != crop(self.shown, box)) & ~changed
            kept = np.unique(after[redrawn])
            wanted, changed = np.where(redrawn, after, wanted), changed | redrawn
        if wanted.min() < OPAQUE:
            visible = wanted >= FAINTEST
            wanted, changed, after = over_white(wanted), changed & visible, after * visible
        if len(places := np.flatnonzero(changed)):  # several times as fast as indexing by the mask
            flat = _flat_colors(frame.picture, box)
            after.put(places, self.palette.match(wanted.take(places), flat, kept, quality))
            self.dithered = self._would_band(wanted, after, changed, quality)
            if self.dithered:
                dither(wanted, after, changed, box, self.palette.colors)
        drawn = after != crop(self.shown, box)
        crop(self.shown, box)[:] = after
        return self._trimmed_layer(box, drawn, frame.ticks)

    def _would_band(self, wanted: Colors, matched: Colors, changed: Mask, quality: Quality) -> bool:
        if len(self.palette.colors) < quality.size:
            return False
        # Easier to keep than to start, so that a borderline picture does not switch to and fro.
        return banding(wanted, matched, changed) > _VISIBLE_BANDING / (2 if self.dithered else 1)

    def _trimmed_layer(self, box: Box, drawn: Mask, ticks: int) -> Layer:
        left, top, right, bottom = inner = bounds(drawn) or (0, 0, 1, 1)
        box = box[0] + left, box[1] + top, box[0] + right, box[1] + bottom
        indices = self.palette.index(crop(self.shown, box))
        return Layer(box, crop(drawn, inner), indices, self.palette.colors, ticks)


def _flat_colors(picture: Colors, box: Box) -> Colors:
    """The colours that fill a square of 3 x 3 pixels in the box or overlapping it."""
    left, top, right, bottom = box
    colors = crop(picture, (max(left - 2, 0), max(top - 2, 0), right + 2, bottom + 2))
    across = colors[:, :-1] == colors[:, 1:]
    rows = across[:, :-1] & across[:, 1:]
    down = colors[:-1, :-2] == colors[1:, :-2]
    squares = rows[:-2] & rows[1:-1] & rows[2:] & down[:-1] & down[1:]
    squares[1:] &= ~squares[:-1]  # a square that overlaps another has the same colour
    squares[:, 1:] &= ~squares[:, :-1]
    return over_white(colors[:-2, :-2][squares])
