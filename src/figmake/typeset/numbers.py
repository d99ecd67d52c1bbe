"""One number in a format: one of Python's, or `sci` or `sig`."""

import re

NOT_FINITE = {"nan": "NaN", "inf": "∞", "-inf": "-∞"}
_RAISE = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_OWN_FORMAT = re.compile(r"(?P<flags>\+?,?)(?:\.(?P<digits>\d+))?(?P<kind>sci|sig)")
_DEFAULT_DIGITS = 4


def format_number(value: float | str, spec: str) -> str:
    """Format a number or a string. Raises ValueError if the format does not suit the value."""
    if isinstance(value, str) and value in NOT_FINITE:
        return NOT_FINITE[value]
    return _by_spec(value, spec).strip() if spec else _by_default(value)


def times_ten_to(exponent: int) -> str:
    return f"\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{str(exponent).translate(_RAISE)}"


def _by_default(value: float | str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, float):
        return str(value)
    if value and not 1e-4 <= abs(value) < 1e9:
        return _scientific(value, "", None)
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:z.{_DEFAULT_DIGITS}g}"


def _by_spec(value: float | str, spec: str) -> str:
    own = _OWN_FORMAT.fullmatch(spec)
    if own and not isinstance(value, str):
        digits = None if own["digits"] is None else int(own["digits"])
        if own["kind"] == "sci":
            return _scientific(value, own["flags"], digits)
        return _significant(value, own["flags"], digits or _DEFAULT_DIGITS)
    if spec.endswith("d") and isinstance(value, float) and value.is_integer():
        value = int(value)
    return format(value, spec)


def _scientific(number: float, flags: str, decimals: int | None) -> str:
    places = _DEFAULT_DIGITS - 1 if decimals is None else decimals
    mantissa, _, exponent = f"{number:{flags}.{places}e}".partition("e")
    if decimals is None:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + times_ten_to(int(exponent)) if number else mantissa


def _significant(number: float, flags: str, digits: int) -> str:
    from decimal import Decimal

    return format(Decimal(f"{number:.{digits - 1}e}"), f"{flags}f")
