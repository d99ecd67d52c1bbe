"""Compare SVG files element by element. Drawing them instead would need the reader's fonts."""

import base64
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from xml.etree import ElementTree

from figmake.errors import FigmakeError

_NOISE_POINTS = 1e-4  # matplotlib writes six decimals
_NUMBER = re.compile(r"(?<![#\w])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?!\w)")
_COLOUR = re.compile(r"#([0-9a-f]{6})\b")
_REFERENCE = re.compile(r"(?<=url\(#)[^)]+")
_IMAGE = "data:image/png;base64,"
_MARKS = {"path", "use", "image", "text", "rect", "circle", "line", "polygon", "polyline"}


def same_drawing(before: Path, after: Path) -> bool:
    pairs = zip_longest(_parts(before), _parts(after), fillvalue=("", ""))
    return all(old == new or (old[0] == new[0] and _close(*old, new[1])) for old, new in pairs)


def is_blank(path: Path) -> bool:
    """Whether nothing is drawn but the background, which starts from a corner."""
    marks = [element for element in _elements(_read(path), skip="defs") if _tag(element) in _MARKS]
    return len(marks) <= 1 and all(mark.get("d", "").startswith("M 0 ") for mark in marks)


def _read(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise FigmakeError(f"Could not read {path}: {error}.") from error


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _elements(parent: ElementTree.Element, skip: str) -> Iterator[ElementTree.Element]:
    yield parent
    for child in parent:
        if _tag(child) != skip:
            yield from _elements(child, skip)


def _parts(path: Path) -> Iterator[tuple[str, str]]:
    """Every tag, attribute and text, each with its kind."""
    elements = list(_elements(_read(path), skip="metadata"))
    # matplotlib makes ids from hashes of unrounded numbers, so each is replaced by its place.
    places = {element.get("id"): f"id{place}" for place, element in enumerate(elements)}
    for element in elements:
        yield "tag", f"{element.tag} of {len(element)}"
        yield "text", (element.text or "").strip()
        for name, value in sorted(element.items()):
            if name.endswith("href"):
                yield "href", places.get(value.removeprefix("#"), value)
            elif name != "id":
                yield name, _REFERENCE.sub(lambda found: places.get(found[0], found[0]), value)


def _close(kind: str, before: str, after: str) -> bool:
    if kind == "href":
        return before.startswith(_IMAGE) and after.startswith(_IMAGE) and _same_image(before, after)
    old, new = _NUMBER.split(before), _NUMBER.split(after)
    return (
        kind not in ("tag", "text")
        and len(old) == len(new)
        and all(
            abs(float(a) - float(b)) <= _NOISE_POINTS
            for a, b in zip(old[1::2], new[1::2], strict=True)
        )
        and _same_words("".join(old[::2]), "".join(new[::2]))
    )


def _same_words(before: str, after: str) -> bool:
    from figmake.compare.pixels import NOISE_LEVELS

    old, new = _COLOUR.split(before), _COLOUR.split(after)
    if old[::2] != new[::2]:
        return False
    levels = (bytes.fromhex("".join(parts[1::2])) for parts in (old, new))
    return all(abs(a - b) <= NOISE_LEVELS for a, b in zip(*levels, strict=True))


def _same_image(before: str, after: str) -> bool:
    import numpy as np
    from PIL import Image

    from figmake.compare.pixels import differ

    old, new = (
        np.asarray(Image.open(BytesIO(base64.b64decode(uri.removeprefix(_IMAGE)))).convert("RGBA"))
        for uri in (before, after)
    )
    return not differ(old, new)
