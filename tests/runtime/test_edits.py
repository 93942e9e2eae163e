"""An approver changes a call before it is made."""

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
    graph, run = waiting(undo=lambda parcel_id, shelf: undone.append((parcel_id, shelf)))
    run = graph.approve(run, by="Ada", arguments={"shelf": "frozen", "weight": 12.5})
    assert (run.status, run.output) == ("done", 2)
    assert world.calls("shelve_parcel") == [("P-1", "frozen", 12.5), ("P-2", "dry", 250.0)]
    assert graph.writes(run)[0].arguments["shelf"] == "frozen"
    [asked] = graph._store.calls.questions(run.id)
    assert (asked.arguments["shelf"], asked.edits) == ("chilled", {"shelf": "frozen"})
    graph.cancel(run, undo=True)
    assert undone == [("P-2", "dry"), ("P-1", "frozen")]


def test_what_may_rest_on_a_changed_number_waits_for_a_person(waiting, world):
    graph, run = waiting()
    run = graph.approve(run, by="Ada", arguments={"weight": 11})
    assert world.calls("shelve_parcel") == [("P-1", "chilled", 11.0)]
    assert "Ada changed the weight of shelve_parcel from 12.5 to 11" in run.question.text
    run = graph.approve(run)
    assert (run.status, run.question.arguments["evidence"]) == ("waiting", {"answer": 2})
    with pytest.raises(InputError, match="a value like 2"):
        graph.answer(run, {"answer": "two"})
    assert graph.answer(run, {"answer": 2}).output == 2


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
