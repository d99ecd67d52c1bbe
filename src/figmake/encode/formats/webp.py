"""Animated WebP (RFC 9649). Pillow compresses each layer, and this writes the container.

Layers use the lossless codec, since the lossy one smears thin coloured lines. Cutting their
colours to a palette first makes them about half the size, and several times faster to compress.
"""

import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from figmake.encode.pacing import Clock, Frame, paced
from figmake.encode.painting.compositor import Compositor
from figmake.encode.painting.gaps import draw_plain_gaps
from figmake.encode.parallel import in_order
from figmake.encode.pixels import OPAQUE, Box, Colors, crop
from figmake.encode.stills import encode_webp
from figmake.encode.stream import Patch

# Browsers play a delay of 10 ms or less as 100 ms.
_CLOCK = Clock(tick_ms=1, shortest=11, longest=0xFFFFFF)

_ANIMATED_WITH_ALPHA = 0x12
_BLEND, _REPLACE = 0, 2


def write(patches: Iterator[Patch], path: Path, loop: bool) -> None:
    frames = paced(patches, _CLOCK)
    first = next(frames)
    height, width = first.picture.shape
    features = struct.pack("<I", _ANIMATED_WITH_ALPHA) + _uint24(width - 1, height - 1)
    with path.open("wb") as file:
        file.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", features))
        file.write(_chunk(b"ANIM", struct.pack("<IH", 0, 0 if loop else 1)))
        file.writelines(in_order(_jobs(first, frames)))
        length = file.tell() - 8
        file.seek(4)
        file.write(struct.pack("<I", length))


def _jobs(first: Frame, others: Iterator[Frame]) -> Iterator[Callable[[], bytes]]:
    compositor = Compositor(first.picture)
    yield partial(_frame_chunk, *_exact(first, compositor), first.ticks)
    for frame in others:
        layer = _from_palette(frame, compositor) or _exact(frame, compositor)
        yield partial(_frame_chunk, *layer, frame.ticks)


def _from_palette(frame: Frame, compositor: Compositor) -> tuple[Box, Colors, int] | None:
    """A layer in palette colours, or None for soft transparency and rich gradients."""
    if crop(frame.picture, frame.box).min() < OPAQUE:
        return None
    layer = compositor.paint(frame)
    if compositor.dithered:
        return None
    layer = layer.covering(_from_even_corner(layer.box))
    return layer.box, np.insert(layer.palette, 0, 0).take(draw_plain_gaps(layer)), _BLEND


def _exact(frame: Frame, compositor: Compositor) -> tuple[Box, Colors, int]:
    box = _from_even_corner(frame.box)
    shown, changed = crop(compositor.shown, box), frame.changed(box)
    np.copyto(shown, crop(frame.picture, box), where=changed)
    return box, shown.copy(), _REPLACE


def _from_even_corner(box: Box) -> Box:
    """Extend the box to an even left and top, since the format stores a layer's place halved."""
    left, top, right, bottom = box
    return left & ~1, top & ~1, right, bottom


def _frame_chunk(box: Box, colors: Colors, blending: int, duration_ms: int) -> bytes:
    left, top, right, bottom = box
    place = _uint24(left // 2, top // 2, right - left - 1, bottom - top - 1, duration_ms)
    image = encode_webp(colors)[12:]  # without the header of a file
    return _chunk(b"ANMF", place + bytes([blending]) + image)


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(content)) + content + bytes(len(content) % 2)


def _uint24(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
