"""Make a record's table from rows, columns or a data frame."""

import sys
from collections.abc import Mapping
from typing import Any

from figmake.errors import FigmakeError, did_you_mean
from figmake.project.manifest import Table
from figmake.run.quantities import Markup
from figmake.run.values import to_value

MAX_TABLE_CELLS = 100_000

Columns = list[tuple[Any, Any]]  # each with its heading, which two may share


def to_table(name: str, data: Any, formats: Mapping[Any, str]) -> Table:
    columns = _columns(name, data)
    labels, lengths = [label for label, _ in columns], {len(cells) for _, cells in columns}
    if len(lengths) > 1:
        raise FigmakeError(f"The columns of the table '{name}' differ in length.")
    if not any(lengths):
        raise FigmakeError(f"The table '{name}' needs rows, and has none.")
    if max(lengths) * len(columns) > MAX_TABLE_CELLS:
        raise FigmakeError(f"The table '{name}' has more than {MAX_TABLE_CELLS:,} cells.")
    headings = list(map(_heading, labels))
    for label in formats:
        if label not in labels and label not in headings:
            hint = did_you_mean(str(label), headings)
            raise FigmakeError(f"The table '{name}' has no column '{label}' to format.{hint}")
    rows = zip(*(cells for _, cells in columns), strict=True)
    return Table(
        [one.stored() if isinstance(one, Markup) else _heading(one) for one in labels],
        [formats.get(label, formats.get(_heading(label), "")) for label in labels],
        [[to_value(name, cell) for cell in row] for row in rows],
    )


def _columns(name: str, data: Any) -> Columns:
    data = data.to_frame() if hasattr(data, "to_frame") else data
    if hasattr(data, "iloc") and hasattr(data, "axes"):
        return [*_index_columns(data.index), *data.items()]
    if hasattr(data, "get_columns"):  # polars
        return [(column.name, column) for column in data.get_columns()]
    if names := getattr(getattr(data, "dtype", None), "names", None):  # NumPy and astropy
        return [(one, _with_unit(data[one])) for one in names]
    rows = list(data)
    if isinstance(data, Mapping):
        if any(hasattr(one, "reindex") for one in data.values()):  # series meet by their labels
            return _columns(name, sys.modules["pandas"].DataFrame(data))
        if all(
            hasattr(one, "__len__") and not isinstance(one, str | Mapping) for one in data.values()
        ):
            return list(data.items())
    elif all(isinstance(row, Mapping) for row in rows):
        labels = dict.fromkeys(label for row in rows for label in row)
        return [(label, [row.get(label) for row in rows]) for label in labels]
    raise FigmakeError(
        f"The table '{name}' needs rows, each a dict from heading to value, or a dict of columns, "
        "or a data frame."
    )


def _with_unit(column: Any) -> Any:
    if not (getattr(column, "unit", None) and hasattr(column, "quantity")):
        return column
    masks = getattr(column, "mask", [False] * len(column))
    return [
        None if is_masked else one for one, is_masked in zip(column.quantity, masks, strict=True)
    ]


def _index_columns(index: Any) -> Columns:
    """A pandas index as columns, or none if it only numbers the rows, in any order."""
    if index.names == [None] and index.dtype.kind == "i" and sorted(index) == [*range(len(index))]:
        return []
    levels = map(index.get_level_values, range(index.nlevels))
    return [("" if level.name is None else level.name, level) for level in levels]


def _heading(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(map(str, label)).strip()
    return str(label)
