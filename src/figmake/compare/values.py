"""Which values and tables changed, by more than rounding and more than their tolerance."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import zip_longest

from figmake.project.config import Step
from figmake.project.manifest import RESIDUE, ROUNDING, Manifest, Table, Value
from figmake.typeset.formatting import format_value


def same_value(before: Value, after: Value, tolerance: float = 0) -> bool:
    if isinstance(before, list) and isinstance(after, list):
        return len(before) == len(after) and all(
            same_value(old, new, tolerance) for old, new in zip(before, after, strict=True)
        )
    if isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
        return all(same_value(before[key], after[key], tolerance) for key in before)
    if isinstance(before, bool) or isinstance(after, bool):
        return before is after
    if not (isinstance(before, int | float) and isinstance(after, int | float)):
        return before == after
    if tolerance and abs(after - before) <= tolerance * abs(before or after):
        return True
    if _is_count(before) and _is_count(after):
        return before == after
    return math.isclose(before, after, rel_tol=ROUNDING) or (
        abs(after - before) <= RESIDUE and _is_residue(before) and _is_residue(after)
    )


def _is_count(number: float) -> bool:
    return isinstance(number, int) or (number.is_integer() and abs(number) < 1e12)


def _is_residue(number: float) -> bool:
    """Whether a number may be what is left from subtracting two numbers near 1.

    Such a difference has no bits below theirs, whereas a constant like 7e-34 has.
    """
    return (number * 2**60).is_integer()


def matches(pattern: str, step: str, name: str) -> bool:
    """Whether a key under the step's `tolerance` covers this name, which starts with the step's."""
    spellings = name, name.removeprefix(f"{step}.")
    return pattern in spellings or any(fnmatchcase(spelling, pattern) for spelling in spellings)


def possible_steps(name: str) -> list[str]:
    """What the step of this value may be called, since both names may hold dots."""
    return [name[:end] for end, letter in enumerate(name) if letter == "."]


def tolerance_of(name: str, steps: Mapping[str, Step]) -> float:
    """The tolerance of a value, table or `table.column`. The most specific pattern wins."""
    candidates = [
        (len(pattern.removeprefix(f"{step}.").replace("*", "")), tolerance)
        for step in possible_steps(name)
        if step in steps
        for pattern, tolerance in steps[step].settings.tolerance.items()
        if matches(pattern, step, name)
    ]
    return max(candidates, default=(0, 0))[1]


@dataclass(frozen=True)
class Change:
    name: str  # of a value or table
    before: str | None  # as text; None if it was not there
    after: str | None
    place: str = ""  # within a table, such as "row 2, cost"
    relative: float | None = None  # the change of a number, as a share of what it was

    @property
    def subject(self) -> str:
        return f"{self.name} ({self.place})" if self.place else self.name


def changes(before: Manifest, after: Manifest, steps: Mapping[str, Step]) -> Iterator[Change]:
    """What differs among the values and tables, beyond the tolerances of these steps."""
    tolerated: set[tuple[str, str]] = set()
    for name in after.values | before.values:
        if name not in before.values:
            yield Change(name, None, _text(after.values[name]))
        elif name not in after.values:
            yield Change(name, _text(before.values[name]), None)
        elif not same_value(old := before.values[name], new := after.values[name]):
            if same_value(old, new, tolerance := tolerance_of(name, steps)):
                tolerated.update(_pairs(old, new))
            else:
                yield from _changes(name, old, new, tolerance)
    for name in after.tables | before.tables:
        yield from _table_changes(
            name, before.tables.get(name), after.tables.get(name), steps, tolerated
        )


def _pairs(before: Value, after: Value) -> Iterator[tuple[str, str]]:
    if isinstance(before, list) and isinstance(after, list):
        for old, new in zip(before, after, strict=True):
            yield from _pairs(old, new)
    yield repr(before), repr(after)


def _table_changes(
    name: str,
    before: Table | None,
    after: Table | None,
    steps: Mapping[str, Step],
    tolerated: set[tuple[str, str]],
) -> Iterator[Change]:
    if before is None or after is None:
        yield Change(name, _shape(before), _shape(after))
        return
    olds, news = _columns(before), _columns(after)
    shared = [column for column in news if column in olds]
    if before.columns != after.columns:
        yield Change(name, ", ".join(before.column_names), ", ".join(after.column_names), "columns")
    formats = [
        [table.formats[at[c]] for c in shared if table.formats]
        for table, at in ((before, olds), (after, news))
    ]
    if formats[0] != formats[1]:
        yield Change(name, repr(formats[0]), repr(formats[1]), "formats")
    tolerances = [
        tolerance_of(f"{name}.{one}", steps) or tolerance_of(name, steps) for one, _ in shared
    ]
    for number, (old_row, new_row) in enumerate(zip_longest(before.rows, after.rows), 1):
        if old_row is None or new_row is None:
            texts = [None if row is None else _text(row) for row in (old_row, new_row)]
            yield Change(name, texts[0], texts[1], f"row {number}")
            continue
        for column, tolerance in zip(shared, tolerances, strict=True):
            old, new = old_row[olds[column]], new_row[news[column]]
            # A cell that moved exactly as a tolerated value did is that value.
            if (repr(old), repr(new)) not in tolerated:
                yield from _changes(name, old, new, tolerance, f"row {number}, {column[0]}")


def _columns(table: Table) -> dict[tuple[str, int], int]:
    """Each column's index, by its heading and the number of earlier ones with that heading."""
    names = table.column_names
    return {(name, names[:at].count(name)): at for at, name in enumerate(names)}


def _changes(
    name: str, before: Value, after: Value, tolerance: float, place: str = ""
) -> Iterator[Change]:
    """Yield a `Change` for a value that differs, or for each such item or part of a quantity."""
    if same_value(before, after, tolerance):
        return
    if isinstance(before, list) and isinstance(after, list):
        for at in range(max(len(before), len(after))):
            item = f"{place} item {at + 1}".strip()
            if at < min(len(before), len(after)):
                yield from _changes(name, before[at], after[at], tolerance, item)
            else:
                texts = [_text(side[at]) if at < len(side) else None for side in (before, after)]
                yield Change(name, texts[0], texts[1], item)
    elif isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
        for key in before:
            yield from _changes(name, before[key], after[key], tolerance, f"{place} {key}".strip())
    else:
        yield _change(name, before, after, place)


def _change(name: str, before: Value, after: Value, place: str) -> Change:
    if isinstance(before, float) and isinstance(after, float):
        # As few digits as show the change.
        digits = next(n for n in range(6, 18) if f"{before:.{n}g}" != f"{after:.{n}g}")
        texts = f"{before:.{digits}g}", f"{after:.{digits}g}"
    else:
        texts = _text(before), _text(after)
    if isinstance(before, bool) or not (
        before and isinstance(before, int | float) and isinstance(after, int | float)
    ):
        return Change(name, *texts, place)
    return Change(name, *texts, place, (after - before) / abs(before))


def _text(value: Value) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    text = str(format_value(value)) if isinstance(value, dict) else text
    return text if len(text) <= 200 else f"{text[:200]}…"


def _shape(table: Table | None) -> str | None:
    return f"a table of {len(table.rows)} × {len(table.columns)}" if table else None
