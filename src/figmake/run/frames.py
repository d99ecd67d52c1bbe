"""Data frames of pandas and polars as plain arrays, with a layout in JSON, and back."""

import io
import json
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from figmake.errors import FigmakeError

LAYOUT = "layout"
Parts = dict[str, NDArray[Any]]
# Objects that their text gives back.
_READERS: dict[str, Any] = {
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "Decimal": Decimal,
}


def is_frame(value: Any) -> bool:
    return _library(value) is not None


def take_apart(name: str, frame: Any) -> Parts:
    parts: Parts = {}

    def keep(array: Any) -> str:
        parts[key := str(len(parts))] = np.array(array, order="C")
        return key

    is_series = hasattr(frame, "to_frame")
    describe = _describe_pandas if _library(frame) == "pandas" else _describe_polars
    try:
        layout = describe(frame.to_frame() if is_series else frame, keep)
        layout |= {"series": [_plain(frame.name)]} if is_series else {}
    except TypeError as error:
        raise FigmakeError(f"'{name}' cannot be stored: {error}") from error
    return parts | {LAYOUT: np.frombuffer(json.dumps(layout).encode(), np.uint8)}


def put_together(parts: Parts) -> Any:
    layout = json.loads(parts[LAYOUT].tobytes())
    frame = (_pandas_frame if "index" in layout else _polars_frame)(layout, parts)
    if "series" not in layout:
        return frame
    series = frame.iloc[:, 0] if "index" in layout else frame.to_series()
    return series.rename(_object(layout["series"][0]))


def _library(value: Any) -> str | None:
    for kind in type(value).__mro__:
        library = kind.__module__.partition(".")[0]
        if kind.__name__ in ("DataFrame", "Series") and library in ("pandas", "polars"):
            return library
    return None


def _describe_polars(frame: Any, keep: Any) -> dict[str, Any]:
    """The layout of a polars frame, whose arrays go to `keep`.

    Floats are kept apart, so that a change in their last bits is recognised as rounding.
    """
    import polars

    floats = {one.name: keep(one.fill_null(0)) for one in frame if one.dtype.is_float()}
    rest = frame.with_columns(frame[name].is_null() for name in floats).rechunk()
    rest.write_ipc(content := io.BytesIO(), compat_level=polars.CompatLevel.oldest())
    return {"floats": floats, "rest": keep(np.frombuffer(content.getvalue(), np.uint8))}


def _polars_frame(layout: dict[str, Any], parts: Parts) -> Any:
    import polars

    rest = polars.read_ipc(parts[layout["rest"]].tobytes())
    return rest.with_columns(
        polars.Series(name, parts[key]).set(rest[name], None)
        for name, key in layout["floats"].items()
    )


def _describe_pandas(frame: Any, keep: Any) -> dict[str, Any]:
    return {
        "index": _describe_index(frame.index, keep),
        "labels": _describe_index(frame.columns, keep),
        "columns": [_describe_column(column, keep) for _, column in frame.items()],
    }


def _pandas_frame(layout: dict[str, Any], parts: Parts) -> Any:
    import pandas

    frame = pandas.DataFrame(dict(enumerate(_column(one, parts) for one in layout["columns"])))
    frame = frame if layout["columns"] else pandas.DataFrame(index=_index(layout["index"], parts))
    frame.index, frame.columns = (_index(layout[axis], parts) for axis in ("index", "labels"))
    return frame


def _describe_index(index: Any, keep: Any) -> dict[str, Any]:
    names = {"names": list(map(_plain, index.names))}
    if type(index).__name__ == "RangeIndex":
        return names | {"range": [index.start, index.stop, index.step]}
    import pandas

    levels = map(index.get_level_values, range(index.nlevels))
    return names | {
        "levels": [
            _describe_column(pandas.Series(level, dtype=level.dtype), keep) for level in levels
        ],
        "freq": _frequency(index) if index.dtype.kind in "mM" else None,
    }


def _frequency(index: Any) -> str | None:
    """The name of the index's frequency, if that can restore it. The dates are kept in any case."""
    from pandas.tseries.frequencies import to_offset

    with suppress(ValueError, AttributeError):
        return index.freqstr if to_offset(index.freqstr) == index.freq else None
    return None


