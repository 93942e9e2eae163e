"""`freeze diff`."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from freeze.cli import console, options

if TYPE_CHECKING:
    from freeze_compiler.review.diff import Change

_SAME = "No change in behaviour."
_SIGNS = {"added": ("+", "green"), "removed": ("-", "red"), "changed": ("~", "yellow")}


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The graph's folder as it was.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The folder as it is to be.")],
    format: Annotated[
        Literal["text", "markdown"], typer.Option(help="Markdown is for a pull request.")
    ] = "text",
    as_json: options.AsJson = False,
) -> None:
    """Show how one graph behaves otherwise than another. Neither is run."""
    from freeze_compiler.review.diff import diff as changes_between
    from freeze_compiler.review.reading import read_workflow

    with console.reporting(as_json) as report:
        before, after = read_workflow(old), read_workflow(new)
        changes = changes_between(before, after)
        report["changes"] = list(map(asdict, changes))
        if as_json:
            return
        if format == "markdown":
            console.say("\n\n".join(_markdown(after.name, changes)))
        else:
            _show(changes)


def _by_topic(changes: list["Change"]) -> Iterator[tuple[str, Iterator["Change"]]]:
    return groupby(changes, lambda change: change.topic.capitalize())


def _signed(change: "Change") -> list[str]:
    sides = (("-", change.before), ("+", change.after))
    return [f"{sign} {line}" for sign, side in sides for one in side for line in one.splitlines()]


def _show(changes: list["Change"]) -> None:
    if not changes:
        console.say(_SAME)
    for index, (topic, group) in enumerate(_by_topic(changes)):
        console.say("\n" * bool(index) + topic, "bold")
        for change in group:
            sign, colour = _SIGNS[change.kind]
            console.say(f"  {sign} {change.text}", colour)
            for line in _signed(change):
                console.say(f"      {line}", "dim")


def _markdown(name: str, changes: list["Change"]) -> Iterator[str]:
    from freeze_compiler.review import markdown

    yield f"## What changes in {markdown.text(name)}"
    if not changes:
        yield _SAME
    for topic, group in _by_topic(changes):
        yield f"### {topic}"
        for change in group:
            yield f"- **{change.kind.capitalize()}:** {markdown.text(change.text)}"
            if lines := _signed(change):
                yield indent(markdown.block("\n".join(lines), "diff"), "  ")
