"""`freeze status`, `freeze pin` and `freeze rollback`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console, options
from freeze.errors import InputError

if TYPE_CHECKING:
    from freeze.learning import Status
    from freeze.learning.memory import Memory


def status(
    task: options.TaskFile,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the cost of a run, as .svg.")
    ] = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Show how far a task has been learned, and what that has saved."""
    from freeze.cli.running.learning import memory_of

    with console.reporting(as_json) as report:
        if plot and plot.suffix.lower() != ".svg":
            raise InputError(f"The plot is SVG. Name it {plot.with_suffix('.svg')}.")
        found = _told(memory_of(task, store), report)
        if plot:
            plot.write_text(found.plot(), "utf-8")


def pin(
    task: options.TaskFile,
    version: Annotated[int | None, typer.Argument(metavar="[VERSION]", help="Its number.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Let successors take over again.")] = False,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Have one version of a learned task serve, and no successor take its place."""
    from freeze.cli.running.learning import memory_of
    from freeze.learning import steering

    with console.reporting(as_json) as report:
        if off == (version is not None):
            raise InputError("Give a version's number, as `freeze status` shows it, or else --off.")
        steering.pin(memory := memory_of(task, store), version)
        _told(memory, report)


def rollback(
    task: options.TaskFile, store: options.Store = None, as_json: options.AsJson = False
) -> None:
    """Withdraw a learned task's trusted version. The one before it serves, or else the agent."""
    from freeze.cli.running.learning import memory_of
    from freeze.learning import steering

    with console.reporting(as_json) as report:
        steering.roll_back(memory := memory_of(task, store))
        _told(memory, report)


def _told(memory: "Memory", report: dict[str, Any]) -> "Status":
    from freeze.cli.running.learning import show
    from freeze.learning import Status

    show(found := Status.of(memory))
    report.update(found.as_data())
    return found
