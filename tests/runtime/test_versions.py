import pytest

import freeze
from freeze.errors import FreezeError
from freeze.journal.store import Store

D101 = {"delivery_id": "D-101"}


def test_a_waiting_run_finishes_on_its_own_version(load, edit, shelver, tmp_path):
    parked = load().run(D101)
    edit("nodes.py", "len(state.shelves)", "len(state.shelves) + 100")
    edit("graph.py", '"shelve_parcels"', '"put_away"')
    assert load(shelver()).resume(parked.id).output == 2
    assert load(shelver()).run(D101).output == 102
    assert "langgraph" in Store(tmp_path / "runs.db").runs.terms(parked.id).libraries
    kept = [tmp_path / "runs.db-versions", *(tmp_path / "runs.db-versions").rglob("*")]
    assert {path.stat().st_mode & 0o077 for path in kept} == {0}


def test_a_copy_that_was_tampered_with_is_not_run(load, edit, shelver, tmp_path):
    parked = load().run(D101)
    edit("nodes.py", "len(state.shelves)", "0")
    (tmp_path / "runs.db-versions" / parked.version / "nodes.py").write_text("raise SystemExit")
    with pytest.raises(FreezeError, match="has been changed"):
        load(shelver()).resume(parked.id)


def renamed(parcel_id: str, shelf: str, kilos: float) -> str: ...
def keyed(parcel_id: str, shelf: str, weight: float, idempotency_key: str) -> str: ...


@pytest.mark.parametrize(
    ("changed", "difference"),
    [(renamed, r"and takes \(parcel_id, shelf, kilos\)"), (keyed, "now takes an idempotency_key")],
)
def test_a_changed_tool_is_named_and_the_run_waits_on(
    load, world, edit, shelver, changed, difference
):
    waiting = load(shelver(), approve=True).run(D101)
    if changed is renamed:
        edit("freeze.json", '"weight"', '"kilos"')
    changed.__name__ = "shelve_parcel"
    graph = load(tools=[*world.tools()[:3], freeze.tool(changed)])
    with pytest.raises(FreezeError, match=difference):
        graph.approve(waiting)
    assert graph.get(waiting) == waiting
    assert graph.cancel(waiting).status == "cancelled"


@pytest.mark.parametrize("changed", [renamed, keyed])
def test_a_run_in_doubt_can_be_cancelled_after_its_tool_changed(
    load, world, edit, shelving, shelver, changed
):
    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        raise TimeoutError

    run = load(shelver(), tools=shelving(shelve_parcel)).run(D101)
    if changed is renamed:
        edit("freeze.json", '"weight"', '"kilos"')
    changed.__name__ = "shelve_parcel"
    graph = load(tools=[*world.tools()[:3], freeze.tool(changed)])
    assert (run := graph.cancel(run)).status == "in_doubt"
    assert graph.answer(run, {"happened": False}).status == "cancelled"
