import json
import re
import sys
from copy import deepcopy
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, convert_to_openai_messages, messages_to_dict
from langchain_core.tools import tool as langchain_tool
from openinference.instrumentation import langchain as openinference
from opentelemetry.instrumentation.genai import langchain as genai
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from tests.adapters import boathouse
from tests.adapters.boathouse import SEEN, TEMPLATE

import freeze
from freeze.adapters.logs import templates
from freeze.adapters.logs.conversion import to_trace
from freeze.adapters.logs.files import read_runs
from freeze.adapters.logs.inference import infer
from freeze.adapters.logs.messages import from_messages
from freeze.adapters.logs.results import result_of
from freeze.adapters.logs.runs import LogError
from freeze.adapters.logs.spans import Span, from_spans
from freeze.cli import main
from freeze.tools import render

find_boat, hire = map(langchain_tool, (boathouse.find_boat, boathouse.hire))
task = freeze.Task(TEMPLATE, [freeze.tool(find_boat, effect="read"), hire])
TASK = f"{__name__}:task"


class Scripted(GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


def conversation(inputs):
    """A real LangGraph agent's messages. Its model first gets an argument wrong."""
    calls, answer = boathouse.script(inputs)
    calls.insert(1, ("hire", calls[1][1] | {"hours": "a few"}))
    replies = [
        AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call_{number}"}])
        for number, (name, arguments) in enumerate(calls)
    ]
    model = Scripted(messages=iter([*replies, AIMessage(answer)]))
    agent = create_agent(model, [find_boat, hire], system_prompt="You run a boathouse.")
    return agent.invoke({"messages": [("user", task.render(inputs))]})["messages"]


def openai(inputs=SEEN[0]):
    calls, answer = boathouse.script(inputs)
    messages = [{"role": "user", "content": task.render(inputs)}]
    results = [json.dumps(boathouse.find_boat(inputs["kind"])), answer]
    for (name, arguments), result in zip(calls, results, strict=True):
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": name, "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": name, "content": result})
    return [*messages, {"role": "assistant", "content": answer}]


def write(path, *values):
    Path(path).write_text("".join(f"{json.dumps(value)}\n" for value in values))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(*words, code=0):
        monkeypatch.setattr(sys, "argv", ["freeze", "import", *words])
        with pytest.raises(SystemExit) as ended:
            main()
        said = "".join(capsys.readouterr())
        assert ended.value.code == code, said
        return said

    return run


def saved():
    return [freeze.Trace.load(path) for path in Path(".freeze").rglob("*.json")]


def essence(trace):
    calls = [call for step in trace.steps for call in step.calls if not call.error]
    return trace.inputs, [(call.tool, call.arguments, call.result) for call in calls], trace.output


def read(*values):
    write("log.json", *values)
    return [essence(to_trace(run, task)) for run in read_runs([Path("log.json")])]


EXPECTED = (
    SEEN[0],
    [
        ("find_boat", {"kind": "punt"}, {"id": "B-71", "kind": "punt"}),
        ("hire", boathouse.script(SEEN[0])[0][1][1], boathouse.script(SEEN[0])[1]),
    ],
    boathouse.script(SEEN[0])[1],
)


def test_a_langgraph_agents_messages_become_a_graph(command, hires, right_on_unseen_input):
    write("log.jsonl", *(messages_to_dict(conversation(inputs)) for inputs in SEEN))
    hires.clear()
    shown = command("log.jsonl")
    assert repr(TEMPLATE) in shown and "tools=[find_boat, hire]" in shown
    assert "kind='double scull', guest='Bram', hours='5'" in shown
    assert not saved()
    assert "Saved 4 traces" in command("log.jsonl", "--task", TASK)
    assert not hires
    right_on_unseen_input(saved(), task)


@pytest.fixture
def spans(monkeypatch):
    def record(library, batch, content="SPAN_ONLY", run=conversation):
        monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", content)
        provider, instrumentor = TracerProvider(), library.LangChainInstrumentor()
        with Path("spans.json").open("w") as file:
            provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=file)))
            instrumentor.instrument(tracer_provider=provider)
            try:
                for inputs in batch:
                    run(inputs)
            finally:
                instrumentor.uninstrument()
        listed = Path("spans.json").read_text().replace("\n}\n{", "},{")
        return json.loads(f"[{listed}]")

    return record


