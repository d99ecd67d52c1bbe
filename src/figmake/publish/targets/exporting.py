"""What the files for LaTeX, Typst and Quarto have in common."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from figmake.errors import FigmakeError
from figmake.project.files import is_tools_folder
from figmake.project.layout import repository_of
from figmake.project.manifest import Value
from figmake.publish.catalogue import Catalogue
from figmake.publish.picture import Picture
from figmake.typeset.formatting import format_value, members_of, with_minus_signs
from figmake.typeset.text import Text

SIGNATURE = "Written by figmake"
HEADER = f"{SIGNATURE}. Each build replaces this file."

# A document cannot call Python, so each number is exported in these, and in any that one uses.
_USUAL_FORMATS = (
    *("", ".0f", ".1f", ".2f", ".3f", ".4f", ",.0f", ".0%", ".1%", ".2%"),
    *(".0sci", ".1sci", ".2sci", ".2sig", ".3sig"),
)
_LONGEST_LIST = 100  # of a longer one, only the members that a document uses are exported
_NAMES_OFFERED = 30
_FOLDERS_SEARCHED = 2_000


class Export(NamedTuple):
    text: str
    pictures: list[Picture]


# Given the path to `assets/` from the folder of the exported file, and the project's root.
Exporter = Callable[[Catalogue, str, Path], Export]


class Spellings:
    """Every value and member, in every format that the project's documents may ask for."""

    def __init__(self, catalogue: Catalogue, names: Iterable[str], formats: Iterable[str]) -> None:
        self.formats = list(dict.fromkeys([*_USUAL_FORMATS, *sorted(formats)]))
        self.values = dict(one for item in catalogue.values.items() for one in _with_members(*item))
        for name in sorted(set(names) - self.values.keys()):
            with suppress(FigmakeError):  # the compiler will say so
                self.values[name] = catalogue.look_up(name)

    def of(self, value: Value) -> Iterator[Text | None]:
        """Yield the value's text in each of `formats`, or None where one does not suit it."""
        is_long = isinstance(value, list) and len(value) > _LONGEST_LIST
        for spec in self.formats[: 1 if is_long else None]:
            try:
                yield for_print(format_value(value, spec))
            except FigmakeError:
                yield None

    def numbers(self) -> dict[str, float]:
        numbers = {name: members_of(one).get(".value", one) for name, one in self.values.items()}
        return {
            n: v for n, v in numbers.items() if isinstance(v, int | float) and type(v) is not bool
        }


def _with_members(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    yield name, value
    yield from ((name + ending, part) for ending, part in members_of(value).items())
    if isinstance(value, list) and len(value) <= _LONGEST_LIST:
        for index, member in enumerate(value):
            yield from _with_members(f"{name}[{index}]", member)


def uses_in_documents(
    root: Path, suffixes: tuple[str, ...], use: re.Pattern[str]
) -> tuple[set[str], set[str]]:
    """The groups `name` and `format` of each match, in the repository's documents."""
    found: list[re.Match[str]] = []
    for folder, inner, names in islice(os.walk(repository_of(root)), _FOLDERS_SEARCHED):
        is_tools = is_tools_folder(folder, [*inner, *names])
        inner[:] = sorted(name for name in inner if name[0] not in "._" and not is_tools)
        for path in (Path(folder, name) for name in names if name.endswith(suffixes)):
            with suppress(OSError):
                text = path.read_text("utf-8", "replace")
                found += use.finditer(text) if SIGNATURE not in text[:100] else ()
    return {one["name"] or "" for one in found}, {one["format"] or "" for one in found}


def choices(names: Collection[str]) -> dict[str, str]:
    """What to offer for an unknown name, by its start up to the first dot; "" for any other."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name.partition(".")[0], []).append(name)
    overview = [
        name if len(group) > 1 else group[0]
        for name, group in ((f"{start}.*", group) for start, group in groups.items())
    ]
    listed = {start: group for start, group in groups.items() if start not in names}
    listed[""] = list(names) if len(names) <= _NAMES_OFFERED else overview
    return {
        start: ", ".join(group[:_NAMES_OFFERED]) + ", ..." * (len(group) > _NAMES_OFFERED) or "none"
        for start, group in listed.items()
    }


def for_print(text: Text) -> Text:
    return Text(*(with_minus_signs(one) if isinstance(one, str) else one for one in text))


def label(name: str) -> str:
    """The name as cross-references give it."""
    return re.sub(r"[^\w-]+", "-", name)


def definitions(file: str) -> str:
    """The fixed part of an export, which lies beside this module."""
    return Path(__file__).with_name(file).read_text(encoding="utf-8")
