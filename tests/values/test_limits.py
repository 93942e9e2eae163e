"""The limits where users meet them: in a trace's file, and in a write's result."""

import json
import os
import shutil
from pathlib import Path

import pytest

import freeze
from freeze.errors import TraceError
from freeze.limits import TRACE_BYTES, VALUE_DEPTH, VALUE_TEXT
from freeze.trace import Trace

CLAIMS = Path(__file__).parents[1] / "cli/office/graphs/claims"


def test_a_huge_trace_is_refused_unread(tmp_path):
    path = Trace("Do it.", {}, (), (), "done").save(tmp_path)
    os.truncate(path, TRACE_BYTES + 1)
    with pytest.raises(TraceError, match=rf"{path.name} is over the limit of 500 MB"):
        Trace.load(path)


def test_a_trace_holds_values_up_to_the_limit(tmp_path):
    deepest = json.loads("[" * VALUE_DEPTH + "]" * VALUE_DEPTH)
    path = Trace("Do it.", {}, (), (), "done", output=deepest).save(tmp_path)
    assert Trace.load(path).output == deepest
    path.write_text(json.dumps(json.loads(path.read_text()) | {"output": [deepest]}))
    with pytest.raises(TraceError, match=rf"{path.name} is past a limit.*deep"):
        Trace.load(path)


@pytest.fixture
def payments():
    made = []

    def pay(claim, amount, day):
        made.append(claim)
        return ["s" * (VALUE_TEXT // 100)] * 101

    return pay, made


def test_a_graph_never_repeats_a_write_whose_result_is_too_large(tmp_path, payments):
    pay, made = payments
    folder = shutil.copytree(CLAIMS, tmp_path / "claims")
    for _ in range(2):
        graph = freeze.load(folder, tools=[pay], store=tmp_path / "runs.db")
        run = graph.run({"claim": "a", "amount": "1", "day": "2025-03-04"}, key="a")
        assert run.status != "done"
        assert "The call was made" in run.reason
        assert "100 MB" in run.reason
    assert made == ["a"]


def test_an_agent_that_types_such_a_write_again_does_not_repeat_it(payments):
    pay, made = payments
    replies = [f"```python\n{code}\n```" for code in ["pay('a', 1, 2)"] * 2 + ["final_answer(0)"]]
    trace = freeze.Agent(tools=[pay], model=freeze.ScriptedModel(replies)).run("Pay.")
    assert "The call was made" in trace.steps[0].error
    assert made == ["a"]
