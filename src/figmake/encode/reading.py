"""Decodes the raster files that figmake writes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from figmake.encode.formats import check_available
from figmake.encode.pixels import Pixels
from figmake.project.facts import explaining_damage


def read_frames(path: Path) -> Iterator[tuple[Pixels, float]]:
    """Each stored frame as a viewer shows it, with its milliseconds. A still is one frame of 0."""
    with explaining_damage(path):
        yield from _video_frames(path) if path.suffix.lower() == ".mp4" else _image_frames(path)


def _image_frames(path: Path) -> Iterator[tuple[Pixels, float]]:
    with Image.open(path) as image:
        for frame in ImageSequence.Iterator(image):
            pixels = np.asarray(frame.convert("RGBA"))  # WebP tells the duration only once loaded
            yield pixels, float(frame.info.get("duration", 0))


def _video_frames(path: Path) -> Iterator[tuple[Pixels, float]]:
    check_available("mp4")
    from figmake.encode.formats import mp4

    return mp4.read(path)
