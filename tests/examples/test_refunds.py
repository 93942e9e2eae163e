"""The refunds example's graph, against its payment service in a process of its own."""

import os
import shutil
import subprocess
import sys
from decimal import Decimal
from importlib import import_module
from pathlib import Path

import pytest
import servers
from langgraph_sdk import get_sync_client

import freeze
from freeze.journal.store import Store

ROOT = Path(__file__).parents[2]
MODULES = ("refunds", "client", "payments", "helpdesk")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "refunds"
    shutil.copytree(ROOT / "examples/refunds", folder, ignore=shutil.ignore_patterns("*.db"))
    command = [sys.executable, folder / "payments.py"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            patch.setenv("PAYMENTS_PORT", service.stdout.readline().partition("=")[2])
            patch.syspath_prepend(folder)
            for name in MODULES:
                patch.delitem(sys.modules, name, raising=False)
            yield import_module("refunds")
        finally:
            service.terminate()
            for name in MODULES:
                sys.modules.pop(name, None)


def load(shop, tmp_path, action="refund"):
    model = freeze.ScriptedModel([f'{{"action": "{action}"}}'])
    return freeze.load(ROOT / "graphs/refunds", shop.task, model, tmp_path / "runs.db")


def paid(shop, order_id):
    return [str(refund.amount) for refund in shop.list_refunds(order_id)]


def test_the_service_pays_once_for_a_key_and_every_time_without(shop):
    ids = [shop.refund("A-7204", Decimal(1), idempotency_key=key) for key in ("k", "k", "", "")]
    assert paid(shop, "A-7204") == ["1.00"] * 3
    assert ids[0] == ids[1] == shop.find_refund("A-7204", "k")
    assert shop.find_refund("A-7204", "unused") is None
    for amount, key in [("2", "k"), ("0", "new"), ("0.001", "new"), ("NaN", "new")]:
        with pytest.raises(freeze.Refused):
            shop.refund("A-7204", Decimal(amount), idempotency_key=key)
    with pytest.raises(freeze.Refused, match="no order 'A/1'"):
        shop.find_order("A/1")


def test_earlier_refunds_come_off(shop, tmp_path):
    run = load(shop, tmp_path).run({"ticket_id": "T-112"})
    assert (run.status, run.output) == ("done", 33)
    assert paid(shop, "A-7324") == ["11.00", "33.00"]
    assert shop.find_closing("T-112", "refunded") == "closed"


def test_a_declined_ticket_is_paid_nothing(shop, tmp_path):
    assert load(shop, tmp_path, "close_ticket").run({"ticket_id": "T-110"}).output == 0
    assert (paid(shop, "A-7166"), shop.helpdesk.closings("T-110")) == ([], ["declined"])


def test_a_large_refund_waits_is_paid_and_can_be_taken_back(shop, tmp_path):
    graph = load(shop, tmp_path)
    run = graph.run({"ticket_id": "T-111"})
    assert (run.status, run.question.arguments["amount"]) == ("waiting", 265)
    assert paid(shop, "A-7318") == []
    assert graph.approve(run).status == "done"
    assert paid(shop, "A-7318") == ["265.00"]
    run = graph.cancel(run, undo=True)
    assert run.status == "cancelled"
    assert "close_ticket" in run.reason  # a mail cannot be taken back
    assert paid(shop, "A-7318") == []


# Python runs this first in each of the server's processes.
ONLY_LOOPBACK = """
import os, sys

def refuse(event, given):
    if event == "webbrowser.open" or (event == "socket.getaddrinfo" and given[0] != "127.0.0.1"):
        print(event, given, file=open(os.environ["OUTINGS"], "a"), flush=True)
        raise OSError("Only loopback may be reached.")

sys.addaudithook(refuse)
"""


def test_langgraph_dev_serves_a_run_with_an_approval(shop, serve, tmp_path):
    project = Path(shop.__file__).parent
    folder = shutil.copytree(ROOT / "graphs/refunds", project / "graphs/refunds")
    (tmp_path / "sitecustomize.py").write_text(ONLY_LOOPBACK)
    settings = {"PYTHONPATH": str(tmp_path), "OUTINGS": str(tmp_path / "outings")}
    settings["PAYMENTS_PORT"] = os.environ["PAYMENTS_PORT"]
    server = serve(servers.LangGraphDev, folder, settings)
    with get_sync_client(url=server.url, api_key=None, timeout=100) as client:
        thread = client.threads.create()["thread_id"]

        def send(**what):
            state = client.runs.wait(thread, "refunds", **what)
            return state["__interrupt__"][0]["value"] if "__interrupt__" in state else state

        assert send(input={"ticket_id": "T-111"})["status"] == "needs_model"
        asked = send(command={"resume": {"action": "refund"}})
        assert (asked["status"], asked["question"]["tool"]) == ("waiting", "refund")
        assert paid(shop, "A-7318") == []
        assert Decimal(send(command={"resume": True})["output"]) == 265
    server.stop()
    assert paid(shop, "A-7318") == ["265.00"]
    assert Store(project / ".freeze/runs.db").runs.get(asked["run"]).status == "done"
    assert "Reloading" not in (server.folder / "log").read_text()
    assert (folder / ".langgraph_api/.gitignore").exists()
    assert not (tmp_path / "outings").exists()
