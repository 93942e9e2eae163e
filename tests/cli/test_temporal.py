"""Real workers, a real Temporal server and PostgreSQL."""

import asyncio
import base64
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest
import servers
from temporalio.client import Client

from freeze.journal.store import Store

CLAIM = "--input day=2025-03-04 --input claim={} --input amount={} --key claim"
COUNT_RUNS = """
import gc, pathlib
from freeze.cli.running.runs import Setup

def count(setup, run, follow=Setup.follow):
    Setup.follow = follow
    alive = sum(type(it) is type(run) for it in gc.get_objects())
    pathlib.Path("alive.txt").write_text(str(alive))
    return follow(setup, run)

Setup.follow = count
"""


@pytest.fixture(scope="session")
def temporal(serve):
    return serve(servers.Temporal)


@pytest.fixture(autouse=True)
def settings(temporal, postgres, monkeypatch, request):
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal.address)
    monkeypatch.setenv("FREEZE_STORE", postgres.url)
    monkeypatch.setenv("FREEZE_QUEUE", request.node.name)
    monkeypatch.setenv("FREEZE_LEASE_SECONDS", "2")


@pytest.fixture
def worker(background):
    return lambda words="graphs/claims": background(f"worker {words}")


@pytest.fixture
def submit(command):
    def submit(claim, amount, *options, code=0, folder="graphs/claims"):
        line = f"run {folder} --engine temporal --json {CLAIM.format(claim, amount)}"
        [run] = json.loads(command(" ".join([line, *options]), code=code).stdout)["runs"]
        return run

    return submit


@pytest.fixture
def history(temporal):
    """A workflow's history as text, with its payloads decoded."""

    async def fetch(name):
        client = await Client.connect(temporal.address)
        text = (await client.get_workflow_handle(name).fetch_history()).to_json()
        payloads = re.findall(r'"data": "([^"]*)"', text)
        return text + "".join(base64.b64decode(each).decode() for each in payloads)

    return lambda name: asyncio.run(fetch(name))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_batch_runs_on_a_worker_and_is_answered_from_elsewhere(
    command, office, worker, paid, history
):
    rows = {"small": 7.31, "yes": 987.65, "no": 500, "off": 600, "odd": -5}
    lines = [f"{claim},{amount},2025-03-04" for claim, amount in rows.items()]
    (office / "in.csv").write_text("\n".join(["claim,amount,day", *lines]))
    serving = worker("graphs/claims --slots 1")  # so no waiting run can hold it
    batch = "run graphs/claims --engine temporal --inputs in.csv --key claim --json"
    runs = {run["key"]: run for run in json.loads(command(batch, code=3).stdout)["runs"]}
    assert [run["status"] for run in runs.values()] == ["done", *["waiting"] * 3, "needs_model"]
    ids = {key: run["id"] for key, run in runs.items()}

    for needless in ("graphs", "claims.py", "../versions"):
        (office / needless).rename(office / f"{needless}.away")
    assert "done: Decimal('987.65')" in command(f"approve {ids['yes']} --by Ada").stdout
    assert "Ada" in command(f"runs show {ids['yes']}").stdout
    command(f"reject {ids['no']}", code=6)
    assert "waits for no approval" in command(f"approve {ids['no']}", code=2).stderr
    command(f"cancel {ids['off']}", code=7)
    assert "give the workers a --model" in command(f"resume {ids['odd']}", code=3).stderr
    assert "cannot be used" in command(f"answer {ids['odd']} pay=perhaps", code=2).stderr
    command(f"answer {ids['odd']} pay=true")
    assert [line.split()[0] for line in paid()] == ["small", "yes", "odd"]

    for key in rows:
        until(lambda key=key: "WORKFLOW_EXECUTION_COMPLETED" in history(f"claims/{key}"))
    assert ids["yes"] in history("claims/yes")
    assert not re.search(r"987\.65|2025-03-04|\bAda\b|Paid\.", history("claims/yes"))
    serving.process.terminate()
    assert serving.ended().returncode == 0


def test_a_server_hands_runs_and_edits_to_the_workers(
    background, command, worker, paid, monkeypatch
):
    monkeypatch.setenv("FREEZE_TOKEN", "token")
    server = background("serve graphs/claims --engine temporal --port 0")
    until(lambda: "http" in server.stdout.read_text())
    url, headers = server.stdout.read_text().split()[-1], {"authorization": "Bearer token"}
    with httpx.Client(
        base_url=f"{url}/api", headers=headers, params={"wait": 60}, timeout=90
    ) as api:
        inputs = {"claim": "a", "amount": "500", "day": "2025-03-04"}
        run = api.post("/graphs/claims/runs", json={"inputs": inputs}, params={"wait": 1}).json()
        assert run["status"] == "running"  # there is no worker yet
        worker()
        assert api.get(f"/runs/{run['id']}").json()["status"] == "waiting"
        edit = {"question": 1, "arguments": {"amount": "lots"}}
        assert api.post(f"/runs/{run['id']}/approve", json=edit).status_code == 422
        command(f"approve {run['id']} --set amount=80.10", code=4)
        answer = {"question": 2, "answer": {"answer": "80.10"}}
        assert api.post(f"/runs/{run['id']}/answer", json=answer).json()["output"] == "80.10"
    assert paid() == ["a 80.10 2025-03-04"]


