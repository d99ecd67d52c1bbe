"""Turn what a script hands over into what a record holds, and back."""

from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from figmake.errors import FigmakeError, did_you_mean
from figmake.project.manifest import Value, finite_or_named
from figmake.run.quantities import Markup, Quantity, as_quantity, quantity

MAX_LIST_LENGTH = 10_000
_MISSING = ("NAType", "NaTType", "MaskedConstant")
_TIMES = ("datetime64", "timedelta64")


class Namespace(dict[Any, Any]):
    """A dict whose keys are also attributes. A key wins over a method, so `.values` can be data."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        known = [str(key) for key in self]
        hint = did_you_mean(name, known) or f" There is: {', '.join(known) or 'nothing'}."
        raise AttributeError(f"There is no '{name}'.{hint}")


def with_attributes(data: Any) -> Any:
    if isinstance(data, dict):
        return Namespace({key: with_attributes(value) for key, value in data.items()})
    return [with_attributes(item) for item in data] if isinstance(data, list) else data


def flatten(nested: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def nest(flat: Mapping[str, Any]) -> Namespace:
    """Undo `flatten`. A dot that belongs to a key, as in {0.5: ...}, leaves "0.5" reachable."""
    groups: dict[str, dict[str, Any]] = {}
    for name, value in flat.items():
        head, dot, rest = name.partition(".")
        if dot:
            groups.setdefault(head, {})[rest] = value
    return Namespace({head: nest(group) for head, group in groups.items()} | _leaves(flat))


def _leaves(flat: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flat.items() if "." not in name or name[0].isdigit()}


def to_value(name: str, value: Any) -> Value:
    if getattr(value, "ndim", 1) == 0 and getattr(value, "mask", False):
        return None
    value = as_quantity(value)
    if isinstance(value, Quantity | Markup):
        return value.stored()
    if getattr(value, "ndim", 1) and hasattr(value, "to_list"):  # a series, whose labels go
        value = value.to_list()
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        if len(value) > MAX_LIST_LENGTH:
            raise FigmakeError(
                f"'{name}' has {len(value):,} items, and a recorded list may have "
                f"{MAX_LIST_LENGTH:,}. Use figmake.store for arrays."
            )
        return [to_value(name, item) for item in value]
    if type(value).__name__ in _MISSING or str(getattr(value, "dtype", "")).startswith(_TIMES):
        return None if str(value) in ("NaT", "<NA>", "--") else str(value)
    if hasattr(value, "item"):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return finite_or_named(float(value))
    if isinstance(value, date | time | timedelta) or type(value).__name__ in ("Period", "Interval"):
        return str(value).removesuffix(" 00:00:00")
    raise FigmakeError(
        f"'{name}' is a {type(value).__name__}. Record numbers, quantities, text, or lists and "
        "dicts of them."
    )


def from_value(value: Value) -> Any:
    if isinstance(value, list):
        return [from_value(item) for item in value]
    if isinstance(value, dict):
        parts = {
            key: part if key == "unit" and isinstance(part, str) else from_value(part)
            for key, part in value.items()
        }
        return Markup(value["markup"]) if "markup" in value else quantity(**parts)
    return float(value) if isinstance(value, str) and value in ("nan", "inf", "-inf") else value
