"""A kill may come after any commit, so every commit must leave a run that can go on."""

import pytest

from freeze.journal.databases.postgres.leases import Lease
from freeze.journal.databases.sqlite import SQLite
from freeze.journal.records import FINAL
from freeze.journal.store import Store

pytestmark = pytest.mark.each_store

D101 = {"delivery_id": "D-101"}


@pytest.fixture
def standings(store, monkeypatch):
    """Gives how another connection finds the run after each commit that an action makes."""

    def standings(run, action):
        onlooker, seen, looking = Store(store), set(), []
        kind = Lease if isinstance(store, str) else SQLite
        commit = kind.commit

        def commit_and_look(self):
            commit(self)
            if not looking:
                looking.append(True)
                first = onlooker.calls.questions(run.id)[0]
                now = onlooker.runs.get(run.id)
                seen.add((now.status, first.answered_at is not None, now.question is not None))
                looking.clear()

        with monkeypatch.context() as patch:
            patch.setattr(kind, "commit", commit_and_look)
            action()
        return seen

    return standings


@pytest.mark.parametrize(
    ("status", "verb", "given"),
    [
        ("waiting", "approve", ()),
        ("waiting", "reject", ()),
        ("waiting", "cancel", ()),
        ("needs_model", "answer", ({"shelf": "dry"},)),
        ("in_doubt", "answer", ({"happened": False},)),
        ("in_doubt", "answer", ({"happened": True, "result": "Shelved."},)),
    ],
)
def test_no_commit_leaves_a_run_waiting_for_nothing(
    load, shelver, shelving, standings, status, verb, given
):
    faults = [ConnectionResetError()] * (status == "in_doubt")

    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        if faults:
            raise faults.pop()
        return "Shelved."

    model = None if status == "needs_model" else shelver()
    graph = load(model, tools=shelving(shelve_parcel, approve=status == "waiting"))
    run = graph.run(D101)
    assert run.status == status
    seen = standings(run, lambda: getattr(graph, verb)(run, *given))
    after = {(now, asks) for now, answered, asks in seen if answered}
    assert after
    assert [it for it, asks in after if not asks and it not in ("running", *FINAL)] == []
    assert verb != "reject" or after == {("rejected", False)}
