"""PDF pages as pixels, so that they are compared as any other picture is."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pypdfium2

from figmake.encode import Pixels
from figmake.errors import FigmakeError

_PIXELS_A_POINT = 2
_LONGEST_SIDE = 4096


def read_pages(path: Path) -> Iterator[tuple[Pixels, float]]:
    """Like `read_frames`, with a page for a frame."""
    try:
        with pypdfium2.PdfDocument(path) as document:
            for page in document:
                scale = min(_PIXELS_A_POINT, _LONGEST_SIDE / max(page.get_size()))
                yield np.asarray(page.render(scale).to_pil().convert("RGBA")), 0
    except pypdfium2.PdfiumError as error:
        raise FigmakeError(f"Could not read {path}: {error}") from error
