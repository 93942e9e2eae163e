"""`freeze import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.tools.lookup import FoundTask, find_task

if TYPE_CHECKING:
    from freeze.adapters.logs.runs import LoggedRun

_SHOWN = 10


def import_(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="JSON or JSON Lines files, or folders.")
    ],
    task: Annotated[
        str | None,
        typer.Option("--task", metavar="TASK", help="Save the runs as traces of this task."),
    ] = None,
    skip: Annotated[
        bool, typer.Option("--skip", help="Leave out runs that cannot be used, and go on.")
    ] = False,
    with_system: Annotated[
        bool, typer.Option("--with-system", help="Count the system prompt as part of the request.")
    ] = False,
    no_answer: Annotated[
        bool, typer.Option("--no-answer", help="The model's last words are not a result.")
    ] = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Turn logs of another agent's runs into traces.

    It reads OpenAI, Anthropic and LangChain messages, and OpenTelemetry spans. Without --task, it
    shows the template that it infers from the requests, for you to correct, and saves nothing.
    """
    from freeze.adapters.logs.files import read_runs
    from freeze.adapters.logs.runs import LogError

    with console.reporting(as_json) as report:
        runs = read_runs(logs, encoding)
        if not any(run.calls or run.lack() for run in runs):
            raise LogError(
                "These runs call no tool, so there is nothing to compile. Log the model's tool "
                "calls and their results as well."
            )
        if with_system:
            for run in runs:
                run.request = run.request and f"{run.system}\n\n{run.request}".strip()
        elif len({run.system for run in runs if not run.lack()}) > 1:
            console.note(
                "Note: the runs' system prompts differ. If they hold an input, such as the date, "
                "give --with-system.",
                "yellow",
            )
        if task is None:
            _propose(runs, report, skip=skip)
            flags = {"--skip": skip, "--with-system": with_system, "--no-answer": no_answer}
            again = console.command("import", *logs, "--task", "FILE", *filter(flags.get, flags))
            console.note(f"Next: {again}")
        else:
            _save(runs, find_task(task), report, skip=skip, answered=not no_answer)
            console.note(f"Next: {console.command('compile', task)}")


def _propose(runs: "list[LoggedRun]", report: dict[str, Any], *, skip: bool) -> None:
    from freeze.adapters.logs import templates
    from freeze.adapters.logs.conversion import passed_values
    from freeze.adapters.logs.runs import LogError
    from freeze.tools.described import python_name

    whole = [run for run in runs if not run.lack()]
    faults = [f"{run.where} {run.lack()}" for run in runs if run.lack()]
    _settle(faults, len(runs), report, skip=skip)
    template = templates.infer([run.request for run in whole], [*map(passed_values, whole)])
    tools = sorted({python_name(call.tool) for run in whole for call in run.calls})
    report.update(template=template, tools=tools, runs=[])
    console.say(f"Read {console.counted(len(whole), 'run')}, with these inputs:\n")
    for number, run in enumerate(whole):
        try:
            inputs = templates.read(template, run.request)
            line = console.named_values(inputs)
        except LogError as error:
            inputs, line = {}, f"{run.where} {error}"
        report["runs"].append({"from": run.where, "inputs": inputs})
        if number < _SHOWN:
            console.say(f"  {line}")
    if whole[_SHOWN:]:
        console.say(f"  and {len(whole) - _SHOWN} more")
    console.say(
        "\nPut this task in a Python file, beside its tools. Correct the slots and their names, "
        'and\nmark each tool that changes nothing as freeze.tool(it, effect="read").\n'
    )
    console.say(f"task = freeze.Task(\n    {template!r},\n    tools=[{', '.join(tools)}],\n)\n")


def _save(
    runs: "list[LoggedRun]", found: FoundTask, report: dict[str, Any], *, skip: bool, answered: bool
) -> None:
    from freeze.adapters.logs.conversion import to_trace
    from freeze.adapters.logs.runs import LogError

    traces, faults = {}, []
    for run in runs:
        try:
            trace = to_trace(run, found.task, answered=answered)
            traces[trace.id] = (run, trace)
        except LogError as error:
            faults.append(f"{run.where} {error}")
    _settle(faults, len(runs), report, skip=skip)
    report["runs"] = []
    for name, (run, trace) in traces.items():
        facts = {"id": name, "from": run.where, "inputs": trace.inputs, "status": trace.status}
        report["runs"].append(facts | {"trace": trace.save(found.traces)})
        console.say(f"{name}  {trace.status}: {console.named_values(trace.inputs)}")
    console.say(f"Saved {console.counted(len(traces), 'trace')} in {found.traces}.")


def _settle(faults: list[str], total: int, report: dict[str, Any], *, skip: bool) -> None:
    """Refuse the logs, or with `skip` say what is left out."""
    from freeze.adapters.logs.runs import LogError

    report["left_out"] = faults
    more = [f"and {len(faults) - _SHOWN} more"] * (len(faults) > _SHOWN)
    listing = "".join(f"\n  {line}" for line in (*faults[:_SHOWN], *more))
    count = f"{len(faults)} of {console.counted(total, 'run')}"
    if len(faults) == total or (faults and not skip):
        advice = "\nGive --skip to go on with the others." * (len(faults) < total)
        raise LogError(f"{count} cannot be used, and nothing was saved:{listing}{advice}")
    if faults:
        console.note(f"Left out {count}:{listing}", "yellow")
