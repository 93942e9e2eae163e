"""Compiling again, after tools or runs have changed. All agent code here is model-written."""

import shutil
from dataclasses import replace

import pytest
from tests.compiler.workshop import Chosen, World, explore, read, write

import freeze
from freeze.errors import CompileError
from freeze.trace import Call
from freeze_compiler.choose.succession import refuse_worse
from freeze_compiler.evidence.runs import gather

TASK = "Refund order {order_id}."
ASKING = """
total = order(order_id)["total"]
refund(order_id, decide("How much?", int, total=total))
final_answer("done")
"""
TOTALS = {"A1": 12, "A2": 30, "A3": 70, "A4": 190}


class Shop(World):
    @read
    def order(self, order_id: str) -> dict:
        return {"id": order_id, "total": TOTALS[order_id]}

    @write
    def refund(self, order_id: str, amount: int) -> None:
        pass


@pytest.fixture(scope="module")
def traces():
    step = "refund(order_id, order(order_id)['total'])\nfinal_answer('done')"
    return [explore(TASK, Shop(), {"order_id": one}, step) for one in TOTALS]


def giving(traces, *results):
    """The traces, in their order, with these results of the look-up."""

    def changed(trace, result):
        [step] = trace.steps
        calls = (Call("order", step.calls[0].arguments, result), *step.calls[1:])
        return replace(trace, steps=(replace(step, calls=calls),))

    return [changed(*pair) for pair in zip(traces, results, strict=True)]


def test_traces_from_before_a_field_was_renamed_are_retired(traces):
    old, new = {"lines": [{"sku": "a", "total": 1}]}, {"lines": [{"sku": "a", "amount": 1}]}
    mixed = giving(traces, old, old, new, new)
    evidence = gather(reversed(mixed))
    assert {run.name for run in evidence.runs} == {one.id for one in mixed[2:]}
    assert "order gives 'amount' in place of 'total'" in evidence.unfinished[mixed[0].id]


@pytest.mark.parametrize(
    "results",
    [
        [{"card": 1}, {"iban": 1}, {"card": 1}, {"iban": 1}],
        [{"total": 1, "note": "x"}] * 3 + [{"total": 1}],
        [{"by": "card", "card": 1}] * 3 + [{"by": "bank", "iban": 1}],
        [{"total": 1}] * 3 + [{"error": "No such order."}],
    ],
)
def test_records_that_merely_vary_retire_nothing(traces, results):
    assert not gather(giving(traces, *results)).unfinished


def test_the_tools_of_today_or_else_the_newest_trace_tell_which_signature_is_old(traces):
    now = traces[0].tools
    other = tuple(replace(one, returns={"type": "array"}) for one in now)
    mixed = [*traces[:3], replace(traces[3], tools=other)]
    assert gather(mixed).unfinished.keys() == {one.id for one in mixed[:3]}
    assert "another return type" in gather(mixed, tools=now).unfinished[mixed[3].id]
    with pytest.raises(CompileError, match="one signature"):
        gather(replace(one, started=None) for one in mixed)


@pytest.fixture(scope="module")
def good(traces, tmp_path_factory):
    return freeze.compile(traces[:2], out=tmp_path_factory.mktemp("good")).folder


def test_a_worse_graph_takes_the_place_of_a_better_only_when_told_to(traces, good, tmp_path):
    out = shutil.copytree(good, tmp_path / "graph")
    with pytest.raises(CompileError, match="model calls go from 0 to 2"):
        freeze.compile(traces[:2], out=out, drafts=[ASKING])
    assert (out / "freeze.json").read_text() == (good / "freeze.json").read_text()
    freeze.compile(traces[:2], out=out, drafts=[ASKING], accept_worse=True)
    assert (out / "decisions.py").exists()


def test_to_repeat_fewer_runs_is_worse_but_not_as_bad_as_to_be_wrong(traces, good, tmp_path):
    def edited(name, order_id):
        nodes = shutil.copytree(good, tmp_path / name) / "nodes.py"
        nodes.write_text(nodes.read_text().replace("refund(state.order_id", f"refund({order_id}"))
        return nodes.parent

    program = Chosen(traces[:2], ASKING).program
    stopping, wrong = edited("stopping", "{'A1': 'A1'}[state.order_id]"), edited("wrong", "'A1'")
    with pytest.raises(CompileError, match=f"repeats 1 of the 2 runs.* loses {traces[1].id}"):
        refuse_worse(program, good, stopping)
    refuse_worse(program, wrong, edited("refusing", "{}[state.order_id]"))
