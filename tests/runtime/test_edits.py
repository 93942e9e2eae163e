"""An approver changes a call before it is made."""

from datetime import date
from decimal import Decimal

import pytest
from pydantic import BaseModel

import freeze
from freeze.errors import InputError


@pytest.fixture
def waiting(load, shelving, shelver):
    """The run of two parcels, waiting on the first."""

    def waiting(**rules):
        task = shelving(approve=lambda parcel_id: parcel_id == "P-1", **rules)
        graph = load(shelver(), tools=task)
        return graph, graph.run({"delivery_id": "D-101"})

    return waiting


@pytest.mark.each_store
def test_the_edited_call_is_made_journalled_and_undone(waiting, world):
    undone = []
    graph, run = waiting(undo=lambda parcel_id, weight: undone.append((parcel_id, weight)))
    run = graph.approve(run, by="Ada", arguments={"shelf": "chilled", "weight": 11})
    # The second parcel's values are all as they were read, so it does not wait.
    assert world.calls("shelve_parcel") == [("P-1", "chilled", 11.0), ("P-2", "dry", 250.0)]
    assert "Ada changed the weight of shelve_parcel from 12.5 to 11" in run.question.text
    assert (run.status, run.question.arguments["evidence"]) == ("waiting", {"answer": 2})
    with pytest.raises(InputError, match="a value like 2"):
        graph.answer(run, {"answer": "two"})
    assert graph.answer(run, {"answer": 2}).output == 2
    assert graph.writes(run)[0].arguments["weight"] == 11
    asked = graph._store.calls.questions(run.id)[0]
    assert (asked.arguments["weight"], asked.edits) == (12.5, {"weight": 11})
    assert graph.cancel(run, undo=True).status == "undone"
    assert undone == [("P-2", 250), ("P-1", 11)]


@pytest.mark.parametrize(
    ("edit", "then", "waits_at"),
    [
        ({"amount": 80}, "send(f'The fee is {amount * 3 // 100}.')", "send"),
        ({"amount": 80}, "if amount > 100: send('Large.')", "send"),
        ({"amount": 80}, "pay(['Cy'], amount, day)", "pay"),
        ({"day": "2025-04-01"}, "pay(['Ann'], 1, '2025-03-05')", "pay"),
        ({"to": ["Bo"]}, "pay([deputy], 500, day)", "pay"),
        ({"to": ["Bo"]}, "pass", "Answer"),
    ],
)
def test_nothing_that_was_worked_out_from_an_old_value_goes_by_unseen(
    tmp_path, edit, then, waits_at
):
    @freeze.tool(approve=lambda to: len(to) > 1)
    def pay(to: list[str], amount: int, day: date) -> None:
        """Pay each."""

    @freeze.tool(effect="write")
    def send(text: str) -> None:
        """Mail them."""

    @freeze.tool(effect="read")
    def deputy_of(name: str) -> str:
        """Who stands in."""
        return "Cy"

    code = "to, amount, day, deputy = ['Ann', 'Bo'], 500, '2025-03-04', deputy_of('Ann')"
    model = freeze.ScriptedModel(
        [f"```python\n{code}\npay(to, amount, day)\n{then}\nfinal_answer(len(to))\n```"]
    )
    runs = freeze.Agent(model=model).durable(
        freeze.Task("Pay.", [pay, send, deputy_of]), store=tmp_path / "runs.db", traces=tmp_path
    )
    run = runs.approve(runs.run(), arguments=edit)
    assert (run.status, run.question.tool, len(runs.writes(run))) == ("waiting", waits_at, 1)


@pytest.mark.parametrize("edit", [{"weight": "heavy"}, {"colour": "red"}, {"shelf": "roof"}])
def test_an_edit_that_the_tool_or_the_policy_refuses_changes_nothing(waiting, world, edit):
    graph, run = waiting(
        policy=lambda tool, given: "deny" if given.get("shelf") == "roof" else "allow"
    )
    with pytest.raises(InputError, match="Nothing was approved"):
        graph.approve(run, arguments=edit)
    assert graph.get(run).question == run.question and not world.calls("shelve_parcel")


def test_an_edit_that_comes_too_late_is_not_passed_over_in_silence(waiting):
    graph, run = waiting()
    graph.approve(run)
    with pytest.raises(freeze.FreezeError, match="edit was not made"):
        graph.approve(run, arguments={"shelf": "frozen"})


class Line(BaseModel):
    price: Decimal


def test_an_agents_edited_run_is_not_learned_from(tmp_path):
    billed = []

    @freeze.tool(approve=True)
    def bill(lines: list[Line]) -> str:
        """Send a bill."""
        billed.append([line.price for line in lines])
        return "Sent."

    model = freeze.ScriptedModel(
        ["```python\nbill([{'price': 30}])\nfinal_answer('Billed 30.')\n```"]
    )
    runs = freeze.Agent(model=model).durable(
        freeze.Task("Bill them.", [bill]), store=tmp_path / "runs.db", traces=tmp_path / "traces"
    )
    run = runs.approve(runs.run(), arguments={"lines": [{"price": "20"}, {"price": "5"}]})
    assert billed == [[20, 5]] and run.status == "waiting"
    run = runs.answer(run, {"answer": "Billed 25."})
    assert (run.status, run.output, len(billed)) == ("done", "Billed 25.", 1)
    assert "edited" in freeze.Trace.load(run.trace).error
