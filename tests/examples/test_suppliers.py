"""The suppliers example's committed graph, against its pages on loopback."""

import csv
import runpy
from decimal import Decimal
from pathlib import Path

import freeze

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "suppliers"


def rows(name):
    return list(csv.DictReader((EXAMPLE / name).read_text().splitlines()))


def test_the_lowest_unit_cost_is_found_on_any_page_with_no_model(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    task = runpy.run_path(str(EXAMPLE / "suppliers.py"))["task"]
    graph = freeze.load(ROOT / "graphs" / "suppliers", task, store=tmp_path / "runs.db")
    for inputs in rows("unseen.csv"):
        cost, supplier, size = min(
            (Decimal(row["pack_price"]) / size, row["supplier"], size)
            for row in rows("prices.csv")
            if row["part"] == inputs["part"]
            and (size := int(row["pack_size"])) <= int(inputs["most"])
        )
        assert graph.run(inputs).output == {
            "supplier": supplier,
            "pack_size": size,
            "unit_cost": cost,
        }
