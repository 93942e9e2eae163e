"""`freeze test --crash-everywhere` passes a sound graph, and finds each kind of fault."""

import json
import shutil
from pathlib import Path

import pytest
from tests.support.commands import freeze_in

from freeze.errors import FreezeError
from freeze.testing import Call, Recording
from freeze.testing.crashes import Fault, crash_everywhere

GRAPH = Path("lamps")


@pytest.fixture(autouse=True)
def street(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent, tmp_path / "street"))
    (GRAPH / "recordings").mkdir()
    yield
    assert not Path("live-call").exists()


def record(name, lamps, *, in_order=True, output=()):
    """The same read comes before and after the writes, with two results."""
    calls = [
        Call("dark_lamps", {}, lamps),
        *(Call("light", {"lamp": lamp}, "lit") for lamp in lamps),
        Call("dark_lamps", {}, []),
        Call("ring_bell", {}, "rung"),
    ]
    recording = Recording({"in_order": in_order}, calls, [], list(output))
    (GRAPH / "recordings" / f"{name}.json").write_text(recording.to_json())


def test_a_sound_graph_survives_and_each_route_is_killed_once():
    record("a", ["gate"])
    record("b", ["well"])
    record("c", ["yard"], output=["yard"])
    killed, alike, misrecorded = crash_everywhere(GRAPH)
    assert killed.faults == []
    # Two boundaries a write and two a commit. Each write has two commits, and there are those of
    # the new store, the start, the question and the end.
    assert killed.kills >= 2 * 2 + 2 * (2 * 2 + 4)
    # The bell has no key: after its intent, just before it, during it, and before its result.
    assert killed.in_doubt == 4
    assert (alike.same_route_as, alike.kills) == ("a", 0)
    assert misrecorded.faults == [Fault(None, "The answer was [], not ['yard'].")]


def test_a_write_that_can_be_reconciled_is_never_in_doubt():
    record("a", [])
    [verdict] = crash_everywhere(GRAPH, "lamplighter:reconciled")
    assert (verdict.faults, verdict.in_doubt) == ([], 0)
    assert verdict.kills


@pytest.mark.parametrize(
    ("broken", "write"), [("keys", "light(lamp='gate')"), ("intents", "ring_bell()")]
)
def test_a_broken_journal_is_found(monkeypatch, broken, write):
    monkeypatch.setenv("BROKEN", broken)
    record("a", ["gate"] if broken == "keys" else [])
    [verdict] = crash_everywhere(GRAPH, "lamplighter:reconciled")
    assert Fault(f"during {write}", f"{write} happened 2 times.") in verdict.faults


def test_the_command_fails_on_a_node_that_iterates_over_a_set():
    record("a", ["gate", "well", "yard"], in_order=False)
    (GRAPH / "test_graph.py").write_text("def test_passes(): pass")
    done = freeze_in(".", "test", GRAPH, "--crash-everywhere", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["passed"]) == (1, False, 1)
    assert "light_lamps diverged" in report["crashes"]["faults"][0]["what"]
    assert "Killed after commit" in done.stderr


def test_what_cannot_be_played_is_refused():
    with pytest.raises(FreezeError, match="has no recordings"):
        next(crash_everywhere(GRAPH))
    record("a", [])
    with pytest.raises(FreezeError, match="is stale"):
        next(crash_everywhere(GRAPH, "lamplighter:reworded"))
