"""Stored runs as data, as `--json` and the server give them."""

import json
from typing import Any

from pydantic_core import to_json

from freeze.journal.records import Question, Run
from freeze.journal.store import Store


def summary(run: Run) -> dict[str, Any]:
    return vars(run) | {"question": run.question and _question_summary(run.question)}


def record_of(run: Run, store: Store) -> dict[str, Any]:
    cancellation = store.runs.cancellation(run.id)
    return summary(run) | {
        "started_by": store.served.starter(run.id),
        "calls": calls_of(run, store),
        "questions": [_question_summary(each) for each in store.calls.questions(run.id)],
        "cancellation": cancellation and vars(cancellation),
        "libraries": store.runs.terms(run.id).libraries,
    }


def calls_of(run: Run, store: Store) -> list[dict[str, Any]]:
    fields = ("kind", "tool", "arguments", "state", "result", "error")
    return [
        {"node": entry.id.node}
        | {name: getattr(entry, name) for name in fields}
        | ({"kind": "message"} if entry.call.is_message else {})
        for entry in store.calls.entries(run.id)
        if entry.kind != "step"
    ]


def jsonable(value: Any) -> Any:
    """The value as scripts get it: decimals, dates, bytes and infinities are strings."""
    try:
        return json.loads(to_json(value, bytes_mode="base64", inf_nan_mode="strings"))
    except (TypeError, ValueError):  # half a surrogate pair, a vast int, or a key that JSON lacks
        if isinstance(value, dict):
            return {str(key): jsonable(item) for key, item in dict.items(value)}
        if isinstance(value, list | tuple | set | frozenset):
            return [jsonable(item) for item in value]
        return hex(value) if isinstance(value, int) else str(value)


def _question_summary(question: Question) -> dict[str, Any]:
    return {name: value for name, value in vars(question).items() if name != "call"}
