"""`freeze diff`."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from freeze.cli import console, options

if TYPE_CHECKING:
    from freeze_review.diff import Change
    from freeze_review.diff.stranding import Stranded
    from freeze_review.workflow import Workflow

Data = dict[str, Any]
_SAME = "No change in behaviour."
_SIGNS = {"added": ("+", "green"), "removed": ("-", "red"), "changed": ("~", "yellow")}


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The graph's folder as it was.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The folder as it is to be.")],
    format: Annotated[
        Literal["text", "markdown"], typer.Option(help="Markdown is for a pull request.")
    ] = "text",
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Show how one graph behaves otherwise than another. Neither is run."""
    from freeze_review import explanation
    from freeze_review.diff import diff as changes_between
    from freeze_review.diff.described import recordings
    from freeze_review.reading import read_workflow

    with console.reporting(as_json) as report:
        before, after = read_workflow(old), read_workflow(new)
        found = changes_between(before, after, recordings(before, after))
        changes, about = [_as_data(one, after) for one in found], explanation.about(after)
        waiting, stranded = _runs_at_stake(before, after, store)
        report.update(changes=changes, old=explanation.about(before), new=about)
        report.update(unfinished=waiting, stranded=stranded)
        if as_json:
            return
        if format == "markdown":
            parts = [*_markdown(after.name, changes), *_markdown_about(about)]
            parts += _markdown_of_runs(waiting, stranded)
            console.say("\n\n".join(parts))
        else:
            _show(changes)
            console.say("\nThe new graph", "bold")
            for name, facts in _facts(about).items():
                console.say(f"  {name}: " + "\n    ".join([""] * (len(facts) > 1) + facts))
            console.say("\nUnfinished runs", "bold")
            console.say(f"  {_tally(waiting, stranded)}")
            for one in stranded:
                console.say(f"  ! {_plight(one)}", "red" if one.certain else "yellow")


def _as_data(change: "Change", new: "Workflow") -> Data:
    from freeze_review.explanation.risks import level_of

    told = {name: getattr(change, name) for name in ("topic", "kind", "text", "before", "after")}
    places = list(dict.fromkeys(one.place for one in change.edits))
    return told | {"level": level_of(change, new), "places": places}


def _facts(about: Data) -> dict[str, list[str]]:
    nothing = "None, and it runs in the sandbox." if about["confined"] else "None."
    return {
        "Author": [about["author"]],
        "Guards": [f"It stops where {case}." for case in about["fence"]] or ["No guards."],
        "Doubts": about["doubts"] or ["None."],
        "Grants": about["grants"] or [nothing],
    }


def _markdown_about(about: Data) -> Iterator[str]:
    from freeze_review import markdown

    yield "### The new graph"
    for name, facts in _facts(about).items():
        lines = [""] * (len(facts) > 1) + [markdown.text(one) for one in facts]
        yield f"- **{name}:** " + "\n  - ".join(lines)


def _runs_at_stake(
    old: "Workflow", new: "Workflow", location: str | None
) -> tuple[int | None, list["Stranded"]]:
    """How many are unfinished, or None with no store to ask, and those that would be stranded."""
    from freeze.cli.showing.records import existing_store
    from freeze.journal.databases.location import file_of
    from freeze_review.diff import stranding

    if not location and (file := file_of(None)) and not file.exists():
        return None, []
    store = existing_store(location)
    runs = stranding.unfinished(store, old, new)
    return len(runs), list(stranding.stranded(store, runs, new))


def _tally(waiting: int | None, stranded: list["Stranded"]) -> str:
    if waiting is None:
        return "Not checked, since there is no store here. Give --store."
    if not waiting:
        return "There is none."
    certain = sum(one.certain for one in stranded)
    perhaps = f", and {len(stranded) - certain} might be" * (len(stranded) > certain)
    return f"Of {console.counted(waiting, 'run')}, {certain or 'none'} would be stranded{perhaps}."


def _plight(one: "Stranded") -> str:
    return f"{one.run} ({one.status}): {one.reason}."


def _markdown_of_runs(waiting: int | None, stranded: list["Stranded"]) -> Iterator[str]:
    from freeze_review import markdown

    yield from ("### Unfinished runs", _tally(waiting, stranded))
    if stranded:
        yield "\n".join(f"- {markdown.text(_plight(one))}" for one in stranded)


def _by_topic(changes: list[Data]) -> Iterator[tuple[str, Iterator[Data]]]:
    return groupby(changes, lambda change: change["topic"].capitalize())


def _said(change: Data) -> str:
    places = f" ({', '.join(change['places'][:4])})" * bool(change["places"])
    return f"{'High risk. ' * (change['level'] == 'high')}{change['text']}{places}"


def _signed(change: Data) -> list[str]:
    sides = (("-", change["before"]), ("+", change["after"]))
    return [f"{sign} {line}" for sign, side in sides for one in side for line in one.splitlines()]


def _show(changes: list[Data]) -> None:
    if not changes:
        console.say(_SAME)
    for index, (topic, group) in enumerate(_by_topic(changes)):
        console.say("\n" * bool(index) + topic, "bold")
        for change in group:
            sign, colour = _SIGNS[change["kind"]]
            console.say(f"  {sign} {_said(change)}", colour)
            for line in _signed(change):
                console.say(f"      {line}", "dim")


def _markdown(name: str, changes: list[Data]) -> Iterator[str]:
    from freeze_review import markdown

    yield f"## What changes in {markdown.text(name)}"
    if not changes:
        yield _SAME
    for topic, group in _by_topic(changes):
        yield f"### {topic}"
        for change in group:
            yield f"- **{change['kind'].capitalize()}:** {markdown.text(_said(change))}"
            if lines := _signed(change):
                yield indent(markdown.block("\n".join(lines), "diff"), "  ")
