"""`freeze mine`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.commands.init import write_task
from freeze.cli.graphs import drafting
from freeze.cli.options import executors, logs
from freeze.errors import InputError, ModelUnavailable
from freeze.tools.lookup import TRACES
from freeze.tools.task import slots

if TYPE_CHECKING:
    from freeze.model import Model
    from freeze_compiler.mine.tasks import MinedTask
    from freeze_compiler.mine.toolbox import LoggedTool
    from freeze_compiler.mine.yields import Yield

_MOST_SHOWN = 30
_END = 200  # characters that are shown at each end of a long text
_OUTCOMES = {"defers": "stops on", "differs": "DIFFERS on", "unknown": "cannot be judged on"}


@executors.for_graphs
def mine(
    files: logs.Logs,
    save: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Write this task's file and traces, and try no task."),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="With --save: its file, if not NAME.py.")
    ] = None,
    most: Annotated[
        int, typer.Option("--compile", metavar="N", min=0, help="How many tasks to try, or 0.")
    ] = 20,
    seconds: Annotated[
        int, typer.Option(metavar="N", min=1, max=86400, help="The time limit for each.")
    ] = 60,
    reads: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="A tool that changes nothing.")
    ] = None,
    writes: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="A tool that changes something.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A litellm model, to name tasks and slots, and draft."),
    ] = None,
    no_answer: logs.NoAnswer = False,
    messages: logs.Messages = None,
    success: logs.Success = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the tasks in an agent's logs, and rank them by what freezing would save.

    It compiles some good runs of each task, and replays the rest. No tool is called.
    """
    from freeze.model import resolve_model
    from freeze_compiler.mine.tasks import tasks_in
    from freeze_compiler.mine.toolbox import tools_in

    with console.reporting(as_json) as report:
        if out and not save:
            raise InputError("--out names the file of the task that you choose with --save.")
        writer = resolve_model(model) if model else None
        runs = logs.read(files, encoding, messages, success)
        tools = tools_in(runs, reads or (), writes or ())
        tasks = tasks_in(runs, tools)
        if save:
            report.update(_save(_chosen(tasks, save), out, writer, answered=not no_answer))
            return
        broken = [
            f"{it.where} {it.lack()}" for it in runs if it.succeeded is not False and it.lack()
        ]
        if broken:
            count = console.counted(len(broken), "run")
            console.note(f"Note: {count} cannot be learned from:{logs.listed(broken)}", "yellow")
        tried = _tried(tasks, most, seconds, writer, answered=not no_answer)
        ranked = sorted((_facts(*it) for it in tried), key=lambda it: -it["saves"]["tokens"])
        placed = {run.position for task in tasks for run in task.runs}
        report.update(
            tasks=ranked,
            unplaced=[run.position for run in runs if run.position not in placed],
            tools={name: {"writes": it.writes, "why": it.why} for name, it in tools.items()},
        )
        _show(ranked, len(runs))
        _show_tools(tools)
        if ranked:
            told = {"--messages": messages, "--success": success, "--encoding": encoding}
            effects = [*(("--reads", it) for it in reads or ())]
            effects += [("--writes", it) for it in writes or ()]
            given = [*told.items(), *effects, ("--model", model), ("--no-answer", no_answer)]
            choice = ["--save", ranked[0]["key"], *logs.repeated(given)]
            console.note(f"Next: {console.command('mine', *files, *choice)}")


def _tried(
    tasks: "list[MinedTask]", most: int, seconds: int, model: "Model | None", *, answered: bool
) -> "list[tuple[MinedTask, Yield | None]]":
    if model:
        tasks = [*(_named(it, model) for it in tasks[:_MOST_SHOWN]), *tasks[_MOST_SHOWN:]]
    found: list[Yield | None] = [None] * len(tasks)
    if most and tasks:
        from freeze.executor.choice import chosen
        from freeze_compiler.mine.yields import measure

        with console.tracked(tasks[:most], "Compiling") as each:
            found[:most] = [
                measure(it, seconds=seconds, answered=answered, model=model, executor=chosen())
                for it in each
            ]
    return [*zip(tasks, found, strict=True)]


def _named(task: "MinedTask", model: "Model") -> "MinedTask":
    from freeze_compiler.mine.naming import from_model

    requests = [*dict.fromkeys(run.request for run in task.runs)][:5]
    try:
        return task.renamed(
            *from_model(model, task.template, requests, [it.name for it in task.tools])
        )
    except ModelUnavailable as error:
        console.note(f"Note: The model did not name {task.key}. {error}")
        return task


def _facts(task: "MinedTask", found: "Yield | None") -> dict[str, Any]:
    from freeze_compiler.mine.tasks import Cost

    good, share = Cost.of(task.good), found.saving(task) if found else 0
    return {
        "name": task.name,
        "key": task.key,
        "template": task.template,
        "request": task.wording,
        "slots": slots(task.template),
        "tools": [it.name for it in task.tools],
        "runs": [run.position for run in task.runs],
        "succeeded": len(task.good),
        "cost": vars(Cost.of(task.runs)),
        "trial": found and vars(found) | {"held_out": found.held_out},
        "saves": {
            "model_calls": round(share * good.model_calls),
            "tokens": round(share * good.tokens),
            "dollars": round(share * good.dollars, 4),
        },
    }


