"""Which commits wait for the disk. A sync also saves every commit before it."""

from freeze.journal.databases.sqlite import SQLite

FULL = 2


def test_nothing_is_written_or_reported_on_a_commit_that_a_power_cut_could_lose(
    load, shelver, shelving, monkeypatch
):
    events, commit = [], SQLite.commit

    def noted(database):
        if database._deferred:
            [(level,)] = database._connection.execute("PRAGMA synchronous")
            events.append("synced" if level == FULL else "unsynced")
        commit(database)

    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        events.append("write")
        return "Shelved."

    graph = load(shelver(), tools=shelving(shelve_parcel))
    monkeypatch.setattr(SQLite, "commit", noted)
    assert graph.run({"delivery_id": "D-101"}).status == "done"
    around = [events[n - 1 : n + 2] for n, it in enumerate(events) if it == "write"]
    assert around and all(it == ["synced", "write", "synced"] for it in around)
    assert (events[0], events[-1]) == ("unsynced", "synced")

    events.clear()
    graph.start({"delivery_id": "D-101"})
    assert events == ["synced"]
