"""`freeze explore`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.exits import exit_code
from freeze.cli.graphs import drafting
from freeze.cli.options import executors
from freeze.cli.showing import steps
from freeze.errors import FreezeError, InputError, TraceError
from freeze.system.private_files import make_private
from freeze.tools import Task, is_ask_user
from freeze.tools.lookup import FoundTask, find_task
from freeze.trace import Trace, writes_of

if TYPE_CHECKING:
    from freeze.agent import AgentRuns
    from freeze.cli.options.replay import Replay
    from freeze.journal.records import Run

_NOT_GRANTED = re.compile("importing .+ is not allowed|'open' is not defined|outside the granted")


def explore(
    task: options.TaskFile,
    pairs: options.Pairs = None,
    inputs: options.InputsFile = None,
    most_telling: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Only the N rows that the graph has most to learn from."
        ),
    ] = None,
    graph: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The graph for --most-telling, if not graphs/TASK."),
    ] = None,
    model: options.ModelName = None,
    replay: options.ReplayFile = None,
    yes: Annotated[bool, typer.Option("--yes", help="Make every write without asking.")] = False,
    unattended: Annotated[
        bool,
        typer.Option("--unattended", help="Make writes unasked, but wait for each approval."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Make the reads, list the writes, and save nothing.")
    ] = False,
    tool_calling: Annotated[
        bool, typer.Option("--tool-calling", help="Let the model name calls, and run no code.")
    ] = False,
    plan_every: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Plan first, and every N steps.")
    ] = None,
    max_steps: Annotated[int, typer.Option(min=1, help="The most steps for one run.")] = 30,
    step_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The limit for a step's code, and each call.")
    ] = 30.0,
    drafts: Annotated[
        bool, typer.Option("--drafts/--no-drafts", help="End by asking the model for drafts.")
    ] = True,
    quiet: Annotated[bool, typer.Option("--quiet", help="Do not show each step.")] = False,
    executor: executors.Name = "local",
    image: executors.Image = None,
    imports: executors.Imports = None,
    read: executors.Read = None,
    write: executors.Write = None,
    memory: executors.Memory = None,
    unconfined: executors.Unconfined = False,
    store: options.Store = None,
    decimal_mark: options.DecimalMark = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.AsJson = False,
) -> None:
    """Let an agent do the task, and save each run as a trace.

    The tools are real, so each write is shown first and waits for your yes. At the end the model
    drafts the whole task, for `freeze compile` to judge.
    """
    from freeze.cli.options.inputs import jobs_from
    from freeze.cli.options.replay import Replay, model_from
    from freeze.inputs import Intake, Spelling

    with console.reporting(as_json) as report:
        if yes and unattended:
            raise InputError("--yes approves what --unattended waits on. Give one of them.")
        if most_telling and not inputs:
            raise InputError("--most-telling picks among the rows of a file. Give --inputs FILE.")
        if graph and not most_telling:
            raise InputError("--graph serves only --most-telling. Give both, or neither.")
        backend = executors.backend_from(executor, image, read, write, memory, unconfined)
        found = find_task(task)
        explorer = model_from(model, replay)
        if explorer is None:
            raise InputError("Exploring needs a model. Give --model NAME or --replay FILE.")
        if isinstance(explorer, Replay) and not pairs and not inputs:
            batch = explorer.inputs
            for each in batch:
                found.task.check_inputs(each)
        else:
            earlier = explorer.inputs if isinstance(explorer, Replay) else _explored_inputs(found)
            intake = Intake.of_task(found.task, earlier)
            spelling = Spelling(decimal_mark, day_first, encoding, sheet)
            batch = [job.inputs for job in jobs_from(pairs or [], inputs, intake, spelling)]
        if most_telling:
            from freeze.cli.graphs import most_telling as telling

            folder = graph or Path("graphs", found.name)
            picks = report["picked"] = telling.most_telling(
                found, folder, batch, most_telling, backend
            )
            for pick in picks:
                console.say(f"Picked {console.named_values(pick.inputs)}. {pick.why}")
            batch = [dict(pick.inputs) for pick in picks]
        runs = report["runs"] = []
        for trace, run in explore_each(
            found,
            batch,
            explorer,
            consent="given" if yes else "awaited" if unattended or dry_run else "asked",
            store=store,
            replay=replay,
            dry_run=dry_run,
            tool_calling=tool_calling,
            plan_every=plan_every,
            max_steps=max_steps,
            step_timeout=step_timeout,
            imports=imports or (),
            executor=backend,
            quiet=quiet,
        ):
            runs.append(_summary(trace, run))
        if not dry_run:
            console.say(f"Saved {console.counted(len(runs), 'trace')} in {found.traces}.")
        if any(run["flaw"] is None for run in runs):
            if drafts:
                judging = executors.backend_from(executor, image, None, None, memory, unconfined)
                report["drafting"] = drafting.after_exploring(found, explorer, judging)
            console.note(f"Next: {console.command('compile', task)}")
    raise typer.Exit(exit_code(run["status"] for run in runs))


def explore_each(
    found: FoundTask,
    batch: Sequence[Mapping[str, Any]],
    model: "str | Replay",
    *,
    consent: str,
    store: str | None = None,
    replay: Path | None = None,
    quiet: bool = True,
    **settings: Any,
) -> "Iterator[tuple[Trace, Run | None]]":
    """Explore each set of inputs, and show how it went. A dry run has no stored `Run`."""
    from freeze.agent import Agent, AgentRuns
    from freeze.cli.running import agents
    from freeze.journal.store import Store

    if consent == "asked" and not agents.has_terminal():
        _refuse_writes(found.task)
    narrator = steps.Narrator(quiet)
    confirm, user = agents.confirming(consent), partial(agents.user_for, model)
    agent = Agent(model=model, confirm=confirm, user=user, on_step=narrator, **settings)
    runs = None
    if not settings.get("dry_run"):
        make_private(found.traces)  # to fail before a write, rather than after
        origin = {"task": found.reference, "consent": consent, "replay": replay and str(replay)}
        if isinstance(model, str) and "?" not in model:  # its settings may hold a key
            origin["model"] = model
        runs = AgentRuns(
            agent._settings, found.task, Store(store), found.name, found.traces, origin
        )
    with console.tracked(batch, "Exploring") as pending:
        for inputs in pending:
            narrator.finished = 0
            if not isinstance(model, str):
                model.cue(inputs)
            if runs:
                yield from _stored_run(runs, inputs, store)
            else:
                console.note(f"Exploring {console.named_values(inputs)}, as a dry run")
                _show(trace := agent.run(found.task, inputs), "dry run", trace.status)
                for call in writes_of(trace):
                    console.say(f"  would call {console.call(call.tool, call.arguments)}")
                yield trace, None


def _stored_run(
    runs: "AgentRuns", inputs: Mapping[str, Any], store: str | None
) -> "Iterator[tuple[Trace, Run]]":
    from freeze.cli.showing.advice import Advice
    from freeze.journal.runner import cut_off_by

    run, advice = runs.start(inputs), Advice(store)
    console.note(f"Exploring {console.named_values(inputs)}, as run {run.id}")
    try:
        run = runs.resume(run)
    except SystemExit as ending:
        raise FreezeError(cut_off_by(ending, run)) from None
    except KeyboardInterrupt:
        console.note(advice.after_interrupt(run))
        if (run := runs.get(run)).trace:
            yield Trace.load(run.trace), run
        raise
    if not run.trace:  # not even one step, so the other inputs would fare no better
        raise FreezeError(run.reason)
    _show(trace := Trace.load(run.trace), trace.id, _status(trace, run))
    if run.question and run.question.kind != "message":
        console.say(f"  {console.call(run.question.tool, run.question.arguments)}")
    if trace.status == "failed" and (commands := advice.next_steps(run)):
        console.note("\n".join(f"  {each}" for each in commands))
    yield trace, run


def _explored_inputs(found: FoundTask) -> list[dict[str, Any]]:
    """New runs get the types of the earlier ones, since all are compiled together."""
    inputs = []
    for file in found.traces.glob("*.json"):
        with suppress(TraceError):  # `freeze compile` reports damage
            inputs.append(dict(Trace.load(file).inputs))
    return inputs


def _refuse_writes(task: Task) -> None:
    asked_about = (
        it for it in task.tools if it.approve or (it.effect == "write" and not is_ask_user(it))
    )
    if writes := [tool.name for tool in asked_about]:
        raise InputError(
            f"Exploring makes real calls to {', '.join(writes)}, and there is no terminal to ask "
            "on. Run this in a terminal; or give --yes to allow every one, --unattended to allow "
            "those that need no approval, or --dry-run."
        )


def _show(trace: Trace, name: str, status: str) -> None:
    outcome = repr(trace.output) if trace.status in ("done", "dry_run") else trace.error
    length = [console.counted(len(trace.steps), "step"), steps.spent(trace.tokens, trace.cost)]
    status = "done" if status == "dry_run" else status
    console.say(f"{name}  {status} after {', '.join(filter(None, length))}: {outcome}")
    if trace.status == "done" and trace.flaw:
        console.say(f"  Not learned from: {trace.flaw}.", "yellow")
    if status != "done" and any(_NOT_GRANTED.search(it.error or "") for it in trace.steps):
        console.note(
            "  The code tried to use a library or a file that it was not granted. If the task "
            "needs it, give --import, --read or --write each time that you explore."
        )


def _status(trace: Trace, run: "Run | None") -> str:
    """An unfinished trace only says "failed", and its run knows better."""
    return run.status if run and trace.status == "failed" else trace.status


def _summary(trace: Trace, run: "Run | None") -> dict[str, Any]:
    summary = steps.summary(trace) | {"status": _status(trace, run)}
    if run:
        return summary | {"run": run.id, "trace": run.trace}
    return summary | {
        "writes": [{"tool": it.tool, "arguments": it.arguments} for it in writes_of(trace)]
    }
