"""`freeze answer`."""

import json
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
def answer(
    run: options.RunId,
    fields: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="A decision's fields.")
    ] = None,
    happened: Annotated[
        bool | None,
        typer.Option("--happened/--not-happened", help="What became of a write in doubt."),
    ] = None,
    result: Annotated[
        str | None, typer.Option(metavar="VALUE", help="What that write would have returned.")
    ] = None,
    question: options.Question = None,
    by: options.By = None,
    no_wait: options.NoWait = False,
    as_json: options.AsJson = False,
    **setup: Any,
) -> None:
    """Answer a waiting decision, or settle a write in doubt, and carry on."""
    from freeze.cli.running.runs import Setup
    from freeze.cli.running.stored import carry_on

    def give(graph: "Runner", seen: "Run") -> "Run":
        asked = seen.question
        if asked and asked.kind == "doubt":
            return graph.answer(seen, _verdict(asked.tool, happened, result), by=by)
        return graph.answer(seen, _fields(fields or [], asked.schema if asked else None), by=by)

    carry_on(give, run, Setup(**setup, wait=not no_wait), as_json, question)


def _verdict(tool: str, happened: bool | None, result: str | None) -> dict[str, Any]:
    if happened is None or (result is not None and not happened):
        raise InputError(
            f"Say what became of {tool}: --happened, with its --result, or --not-happened."
        )
    return {"happened": happened} | ({} if result is None else {"result": result})


def _fields(pairs: list[str], schema: dict[str, Any] | None) -> dict[str, Any]:
    """Each value is text where its field takes text, and JSON elsewhere."""
    if schema is None:
        return {}
    given, known = {}, schema["properties"]
    for name, equals, text in (pair.partition("=") for pair in pairs):
        if not equals or name not in known:
            raise InputError(f"Write each field as NAME=VALUE. The names are: {', '.join(known)}.")
        kind = known[name]["anyOf"][0]
        takes_text = kind.get("type") == "string" or text in kind.get("enum", ())
        try:
            given[name] = text if takes_text else json.loads(text, parse_constant=str)
        except ValueError:
            given[name] = text
    return given
