"""A number with its error and unit, rounded so that no digit is shown that the error swamps."""

import re
from decimal import Context, Decimal
from typing import Any

from figmake.typeset.numbers import format_number, times_ten_to
from figmake.typeset.text import Errors, Text, read_markup

_FORMAT = re.compile(r"(?P<sign>\+?)z?(?P<comma>,?)(?:\.(?P<digits>\d+))?(?P<kind>f|%|e|sci|sig|)")
_ATTACHED_UNITS = ("%", "°", "′", "″")
_EXACT = Context(prec=1000)


def format_quantity(quantity: dict[str, Any], spec: str) -> Text:
    """A quantity as text, with error and unit. Raises ValueError if the format does not suit."""
    value, error, unit = (quantity.get(key) for key in ("value", "error", "unit"))
    errors = [] if error is None else error if isinstance(error, list) else [error]
    if not errors:
        number = Text(format_number(value or 0, spec))
    elif any(isinstance(one, str) for one in [value, *errors]) or not any(errors):
        number = _with_errors(*(format_number(one or 0, spec) for one in [value, *errors]))
    else:
        number = _rounded(Decimal(repr(value)), [Decimal(repr(one)) for one in errors], spec)
    unit = read_markup(unit["markup"]) if isinstance(unit, dict) else Text(unit or "")
    is_attached = not unit or unit[0] in _ATTACHED_UNITS
    if unit and is_attached and errors and not str(number).startswith("("):
        number = Text("(", number, ")")
    return Text(number, "" if is_attached else " ", unit)


def _last_place(error: Decimal) -> int:
    """The power of ten to which an error is rounded, by the Particle Data Group's rule.

    An error that starts with 100 to 354 keeps two digits, and any other keeps one. From 950 on,
    that one rounds up to "10".
    """
    return error.adjusted() - (error.scaleb(2 - error.adjusted()) < 355)


def _rounded(value: Decimal, errors: list[Decimal], spec: str) -> Text:
    if not (asked := _FORMAT.fullmatch(spec)) or (asked["digits"] and not asked["kind"]):
        raise ValueError(spec)
    kind, digits = asked["kind"], int(asked["digits"]) if asked["digits"] else None
    if kind == "%":
        value, errors = value.scaleb(2), [error.scaleb(2) for error in errors]
    least = min(filter(None, errors))
    place = _last_place(least)
    if kind == "sig" and digits:
        place = Decimal(f"{least:.{digits - 1}e}").adjusted() - digits + 1
    exponent = max(abs(_round(one, place)) for one in [value, *errors]).adjusted()
    is_scaled = kind in ("e", "sci") or (kind in ("", "sig") and (place >= 3 or exponent < -3))
    if digits is not None and kind != "sig":
        exponent = Decimal(f"{max(abs(value), *errors):.{digits}e}").adjusted()
        place = exponent * is_scaled - digits
    shown = [_round(one, place).scaleb(-exponent * is_scaled, _EXACT) for one in [value, *errors]]
    number = _with_errors(
        f"{shown[0]:{asked['sign']}z{asked['comma']}f}",
        *(f"{error:{asked['comma']}f}" for error in shown[1:]),
    )
    factor = times_ten_to(exponent) if is_scaled and exponent else "%" * (kind == "%")
    return Text("(", number, ")", factor) if factor else number


def _round(number: Decimal, place: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(place), context=_EXACT)


def _with_errors(value: str, minus: str, plus: str | None = None) -> Text:
    return Text(f"{value} ± {minus}") if plus in (None, minus) else Text(value, Errors(plus, minus))
