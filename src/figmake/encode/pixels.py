"""Pictures as arrays, and the boxes that name their parts."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from figmake.errors import FigmakeError

Box = tuple[int, int, int, int]  # left, top, right, bottom; rows from the top, ends exclusive
Pixels = NDArray[np.uint8]  # height x width x RGBA, with straight alpha
Colors = NDArray[np.uint32]  # one number for each pixel, 0xAABBGGRR: faster to compare and copy
Mask = NDArray[np.bool_]
Item = TypeVar("Item", bound=np.generic)

OPAQUE = np.uint32(0xFF000000)  # the alpha bits, and the least of the opaque colours


def pack(pixels: Pixels) -> Colors:
    """The same memory, where its layout allows, as one number for each pixel."""
    pixels = np.asarray(pixels)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (4,):
        raise FigmakeError(
            "Pixels must be an array of height x width x 4 bytes (RGBA), "
            f"not {pixels.dtype} of shape {pixels.shape}."
        )
    return np.ascontiguousarray(pixels).view("<u4")[..., 0]


def unpack(colors: Colors) -> Pixels:
    """The four channels of each colour, along a new last axis."""
    return np.ascontiguousarray(colors, "<u4")[..., np.newaxis].view(np.uint8)


def crop(picture: NDArray[Item], box: Box) -> NDArray[Item]:
    left, top, right, bottom = box
    return picture[top:bottom, left:right]


def bounds(mask: Mask, left: int = 0, top: int = 0) -> Box | None:
    """The least box that holds all of a mask whose corner is at `left`, `top`; None if empty."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not rows.size:
        return None
    first, end = int(rows[0]), int(rows[-1]) + 1
    columns = np.flatnonzero(mask[first:end].any(axis=0))
    return left + int(columns[0]), top + first, left + int(columns[-1]) + 1, top + end


def union(box: Box, other: Box | None) -> Box:
    left, top, right, bottom = other or box
    return min(box[0], left), min(box[1], top), max(box[2], right), max(box[3], bottom)


def over_white(colors: Colors) -> Colors:
    """The colours composited over a white background."""
    translucent = colors < OPAQUE
    if not translucent.any():
        return colors
    channels = unpack(colors[translucent]).astype(np.uint16)
    blended = 255 - ((255 - channels) * channels[:, 3:] + 127) // 255
    flattened = colors.copy()
    flattened[translucent] = blended.astype(np.uint8).view("<u4")[:, 0] | OPAQUE
    return flattened
