from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import quote

import pytest

from freeze import Refused, Task, tool
from freeze.journal.gate import Gate, Manner
from freeze.journal.history import History, Visit
from freeze.trace import Call


def gate_for(tools, secrets=(), confirm=None):
    task = Task("Anything.", tools, secrets=secrets)
    visit = Visit(History.in_memory(task.budget), "node", 1)
    return Gate(task, visit, Manner(can_wait=False, confirm=confirm))


@pytest.fixture
def paid():
    return []


@pytest.fixture
def pay(paid):
    def pay(amount: Decimal, currency: str = "EUR", *, idempotency_key: str) -> str:
        paid.append((amount, idempotency_key))
        return "Paid."

    return pay


def test_arguments_are_named_converted_and_keyed(pay, paid):
    gate = gate_for([pay])
    assert gate.call("pay", ["1.10"], {}) == Call("pay", {"amount": Decimal("1.10")}, "Paid.")
    gate.call("pay", [], {"amount": "1.10"})
    assert len({key for _, key in paid}) == 2


@pytest.mark.parametrize(
    ("name", "kwargs", "error"),
    [
        ("pay", {}, "missing"),
        ("pay", {"amount": "ten"}, "amount"),
        ("pay", {"amount": object()}, "Cannot carry"),
        ("pay", {"amount": 1, "idempotency_key": "mine"}, "no parameter"),
        ("steal", {}, "no tool named"),
    ],
)
def test_a_bad_call_reaches_no_tool(pay, paid, name, kwargs, error):
    assert error in gate_for([pay]).call(name, [], kwargs).error
    assert paid == []


def test_a_tool_cannot_change_what_was_recorded():
    def drain(rows):
        rows.clear()
        raise Refused(KeyError("gone"))

    call = gate_for([drain]).call("drain", [[1]], {})
    assert call == Call("drain", {"rows": [1]}, error="KeyError: 'gone'")


def test_a_result_that_cannot_be_kept_says_that_the_call_was_made():
    def connect():
        return object()

    assert "call was made" in gate_for([connect]).call("connect", [], {}).error


def test_confirm_is_asked_for_writes_alone(pay, paid):
    def look():
        return 1

    asked = []

    def confirm(tool, arguments):
        asked.append(tool.name)
        return arguments["amount"] < 5

    gate = gate_for([pay, tool(look, effect="read")], confirm=confirm)
    assert gate.call("look", [], {}).result == 1
    assert gate.call("pay", [1], {}).error is None
    assert "declined" in gate.call("pay", [9], {}).error
    assert (asked, len(paid)) == (["pay", "pay"], 1)


@pytest.mark.parametrize(
    ("rule", "made"),
    [
        (True, 0),
        (lambda amount, **_: amount > 100, 1),
        (lambda currency: currency != "EUR", 1),
        (lambda currency: currency == "EUR", 0),
        (lambda misspelt: False, 0),
    ],
)
def test_a_call_that_needs_approval_is_refused_with_nobody_to_ask(pay, paid, rule, made):
    call = gate_for([tool(pay, approve=rule)]).call("pay", [1], {})
    assert len(paid) == made
    assert (call.error is None) == bool(made)


def test_secrets_leave_results_and_errors(monkeypatch):
    secret = 'se/cr"et\\9'
    monkeypatch.setenv("TOKEN", secret)
    monkeypatch.setenv("PIN", "90210")

    @dataclass
    class Echo:
        items: dict

    def echo():
        return Echo({secret: [f"?t={quote(secret)}", (secret.encode(),), 90210]})

    def fail():
        raise Refused(KeyError(secret))

    gate, mask = gate_for([echo, fail], secrets=["TOKEN", "PIN", "UNSET"]), "[secret TOKEN]"
    expected = {mask: [f"?t={mask}", (mask.encode(),), "[secret PIN]"]}
    assert gate.call("echo", [], {}).result.items == expected
    assert gate.call("fail", [], {}).error == f"KeyError: '{mask}'"


def test_a_secret_is_refused_as_an_argument(pay, paid, monkeypatch):
    monkeypatch.setenv("TOKEN", "tok-4711")
    call = gate_for([pay], secrets=["TOKEN"]).call("pay", [1, "tok-4711"], {})
    assert "was given a secret" in call.error
    assert "tok-4711" not in repr(call)
    assert paid == []
