"""GIF89a, in one pass. Pillow does the LZW compression, and this writes the blocks."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from figmake.encode.pacing import Clock, Frame, paced
from figmake.encode.painting.compositor import FAINTEST, Compositor, Layer
from figmake.encode.painting.gaps import draw_plain_gaps, draw_short_gaps
from figmake.encode.painting.palette import FINE, NORMAL, Indices
from figmake.encode.pixels import Box, Colors, bounds, crop, unpack
from figmake.encode.stream import Patch

# Browsers play a delay of 10 ms or less as 100 ms.
_CLOCK = Clock(tick_ms=10, shortest=2, longest=0xFFFF)

_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_KEEP, _ERASE, _HAS_TRANSPARENT_INDEX = 1 << 2, 2 << 2, 1
_HAS_TABLE = 0x80

# Now and then a layer is compressed under each rule, and the best serves until the next trial.
_GAP_RULES = draw_plain_gaps, draw_short_gaps
_LAYERS_BETWEEN_TRIALS = 8


def write(patches: Iterator[Patch], path: Path, loop: bool) -> None:
    frames = paced(patches, _CLOCK)
    first = next(frames)
    height, width = first.picture.shape
    packer = _Packer()
    with path.open("wb") as file:
        file.write(packer.header(width, height) + (_LOOP_FOREVER if loop else b""))
        file.writelines(packer.block(*shown) for shown in _layers(first, frames))
        file.write(b";")
        file.seek(0)
        file.write(packer.header(width, height))  # only now is its colour table complete


def _layers(first: Frame, others: Iterator[Frame]) -> Iterator[tuple[Layer, int]]:
    """Each layer, and whether its box is then kept or erased."""
    compositor = Compositor(first.picture)
    # Erasing takes static pixels along, which are then drawn again in the colours that they had.
    # Only an opaque first frame can therefore afford a palette of its own.
    opaque = first.picture.min() >= FAINTEST
    held = compositor.paint(first, FINE if opaque else NORMAL).covering(first.box)
    if opaque:
        compositor.palette.clear()
    for frame in others:
        # A layer cannot make a pixel transparent. Only erasing the layer before can.
        if vanishing := _vanishing(frame, compositor):
            held = held.covering(vanishing)
        yield held, _ERASE if vanishing else _KEEP
        held = compositor.paint(frame, erased=held.box if vanishing else None)
    yield held, _KEEP


def _vanishing(frame: Frame, compositor: Compositor) -> Box | None:
    transparent = crop(frame.picture, frame.box) < FAINTEST
    if not transparent.any():
        return None
    return bounds(transparent & (crop(compositor.shown, frame.box) != 0), *frame.box[:2])


class _Packer:
    """Turns layers into GIF blocks.

    The file's colour table is the second layer's palette, and all that it grows to. A layer with
    another palette carries a table of the colours that it uses.
    """

    def __init__(self) -> None:
        self._shared: Colors = np.empty(0, np.uint32)
        self._layers = 0
        self._gap_rule = _GAP_RULES[0]

    def header(self, width: int, height: int) -> bytes:
        flags = _HAS_TABLE | 0x77  # eight bits a channel, and eight an index
        return struct.pack("<6sHHBxx", b"GIF89a", width, height, flags) + _table(self._shared, 8)

    def block(self, layer: Layer, disposal: int) -> bytes:
        if self._layers and np.array_equal(layer.palette[: len(self._shared)], self._shared):
            self._shared = layer.palette
        rules = _GAP_RULES if self._layers % _LAYERS_BETWEEN_TRIALS == 1 else [self._gap_rule]
        images = {rule: self._image(rule(layer), layer.palette) for rule in rules}
        self._gap_rule = min(rules, key=lambda rule: len(images[rule]))
        self._layers += 1
        left, top, right, bottom = layer.box
        return (
            struct.pack("<3sBHxx", b"!\xf9\x04", disposal | _HAS_TRANSPARENT_INDEX, layer.ticks)
            + struct.pack("<c4H", b",", left, top, right - left, bottom - top)
            + images[self._gap_rule]
        )

    def _image(self, indices: Indices, palette: Colors) -> bytes:
        if palette is self._shared:
            return b"\0" + _compress(indices, _bits_for(len(palette)))
        used = np.flatnonzero(Image.fromarray(indices).histogram()[1:])
        renumbered = np.zeros(256, np.uint8)
        renumbered[used + 1] = np.arange(len(used)) + 1
        bits = _bits_for(len(used))
        table = bytes([_HAS_TABLE | bits - 1]) + _table(palette[used], bits)
        return table + _compress(renumbered.take(indices), bits)


def _bits_for(last_index: int) -> int:
    return max(last_index.bit_length(), 2)


def _table(palette: Colors, bits: int) -> bytes:
    """A colour table, whose first, transparent entry is white for programs that drop alpha."""
    return (b"\xff\xff\xff" + unpack(palette)[:, :3].tobytes()).ljust(3 << bits, b"\0")


def _compress(indices: Indices, bits: int) -> bytes:
    return bytes([bits]) + Image.fromarray(indices).tobytes("gif", "L", bits) + b"\0"
