"""pandas' tables through the codec, and the plain data that they are in between."""

import json
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypedDict

import numpy as np
import pandas as pd
import pytest

from freeze.errors import CodecError
from freeze.journal.secrets import redact
from freeze.runtime import Frame
from freeze.runtime.declarations.shapes import as_declared, misfit
from freeze.runtime.folder.inputs import typed
from freeze.testing.tape import Tape, same
from freeze.trace import Call
from freeze.values import as_rows, decode, encode, for_code, for_worker, plain

DAYS = pd.to_datetime(["2025-03-30 01:30", None, "2025-10-26 12:00"])
MIXED = pd.DataFrame(
    {
        "whole": np.array([1, 2, 3], "int8"),
        "large": np.array([1, 2, 2**63 + 1], "uint64"),
        "real": np.array([0.1, np.nan, np.inf], "float32"),
        "flag": [True, False, True],
        "maybe whole": pd.array([2**60 + 1, None, 3], "Int64"),
        "maybe flag": pd.array([True, None, False], "boolean"),
        "text": ["a", None, "c"],
        "string": pd.array(["a", None, "c"], "string"),
        "grade": pd.Categorical(["low", None, "high"], ["low", "middle", "high"], ordered=True),
        "band": pd.cut([1, np.nan, 15], [0, 10, 20]),
        "day": DAYS,
        "zoned": DAYS.tz_localize("Europe/Paris"),
        "offset": DAYS.tz_localize("+05:30"),
        "wait": DAYS - DAYS[0],
        "week": DAYS.to_period("W"),
        "object": [Decimal("1.50"), None, date(2025, 1, 2)],
        "object with nan": pd.Series(["a", np.nan, [1]], dtype=object),
    }
)
SALES = pd.DataFrame({"shop": ["A", "B", "A"], "year": [2024, 2025, 2025], "total": [5, 7, 2]})
TABLES = {
    "dtypes": MIXED,
    "no rows": MIXED[:0],
    "no columns": SALES[[]],
    "nothing": pd.DataFrame(),
    "filtered": SALES[SALES.total != 7],
    "from an array": pd.DataFrame(np.eye(2)),
    "repeated labels": SALES.set_index("shop"),
    "an index that is a column too": SALES.set_index("shop", drop=False),
    "grouped": SALES.groupby(["shop", "year"]).agg({"total": ["sum", "max"]}),
    "pivoted": SALES.pivot(index="shop", columns="year", values="total"),
    "by months": pd.DataFrame([[1, 2]], columns=pd.period_range("2025-01", periods=2, freq="M")),
    "daily": pd.DataFrame({"n": [1, 2]}, pd.date_range("2025-01-01", periods=2)),
    "by bands": MIXED.groupby("band", observed=False)[["whole"]].sum(),
    "a column": MIXED.grade,
    "an empty column": MIXED.day[:0],
    "counts": SALES.shop.value_counts(),
    "sums": SALES.groupby(["shop", "year"]).total.sum(),
    "a series with repeated labels": SALES.set_index("shop").total,
    "a row": SALES.iloc[1],
}


def carried(value):
    return decode(json.loads(json.dumps(encode(value), allow_nan=False)))


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_table_comes_back_as_it_was(table):
    data = plain(carried(table))
    assert encode(data) == encode(table) == encode(data.changed(plain))
    back = data.to_pandas()
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(back, table, check_exact=True)
    assert repr(back) == repr(table)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_long_table_reaches_code_as_a_short_one_does(table):
    long = pd.concat([table] * 16)
    data = carried(long)
    sent = json.loads(json.dumps(for_worker(data), allow_nan=False))
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(for_code(sent, pandas=True), data.to_pandas(), check_exact=True)
    assert repr(for_code(sent, pandas=False)) == repr(as_rows(data))


def test_its_data_is_rows_with_the_index_in_front():
    assert carried(SALES.groupby("shop")[["total"]].sum()) == [
        {"shop": "A", "total": 7},
        {"shop": "B", "total": 7},
    ]
    assert set(carried(MIXED)[1].values()) == {2, False, None}
    assert carried(SALES.groupby("year").total.sum()) == {2024: 5, 2025: 9}


