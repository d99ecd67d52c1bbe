"""How two versions of an asset or of any other output differ, if by more than rounding."""

import re
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from figmake.compare import READABLE
from figmake.compare.values import same_value
from figmake.project.manifest import Asset

_FACTS = "scene", "picture", "role", "theme", "scale", "width", "height", "frames_drawn"
_FLOAT = re.compile(rb"(?<![\w.])(-?\d+\.\d+(?:[eE][-+]?\d+)?|-?\d+[eE][-+]?\d+)(?![\w.])")


def asset_difference(old: Asset, new: Asset, before: Path, after: Path) -> str | None:
    if old.sha256 != new.sha256:
        from figmake.compare.pictures import difference  # NumPy is slow to import

        if seen := difference(before, after):
            return seen
    for fact in _FACTS:
        if getattr(old, fact) != getattr(new, fact):
            return f"{fact} was {getattr(old, fact)} and is {getattr(new, fact)}"
    return None


def file_difference(before: Path, after: Path) -> str | None:
    """How two files differ, in words, or None if only by rounding.

    Pictures, NumPy's arrays and text are understood. All else is compared by its bytes.
    """
    if after.suffix.lower() in READABLE:
        return _picture_difference(before, after)
    if digest := rounded_arrays_in(after):
        return None if digest == rounded_arrays_in(before) else "its arrays changed"
    with open(before, "rb") as old_lines, open(after, "rb") as new_lines:
        for number, (old, new) in enumerate(zip_longest(old_lines, new_lines, fillvalue=b""), 1):
            if old != new and b"\0" in old + new:
                return "its bytes changed"
            if old != new and not _same_line(old, new):
                return f"line {number} was {_quoted(old)} and is {_quoted(new)}"
    return None


def _picture_difference(before: Path, after: Path) -> str | None:
    from figmake.compare.pictures import difference
    from figmake.errors import FigmakeError

    try:
        return difference(before, after)
    except FigmakeError:
        return "its bytes changed"


def _same_line(old: bytes, new: bytes) -> bool:
    olds, news = (_FLOAT.split(line.replace(b"\r\n", b"\n")) for line in (old, new))
    return olds[::2] == news[::2] and all(
        same_value(float(a), float(b)) for a, b in zip(olds[1::2], news[1::2], strict=True)
    )


def _quoted(line: bytes) -> str:
    return f"{line.decode(errors='replace').strip()[:60]!r}"


def rounded_arrays_in(path: Path) -> str | None:
    """The `rounded_digest` of a NumPy file. None for other files, or if it has pickled objects."""
    if path.suffix not in (".npy", ".npz"):
        return None
    import zipfile

    import numpy as np

    from figmake.compare.arrays import rounded_digest

    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), open(path, "rb") as file:
        stored: Any = np.load(file)
        return rounded_digest({"": stored} if isinstance(stored, np.ndarray) else stored)
    return None
