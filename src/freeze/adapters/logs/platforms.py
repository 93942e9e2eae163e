"""The exports of Langfuse, LangSmith and the OpenAI Agents SDK, as spans in GenAI's conventions.

Each keeps a model's request and response as its client library had them, so they share a reader.
"""

import json
from typing import Any

from freeze.adapters.logs.fields import cost_in, tokens_in, unquoted
from freeze.adapters.logs.messages import is_message, role_of
from freeze.adapters.logs.spans import Span

Record = dict[str, Any]

_KINDS = {
    **dict.fromkeys(["llm", "generation", "response"], "chat"),
    **dict.fromkeys(["tool", "function"], "execute_tool"),
}
_HOLDERS = ("messages", "choices", "generations", "message", "output", "input")
_DEPTH = 8


def exported_spans(data: Any) -> list[Span] | None:
    """None unless this is a record of such an export."""
    match data:
        case {"object": "trace.span", "span_data": dict()}:
            return [_agents_sdk(data)]
        case {"object": "trace", "id": trace}:
            return [_scores(trace, "", data.get("metadata"))]
        case {"run_type": str()} if "id" in data or "run_id" in data:
            return _langsmith(data)
        case {"trace": {"id": _} as trace, "observations": list(), **rest}:
            return exported_spans(rest | trace | {"observations": data["observations"]})
        case {"id": _} if "messages" not in data:
            return _langfuse({key.replace("_", "").lower(): it for key, it in data.items()}, data)
    return None


def _agents_sdk(data: Record) -> Span:
    inner = data["span_data"]
    output = inner.get("output", inner.get("response"))
    place = data.get("trace_id"), data.get("id"), data.get("parent_id"), data.get("started_at")
    return _span(place, inner.get("type"), inner, inner.get("input"), output, data.get("error"))


def _langsmith(data: Record, trace: Any = None) -> list[Span]:
    id, parent = data.get("id") or data.get("run_id"), data.get("parent_run_id")
    trace = data.get("trace_id") or trace or id
    place = trace, id, parent, data.get("start_time")
    kind = data["run_type"] if parent or data["run_type"] in _KINDS else "root"
    spans = [_span(place, kind, data, data.get("inputs"), data.get("outputs"), data.get("error"))]
    if not parent and isinstance(stats := data.get("feedback_stats"), dict):
        means = {name: it.get("avg") for name, it in stats.items() if isinstance(it, dict)}
        spans.append(_scores(trace, "", means))
    for child in _records(data.get("child_runs")):
        spans += _langsmith({"run_type": "chain"} | child | {"parent_run_id": id}, trace)
    return spans


def _langfuse(row: Record, data: Record) -> list[Span] | None:
    """Its API spells the keys of `data` in one way and its files in another: `row` has neither."""
    given, output = row.get("input"), row.get("output")
    match row:
        case {"traceid": trace, "type": str(kind), "starttime": start}:
            parent = row.get("parentobservationid")
            kind = kind.lower() if parent or kind.lower() in _KINDS else "root"
            place = trace, row["id"], parent, start
            return [_span(place, kind, data, given, output, row.get("level") == "ERROR")]
        case {"traceid": trace, "name": str(name), "datatype": kind}:
            value = row.get("stringvalue") if kind == "CATEGORICAL" else None
            return [_scores(trace, row["id"], {name: value or row.get("value")})]
        case {"timestamp": _} if row.keys() & {"observations", "projectid", "htmlpath"}:
            own = _span((row["id"], f"trace {row['id']}", None, ""), "root", data, given, output)
            inner = [*_records(row.get("observations")), *_records(row.get("scores"))]
            return [own, *(span for it in inner for span in exported_spans(it) or ())]
    return None


def _span(
    place: tuple[Any, ...], kind: Any, data: Record, given: Any, output: Any, error: Any = None
) -> Span:
    trace, id, parent, start = place
    given, output = unquoted(given), unquoted(output)
    operation = "invoke_agent" if kind == "root" else _KINDS.get(str(kind))
    attributes: Record = {"gen_ai.operation.name": operation}
    if operation == "execute_tool":
        attributes["gen_ai.tool.name"] = data.get("name")
    elif operation:
        asked, said = _messages(given, "user"), _messages(output, "assistant")
        if said and role_of(said[0]) in ("system", "user"):  # a graph's state holds its input too
            asked, said = said, []
        request = given if isinstance(given, dict) else {}
        attributes |= {
            "gen_ai.input.messages": [it for it in asked if not _is_definition(it)],
            "gen_ai.output.messages": said,
            "gen_ai.system_instructions": json.dumps(
                request.get("system", request.get("instructions"))
            ),
            "gen_ai.usage.total_tokens": tokens_in(data),
            "gen_ai.usage.cost": cost_in(data),
            "output.value": json.dumps(output) if operation == "chat" else None,
        }
    # Tools' spans have their arguments in no one form, so they cannot stand in for messages.
    is_bare = kind == "root" and not any(
        role_of(it) == "tool" for it in attributes["gen_ai.input.messages"]
    )
    if is_bare:
        attributes["gen_ai.input.messages"] = []
    return Span(str(trace), str(id), parent and str(parent), str(start), bool(error), attributes)


def _scores(trace: Any, id: Any, scores: Any) -> Span:
    named = scores if isinstance(scores, dict) else {}
    return Span(str(trace), f"scores {id}", None, "", False, {}, scores=named)


def _messages(value: Any, role: str, depth: int = _DEPTH) -> list[Any]:
    """Those of a request or a response. Bare text is what the `role` said."""
    if is_message(value):
        return [value]
    if isinstance(value, str):
        return [{"role": role, "content": value}]
    if isinstance(value, list) and depth:
        return [found for item in value for found in _messages(item, role, depth - 1)]
    if isinstance(value, dict) and depth:
        if key := next((it for it in _HOLDERS if value.get(it)), None):
            return _messages(value[key], role, depth - 1)
        return [value] if "role" in value or "type" in value else []  # to be refused by name
    return []


def _is_definition(message: Record) -> bool:
    """Langfuse lists the tools that a LangChain model was offered among its messages."""
    is_bare = message.keys() == {"role", "content"} and message["role"] == "tool"
    return is_bare and isinstance(message["content"], dict)


def _records(value: Any) -> list[Record]:
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []
