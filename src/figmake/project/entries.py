"""A value in `config.yaml` with its place, which can check its own type."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from figmake.errors import FigmakeError, did_you_mean
from figmake.project.yaml_file import Scalar, Section

# TeX's points, in which it reports a column's width.
_UNITS_AN_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27, "bp": 72, "pc": 6.0225}


class Entry(NamedTuple):
    raw: Any
    key: str = ""  # dotted, from the top of the file
    line: int = 1
    file: str = "config.yaml"

    @property
    def value(self) -> Any:
        return self.raw.value if isinstance(self.raw, Scalar) else self.raw

    def error(self, problem: str) -> FigmakeError:
        place = f"{self.key}: " if self.key else ""
        return FigmakeError(f"{self.file}:{self.line}: {place}{problem}")

    def expected(self, kind: str) -> FigmakeError:
        found = "nothing" if self.value is None else f"{self.value!r:.60}"
        return self.error(f"expected {kind}, found {found}.")

    def fields(
        self, known: Collection[str] | None = None, noun: str = "key"
    ) -> Iterator[tuple[str, "Entry"]]:
        if self.value is None:
            return
        if not isinstance(self.value, Section):
            raise self.expected("lines of the form 'key: value'")
        for key, value in self.value.items():
            name = unicodedata.normalize("NFC", self.value.spellings.get(key, str(key)))
            line = self.value.lines[key]
            if known is not None:
                Entry(name, self.key, line, self.file).one_of(known, noun)
            yield name, Entry(value, f"{self.key}.{name}".lstrip("."), line, self.file)

    def items(self) -> list["Entry"]:
        """The members of a list. A single value stands for a list of one."""
        if self.value is None:
            return []
        members = self.value if isinstance(self.value, list) else [self.value]
        return [self._replace(raw=member) for member in members]

    def one_of(self, choices: Collection[str], noun: str) -> str:
        name = unicodedata.normalize("NFC", self.text())
        if name in choices:
            return name
        listing = f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= 20 else ""
        raise self.error(f"unknown {noun} '{name}'.{did_you_mean(name, choices) or listing}")

    def text(self) -> str:
        if isinstance(self.raw, Scalar):
            return self.raw.spelling
        if not isinstance(self.raw, str):
            raise self.expected("text (in quotes if it starts with #, { or [)")
        return self.raw

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.expected("true or false")
        return self.value

    def integer(self, least: int | None = None) -> int:
        whole = type(self.value) is int or (type(self.value) is float and self.value.is_integer())
        if not whole or (least is not None and self.value < least):
            raise self.expected("a whole number" + ("" if least is None else f", {least} or more"))
        return int(self.value)

    def positive(self) -> float:
        if type(self.value) not in (int, float) or not self.value > 0:
            raise self.expected("a number above 0")
        return float(self.value)

    def inches(self) -> float:
        found = re.fullmatch(rf"(\d+\.?\d*|\.\d+) *({'|'.join(_UNITS_AN_INCH)})", self.text())
        inches = float(found[1]) / _UNITS_AN_INCH[found[2]] if found else 0
        if not 0.1 <= inches <= 100:
            raise self.expected("a length with its unit, such as 3.4in, 86mm or 246pt")
        return inches

    def folder(self) -> str:
        """The value as a folder inside the project, relative to its root."""
        path = posixpath.normpath(self.text().replace("\\", "/"))
        if path.partition("/")[0] in ("", "..", "~") or ":" in path:
            raise self.expected("a folder inside the project")
        return path

    def plain(self) -> Any:
        """The value as ordinary dicts and lists."""
        if isinstance(self.value, dict):
            return {key: Entry(value).plain() for key, value in self.value.items()}
        if isinstance(self.value, list):
            return [Entry(value).plain() for value in self.value]
        return self.value
