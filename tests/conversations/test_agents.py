"""An agent that asks its user."""

import json

import pytest
from tests.conversations.desk import careful, code, judged

import freeze
from freeze.errors import DefinitionError

ANN = {"account_id": "A-11"}
MESSAGE = "Hello. I pay out 41. Shall I close it?"


@pytest.fixture
def durable(desk, store, tmp_path):
    def opened(*replies, **settings):
        agent = freeze.Agent(model=freeze.ScriptedModel(replies), **settings)
        return agent.durable(desk.task(), store, traces=tmp_path)

    return opened


def test_a_message_is_an_ordinary_call_that_nobody_confirms(desk):
    confirmed = []

    def confirm(tool, _):
        return not confirmed.append(tool.name)

    trace = desk.explore("A-11", "Yes", careful(), judged("yes"), confirm=confirm)
    call = trace.steps[0].calls[1]
    assert (call.tool, call.arguments, call.result) == ("ask_user", {"message": MESSAGE}, "Yes")
    assert (trace.output, trace.flaw, confirmed) == ("closed", None, ["close_account"])


def test_a_run_that_cannot_wait_needs_a_user(desk):
    with pytest.raises(DefinitionError, match="user=input"):
        freeze.Agent(model=freeze.ScriptedModel([])).run(desk.task(), ANN)


def test_a_user_who_gives_no_reply_is_not_asked_again_on_resuming(desk, durable):
    run = durable(careful(), user=desk.user()).run(ANN)
    assert (run.status, run.question.kind, run.question.text) == ("waiting", "message", MESSAGE)
    run = durable(user=desk.user("Yes")).resume(run)
    assert (run.status, run.question.number, desk.heard) == ("waiting", 1, [MESSAGE])
    run = durable(judged("yes")).reply(run, "Yes")
    assert (run.output, desk.closed) == ("closed", ["A-11"])
    assert freeze.Trace.load(run.trace).flaw is None


def test_code_cannot_take_a_reply_for_a_yes_unread_and_a_retyped_message_is_not_sent(desk):
    hasty = code(f'if "yes" in ask_user({MESSAGE!r}).lower():\n    close_account(account_id)')
    replies = (hasty, careful(), judged("no"))
    trace = desk.explore("A-11", "Yes, I see. Then keep it open.", *replies)
    assert trace.steps[0].error.startswith("UnreadReply")
    assert (trace.output, desk.closed, desk.heard) == ("kept", [], [MESSAGE])


def test_the_model_is_shown_a_reply_that_its_code_did_not_print(desk):
    class Echo:
        def complete(self, messages, *, schema=None):
            seen = f"final_answer({messages[-1]['content']!r})"
            return freeze.Reply(code(seen if messages[2:] else 'reply = ask_user("Shall I?")'))

    trace = freeze.Agent(model=Echo(), user=desk.user("No.")).run(desk.task(), ANN)
    assert trace.output == "The user replied: 'No.'"


def test_a_tool_calling_agent_sees_the_reply_before_it_acts(desk):
    ask = {"tool": "ask_user", "arguments": {"message": MESSAGE}}
    close = {"tool": "close_account", "arguments": ANN}
    end = {"tool": "final_answer", "arguments": {"answer": "kept"}}
    replies = (json.dumps({"calls": it}) for it in ([ask, close], [ask], [end]))
    trace = desk.explore("A-11", "No.", *replies, tool_calling=True)
    assert "must come last" in trace.steps[0].error
    assert (trace.output, desk.closed, desk.heard) == ("kept", [], [MESSAGE])


def test_a_dry_run_sends_no_message(desk):
    trace = desk.explore("A-11", "Yes", careful(), dry_run=True)
    assert (MESSAGE in trace.error, desk.heard) == (True, [])


def test_a_fault_in_asking_is_no_reply(desk):
    lenient = code('try:\n    ask_user("Well?")\nexcept Exception:\n    close_account(account_id)')
    agent = freeze.Agent(model=freeze.ScriptedModel([lenient]), user=lambda _: 1 / 0)
    trace = agent.run(desk.task(), ANN)
    assert (trace.status, "ZeroDivisionError" in trace.error, desk.closed) == ("failed", True, [])


def test_a_managed_agents_message_reaches_its_callers_user(desk):
    model = freeze.ScriptedModel([careful(), judged("yes")])
    clerk = freeze.Agent(model=model).as_tool("clerk", "Closes an account.", desk.task())
    model = freeze.ScriptedModel([code('final_answer(clerk("A-11"))')])
    trace = freeze.Agent([clerk], model=model, user=desk.user("Yes")).run("Have it closed.")
    assert (trace.output, desk.heard) == ("closed", [MESSAGE])
