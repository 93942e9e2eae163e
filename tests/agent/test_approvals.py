"""Who may approve a call, and that what they saw is what is made."""

import itertools
from dataclasses import dataclass, field
from typing import Annotated

import pytest
from langchain_core import tools as langchain
from pydantic import BaseModel, BeforeValidator, field_validator
from tests.agent.till import Heard, answer, calls

import freeze

SERIALS = itertools.count(1)


def calling(tool, **arguments):
    return Heard(calls((tool, arguments)), answer(1))


def runs_of(task, model, tmp_path):
    agent = freeze.Agent(model=model, tool_calling=True)
    return agent.durable(task, tmp_path / "runs.db", traces=tmp_path)


@dataclass
class Crate:
    grams: Annotated[int, BeforeValidator(lambda kilos: kilos * 1000)]
    serial: int = field(default_factory=lambda: next(SERIALS))


def test_one_value_is_shown_journalled_sent_and_undone(tmp_path):
    sent, recalled = [], []

    @freeze.tool(approve=True, undo=lambda crates, carrier: recalled.append((crates, carrier)))
    def ship(crates: list[Crate], carrier: str = "barge", log=sent.append) -> str:
        log((crates, carrier))
        return "Shipped."

    runs = runs_of(freeze.Task("Ship.", [ship]), calling("ship", crates=[{"grams": 2}]), tmp_path)
    shown = (run := runs.run()).question.arguments
    serial = shown["crates"][0]["serial"]
    assert shown == {"crates": [{"grams": 2000, "serial": serial}], "carrier": "barge"}
    run = runs.approve(run)
    assert [it.arguments for it in runs.writes(run)] == [shown]
    assert freeze.Trace.load(run.trace).steps[0].calls[0].arguments == {"crates": [{"grams": 2}]}
    assert runs.cancel(run, undo=True).status == "undone"
    assert sent == recalled == [([Crate(2000, serial)], "barge")]


def test_a_langchain_tools_validators_run_once_and_before_the_approval(tmp_path):
    class Dose(BaseModel):
        amount: int

        @field_validator("amount")
        @classmethod
        def in_milligrams(cls, grams):
            return {3: 3000}[grams]

    given = []

    @langchain.tool(args_schema=Dose)
    def dose(amount: int) -> None:
        """Give a dose."""
        given.append(amount)

    model = Heard(calls(("dose", {"amount": 4})), calls(("dose", {"amount": 3})), answer(1))
    runs = runs_of(freeze.Task("Dose.", [freeze.tool(dose, approve=True)]), model, tmp_path)
    assert (run := runs.run()).question.arguments == {"amount": 3000}
    assert (runs.approve(run).status, given) == ("done", [3000])


@pytest.mark.parametrize("said", [None, 0, "", [], False])
def test_only_a_plain_no_waives_an_approval(tmp_path, said):
    @freeze.tool(approve=lambda: said)
    def wipe() -> None: ...

    run = runs_of(freeze.Task("Wipe.", [wipe]), calling("wipe"), tmp_path).run()
    assert run.status == ("done" if said is False else "waiting")


@pytest.mark.parametrize("said", ["no", 1, True])
def test_only_a_plain_yes_confirms(till, said):
    model = calling("refund", amount=7)
    freeze.Agent(till.tools, model=model, tool_calling=True, confirm=lambda *_: said).run("Pay.")
    assert till.calls == ["refund 7"] * (said is True)


def test_no_managed_agent_answers_for_the_one_above_it(till, tmp_path):
    def managed(name, tools, model):
        agent = freeze.Agent(tools, model=model, tool_calling=True, confirm=lambda *_: True)
        return agent.as_tool(name, "Sees to it.")

    def policy(tool, arguments):
        return "ask" if arguments.get("amount") == 9 else "allow"

    pays = Heard(calls(("refund", {"amount": 8}), ("refund", {"amount": 9})), answer(1))
    head = managed("head", [managed("clerk", till.tools, pays)], calling("clerk", request="Pay."))
    task = freeze.Task("Have it paid.", [head], policy=policy)
    runs = runs_of(task, calling("head", request="Pay."), tmp_path)
    assert ((run := runs.run()).status, till.calls) == ("waiting", ["refund 8"])
    assert (runs.approve(run).status, till.calls) == ("done", ["refund 8", "refund 9"])


def test_a_graphs_policy_holds_inside_a_managed_agent(till):
    from freeze.journal.gate import Gate
    from freeze.journal.history import History, Visit

    agent = freeze.Agent(
        till.tools, model=calling("refund", amount=9), tool_calling=True, confirm=lambda *_: True
    )
    task = freeze.Task(
        "Have it paid.",
        [agent.as_tool("clerk", "Pays.")],
        policy=lambda tool, _: "ask" if tool.name == "refund" else "allow",
    )
    call = Gate(task, Visit(History.in_memory(task.budget), "node", 1)).call("clerk", ["Pay."], {})
    assert ("Nobody is here to approve" in call.error, till.calls) == (True, [])


def test_no_rewording_gets_past_a_doubt():
    sent = []

    def wire(amount: int, memo: str) -> None:
        sent.append((amount, memo))
        raise ValueError("The reply is not JSON.")

    tries = [(5, "Rent, flat 2"), (5, "The rent again"), (5, "Rent, flat 3"), (6, "Rent, flat 2")]
    tries.insert(1, (5, "Rent of 5.00, flat 02"))
    model = Heard(*(calls(("wire", {"amount": n, "memo": it})) for n, it in tries), answer(1))
    trace = freeze.Agent([wire], model=model, tool_calling=True).run("Pay.")
    assert (sent, "freeze.Refused" in trace.flaw) == ([tries[0], *tries[3:]], True)
