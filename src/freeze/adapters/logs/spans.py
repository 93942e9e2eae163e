"""Runs from OpenTelemetry spans, in the GenAI or OpenInference conventions: one run a trace.

The last call to the model holds the whole conversation. Tools' spans say which calls failed, show
that none is missing, and stand in for the conversation where only the agent's span has messages.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from freeze.adapters.logs.failures import reads_as_error
from freeze.adapters.logs.fields import Layout, cost_in, tokens_in
from freeze.adapters.logs.messages import from_messages
from freeze.adapters.logs.runs import LogError, LoggedCall, LoggedRun, Turn
from freeze.model.endings import is_finished

_KINDS = {
    **dict.fromkeys(["chat", "generate_content", "text_completion", "LLM"], "model"),
    **dict.fromkeys(["execute_tool", "TOOL"], "tool"),
    **dict.fromkeys(["invoke_agent", "invoke_workflow"], "agent"),
}
_NO_CONTENT = (
    "has no span with messages. Have the instrumentation capture them, as with "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, and export the model's spans "
    "too. With the OpenAI Agents SDK, save result.to_input_list()."
)
_USUAL_LIMIT = 128  # of a span's attributes, of which OpenInference needs several for each message
_TOO_LONG = (
    "has more messages than a span holds, so some were dropped. Raise "
    "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT, and record it again."
)


@dataclass(frozen=True)
class Span:
    trace: str
    id: str
    parent: str | None
    start: str  # sorts by time
    failed: bool
    attributes: dict[str, Any]
    has_lost_attributes: bool = False
    scores: dict[str, Any] = field(default_factory=dict)  # given to its trace

    @property
    def kind(self) -> str | None:
        return _KINDS.get(str(self.get("gen_ai.operation.name", "openinference.span.kind")))

    def get(self, *keys: str) -> Any:
        return next((self.attributes[key] for key in keys if key in self.attributes), ...)


def is_spans(data: Any) -> bool:
    return isinstance(data, dict) and ("resourceSpans" in data or {"context", "name"} <= set(data))


def read_spans(where: str, data: dict[str, Any]) -> list[Span]:
    """One span as the SDK's `to_json` writes it, or a batch in OTLP's JSON."""
    try:
        return list(_otlp(data)) if "resourceSpans" in data else [_sdk(data)]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        what = f"it lacks {error}" if isinstance(error, KeyError) else "a field has the wrong type"
        raise LogError(f"{where} is not a whole span: {what}. Export it again.") from None


def from_spans(spans: list[Span], layout: Layout | None = None) -> Iterator[LoggedRun]:
    """Traces in which no model and no tool took part are of other work, and give no run."""
    traces: dict[str, dict[str, Span]] = {}
    for span in sorted(spans, key=lambda span: span.start):
        traces.setdefault(span.trace, {})[span.id] = span
    for trace, by_id in traces.items():
        where = f"Trace {trace.removeprefix('0x')}"
        if own := [span for span in by_id.values() if span.kind and not _in_tool(span, by_id)]:
            try:
                run = _run(where, own, by_id)
            except LogError as error:
                run = LoggedRun(where, fault=str(error))
            scores = {name: it for span in by_id.values() for name, it in span.scores.items()}
            run.succeeded = (layout or Layout()).succeeded(where, scores)
            if any(span.failed and not span.parent and span.kind == "agent" for span in own):
                run.succeeded = False
            usages = [_usage(it) for it in [it for it in own if it.kind == "model"] or own[:1]]
            run.tokens = sum(map(tokens_in, usages)) or run.tokens
            run.cost = sum(map(cost_in, usages))
            yield run


def _usage(span: Span) -> dict[str, Any]:
    counted = {"total_tokens": span.get("llm.token_count.total")}
    return counted | _under(span.attributes, "gen_ai.usage.")


def _run(where: str, spans: list[Span], by_id: dict[str, Span]) -> LoggedRun:
    models, tools, agents = (
        [it for it in spans if it.kind == k] for k in ("model", "tool", "agent")
    )
    talking = [span for span in (*agents[::-1], *models) if _messages(span, "input")]
    if not talking:
        raise LogError(_NO_CONTENT)
    last = talking[-1]
    messages = [*_messages(last, "input"), *_messages(last, "output")]
    if last.has_lost_attributes and "gen_ai.input.messages" not in last.attributes:
        opening = [it for it in _messages(talking[0], "input") if it.get("role") == "system"]
        messages = _final_state(last, by_id, opening)
    system = _loaded(last, "gen_ai.system_instructions")
    run = from_messages(where, messages, system)
    if run.fault:
        return run
    if run.turns and not all(map(_has_finished, [last, *models[-1:]])):
        run.turns[-1].is_whole = False
    _restore_empty_results(run, tools)
    if last.kind == "agent" and not run.calls:
        run.turns[-1:-1] = [Turn(calls=[_call(span)]) for span in tools]
    asked = [it for span in models for it in from_messages("", _messages(span, "output")).calls]
    shown = Counter(call.tool for call in run.calls)
    for made in (asked, map(_call, tools)):
        if missing := Counter(call.tool for call in made) - shown:
            raise LogError(
                f"has a call to {next(iter(missing))} that its last conversation lacks. Its "
                "history was shortened, or it holds several runs."
            )
    for name in shown:
        _mark_failures(run, name, [call for call in map(_call, tools) if call.tool == name])
    return run


def _final_state(span: Span, by_id: dict[str, Span], system: list[Any]) -> list[Any]:
    """The messages with which the outermost LangGraph agent around the span ended."""
    for around in reversed([*_ancestors(span, by_id)]):
        match _output(around):
            case {"messages": [{"type": "system"}, *_] as messages}:
                return list(messages)
            case {"messages": [{"type": "human"}, *_] as messages}:
                return [*system, *messages]
    raise LogError(_TOO_LONG)


def _has_finished(span: Span) -> bool:
    reasons = span.get("gen_ai.response.finish_reasons", "llm.finish_reason")
    listed = reasons if isinstance(reasons, list) else [reasons]
    endings = [_without_false_error({"finish_reason": it}) for it in listed]
    used, most = span.get("gen_ai.usage.output_tokens"), span.get("gen_ai.request.max_tokens")
    is_spent = isinstance(used, int) and isinstance(most, int) and used >= most > 0
    return not (span.failed or is_spent) and is_finished([*endings, _output(span)])


def _without_false_error(message: Any) -> Any:
    """GenAI's spans say "error" where no reason was given. A real one fails the span."""
    is_false = isinstance(message, dict) and message.get("finish_reason") == "error"
    return message | {"finish_reason": None} if is_false else message


