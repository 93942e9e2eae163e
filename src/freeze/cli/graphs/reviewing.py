"""What `explain`, `review` and `promote` share."""

import shutil
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from freeze.cli import console
from freeze.cli.graphs.trials import read_traces, trace_files
from freeze.errors import ExecutorError, TraceError
from freeze.tools.lookup import TRACES, folder_name
from freeze.trace import Trace

if TYPE_CHECKING:
    from freeze_review.promotion.verdicts import Verdict
    from freeze_review.workflow import Workflow

Traces = Annotated[
    list[Path] | None,
    typer.Option(
        "--traces", metavar="PATH", help="A trace or a folder of them, if not those explored."
    ),
]
_PATIENCE = 15  # seconds of leave-one-out that nobody asked for
_STYLES = {"failed": "red", "skipped": "yellow", "pending": "dim"}


def explored_traces(reference: str | None) -> list[Trace]:
    """Those of the task in this working folder, found without importing it."""
    home = TRACES / folder_name(reference or "")
    return read_traces([home]) if reference and trace_files(home) else []


def left_out_in_turn(workflow: "Workflow", paths: list[Path] | None) -> list["Verdict"] | None:
    """None if no traces were named, and the graph's own are not at hand."""
    if workflow.manifest.author:  # a draft is the same whichever run is left out
        return None
    traces = read_traces(paths or [])
    if not paths:
        try:
            traces = explored_traces(workflow.manifest.task_reference)
        except TraceError as error:
            console.note(f"Note: leave-one-out was passed over. {error}")
    if (missing := workflow.missing_traces(traces)) and paths:
        raise TraceError(
            f"{workflow.folder} was compiled from trace {missing[0]}, which --traces does not "
            "lead to. Name the folder that holds its traces."
        )
    if missing or not (own := workflow.own_traces(traces)):
        return None
    from freeze_compiler.trial import leave_one_out

    try:
        with console.working(f"Leaving out each of {console.counted(len(own), 'trace')} in turn"):
            return leave_one_out(own, patience=None if paths else _PATIENCE)
    except ExecutorError as error:
        if paths:
            raise
        console.note(f"Note: leave-one-out was passed over. {error}")
        return None


def say(text: str, depth: int = 1, style: str = "") -> None:
    _wrap(text, "  " * depth, "  " * (depth + bool(depth)), style)


def show_check(check: Mapping[str, Any], depth: int = 0) -> None:
    head = f"{'  ' * depth}{check['status']:<8} {check['name']:<10} "
    below = " " * len(head)
    _wrap(check["found"], head, below, _STYLES.get(check["status"], ""))
    for line in filter(None, [*check["details"], check["fix"]]):
        _wrap(line, below, below, "")


def _wrap(text: str, first: str, later: str, style: str) -> None:
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 40), 120)
    wrapper = textwrap.TextWrapper(width, first, later)
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    console.say(wrapper.fill(text), style)