def test_a_batch_keeps_no_run_while_it_submits_the_rest(command, office):
    """The task's module looks at what is alive as the first run is followed."""
    with (office / "claims.py").open("a") as task:
        task.write(COUNT_RUNS)
    lines = [f"c{number},5,2025-03-04" for number in range(40)]
    (office / "in.csv").write_text("\n".join(["claim,amount,day", *lines]))
    command("run graphs/claims --engine temporal --inputs in.csv --key claim --no-wait", code=9)
    assert 1 <= int((office / "alive.txt").read_text()) < 10


def test_a_killed_workers_run_goes_to_another(command, office, worker, submit, paid, postgres):
    (office / "signal.txt").write_text("SIGKILL")
    run = submit("killed", 5, "--no-wait", code=9)
    assert worker().ended().returncode == -signal.SIGKILL
    (office / "signal.txt").write_text("SIGTERM")
    second = worker()
    assert submit("killed", 5, code=5)["status"] == "in_doubt"
    command(f"answer {run['id']} --happened --result Paid.")

    # Told to stop in the middle of a write, a worker records it first.
    stopped = submit("stopped", 6)
    assert second.ended().returncode == 0
    assert stopped["id"] in second.ended().stdout
    assert [line.split()[0] for line in paid()] == ["killed", "stopped"]


def test_versions_are_served_side_by_side(command, office, worker, submit, paid, postgres):
    old = submit("old", 5, "--no-wait", code=9)
    nodes = office / "graphs/claims/nodes.py"
    nodes.write_text(nodes.read_text().replace('"output": state.amount', '"output": 42'))
    newer = worker()
    assert submit("new", 5)["output"] == 42
    assert Store(postgres.url).runs.get(old["id"]).status == "running"
    worker(f"../versions/{old['version']}")
    assert "done: Decimal('5')" in command(f"resume {old['id']}").stdout
    newer.process.terminate()
    assert f"Keep a worker on version {old['version']}" in newer.ended().stderr

    # The same key, in a folder of the same name, for another task.
    waiting = submit("shared", 500, "--no-wait", code=9)
    other = shutil.copytree(office / "graphs/claims", office / "other/claims")
    for file in (other / "freeze.json", shutil.copy(office / "claims.py", office / "bills.py")):
        file.write_text(file.read_text().replace("Settle", "Pay").replace("claims:", "bills:"))
    worker("other/claims")
    assert submit("shared", 9, folder="other/claims")["id"] != waiting["id"]


def test_a_wait_says_what_hinders_it_and_the_run_can_be_cancelled(command, background, worker):
    waiting = background(f"run graphs/claims --engine temporal {CLAIM.format('astray', 5)}")
    until(lambda: "No worker serves" in waiting.stderr.read_text())
    worker("graphs/claims --store another.db")
    until(lambda: "has the same store" in waiting.stderr.read_text())
    os.kill(waiting.process.pid, signal.SIGINT)
    assert waiting.ended().returncode == 130
    [run] = json.loads(command("runs --json").stdout)["runs"]
    assert "No write stands" in command(f"cancel {run['id']} --no-wait", code=7).stdout


def test_a_tool_that_exits_fails_its_run_and_not_the_worker(command, office, worker, submit):
    task = office / "claims.py"
    task.write_text(task.read_text().replace('return "Paid."', "raise SystemExit(0)"))
    worker()
    run = submit("exits", 5, code=1)
    assert "sys.exit(0)" in run["reason"]
    command(f"resume {run['id']}", code=5)
    assert "sys.exit(0)" in command(f"answer {run['id']} --not-happened", code=1).stdout


def test_with_temporal_down_nothing_is_changed(background, submit, postgres, monkeypatch):
    run = submit("queued", 5, "--no-wait", code=9)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TEMPORAL_ADDRESS", f"127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("TEMPORAL_API_KEY", "hunter2")
        new = f"run graphs/claims --engine temporal {CLAIM.format('new', 5)}"
        for line in (new, f"cancel {run['id']}", "worker graphs/claims"):
            done = background(line).ended()  # `command` would take the key away
            assert done.returncode == 2
            assert done.stderr.startswith("Error: Cannot use Temporal at 127.0.0.1")
            assert "hunter2" not in done.stderr
    [stored] = Store(postgres.url).runs.find()
    assert Store(postgres.url).runs.cancellation(stored.id) is None


def test_a_missing_extra_is_named(office):
    code = "import sys; sys.modules['temporalio'] = None; from freeze.cli import main; main()"
    command = [sys.executable, "-c", code, "worker", "graphs/claims"]
    said = subprocess.run(command, cwd=office, capture_output=True, text=True).stderr
    assert "`temporal` extra" in said
