import math
import random

import astropy.units as u
import numpy as np
import pint
import pytest
from uncertainties import ufloat, unumpy

from figmake import quantity
from figmake.errors import FigmakeError
from figmake.run.values import to_value
from figmake.typeset.formatting import format_value
from support.watched import Watched, experiment

UNITS = pint.UnitRegistry()


def shown(value, spec=""):
    return str(format_value(to_value("x", value), spec)).replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (quantity(3.2149, error=0.4123, unit="km/s"), "", "3.2 ± 0.4 km/s"),
        (quantity(0.827, 0.119), "", "0.83 ± 0.12"),
        (quantity(0.827, 0.367), "", "0.8 ± 0.4"),
        (quantity(1, 0.0354), "", "1.000 ± 0.035"),
        (quantity(1, 0.0355), "", "1.00 ± 0.04"),
        (quantity(1, 0.095), "", "1.00 ± 0.10"),
        (quantity(168.4, 49), "", "170 ± 50"),
        (quantity(-0.001, 0.4), "", "0.0 ± 0.4"),
        (quantity(6.6743e-11, 1.5e-15, "N"), "", "(6.67430 ± 0.00015) × 10⁻¹¹ N"),
        (quantity(9.9996e7, 4e5), "", "(1.000 ± 0.004) × 10⁸"),
        (quantity(3.21, (0.12, 0.46)), "", "3.21 +0.46/−0.12"),
        (quantity(3.21, (0.41, 0.42)), "", "3.2 ± 0.4"),
        (quantity(0, (0, 0.4)), "", "0.0 +0.4/−0.0"),
        (quantity(12.3, 0.5, "°"), "", "(12.3 ± 0.5)°"),
        (quantity(3.2149, unit="m"), "", "3.215 m"),
        (quantity(3.5, 0), "", "3.5 ± 0"),
        (quantity(math.nan, math.inf), ".1f", "NaN ± ∞"),
        (quantity(3.2149, 0.4123), ".2f", "3.21 ± 0.41"),
        (quantity(3.2149, 0.4123), ".3sig", "3.215 ± 0.412"),
        (quantity(0.234, 0.012), "%", "(23.4 ± 1.2)%"),
        (quantity(4362, 120), ".1sci", "(4.4 ± 0.1) × 10³"),
        (quantity(4362, 120), ",", "4,360 ± 120"),
        (ufloat(3.2149, 0.4123), "", "3.2 ± 0.4"),
        (ufloat(3.2149, 0.4123) * UNITS("km/s"), "", "3.2 ± 0.4 km/s"),
        (UNITS.Measurement(20, 0.5, "degC"), "", "20.0 ± 0.5 °C"),
        (quantity(UNITS.Quantity(20, "degC"), 0.5 * UNITS.K), "", "20.0 ± 0.5 °C"),
        (quantity(UNITS.Quantity(20, "degC"), 0.5 * UNITS.delta_degC), "", "20.0 ± 0.5 °C"),
        (quantity(3.5, 0.4, u.Unit("1e-17 erg")), "", "(3.5 ± 0.4) × 10⁻¹⁷ erg"),
        (3.5 * u.km / u.s, "", "3.5 km s⁻¹"),
        (quantity(3.2 * u.km, 400 * u.m), "", "3.2 ± 0.4 km"),
        (quantity(3.2 * u.km, 0.4 * u.km, "m"), "", "3200 ± 400 m"),
        (quantity(3.2, 0.4, u.km), "", "3.2 ± 0.4 km"),
        (np.array([1, 2]) * UNITS.m, "", "1 m, 2 m"),
        (unumpy.uarray([1, 2], [0.5, 0.4]), "", "1.0 ± 0.5, 2.0 ± 0.4"),
        (quantity([1, 2], [[0.4, 0.5], [0.6, 0.5]]), "", "1.0 +0.6/−0.4, 2.0 ± 0.5"),
    ],
)
def test_how_it_reads(value, spec, text):
    assert shown(value, spec) == text


def test_rounding_agrees_with_the_uncertainties_package():
    chance = random.Random(0)
    for _ in range(2000):
        error = 10 ** chance.uniform(-3, 0.9)
        value = chance.uniform(1, 999) * chance.choice([-1, 1])
        expected = f"{ufloat(value, error):f}".replace("+/-", " ± ").replace("-0 ", "0 ")
        assert str(quantity(value, error)) == expected


@pytest.mark.parametrize(
    "arguments", [(1, -1), (1, (1, 2, 3)), ("1", 1), ([1, 2, 3], [1, 2]), (1, 1 * u.m), (1j, 1)]
)
def test_mistakes(arguments):
    with pytest.raises(FigmakeError):
        quantity(*arguments)


def test_through_a_build_and_a_check(tmp_path):
    files = {
        "scripts/experiments/fit.py": experiment("figmake.quantity(3.2149, (0.3, 0.5), 'm')"),
        "scripts/experiments/use.py": experiment(
            "[f'{q:.2f}', q.error[1], q.unit]", "q = figmake.results('fit').value"
        ),
        "config.yaml": "articles: a.md\nexperiments: {use: {needs: fit}}",
        "a.md": "Is <!-- value fit.value.plus --><!-- / -->",
    }
    project = Watched(tmp_path, files)
    project.build()
    assert project.value("use") == ["3.21 +0.50/−0.30 m", 0.5, "m"]
    assert b">0.5<" in project.read("a.md")
    project.replace("scripts/experiments/fit.py", "0.3,", "0.3 + 1e-14,")
    project.figmake("check")
    project.replace("scripts/experiments/fit.py", "1e-14", "0.1")
    assert "fit.value (error item 1): is committed as 0.3" in project.figmake("check", status=1)