def as_otlp(spans):
    def convert(span):
        pairs = span["attributes"].items()
        return {
            "traceId": span["context"]["trace_id"],
            "spanId": span["context"]["span_id"],
            "parentSpanId": span["parent_id"] or "",
            "startTimeUnixNano": re.sub(r"\D", "", span["start_time"]),
            "status": {"code": 2} if span["status"]["status_code"] == "ERROR" else {},
            "attributes": [{"key": key, "value": {"stringValue": it}} for key, it in pairs],
        }

    return {"resourceSpans": [{"scopeSpans": [{"spans": [*map(convert, spans)]}]}]}


@pytest.mark.parametrize("library", [openinference, genai], ids=["openinference", "genai"])
def test_an_instrumentations_spans_become_a_graph(library, command, spans, right_on_unseen_input):
    written = spans(library, SEEN)
    assert repr(TEMPLATE) in command("spans.json")
    command("spans.json", "--task", TASK)
    errors = [call.error for trace in saved() for step in trace.steps for call in step.calls]
    assert len([*filter(None, errors)]) == len(SEEN)
    right_on_unseen_input(saved(), task)

    assert read(as_otlp(written[::-1]))[0] == EXPECTED
    twice = [span for span in written if span["name"].endswith("hire")][-1]
    write("log.json", written, twice | {"context": twice["context"] | {"span_id": "0x1"}})
    if library is openinference:  # whose model spans have the conversation to compare with
        assert "a call to hire that its last conversation lacks" in command("log.json", code=2)


class Named(Scripted):
    @property
    def _identifying_params(self):
        return {"model_name": "small"}  # without one, GenAI makes no span for the model


def moored(pier: int) -> list[int]:
    """The boats at a pier."""
    return [*range(pier)]


def survey(piers, **ending):
    replies = [
        AIMessage("", tool_calls=[{"name": "moored", "args": {"pier": it}, "id": f"p{it}"}])
        for it in piers
    ]
    model = Named(messages=iter([*replies, AIMessage("Done", response_metadata=ending)]))
    create_agent(model, [moored], system_prompt="Count.").invoke({"messages": "Survey."})


def surveyed():
    [run] = read_runs([Path("spans.json")])
    return run.system, essence(to_trace(run, freeze.Task("Survey.", [moored])))[1:]


@pytest.mark.parametrize("library", [openinference, genai], ids=["openinference", "genai"])
@pytest.mark.parametrize("piers", [[2, 0], range(18)], ids=["short", "long"])
def test_spans_of_a_long_run_or_an_empty_result_are_read_whole(library, piers, command, spans):
    spans(library, [piers], run=survey)
    calls = [("moored", {"pier": it}, moored(it)) for it in piers]
    assert surveyed() == ("Count.", (calls, "Done"))


def test_spans_that_dropped_messages_name_the_limit(command, spans):
    written = spans(openinference, [range(18)], run=survey)
    write("spans.json", [span for span in written if span["parent_id"]])
    with pytest.raises(LogError, match="OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"):
        surveyed()


@pytest.mark.parametrize(
    ("library", "ending"),
    [
        (openinference, {"stop_reason": "max_tokens"}),
        (openinference, {"status": "incomplete"}),
        (openinference, {"finish_reason": "SAFETY"}),
        (genai, {"stopReason": "guardrail_intervened"}),
        (genai, {"done_reason": "length"}),
    ],
)
def test_spans_of_a_run_that_was_cut_off_are_refused(library, ending, command, spans):
    spans(library, [[1]], run=lambda piers: survey(piers, **ending))
    with pytest.raises(LogError, match="cut off"):
        surveyed()


