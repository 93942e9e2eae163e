import asyncio
import sqlite3
from contextlib import closing
from typing import TypedDict

import pytest
from langgraph.graph import END, START, StateGraph

from freeze.errors import FreezeError
from freeze.journal.records import Terms
from freeze.journal.store import Store, schema
from freeze.journal.store.saver import Saver

THREAD = {"configurable": {"thread_id": "t"}}


class Carried(TypedDict):
    text: str
    count: int


def counter(store):
    graph = StateGraph(Carried)
    graph.add_node("step", lambda state: {"text": state["text"], "count": state["count"] + 1})
    graph.add_edge(START, "step")
    graph.add_conditional_edges("step", lambda state: "step" if state["count"] < 20 else END)
    return graph.compile(Saver(store))


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_carried_value_is_not_stored_again_and_files_are_private(tmp_path):
    store = Store(path := tmp_path / "new" / "runs.db")
    counter(store).invoke({"text": "x" * 100_000, "count": 0}, THREAD)
    store.commit()
    [(size,)] = sql(path, "SELECT sum(length(body)) FROM blobs")
    assert 100_000 < size < 110_000
    assert {file.stat().st_mode & 0o077 for file in tmp_path.rglob("*")} == {0}


def test_checkpoints_are_listed_resumed_and_deleted(tmp_path):
    store = Store(tmp_path / "runs.db")
    graph = counter(store)
    asyncio.run(graph.ainvoke({"text": "nul \0 and \ud800", "count": 17}, THREAD))
    assert graph.invoke(None, THREAD) == {"text": "nul \0 and \ud800", "count": 20}
    newest, *older = graph.get_state_history(THREAD)
    assert [each.values.get("count") for each in older] == [19, 18, 17, None]
    [found] = graph.get_state_history(
        THREAD, before=newest.config, filter={"source": "loop"}, limit=1
    )
    assert found.config == newest.parent_config
    Saver(store).delete_thread("t")
    assert Saver(store).get_tuple(THREAD) is None


def test_a_newer_store_is_refused(tmp_path):
    Store(path := tmp_path / "runs.db")
    sql(path, "UPDATE freeze_format SET version = version + 1")
    with pytest.raises(FreezeError, match="newer format"):
        Store(path)


def test_an_older_store_is_migrated_whole_or_not_at_all(tmp_path, monkeypatch):
    store = Store(path := tmp_path / "runs.db")
    counter(store).invoke({"text": "kept", "count": 19}, THREAD)
    store.commit()
    released, later = list(schema.MIGRATIONS), "ALTER TABLE runs ADD COLUMN colour TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, f"{later}; SELECT no_such_column"])
    with pytest.raises(FreezeError, match="no_such_column"):
        Store(path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, later])
    assert counter(Store(path)).get_state(THREAD).values == {"text": "kept", "count": 20}
    assert sql(path, "SELECT version FROM freeze_format") == [(len(released) + 1,)]


def test_other_files_are_refused_and_left_as_they_were(tmp_path):
    sql(tmp_path / "ledger.db", "CREATE TABLE postings (amount)")
    (tmp_path / "notes.txt").write_text("Not a database, but long enough to have a header.")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(FreezeError, match=path.name):
            Store(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_what_an_owner_failed_to_commit_is_not_written_once_the_run_is_anothers(tmp_path):
    first, second = Store(path := tmp_path / "runs.db"), Store(path)
    began = {"key": None, "template": "t", "task": None, "graph": "g", "version": "v"}
    run = first.runs.start({}, terms=Terms(), **began)
    sql(path, "CREATE TRIGGER full BEFORE UPDATE ON runs BEGIN SELECT RAISE(FAIL, 'full'); END")
    with pytest.raises(FreezeError, match="full"), first.own(run.id):
        first.runs.set_status(run.id, "waiting")
        first.commit()
    sql(path, "DROP TRIGGER full")
    with second.own(run.id):
        second.runs.set_status(run.id, "done")
        second.commit()
    assert first.runs.get(run.id).status == "done"
