"""Whether two pictures differ by more than rounding.

Data that differ in their last bits change the smoothing of an edge by 1 or 2 levels of 255, and a
value on the border between two entries of a colour map flips its whole cell by up to 4. A lossy
encoder magnifies both, since one such pixel changes all its later choices. Its errors are
scattered, and stay well below the contrast around them, while a real change does neither.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from figmake.encode import Pixels

Levels = NDArray[np.int16]

NOISE_LEVELS = 4


class Grain(NamedTuple):
    """How far two encodings of nearly equal frames may differ, by four measures."""

    pixel: float  # any one pixel, in levels
    patch: float  # the mean of any 4 x 4 pixels: a point that moved
    mark: float  # brightness, as a share of the contrast nearby: a faint digit or line
    tint: float  # the mean of all pixels of about one colour: a change of colour


PALETTE = Grain(pixel=80, patch=20, mark=0.3, tint=5)
VIDEO = Grain(pixel=120, patch=45, mark=0.45, tint=5)


def differ(before: Pixels, after: Pixels, grain: Grain | None = None) -> bool:
    """Whether two pictures differ by more than noise. `grain` is None for a lossless format."""
    if before.shape != after.shape:
        return True
    if np.array_equal(before, after):
        return False
    old, new = _visible(before), _visible(after)
    change = new - old
    largest = int(abs(change).max())
    if largest <= NOISE_LEVELS or grain is None:
        return largest > NOISE_LEVELS
    return (
        largest > grain.pixel
        or _patch(change) > grain.patch
        or _mark(old, new) > grain.mark
        or _tint(old, new) > grain.tint
    )


def distance(before: Pixels, after: Pixels) -> Levels:
    """For each pixel, the largest difference in any channel."""
    largest: Levels = abs(_visible(after) - _visible(before)).max(axis=0)
    return largest


def _visible(pixels: Pixels) -> Levels:
    """A plane for each channel, times opacity: the colour of a nearly clear pixel is arbitrary."""
    planes = np.moveaxis(np.asarray(Image.fromarray(pixels).convert("RGBa")), 2, 0)
    return planes.astype(np.int16, order="C")


def _patch(change: Levels) -> float:
    for step in (1, 2):
        change = change[:, step:] + change[:, :-step]
        change = change[:, :, step:] + change[:, :, :-step]
    return float(abs(change).max(initial=0)) / 16


def _mark(old: Levels, new: Levels) -> float:
    def each_block(reduce: np.ufunc, plane: Levels) -> Levels:
        for axis in (0, 1):
            plane = reduce.reduceat(plane, np.arange(0, plane.shape[axis], 8), axis)
        return plane

    was, now = ((7 * red + 23 * green + 2 * blue) >> 5 for red, green, blue, _ in (old, new))
    lightest = each_block(np.maximum, np.maximum(was, now))
    darkest = each_block(np.minimum, np.minimum(was, now))
    # The constant keeps flat areas, which have no contrast, from counting every speck.
    return float((each_block(np.maximum, abs(now - was)) / (lightest - darkest + 60)).max())


def _tint(old: Levels, new: Levels) -> float:
    red, green, blue, _ = (old + new) >> 6
    colour = (red << 6 | green << 3 | blue).ravel().astype(np.intp)
    # The constant keeps a rare colour, whose mean is mostly chance, from counting.
    pixels = np.bincount(colour) + 100
    return max(float(abs(np.bincount(colour, plane.ravel()) / pixels).max()) for plane in new - old)
