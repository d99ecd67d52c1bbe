"""Data frames, as they go into `store` and `table` and come out again."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pytest
from astropy.table import MaskedColumn, QTable, Table

from figmake import markup
from figmake.errors import FigmakeError
from figmake.run.arrays import read_arrays, to_arrays, write_arrays
from figmake.run.tables import to_table
from figmake.typeset.formatting import format_table
from support.watched import Watched, experiment

DAYS = pd.date_range("2024-03-30", periods=3, name="day")
MIXED = pd.DataFrame(
    {
        "float": np.array([1.5, np.nan, -np.inf], "f4"),
        "int": [1, 2, 2**62],
        "nullable": pd.array([1, None, 2**62 + 1], "Int64"),
        "flag": pd.array([True, None, False], "boolean"),
        "text": ["é\0", None, ""],
        "objects": pd.Series([1, "a", None], dtype=object),
        "kind": pd.Categorical(["b", None, "a"], ["b", "a", "unused"], ordered=True),
        "bins": pd.cut([1, 5, 9], 2),
        "zoned": DAYS.tz_localize("Europe/Berlin"),
        "lasts": pd.to_timedelta([1, None, 3], "s"),
        "month": DAYS.to_period("M"),
        "dates": [dt.date(2024, 1, 1), None, Decimal("0.10")],
        "arrow": pd.array([1.5, None, 2], "float64[pyarrow]"),
        7: [1j, 2, 3],
    }
)
PANDAS = [
    MIXED,
    MIXED.set_index(DAYS),
    MIXED.set_index(["text", "kind"]),
    MIXED.set_index(DAYS.tz_localize(dt.timezone(dt.timedelta(hours=1), "CET"))),
    MIXED.iloc[:0],
    MIXED.iloc[::-1, :0],
    MIXED[["int", "int"]],
    MIXED.groupby("kind", observed=False).agg({"int": ["min", "max"]}),
]


def stored(value, folder):
    write_arrays(to_arrays("a.b", value), folder / "a.npz")
    [(name, back)] = read_arrays(folder / "a.npz").items()
    assert name == "a.b"
    return back


@pytest.mark.parametrize("frame", PANDAS)
def test_a_pandas_frame_comes_back_as_it_went_in(frame, tmp_path):
    pd.testing.assert_frame_equal(stored(frame, tmp_path), frame, check_exact=True)


@pytest.mark.parametrize("series", [MIXED["kind"], pd.Series([1.5], ["a"])])
def test_a_series(series, tmp_path):
    pd.testing.assert_series_equal(stored(series, tmp_path), series)


def test_polars(tmp_path):
    frame = pl.DataFrame(
        {
            "x": pl.Series([1.5, None, np.nan], dtype=pl.Float32),
            "kind": pl.Series(["a", None, "b"], dtype=pl.Enum(["b", "a"])),
            "text": ["a long text, well over twelve bytes", None, ""],
            "nested": [[1], [], None],
            "day": [dt.date(2024, 1, 1)] * 3,
        }
    )
    polars.testing.assert_frame_equal(stored(frame, tmp_path), frame)
    polars.testing.assert_series_equal(stored(frame["x"], tmp_path), frame["x"])


def test_objects_are_refused_by_their_column():
    with pytest.raises(FigmakeError, match="column 'model', a dict is no"):
        to_arrays("fit", pd.DataFrame({"model": [{}]}))


COLUMNS = {"star": ["a", "b"], "mass": [1.25, None], "seen": [dt.date(2024, 1, 2)] * 2}


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        pl.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS, index=[1, 0]).astype({"mass": "Float64", "seen": "datetime64[s]"}),
        pd.DataFrame(COLUMNS).astype({"mass": "Float64"}).set_index("star"),
        [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)],
    ],
)
def test_each_gives_the_same_table(data):
    table = to_table("t", data, {"mass": ".1f"})
    assert (table.columns, table.formats) == (["star", "mass", "seen"], ["", ".1f", ""])
    assert table.rows == [["a", 1.25, "2024-01-02"], ["b", None, "2024-01-02"]]


def test_labels_of_rows_levels_of_columns_and_units():
    summary = (
        pd.DataFrame({"x": [1, 3]}).agg(["mean"]).pipe(lambda one: pd.concat({"all": one}, axis=1))
    )
    assert vars(to_table("t", summary, {})) == {
        "columns": ["", "all x"],
        "formats": ["", ""],
        "rows": [["mean", 2]],
    }
    table = format_table(to_table("t", QTable({"d": [1.5]}, units={"d": "pc"}), {}))
    assert (str(table.rows[0][0]), table.numeric) == ("1.5 pc", [True])


def test_from_one_step_to_the_next(tmp_path):
    frame = "pandas.DataFrame({'star': ['a'], 'mass': [1.5]})"
    files = {
        "scripts/experiments/fit.py": experiment(
            1, f"import pandas\nfigmake.store(all={{'stars': {frame}}})"
        ),
        "scripts/experiments/use.py": experiment(
            "figmake.results('fit').all.stars.set_index('star').mass['a']"
        ),
        "config.yaml": "experiments: {use: {needs: fit}}",
    }
    project = Watched(tmp_path, files)
    project.build()
    assert project.value("use") == 1.5
    assert (
        "library:pandas" in project.record("use")["inputs"]
        or "dependency:pandas" in project.record("use")["inputs"]
    )


def test_no_cell_loses_its_label_its_mask_or_its_markup():
    years = {"a": pd.Series({2019: 1, 2020: 2}), markup("$b$"): pd.Series({2020: 4, 2019: 3})}
    table = to_table("t", years, {})
    assert (table.columns, table.rows) == (
        ["", "a", {"markup": "$b$"}],
        [[2019, 1, 3], [2020, 2, 4]],
    )
    for kind in (Table, QTable):
        masked = kind([MaskedColumn([-999.0], "d", mask=[True], unit="km")])
        assert to_table("t", masked, {}).rows == [[None]]
