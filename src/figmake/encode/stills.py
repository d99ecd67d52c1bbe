"""Lossless PNG and WebP files of one picture."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from figmake.encode import staging
from figmake.encode.pixels import Colors, Pixels, pack, unpack
from figmake.encode.png import encode_png
from figmake.errors import FigmakeError
from figmake.project.files import replacing

_WEBP_MAX_SIDE = 16383


def write_still(pixels: Pixels, path: Path, *, dpi: float | None = None) -> None:
    """Write a PNG or WebP file, as the suffix says. Only PNG records the dpi."""
    colors = pack(pixels)
    match path.suffix.lower():
        case ".png":
            content = encode_png(colors, dpi)
        case ".webp":
            content = encode_webp(colors)
        case _:
            raise FigmakeError(f"Cannot write pixels to {path.name}: name it .png or .webp.")
    with staging.explaining_failure(path), replacing(path.resolve()) as draft:
        draft.write_bytes(content)


def encode_webp(colors: Colors) -> bytes:
    if max(colors.shape) > _WEBP_MAX_SIDE:
        raise FigmakeError(
            f"WebP holds at most {_WEBP_MAX_SIDE:,} pixels a side. Lower the dpi, or use PNG."
        )
    import PIL.WebPImagePlugin  # noqa: F401  (or Pillow imports every plugin to find this one)

    file = BytesIO()
    Image.fromarray(unpack(colors)).save(
        file, "WEBP", lossless=True, exact=True, method=1, quality=50
    )
    return file.getvalue()
