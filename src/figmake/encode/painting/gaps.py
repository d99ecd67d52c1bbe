"""Between the pixels that a layer must draw lie gaps, which it may draw or leave transparent.

Compression likes long runs, so drawing some gaps makes the file smaller.
"""

import numpy as np
from numpy.typing import NDArray

from figmake.encode.painting.compositor import Layer
from figmake.encode.painting.palette import Indices
from figmake.encode.pixels import Mask

_SHORT = 24


def draw_plain_gaps(layer: Layer) -> Indices:
    """The layer's indices with one-colour gaps drawn. Suits a curve on an empty background."""
    edges = _edges(layer.drawn)
    line = layer.indices.ravel()
    steps = np.concatenate([[False], line[1:] != line[:-1]])
    steps[edges[:-1]] = False
    return _drawing(layer, edges, ~np.logical_or.reduceat(steps, edges[:-1]))


def draw_short_gaps(layer: Layer) -> Indices:
    """The layer's indices with the short gaps drawn. It suits a few changes in a busy picture."""
    edges = _edges(layer.drawn)
    return _drawing(layer, edges, np.diff(edges) <= _SHORT)


def _edges(drawn: Mask) -> NDArray[np.intp]:
    """Where each run of drawn or other pixels starts, row after row, and where the last ends."""
    line = drawn.ravel()
    return np.flatnonzero(np.concatenate([[True], line[1:] != line[:-1], [True]]))


def _drawing(layer: Layer, edges: NDArray[np.intp], chosen_runs: Mask) -> Indices:
    chosen = np.repeat(chosen_runs, np.diff(edges)).reshape(layer.drawn.shape)
    return layer.indices * (chosen | layer.drawn)
