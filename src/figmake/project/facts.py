"""The size, frame count and duration of a file, read from its structure without decoding it."""

import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from figmake.errors import FigmakeError


@dataclass(frozen=True)
class FileFacts:
    width: int  # pixels; CSS pixels for SVG and PDF
    height: int
    frames_stored: int = 1
    duration_ms: int = 0


def read_facts(path: Path) -> FileFacts:
    with explaining_damage(path), path.open("rb") as file:
        return _READERS.get(path.suffix.lower(), _image)(file)


@contextmanager
def explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        SyntaxError,
        struct.error,
        zlib.error,
    ) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not what its name says"
        raise FigmakeError(f"Could not read {path}: {cause}.") from error


def _read(file: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _expect(file: BinaryIO, pattern: bytes, length: int) -> None:
    if not re.match(pattern, file.read(length), re.DOTALL):
        raise ValueError("wrong signature")


def _image(file: BinaryIO) -> FileFacts:
    from PIL import Image

    with Image.open(file) as image:
        return FileFacts(*image.size)


def _png(file: BinaryIO) -> FileFacts:
    _expect(file, b"\x89PNG.{8}IHDR", 16)
    return FileFacts(*_read(file, ">II"))


def _gif(file: BinaryIO) -> FileFacts:
    def skip_table(flags: int) -> None:
        file.seek(6 << (flags & 7) if flags & 0x80 else 0, 1)

    _expect(file, b"GIF8", 6)
    width, height, flags = _read(file, "<HHB2x")
    skip_table(flags)
    frames = ticks = 0
    while (kind := file.read(1)) != b";":
        if kind == b",":
            frames += 1
            skip_table(*_read(file, "8xB"))
            file.read(1)
        elif file.read(1) == b"\xf9":
            ticks += _read(file, "<2xHx")[0]
        while length := file.read(1)[0]:
            file.seek(length, 1)
    return FileFacts(width, height, frames, ticks * 10)


def _webp(file: BinaryIO) -> FileFacts:
    def uint24s(count: int) -> list[int]:
        return [low | high << 16 for low, high in (_read(file, "<HB") for _ in range(count))]

    _expect(file, b"RIFF", 4)
    end = _read(file, "<I4x")[0] + 8
    width = height = frames = duration_ms = 0
    while file.tell() < end:
        kind, (length,) = file.read(4), _read(file, "<I")
        following = file.tell() + length + length % 2
        if kind == b"VP8X":
            file.read(4)
            width, height = (side + 1 for side in uint24s(2))
        elif kind == b"ANMF":
            frames += 1
            duration_ms += uint24s(5)[-1]
        file.seek(following)
    if not frames:
        file.seek(0)
        return _image(file)
    return FileFacts(width, height, frames, duration_ms)


def _mp4(file: BinaryIO) -> FileFacts:
    def enter(*kinds: bytes) -> None:
        """Move to the contents of the box with this path."""
        file.seek(0)
        for kind in kinds:
            while True:
                start, (length,), found = file.tell(), _read(file, ">I"), file.read(4)
                length = _read(file, ">Q")[0] if length == 1 else length
                if found == kind:
                    break
                file.seek(start + max(length, 8))

    enter(b"moov", b"mvhd")
    ticks_a_second, ticks = _read(file, ">16xIQ" if _read(file, "B3x")[0] else ">8xII")
    samples = b"moov", b"trak", b"mdia", b"minf", b"stbl"
    enter(*samples, b"stsd")
    width, height = _read(file, ">40xHH")
    enter(*samples, b"stsz")
    (frames,) = _read(file, ">8xI")
    return FileFacts(width, height, frames, round(1000 * ticks / ticks_a_second))


_CSS_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}


def _svg(file: BinaryIO) -> FileFacts:
    from xml.etree.ElementTree import iterparse

    def pixels(length: str) -> int:
        number = length.rstrip("ptxcinm")
        return round(float(number) * _CSS_PIXELS[length.removeprefix(number)])

    _, root = next(iterparse(file, ["start"]))
    return FileFacts(pixels(root.attrib["width"]), pixels(root.attrib["height"]))


def _pdf(file: BinaryIO) -> FileFacts:
    """The size of the first page."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(file.read()) as document:
            width, height = document.get_page_size(0)
    except pypdfium2.PdfiumError as error:
        raise ValueError from error
    return FileFacts(round(width * _CSS_PIXELS["pt"]), round(height * _CSS_PIXELS["pt"]))


_READERS: dict[str, Callable[[BinaryIO], FileFacts]] = {
    ".gif": _gif,
    ".mp4": _mp4,
    ".pdf": _pdf,
    ".png": _png,
    ".svg": _svg,
    ".webp": _webp,
}
