"""`freeze cancel`."""

from typing import Annotated

import typer

from freeze.cli import options


def cancel(
    run: options.RunId,
    undo: Annotated[
        bool, typer.Option("--undo", help="Also take back its writes, newest first.")
    ] = False,
    by: options.By = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
) -> None:
    """End a run, and take back its writes if asked."""
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.stored import carry_on

    setup = Setup(task=task, store=store, wait=not no_wait)
    carry_on(lambda graph, seen: graph.cancel(seen, undo=undo, by=by), run, setup, as_json)
