"""A run from a list of messages: OpenAI's, Anthropic's, LangChain's or OpenTelemetry's.

They differ in where they put the same few things, and a log may mix them, so one reader takes all.
"""

import reprlib
from collections.abc import Iterator
from typing import Any

from freeze.adapters.logs.fields import tokens_in, unquoted
from freeze.adapters.logs.runs import LogError, LoggedCall, LoggedRun, Turn
from freeze.model.endings import is_finished
from freeze.tools import ASK_USER

_ROLES = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "model"], "assistant"),
    **dict.fromkeys(["tool", "function"], "tool"),
}
_ITEMS = {"function_call": "assistant", "function_call_output": "tool", "reasoning": "assistant"}
_TEXTS = ("text", "input_text", "output_text")
_CALLS = ("tool_use", "tool_call", "function_call", "server_tool_use", "mcp_tool_use")
_RESULTS = ("tool_result", "tool_call_response", "function_call_output", "mcp_tool_result")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")

Message = dict[str, Any]


def is_message(data: Any) -> bool:
    return role_of(data) is not None


def role_of(data: Any) -> str | None:
    return _role(_unwrapped(data)) if isinstance(data, dict) else None


def from_messages(where: str, messages: list[Any], system: Any = None) -> LoggedRun:
    run, place = LoggedRun(where), "a system prompt"
    try:
        run.system = _text(_parts({"content": system}))
        for number, message in enumerate(messages, 1):
            place = f"a message, number {number},"
            _add(run, message)
    except LogError as error:
        run.fault = f"has {place} that {error}"
    match run.turns[-1:]:  # some agents give their last words to a tool
        case [Turn(calls=[LoggedCall(tool="final_answer", failed=False) as call]) as last]:
            if isinstance(given := unquoted(call.arguments), dict) and len(given) == 1:
                last.text, last.calls = str(*given.values()), []
    return run


def _add(run: LoggedRun, given: Any) -> None:
    if not is_message(given):
        role = given.get("role", given.get("type")) if isinstance(given, dict) else given
        raise LogError(f"has no role that freeze knows: {reprlib.repr(role)}.")
    message = _unwrapped(given)
    role, parts = _role(message), _parts(message)
    results = [part for part in parts if part["type"] in _RESULTS]
    rest = [part for part in parts if part["type"] not in (*_RESULTS, *_THOUGHTS)]
    if role == "assistant":
        _reply(run, message, rest)
    for result in results or [message] * (role == "tool"):
        _answer(run, result)
    if role == "system":
        run.system = f"{run.system}\n\n{_text(rest)}".strip()
    elif role == "user" and (text := _text(rest)):
        if run.turns:
            _hear(run.turns, text)
        else:
            run.request = f"{run.request}\n\n{text}".strip()


def _hear(turns: list[Turn], reply: str) -> None:
    """The user speaks again: what the model said since its last call was a question to them."""
    if turns[-1].calls and turns[-1].calls[-1].is_question:
        turns[-1].calls[-1].result += f"\n\n{reply}"
        return
    said: list[str] = []
    while turns and not turns[-1].calls:
        said.insert(0, turns.pop().text)
    message = "\n\n".join(said).strip()
    question = LoggedCall(None, ASK_USER, {"message": message}, reply, is_question=True)
    turns.append(Turn(message, [question]))


def _reply(run: LoggedRun, message: Message, parts: list[Message]) -> None:
    older = [message["function_call"]] if message.get("function_call") else []
    lists = (message.get("tool_calls"), message.get("invalid_tool_calls"), older)
    calls = [_call(each) for listed in lists for each in _dicts(listed or [])]
    inline = [_call(part) for part in parts if part["type"] in _CALLS]
    ids = {call.id for call in calls}  # LangChain keeps a provider's own form of each call too
    calls += [call for call in inline if call.id not in ids]
    text = _text([part for part in parts if part["type"] not in _CALLS])
    run.tokens += tokens_in(message)
    if text or calls or message.get("type") != "reasoning":
        run.turns.append(Turn(text, calls, is_finished(message)))


def _call(data: Message) -> LoggedCall:
    inner = data["function"] if isinstance(data.get("function"), dict) else data
    if not isinstance(name := inner.get("name"), str) or not name:
        raise LogError("calls a tool without naming it.")
    return LoggedCall(_id(data), name, _first(inner, "arguments", "args", "input"))


def _answer(run: LoggedRun, data: Message) -> None:
    is_part = data.get("type") in _RESULTS
    id = _id(data if is_part else data | {"id": None})
    waiting = [call for call in run.calls if call.result is ...]
    fitting = [it for it in waiting if (it.id == id if id else data.get("name") in (None, it.tool))]
    if not fitting or (not id and len(fitting) > 1):
        raise LogError("is a result, and it cannot be told of which call.")
    result = _first(data, "content", "output", "response", "result")
    if isinstance(result, list) and result and all(map(_is_text, result)):
        result = _text(result)
    fitting[0].result = "" if result is ... and data.get("type") == "tool_result" else result
    fitting[0].failed = data.get("is_error") is True or data.get("status") == "error"


def _unwrapped(data: Message) -> Message:
    """LangChain's `messages_to_dict` and `dumpd` each put the message inside another object."""
    if isinstance(data.get("data"), dict) and "role" not in data:
        return {"type": data.get("type"), **data["data"]}
    return dict(data["kwargs"]) if "lc" in data and isinstance(data.get("kwargs"), dict) else data


def _role(message: Message) -> str | None:
    said = str(message.get("role") or message.get("type")).lower()
    return _ROLES.get(said.removesuffix("messagechunk")) or _ITEMS.get(said)


def _parts(message: Message) -> list[Message]:
    if str(message.get("type")) in _ITEMS:
        return [message]
    content = message.get("parts", message.get("content"))
    parts = content if isinstance(content, list) else [] if content is None else [content]
    return [
        {"type": None} | part if isinstance(part, dict) else {"type": "text", "text": part}
        for part in parts
    ]


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in _TEXTS


def _text(parts: list[Message]) -> str:
    texts = [_first(part, "text", "content") for part in parts]
    for part, text in zip(parts, texts, strict=True):
        if not _is_text(part) or not isinstance(text, str):
            raise LogError(f"holds something other than text: {reprlib.repr(part)}.")
    return "\n".join(texts).strip()


def _id(data: Message) -> str | None:
    found = _first(data, "tool_call_id", "tool_use_id", "call_id", "id")
    return None if found in (..., None, "") else str(found)


def _first(data: Message, *keys: str) -> Any:
    return next((data[key] for key in keys if key in data), ...)


def _dicts(items: Any) -> Iterator[Message]:
    if not isinstance(items, list) or not all(isinstance(each, dict) for each in items):
        raise LogError(f"has tool calls that are not a list of objects: {reprlib.repr(items)}.")
    return iter(items)
