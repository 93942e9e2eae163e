"""A trace as the data of its file. `schema` reads that back."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from freeze.tools import Grants
from freeze.tools.spec import CLOCK_AND_CHANCE
from freeze.values import encode

if TYPE_CHECKING:
    from freeze.trace.records import Call, Judgement, Step, Trace

# What a step may leave out of its file, and what is no part of a trace's id.
_DETAILS = ("shown", "changed", "plan", "tokens", "cost")


def dumped(trace: "Trace") -> dict[str, Any]:
    origin = {name: getattr(trace, name) for name in ("model", "model_calls", "tokens", "cost")}
    optional: dict[str, Any] = {"sensitive": trace.sensitive, "instructions": trace.instructions}
    optional["review"] = trace.review and asdict(trace.review)
    optional["grants"] = asdict(trace.grants) if trace.grants != Grants() else None
    optional["started"] = trace.started and encode(trace.started)
    return origin | {name: it for name, it in optional.items() if it} | _dump_run(trace)


def _dump_run(trace: "Trace") -> dict[str, Any]:
    return {
        "task": trace.task,
        "inputs": encode(trace.inputs),
        "status": trace.status,
        "output": encode(trace.output),
        "error": trace.error,
        "steps": [_dump_step(step) for step in trace.steps],
        "tools": [_dump_tool(asdict(it)) for it in trace.tools],
    } | ({"is_follow_up": True} if trace.is_follow_up else {})


def _dump_tool(spec: dict[str, Any]) -> dict[str, Any]:
    unsaid = (("approval", None), ("concurrency", 1))
    return {name: it for name, it in spec.items() if (name, it) not in unsaid}


def _dump_step(step: "Step") -> dict[str, Any]:
    data = vars(step) | {
        "calls": [_dump_call(call) for call in step.calls],
        "judgements": [_dump_judgement(each) for each in step.judgements],
    }
    return {name: it for name, it in data.items() if it or name not in (*_DETAILS, "judgements")}


def _dump_judgement(judgement: "Judgement") -> Any:
    return encode({name: it for name, it in vars(judgement).items() if it or name != "kind"})


def _dump_call(call: "Call") -> dict[str, Any]:
    return {
        "tool": call.tool,
        "arguments": encode(call.arguments),
        "result": encode(call.result),
        "error": call.error,
        "place": asdict(call.place) if call.place else None,
    } | ({"trace": dumped(call.trace)} if call.trace else {})


def behaviour(trace: "Trace") -> dict[str, Any]:
    """What a trace's id is a hash of."""
    data = _dump_run(trace)
    if trace.review:
        data |= {"status": trace.review.status, "error": trace.review.error}
    # What the run made of its readings shows in its other calls, and in its answer.
    data["tools"] = [spec for spec in data["tools"] if spec["name"] not in CLOCK_AND_CHANCE]
    for spec in data["tools"]:
        del spec["protections"]
        spec.pop("approval", None)
        spec.pop("concurrency", None)
    for step in data["steps"]:
        for name in _DETAILS:
            step.pop(name, None)
        step["calls"] = [call for call in step["calls"] if call["tool"] not in CLOCK_AND_CHANCE]
        for call in step["calls"]:
            call.pop("trace", None)
        for judgement in step.get("judgements", ()):
            judgement.pop("kind", None)
    return data
