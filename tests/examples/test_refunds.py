"""The refunds example's graph, against its payment service in a process of its own."""

import shutil
import subprocess
import sys
from decimal import Decimal
from importlib import import_module
from pathlib import Path

import pytest

import freeze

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
