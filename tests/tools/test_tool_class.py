import pytest

import freeze
from freeze.errors import DefinitionError
from freeze.tools import by_name


class TopUpSIMCard(freeze.Tool):
    """Add credit to a card."""

    def __init__(self, ledger):
        self.ledger = ledger
        self.timeout = 5

    def run(self, card: str, amount: int, idempotency_key: str) -> int:
        self.ledger.append((card, amount))
        return len(self.ledger)

    def approve(self, amount):
        return amount > 100

    def undo(self, result):
        del self.ledger[result - 1]


class Balance(freeze.Tool):
    name, effect = "credit_left", "read"

    async def run(self, card: str) -> int:
        """What is left on a card."""
        return len(card)


def test_a_subclass_is_a_tool_with_state_and_safeguards():
    ledger = []
    replies = [
        "top_up_sim_card('A', 500)",
        "final_answer(top_up_sim_card('A', credit_left('abc')))",
    ]
    model = freeze.ScriptedModel([f"```python\n{code}\n```" for code in replies])
    trace = freeze.Agent([TopUpSIMCard(ledger), Balance()], model=model).run("Top up.")
    assert "approve" in trace.steps[0].error
    assert (trace.output, ledger) == (1, [("A", 3)])
    assert [(it.name, it.description, it.effect, it.protections) for it in trace.tools] == [
        ("top_up_sim_card", "Add credit to a card.", "write", ("approve", "key", "undo")),
        ("credit_left", "What is left on a card.", "read", ()),
    ]


def test_settings_may_be_given_to_an_instance_or_with_a_function():
    assert by_name([Balance(retries=0)])["credit_left"].retries == 0
    changed = freeze.tool(TopUpSIMCard([]), approve=True)
    assert (changed.approve, changed.timeout) == (True, 5)
    assert TopUpSIMCard([])("A", 1, "key") == 1
    assert freeze.Tool(len, effect="read")("abc") == 3


def test_a_faulty_subclass_is_refused():
    class Idle(freeze.Tool):
        pass

    for given, message in [
        (Balance, r"Pass an instance: Balance\(\)"),
        (Idle(), "needs a method run"),
        (Balance(effect="peek"), "its effect is 'peek'"),
    ]:
        with pytest.raises(DefinitionError, match=message):
            freeze.Task("Top up.", [given])
