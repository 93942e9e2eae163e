"""`freeze serve`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from freeze.cli import console, options
from freeze.cli.options import executors, groups
from freeze.limits import REQUESTS_A_MINUTE


@executors.for_graphs
@groups.for_runs
def serve(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER...", help="Graphs' folders, or files of tasks to learn."),
    ],
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 8765,
    slots: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Runs at once.")] = 8,
    rate: Annotated[
        int, typer.Option(metavar="N", min=1, help="Requests a minute, for each token.")
    ] = REQUESTS_A_MINUTE,
    webhook: Annotated[
        str | None,
        typer.Option(
            metavar="URL", envvar="FREEZE_WEBHOOK", help="Is told when a run waits or ends."
        ),
    ] = None,
    engine: Annotated[
        Literal["local", "temporal"], typer.Option(help="Who carries the runs on.")
    ] = "local",
    queue: options.Queue = options.DEFAULT_QUEUE,
    promoted: options.Promoted = False,
    drafter: options.Drafter = None,
    agreements: options.Agreements = None,
    bound: options.Bound = None,
    imports: executors.Imports = None,
    read: executors.Read = None,
    write: executors.Write = None,
    **setup: Any,
) -> None:
    """Serve graphs over HTTP and MCP, with an inbox for those who approve.

    On SIGTERM or Ctrl-C, each run ends the call that it is in. The next start carries it on.
    """
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.server import serve
    from freeze.cli.running.tasks import learning_tasks

    with console.reporting(as_json=False):
        setups = [Setup(folder, **setup, promoted=promoted) for folder in folders]
        serve(
            learning_tasks(setups, drafter, agreements, bound, imports, read, write),
            host,
            port,
            slots=slots,
            rate=rate,
            webhook=webhook,
            queue=queue if engine == "temporal" else None,
        )
