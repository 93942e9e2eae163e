"""The weather example's committed graph, on cities that were not explored together."""

import json
import runpy
from pathlib import Path

import freeze

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "weather"


def test_the_answer_is_computed_with_no_model(tmp_path):
    task = runpy.run_path(str(EXAMPLE / "weather.py"))["task"]
    graph = freeze.load(ROOT / "graphs" / "weather", task, store=tmp_path / "runs.db")
    lines = (EXAMPLE / "unseen.jsonl").read_text().splitlines()
    assert [graph.run(json.loads(line)).output for line in lines] == [
        {"Helsinki": 15},
        {},
        {"Bergen": 12, "Cairo": 158, "Reykjavik": 8},
    ]
