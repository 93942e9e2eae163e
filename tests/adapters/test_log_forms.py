"""Logs as they come: wrapped, judged, packed, exported by a tracer, or with a user who replies."""

import gzip
import json
from pathlib import Path

import pytest
from langchain_core.load import dumpd
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from tests.adapters.boathouse import SEEN, TEMPLATE
from tests.adapters.test_import import (
    EXPECTED,
    TASK,
    command,  # noqa: F401
    conversation,
    essence,
    openai,
    read,
    saved,
    task,
    write,
)

import freeze
from freeze.adapters.logs.conversion import to_trace
from freeze.adapters.logs.fields import Layout
from freeze.adapters.logs.files import read_runs
from freeze.adapters.logs.runs import LogError

pytestmark = pytest.mark.usefixtures("command")
POLICY = "You run a boathouse. Hire out nothing {without} a yes."
talking = freeze.Task(
    "You run a boathouse. Hire out nothing {{without}} a yes.\n\n{wish}", task.tools
)


def runs_of(*values, **layout):
    write("log.json", *values)
    return read_runs([Path("log.json")], layout=Layout(**layout))


def test_messages_are_found_under_any_one_key():
    plain, offered = openai(), [{"type": "function", "function": {"name": "hire"}}]
    ending = {"name": "final_answer", "args": {"answer": EXPECTED[2]}}
    for record in (
        {"steps": plain, "tools": offered},
        {"id": 7, "result": {"history": plain}, "prompt": plain[:1]},
        {"chat": json.dumps(plain)},
        {"chat": [*plain[:-1], {"role": "ai", "tool_calls": [ending]}]},
        {"runs": [{"chat": plain}], "count": 1},
    ):
        assert read(record) == [EXPECTED]
    both = {"ours": plain, "theirs": openai(SEEN[1])}
    with pytest.raises(LogError, match=r"under ours and theirs. Say which with --messages"):
        runs_of(both)
    assert "Bram" in runs_of(both, messages="theirs")[0].request


@pytest.mark.parametrize(
    ("fields", "rule", "succeeded"),
    [
        ({"success": True}, None, True),
        ({"isSuccess": "False"}, None, False),
        ({"reward": 0.5}, None, False),
        ({"passed": None}, None, False),
        ({"status": "completed", "eval": {"correct": 0}}, None, False),
        ({"error": "Timeout"}, None, False),
        ({"error": None, "status": 200, "result": "no", "ticket": {"score": 9}}, None, None),
        ({"score": 4}, "score>=4", True),
        ({"a": {"grade": "B"}}, "a.grade=A", False),
        ({"success": False}, "none", None),
    ],
)
def test_success_is_read_from_its_usual_fields_or_as_told(fields, rule, succeeded):
    [run] = runs_of({"messages": openai()} | fields, success=rule)
    assert run.succeeded is succeeded
    assert bool(to_trace(run, task).flaw) is (succeeded is False)


def test_a_verdict_in_doubt_is_left_to_the_user():
    with pytest.raises(LogError, match="--success 'score>=NUMBER'"):
        runs_of({"messages": openai(), "score": 4})
    with pytest.raises(LogError, match="No run has the field"):
        runs_of({"messages": openai(), "good": True}, success="god")
    unjudged = runs_of({"messages": openai(), "good": 1}, openai(SEEN[1]), success="good")
    assert [run.succeeded for run in unjudged] == [True, False]


def test_a_broken_run_that_failed_refuses_no_import(command):  # noqa: F811
    write("log.json", {"log": openai(), "ok": True}, {"log": openai(SEEN[1])[:2], "ok": False})
    assert "Left out 1 of 2 runs" in command("log.json", "--task", TASK)
    assert [essence(it) for it in saved()] == [EXPECTED]


def test_folders_are_read_to_any_depth_gzipped_or_not():
    Path("logs/june").mkdir(parents=True)
    packed = gzip.compress(json.dumps(openai(SEEN[1])).encode())
    Path("logs/june/b.JSONL.gz").write_bytes(packed)
    Path("logs/june/idle.json").touch()
    write("logs/a.json", openai())
    assert [to_trace(run, task).inputs for run in read_runs([Path("logs")])] == SEEN[:2]
    Path("cut.gz").write_bytes(packed[:-20])
    with pytest.raises(LogError, match=r"cut.gz is cut off or damaged"):
        read_runs([Path("cut.gz")])


