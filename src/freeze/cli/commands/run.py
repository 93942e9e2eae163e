"""`freeze run`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from freeze.cli import console, options
from freeze.cli.exits import exit_code
from freeze.cli.options import executors, groups


@executors.for_graphs
@groups.for_runs
def run(
    folder: Annotated[
        Path,
        typer.Argument(metavar="FOLDER|TASK", help="A graph's folder, or a task's file to learn."),
    ],
    pairs: options.Pairs = None,
    inputs: options.InputsFile = None,
    key: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The input or column that identifies a run. The same value never starts another.",
        ),
    ] = None,
    batch: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Carry on the batch of this name, or run every row afresh as it."
        ),
    ] = None,
    workers: Annotated[
        int, typer.Option("--jobs", metavar="N", min=1, max=64, help="How many runs go at once.")
    ] = 1,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the results: .csv, .xlsx, .parquet, .json or .jsonl."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Make the reads, and only list the writes.")
    ] = False,
    undo_on_failure: Annotated[
        bool, typer.Option("--undo-on-failure", help="Take back the writes of a run that fails.")
    ] = False,
    promoted: options.Promoted = False,
    engine: Annotated[
        Literal["local", "temporal"], typer.Option(help="Run here, or submit to `freeze worker`.")
    ] = "local",
    queue: options.Queue = options.DEFAULT_QUEUE,
    no_wait: options.NoWait = False,
    drafter: options.Drafter = None,
    agreements: options.Agreements = None,
    bound: options.Bound = None,
    imports: executors.Imports = None,
    read: executors.Read = None,
    write: executors.Write = None,
    decimal_mark: options.DecimalMark = None,
    day_first: options.DayFirst = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.AsJson = False,
    **given: Any,
) -> None:
    """Run a graph on new inputs, durably; or a task, which an agent does until a graph is trusted.

    Without a model, a graph's run stops at its first decision and can be resumed later. The same
    --inputs again carries on where it stopped, and runs no row twice.
    """
    from freeze.cli.running.batch import jobs_for, run_batch
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.tasks import learning_tasks, names_a_task
    from freeze.inputs import Spelling
    from freeze.journal.databases.location import without_password

    with console.reporting(as_json) as report:
        setup = Setup(
            folder,
            **given,
            undo_on_failure=undo_on_failure or None,
            dry_run=dry_run,
            promoted=promoted,
            queue=queue if engine == "temporal" else None,
            wait=not no_wait,
        )
        [setup] = learning_tasks([setup], drafter, agreements, bound, imports, read, write)
        spelling = Spelling(decimal_mark, day_first, encoding, sheet)
        jobs = jobs_for(setup, pairs or [], inputs, key, spelling)
        runs = report["runs"] = console.LongList(kept=as_json)
        statuses = run_batch(
            setup,
            jobs,
            lambda run: runs.append(setup.summary(run)),
            name=batch,
            workers=workers,
            out=out,
        )
        if names_a_task(folder):
            flags = ("--store", without_password(setup.store)) if setup.store else ()
            console.note(
                f"To see what has been learned: {console.command('status', folder, *flags)}"
            )
    raise typer.Exit(exit_code(statuses))