def test_code_without_pandas_sees_row_numbers_that_say_something():
    assert as_rows(carried({"all": SALES[["total"]], "some": SALES[["total"]][1:]})) == {
        "all": [{"total": 5}, {"total": 7}, {"total": 2}],
        "some": [{"index": 1, "total": 7}, {"index": 2, "total": 2}],
    }
    assert type(as_rows(carried(SALES))) is list


def test_single_values_are_plain():
    given = [pd.NaT, pd.NA, DAYS[0], np.int64(3), SALES.shop.unique(), SALES.columns]
    back = carried(given)
    assert back == [None, None, datetime(2025, 3, 30, 1, 30), 3, ["A", "B"], list(SALES)]
    assert list(map(type, back[2:4])) == [datetime, int]


def test_other_rows_keep_the_dtypes():
    frame = carried(SALES.astype({"shop": "category", "total": "Int8"})[1:])
    other = frame.like([{"shop": "C", "total": None}]).to_pandas()
    assert other.dtypes.astype(str).to_dict() == {"shop": "category", "total": "Int8"}
    assert (list(other.shop), list(other.index)) == (["C"], [0])
    with pytest.raises(CodecError, match="do not fit"):
        frame.like([{"total": "many"}]).to_pandas()


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(CodecError, match="two columns named 'shop'"):
        encode(SALES[["shop", "shop"]])


def test_a_secret_leaves_the_cells_the_labels_and_the_categories(monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    frame = pd.DataFrame({"hunter2": pd.Categorical(["x", "hunter2"])})
    masked = redact(carried([frame, frame.hunter2, frame[:0]]), ["TOKEN"])
    assert "hunter2" not in json.dumps(encode(masked))
    column = masked[0].to_pandas()["[secret TOKEN]"]
    assert (list(column), column.dtype) == (["x", "[secret TOKEN]"], "category")


def test_the_annotation_takes_a_frame_alone():
    assert misfit(carried(SALES), Frame, "result") is None
    assert misfit(carried(SALES), list[dict[str, str | int]], "result") is None
    assert misfit([], Frame, "result") == "result is [], not Frame"


def test_a_graph_gets_the_table_or_the_rows_that_it_declares():
    class Numbered(TypedDict):
        index: int

    class Sheets(TypedDict):
        sales: Frame

    some = carried(SALES[["total"]][2:])
    for kind in (Any, list[dict[str, int]]):
        assert (type(rows := as_declared(some, kind)), rows) == (list, [{"total": 2}])
    assert as_declared(some, list[Numbered]) == [{"index": 2, "total": 2}]
    assert list(as_declared({"sales": some}, Sheets | None)["sales"].to_pandas().index) == [2]


@pytest.mark.parametrize("given", [[{"total": 2}], '[{"total": 2}]'])
def test_rows_given_for_a_frame_become_one(given):
    assert typed("The input", given, Frame).to_pandas().total.sum() == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SALES, SALES[["total", "year", "shop"]]),
        (SALES[1:], SALES[1:].reset_index(drop=True)),
        (SALES[:0], SALES[["shop"]][:0]),
        (SALES.total, SALES.total.sort_values()),
    ],
    ids=["the columns' order", "row numbers", "no rows", "a series' order"],
)
def test_a_tape_tells_tables_apart(one, other):
    tape = Tape([Call("save", {"table": carried(one)})], {})
    assert tape.answer("save", {"table": carried(other)}) is None
    assert tape.answer("save", {"table": carried(one)})


def test_a_table_is_the_same_but_for_noise_and_as_its_rows():
    totals = SALES[["total"]][2:]
    assert same(carried(totals), carried(totals * 0.1 * 3 / 0.3))
    assert same(carried(totals), [{"total": 2}])
    assert same([{"index": 2, "total": 2}], carried(totals))
    assert not same(carried(totals), [{"index": 0, "total": 2}])


def test_reading_one_loads_no_pandas():
    code = (
        "import json, sys; from freeze.runtime import Frame; from freeze.values import *\n"
        "assert isinstance(frame := decode(json.load(sys.stdin)), Frame) and as_rows(frame)\n"
        "assert digest(frame) and 'pandas' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", code], input=json.dumps(encode(MIXED)).encode(), check=True
    )
