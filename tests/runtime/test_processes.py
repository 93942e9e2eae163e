"""Real processes, killed in a write or racing for one run."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

D101 = {"delivery_id": "D-101"}
SCRIPT = """
import os, signal, sys
import freeze
from warehouse import Warehouse

mode, run_id = sys.argv[1:]
world = Warehouse("calls.log")

def book(parcel_id, key):
    world.note("shelve_parcel", parcel_id, key)
    if mode.startswith("die") and parcel_id == "P-2":
        os.kill(os.getpid(), signal.SIGKILL)
    return "Shelved."

if mode.endswith("keyed"):
    def shelve_parcel(parcel_id: str, shelf: str, weight: float, idempotency_key: str) -> str:
        return book(parcel_id, idempotency_key)
else:
    def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
        return book(parcel_id, None)

model = freeze.ScriptedModel(['{"shelf": "chilled"}', '{"shelf": "dry"}'])
graph = freeze.load("graph", [*world.tools()[:3], shelve_parcel], model, "runs.db")
print("ready", flush=True)
sys.stdin.read()
run = graph.approve(run_id) if run_id else graph.run({"delivery_id": "D-101"}, key="k")
print(run.id, run.status)
"""


@pytest.fixture
def together(folder):
    """Starts a process for each mode, lets all go at once, and gives each one's id and status."""

    def together(*modes, approve=""):
        script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{SCRIPT}"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        processes = [
            subprocess.Popen(
                [sys.executable, "-B", "-c", script, mode, approve], cwd=folder.parent, **pipes
            )
            for mode in modes
        ]
        assert all(each.stdout.readline() == "ready\n" for each in processes)
        for each in processes:
            each.stdin.close()
        outcomes = []
        for each in processes:
            with each:
                outcomes.append(each.stdout.read().split() or each.wait())
        return outcomes

    return together


def test_a_cut_off_write_with_no_key_is_in_doubt(together, load, world):
    assert together("die") == [-signal.SIGKILL]
    run = load().resume(load().run(D101, key="k").id)
    assert (run.status, run.question.kind, run.model_calls) == ("in_doubt", "doubt", 2)
    assert "shelve_parcel(parcel_id='P-2'" in run.reason
    assert world.calls("shelve_parcel") == [("P-1", None), ("P-2", None)]


def test_a_cut_off_write_is_retried_under_its_key(together, world):
    assert together("die keyed") == [-signal.SIGKILL]
    [(_, status)] = together("keyed")
    first, second, retry = world.calls("shelve_parcel")
    assert status == "done"
    assert retry == second
    assert first[1] != second[1]


def test_processes_that_start_one_key_make_one_run(together, world):
    first, second = together("plain", "plain")
    assert first == second
    assert first[1] == "done"
    assert len(world.calls("shelve_parcel")) == 2


def test_processes_that_approve_one_run_make_one_write(together, load, world, shelver):
    waiting = load(shelver(), approve=lambda weight: weight > 100).run(D101)
    assert together("plain", "plain", approve=waiting.id) == [[waiting.id, "done"]] * 2
    assert [call[0] for call in world.calls("shelve_parcel")] == ["P-1", "P-2"]
