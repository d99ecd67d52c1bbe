"""Colour an enlarged image before enlarging it, rather than after.

matplotlib resamples the data and then works out a colour for each pixel on the screen. Where each
of those pixels is a copy of one cell, the same steps are run once for each cell instead.
"""

from contextvars import ContextVar
from typing import Any

import numpy as np
from matplotlib import colors, image
from matplotlib.transforms import Affine2D

from figmake.render.display_list.recorder import Recorder
from figmake.render.shortcuts.shortcut import Ordinary, shortcut
from figmake.render.state import Key

# These treat each value alone. A user's own might look at all of them.
_NORMS = {
    colors.Normalize,
    colors.LogNorm,
    colors.SymLogNorm,
    colors.PowerNorm,
    colors.NoNorm,
    colors.BoundaryNorm,
    colors.CenteredNorm,
    colors.TwoSlopeNorm,
}
_COLORMAPS = (colors.ListedColormap, colors.LinearSegmentedColormap)

# For the image being made: the cell that each pixel shows, counted from 1; 0 is outside the image.
_cells: ContextVar[list[Any] | None] = ContextVar("cells", default=None)


@shortcut(image._ImageBase, "_make_image")
def _make_image(
    recorder: Recorder, ordinary: Ordinary, picture: Any, *rest: Any, **named: Any
) -> Any:
    found: list[Any] = []
    token = _cells.set(found if _is_coloured_cell_by_cell(picture) else None)
    try:
        colours, *place = ordinary(picture, *rest, **named)
    finally:
        _cells.reset(token)
    if found:
        packed = np.ascontiguousarray(colours).view(np.uint32).ravel()
        colours = packed.take(found[0])[..., None].view(np.uint8)
    return colours, *place


def _is_coloured_cell_by_cell(picture: Any) -> bool:
    return (
        type(picture.norm) in _NORMS
        and type(picture.cmap) in _COLORMAPS
        and (picture.get_array().ndim == 3 or picture.norm.scaled())
        and type(picture) is image.AxesImage
    )


@shortcut(image, "_resample")
def _resample(
    recorder: Recorder,
    ordinary: Ordinary,
    picture: Any,
    data: Any,
    shape: tuple[int, int],
    transform: Any,
    **named: Any,
) -> Any:
    found = _cells.get()
    if found == []:
        cells = _find_cells(recorder, ordinary, picture, data.shape[:2], shape, transform)
        if cells is None:
            _cells.set(None)
        else:
            found.append(cells)
    if not found:
        return ordinary(picture, data, shape, transform, **named)
    # One to one, so that each cell still gets Agg's arithmetic.
    each = ordinary(picture, data, data.shape[:2], Affine2D(), **named)
    each = each.reshape(-1, *data.shape[2:])
    return np.concatenate([np.zeros_like(each[:1]), each])[None]


def _find_cells(
    recorder: Recorder,
    resample: Ordinary,
    picture: Any,
    grid: tuple[int, int],
    shape: tuple[int, int],
    transform: Any,
) -> Any:
    """The cell of each pixel, or None unless pixels are copies of cells and keep their places."""
    count = grid[0] * grid[1]
    if not transform.is_affine or 2 * count > shape[0] * shape[1]:
        return None
    if picture.get_interpolation() not in ("nearest", "none", "auto", "antialiased"):
        return None
    matrix = transform.get_matrix().tobytes()
    key = Key(("cells", grid, shape, matrix, picture.get_interpolation(), picture.origin))

    def find() -> Any:
        # Between 0 and 1, since some versions of Agg's filters clip to that range.
        steps = np.linspace(0, 1, count + 1)
        roots = np.sqrt(steps)
        enlarged_steps, enlarged_roots = (
            resample(picture, values[1:].reshape(grid), shape, transform)
            for values in (steps, roots)
        )
        cells = np.rint(enlarged_steps * count).astype(np.intp)
        # Any blending of neighbours gives roots that belong to no cell.
        return cells if np.array_equal(enlarged_roots, roots.take(cells, mode="clip")) else None

    # Finding them costs two resamplings, so wait to see the image in the same place twice.
    known = recorder.cache.recall(key)
    known = [] if known is None else known or [find()]
    recorder.cache.keep(key, known)
    return known[0] if known else None
