"""Tools and models that are slow, async, out of reach or cut off."""

import asyncio
import signal
import threading
from types import SimpleNamespace

import pytest

import freeze
from freeze.errors import FreezeError, InputError
from freeze.journal.gate import attempts

pytestmark = pytest.mark.each_store

D101 = {"delivery_id": "D-101"}
SHELVED = [("P-1", "chilled", 12.5), ("P-2", "dry", 250.0)]


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    monkeypatch.setattr(attempts, "time", SimpleNamespace(sleep=(taken := []).append))
    return taken


@pytest.fixture
def cut_off(world):
    """Makes a way to shelve that meets these faults in turn, before or after its effect."""

    def cut_off(*faults, after=True):
        faults = list(faults)

        def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
            if after or not faults:
                world.shelve_parcel(parcel_id, shelf, weight)
            if faults:
                raise faults.pop(0)
            return "Shelved."

        return shelve_parcel

    return cut_off


@pytest.fixture
def reconcile(world):
    return lambda parcel_id, **_: next(
        ("Shelved." for call in world.calls("shelve_parcel") if call[0] == parcel_id), None
    )


def test_a_read_is_retried_with_growing_pauses_and_an_outage_is_not_handed_off(
    load, world, shelver, pauses
):
    faults = [ConnectionResetError("lost")] * 5

    def list_shelves() -> list[str]:
        if faults:
            raise faults.pop()
        return world.shelves

    tools = world.tools()
    tools[1] = freeze.tool(list_shelves, effect="read", retries=3)
    graph = load(shelver(), tools=tools)
    run = graph.run(D101)
    assert (run.status, run.model_calls, run.surprise) == ("failed", 0, None)
    assert "list_shelves is out of reach: ConnectionResetError" in run.reason
    assert len(pauses) == 3
    assert pauses == sorted(pauses)
    assert graph.resume(run).status == "done"


@pytest.mark.parametrize(
    ("faults", "status"),
    [
        ([TimeoutError()], "done"),
        ([TimeoutError()] * 3, "in_doubt"),
        ([TimeoutError(), freeze.Refused("that key is in use")], "in_doubt"),
    ],
)
def test_a_keyed_write_is_retried_under_its_key(load, shelving, shelver, faults, status):
    keys, faults = [], list(faults)

    def shelve_parcel(parcel_id: str, shelf: str, weight: float, idempotency_key: str) -> str:
        keys.append((parcel_id, idempotency_key))
        if faults:
            raise faults.pop(0)
        return "Shelved."

    graph = load(shelver(), tools=shelving(shelve_parcel))
    run = graph.run(D101)
    assert run.status == status
    assert (graph.resume(run).status, graph.get(run).question) == ("done", None)
    assert len(set(keys)) == 2


class ServerError(Exception):
    response = SimpleNamespace(status_code=502)


@pytest.mark.parametrize("fault", [ServerError(), KeyError("receipt")])
def test_an_unkeyed_write_that_lost_its_answer_is_in_doubt_until_a_person_says(
    load, world, shelving, shelver, cut_off, fault
):
    graph = load(shelver(), tools=shelving(cut_off(fault)))
    run = graph.resume(graph.run(D101))
    assert (run.status, run.question.kind, run.model_calls) == ("in_doubt", "doubt", 2)
    for bad in ({"happened": "no"}, {"happened": True, "result": 7}):
        with pytest.raises(InputError):
            graph.answer(run, bad)
    assert graph.answer(run, {"happened": True, "result": "Shelved."}).status == "done"
    assert world.calls("shelve_parcel") == SHELVED


def test_a_write_that_could_not_be_sent_is_made_on_resuming(
    load, world, shelving, shelver, cut_off
):
    shelve = cut_off(*[ConnectionRefusedError()] * 3, after=False)
    graph = load(shelver(), tools=shelving(shelve, budget=freeze.Budget(writes=2)))
    run = graph.run(D101)
    assert (run.status, run.surprise, "is out of reach" in run.reason) == ("failed", None, True)
    assert (graph.resume(run).status, world.calls("shelve_parcel")) == ("done", SHELVED)


def test_a_write_that_did_not_happen_is_made_and_may_be_in_doubt_again(
    load, world, shelving, shelver, cut_off
):
    graph = load(shelver(), tools=shelving(cut_off(TimeoutError(), TimeoutError(), after=False)))
    first = graph.run(D101)
    second = graph.answer(first, {"happened": False})
    assert (second.status, second.question.number) == ("in_doubt", 2)
    assert graph.answer(first, {"happened": False}) == second  # a stale answer does nothing
    assert graph.answer(second, {"happened": False}).status == "done"
    assert world.calls("shelve_parcel") == SHELVED


@pytest.mark.parametrize("after", [True, False])
def test_reconcile_settles_a_write_whose_sender_died(
    load, world, shelving, shelver, cut_off, reconcile, after
):
    task = shelving(cut_off(KeyboardInterrupt(), after=after), reconcile=reconcile)
    with pytest.raises(KeyboardInterrupt):
        load(shelver(), tools=task).run(D101, key="k")
    assert load(tools=task).run(D101, key="k").status == "done"
    assert world.calls("shelve_parcel") == SHELVED