def test_spans_without_content_say_how_to_capture_it(command, spans):
    spans(genai, SEEN[:1], "NO_CONTENT")
    assert "CAPTURE_MESSAGE_CONTENT=SPAN_ONLY" in command("spans.json", code=2)


def test_every_form_of_one_run_reads_alike(command):
    messages, plain = conversation(SEEN[0]), openai()
    anthropic, responses = [plain[0]], [plain[0], {"type": "reasoning", "summary": []}]
    for asked, answered in (plain[1:3], plain[3:5]):
        function, result = asked["tool_calls"][0]["function"], answered["content"]
        name, arguments = function["name"], json.loads(function["arguments"])
        use = {"type": "tool_use", "id": name, "name": name, "input": arguments}
        text = [{"type": "text", "text": result}]
        anthropic += [
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, use]},
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": name, "content": text}],
            },
        ]
        responses += [
            {"type": "function_call", "id": "fc", "call_id": name, **function},
            {"type": "function_call_output", "call_id": name, "output": result},
        ]
    last = {"type": "output_text", "text": plain[-1]["content"]}
    for values in (
        [plain],
        plain,  # one message a line
        [[{"messages": plain}]],
        [{"name": "a run", "context": {}, "messages": plain}],
        [{"messages": plain[:count]} for count in (1, 3, 5, 6)],  # each request, as it was sent
        [{"system": [{"type": "text", "text": "Hi."}], "messages": [*anthropic, plain[-1]]}],
        [[*responses, {"type": "message", "role": "assistant", "content": [last]}]],
        [convert_to_openai_messages(messages)],
        [[message.model_dump() for message in messages]],
        [dumpd(messages)],
    ):
        assert read(*values) == [EXPECTED]


def changed(index, **fields):
    messages = openai()
    messages[index] |= fields
    return messages


def calling(name, arguments):
    return changed(
        3, tool_calls=[{"id": "hire", "function": {"name": name, "arguments": arguments}}]
    )


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (openai()[1:], "has no request"),
        (openai()[:-1], "has no last reply"),
        (openai()[:4] + openai()[5:], "has no result for its call to hire"),
        (openai() + openai()[:1], "has no last reply"),
        (changed(5, content=None, refusal="I cannot."), "a last reply that is cut off"),
        (changed(5, stop_reason="max_tokens"), "a last reply that is cut off"),
        (changed(5, response_metadata={"finish_reason": "length"}), "a last reply that is cut off"),
        (changed(5, type="message", phase="commentary"), "a last reply that is cut off"),
        (changed(2, role="narrator"), "number 3, that has no role"),
        (changed(2, tool_call_id="other"), "cannot be told of which call"),
        (changed(2, content='{"id": "B-71", "error_count": 0, "ki'), "not what find_boat says it"),
        (changed(0, content="Sink the punt."), "does not fit the template"),
        (changed(0, content="Hire the go to boat to Al for 2 hours."), "fits the template both as"),
        (changed(0, content=[{"type": "image_url"}]), "other than text"),
        (calling("sell", "{}"), "sell that does not fit: the task has no such tool"),
        (calling("hire", '{"boat": 1}'), "no parameter 'boat'"),
        (calling("hire", '{"boat_id": '), "not a JSON object"),
    ],
)
def test_a_run_that_lacks_something_is_refused_or_left_out(messages, reason, command):
    write("log.jsonl", openai(SEEN[1]), messages)
    said = command("log.jsonl", "--task", TASK, code=2)
    assert "log.jsonl, line 2 has" in said and reason in said and not saved()
    assert reason in command("log.jsonl", "--task", TASK, "--skip")
    assert [trace.inputs for trace in saved()] == [SEEN[1]]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (json.dumps(openai()).encode() + b'\n[{"role": "us', "line 2 is cut off"),
        (b'["caf\xc3\xa9",\n"th\xe9 vert"]', "UTF-8"),
        (b"[" * 100_000, "too deep"),
        (b'{"level": "info"}', "line 1 is not a run"),
        (b'{"name": "chat", "context": {}}', "not a whole span: it lacks 'trace_id'"),
        (json.dumps([openai()[0], openai()[-1]]).encode(), "call no tool"),
        (json.dumps(openai()).encode(), "from one request"),
    ],
    ids=range(8),
)
def test_a_malformed_log_is_refused_with_the_cause(content, reason, command):
    Path("log.json").write_bytes(content)
    assert reason in command("log.json", code=2)


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "user", "tool", "text", "tool_use", "{"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["type", "id", "name"]), inner),
    max_leaves=4,
)
KEYS = "role type content parts tool_calls function_call tool_call_id name data status"


