"""Stored runs as data, as `--json` and the server give them."""

from typing import Any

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


def _question_summary(question: Question) -> dict[str, Any]:
    return {name: value for name, value in vars(question).items() if name != "call"}