def _restore_empty_results(run: LoggedRun, tools: list[Span]) -> None:
    """OpenInference's messages leave out an empty list as they do an empty text."""
    for span in tools:
        match _output(span):
            case {"data": {"content": [], "tool_call_id": id}}:
                for call in run.calls:
                    call.result = [] if (call.id, call.result) == (id, "") else call.result


def _output(span: Span) -> Any:
    """What OpenInference saw returned, in the library's own form."""
    with suppress(RecursionError, TypeError, ValueError):
        return json.loads(span.get("output.value"))
    return None


def _mark_failures(run: LoggedRun, tool: str, made: list[LoggedCall]) -> None:
    """Find the call of each failed span: by its id, else by its place, else by its words."""
    calls = [call for call in run.calls if call.tool == tool]
    failures = [span for span in made if span.failed]
    # Calls that were asked for together may start in any order.
    in_turn = all(sum(call.tool == tool for call in turn.calls) < 2 for turn in run.turns)
    ids = [call.id for call in calls]
    if all(span.id and ids.count(span.id) == 1 for span in failures):
        failed = [calls[ids.index(span.id)] for span in failures]
    elif len(made) == len(calls) and (in_turn or failures == made):
        failed = [call for call, span in zip(calls, made, strict=True) if span.failed]
    elif len(failed := [*filter(reads_as_error, calls)]) < len(failures):
        raise LogError(f"has a call to {tool} that failed, and it cannot be told which.")
    for call in failed:
        call.failed = True


