from datetime import UTC, datetime

import pytest

import freeze
from freeze.errors import FreezeError, InputError
from freeze.journal.store import Store

pytestmark = pytest.mark.each_store

D101 = {"delivery_id": "D-101"}


@pytest.fixture
def unshelve(world):
    """Makes an undo that meets these faults in turn, after its effect. None is no fault."""

    def unshelve(*faults):
        faults = list(faults)

        def undo(parcel_id, result):
            world.note("unshelve", parcel_id, result)
            if faults and (fault := faults.pop(0)):
                raise fault

        return undo

    return unshelve


def undone(world):
    return [parcel for parcel, _ in world.calls("unshelve")]


def test_writes_are_taken_back_newest_first_and_once(load, world, shelving, shelver, unshelve):
    graph = load(shelver(), tools=shelving(undo=unshelve()))
    run = graph.run(D101, key="k")
    with pytest.raises(FreezeError, match="has ended as done"):
        graph.cancel(run)
    assert graph.cancel(run, undo=True, by="Ada").reason == "Cancelled by Ada. No write stands."
    assert graph.cancel(run, undo=True).status == graph.run(D101, key="k").status == "undone"
    assert world.calls("unshelve") == [("P-2", "Shelved."), ("P-1", "Shelved.")]


def test_a_cancelled_run_names_what_stands_and_takes_no_approval(load, world, shelver):
    graph = load(shelver(), approve=lambda weight: weight > 100)
    waiting = graph.run(D101)
    run = graph.cancel(waiting, undo=True)
    assert run.status == graph.approve(waiting).status == "cancelled"
    assert "have no undo, and stand: shelve_parcel(parcel_id='P-1'" in run.reason
    assert len(world.calls("shelve_parcel")) == 1


def test_an_undo_that_was_cut_off_is_in_doubt(load, world, shelving, shelver, unshelve):
    graph = load(shelver(), tools=shelving(undo=unshelve(KeyboardInterrupt())))
    run = graph.run(D101)
    with pytest.raises(KeyboardInterrupt):
        graph.cancel(run, undo=True)
    run = graph.resume(run.id)
    assert (run.status, run.question.tool) == ("in_doubt", "undo_shelve_parcel")
    assert graph.answer(run, {"happened": True}).status == "undone"
    assert undone(world) == ["P-2", "P-1"]


def test_a_keyed_undo_is_made_again_under_a_key_of_its_own(load, shelving, shelver):
    keys = []

    def shelve_parcel(parcel_id: str, shelf: str, weight: float, idempotency_key: str) -> str:
        keys.append(idempotency_key)
        return "Shelved."

    def undo(idempotency_key):
        keys.append(idempotency_key)
        if len(keys) == 3:
            raise KeyboardInterrupt

    graph = load(shelver(), tools=shelving(shelve_parcel, undo=undo))
    run = graph.run(D101)
    with pytest.raises(KeyboardInterrupt):
        graph.cancel(run, undo=True)
    assert graph.resume(run).status == "undone"
    assert (len(keys), len(set(keys)), keys[2]) == (5, 4, keys[3])


def test_an_undo_that_refuses_stops_there_and_is_tried_again(
    load, world, shelving, shelver, unshelve
):
    graph = load(shelver(), tools=shelving(undo=unshelve(None, freeze.Refused("locked"))))
    run = graph.cancel(graph.run(D101), undo=True)
    assert run.status == "failed"
    assert "Refused: locked" in run.reason
    assert graph.resume(run).status == "undone"
    assert undone(world) == ["P-2", "P-1", "P-1"]


@pytest.mark.parametrize("happened", [True, False])
def test_a_doubt_is_settled_before_a_run_ends(load, world, shelving, shelver, unshelve, happened):
    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        world.note("shelve_parcel", parcel_id)
        raise ConnectionResetError

    graph = load(shelver(), tools=shelving(shelve_parcel, undo=unshelve()))
    run = graph.cancel(graph.run(D101), undo=True)
    assert run.status == "in_doubt"
    answer = {"happened": True, "result": "Shelved."} if happened else {"happened": False}
    assert graph.answer(run, answer).status == "undone"
    assert (len(world.calls("shelve_parcel")), undone(world)) == (1, ["P-1"] * happened)


def test_only_what_was_made_is_undone(load, world, shelving, shelver, unshelve):
    def ending(reply):
        def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
            return "Shelved." if parcel_id == "P-1" else reply

        world.log.unlink(missing_ok=True)
        graph = load(shelver(), tools=shelving(shelve_parcel, undo=unshelve()), hand_off=False)
        return graph, graph.cancel(graph.run(D101), undo=True)

    for reply in ("Error: the shelf is full", False, {"success": False}):
        assert (ending(reply)[1].status, undone(world)) == ("undone", ["P-1"])
    for reply, happened in (("Das Regal ist voll.", False), ("Shelved, but not weighed.", True)):
        graph, run = ending(reply)
        assert (run.status, reply in run.reason, undone(world)) == ("in_doubt", True, [])
        assert graph.answer(run, {"happened": happened}).status == "undone"
        assert undone(world) == ["P-2"] * happened + ["P-1"]


def test_an_undo_that_replies_no_has_undone_nothing(load, shelving, shelver):
    replies = [{"error": "locked"}, "It is not on any shelf.", None, None]
    graph = load(shelver(), tools=shelving(undo=lambda: replies.pop(0)))
    run = graph.cancel(graph.run(D101), undo=True)
    assert (run.status, "locked" in run.reason) == ("failed", True)
    assert (run := graph.resume(run)).status == "in_doubt"
    assert (graph.answer(run, {"happened": False}).status, replies) == ("undone", [])


@pytest.mark.parametrize(
    "reply",
    [
        {"result": {"state": "declined"}},
        {"status_code": 409},
        {"shelved": False},
        {"error": "The read timed out."},
        "Error: 502 Bad Gateway",
        {"moved": 98, "errors": ["row 7"]},
    ],
)
def test_a_reply_that_leaves_room_for_doubt_is_put_to_a_person(load, shelving, shelver, reply):
    graph = load(shelver(), tools=shelving(undo=lambda: reply))
    assert graph.cancel(graph.run(D101), undo=True).status == "in_doubt"


@pytest.mark.parametrize("key", ["k", None])
def test_a_run_that_is_pruned_while_it_is_cancelled_is_not_called_undone(
    load, world, shelving, shelver, unshelve, store, monkeypatch, key
):
    graph = load(shelver(), tools=shelving(undo=unshelve()))
    run, prepare = graph.run(D101, key=key), graph._prepare

    def pruned_first(*args, **kwargs):
        turn = prepare(*args, **kwargs)
        Store(store).prune(datetime.now(UTC))
        return turn

    monkeypatch.setattr(graph, "_prepare", pruned_first)
    with pytest.raises(FreezeError, match=r"pruned|No run"):
        graph.cancel(run, undo=True)
    assert not key or graph.get(run).status == "done"


def test_cancel_answers_while_another_holds_the_run(load, store, monkeypatch):
    monkeypatch.setattr("freeze.journal.runner.CANCEL_PATIENCE", 0.05)
    run = (graph := load()).run(D101)
    with Store(store).own(run.id), pytest.raises(FreezeError, match="Another process is at work"):
        graph.cancel(run)
    assert graph.cancel(run).status == "cancelled"


def test_a_run_keeps_its_wish_to_be_undone_on_failure(load, world, shelving, shelver, unshelve):
    task = shelving(undo=unshelve(), budget=freeze.Budget(writes=1))
    parked = load(tools=task, undo_on_failure=True).run(D101)
    run = load(shelver(), tools=task).resume(parked)
    assert (run.status, undone(world)) == ("undone", ["P-1"])
    assert "budget of writes" in run.reason


def test_undoing_on_failure_withdraws_the_approval_that_was_open(load, shelving, shelver, unshelve):
    rules = {"undo": unshelve(TimeoutError()), "approve": lambda weight: weight > 100}
    waiting = load(shelver(), tools=shelving(**rules), undo_on_failure=True).run(D101)
    run = load(tools=shelving(**rules, budget=freeze.Budget(writes=1))).resume(waiting)
    assert (run.status, run.question.tool) == ("in_doubt", "undo_shelve_parcel")


def test_pruning_drops_the_failure_that_a_run_was_undone_for(load, edit, shelver, store, stored):
    edit("nodes.py", '{"output": len(state.shelves)}', 'exec("raise OSError(str(3**40))")')
    run = load(shelver(), undo_on_failure=True).run(D101, key="k")
    assert str(3**40) in run.reason
    assert Store(store).prune(datetime.now(UTC)) == 1
    assert str(3**40) not in stored()


def test_pruning_drops_the_data_of_ended_runs_and_keeps_their_keys(
    load, world, shelver, store, stored
):
    world.deliveries["D-101"]["notes"] = "shared " * 1000
    world.deliveries["D-103"] |= {"notes": "private " * 1000, "remark": None}
    keyed = load(shelver()).run(D101, key="k")
    unkeyed, parked = load(shelver()).run({"delivery_id": "D-103"}), load().run(D101)
    store = Store(store)
    assert (store.prune(keyed.created_at), store.prune(datetime.now(UTC))) == (0, 2)
    assert [run.id for run in store.runs.find()] == [parked.id]
    assert "private" not in stored()
    assert load(shelver()).run(D101, key="k").status == "done"
    assert len(world.calls("shelve_parcel")) == 3
    with pytest.raises(InputError, match="other inputs"):
        load().run(unkeyed.inputs, key="k")
    with pytest.raises(FreezeError, match="pruned"):
        load().cancel(keyed, undo=True)
    assert load(shelver()).resume(parked).status == "done"
