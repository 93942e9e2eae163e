"""An agent's run that stops, or is killed, and goes on."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from tests.agent.till import Heard, coding, py

import freeze
from freeze.executor.host import Executor
from freeze.journal.store import Store
from freeze.web import journal
from freeze_review.page.masking import masked

PAY_ALL = "paid = [refund(amount) for amount in load_rows()]\nfinal_answer(paid)"
PAID = ["load_rows", "refund 7", "refund 150", "refund 9"]
KILLED = """
import os, sys, freeze
from tests.agent.till import Till, coding

till, kill = Till("."), lambda *_: os.kill(os.getpid(), 9)
till.after = lambda call: call == sys.argv[1] and kill()
agent = freeze.Agent(model=coding(sys.argv[2]), on_step=kill)
agent.durable(till.task(), "runs.db", traces="traces").run(key="k")
"""


def killed(folder, after_call, code):
    """Kills a run in another process: just after this call, or else after its first step."""
    path = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    command = [sys.executable, "-c", KILLED, after_call, code]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == -signal.SIGKILL


def test_a_killed_run_has_its_transcript_and_variables_back(durable, till, tmp_path):
    first = "import random\nrows = load_rows()\nlucky = random.random()\nprint(rows, lucky)"
    killed(tmp_path, "", first)
    model, seen = coding("final_answer(f'{rows} {lucky}')"), []
    run = durable(model, on_step=seen.append).run(key="k")
    assert (run.status, run.model_calls, till.calls) == ("done", 2, ["load_rows"])
    assert [it["content"] for it in model.chats[0][2:]] == [py(first), f"Printed:\n{run.output}\n"]
    trace = freeze.Trace.load(run.trace)
    assert (len(trace.steps), trace.steps[0].changed) == (2, ("lucky", "rows"))
    assert seen == [trace.steps[1]]


def test_a_kill_during_a_write_leaves_it_in_doubt_and_repeats_no_call(durable, till, tmp_path):
    killed(tmp_path, "refund 7", "final_answer([refund(load_rows()[0]), refund(8)])")
    run = (runs := durable(Heard())).run(key="k")
    assert (run.status, run.question.arguments) == ("in_doubt", {"amount": 7, "note": ""})
    run = runs.answer(run, {"happened": True, "result": "R7"})
    assert (run.output, till.calls) == (["R7", "R8"], ["load_rows", "refund 7", "refund 8"])


@pytest.mark.each_store
def test_a_call_inside_a_step_waits_for_approval(durable, till, tmp_path):
    swallowing = "try:\n    " + PAY_ALL.replace("\n", "\n    ") + "\nexcept:\n    refund(1)"
    run = durable(coding(swallowing)).run()
    assert (run.status, run.question.arguments, till.calls) == (
        "waiting",
        {"amount": 150, "note": ""},
        PAID[:2],
    )
    assert durable(Heard(), confirm=lambda *_: True).resume(run).status == "waiting"
    run = durable(Heard()).approve(run, by="Ann")
    assert (run.status, run.output, till.calls) == ("done", ["R7", "R150", "R9"], PAID)
    assert list((tmp_path / "traces").iterdir()) == [Path(run.trace)]
    assert freeze.Trace.load(run.trace).flaw is None


@pytest.mark.each_store
def test_a_waiting_run_is_rejected_and_undone(durable, till):
    runs = durable(coding(PAY_ALL))
    assert (run := runs.reject(runs.run())).status == "rejected"
    assert freeze.Trace.load(run.trace).flaw
    assert runs.cancel(run, undo=True).status == "undone"
    assert till.calls == [*PAID[:2], "void 7"]


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        (
            {"policy": lambda tool, given: "deny" if given.get("amount") == 150 else "allow"},
            "rejected",
        ),
        ({"budget": freeze.Budget(writes=1)}, "failed"),
    ],
)
def test_policy_and_budget_hold_inside_a_step(durable, till, rules, status):
    assert durable(coding(PAY_ALL), till.task(**rules)).run().status == status
    assert till.calls == PAID[:2]


def test_a_dry_run_writes_and_keeps_nothing(durable, till, tmp_path):
    runs = durable(coding(PAY_ALL), dry_run=True)
    assert [it.arguments["amount"] for it in runs.writes(runs.run())] == [7, 150, 9]
    assert [path.name for path in tmp_path.iterdir()] == ["calls.txt"]
    assert freeze.Agent(model=coding(PAY_ALL), dry_run=True).run(till.task()).flaw
    assert till.calls == ["load_rows"] * 2


def test_a_step_that_timed_out_gets_no_further_on_resuming(durable, till):
    slow = "import time\nrefund(1)\ntime.sleep(0.5)\nrefund(2)"
    run = durable(coding(slow), step_timeout=0.2).run()
    assert run.status == "needs_model"
    run = durable(model := coding("final_answer(refund(1))")).resume(run)
    assert (run.output, till.calls) == ("R1", ["refund 1"])
    assert "TimeoutError" in model.last


@pytest.mark.parametrize("then", ["refund(2)", "1 / 0"])
def test_a_finished_step_that_goes_otherwise_stops_the_run(durable, till, tmp_path, then):
    file = tmp_path / "switch"  # not granted, so not recorded
    code = f"import os\nif os.path.exists({str(file)!r}): {then}"
    run = durable(coding(code), imports=["os"]).run()
    file.touch()
    run = durable(coding("final_answer(1)"), imports=["os"]).resume(run)
    assert (run.status, till.calls) == ("failed", [])
    assert "step 1 does not go as it did" in run.reason


@pytest.mark.parametrize("part", ["python", "image", "package pandas"])
def test_a_run_resumes_only_on_the_versions_that_it_began_with(durable, till, monkeypatch, part):
    monkeypatch.setattr(Executor, "versions", lambda _: {part: "1"})
    run = durable(coding(PAY_ALL)).run()
    monkeypatch.setattr(Executor, "versions", lambda _: {part: "2"})
    run = durable(Heard()).approve(run)
    assert (run.status, till.calls) == ("failed", PAID[:2])
    assert f"{part} was 1 and is 2" in run.reason
    monkeypatch.setattr(Executor, "versions", lambda _: {part: "1"})
    assert (durable(Heard()).resume(run).status, till.calls) == ("done", PAID)


def test_a_run_whose_tools_or_task_changed_is_refused(durable, till):
    run = durable(coding(PAY_ALL)).run()
    for task in (freeze.Task("Settle up.", till.tools[:1]), freeze.Task("Pay.", till.tools)):
        with pytest.raises(freeze.FreezeError, match="cannot go on"):
            durable(Heard(), task).approve(run)
    assert durable(Heard()).get(run).status == "waiting"


def test_writes_wait_once_nobody_is_there_to_confirm_them(durable, till):
    run = durable(coding("refund(1)"), confirm=lambda *_: True).run()
    assert durable(coding("refund(2)")).resume(run).status == "waiting"
    assert till.calls == ["refund 1"]


def test_its_page_has_pseudonyms_for_sensitive_fields(durable, till, store):
    run = durable(coding("refund(150, note=who)"), till.task(sensitive=["who"])).run(
        {"who": "Zebedee"}
    )
    timeline = journal.of_run(Store(store), run)
    assert ("Zebedee" in repr(timeline), "Zebedee" in repr(masked(timeline))) == (True, False)


def test_a_plan_and_a_judgement_are_not_asked_for_again(durable, till):
    code = py('n = decide("How much?", [150, 5], note="all")\nfinal_answer(refund(n))')
    run = durable(Heard("Pay it.", code, '{"answer": 150}'), plan_every=1).run()
    run = durable(Heard()).approve(run)
    assert (run.output, run.model_calls) == ("R150", 3)
    durable(model := coding("final_answer(0)")).run()
    assert "'How much?', with note" in model.chats[0][0]["content"]


def test_a_run_that_was_undone_is_no_longer_learned_from(durable):
    run = (runs := durable(coding("final_answer(refund(7))"))).run()
    assert freeze.Trace.load(run.trace).flaw is None
    run = runs.cancel(run, undo=True, by="Ann")
    assert "Ann rejected it: its run was undone" in freeze.Trace.load(run.trace).flaw