@given(st.integers(0, 5), st.sampled_from(KEYS.split()), JSON)
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
def test_a_damaged_message_is_refused_or_changes_no_call(index, key, value):
    try:
        trace = to_trace(from_messages("It", changed(index, **{key: deepcopy(value)})), task)
    except LogError:
        return
    assert [call[:2] for call in essence(trace)[1]] == [call[:2] for call in EXPECTED[1]]


def test_the_system_prompt_and_the_last_words_are_optional(command):
    days = [{"role": "system", "content": f"Today is 2025-06-0{day}."} for day in (1, 2)]
    write("log.jsonl", *([day, *openai(inputs)] for day, inputs in zip(days, SEEN, strict=False)))
    assert "give --with-system" in command("log.jsonl")
    assert r"'Today is {date}.\n\nHire the {kind}" in command("log.jsonl", "--with-system")
    command("log.jsonl", "--task", TASK, "--no-answer")
    assert [trace.output for trace in saved()] == [None, None]


def test_a_secret_in_a_log_reaches_no_trace(monkeypatch):
    monkeypatch.setenv("MOORING", ticket := EXPECTED[2])
    secretive = freeze.Task(TEMPLATE, task.tools, secrets=["MOORING"])
    trace = to_trace(from_messages("It", openai()), secretive)
    assert ticket not in f"{trace} {trace.steps}" and "[secret MOORING]" in str(trace.steps)

    monkeypatch.setenv("MOORING", "B-71")  # a graph would send the mask in its place
    with pytest.raises(LogError, match="gives a secret to hire"):
        to_trace(from_messages("It", openai()), secretive)


@pytest.mark.parametrize(
    ("effect", "returns", "said", "outcome"),
    [
        ("write", str, "LookupError: B-71 is out.", "failed"),
        ("write", str, "Error report 12 is filed.", "made"),
        ("read", str, "TypeError: it says so when I log in.", "made"),
        ("read", str, "Error: KeyError('raft')\n Please fix your mistakes.", "failed"),
        ("read", Any, "An error occurred while running the tool. Please try again.", "failed"),
        ("write", Any, '{"error": null, "ticket": "T1"}', "made"),
        ("read", Any, '["Error pages", "Home"]', "made"),
        ("write", str, "ReadTimeout: The request timed out.", "in doubt"),
        ("read", Any, "TimeoutError: The request timed out.", "failed"),
    ],
)
def test_a_failure_that_no_flag_marks_is_told_from_a_result(effect, returns, said, outcome):
    def hire(boat_id: str, guest: str, hours: int) -> returns: ...

    own = freeze.Task(TEMPLATE, [task.tools[0], freeze.tool(hire, effect=effect)])
    [call] = to_trace(from_messages("It", changed(4, content=said)), own).steps[1].calls
    assert ("in doubt" if call.in_doubt else "failed" if call.error else "made") == outcome


