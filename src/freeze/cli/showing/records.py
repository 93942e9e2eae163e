"""Stored runs, as `freeze runs` and --json show them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from freeze.cli import console
from freeze.errors import FreezeError
from freeze.journal.databases.location import file_of
from freeze.journal.records import Run
from freeze.journal.store import Store
from freeze.trace import spell_call

_WIDEST = 160


def existing_store(location: str | None) -> Store:
    if (file := file_of(location)) and not file.exists():
        raise FreezeError(
            f"There is no store at {file}. Work in the folder where the runs began, or give "
            "--store."
        )
    return Store(location)


def show_runs(runs: Sequence[Run]) -> None:
    if not runs:
        console.say("No runs.")
    for run in runs:
        label = run.key if run.key is not None else _cut(console.named_values(run.inputs))
        console.say(f"{run.id}  {_time(run.created_at)}  {run.status:<11}  {run.graph}  {label}")
        if run.question and run.question.kind != "decision":  # whole: this may be approved
            console.say(f"    {console.call(run.question.tool, run.question.arguments)}")
        elif run.reason:
            console.say(f"    {_cut(run.reason)}")


def show_record(run: dict[str, Any]) -> None:
    used = f"{console.counted(run['model_calls'], 'model call')}"
    used += f", {run['tokens']} tokens, ${run['cost']:.4f}" if run["tokens"] else ""
    cancellation = run["cancellation"]
    facts = {
        "graph": f"{run['graph']}, version {run['version']}",
        "key": run["key"],
        "inputs": console.named_values(run["inputs"]),
        "started": _time(run["created_at"]) + (f", by {by}" if (by := run["started_by"]) else ""),
        "answer": repr(run["output"]) if run["status"] == "done" else None,
        "reason": run["reason"],
        "met": run["surprise"] if run["surprise"] not in (None, run["reason"]) else None,
        "trace": run["trace"],
        "cancelled": cancellation and f"by {cancellation['by']}, {_time(cancellation['at'])}",
        "used": used,
        "with": ", ".join(f"{name} {version}" for name, version in run["libraries"].items()),
    }
    console.say(f"Run {run['id']}: {run['status']}", "bold")
    for name, fact in facts.items():
        if fact:
            console.say(f"  {name:<10}{fact}")
    for title, lines in (
        ("Calls", map(_call, run["calls"])),
        ("Questions", map(_question, run["questions"])),
    ):
        if text := "\n".join(lines):
            console.say(f"\n{title}", "bold")
            console.say(text)


def _call(call: dict[str, Any]) -> str:
    asked = (
        spell_call(call["tool"], call["arguments"])
        if call["kind"] in ("read", "write", "message")
        else call["tool"]
    )
    if call["state"] == "finished":
        result = call["result"]["text"] if call["kind"] == "reply" else call["result"]
        outcome = f"raised {call['error']}" if call["error"] else f"gave {result!r}"
    else:
        outcome = "was sent, with no result" if call["state"] == "started" else "was not made"
    return f"  {call['kind']:<10}{asked} {_cut(outcome)}"


def _question(question: dict[str, Any]) -> str:
    about = question["text"] or console.call(question["tool"], question["arguments"])
    lines = [f"  {question['number']}. {question['kind']}, {_time(question['asked_at'])}: {about}"]
    if question["answered_at"]:
        answer = question["answer"]
        words = {True: "approved", False: "rejected", None: "withdrawn"}
        said = f"answered {answer!r}" if isinstance(answer, dict | str) else words[answer]
        lines.append(f"{said} by {question['answered_by']}, {_time(question['answered_at'])}")
        if question["edits"]:
            lines.append(f"with {console.named_values(question['edits'])}")
    elif question["schema"]:
        lines += [f"{name}: {it!r}" for name, it in question["arguments"]["evidence"].items()]
        lines += [_field(*each) for each in question["schema"]["properties"].items()]
    return "\n     ".join(lines)


def _field(name: str, schema: dict[str, Any]) -> str:
    kind = schema["anyOf"][0]
    options = kind.get("items", kind).get("enum")
    takes = (
        " | ".join(map(repr, options)) if options else kind.get("format", kind.get("type", "..."))
    )
    several = "a JSON list of " if options and "items" in kind else ""
    return f"answer {name}= {several}{takes}  {schema.get('description', '')}".rstrip()


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S %Z}"


def _cut(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."
