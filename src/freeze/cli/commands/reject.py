"""`freeze reject`."""

from typing import Annotated

import typer

from freeze.cli import options


def reject(
    run: options.RunId,
    question: options.Question = None,
    by: options.By = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the record.")] = None,
    store: options.Store = None,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """End a waiting run without making its call."""
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.stored import carry_on

    setup = Setup(task=task, store=store)
    carry_on(
        lambda graph, seen: graph.reject(seen, by=by, reason=reason), run, setup, as_json, question
    )
