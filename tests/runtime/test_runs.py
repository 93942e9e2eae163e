import dataclasses
from datetime import datetime
from decimal import Decimal
from typing import TypedDict
from zoneinfo import ZoneInfo

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

import freeze
from freeze.errors import FreezeError, InputError

pytestmark = pytest.mark.each_store

D101 = {"delivery_id": "D-101"}
SHELVED = [("P-1", "chilled", 12.5), ("P-2", "dry", 250.0)]
READ = '    """Look up the delivery."""\n'
BOOK = '    """Book each parcel onto its shelf."""\n'


def test_a_run_does_the_task(load, world, shelver):
    run = load(shelver()).run(D101)
    assert (run.status, run.output, run.model_calls, run.reason) == ("done", 2, 2, None)
    assert world.calls("shelve_parcel") == SHELVED


def test_the_same_key_is_the_same_run(load, world, shelver):
    first = load(shelver()).run(D101, key="k")
    assert load().run(D101, key="k") == first
    assert world.calls("shelve_parcel") == SHELVED
    assert load(shelver()).run(D101).id != first.id
    with pytest.raises(InputError, match="other inputs"):
        load().run({"delivery_id": "D-102"}, key="k")


def test_another_task_may_use_the_same_key(load, edit, shelver):
    first = load(shelver()).run(D101, key="k")
    edit("freeze.json", "Receive delivery", "Take in delivery")
    assert load(shelver()).run(D101, key="k").id != first.id


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "'delivery_id' is missing"),
        ({"delivery": "D-101"}, "did you mean 'delivery_id'"),
        ({"delivery_id": 101}, "is 101, not str"),
        (D101 | {"dry_run": True}, "no input 'dry_run'"),
    ],
)
def test_bad_inputs_call_no_tool(load, world, inputs, message):
    with pytest.raises(InputError, match=message):
        load().run(inputs)
    assert not world.log.exists()


@pytest.mark.parametrize(
    ("kind", "text", "value", "bad"),
    [
        ("int", "12", 12, "1.5"),
        ("float", "1.5", 1.5, "NaN"),
        ("Decimal", "1.10", Decimal("1.10"), "ten"),
        ("list[str]", '["a"]', ["a"], "a"),
    ],
)
def test_text_is_read_as_the_type_of_its_input(load, edit, kind, text, value, bad):
    edit("state.py", "from typing", "from decimal import Decimal\nfrom typing")
    edit("state.py", "    delivery_id: str", f"    delivery_id: str\n    limit: {kind}")
    assert repr(load().check_inputs(D101 | {"limit": text})["limit"]) == repr(value)
    with pytest.raises(InputError, match="'limit'"):
        load().run(D101 | {"limit": bad})


def test_a_parked_run_resumes_where_it_stopped(load, world, judge):
    parked = load(judge({"shelf": "chilled"})).run(D101)
    assert (parked.status, parked.question.kind) == ("needs_model", "decision")
    assert parked.question.arguments["evidence"] == {"contents": "Rye flour"}
    assert "needs a model" in load().resume(parked.id).reason
    run = load(judge({"shelf": "dry"})).resume(parked.id)
    assert (run.status, run.model_calls, run.question) == ("done", 2, None)
    assert world.calls("shelve_parcel") == SHELVED
    assert len(world.calls("get_delivery")) == len(world.calls("list_shelves")) == 1


def test_a_read_that_raised_is_made_again(load, world, shelver):
    delivery = world.deliveries.pop("D-101")
    parked = load().run(D101)
    assert parked.status == "needs_model"
    assert "get_delivery failed at nodes.py" in parked.reason
    world.deliveries["D-101"] = delivery
    assert load(shelver()).resume(parked.id).status == "done"


def test_a_failed_read_stays_failed_once_a_write_followed_it(load, world, edit, shelver):
    handler = """\
    try:
        tools.get_delivery("D-0")
    except Exception as error:
        tools.refuse_delivery("D-0", error.type_name)
"""
    edit("nodes.py", BOOK, handler)
    waiting = load(shelver(), approve=True).run(D101)
    world.deliveries["D-0"] = world.deliveries["D-101"]
    assert load(approve=True).approve(waiting.id).status == "waiting"
    assert world.calls("refuse_delivery") == [("D-0", "KeyError")]


