"""`freeze approve`."""

import json
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import options
from freeze.cli.options import executors, groups
from freeze.errors import InputError

if TYPE_CHECKING:
    from freeze.journal.runner import Runner
    from freeze.runtime import Run


@executors.for_graphs
@groups.for_runs
def approve(
    run: options.RunId,
    pairs: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change an argument. Repeat it for each."),
    ] = None,
    question: options.Question = None,
    by: options.By = None,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
    **setup: Any,
) -> None:
    """Make the call that a run waits on, and carry on."""
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.stored import carry_on

    def give(graph: "Runner", seen: "Run") -> "Run":
        shown = seen.question.arguments if seen.question else {}
        return graph.approve(seen, by=by, arguments=_edits(pairs or [], shown))

    carry_on(give, run, Setup(**setup, wait=not no_wait), as_json, question)


def _edits(pairs: list[str], shown: dict[str, Any]) -> dict[str, Any]:
    """Each value is text where text or an exact amount stood, and JSON elsewhere."""
    edits = {}
    for name, equals, text in (pair.partition("=") for pair in pairs):
        if not equals:
            raise InputError(f"Write --set NAME=VALUE. The names are: {', '.join(shown)}.")
        try:
            is_text = isinstance(shown.get(name), str | Decimal)
            edits[name] = text if is_text else json.loads(text, parse_constant=str)
        except ValueError:
            edits[name] = text
    return edits
