"""Which commits wait for the disk. A sync also saves every commit before it."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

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


def test_a_tools_thread_does_not_commit_its_runs_changes_unsynced(tmp_path):
    """As when a read, made early, starts another graph while its own run is about to write."""
    database = SQLite(tmp_path / "runs.db")
    database.query("CREATE TABLE levels (level)")

    def commit_unsynced():
        with database.unsynced():
            database.commit()

    with database.lock("run"), ThreadPoolExecutor() as threads:
        for commit in (
            commit_unsynced,
            lambda: threads.submit(copy_context().run, commit_unsynced).result(),
        ):
            database.defer(("INSERT INTO levels SELECT * FROM pragma_synchronous", ()))
            commit()
    assert database.query("SELECT level = ? FROM levels", FULL) == [(False,), (True,)]
