import json
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from openpyxl.utils.escape import unescape

DAY = date(2025, 6, 7)
TEXTS = ["=HYPERLINK(A1)", "#N/A", "007", "bell\x07", "é 山"]
READERS = {
    ".json": lambda path: [run["inputs"]["claim"] for run in json.loads(path.read_text())],
    ".parquet": lambda path: pyarrow.parquet.read_table(path)["claim"].to_pylist(),
    ".xlsx": lambda path: [
        unescape(it.value) for it in openpyxl.load_workbook(path).active["A"][1:]
    ],
}


def rows(*claims, amount=Decimal("2.50")):
    return [{"claim": claim, "amount": amount, "day": DAY} for claim in claims]


def test_in_a_workbook_text_is_text_and_numbers_are_numbers(load):
    long = Decimal("1.0000000000000001")
    load().map(rows(*TEXTS) + rows("x" * 40_000, amount=long), out="out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    *claims, cut = READERS[".xlsx"](Path("out.xlsx"))
    assert (claims, "cut off" in cut) == (TEXTS, True)
    assert [cell.value for cell in sheet[2][1:5]] == [2.5, datetime(2025, 6, 7), "done", 2.5]
    assert sheet["B7"].value == str(long)


def test_parquet_has_a_type_for_each_column(load):
    load().map(rows("a") + rows("b", amount=Decimal("6000.125")), out="out.parquet")
    table = pyarrow.parquet.read_table("out.parquet").to_pydict()
    assert table["amount"] == [Decimal("2.5"), Decimal("6000.125")]
    assert (table["day"], table["output"]) == ([DAY] * 2, [Decimal("2.5"), None])


@pytest.mark.parametrize("suffix", READERS)
def test_earlier_results_are_kept_unless_the_new_ones_repeat_them(load, tmp_path, suffix):
    graph = load()
    for claims in ("a", "ab", "ab", "a", "c"):
        graph.map(rows(*claims), "claim", out=f"out{suffix}")
    kept = {path.stem: READERS[suffix](path) for path in tmp_path.glob("out*")}
    assert kept == {"out.1": ["a", "b"], "out": ["c"]}