def _show(ranked: Sequence[dict[str, Any]], total: int) -> None:
    placed = sum(len(it["runs"]) for it in ranked)
    counts = console.counted(len(ranked), "task"), console.counted(total, "run")
    rest = f", and {console.counted(total - placed, 'run')} like too few others" * (total > placed)
    console.say(f"Found {counts[0]} in {counts[1]}{rest}.\n")
    for number, task in enumerate(ranked[:_MOST_SHOWN], 1):
        key = f" (--save {task['key']})" * (task["key"] != task["name"])
        console.say(f"{number}. {task['name']}{key}", "bold")
        policy = "(its policy) " * (task["request"] != task["template"])
        console.say(f"   {policy}{_brief(task['request'])}")
        runs = f"{len(task['runs'])} runs, of which {task['succeeded']} succeeded"
        console.say(f"   {runs}, cost {_spent(task['cost'])}.")
        console.say(f"   {_verdict(task)}\n", "green" * bool(task["saves"]["tokens"]))
    if ranked[_MOST_SHOWN:]:
        console.say(f"--json lists the other {len(ranked) - _MOST_SHOWN}.\n")
    if tried := sum(bool(it["trial"]) for it in ranked):
        saved, spent = (sum(it[key]["tokens"] for it in ranked) for key in ("saves", "cost"))
        share = f"{saved / (spent or 1):.0%} of all these tasks' tokens"
        console.say(
            f"By the trials of {console.counted(tried, 'task')}, graphs would save {share}."
        )


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 2 * _END else f"{line[:_END]} ... {line[-_END:]}"


def _spent(cost: Mapping[str, Any]) -> str:
    tokens = f"{'about ' * cost.get('is_estimate', True)}{cost['tokens']:,} tokens"
    dollars = f" (${cost['dollars']:,.2f})" * bool(cost["dollars"])
    return f"{cost['model_calls']:,} model calls and {tokens}{dollars}"


def _verdict(task: Mapping[str, Any]) -> str:
    if not (trial := task["trial"]):
        return "It was not tried."
    note = _brief(trial["note"])
    if not trial["held_out"]:
        return f"No saving is shown. {note}"
    outcomes = trial["outcomes"]
    others = "".join(f", {said} {outcomes[it]}" for it, said in _OUTCOMES.items() if it in outcomes)
    asks = f" A model still makes {console.counted(trial['decisions'], 'decision')}."
    if trial["mistaken"]:
        note = (
            f"It saves nothing yet: other tasks are asked for alike, and it does not stop on "
            f"{trial['mistaken']} of {trial['lookalikes']} of their runs."
        )
    saves = f"It would save {_spent(task['saves'])}." if task["saves"]["tokens"] else note
    return (
        f"A graph from {trial['compiled_from']} runs repeats {outcomes.get('agrees', 0)} of "
        f"{trial['held_out']} others{others}.{asks * bool(trial['decisions'])}\n"
        f"   {saves or 'No saving is shown.'}"
    )


def _show_tools(tools: "Mapping[str, LoggedTool]") -> None:
    console.say("Logs do not say which tools write. Correct these with --reads and --writes:")
    for effect, wanted in (("reads", False), ("writes", True)):
        names = ", ".join(name for name, it in tools.items() if it.writes is wanted)
        console.say(f"  {effect}: {names or 'none'}")


def _chosen(tasks: "Sequence[MinedTask]", key: str) -> "MinedTask":
    if task := next((it for it in tasks if it.key == key), None):
        return task
    raise InputError(
        f"These logs have no task named {key!r}. They have:{logs.listed([it.key for it in tasks])}"
    )


def _save(
    task: "MinedTask", out: str | None, model: "Model | None", *, answered: bool
) -> dict[str, Any]:
    task = _named(task, model) if model else task
    traces, faults = task.traces(task.runs, answered=answered)
    good = [*{it.id: it for it in traces if not it.flaw}.values()]
    if not good:
        raise InputError(f"{task.key} has no good run that can be used.{logs.listed(faults)}")
    folder = TRACES / (out or task.name).removesuffix(".py")
    if any(folder.glob("*.json")):
        raise InputError(f"{folder} holds traces already. Choose another name with --out.")
    file: Path = write_task(out or task.name, task.source.encode(), " with --out")
    saved = {it.save(folder) for it in traces}
    console.say(f"Wrote {file}, whose tools raise until you fill them in.")
    counts = console.counted(len(saved), "trace"), len(good)
    console.say(f"Saved {counts[0]} in {folder}, of which {counts[1]} will be learned from.")
    _show_tools({it.name: it for it in task.tools})
    if faults:
        console.note(f"Left out {console.counted(len(faults), 'run')}:{logs.listed(faults)}")
    if model:
        drafting.write(task.task, good, model, folder)
    console.note(f"Next: {console.command('compile', file)}")
    return {"tasks": [_facts(task, None)], "file": file, "traces": folder, "left_out": faults}
