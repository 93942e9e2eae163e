"""`freeze worker`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.options import executors, groups


@executors.for_graphs
@groups.for_runs
def worker(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="The graphs, or versions of one.")
    ],
    queue: options.Queue = options.DEFAULT_QUEUE,
    slots: Annotated[
        int, typer.Option(metavar="N", min=1, max=256, help="Runs at once, for each folder.")
    ] = 4,
    promoted: options.Promoted = False,
    **setup: Any,
) -> None:
    """Carry on the runs that `freeze run --engine temporal` submits.

    On SIGTERM or Ctrl-C, each run ends the call that it is in, and goes back to the queue.
    """
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.worker import work

    with console.reporting(as_json=False):
        work([Setup(folder, **setup, promoted=promoted) for folder in folders], queue, slots)
