"""What only a server can do to a store. tests/runtime holds both stores to the same behaviour."""

import multiprocessing
import select
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import psycopg
import pytest
import servers

from freeze.errors import FreezeError
from freeze.journal.records import CallId, Entry, Terms
from freeze.journal.store import Store, schema

ODD = ["nul \0", "\ud800", "\x1b[0m", "'; DROP TABLE runs; --", "$$ %s ? \\", "Żółć 🧊"]


def start(store, inputs=None, *, key=None, graph="g"):
    fields = {"template": "t", "task": None, "version": "v", "terms": Terms()}
    return store.runs.start(inputs or {}, key=key, graph=graph, **fields)


def sql(server, statement):
    with psycopg.connect(server.url, options="-c search_path=freeze_store") as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.mark.parametrize("text", ODD)
def test_any_string_is_kept(postgres, text):
    store = Store(postgres.url)
    run = start(store, {text: text * 100}, key=text, graph=text)
    assert (run.inputs, run.key, run.graph) == ({text: text * 100}, text, text)
    assert store.runs.find(graphs=[text], key=text) == [run]


def test_processes_set_up_the_schema_at_once(postgres):
    forks = multiprocessing.get_context("fork")
    together = forks.Barrier(6)

    def open_store():
        together.wait()
        start(Store(postgres.url), key="k")

    processes = [forks.Process(target=open_store) for _ in range(6)]
    for each in processes:
        each.start()
    assert [each.join() or each.exitcode for each in processes] == [0] * 6
    assert sql(postgres, "SELECT count(*) FROM runs") == [(1,)]
    assert sql(postgres, "SELECT * FROM freeze_format") == [(len(schema.MIGRATIONS),)]


def test_an_older_store_is_migrated_whole_or_not_at_all_and_a_newer_refused(postgres, monkeypatch):
    run = start(Store(postgres.url))
    released, later = list(schema.MIGRATIONS), "ALTER TABLE runs ADD COLUMN colour TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, f"{later}; SELECT no_such_column"])
    with pytest.raises(FreezeError, match="no_such_column"):
        Store(postgres.url)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, later])
    assert Store(postgres.url).runs.get(run.id) == run
    monkeypatch.setattr(schema, "MIGRATIONS", released)
    with pytest.raises(FreezeError, match="newer format"):
        Store(postgres.url)


def test_owners_take_turns_behind_pgbouncer(postgres, serve):
    store = Store(serve(servers.PgBouncer, postgres).url)
    runs = [start(store) for _ in range(3)]

    def count(run):
        with store.own(run.id):
            store.runs.set_usage(run.id, store.runs.get(run.id).model_calls + 1, 0, 0)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(count, runs * 15))
    assert [store.runs.get(run.id).model_calls for run in runs] == [15] * 3


@pytest.fixture
def lossy(postgres):
    """A URL by way of a relay, and a list: a message with its word gets through, but no reply."""
    words, listener = [], socket.create_server(("127.0.0.1", 0))

    def relay(client):
        with client, socket.create_connection(("127.0.0.1", postgres.port)) as server:
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                (server if source is client else client).sendall(data)
                if words and words[0] in data:
                    words.pop(0)
                    server.recv(1)
                    break

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=listener.accept()[:1], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield postgres.url.replace(f":{postgres.port}/", f":{listener.getsockname()[1]}/"), words


def test_a_commit_whose_reply_is_lost_is_not_made_twice(lossy):
    url, words = lossy
    store = Store(url)
    run = start(store)
    words.append(b"INSERT INTO leases")
    with store.own(run.id):
        for n in (0, 1):  # made twice, the second commit would approve the second call too
            call = Entry(CallId(run.id, "n", 0, n), n, "write", "pay", "d", {}, "planned")
            store.calls.answer(run.id, True, "ann")
            store.calls.put(call)
            store.calls.ask(call, "approval")
            words.append(b"INSERT INTO questions")
            store.commit()
    assert words == []
    assert [each.answer for each in store.calls.questions(run.id)] == [True, None]


def test_a_lease_is_renewed_for_as_long_as_its_holder_works(postgres, monkeypatch):
    monkeypatch.setenv("FREEZE_LEASE_SECONDS", "1")
    store = Store(postgres.url)
    run = start(store)

    def take_over():
        with store.own(run.id):
            return store.runs.get(run.id).status

    with ThreadPoolExecutor() as threads:
        with store.own(run.id):
            rival = threads.submit(take_over)
            with pytest.raises(TimeoutError):
                rival.result(timeout=2)
            store.runs.set_status(run.id, "done")
        assert rival.result() == "done"


def test_pruning_keeps_a_blob_that_another_run_is_just_taking_up(postgres):
    store = Store(postgres.url)
    old, new = start(store, {"text": "x" * 1000}), start(store)
    store.runs.set_status(old.id, "done")
    with psycopg.connect(postgres.url, options="-c search_path=freeze_store") as writer:
        writer.execute("INSERT INTO blobs SELECT * FROM blobs ON CONFLICT DO NOTHING")
        writer.execute("UPDATE runs SET output = (SELECT hash FROM blobs) WHERE id = %s", [new.id])
        with ThreadPoolExecutor() as threads:
            pruning = threads.submit(store.prune, datetime.now(UTC))
            with suppress(TimeoutError):
                pruning.result(timeout=0.3)
            writer.commit()
    assert pruning.result() == 1
    assert store.runs.get(new.id).output == {"text": "x" * 1000}


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://app:hunter2@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://app@127.0.0.1:{port}/postgres?password=hunter2", "authentication failed"),
        ("postgres://app:hunter2@127.0.0.1:{closed}/postgres", "server is up"),
        ("postgresql://app:x@hunter2@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("postgresql://app:hunter2/x@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("postgresql://app:hunter2%zz@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("postgresql+psycopg://app:hunter2@127.0.0.1/postgres", "starts with postgresql://"),
        ("host=127.0.0.1 password=hunter2", "as a URL"),
    ],
)
def test_a_store_out_of_reach_is_explained_without_its_password(postgres, url, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(FreezeError, match=cause) as refusal:
            Store(url.format(port=postgres.port, closed=closed.getsockname()[1]))
    assert "hunter2" not in str(refusal.value)


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['psycopg'] = None; from freeze.cli import main; main()"
    command = [sys.executable, "-c", code, "runs", "--store", "postgresql://me:hunter2@/runs"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert "`postgres` extra" in said
    assert "hunter2" not in said
