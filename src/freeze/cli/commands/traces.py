"""`freeze traces`: list, show, accept and reject."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.showing import steps
from freeze.errors import InputError, TraceError
from freeze.text.notebook import brief
from freeze.tools.lookup import TRACES, folder_name
from freeze.trace import Trace

app = typer.Typer(help="List, show, accept and reject explored runs.", rich_markup_mode=None)

Named = Annotated[
    str, typer.Argument(metavar="TRACE", help="A trace's id, the start of it, or its file.")
]


@app.callback(invoke_without_command=True)
def list_all(context: typer.Context, as_json: options.AsJson = False) -> None:
    if not context.invoked_subcommand:
        list_traces(None, as_json)
    elif as_json:
        raise InputError(f"Give the options after `traces {context.invoked_subcommand}`.")


@app.command("list")
def list_traces(
    task: Annotated[
        str | None,
        typer.Argument(metavar="[TASK]", help="Only this task's, or those in this folder."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List traces, oldest first, and say which are not learned from."""
    with console.reporting(as_json) as report:
        report.update(traces=[], unreadable=[])
        for path in sorted(_files(task), key=lambda path: (path.parent, path.stat().st_mtime)):
            try:
                trace = Trace.load(path)
            except TraceError as error:  # one bad file must not hide the others
                report["unreadable"].append(path)
                console.note(str(error), "yellow")
                continue
            report["traces"].append(_summary(trace, path))
            console.say(f"{trace.id}  {trace.status:<9}  {path.parent.name}  {_inputs(trace)}")
            console.say(f"    {_outcome(trace)}", "yellow" if trace.flaw else "")
        if not report["traces"]:
            console.say("No traces. Record some with `freeze explore`.")


@app.command()
def show(trace: Named, as_json: options.AsJson = False) -> None:
    """Show a trace step by step, with those of its managed agents."""
    with console.reporting(as_json) as report:
        found = Trace.load(path := _find(trace))
        report.update(_summary(found, path), steps=found.steps)
        _show(found, "")


@app.command()
def accept(trace: Named, by: options.By = None, as_json: options.AsJson = False) -> None:
    """Have the compiler learn from a run that was rejected, or was kept from a call."""
    _review(trace, True, by, None, as_json)


@app.command()
def reject(
    trace: Named,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="What was wrong.")] = None,
    by: options.By = None,
    as_json: options.AsJson = False,
) -> None:
    """Keep the compiler from learning from a run. Its writes stand, and its file stays."""
    _review(trace, False, by, reason, as_json)


def _review(name: str, accept: bool, by: str | None, reason: str | None, as_json: bool) -> None:
    from freeze.journal.runner import whoever

    with console.reporting(as_json) as report:
        trace = Trace.load(path := _find(name)).reviewed(
            accept=accept, by=whoever(by), reason=reason
        )
        if accept and trace.flaw:
            raise TraceError(f"Trace {trace.id} cannot be learned from: {trace.flaw}.")
        trace.save(path.parent).replace(path)  # its file may have another name
        report.update(_summary(trace, path))
        console.say(f"{'Accepted' if accept else 'Rejected'} {trace.id}.")
        console.note("A graph changes only when you compile again.")


def _files(task: str | None) -> list[Path]:
    if task is None:
        return list(TRACES.glob("*/*.json"))
    return list((Path(task) if Path(task).is_dir() else TRACES / folder_name(task)).glob("*.json"))


def _find(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    found = sorted(path for path in _files(None) if name and path.stem.startswith(name))
    if not found:
        raise TraceError(f"There is no trace {name!r} in {TRACES}. See `freeze traces`.")
    if len(found) > 1:
        raise TraceError(f"{name!r} could be {' or '.join(map(str, found))}. Name one.")
    return found[0]


def _inputs(trace: Trace) -> str:
    return ", ".join(f"{name}={brief(it)}" for name, it in trace.inputs.items())


def _outcome(trace: Trace) -> str:
    if trace.flaw:
        return f"Not learned from: {trace.error or trace.flaw}"
    accepted = f", accepted by {trace.review.by}" if trace.review else ""
    length = console.counted(len(trace.steps), "step")
    return f"Answered {brief(trace.output)} after {length}{accepted}."


def _show(trace: Trace, margin: str) -> None:
    def say(text: str, style: str = "") -> None:
        console.say(textwrap.indent(text, margin), style)

    used = [console.counted(trace.model_calls, "model call"), steps.spent(trace.tokens, trace.cost)]
    say(f"Trace {trace.id}: {trace.status}", "bold")
    say(f"  task     {trace.task}")
    say(f"  inputs   {_inputs(trace)}")
    say(f"  model    {', '.join(filter(None, [trace.model, *used]))}")
    for number, step in enumerate(trace.steps, 1):
        for text, style in steps.lines_of(step, f"Step {number}"):
            say(text, style)
        for call in step.calls:
            if call.trace:
                say(f"  The managed agent {call.tool}:")
                _show(call.trace, f"{margin}    ")
    say(_outcome(trace), "yellow" if trace.flaw else "bold")


def _summary(trace: Trace, path: Path) -> dict[str, Any]:
    return steps.summary(trace) | {"review": trace.review, "trace": path}
