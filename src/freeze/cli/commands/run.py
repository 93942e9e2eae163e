"""`freeze run`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.exits import exit_code
from freeze.tools import slots

if TYPE_CHECKING:
    from freeze.cli.inputs import Job, Spelling
    from freeze.cli.runs import Setup
    from freeze.runtime import Run


def run(
    folder: options.Folder,
    pairs: options.Pairs = None,
    inputs: options.InputsFile = None,
    key: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The input or column that identifies a run. The same value never starts another.",
        ),
    ] = None,
    model: options.ModelName = None,
    replay: options.ReplayFile = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    decimal_mark: options.DecimalMark = None,
    day_first: options.DayFirst = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a graph on new inputs, durably.

    Without a model, a run stops at its first decision and can be resumed later.
    """
    from freeze.cli.inputs import Spelling
    from freeze.cli.runs import Setup, summary

    with console.reporting(as_json) as report:
        setup = Setup(folder, task, model, replay, store)
        jobs = jobs_for(setup, pairs or [], inputs, key, Spelling(decimal_mark, day_first))
        runs = report["runs"] = []
        for each in run_each(setup, jobs):
            runs.append(summary(each))
        statuses = Counter(each["status"] for each in runs)
        tally = ", ".join(f"{number} {status}" for status, number in statuses.items())
        calls = console.counted(sum(each["model_calls"] for each in runs), "model call")
        console.say(f"{console.counted(len(runs), 'run')}: {tally}; {calls}.")
    raise typer.Exit(exit_code(statuses))


def jobs_for(
    setup: "Setup", pairs: list[str], file: Path | None, key: str | None, spelling: "Spelling"
) -> "list[Job]":
    from freeze.cli.inputs import read_jobs
    from freeze.runtime.folder import Folder

    graph = setup.graph
    fields = Folder.read(setup.folder).inputs.model_fields
    in_task: dict[str, Any] = dict.fromkeys(slots(graph.manifest.task), Any)
    return read_jobs(
        pairs,
        file,
        types=in_task | {name: field.annotation for name, field in fields.items()},
        optional=[name for name, field in fields.items() if not field.is_required()],
        check=graph.check_inputs,
        spelling=spelling,
        key=key,
    )


def run_each(setup: "Setup", jobs: "list[Job]") -> "Iterator[Run]":
    with console.tracked(jobs, "Running") as pending:
        for job in pending:
            started = setup.graph.start(job.inputs, key=job.key)
            if job.key is None:  # if the process is killed, only the id leads back to this run
                console.note(f"Started run {started.id}", "dim")
            yield setup.finish(started)
