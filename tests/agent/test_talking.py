"""Instructions, `arun`, follow-ups and streamed tokens."""

import asyncio
import threading

import pytest

import freeze
from freeze import Agent, Reply, Task


def code(text):
    return f"```python\n{text}\n```"


class Heard(freeze.ScriptedModel):
    def complete(self, messages, *, schema=None):
        self.messages = list(messages)
        return super().complete(messages)


class Streaming(freeze.ScriptedModel):
    def complete_in_pieces(self, messages, *, schema=None, on_text):
        for letter in (reply := self.complete(messages)).text:
            on_text(letter)
        return reply


def test_instructions_reach_the_model_and_stay_with_the_trace(tmp_path):
    model = Heard([code("final_answer(1)")])
    trace = Agent(model=model, instructions="Round down.").run("Count.")
    assert model.messages[0]["content"].endswith("Round down.")
    assert freeze.Trace.load(trace.save(tmp_path)).instructions == "Round down."


def test_arun_leaves_the_loop_free_and_runs_async_tools_on_it():
    @freeze.tool(effect="read")
    async def thread() -> int:
        await asyncio.sleep(0)
        return threading.get_ident()

    agent = Agent([thread], model=freeze.ScriptedModel([code("final_answer(thread())")]))
    assert asyncio.run(agent.arun("Which?")).output == threading.get_ident()


def test_a_follow_up_has_the_chat_and_the_variables_and_teaches_nothing(tmp_path):
    model = Heard(map(code, ["total = 6 * 7\nfinal_answer(total)", "final_answer(total / 2)"] * 2))
    agent = Agent(model=model)
    with agent.conversation() as chat:
        first, second = chat.run("Multiply six by seven."), chat.run("Now halve it.")
    assert (first.output, second.output) == (42, 21)
    roles, texts = zip(*((it["role"], it["content"]) for it in model.messages), strict=True)
    assert roles == ("system", "user", "assistant", "user", "assistant", "user")
    assert ("six by seven" in texts[1], "42" in texts[4]) == (True, True)
    assert first.flaw is None
    assert "follows up" in freeze.Trace.load(second.save(tmp_path)).flaw
    assert (agent.run("Afresh.").flaw, len(model.messages)) == (None, 2)


@pytest.mark.parametrize("kind", [Streaming, freeze.ScriptedModel])
def test_tokens_are_shown_and_only_a_whole_reply_is_acted_on(kind):
    cut = Reply(code("final_answer('half')"), 5, 2, 0.25, cut_off=True)
    whole, shown = Reply(code("final_answer('all')"), 5, 3, 0.5), []
    trace = Agent(model=kind([cut, whole]), on_token=shown.append).run("Say.")
    assert (trace.output, trace.tokens, trace.cost) == ("all", 15, 0.75)
    text = cut.text + whole.text
    assert shown == (list(text) if kind is Streaming else [cut.text, whole.text])


def test_a_secret_is_not_streamed_in_pieces(monkeypatch):
    monkeypatch.setenv("KEY", "sk-4711-abcdef")
    padding, shown = "Thinking. " * 20, []
    model = Streaming([f"{padding}sk-4711-abcdef {padding}\n{code('final_answer(1)')}"])
    Agent(model=model, on_token=shown.append).run(Task("Say.", secrets=["KEY"]))
    assert "".join(shown).startswith(f"{padding}[secret KEY] {padding}")
    assert len(shown) > 10


def test_a_fault_in_showing_is_not_the_models():
    agent = Agent(model=Streaming([code("final_answer(1)")]), on_token=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        agent.run("Say.")