def test_a_write_that_was_refused_is_not_made_again(load, world, shelver):
    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        world.note("shelve_parcel", parcel_id)
        raise freeze.Refused("no such shelf")

    graph = load(shelver(), tools=[*world.tools()[:3], shelve_parcel])
    run = graph.resume(graph.run(D101).id)
    assert run.status == "needs_model"
    assert world.calls("shelve_parcel") == [("P-1",)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"weight": "12"}, "result['parcels'][0]['weight'] is '12', not float"),
        ({"weight": True}, "is True, not float"),
        ({"contents": None}, "is None, not str"),
    ],
)
def test_a_changed_shape_stops_the_run(load, world, shelver, change, reason):
    world.deliveries["D-101"]["parcels"][0] |= change
    run = load(shelver()).run(D101)
    assert run.status == "needs_model"
    assert reason in run.reason
    assert world.calls("shelve_parcel") == []


def test_results_reach_nodes_as_plain_unconverted_data(load, world, edit, shelver):
    parcel = {"parcel_id": "P-1", "contents": "Milk", "weight": 3, "items": ["extra"]}
    world.deliveries["D-101"]["parcels"] = [dataclasses.make_dataclass("Parcel", parcel)(**parcel)]
    edit("nodes.py", "len(state.shelves)", 'repr(list(state.delivery["parcels"][0].items()))')
    assert load(shelver()).run(D101).output == repr(list(parcel.items()))


def test_rich_state_survives_a_resume(load, world, edit, shelver):
    rich = [{(1, "a")}, Decimal("1.10"), datetime(2026, 3, 1, tzinfo=ZoneInfo("Asia/Tokyo")), 2**80]
    world.deliveries["D-101"]["rich"] = rich
    edit("nodes.py", "len(state.shelves)", 'state.delivery["rich"]')
    assert repr(load(shelver()).resume(load().run(D101).id).output) == repr(rich)


@pytest.mark.parametrize(
    ("code", "status", "reason"),
    [
        ("{}['x']", "needs_model", "nodes.py:11: KeyError: 'x'"),
        ("next(iter(()))", "needs_model", "StopIteration"),
        ("1 / 0", "needs_model", "ZeroDivisionError"),
        ("state.shelves", "needs_model", "shelves"),
        ("expect_reply('No.', 'Yes.')", "needs_model", "A guard tripped at nodes.py:11"),
        ("import freeze.errors as e; raise e.ConversionError('no date')", "needs_model", "no date"),
        ("misspelt", "failed", "NameError"),
        ("tools.burn_stock()", "failed", "tools.py does not list"),
        ("return {'unheard_of': 1}", "failed", "Add it to State"),
        ("return {'message': object()}", "failed", "of type object"),
    ],
)
def test_new_data_parks_and_broken_code_fails(load, edit, code, status, reason):
    edit("nodes.py", READ, f"    {code}\n")
    run = load().run(D101)
    assert run.status == status
    assert reason in run.reason


@pytest.mark.parametrize("code", ["{}['x']", "next(iter(()))", "nodes.expect_reply('No.', 'Yes.')"])
def test_new_data_in_a_branch_parks(load, edit, code):
    edit("graph.py", 'state.delivery["remark"] is None', code)
    graph = load()
    run = graph.resume(graph.run(D101).id)
    assert run.status == "needs_model"
    assert "graph.py:" in run.reason


def test_each_approval_reaches_its_own_call(load, world, shelver):
    graph = load(shelver(), approve=True)
    first = graph.run(D101)
    assert (first.status, first.question.tool) == ("waiting", "shelve_parcel")
    assert first.question.arguments == {"parcel_id": "P-1", "shelf": "chilled", "weight": 12.5}
    assert graph.resume(first.id).status == "waiting"
    second = graph.approve(first.id)
    assert second.question.arguments["parcel_id"] == "P-2"
    assert graph.approve(first) == second
    assert graph.reject(first.id).status == graph.resume(first.id).status == "rejected"
    with pytest.raises(FreezeError, match="no approval"):
        graph.approve(first.id)
    assert world.calls("shelve_parcel") == SHELVED[:1]


