"""`assets/manifest.json`: every built file, value and table."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from figmake.errors import FigmakeError

FORMAT = 1
KB = 1024
# How some of an asset's problems start.
NO_GLYPH = "its font has no glyph for"
SMALL_TEXT = "it has text under its min_font_size of"
ROUNDING = 1e-9  # relative
RESIDUE = 1e-11  # absolute, for what is left when nearly equal numbers are subtracted

# JSON has no spelling for numbers that are not finite, so they are "nan", "inf" and "-inf".
# A dict is {"markup": TEXT}, or a quantity: a "value", with an "error" and a "unit" if it has them.
Value = bool | int | float | str | list["Value"] | dict[str, Any] | None
Role = Literal["still", "animation", "poster", "frame"]


@dataclass(frozen=True)
class Asset:
    """One file in `assets/`. Its facts are read back from the file."""

    scene: str
    picture: str  # the base name that all formats, themes and scales of one picture share
    role: Role
    bytes: int
    sha256: str
    width: int  # pixels; CSS pixels for SVG and PDF
    height: int
    theme: str | None = None  # None where the script kept its own colours
    scale: int = 1  # 2 for the twin for dense screens
    frames_drawn: int = 1
    frames_stored: int = 1
    duration_ms: int = 0
    problems: list[str] = field(default_factory=list)  # seen while drawing, such as cut-off text
    timeline: str = ""  # see encode/timeline.py; only records have it


@dataclass(frozen=True)
class Table:
    columns: list[str | dict[str, Any]]
    formats: list[str]  # one format specification for each column; may be empty
    rows: list[list[Value]]

    @property
    def column_names(self) -> list[str]:
        return [one if isinstance(one, str) else one["markup"] for one in self.columns]


@dataclass(frozen=True)
class Manifest:
    assets: dict[str, Asset] = field(default_factory=dict)  # by path from `assets/`
    values: dict[str, Value] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(
            {name: Asset(**facts) for name, facts in data["assets"].items()},
            data["values"],
            {name: Table(**table) for name, table in data["tables"].items()},
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        """The manifest in that file; an empty one if nothing was built yet."""
        if not path.exists():
            return cls()
        try:
            return cls.from_data(parse_stored(path.read_bytes(), path.name))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise FigmakeError(f"{path} is damaged; `figmake build` writes it again.") from error


def parse_stored(content: bytes, name: str, newest: int = FORMAT) -> dict[str, Any]:
    """The contents of a file that figmake wrote, less its format number."""
    data: dict[str, Any] = json.loads(content)
    if data.pop("format") > newest:
        raise FigmakeError(f"{name} was written by a newer figmake. Upgrade figmake to read it.")
    return data


def serialise(stored: Any, format: int = FORMAT) -> bytes:
    """A dataclass or dict as the JSON that figmake stores: the same bytes for the same content."""
    fields = stored if isinstance(stored, dict) else vars(stored)
    data = {"format": format, **fields}
    return (json.dumps(data, indent=1, default=_fields, allow_nan=False) + "\n").encode()


def _fields(stored: Any) -> dict[str, Any]:
    return {key: value for key, value in vars(stored).items() if value or key != "timeline"}


def finite_or_named(number: float) -> float | str:
    return number if math.isfinite(number) else str(number)


def asset_name(picture: str, role: Role, suffix: str, theme: str | None, scale: int = 1) -> str:
    """Such as `orbit.png`, `orbit.dark@2x.png` or `orbit.poster.pdf`."""
    poster = ".poster" if role == "poster" else ""
    shade = ".dark" if theme == "dark" else ""
    density = f"@{scale}x" if scale != 1 else ""
    return f"{picture}{poster}{shade}{density}{suffix}"
