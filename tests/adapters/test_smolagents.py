import sys
from dataclasses import dataclass

import pytest
import smolagents
from smolagents import ChatMessage, CodeAgent, TokenUsage, ToolCallingAgent
from tests.adapters import boathouse
from tests.adapters.boathouse import SEEN, TEMPLATE

import freeze
from freeze.adapters import SmolagentsExecutor
from freeze.agent import Interrupted
from freeze.errors import DefinitionError
from freeze.tools import by_name
from freeze.trace import IN_DOUBT

find_boat, hire = map(smolagents.tool, (boathouse.find_boat, boathouse.hire))
TASK = freeze.Task(TEMPLATE, [freeze.tool(find_boat, effect="read"), hire])
STEPS = [
    "boat = find_boat(kind)\nprint(boat)",
    "final_answer(hire(boat['id'], guest, int(hours)))",
]


class Scripted(smolagents.Model):
    """Each reply is code, or a list of calls."""

    def __init__(self, *replies):
        super().__init__(model_id="scripted")
        self.replies, self.prompts = list(replies), []

    def generate(self, messages, **_):
        self.prompts.append(str([message.content for message in messages]))
        reply, used = self.replies.pop(0), TokenUsage(10, 1)
        if isinstance(reply, str):
            return ChatMessage("assistant", f"<code>{reply}</code>", token_usage=used)
        calls = [
            {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": given}}
            for n, (name, given) in enumerate(reply)
        ]
        return ChatMessage("assistant", "", tool_calls=calls, token_usage=used)


def agent_of(*replies, kind=CodeAgent, tools=(find_boat, hire), **settings):
    return kind(list(tools), Scripted(*replies), verbosity_level=-1, **settings)


def calls_of(trace):
    return [(it.tool, it.arguments) for step in trace.steps for it in step.calls]


def test_a_code_agent_becomes_a_graph(right_on_unseen_input):
    recorder = freeze.record(agent_of(*STEPS * len(SEEN)))
    traces = [recorder.run(TASK, inputs=inputs) for inputs in SEEN]
    first = traces[0]
    assert (calls_of(first), first.output) == boathouse.script(SEEN[0])
    assert [step.code for step in first.steps] == STEPS
    assert (first.model, first.model_calls, first.tokens) == ("scripted", 2, 22)
    right_on_unseen_input(traces, TASK)


def test_a_tool_calling_agent_becomes_a_graph_with_no_effects_declared(right_on_unseen_input):
    replies = []
    for calls, answer in map(boathouse.script, SEEN):
        replies += [[call] for call in (*calls, ("final_answer", {"answer": answer}))]
    agent = agent_of(*replies, kind=ToolCallingAgent)
    traces = [freeze.record(agent).run(TEMPLATE, inputs) for inputs in SEEN]
    assert {spec.effect for spec in traces[0].tools} == {"write"}
    right_on_unseen_input(traces, agent.tools.values())


def test_calls_made_together_are_all_recorded_and_an_input_does_not_replace_its_name():
    looks = [("find_boat", {"kind": kind}) for kind in ("punt", "canoe", "guest")]
    agent = agent_of(looks, [("final_answer", {"answer": "x"})], kind=ToolCallingAgent)
    trace = freeze.record(agent).run(TASK, SEEN[0] | {"today": "Monday"})
    assert sorted(calls_of(trace), key=str) == sorted(looks, key=str)
    assert "today: Monday" in agent.model.prompts[0]


def test_recording_changes_no_prompt_and_leaves_nothing_behind():
    bare, recorded = agent_of(*STEPS), agent_of(*STEPS, "boat", "final_answer(0)")
    bare.run(TASK.render(SEEN[0]), additional_args=SEEN[0])
    freeze.record(recorded).run(TASK, SEEN[0])
    assert recorded.model.prompts == bare.model.prompts
    assert recorded.tools["hire"] is hire and not recorded.state
    assert "`boat` is not defined" in freeze.record(recorded).run("Again.").steps[0].error


def test_the_code_gets_a_tools_own_objects_and_exceptions():
    @dataclass
    class Tide:
        metres: int

        def feet(self):
            return self.metres * 3

    class Tides(smolagents.Tool):
        name, description, inputs, output_type = "tide", "The tide.", {}, "object"

        def forward(self):
            return Tide(2)

    code = "try:\n    find_boat('raft')\nexcept LookupError:\n    final_answer(tide().feet())"
    trace = freeze.record(agent_of(code, tools=[find_boat, Tides()])).run("Look.")
    assert trace.output == 6
    assert [(it.result, it.error) for it in trace.steps[0].calls] == [
        (None, f"LookupError: There is no raft. {IN_DOUBT}"),  # unmarked, so a write
        ({"metres": 2}, None),
    ]


def test_the_tasks_safeguards_hold(hires, monkeypatch):
    def run(*replies, confirm=None, tools=TASK.tools, **rules):
        agent = agent_of(*replies)
        task = freeze.Task(TEMPLATE, tools, **rules)
        return freeze.record(agent, confirm=confirm).run(task, SEEN[0]), agent

    guarded = [TASK.tools[0], freeze.tool(hire, approve=True)]
    assert "Nobody is here" in run(*STEPS, "final_answer(0)", tools=guarded)[0].steps[1].error
    assert "declined" in run(*STEPS, "final_answer(0)", confirm=lambda *_: False)[0].steps[1].error
    for budget in ({"writes": 0}, {"model_calls": 1}):
        trace, _ = run(*STEPS, budget=freeze.Budget(**budget))
        assert trace.status == "failed" and "budget" in trace.error
    assert hires == []

    assert run(*STEPS, check=lambda *_: False)[0].status == "rejected"
    assert run(*STEPS, answer_checks=[str.isdigit])[0].status == "rejected"
    assert run("final_answer('7')", answer=int)[0].output == 7
    monkeypatch.setenv("MOORING", "B-71")
    trace, agent = run(STEPS[0], "final_answer(boat)", secrets=["MOORING"])
    assert trace.output["id"] == "[secret MOORING]"
    assert "B-71" not in f"{trace.steps} {agent.model.prompts}"


def test_runs_that_do_not_finish_keep_their_calls():
    out_of_steps = freeze.record(agent_of(STEPS[0], "a guess", max_steps=1)).run(TASK, SEEN[0])
    assert (out_of_steps.status, len(out_of_steps.steps)) == ("max_steps", 1)
    model_failed = freeze.record(agent_of(STEPS[0])).run(TASK, SEEN[0])
    assert (model_failed.status, len(calls_of(model_failed))) == ("failed", 1)
    with pytest.raises(freeze.ModelUnavailable):
        freeze.record(agent_of()).run(TASK, SEEN[0])

    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        freeze.record(agent_of(*STEPS), confirm=press_ctrl_c).run(TASK, SEEN[0])
    assert calls_of(stopped.value.trace) == [("find_boat", {"kind": "punt"})]


def test_a_managed_agent_is_a_tool_that_fails_when_out_of_steps():
    replies = ("final_answer('calm')", "1", "a guess")
    lookout = agent_of(*replies, name="lookout", description="Sees the river.", max_steps=1)
    ask = "lookout(task='Weather?')"
    agent = agent_of(ask, ask, "final_answer(0)", managed_agents=[lookout])
    answered, lost, _ = freeze.record(agent).run("Ask.").steps
    assert "calm" in answered.calls[0].result
    assert lost.calls[0].error.startswith("RuntimeError: The agent lookout ran out of steps.")


def test_a_write_in_doubt_is_not_sent_again():
    lookout = agent_of("1", "a guess", name="lookout", description="Sees the river.", max_steps=1)
    ask = "lookout(task='Weather?')"
    agent = agent_of(ask, ask, "final_answer(0)", managed_agents=[lookout])
    lost, again, _ = freeze.record(agent).run("Ask.").steps
    assert (lost.calls[0].in_doubt, again.calls, "in doubt" in again.error) == (True, (), True)


def test_safeguards_that_would_not_hold_are_refused(hires):
    clerk = agent_of("final_answer(hire('B-1', 'x', 1))", name="clerk", description="Hires.")
    agent = agent_of("final_answer(clerk(task='Go.'))", tools=(), managed_agents=[clerk])
    with pytest.raises(DefinitionError, match="no tool named hire"):
        freeze.record(agent).run(freeze.Task("Hire.", [freeze.tool(hire, approve=True)]))
    assert not hires


def test_freezes_executor_runs_a_code_agent(hires):
    failing = "boat = None\nprint('so far')\nhire('B-1', 'x', 1)\n1 / 0"
    endless = "while True: pass"
    executor = SmolagentsExecutor(step_timeout=0.5)
    assert isinstance(executor, smolagents.local_python_executor.PythonExecutor)
    replies = (STEPS[0], failing, endless, STEPS[1], "boat", "final_answer(0)")
    with agent_of(*replies, executor=executor) as agent:
        trace = freeze.record(agent).run(TASK, SEEN[0])
        assert (trace.status, hires[-1]) == ("done", ("B-71", "Ada Quill", 2))
        assert "so far" in trace.steps[1].printed
        assert "hire(boat_id='B-1', guest='x', hours=1)" in trace.steps[1].error
        assert "TimeoutError" in trace.steps[2].error
        agent.run("Again.")
        assert "NameError" in str(agent.memory.steps[1].error)


def test_the_executor_can_keep_variables_for_a_conversation():
    executor = SmolagentsExecutor(keep_variables=True)
    with agent_of("x = 40\nfinal_answer(x)", "final_answer(x + y)", executor=executor) as agent:
        agent.run("First.")
        assert agent.run("Second.", reset=False, additional_args={"y": 2}) == 42


HUB_TOOL = """
from smolagents import Tool

class Knots(Tool):
    name, description, output_type = "knots", "Converts a speed.", "number"
    inputs = {
        "speed": {"type": ["number", "string"], "description": "How fast."},
        "unit": {"type": "string", "description": "Of what.", "enum": ["mph", "kph"]},
    }

    def forward(self, speed, unit):
        return float(speed) / (2 if unit == "kph" else 1)
"""


def test_a_hub_tool_needs_explicit_trust(tmp_path):
    snapshot = tmp_path / "spaces--river--knots" / "snapshots" / ("a" * 40)
    snapshot.mkdir(parents=True)
    (snapshot / "tool.py").write_text(HUB_TOOL)
    cached = {"cache_dir": tmp_path, "revision": "a" * 40, "local_files_only": True}
    with pytest.raises(DefinitionError, match=r"load_tool\('river/knots', trust_remote_code=True"):
        freeze.Task("Convert.", ["river/knots"])
    with pytest.raises(ValueError, match="trust"):
        smolagents.load_tool("river/knots", **cached)
    knots = by_name([smolagents.load_tool("river/knots", trust_remote_code=True, **cached)])[
        "knots"
    ]
    assert knots(8, "kph") == 4
    assert knots.spec.parameters["properties"] == {
        "speed": {"anyOf": [{"type": "number"}, {"type": "string"}], "description": "How fast."},
        "unit": {"enum": ["mph", "kph"], "type": "string", "description": "Of what."},
    }


def test_what_cannot_be_recorded_is_refused(monkeypatch):
    with pytest.raises(DefinitionError, match=r"given a dict.*freeze import"):
        freeze.record({})
    monkeypatch.setitem(sys.modules, "smolagents", None)
    for use in (lambda: freeze.record(object()), SmolagentsExecutor):
        with pytest.raises(DefinitionError, match=r"pip install .+\[smolagents\]"):
            use()
