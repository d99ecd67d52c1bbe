"""Make a record's table from rows, columns or a data frame."""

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
        [one.stored() if isinstance(one, Markup) else one for one in headings],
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
        return [
            (
                one,
                getattr(data[one], "quantity", data[one])
                if getattr(data[one], "unit", None)
                else data[one],
            )
            for one in names
        ]
    rows = list(data)
    if isinstance(data, Mapping):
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


def _index_columns(index: Any) -> Columns:
    """Row numbers that are left from filtering or sorting are no labels."""
    levels = map(index.get_level_values, range(index.nlevels))
    return [
        ("" if level.name is None else level.name, level)
        for level in levels
        if level.name is not None or level.dtype.kind != "i" or index.nlevels > 1
    ]


def _heading(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(map(str, label)).strip()
    return label if isinstance(label, str) else str(label)