def test_a_failed_span_with_no_id_is_never_laid_on_the_wrong_call():
    def failures(results, failed, *, together):
        calls = [{"type": "tool_call", "id": it, "name": "hire", "arguments": {}} for it in "ab"]
        asks = [{"role": "assistant", "parts": it} for it in (calls, calls[:1], calls[1:])]
        a, b = ({"role": "tool", "tool_call_id": i, "content": results[i]} for i in "ab")
        turns = [asks[0], a, b] if together else [asks[1], a, asks[2], b]
        chat = {"gen_ai.input.messages": [openai()[0], *turns, openai()[-1]]}
        tool = {"openinference.span.kind": "TOOL", "tool.name": "hire"}
        spans = [Span("t", str(n), None, str(n), it, tool) for n, it in enumerate(failed)]
        last = Span("t", "9", None, "9", False, chat | {"gen_ai.operation.name": "chat"})
        [run] = from_spans([*spans, last])
        return run.fault or [call.failed for call in run.calls]

    unclear, clear = {"a": "T1", "b": "It is out."}, {"a": "T1", "b": "Error: It is out."}
    assert failures(unclear, [False, True], together=False) == [False, True]
    assert failures(clear, [True, False], together=True) == [False, True]
    assert "cannot be told which" in failures(unclear, [True, False], together=True)
    assert "cannot be told which" in failures(unclear, [True], together=False)


@pytest.mark.parametrize(
    ("returns", "logged", "value"),
    [
        (str, "7", "7"),
        (str, '"quoted"', "quoted"),
        (int, "7", 7),
        (None, "None", None),
        (Decimal, "1.50", Decimal("1.50")),
        (list[dict], "[{'paid': True}]", [{"paid": True}]),
        (tuple[int, ...], "[1, 2]", (1, 2)),
        (dict[str, date], "{'due': datetime.date(2025, 1, 2)}", {"due": date(2025, 1, 2)}),
        (list[Decimal], "[Decimal('1.50')]", [Decimal("1.50")]),
        (list[int], "[1, 2, ...]", ...),
        (Any, "1,200", "1,200"),
        (Any, "12 #4 Mill Lane", "12 #4 Mill Lane"),
    ],
)
def test_a_result_is_read_as_its_tool_returns_it(returns, logged, value):
    def look() -> returns: ...

    assert repr(result_of(freeze.tool(look), logged)) == repr(value)


@pytest.mark.parametrize(
    ("template", "rows"),
    [
        ("Pay {amount} to {to}.", [("1,200.50", "a@x.org"), ("3.50", "b@x.org")]),
        ("Move it to {day}", [("2025-01-02",), ("2025-01-09",)]),
        ("Open the {room} now", [("laser room",), ("wood room",)]),
        ("Order {count} {part}, {{rush}}: {count}!", [("2", "bolts"), ("7", "nuts")]),
        ("Greet {name}.", [("Ann Lee",), ("Bo Ek",), ("Mary Jo Ames",)]),
    ],
)
def test_a_template_is_inferred_and_read_back(template, rows):
    batch = [dict(zip(freeze.Task(template).slots, row, strict=True)) for row in rows]
    requests = [render(template, inputs) for inputs in batch]
    passed = [{value: name for name, value in inputs.items()} for inputs in batch]
    assert infer(requests, passed) == template
    assert [templates.read(template, request) for request in requests] == batch


def test_slots_that_reach_no_tool_are_named_from_the_text():
    requests = ["Close ticket 4 for Ann Lee.", "Close ticket 19 for Bo Ek."]
    assert infer(requests, [{}, {}]) == "Close ticket {ticket} for {value}."
    notes = [
        "Triage: my left oar fell in the weir, sadly.",
        "Triage: can we moor by the old mill, or not.",
    ]
    assert infer(notes, [{}, {}]) == "Triage: {triage}."
    with pytest.raises(LogError, match="too few words"):
        infer(["Book the hall.", "Feed the cat."], [{}, {}])