def test_what_was_shown_is_what_runs(load, world, shelver):
    waiting = load(shelver(), approve=lambda weight, **_: weight > 100).run(D101)
    assert world.calls("shelve_parcel") == SHELVED[:1]
    world.deliveries["D-101"]["parcels"][1]["weight"] = 9999.0
    assert load().resume(waiting.id).status == "waiting"  # dropping the rule approves nothing
    assert load().approve(waiting.id).status == load().approve(waiting.id).status == "done"
    assert world.calls("shelve_parcel") == SHELVED


def test_a_bare_except_cannot_swallow_a_pause(load, world, edit):
    swallow = """\
    try:
        tools.shelve_parcel("P-0", "dry", 1.0)
    except:
        tools.refuse_delivery("D-0", "No.")
"""
    edit("nodes.py", READ, swallow)
    assert load(approve=True).run(D101).status == "waiting"
    assert world.calls("refuse_delivery") == []


@pytest.mark.parametrize(("later", "reason"), [("b", "now calls"), ("", "no longer calls")])
def test_a_node_that_changes_its_calls_diverges(load, world, edit, monkeypatch, later, reason):
    unsteady = """\
    import os
    for name in os.environ["PARCELS"]:
        tools.shelve_parcel(name, "dry", 1.0)
    return {}
"""
    edit("nodes.py", READ, unsteady)
    monkeypatch.setenv("PARCELS", "a")
    waiting = load(approve=True).run(D101)
    monkeypatch.setenv("PARCELS", later)
    run = load().approve(waiting.id)
    assert run.status == "failed"
    assert reason in run.reason
    assert world.calls("shelve_parcel") == []


def test_a_run_inside_another_langgraph_graph_keeps_its_own_checkpoints(load, world, shelver):
    graph = load(shelver(), approve=lambda weight: weight > 100)

    class Outer(TypedDict):
        run_id: str

    outer = StateGraph(Outer)
    outer.add_node("receive", lambda state: {"run_id": graph.run(D101).id})
    outer.add_edge(START, "receive")
    saver = InMemorySaver()
    state = outer.compile(saver).invoke({"run_id": ""}, {"configurable": {"thread_id": "t"}})
    assert graph.approve(state["run_id"]).status == "done"
    assert world.calls("shelve_parcel") == SHELVED
    assert {each.config["configurable"]["checkpoint_ns"] for each in saver.list(None)} == {""}


def test_a_tasks_secrets_reach_no_prompt_or_file(load, world, shelver, stored, monkeypatch):
    monkeypatch.setenv("DEPOT_TOKEN", "tok-4711")
    world.deliveries["D-101"]["parcels"][0]["contents"] = "Butter, tok-4711"
    task = freeze.Task(load().manifest.task, world.tools(), secrets=["DEPOT_TOKEN"])
    graph = load(model := shelver(), tools=task)
    assert graph.run(D101).status == "done"
    with pytest.raises(InputError, match="secret"):
        graph.run({"delivery_id": "tok-4711"})
    for text in (str(model.asked), stored()):
        assert "Butter, [secret DEPOT_TOKEN]" in text
        assert "tok-4711" not in text


def test_a_run_keeps_its_secrets_from_a_side_that_lacks_its_task(
    load, world, shelver, stored, monkeypatch
):
    monkeypatch.setenv("DEPOT_TOKEN", "tok-4711")
    task = freeze.Task(load().manifest.task, world.tools(True), secrets=["DEPOT_TOKEN"])
    run, elsewhere = load(shelver(), tools=task).run(D101), load(approve=True)
    with pytest.raises(InputError, match="secret"):
        elsewhere.approve(run, arguments={"parcel_id": "tok-4711"})
    assert "[secret DEPOT_TOKEN]" in elsewhere.reject(run, reason="It has tok-4711.").reason
    assert "tok-4711" not in stored()


def test_a_graph_may_have_no_inputs_and_no_answer(load, edit, shelver):
    edit("freeze.json", "{delivery_id}", "D-101")
    edit("state.py", "delivery_id: str", "pass")
    edit("nodes.py", "state.delivery_id", '"D-101"')
    edit("nodes.py", '{"output": len(state.shelves)}', "{}")
    run = load(shelver()).resume(load().run({}).id)
    assert (run.status, run.output) == ("done", None)


def test_an_unknown_run_is_named(load):
    with pytest.raises(FreezeError, match="No run 'nope'"):
        load().resume("nope")
