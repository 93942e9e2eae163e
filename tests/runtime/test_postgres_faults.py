"""Runs whose database, or whose hold on it, fails in the middle of a write."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from freeze.errors import StoreError

D101 = {"delivery_id": "D-101"}
# Signals itself between the intent to shelve the first parcel and the sending of it.
SCRIPT = """
import os, sys
import freeze
from warehouse import Warehouse

store, number = sys.argv[1:]
world = Warehouse("calls.log")

def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
    os.kill(os.getpid(), int(number))
    return world.shelve_parcel(parcel_id, shelf, weight)

model = freeze.ScriptedModel(['{"shelf": "chilled"}', '{"shelf": "dry"}'])
graph = freeze.load("graph", [*world.tools()[:3], shelve_parcel], model, store)
graph.run({"delivery_id": "D-101"}, key="k")
"""


@pytest.fixture
def store(postgres):
    return postgres.url


@pytest.fixture
def troubled(load, shelving, shelver, world):
    """Makes a graph in which this happens during the first write."""

    def troubled(trouble):
        def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
            if not world.calls("shelve_parcel"):
                trouble()
            return world.shelve_parcel(parcel_id, shelf, weight)

        return load(shelver(), tools=shelving(shelve_parcel, reconcile=lambda: "Shelved."))

    return troubled


@pytest.fixture
def shelved(world):
    return lambda: [call[0] for call in world.calls("shelve_parcel")]


def test_dropped_connections_cost_nothing(troubled, postgres, shelved):
    def drop():
        with psycopg.connect(postgres.url) as connection:
            ours = "FROM pg_stat_activity WHERE application_name = 'freeze'"
            assert connection.execute(f"SELECT pg_terminate_backend(pid) {ours}").fetchall()

    assert troubled(drop).run(D101).status == "done"
    assert shelved() == ["P-1", "P-2"]


def test_a_run_outlasts_the_servers_crash(troubled, postgres, shelved):
    assert troubled(postgres.crash_and_restart).run(D101).status == "done"
    assert shelved() == ["P-1", "P-2"]


def test_a_long_outage_stops_the_run_where_it_can_resume(troubled, postgres, shelved, monkeypatch):
    monkeypatch.setenv("FREEZE_STORE_PATIENCE", "0.1")
    monkeypatch.setenv("FREEZE_LEASE_SECONDS", "1")
    run = (graph := troubled(postgres.stop)).start(D101)
    try:
        with pytest.raises(StoreError, match="server is up") as outage:
            graph.resume(run)
    finally:
        postgres.start()
    assert postgres.password not in str(outage.value)
    assert shelved() == ["P-1"]
    monkeypatch.delenv("FREEZE_STORE_PATIENCE")
    assert troubled(None).resume(run).status == "done"
    assert shelved() == ["P-1", "P-2"]


@pytest.fixture
def rival(folder, store):
    def rival(sent, lease):
        script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{SCRIPT}"
        return subprocess.Popen(
            [sys.executable, "-B", "-c", script, store, str(sent.value)],
            cwd=folder.parent,
            env=os.environ | {"FREEZE_LEASE_SECONDS": str(lease)},
            stderr=subprocess.PIPE,
            text=True,
        )

    return rival


def test_the_same_machine_takes_over_from_the_dead_at_once(rival, load, shelving, judge, shelved):
    rival(signal.SIGKILL, lease=3600).communicate()
    graph = load(judge({"shelf": "dry"}), tools=shelving(reconcile=lambda: None))
    assert graph.run(D101, key="k").status == "done"
    assert shelved() == ["P-1", "P-2"]


def test_a_frozen_worker_may_yet_send_its_write_but_records_nothing(rival, load, shelving, shelved):
    with rival(signal.SIGSTOP, lease=0.5) as frozen:
        try:
            os.waitpid(frozen.pid, os.WUNTRACED)
            graph = load(tools=shelving(reconcile=lambda: None))
            run = graph.run(D101, key="k")
            assert (run.status, shelved()) == ("in_doubt", [])
        finally:
            frozen.send_signal(signal.SIGCONT)
        assert f"This process has lost run {run.id}" in frozen.communicate()[1]
    assert shelved() == ["P-1"]
    assert graph.get(run) == run
    assert graph.writes(run) == []
