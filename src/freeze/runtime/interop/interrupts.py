"""A stopped run as the value of an interrupt, and the reply to one as an answer."""

from collections.abc import Mapping
from typing import Any

from freeze.errors import FreezeError
from freeze.journal.records import Run
from freeze.journal.runner import Runner
from freeze.text.plain_json import jsonable


def shown(run: Run) -> dict[str, Any]:
    fields = ("number", "kind", "tool", "arguments", "text", "schema")
    question = run.question and jsonable({name: getattr(run.question, name) for name in fields})
    return {"run": run.id, "status": run.status, "reason": run.reason, "question": question}


def reply_to(graph: Runner, run: Run, reply: Any) -> Run:
    kind = run.question and run.question.kind
    if kind == "message":
        return graph.reply(run, reply)
    if kind == "approval":
        if not isinstance(reply, bool):  # "no" is truthy
            raise FreezeError("Resume with True to approve this call, or False to reject it.")
        return graph.approve(run) if reply else graph.reject(run)
    return graph.answer(run, reply) if isinstance(reply, Mapping) else graph.resume(run)


def output_of(run: Run) -> Any:
    """The answer of a run that has ended. No caller may take another ending for success."""
    if run.status != "done":
        raise FreezeError(f"Run {run.id} ended as {run.status}: {run.reason}")
    return run.output