def _describe_zone(zone: Any) -> Any:
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    if (offset := zone.utcoffset(None)) is not None:
        return [offset.total_seconds(), zone.tzname(None)]
    if file := getattr(zone, "_filename", None):  # dateutil's
        return f"dateutil/{file.rpartition('zoneinfo/')[2]}"
    raise TypeError(f"the time zone {zone} has no name. Convert it to one that has.")


def _zone(described: Any) -> Any:
    if isinstance(described, str):
        return described
    plain = timezone(timedelta(seconds=described[0]))
    return (
        plain
        if described[1] in (None, str(plain))
        else timezone(plain.utcoffset(None), described[1])
    )


def _index(layout: dict[str, Any], parts: Parts) -> Any:
    import pandas

    names = list(map(_object, layout["names"]))
    if "range" in layout:
        return pandas.RangeIndex(*layout["range"], name=names[0])
    levels = [_column(one, parts) for one in layout["levels"]]
    if len(levels) > 1:
        return pandas.MultiIndex.from_arrays(levels, names=names)
    index = pandas.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False).rename(names[0])
    return type(index)(index, freq=layout["freq"]) if layout["freq"] else index


def _describe_column(column: Any, keep: Any) -> dict[str, Any]:
    import pandas

    dtype = column.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        categories = _describe_index(dtype.categories, keep)
        return {"codes": keep(column.cat.codes), "of": categories, "ordered": dtype.ordered}
    if isinstance(dtype, pandas.IntervalDtype):
        ends = (column.array.left, column.array.right)
        return {"ends": [_describe_index(end, keep) for end in ends], "closed": dtype.closed}
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return {"utc": keep(column.dt.tz_convert(None)), "zone": _describe_zone(dtype.tz)}
    if isinstance(dtype, pandas.PeriodDtype):
        return {"ordinals": keep(column.array.asi8), "dtype": str(dtype)}
    if isinstance(dtype, np.dtype) and not dtype.hasobject:
        return {"array": keep(column)}
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        numbers = column.to_numpy(dtype.numpy_dtype, na_value=0)
        return {"array": keep(numbers), "missing": keep(column.isna()), "dtype": str(dtype)}
    try:
        return {
            "items": list(map(_plain, column)),
            "dtype": str(pandas.api.types.pandas_dtype(str(dtype))),
        }
    except (TypeError, NotImplementedError) as error:
        raise TypeError(f"in its column {column.name!r}, {error}") from error


def _column(layout: dict[str, Any], parts: Parts) -> Any:
    import pandas

    match layout:
        case {"codes": codes, "of": categories, "ordered": ordered}:
            values = pandas.Categorical.from_codes(parts[codes], _index(categories, parts), ordered)
        case {"ends": [left, right], "closed": closed}:
            ends = _index(left, parts), _index(right, parts)
            values = pandas.arrays.IntervalArray.from_arrays(*ends, closed)
        case {"utc": times, "zone": zone}:
            values = pandas.DatetimeIndex(parts[times], tz="UTC").tz_convert(_zone(zone))
        case {"ordinals": ordinals, "dtype": dtype}:
            kind = pandas.api.types.pandas_dtype(dtype)
            values = pandas.arrays.PeriodArray(parts[ordinals], dtype=kind)
        case {"array": numbers, "missing": missing, "dtype": dtype}:
            return pandas.Series(parts[numbers], dtype=dtype).mask(parts[missing])
        case {"items": items, "dtype": dtype}:
            return pandas.Series(list(map(_object, items)), dtype=dtype)
        case _:
            values = parts[layout["array"]]
    return pandas.Series(values)


def _plain(item: Any) -> Any:
    item, kind = item.item() if isinstance(item, np.generic) else item, type(item).__name__
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, list | tuple):
        return {"tuple" if isinstance(item, tuple) else "list": list(map(_plain, item))}
    if kind in (*_READERS, "Timestamp", "NAType", "NaTType"):
        return {kind: str(item)}
    raise TypeError(f"a {kind} is no number, text or date.")


def _object(plain: Any) -> Any:
    if not isinstance(plain, dict):
        return plain
    [(kind, content)] = plain.items()
    if kind in ("list", "tuple"):
        return (tuple if kind == "tuple" else list)(map(_object, content))
    if kind in _READERS:
        return _READERS[kind](content)
    import pandas

    return pandas.NA if kind == "NAType" else pandas.Timestamp(content)
