"""Policy, budgets, dry runs, and answers from people."""

import json
from types import SimpleNamespace

import pytest

import freeze
from freeze.errors import FreezeError, InputError
from freeze.journal.store import Store

pytestmark = pytest.mark.each_store

D101 = {"delivery_id": "D-101"}
SHELVED = [("P-1", "chilled", 12.5), ("P-2", "dry", 250.0)]


def metered(**usage):
    reply = freeze.Reply(json.dumps({"shelf": "dry"}), **usage)
    return SimpleNamespace(complete=lambda messages, schema=None: reply)


@pytest.mark.parametrize(
    ("verdict", "status", "made"),
    [("allow", "done", 2), ("ask", "waiting", 1), ("deny", "rejected", 1), (True, "waiting", 1)],
)
def test_the_policy_rules_on_each_call(load, world, shelving, shelver, verdict, status, made):
    def policy(tool, arguments):
        return verdict if arguments.get("weight", 0) > 100 else "allow"

    assert load(shelver(), tools=shelving(policy=policy)).run(D101).status == status
    assert world.calls("shelve_parcel") == SHELVED[:made]


def test_a_policy_covers_reads_and_cannot_waive_an_approval(load, world, shelving, shelver):
    run = load(tools=shelving(policy=lambda tool, arguments: arguments["broken"])).run(D101)
    assert (run.status, run.question.tool, world.log.exists()) == ("waiting", "get_delivery", False)
    lax = shelving(policy=lambda *_: "allow", approve=True)
    assert load(shelver(), tools=lax).approve(run).question.tool == "shelve_parcel"


@pytest.mark.parametrize(
    ("limit", "made"),
    [({"writes": 1}, 1), ({"model_calls": 1}, 0), ({"tokens": 30}, 0), ({"cost": 0.25}, 0)],
)
def test_a_budget_holds_across_resumes_until_it_is_raised(load, world, shelving, limit, made):
    model = metered(input_tokens=20, output_tokens=10, cost=0.25)
    graph = load(model, tools=shelving(budget=freeze.Budget(**limit)))
    run = graph.resume(graph.run(D101))
    assert run.status == "failed"
    assert f"budget of {next(iter(limit))}" in run.reason
    assert len(world.calls("shelve_parcel")) == made
    run = load(model).resume(run)
    assert (run.status, run.model_calls, run.tokens, run.cost) == ("done", 2, 60, 0.5)


def test_a_budget_that_cannot_be_measured_stops_the_run(load, shelving):
    run = load(metered(input_tokens=1), tools=shelving(budget=freeze.Budget(cost=1))).run(D101)
    assert run.status == "failed"
    assert "does not report" in run.reason


def test_a_dry_run_reads_lists_the_writes_and_leaves_nothing(
    load, world, shelver, tmp_path, folder
):
    graph = load(shelver(), approve=True, dry_run=True)
    run = graph.run(D101, key="k")
    assert (run.status, run.output) == ("done", 2)
    assert [tuple(call.arguments.values()) for call in graph.writes(run)] == SHELVED
    assert (len(world.calls("get_delivery")), world.calls("shelve_parcel")) == (1, [])
    world.shelves = []
    assert load(model := shelver(), dry_run=True).run(D101).status == "needs_model"
    assert model.asked == []
    assert {path.name for path in tmp_path.iterdir()} == {"calls.log", folder.name}


def test_each_decision_may_have_its_own_model(load, judge):
    general, special = judge({"next": "shelve_parcel"}), judge({"shelf": "frozen"})
    run = load(general, models={"choose_shelf": special}).run({"delivery_id": "D-103"})
    assert (run.status, len(general.asked), len(special.asked)) == ("done", 1, 1)
    with pytest.raises(FreezeError, match="choose_shelf, judge_remark"):
        load(models={"chose_shelf": special})


def test_a_person_answers_decisions_and_the_record_says_who(load, world, judge, store):
    graph = load(judge({"shelf": None}), hand_off=False, approve=lambda weight: weight > 100)
    declined = graph.run(D101)
    assert "chilled" in declined.question.schema["properties"]["shelf"]["anyOf"][0]["enum"]
    with pytest.raises(InputError, match="shelf must be among"):
        graph.answer(declined, {"shelf": "attic"})
    assert (graph.get(declined).status, graph.get(declined).reason) == (
        "needs_model",
        declined.reason,
    )
    parked = graph.answer(declined, {"shelf": "chilled"}, by="Ada")
    run = graph.approve(graph.answer(parked, {"shelf": "dry"}, by="Ben"), by="Cy")
    assert (run.status, run.model_calls) == ("done", 1)
    assert world.calls("shelve_parcel") == SHELVED
    asked = Store(store).calls.questions(run.id)
    assert [each.answered_by for each in asked] == ["Ada", "Ben", "Cy"]
    assert all(run.created_at < each.asked_at < each.answered_at < run.updated_at for each in asked)
