"""`freeze reply`."""

from typing import Annotated, Any

import typer

from freeze.cli import options
from freeze.cli.options import executors, groups


@executors.for_graphs
@groups.for_runs
def reply(
    run: options.RunId,
    text: Annotated[str, typer.Argument(help="The user's words, in quotes.")],
    question: options.Question = None,
    by: options.By = None,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
    **setup: Any,
) -> None:
    """Give a run the user's reply to its message, and carry on."""
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.stored import carry_on

    carry_on(
        lambda graph, seen: graph.reply(seen, text, by=by),
        run,
        Setup(**setup, wait=not no_wait),
        as_json,
        question,
    )
