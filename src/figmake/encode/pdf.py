"""Read a PDF: its pages as pixels, its fonts and its bitmaps."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from figmake.encode.pixels import Pixels
from figmake.errors import FigmakeError

_LONGEST_SIDE = 4096


def read_pages(path: Path, dpi: float = 144) -> Iterator[tuple[Pixels, float]]:
    """Like `read_frames`, with a page for a frame."""
    with _opened(path) as document:
        for page in document:
            scale = min(dpi / 72, _LONGEST_SIDE / max(page.get_size()))
            yield np.asarray(page.render(scale).to_pil().convert("RGBA")), 0


def font_kinds(path: Path) -> set[str]:
    """Which of "Type 3" and "not embedded" apply to some font in the file."""
    kinds = set()
    for text in _objects(path, pdfium.FPDF_PAGEOBJ_TEXT):
        font, length = pdfium.FPDFTextObj_GetFont(text), ctypes.c_size_t()
        pdfium.FPDFFont_GetFontData(font, None, 0, length)
        if not length.value:  # its glyphs are drawings, not a font program
            kinds.add("Type 3")
        elif not pdfium.FPDFFont_GetIsEmbedded(font):
            kinds.add("not embedded")
    return kinds


def image_resolutions(path: Path) -> Iterator[float]:
    """Each bitmap's pixels for an inch of the page."""
    for image in _objects(path, pdfium.FPDF_PAGEOBJ_IMAGE):
        facts = image.get_metadata()
        yield min(facts.horizontal_dpi, facts.vertical_dpi)


def _objects(path: Path, kind: int) -> Iterator[Any]:
    with _opened(path) as document:
        for page in document:
            yield from page.get_objects([kind])


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with pypdfium2.PdfDocument(path) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        raise FigmakeError(f"Could not read {path}: {error}") from error
