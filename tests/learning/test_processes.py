"""Real processes on one store: killed, side by side, and on another machine."""

import os
import runpy
import signal
from pathlib import Path

import pytest
from tests.learning.conftest import QUICK
from tests.learning.worlds import Meters
from tests.support.commands import FORKS

import freeze

pytestmark = pytest.mark.each_store


@pytest.fixture
def started(store, tmp_path):
    def started(numbers, die_at=None):
        given = tmp_path, store, numbers, die_at, dict(os.environ)
        script = str(Path(__file__).with_name("stream.py"))
        (process := FORKS.Process(target=runpy.run_path, args=(script, {"given": given}))).start()
        return process

    return started


def ended(process):
    process.join(120)
    process.kill()
    return process.exitcode


def test_kills_lose_nothing_and_processes_share_one_compile(started, store, tmp_path, monkeypatch):
    assert ended(started([1], die_at="asking 2")) == -signal.SIGKILL  # while the run is studied
    assert ended(started([1, 2, 3, 4], die_at="drafting")) == -signal.SIGKILL
    sharing = [started(range(first, 20)) for first in (1, 5, 12)]
    assert [ended(process) for process in sharing] == [0, 0, 0]
    assert (tmp_path / "drafting").read_text() == "xx"  # two drafts, of one compile
    assert ended(started(range(20, 24))) == 0
    assert ended(started([24], die_at="read")) == -signal.SIGKILL
    assert ended(started([25], die_at="written")) == -signal.SIGKILL

    monkeypatch.setenv("FREEZE_VERSIONS", str(tmp_path / "another machine"))
    world = Meters(tmp_path)
    learner = freeze.learn(world.task, world, store, **QUICK)
    *runs, cut_off = world.stream(learner, range(1, 26))
    assert cut_off.status == "in_doubt"
    runs.append(learner.answer(cut_off, {"happened": True, "result": "bill 7025 sent"}))
    assert world.wrong(runs) == []
    assert [run.graph for run in runs[-2:]] == ["task_v1"] * 2
    status = learner.status()
    assert (status.runs, [it.standing for it in status.versions]) == (25, ["trusted"])
