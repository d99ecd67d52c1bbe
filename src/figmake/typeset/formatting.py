"""Recorded values and tables as the text that a reader sees."""

import re
from typing import NamedTuple

from figmake.errors import FigmakeError
from figmake.project.manifest import Table, Value
from figmake.typeset.numbers import NOT_FINITE, format_number
from figmake.typeset.text import Text, read_markup

MISSING = "—"
_TOO_WIDE = re.compile(r"[1-9]\d\d")


class TextTable(NamedTuple):
    headings: list[Text]
    numeric: list[bool]  # such columns are aligned to the right
    rows: list[list[Text]]


def format_value(value: Value, spec: str = "") -> Text:
    """A value as text. `spec` is a Python format specification, or like `.1sci` or `.3sig`."""
    if isinstance(value, list):
        return Text.joined(", ", (_member(member, spec) for member in value))
    if value is None:
        return Text(MISSING)
    if _TOO_WIDE.search(spec):
        raise FigmakeError(f"the format '{spec}' asks for more than the limit of 99 digits.")
    try:
        if not isinstance(value, dict):
            return Text(format_number(value, spec))
        if "markup" in value:
            return read_markup(format(value["markup"], spec))
        from figmake.typeset.quantities import format_quantity

        return format_quantity(value, spec)
    except (ValueError, OverflowError) as error:
        advice = "Try .2f, ,.0f, .1%, .3sig or .1sci." if is_number(value) else "Leave it out."
        shown = format_value(value) if isinstance(value, dict) else repr(value)
        raise FigmakeError(f"the format '{spec}' does not suit {shown!s:.60}. {advice}") from error


def format_table(table: Table) -> TextTable:
    specs = table.formats or [""] * len(table.columns)
    rows = [
        # A word such as "diverged" may stand in a column of numbers.
        [format_value(cell, "" if _is_text(cell) else spec) for cell, spec in cells]
        for cells in (zip(row, specs, strict=True) for row in table.rows)
    ]
    numeric = [any(is_number(row[column]) for row in table.rows) for column in range(len(specs))]
    headings = [Text(one) if isinstance(one, str) else format_value(one) for one in table.columns]
    return TextTable(headings, numeric, rows)


def is_number(value: Value) -> bool:
    if isinstance(value, dict | str):
        return "value" in value if isinstance(value, dict) else value in NOT_FINITE
    return type(value) in (int, float)


def members_of(value: Value) -> dict[str, Value]:
    """The parts of a quantity, by what follows its name."""
    if not isinstance(value, dict) or "value" not in value:
        return {}
    members = {f".{key}": part for key, part in value.items()}
    if (error := value.get("error")) is not None:
        members[".minus"], members[".plus"] = error if isinstance(error, list) else (error, error)
    return members


def with_minus_signs(text: str) -> str:
    """Turn each hyphen before a number into a minus sign: in print it is visibly too short."""
    return re.sub(r"(?<![^\s(\[=])-(?=[\d∞])", "−", text)


def _is_text(value: Value) -> bool:
    return isinstance(value, str | dict) and not is_number(value)


def _member(value: Value, spec: str) -> Text:
    text = format_value(value, spec)
    return Text("(", text, ")") if isinstance(value, list) else text
