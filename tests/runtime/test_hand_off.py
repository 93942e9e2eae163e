"""A run that meets something new. The agent's replies here are model-written."""

from typing import Annotated

import pytest
from pydantic import AfterValidator
from tests.agent.till import answer, calls

import freeze

D101 = {"delivery_id": "D-101"}
SHELVED = [("P-1", "chilled", 12.5), ("P-2", "dry", 250.0)]
SHELVES = ({"shelf": "chilled"}, {"shelf": "dry"})
REDO_ALL = """```python
for parcel, shelf in zip(delivery["parcels"], shelves):
    shelve_parcel(parcel["parcel_id"], shelf, parcel["weight"])
```"""
ANSWER = "```python\nfinal_answer(len(shelves))\n```"


@pytest.fixture
def chatty(world, shelving):
    """Makes the task with a shelving tool whose new reply trips the graph's guard."""

    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        world.shelve_parcel(parcel_id, shelf, weight)
        return "Booked in, thanks!"

    return lambda **rules: shelving(shelve_parcel, **rules)


def test_the_agent_takes_over_and_repeats_no_write(load, world, judge, chatty):
    model = judge(*SHELVES, REDO_ALL, REDO_ALL.replace('"parcels"]', '"parcels"][:1]'), ANSWER)
    run = load(model, tools=chatty()).run(D101)
    assert (run.status, run.output, run.model_calls) == ("done", 2, 5)
    assert world.calls("shelve_parcel") == SHELVED
    briefing = model.asked[2][0][1]["content"]
    assert run.surprise in briefing
    assert "delivery = get_delivery(delivery_id='D-101')" in briefing
    assert "not made again" in model.asked[3][0][-1]["content"]
    trace = freeze.Trace.load(run.trace)
    made = [call.tool for step in trace.steps for call in step.calls]
    assert made == ["get_delivery", "list_shelves", "shelve_parcel", "shelve_parcel"]
    assert (trace.status, trace.inputs, trace.output) == ("done", D101, 2)


def test_the_agent_waits_for_approval_and_for_a_model_and_loses_nothing(load, world, judge, chatty):
    task = chatty(approve=lambda weight: weight > 100)
    waiting = load(judge(*SHELVES, REDO_ALL), tools=task).run(D101)
    assert (waiting.status, waiting.question.arguments["parcel_id"]) == ("waiting", "P-2")
    parked = load(tools=task).approve(waiting)
    assert parked.status == "needs_model"
    assert world.calls("shelve_parcel") == SHELVED  # what was approved needed no model
    assert load(judge(ANSWER), tools=task).resume(parked).output == 2
    assert world.calls("shelve_parcel") == SHELVED


def test_what_was_approved_is_what_the_agent_sends_though_the_clock_moves(
    load, world, judge, chatty
):
    timed = "```python\nimport time\nshelve_parcel('P-2', str(time.time()), 250.0)\n```"
    graph = load(judge(*SHELVES, timed, ANSWER), tools=chatty(approve=lambda weight: weight > 100))
    waiting = graph.run(D101)
    assert graph.approve(waiting).status == "done"
    assert world.calls("shelve_parcel")[1:] == [tuple(waiting.question.arguments.values())]


@pytest.mark.parametrize(
    ("parcels", "status"),
    [
        ([("P-1", "the chilled one")], "waiting"),
        ([("p-1", "Cold")], "waiting"),
        ([("P-1", "chilled"), ("P-1", "chilled")], "waiting"),
        ([("P-2", "chilled")], "done"),
    ],
)
def test_a_write_that_may_be_a_repeat_needs_approval(load, world, judge, chatty, parcels, status):
    given = ({"parcel_id": it, "shelf": shelf, "weight": 12.5} for it, shelf in parcels)
    model = judge(calls(*(("shelve_parcel", it) for it in given)), answer(2))
    agent = freeze.Agent(model=model, tool_calling=True)
    assert load(judge(*SHELVES), tools=chatty(), hand_off=agent).run(D101).status == status
    assert len(world.calls("shelve_parcel")) == 1 + (status == "done")


@pytest.mark.parametrize(
    ("again", "status"),
    [
        ("Bay of 1250.5 kg, till 4 March 2025", "waiting"),
        ("Bay of 1250.6 kg, till 5 March", "done"),
    ],
)
def test_numbers_in_another_spelling_make_no_write_new(load, world, judge, shelving, again, status):
    signed = AfterValidator(lambda it: it.replace("chilled", "1,250.50 kg until 2025-03-04"))

    def shelve_parcel(parcel_id: str, shelf: Annotated[str, signed], weight: float) -> str:
        world.shelve_parcel(parcel_id, shelf, weight)
        return "Booked in, thanks!"

    rest = calls(("shelve_parcel", {"parcel_id": "P-1", "shelf": again, "weight": 12.5}))
    agent = freeze.Agent(model=judge(rest, answer(2)), tool_calling=True)
    graph = load(judge(*SHELVES), tools=shelving(shelve_parcel), hand_off=agent)
    assert graph.run(D101).status == status