def test_a_late_write_is_never_taken_for_one_that_did_not_happen(
    load, world, shelving, shelver, reconcile
):
    go_on, landed = threading.Event(), threading.Event()

    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        go_on.wait()
        world.shelve_parcel(parcel_id, shelf, weight)
        landed.set()
        return "Shelved."

    hasty = load(shelver(), tools=shelving(shelve_parcel, reconcile=reconcile, timeout=0.05))
    run = hasty.resume(hasty.run(D101))
    assert run.status == "in_doubt"
    assert "did not answer within 0.05 s" in run.reason
    go_on.set()
    landed.wait()
    assert load(tools=shelving(shelve_parcel, reconcile=reconcile)).resume(run).status == "done"
    assert world.calls("shelve_parcel") == SHELVED


def test_a_write_that_ctrl_c_left_on_its_thread_is_not_made_again(
    load, world, shelving, shelver, reconcile
):
    go_on, landed = threading.Event(), threading.Event()

    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        go_on.wait()
        world.shelve_parcel(parcel_id, shelf, weight)
        landed.set()
        return "Shelved."

    slow = shelving(shelve_parcel, reconcile=reconcile, timeout=5)
    graph = load(tools=shelving(reconcile=reconcile))
    with pytest.raises(KeyboardInterrupt):
        load(shelver(), tools=slow).run(D101, key="k")
    status = graph.run(D101, key="k").status
    go_on.set()
    landed.wait()
    assert (status, graph.run(D101, key="k").status) == ("in_doubt", "done")
    assert world.calls("shelve_parcel") == SHELVED


def test_a_retry_that_is_cut_off_keeps_the_doubt_about_an_earlier_try(load, shelving, shelver):
    faults = [KeyboardInterrupt(), TimeoutError()]

    def shelve_parcel(parcel_id: str, shelf: str, weight: float, idempotency_key: str) -> str:
        raise faults.pop()

    graph = load(shelver(), tools=shelving(shelve_parcel, reconcile=lambda: None, retries=0))
    run = graph.run(D101)
    with pytest.raises(KeyboardInterrupt):
        graph.resume(run)
    assert graph.cancel(run).status == "in_doubt"


def test_a_write_with_no_result_is_never_handed_off(
    load, edit, shelving, shelver, cut_off, judge, monkeypatch
):
    edit("nodes.py", "from freeze.guards", "import os\n\nfrom freeze.guards")
    edit("nodes.py", "    for parcel, shelf in", '    os.environ["DOCK"]\n    for parcel, shelf in')
    monkeypatch.setenv("DOCK", "open")
    task = shelving(cut_off(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        load(shelver(), tools=task).run(D101, key="k")
    monkeypatch.delenv("DOCK")
    run = load(judge("```python\nfinal_answer(2)\n```"), tools=task).run(D101, key="k")
    assert (run.status, run.model_calls) == ("failed", 2)
    assert "no longer reaches shelve_parcel(parcel_id='P-1'" in run.reason


def test_async_tools_run_on_the_callers_loop_or_on_one_of_ours(load, world, shelving, shelver):
    loops = []

    async def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        loops.append(asyncio.get_running_loop())
        return world.shelve_parcel(parcel_id, shelf, weight)

    async def main():
        task = shelving(shelve_parcel)
        assert (await load(shelver(), tools=task).arun(D101)).status == "done"
        assert load(shelver(), tools=task).run(D101).status == "done"  # as in a notebook
        return asyncio.get_running_loop()

    callers = asyncio.run(main())
    assert loops[:2] == [callers, callers]
    assert loops[2] is loops[3] is not callers


def test_a_cancelled_arun_makes_no_more_calls_and_can_be_resumed(load, world, shelving, shelver):
    async def main():
        async def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
            running.cancel()
            await asyncio.wait([running])
            return world.shelve_parcel(parcel_id, shelf, weight)

        graph = load(shelver(), tools=shelving(shelve_parcel))
        running = asyncio.ensure_future(graph.arun(D101, key="k"))
        await asyncio.wait([running])
        return await asyncio.to_thread(load(approve=True).run, D101, "k")

    assert asyncio.run(main()).question.arguments["parcel_id"] == "P-2"
    assert world.calls("shelve_parcel") == SHELVED[:1]


def test_a_model_that_hangs_meets_our_own_deadline(load, shelver):
    released = threading.Event()
    hanging = SimpleNamespace(complete=lambda messages, schema=None: released.wait())
    run = load(hanging, model_timeout=0.05).run(D101)
    released.set()
    assert run.status == "needs_model"
    assert "did not answer in 0.05 s" in run.reason
    assert load(shelver()).resume(run).status == "done"


@pytest.mark.parametrize(
    ("safeguards", "message"),
    [
        ({"undo": lambda parcel: None}, "needs 'parcel'"),
        ({"reconcile": lambda result: None}, "needs 'result'"),
        ({"undo": print, "effect": "read"}, "is for writes"),
        ({"timeout": 0}, "above 0"),
        ({"retires": 1}, "no setting retires"),
    ],
)
def test_a_bad_safeguard_is_refused_when_the_tool_is_made(world, safeguards, message):
    with pytest.raises(FreezeError, match=message):
        freeze.tool(world.shelve_parcel, **safeguards)
