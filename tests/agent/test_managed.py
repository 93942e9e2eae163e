"""Agents as each other's tools."""

import pytest
from tests.agent.till import Heard, answer, calls, coding, py

import freeze
from freeze.errors import DefinitionError, ToolError


def clerk(till, model, **settings):
    agent = freeze.Agent(till.tools, model=model, **settings)
    return agent.as_tool("clerk", "Pays people back.", "Refund {amount}.")


def office(tool, **rules):
    return freeze.Task("Have it paid.", [tool], **rules)


def test_its_trace_and_its_tokens_are_in_its_callers(till, tmp_path):
    inner = Heard(freeze.Reply(py("final_answer(refund(amount))"), 30, 4, 0.5))
    outer = Heard(freeze.Reply(py("final_answer(clerk(7))"), 10, 2, 0.25))
    trace = freeze.Agent(model=outer).run(office(clerk(till, inner)))
    [call] = trace.steps[0].calls
    assert (trace.output, trace.flaw, call.arguments) == ("R7", None, {"amount": 7})
    assert (call.trace.steps[0].calls[0].tool, call.trace.tokens) == ("refund", 34)
    assert (trace.model_calls, trace.tokens, trace.steps[0].tokens, trace.cost) == (2, 46, 46, 0.75)
    assert 'def clerk(amount: Any) -> Any:  # write\n    """Pays' in outer.chats[0][0]["content"]
    assert freeze.Trace.load(trace.save(tmp_path)) == trace


def test_out_of_steps_it_fails_its_caller_and_the_run_is_not_learned_from(till, tmp_path):
    tool = clerk(till, coding("refund(amount)", "final_answer(refund(amount))"), max_steps=1)
    trace = freeze.Agent(model=coding("clerk(7)", "final_answer(clerk(7))")).run(office(tool))
    assert trace.steps[0].error.startswith("AgentError: clerk did not finish")
    assert (trace.output, till.calls) == ("R7", ["refund 7"])  # the second try paid no more
    with pytest.raises(freeze.CompileError, match="managed agent clerk"):
        freeze.compile([trace], out=tmp_path / "graph")


@pytest.mark.each_store
def test_its_calls_wait_in_its_callers_run(durable, till):
    inner = coding("rows = load_rows()", "final_answer([refund(7), refund(amount), rows])")
    run = durable(coding("final_answer(clerk(150))"), office(clerk(till, inner))).run()
    assert (run.status, run.question.tool) == ("waiting", "refund")
    runs = durable(Heard(), office(clerk(till, Heard())))
    assert runs.approve(run).output == ["R7", "R150", [7, 150, 9]]
    assert runs.cancel(run, undo=True).status == "undone"
    assert till.calls == ["load_rows", "refund 7", "refund 150", "void 150", "void 7"]


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        ({"policy": lambda tool, _: "deny" if tool.name == "refund" else "allow"}, {}),
        ({"policy": lambda tool, _: "deny" if tool.name == "clerk" else "allow"}, {}),
        ({"budget": freeze.Budget(writes=0)}, {}),
        ({}, {"confirm": lambda *_: False}),
        ({}, {"dry_run": True}),
    ],
)
def test_its_callers_safeguards_hold_for_it(till, rules, settings):
    tool = clerk(till, Heard(calls(("refund", {"amount": 7})), answer(1)), tool_calling=True)
    model = Heard(calls(("clerk", {"amount": 7})), answer(1))
    trace = freeze.Agent(model=model, tool_calling=True, **settings).run(office(tool, **rules))
    assert ([call.tool for call in trace.steps[0].calls], till.calls) == (["clerk"], [])


def test_its_calls_stay_on_record_when_its_model_is_lost(till):
    tool = clerk(till, coding("refund(amount)"))
    trace = freeze.Agent(model=coding("clerk(7)")).run(office(tool))
    assert (trace.status, trace.steps[0].calls[0].trace.steps[0].calls[0].result) == (
        "failed",
        "R7",
    )


def test_called_directly_it_makes_a_run_of_its_own(till):
    tool = clerk(till, coding("final_answer(refund(amount))", "pass"), max_steps=1)
    assert tool(7) == "R7"
    with pytest.raises(ToolError, match="no answer after 1 steps"):
        tool(8)


def test_it_has_no_budget_of_its_own():
    with pytest.raises(DefinitionError, match="caller's budget"):
        freeze.Agent(model=Heard()).as_tool(
            "a", "", freeze.Task("Go.", budget=freeze.Budget(cost=1))
        )


def test_its_caller_is_told_of_its_writes_when_it_fails_and_does_not_repeat_them(till):
    inner = freeze.Agent([till.refund], model=coding("refund(7)"), max_steps=1)
    model = coding("clerk('Pay 7.')", "final_answer(refund(7))")
    trace = freeze.Agent([inner.as_tool("clerk", ""), till.refund], model=model).run("Go.")
    assert (trace.output, till.calls) == ("R7", ["refund 7"])
    assert "These of its writes stand: refund(amount=7)" in model.last


def test_its_check_is_not_asked_again_on_resuming(durable, till):
    task = till.task(check=lambda *_: till.calls == ["refund 7"])
    tool = freeze.Agent(model=coding("final_answer(refund(7))")).as_tool("clerk", "", task)
    both = freeze.Task("Go.", [tool, till.tools[1]])
    run = durable(coding("clerk(); refund(8)"), both).run()
    assert durable(coding("final_answer(1)"), both).resume(run).status == "done"


def test_a_step_that_no_longer_reaches_it_stops_the_run(durable, till, tmp_path):
    (file := tmp_path / "switch").touch()  # not granted, so not recorded
    task = office(clerk(till, coding("refund(7); refund(amount)")))
    code = f"import os\nif os.path.exists({str(file)!r}): clerk(150)"
    run = durable(coding(code), task, imports=["os"]).run()
    file.unlink()
    run = durable(coding("final_answer(1)"), task, imports=["os"]).resume(run)
    assert (run.status, "no longer calls refund(amount=7," in str(run.reason)) == ("failed", True)


def test_a_durable_run_refuses_two_writes_of_one_name_with_different_undos(durable, till):
    def refund(amount: int) -> None:
        """Another system's, whose calls the till's undo must never be given."""

    with pytest.raises(DefinitionError, match="Two tools are named refund"):
        durable(Heard(), freeze.Task("Go.", [clerk(till, Heard()), refund]))
