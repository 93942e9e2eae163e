"""`freeze import`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.options import logs
from freeze.tools import ask_user, is_ask_user
from freeze.tools.lookup import FoundTask, find_task

if TYPE_CHECKING:
    from freeze.adapters.logs.runs import LoggedRun


def import_(
    files: logs.Logs,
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
    no_answer: logs.NoAnswer = False,
    messages: logs.Messages = None,
    success: logs.Success = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Turn logs of another agent's runs into traces.

    It reads OpenAI, Anthropic and LangChain messages, OpenTelemetry spans, and the exports of
    Langfuse, LangSmith and the OpenAI Agents SDK. Without --task, it shows the template that it
    infers from the requests, for you to correct, and saves nothing. For logs of several tasks, see
    `freeze mine`.
    """
    with console.reporting(as_json) as report:
        runs = logs.read(files, encoding, messages, success)
        if with_system:
            for run in runs:
                run.request = run.request and f"{run.system}\n\n{run.request}".strip()
                run.system = ""
        elif len({run.system for run in runs if not run.lack()}) > 1 and (
            task or not any(run.policy for run in runs)
        ):
            console.note(
                "Note: the runs' system prompts differ. If they hold an input, such as the date, "
                "give --with-system.",
                "yellow",
            )
        if task is None:
            _propose(runs, report, skip=skip)
            flags = {"--skip": skip, "--with-system": with_system, "--no-answer": no_answer}
            values = {"--messages": messages, "--success": success, "--encoding": encoding}
            given = logs.repeated([*flags.items(), *values.items()])
            again = console.command("import", *files, "--task", "FILE", *given)
            console.note(f"Next: {again}")
        else:
            _save(runs, find_task(task), report, skip=skip, answered=not no_answer)
            console.note(f"Next: {console.command('compile', task)}")


def _propose(runs: "list[LoggedRun]", report: dict[str, Any], *, skip: bool) -> None:
    from freeze.adapters.logs.conversion import inputs_of, template_for
    from freeze.adapters.logs.runs import LogError
    from freeze.tools.foreign.described import python_name

    whole = [run for run in runs if not run.lack()]
    _settle([(run, lack) for run in runs if (lack := run.lack())], len(runs), report, skip=skip)
    template = template_for(whole)
    tools = sorted({python_name(call.tool) for run in whole for call in run.calls})
    report.update(template=template, tools=tools, runs=[])
    console.say(f"Read {console.counted(len(whole), 'run')}, with these inputs:\n")
    for number, run in enumerate(whole):
        try:
            inputs = inputs_of(run, template)
            line = console.named_values(inputs)
        except LogError as error:
            inputs, line = {}, f"{run.where} {error}"
        report["runs"].append({"from": run.where, "inputs": inputs})
        if number < logs.SHOWN:
            console.say(f"  {line}")
    if whole[logs.SHOWN :]:
        console.say(f"  and {len(whole) - logs.SHOWN} more")
    console.say(
        "\nPut this task in a Python file, beside its tools. Correct the slots and their names, "
        'and\nmark each tool that changes nothing as freeze.tool(it, effect="read").\n'
    )
    asks = any(run.is_conversation for run in whole)
    names = ", ".join(f"freeze.{it}" if asks and it == ask_user.name else it for it in tools)
    console.say(f"task = freeze.Task(\n    {template!r},\n    tools=[{names}],\n)\n")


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
            faults.append((run, str(error)))
    _settle(faults, len(runs), report, skip=skip)
    report["runs"] = []
    for name, (run, trace) in traces.items():
        facts = {"id": name, "from": run.where, "inputs": trace.inputs, "status": trace.status}
        report["runs"].append(facts | {"trace": trace.save(found.traces)})
        console.say(f"{name}  {trace.status}: {console.named_values(trace.inputs)}")
    console.say(f"Saved {console.counted(len(traces), 'trace')} in {found.traces}.")
    if any(run.is_conversation for run in runs) and not any(map(is_ask_user, found.task.tools)):
        console.note(
            "Note: the user speaks again in these runs. Add freeze.ask_user to the task's tools, "
            "so that its graph can ask them.",
            "yellow",
        )


def _settle(
    faults: "list[tuple[LoggedRun, str]]", total: int, report: dict[str, Any], *, skip: bool
) -> None:
    """Refuse the logs, or with `skip` say what is left out. A failed run is never missed."""
    from freeze.adapters.logs.runs import LogError

    report["left_out"] = [f"{run.where} {fault}" for run, fault in faults]
    listing = logs.listed(report["left_out"])
    count = f"{len(faults)} of {console.counted(total, 'run')}"
    if len(faults) == total or (not skip and any(run.succeeded is not False for run, _ in faults)):
        advice = "\nGive --skip to go on with the others." * (len(faults) < total)
        raise LogError(f"{count} cannot be used, and nothing was saved:{listing}{advice}")
    if faults:
        console.note(f"Left out {count}:{listing}", "yellow")
