"""`freeze explore`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, executors, options
from freeze.cli.exits import exit_code
from freeze.errors import InputError
from freeze.tools import Task, Tool
from freeze.tools.lookup import FoundTask, find_task
from freeze.trace import Step, Trace

if TYPE_CHECKING:
    from freeze.cli.replay import Replay
    from freeze.executor import Backend


def explore(
    task: options.TaskFile,
    pairs: options.Pairs = None,
    inputs: options.InputsFile = None,
    model: options.ModelName = None,
    replay: options.ReplayFile = None,
    yes: Annotated[bool, typer.Option("--yes", help="Make every write without asking.")] = False,
    max_steps: Annotated[int, typer.Option(min=1, help="The most replies for one run.")] = 30,
    executor: executors.Name = "local",
    image: executors.Image = None,
    imports: executors.Imports = None,
    read: executors.Read = None,
    write: executors.Write = None,
    memory: executors.Memory = None,
    unconfined: executors.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """Let an agent do the task, and save each run as a trace.

    The tools are real, so each write is shown first and waits for your yes.
    """
    from freeze.cli.inputs import Spelling, read_jobs
    from freeze.cli.replay import Replay, model_from

    with console.reporting(as_json) as report:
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
            types = dict.fromkeys(found.task.slots, Any)
            check = found.task.check_inputs
            jobs = read_jobs(pairs or [], inputs, types=types, check=check, spelling=Spelling())
            batch = [job.inputs for job in jobs]
        runs = report["runs"] = []
        for trace, path in explore_each(
            found,
            batch,
            explorer,
            yes=yes,
            max_steps=max_steps,
            imports=imports or (),
            executor=backend,
        ):
            runs.append(_summary(trace, path))
        console.say(f"Saved {console.counted(len(runs), 'trace')} in {found.traces}.")
        if any(run["status"] == "done" for run in runs):
            console.note(f"Next: {console.command('compile', task)}")
    raise typer.Exit(exit_code(run["status"] for run in runs))


def explore_each(
    found: FoundTask,
    batch: Sequence[Mapping[str, Any]],
    model: "str | Replay",
    *,
    yes: bool,
    max_steps: int = 30,
    imports: Sequence[str] = (),
    executor: "Backend | None" = None,
) -> Iterator[tuple[Trace, Path]]:
    """Explore each set of inputs, show how it went, and save its trace."""
    from freeze.agent import Agent, Interrupted

    if not yes:
        _require_someone_to_ask(found.task)
    found.traces.mkdir(parents=True, exist_ok=True)  # to fail before a write, rather than after
    confirm = partial(_confirm, yes=yes)
    agent = Agent(
        model=model,
        max_steps=max_steps,
        imports=imports,
        executor=executor,
        confirm=confirm,
        on_step=_show_error,
    )
    with console.tracked(batch, "Exploring") as pending:
        for inputs in pending:
            console.note(f"Exploring {console.named_values(inputs)}")
            if not isinstance(model, str):
                model.cue(inputs)
            try:
                trace = agent.run(found.task, inputs)
            except Interrupted as interrupt:
                path = interrupt.trace.save(found.traces)
                console.note(f"\nInterrupted. Any writes stand; the unfinished run is in {path}.")
                yield interrupt.trace, path
                raise
            path = trace.save(found.traces)
            outcome = repr(trace.output) if trace.status == "done" else trace.error
            steps = console.counted(len(trace.steps), "step")
            console.say(f"{path.stem}  {trace.status} after {steps}: {outcome}")
            yield trace, path


def _require_someone_to_ask(task: Task) -> None:
    writes = [tool.name for tool in task.tools if tool.effect == "write" or tool.approve]
    if writes and not (sys.stdin and sys.stdin.isatty()):
        raise InputError(
            f"Exploring makes real calls to {', '.join(writes)}, and there is no terminal to ask "
            "on. Run this in a terminal, or give --yes to allow every one."
        )


def _confirm(tool: Tool, arguments: dict[str, Any], *, yes: bool) -> bool:
    console.note(f"  {tool.effect}: {tool.name}({console.named_values(arguments)})", "yellow")
    return yes or console.confirm("  Make this call?")


def _show_error(step: Step) -> None:
    if step.error:
        console.note(f"  a step failed: {step.error.splitlines()[0]}", "dim")


def _summary(trace: Trace, path: Path) -> dict[str, Any]:
    fields = ("id", "inputs", "status", "output", "error", "model_calls")
    return {name: getattr(trace, name) for name in fields} | {"trace": path}
