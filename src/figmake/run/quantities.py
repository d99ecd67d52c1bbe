"""What a script can record beside numbers and text: quantities, and markup."""

from dataclasses import dataclass
from functools import reduce
from numbers import Integral
from operator import mul
from typing import Any

from figmake.errors import FigmakeError
from figmake.project.manifest import finite_or_named
from figmake.typeset.formatting import format_value
from figmake.typeset.text import read_markup


@dataclass(frozen=True)
class Markup:
    """Text with markup. It is no subclass of `str`, which a data frame would make plain."""

    text: str

    def __post_init__(self) -> None:
        read_markup(self.text)  # so that a mistake is reported at the script's line

    def __str__(self) -> str:
        return self.text

    def stored(self) -> dict[str, Any]:
        return {"markup": self.text}


@dataclass(frozen=True)
class Quantity:
    value: float
    error: float | tuple[float, float] | None = None  # the pair is (below, above)
    unit: str | Markup = ""

    def __format__(self, spec: str) -> str:
        return str(format_value(self.stored(), spec))

    def __str__(self) -> str:
        return format(self)

    def stored(self) -> dict[str, Any]:
        data: dict[str, Any] = {"value": finite_or_named(self.value)}
        if isinstance(self.error, tuple):
            data["error"] = list(map(finite_or_named, self.error))
        elif self.error is not None:
            data["error"] = finite_or_named(self.error)
        if self.unit:
            data["unit"] = self.unit.stored() if isinstance(self.unit, Markup) else self.unit
        return data


def as_quantity(value: Any) -> Any:
    """Convert an uncertainties, pint or astropy object to `Quantity`. Return others as they are."""
    return quantity(value) if _has_unit(value) or hasattr(value, "nominal_value") else value


def quantity(value: Any, error: Any = None, unit: Any = None) -> Any:
    """Make a `Quantity`, or a list of them from an array.

    If the value has a unit of its own, `unit` converts both it and the error.
    """
    if _has_unit(value):
        value = value.to(unit) if unit else value
        unit = _unit_of(value)
    elif unit and not isinstance(unit, str | Markup):
        unit = _unit_of(1 * unit)
    if getattr(unit, "scale", 1) != 1 and unit.bases:  # astropy's, as in 1e-17 erg / s
        value, error = (
            one if one is None or _has_unit(one) else one * unit for one in (value, error)
        )
        return quantity(value, error, reduce(mul, map(pow, unit.bases, unit.powers)))
    value, error = _magnitude(value, unit), _magnitude(error, unit, is_difference=True)
    if not isinstance(unit, str | Markup | None):
        unit = format(unit, "~P" if _is_from(unit, "pint") else "unicode")
    if isinstance(value, list):
        errors = _errors_of_each(error, len(value))
        return [quantity(one, own, unit) for one, own in zip(value, errors, strict=True)]
    if hasattr(value, "nominal_value"):
        value, error = value.nominal_value, value.std_dev if error is None else error
    return Quantity(_number(value), None if error is None else _error(error), unit or "")


def _is_from(value: Any, library: str) -> bool:
    return any(kind.__module__.partition(".")[0] == library for kind in type(value).__mro__)


def _has_unit(value: Any) -> bool:
    return hasattr(value, "to") and (
        hasattr(value, "magnitude") if _is_from(value, "pint") else _is_astropys(value)
    )


def _is_astropys(value: Any) -> bool:
    return _is_from(value, "astropy") and getattr(value, "unit", None) is not None


def _unit_of(value: Any) -> Any:
    return value.units if _is_from(value, "pint") else value.unit


def _magnitude(value: Any, unit: Any, *, is_difference: bool = False) -> Any:
    """The value as plain numbers in `unit`, with lists for arrays."""
    if _has_unit(value):
        if not unit:
            raise FigmakeError("A quantity's error has a unit, but its value has none.")
        if is_difference and _is_from(value, "pint"):  # 1 K is 1 °C here, not -272
            zero = value._REGISTRY.Quantity(0, unit)
            value, unit = value - type(zero)(0, value.units), (zero - zero).units
        value = value.to(getattr(unit, "function_unit", unit) if is_difference else unit)
        value = value.magnitude if _is_from(value, "pint") else value.value
    if isinstance(value, list | tuple) or len(getattr(value, "shape", ())):
        return [_magnitude(one, unit, is_difference=is_difference) for one in value]
    return value


def _errors_of_each(error: Any, count: int) -> list[Any]:
    if not isinstance(error, list):
        return [error] * count
    if len(error) == 2 and all(isinstance(side, list) and len(side) == count for side in error):
        return list(zip(*error, strict=True))
    if len(error) != count or any(isinstance(one, list) for one in error):
        raise FigmakeError(f"The errors of {count} values are one number, {count}, or 2 × {count}.")
    return error


def _error(error: Any) -> float | tuple[float, float]:
    sizes = list(map(_number, error if isinstance(error, list) else [error]))
    if len(sizes) != 1 + isinstance(error, list) or any(size < 0 for size in sizes):
        raise FigmakeError(
            f"An error is a number, or the pair (below, above), and never negative: {error}"
        )
    return (sizes[0], sizes[1]) if isinstance(error, list) else sizes[0]


def _number(value: Any) -> float:
    if not hasattr(value, "__float__") or isinstance(value, str):
        raise FigmakeError(f"A quantity is made of real numbers, and {value!r:.60} is none.")
    return int(value) if isinstance(value, Integral) else float(value)
