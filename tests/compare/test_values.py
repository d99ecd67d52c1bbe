from types import SimpleNamespace

import numpy as np
import pytest

from figmake.compare.arrays import rounded_digest
from figmake.compare.values import changes, same_value
from figmake.project.config import Settings
from figmake.project.manifest import Manifest, Table


def changed(before, after, tolerance=None, step="run"):
    steps = {step: SimpleNamespace(settings=Settings(tolerance=tolerance or {}))}
    return [change.subject for change in changes(before, after, steps)]


def test_noise_passes_and_a_changed_digit_does_not_at_any_magnitude():
    generator = np.random.default_rng(0)
    for _ in range(500):
        digits, exponent = int(generator.integers(10**5, 10**6)), generator.integers(-40, 30)
        number, neighbour = (float(f"{n}.1e{exponent}") for n in (digits, digits + 1))
        assert same_value(number, number * (1 + 1e-12 * generator.normal()))
        assert not same_value(number, neighbour)


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        (0.1 + 0.2 - 0.3, 0.0, True),
        ((1 + 1e-5) - 1, (1 + 1e-5 + 1e-12) - 1, True),
        (6.6e-34, 6.7e-34, False),
        (1e-15, 2e-15, False),
        (10**12, 10**12 + 1, False),
        (2e9, 2e9 + 1, False),
        (True, 1, False),
        ("nan", "nan", True),
        ("nan", 1.0, False),
        (None, 0, False),
        ([1.0, [2.0]], [1.0, [2.0 + 1e-13]], True),
        ([1.0], [1.0, 2.0], False),
    ],
)
def test_awkward_values(before, after, same):
    assert same_value(before, after) == same_value(after, before) == same


@pytest.mark.parametrize(
    ("tolerance", "faults"),
    [
        ({}, ["run.walk.tau"]),
        ({"walk.tau": 0.2}, []),
        ({"run.walk.tau": 0.2}, []),
        ({"*.tau": 0.2}, []),
        ({"walk.tau": 0.19}, ["run.walk.tau"]),
        ({"hmc.*": 0.2}, ["run.walk.tau"]),
        ({"walk.tau": 0.01, "*": 0.5}, ["run.walk.tau"]),
        ({"run.*": 0.01, "*tau": 0.5}, []),
    ],
)
def test_a_tolerance_is_a_share_of_the_committed_value(tolerance, faults):
    before, after = (Manifest(values={"run.walk.tau": tau}) for tau in (100, 120))
    assert changed(before, after, tolerance) == faults


def test_a_tolerance_covers_only_its_own_step():
    before, after = (Manifest(values={"v1.0.n": n, "v1.0b.n": n}) for n in (100, 101))
    assert changed(before, after, {"*": 0.5}, step="v1.0") == ["v1.0b.n"]


def test_a_tolerance_reaches_the_cells_that_show_its_value_or_are_named():
    def manifest(count, share, steady):
        table = Table(["count", "share", "steady"], ["", "", ""], [[count, share, steady]])
        return Manifest(values={"run.count": count}, tables={"run.all": table, "other.all": table})

    before, after = manifest(712, 0.5, 712), manifest(672, 0.51, 700)
    assert changed(before, after, {"count": 0.1, "all.share": 0.1}) == [
        "run.all (row 1, steady)",
        "other.all (row 1, share)",
        "other.all (row 1, steady)",
    ]
    assert not any(name.startswith("run.all") for name in changed(before, after, {"all": 0.1}))


def test_a_table_changes_with_its_rows_columns_and_formats():
    def manifest(columns=("a",), formats=("",), rows=([1],)):
        return Manifest(tables={"t": Table(list(columns), list(formats), list(rows))})

    assert changed(manifest(), manifest(rows=([1], [2]))) == ["t (row 2)"]
    assert changed(manifest(), manifest(columns=("b",))) == ["t (columns)"]
    assert changed(manifest(), manifest(formats=(".1f",))) == ["t (formats)"]
    assert changed(manifest(), Manifest()) == ["t"]


def test_a_change_is_shown_with_enough_digits_to_see_it():
    [change] = changes(*(Manifest(values={"v": [0, x]}) for x in (1.2345678, 1.2345679)), {})
    assert (change.subject, change.before, change.after) == ("v (item 2)", "1.2345678", "1.2345679")


@pytest.mark.parametrize("seed", range(20))
def test_arrays_are_the_same_within_rounding_and_differ_in_any_one_element(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rng.integers(1, 3000)) * 10.0 ** rng.integers(-40, 40)
    x = np.append(x, [np.nan, np.inf][: seed % 3]).astype(complex if seed % 2 else float)
    digest, noisy, edited = rounded_digest({"x": x}), x.copy(), x.copy()
    noisy.real *= 1 + rng.normal(size=x.size) * 1e-15
    edited[0] += abs(x[np.isfinite(x)]).max() * 1e-5
    assert rounded_digest({"x": noisy}) == digest
    assert rounded_digest({"x": edited}) != digest
    assert rounded_digest({"x": x.reshape(1, -1)}) != digest
