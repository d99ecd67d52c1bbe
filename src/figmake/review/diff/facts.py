"""A file's facts in words, as `before → after` where they changed."""

from collections.abc import Callable

from figmake.project.units import kilobytes, seconds
from figmake.review.diff.model import FileChange, Version

STATUS = {
    "changed": "changed",
    "added": "added",
    "removed": "removed",
    "renamed": "renamed",
    "noise": "looks the same",
    "same": "identical",
}


def _frames(version: Version) -> str:
    stored = version.asset.frames_stored
    merged = version.asset.role == "animation" and stored != version.frames
    return f"{version.frames:,}" + (f" ({stored:,} stored)" if merged else "")


_FACTS: dict[str, Callable[[Version], str]] = {
    "Size": lambda version: kilobytes(version.bytes),
    "Pixels": lambda version: f"{version.asset.width} × {version.asset.height}",
    "Frames": lambda version: _frames(version) if version.moves else "",
    "Duration": lambda v: seconds(v.asset.duration_ms) if v.asset.duration_ms else "",
}


def headings_of(files: list[FileChange]) -> list[str]:
    """The facts that any of these files has."""
    sides = [side for file in files for side in file.sides]
    return [heading for heading, fact in _FACTS.items() if any(map(fact, sides))]


def facts_of(file: FileChange, headings: list[str]) -> list[str]:
    return [" → ".join(dict.fromkeys(map(_FACTS[heading], file.sides))) for heading in headings]


def percent(relative: float | None) -> str:
    if relative is None:
        return ""
    return f"{relative:+,.0%}" if abs(relative) >= 0.1 else f"{relative * 100:+.2g}%"