def test_the_second_of_two_equal_lines_is_not_taken_for_a_repeat(load, world, judge, chatty):
    world.deliveries["D-101"]["parcels"][1] = world.deliveries["D-101"]["parcels"][0]
    rest = calls(("shelve_parcel", {"parcel_id": "P-1", "shelf": "chilled", "weight": 12.5}))
    agent = freeze.Agent(model=judge(rest, answer(2)), tool_calling=True)
    graph = load(judge(SHELVES[0], SHELVES[0]), tools=chatty(), hand_off=agent)
    assert (run := graph.run(D101)).status == "waiting"
    assert (graph.approve(run).status, world.calls("shelve_parcel")) == ("done", SHELVED[:1] * 2)


def test_the_budget_covers_the_agent_too(load, world, judge, chatty):
    run = load(judge(*SHELVES, REDO_ALL), tools=chatty(budget=freeze.Budget(writes=1))).run(D101)
    assert (run.status, world.calls("shelve_parcel")) == ("failed", SHELVED[:1])


def test_hand_off_stays_off_until_it_is_asked_for(load, judge, chatty):
    run = load(model := judge(*SHELVES, REDO_ALL, ANSWER), tools=chatty(), hand_off=False).run(D101)
    assert load(model, tools=chatty()).resume(run).status == run.status == "needs_model"
    assert len(model.asked) == 2
    assert load(tools=chatty(), hand_off=freeze.Agent(model=model)).resume(run).status == "done"


def test_an_answer_that_the_tasks_check_refuses_is_no_success(load, judge, chatty):
    task = freeze.Task(chatty().template, chatty().tools, check=lambda inputs, output: False)
    run = load(judge(*SHELVES, ANSWER), tools=task).run(D101)
    assert (run.status, freeze.Trace.load(run.trace).status) == ("failed", "rejected")


def test_the_next_compile_learns_the_new_case(tmp_path):
    stock = {"bolt": 3, "nut": 9, "rivet": 4, "screw": 7, "washer": 0, "pin": 0}
    picked = []

    @freeze.tool(effect="read")
    def in_stock(part: str) -> int:
        """How many are on the shelf."""
        return stock[part]

    def pick(part: str) -> str:
        """Take one from the shelf."""
        picked.append(("pick", part))
        return "Picked."

    def order(part: str) -> str:
        """Order more from the supplier."""
        picked.append(("order", part))
        return "Ordered."

    def model(code):
        return freeze.ScriptedModel([f"```python\n{code}\nfinal_answer('ok')\n```"])

    task = freeze.Task(
        "Pick a {part} if any are in stock, otherwise order it.", [in_stock, pick, order]
    )
    usual = "count = in_stock(part)\nif count > 0:\n    pick(part)"
    traces = [
        freeze.Agent(model=model(usual)).run(task, {"part": part}) for part in list(stock)[:4]
    ]
    folder, store = freeze.compile(traces, out=tmp_path / "graph").folder, tmp_path / "runs.db"
    picked.clear()
    run = freeze.load(folder, task, model("order(part)"), store, traces=tmp_path).run(
        {"part": "washer"}
    )
    assert (run.status, run.model_calls) == ("done", 1), run.reason
    freeze.compile([*traces, freeze.Trace.load(run.trace)], out=folder)
    frozen = freeze.load(folder, task, store=store)
    assert [frozen.run({"part": part}).status for part in ("washer", "pin", "nut")] == ["done"] * 3
    assert picked == [("order", "washer"), ("order", "washer"), ("order", "pin"), ("pick", "nut")]


@pytest.fixture
def checking(shelving):
    return lambda check: freeze.Task(shelving().template, shelving().tools, check=check)


def test_a_frozen_run_that_fails_the_check_after_writing_fails_until_it_passes(
    load, world, judge, checking
):
    verdicts, judged = [OSError("no ledger"), False, True], []

    def check(inputs, output):
        judged.append((inputs, output))
        if isinstance(verdict := verdicts.pop(0), Exception):
            raise verdict
        return verdict

    model = judge(*SHELVES, ANSWER)
    graph = load(model, tools=checking(check))
    run = graph.run(D101)
    assert run.status == "failed" and "OSError: no ledger" in run.reason
    run = graph.resume(run)
    assert (run.status, run.output) == ("failed", None)
    assert "did not accept" in run.reason and "shelve_parcel(parcel_id='P-2'" in run.reason
    run = graph.resume(run)
    assert (run.status, judged) == ("done", [(D101, run.output)] * 3)
    assert (world.calls("shelve_parcel"), len(model.asked)) == (SHELVED, 2)


def test_a_failed_check_with_nothing_written_is_handed_off(load, judge, edit, checking):
    edit("nodes.py", "tools.shelve_parcel(", "(lambda *_, **__: 'Shelved.')(")
    task = checking(lambda inputs, output: output == "mended")
    assert load(judge(*SHELVES), tools=task, dry_run=True).run(D101).status == "needs_model"
    run = load(judge(*SHELVES, "```python\nfinal_answer('mended')\n```"), tools=task).run(D101)
    assert (run.status, run.output) == ("done", "mended")
    assert "check did not accept" in run.surprise


def test_a_dry_run_is_not_judged_by_writes_that_it_did_not_make(load, world, judge, checking):
    task = checking(lambda *_: world.calls("shelve_parcel"))
    assert load(judge(*SHELVES), tools=task, dry_run=True).run(D101).status == "done"
