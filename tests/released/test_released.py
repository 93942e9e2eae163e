"""What commit e61bd5b stored still opens whole, and its runs go on. See README.md."""

import json
import platform
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import freeze

PROJECT = Path(__file__).parent / "project"
TRACES = sorted(PROJECT.glob("dot-freeze/traces/*/*.json"))
C10 = "--input claim=C10 --replay replies/run.toml --no-hand-off"
# The tool's frame has row numbers, which that version left out of its rows.
C10_WRITES = [
    "archive C10 [{'item': 'bus', 'amount': 4}, {'item': 'bus', 'amount': 5}]",
    "pay C10 9",
]


@pytest.fixture
def new_writes(office):
    before = len((PROJECT / "ledger.txt").read_text().splitlines())
    return lambda: (office / "ledger.txt").read_text().splitlines()[before:]


@pytest.fixture
def ask(command):
    return lambda line, code=0: json.loads(command(f"{line} --json", code=code).stdout)


@pytest.fixture
def runs(ask):
    return {run["inputs"]["claim"]: run for run in ask("runs --waiting")["runs"]}


def test_each_trace_keeps_its_id_and_is_saved_as_it_was(tmp_path):
    assert len(TRACES) == 9
    for path in TRACES:
        saved = freeze.Trace.load(path).save(tmp_path)
        assert (saved.name, saved.read_bytes()) == (path.name, path.read_bytes())


def test_traces_with_a_marked_judgement_compile(ask, office, new_writes):
    compiled = ask("compile claims.py --out graphs/anew")
    assert (len(compiled["reproduced"]), len(compiled["decisions"])) == (5, 1)
    [run] = ask("run graphs/anew --input claim=C10 --no-hand-off", code=3)["runs"]
    [field] = run["question"]["schema"]["properties"]
    assert run["question"]["text"] == "Was the trip private?"
    assert ask(f"answer {run['id']} {field}=false")["runs"][0]["output"] == 9
    assert new_writes() == C10_WRITES


def test_code_that_got_a_frame_as_rows_goes_on_getting_rows(ask):
    assert ask("compile claims.py:dearest")["decisions"] == {}
    [run] = ask("run graphs/claims_dearest --input claim=C10")["runs"]
    assert run["output"] == [{"item": "bus", "amount": 5}]


def test_the_graph_is_compiled_again_from_its_traces_and_a_new_one(ask, office):
    replies = (office / "replies/waiting.toml").read_text().replace("C9", "C10")
    (office / "replies/new.toml").write_text(replies)
    ask("explore claims.py --replay replies/new.toml --yes")
    assert len(ask("compile claims.py")["reproduced"]) == 6


def test_the_graph_passes_its_tests_and_agrees_with_its_traces(ask):
    tested = ask("test graphs/claims")
    assert (tested["passed"], tested["failed"], tested["skipped"]) == (11, 0, 0)
    verdicts = ask("test graphs/claims --traces .freeze/traces/claims")["verdicts"]
    assert sorted(one["outcome"] for one in verdicts) == ["agrees"] * 5 + ["unknown"]


def test_the_graph_is_still_promoted_and_runs(ask, new_writes):
    assert ask("promote graphs/claims --check")["ok"]
    [run] = ask(f"run graphs/claims --promoted {C10}")["runs"]
    assert (run["output"], new_writes()) == (9, C10_WRITES)


def test_the_graph_and_its_evidence_are_shown_for_review(command, office):
    assert "Was the trip private?" in command("explain graphs/claims").stdout
    command("review graphs/claims --out page.html")
    page = (office / "page.html").read_text()
    assert "Two days at the trade fair." in page
    assert all(path.stem in page for path in PROJECT.glob("graphs/claims/evidence/*"))


def test_the_store_lists_its_runs_with_their_calls(ask, runs):
    assert len(ask("runs")["runs"]) == 12
    waiting = {claim: run["status"] for claim, run in runs.items()}
    assert waiting == {"C7": "waiting", "C8": "needs_model", "C9": "waiting"}
    calls = ask(f"runs show {runs['C7']['id']}")["calls"]
    assert calls[0]["result"] == [{"item": "flight", "amount": 640}, {"item": "taxi", "amount": 45}]


def test_the_waiting_runs_and_their_batch_end_with_each_write_made_once(
    ask, command, runs, new_writes
):
    assert ask(f"approve {runs['C7']['id']} --question 1")["runs"][0]["output"] == 685
    assert ask(f"answer {runs['C8']['id']} --question 1 private=true")["runs"][0]["output"] == 0
    # The file has moved, so only the list of batches knows that its rows have run.
    assert "--batch dc1d3171" in command("run graphs/claims --inputs today.csv", code=2).stderr
    again = ask("run graphs/claims --inputs today.csv --batch dc1d3171")["runs"]
    assert [run["output"] for run in again] == [31, 685, 0]
    archived = "archive C8 [{'item': 'hotel', 'amount': 88}]"
    assert new_writes() == ["pay C7 685", archived, "refuse C8"]


def test_the_waiting_agent_ends_with_each_write_made_once(ask, office, runs, new_writes):
    # An agent goes on only under the Python that it began on, so the copy is made to name this one.
    with closing(sqlite3.connect(office / ".freeze/runs.db")) as store, store:
        pythons = "cpython 3.11.7", f"cpython {platform.python_version()}"
        store.execute("UPDATE blobs SET body = replace(body, ?, ?)", pythons)
    [run] = ask(f"approve {runs['C9']['id']} --question 1")["runs"]
    assert (run["status"], run["output"], run["model_calls"]) == ("done", 710, 3)
    assert new_writes() == ["pay C9 710"]