def _call(span: Span) -> LoggedCall:
    id, result = span.get("gen_ai.tool.call.id", "tool.id"), span.get("gen_ai.tool.call.result")
    if result is ... and span.failed:
        result = span.attributes.get("error.type", "The tool failed.")
    name = str(span.get("gen_ai.tool.name", "tool.name"))
    arguments = span.get("gen_ai.tool.call.arguments")
    return LoggedCall(None if id is ... else str(id), name, arguments, result, span.failed)


def _in_tool(span: Span, by_id: dict[str, Span]) -> bool:
    """What a tool does inside, even with a model and tools of its own, is its own affair."""
    return any(around.kind == "tool" for around in _ancestors(span, by_id))


def _ancestors(span: Span, by_id: dict[str, Span]) -> Iterator[Span]:
    for _ in by_id:  # a damaged file may have a cycle
        if span.parent not in by_id:
            break
        yield (span := by_id[span.parent])


def _messages(span: Span, side: str) -> list[Any]:
    if (found := _loaded(span, f"gen_ai.{side}.messages")) is not None:
        return list(map(_without_false_error, found if isinstance(found, list) else [found]))
    return [_inferred(it) for it in _numbered(span.attributes, f"llm.{side}_messages.")]


def _loaded(span: Span, key: str) -> Any:
    value = span.attributes.get(key)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (RecursionError, ValueError):
        raise LogError(
            f"has a {key} that is cut off or is not JSON. Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT."
        ) from None


def _inferred(flat: dict[str, Any]) -> dict[str, Any]:
    """An OpenInference message, in OpenAI's form."""
    message = _under(flat, "message.")
    parts = [_under(it, "message_content.") for it in _numbered(message, "contents.")]
    calls = [_under(it, "tool_call.") for it in _numbered(message, "tool_calls.")]
    return message | {
        "content": message.get(
            "content", [it for it in parts if it.get("type") != "tool_use"] or ""
        ),
        "tool_calls": [call | {"function": _under(call, "function.")} for call in calls],
    }


def _under(flat: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): it for key, it in flat.items() if key.startswith(prefix)}


def _numbered(flat: dict[str, Any], prefix: str) -> list[dict[str, Any]]:
    items: dict[int, dict[str, Any]] = {}
    for key, value in _under(flat, prefix).items():
        number, _, rest = key.partition(".")
        if number.isdecimal():
            items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]


def _sdk(data: dict[str, Any]) -> Span:
    context, status = data["context"], data.get("status") or {}
    attributes = dict(data.get("attributes") or {})
    return Span(
        str(context["trace_id"]),
        str(context["span_id"]),
        data.get("parent_id") and str(data["parent_id"]),
        str(data["start_time"]),
        status.get("status_code") == "ERROR",
        attributes,
        len(attributes) == _USUAL_LIMIT,  # this form does not count what was dropped
    )


def _otlp(batch: dict[str, Any]) -> Iterator[Span]:
    for resource in batch["resourceSpans"]:
        for scope in resource.get("scopeSpans", ()):
            for data in scope.get("spans", ()):
                yield Span(
                    str(data["traceId"]),
                    str(data["spanId"]),
                    data.get("parentSpanId") and str(data["parentSpanId"]),
                    str(data["startTimeUnixNano"]).zfill(20),
                    data.get("status", {}).get("code") in (2, "STATUS_CODE_ERROR"),
                    _pairs(data.get("attributes", ())),
                    bool(int(data.get("droppedAttributesCount", 0))),
                )


def _pairs(pairs: Any) -> dict[str, Any]:
    return {str(pair["key"]): _value(pair.get("value", {})) for pair in pairs}


def _value(typed: dict[str, Any]) -> Any:
    for kind, value in typed.items():
        if kind == "arrayValue":
            return [_value(each) for each in value.get("values", ())]
        if kind == "kvlistValue":
            return _pairs(value.get("values", ()))
        return int(value) if kind == "intValue" else value
    return None