def test_a_langsmith_export_is_read_nested_flat_or_by_its_root():
    collected = RunCollectorCallbackHandler()
    agent = RunnableLambda(lambda inputs: {"messages": conversation(inputs)})
    agent.invoke(SEEN[0], {"callbacks": [collected]})

    def exported(run):
        names = ("id", "trace_id", "parent_run_id", "run_type", "name", "start_time", "error")
        own = {name: (it := getattr(run, name)) and str(it) for name in names}
        own |= json.loads(json.dumps({"inputs": run.inputs, "outputs": run.outputs}, default=dumpd))
        return own | {"child_runs": [*map(exported, run.child_runs)], "total_tokens": 10}

    def flat(run):
        return [run | {"child_runs": None}, *(it for own in run["child_runs"] for it in flat(own))]

    [root] = map(exported, collected.traced_runs)
    assert read(root) == read(*flat(root)[::-1]) == read(flat(root)[0]) == [EXPECTED]
    [run] = runs_of(root | {"feedback_stats": {"correctness": {"n": 1, "avg": 0.0}}})
    assert (run.succeeded, run.tokens) == (False, 40)


def test_a_langfuse_export_is_read_from_its_api_or_its_files():
    plain, offered = openai(), {"role": "tool", "content": {"type": "function", "function": {}}}
    rows = [
        {
            "id": f"g{at}",
            "traceId": "t",
            "type": "GENERATION",
            "startTime": f"2025-06-01T10:00:0{at}Z",
            "input": [*plain[:at], offered],
            "output": plain[at],
            "usageDetails": {"input": 7, "output": 3, "total": 10},
            "totalCost": 0.25,
        }
        for at in (1, 3, 5)
    ]
    tool = rows[1] | {"id": "h", "type": "TOOL", "name": "hire", "parentObservationId": "g3"}
    score = {"id": "s", "traceId": "t", "name": "success", "value": 1, "dataType": "BOOLEAN"}
    in_files = [
        {"trace_id": "t", "start_time": it["startTime"], "id": it["id"], "type": it["type"]}
        | {"name": "hire", "input": json.dumps(it["input"]), "output": json.dumps(it["output"])}
        for it in (tool, *rows)
    ]
    whole = {"trace": {"id": "t", "timestamp": "", "scores": [score]}, "observations": rows}
    assert read({"data": rows, "meta": {}}) == read(*in_files) == read(whole) == [EXPECTED]
    [run] = runs_of(whole)
    assert (run.succeeded, run.tokens, run.cost) == (True, 30, 0.75)
    assert runs_of([tool | {"level": "ERROR"}, *rows])[0].calls[1].failed


def test_the_agents_sdks_spans_are_read_or_say_what_to_save():
    def span(number, **data):
        place = {"id": f"span_{number}", "trace_id": "trace_1", "started_at": str(number)}
        return {"object": "trace.span", "span_data": data, "error": None} | place

    plain, trace = openai(), {"object": "trace", "id": "trace_1", "metadata": None}
    calls = [span(at, type="generation", input=plain[:at], output=[plain[at]]) for at in (1, 3, 5)]
    assert read(trace, *calls, span(4, type="function", name="hire")) == [EXPECTED]
    assert "to_input_list" in runs_of(trace, span(1, type="response", response_id="r"))[0].lack()


def talk(inputs, wish):
    said = [("system", POLICY), ("user", wish), ("assistant", "Which?"), ("user", "Error: none")]
    said += [("user", TEMPLATE.format(**inputs))]
    return [{"role": role, "content": it} for role, it in said] + openai(inputs)[1:]


def test_a_users_later_turns_are_questions_and_the_policy_is_in_the_task(command):  # noqa: F811
    thanks = {"role": "user", "content": "Thanks!"}
    chats = [talk(SEEN[0], "Ahoy"), [*talk(SEEN[1], "Got a boat?"), thanks]]
    write("log.json", *({"chat": it, "reward": 1.0} for it in chats))
    shown = command("log.json")
    assert repr(talking.template.replace("wish", "request")) in shown
    assert "tools=[freeze.ask_user, find_boat, hire]" in shown
    assert "Add freeze.ask_user" in command("log.json", "--task", f"{__name__}:talking")
    short, long = sorted(map(essence, saved()), key=lambda it: len(it[1]))
    asked = ("ask_user", {"message": "Which?"}, f"Error: none\n\n{TEMPLATE.format(**SEEN[0])}")
    assert short == ({"wish": "Ahoy"}, [asked, *EXPECTED[1]], EXPECTED[2])
    assert long[1][-1] == ("ask_user", {"message": long[2]}, "Thanks!")


def test_a_conversation_that_was_logged_at_each_turn_is_one_run():
    whole = talk(SEEN[0], "Ahoy")
    [run] = runs_of(*({"messages": whole[:end], "status": "ok"} for end in (2, 3, 7, len(whole))))
    assert (run.position, len(run.calls)) == (3, 3)
