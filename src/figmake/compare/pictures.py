"""How two files of one format differ, if they do."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from figmake.compare import READABLE, pixels, svg
from figmake.compare.timeline import by_time, in_step
from figmake.encode import Pixels, read_facts, read_frames


def grain_of(path: Path, *, animated: bool) -> pixels.Grain | None:
    match path.suffix.lower():
        case ".mp4" | ".jpg" | ".jpeg":
            return pixels.VIDEO
        case ".gif" | ".webp" if animated:
            return pixels.PALETTE
    return None


def decode(path: Path) -> Iterator[tuple[Pixels, float]]:
    """The frames of any file but an SVG, each with its milliseconds."""
    if path.suffix.lower() == ".pdf":
        from figmake.encode.pdf import read_pages

        return read_pages(path)
    return read_frames(path)


def difference(before: Path, after: Path) -> str | None:
    """The first difference that a reader could see, in words. None if there is only noise."""
    suffix = after.suffix.lower()
    if suffix not in READABLE:
        return "its bytes changed"
    old, new = read_facts(before), read_facts(after)
    if (old.width, old.height) != (new.width, new.height):
        return f"the size was {old.width} × {old.height} and is {new.width} × {new.height}"
    if old.duration_ms != new.duration_ms:
        return f"the duration was {old.duration_ms:,} ms and is {new.duration_ms:,} ms"
    if suffix in (".gif", ".webp") and _repeats(before) != _repeats(after):
        return "one repeats and the other does not"
    if suffix == ".svg":
        return None if svg.same_drawing(before, after) else "the drawing changed"
    grain = grain_of(after, animated=new.duration_ms > 0)
    for moment in in_step(by_time(decode(before)), by_time(decode(after))):
        if moment.before is None or moment.after is None:
            return "the number of frames or pages changed"
        if pixels.differ(moment.before, moment.after, grain):
            when = f", first at {moment.start / 1000:g} s" if new.duration_ms else ""
            return f"it changed {_where(moment.before, moment.after)}{when}"
    return None


def _repeats(path: Path) -> bool:
    with Image.open(path) as image:
        return image.info.get("loop") == 0


def _where(before: Pixels, after: Pixels) -> str:
    if before.shape != after.shape:
        return "in size"
    distance = pixels.distance(before, after)
    rows, columns = np.nonzero(distance > max(pixels.NOISE_LEVELS, distance.max() // 2))
    height, width = distance.shape
    if np.ptp(rows) > height / 3 or np.ptp(columns) > width / 3:
        return "in several places"
    return f"near {columns.mean() / width:.0%} across and {rows.mean() / height:.0%} down"
