"""Pictures that come from files and not from a figure: another library's, or a numbered series."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from figmake.capture.options import VECTOR_FORMATS, CaptureOptions
from figmake.capture.pictures import Picture, Rendition, draft_path, poster_index
from figmake.encode import AnimationEncoder, Pixels, read_facts, read_frames, write_still
from figmake.errors import FigmakeError

SERIES_FRAME_MS = 50
SHORTEST_SERIES = 3
_PDF_DPI = 144
_SIZE_SPREAD = 1.25  # a tight bounding box varies a series' size by less than this


def convert(options: CaptureOptions, drafts: Path, picture: Picture) -> None:
    """Add the formats that are asked for, unless the file holds more than 8-bit colours."""
    ((own, file),) = picture.files.items()
    if own.role == "animation":
        others = [name for name in options.animation_formats(own.format) if name != own.format]
        if others or options.poster_formats():
            _encode(options, drafts, picture, read_frames(file), others)
        return
    others = [name for name in options.still_formats(own.format) if name != own.format]
    if own.format == "pdf":  # such as TikZ's, for a web page
        from figmake.encode.pdf import read_pages

        for name, scale in product(set(others) - set(VECTOR_FORMATS), options.scales("png")):
            pixels = next(read_pages(file, dpi := _PDF_DPI * scale))[0]
            write_still(pixels, draft := draft_path(drafts, name), dpi=dpi)
            picture.files[Rendition("still", name, scale)] = draft
        return
    with suppress(OSError, FigmakeError), Image.open(file) as image:
        for name in others if image.mode[0] not in "IF" else ():
            if name not in VECTOR_FORMATS:
                write_still(next(read_frames(file))[0], draft := draft_path(drafts, name))
                picture.files[Rendition("still", name)] = draft


def numbered_series(pictures: Iterable[Picture]) -> list[list[Picture]]:
    """Runs of stills of about one size whose paths differ only in their numbers."""
    groups: dict[Path, list[Picture]] = defaultdict(list)
    for still in pictures:
        if still.path and still.own and still.own.role == "still" and _raster(still):
            groups[still.path.parent / re.sub(r"-?\d+(\.\d+)?", "#", still.path.name)].append(still)
    return [
        group if len({still.process for still in group}) == 1 else sorted(group, key=_numbers)
        for group in groups.values()
        if len(group) >= SHORTEST_SERIES
        and not any(still.in_animation for still in group)
        and ((sizes := _sizes(group)).max(axis=0) <= _SIZE_SPREAD * sizes.min(axis=0)).all()
    ]


def join(options: CaptureOptions, drafts: Path, series: list[Picture]) -> Picture:
    series = series[: options.max_frames]
    width, height = _sizes(series).max(axis=0)

    def frames() -> Iterator[tuple[Pixels, float]]:
        for file in filter(None, map(_raster, series)):
            pixels = next(read_frames(file))[0]
            if pixels.shape[:2] != (height, width):
                margins = [(0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)]
                pixels = np.pad(pixels, margins, mode="edge")
            yield pixels, SERIES_FRAME_MS

    problems = dict.fromkeys(problem for still in series for problem in still.problems)
    picture = Picture(frames_drawn=len(series), problems=list(problems))
    _encode(options, drafts, picture, frames(), options.animation_formats())
    return picture


def _encode(
    options: CaptureOptions,
    drafts: Path,
    picture: Picture,
    frames: Iterable[tuple[Pixels, float]],
    formats: list[str],
) -> None:
    has_poster = options.poster_formats()
    poster = poster_index(options.poster_frame, picture.frames_drawn) if has_poster else None
    outputs = {format: draft_path(drafts, format) for format in formats}
    with AnimationEncoder(outputs) as encoder:
        for index, (pixels, duration_ms) in enumerate(frames):
            encoder.add(pixels, duration_ms)
            if index == poster:
                draft = picture.files[Rendition("poster", "png")] = draft_path(drafts, "png")
                write_still(pixels, draft)
    picture.files.update({Rendition("animation", format): outputs[format] for format in formats})


def _raster(still: Picture) -> Path | None:
    """A file that pixels can be read from, a lossless one if there is any."""
    best_first = ("png", "tif", "tiff", "bmp", "webp", "gif", "jpg", "jpeg")
    return next(
        filter(None, (still.files.get(Rendition("still", name)) for name in best_first)), None
    )


def _sizes(series: list[Picture]) -> NDArray[np.int_]:
    facts = [read_facts(file) for file in filter(None, map(_raster, series))]
    return np.array([(one.width, one.height) for one in facts])


def _numbers(still: Picture) -> list[float]:
    """The numbers in a still's path, for sorting those of workers, which finish in any order.

    A hyphen before a number is not read as a minus sign, since it seldom is one.
    """
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", str(still.path))]
