"""Asks a model for drafts, and keeps them beside the traces."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import freeze
from freeze.cli import console
from freeze.cli.graphs.trials import read_traces
from freeze.errors import FreezeError
from freeze.tools import Task
from freeze.tools.lookup import FoundTask
from freeze.trace import Trace

if TYPE_CHECKING:
    from freeze.cli.options.replay import Replay
    from freeze.executor import Backend
    from freeze.model import Model
    from freeze_compiler.propose.model import ModelDrafts


def after_exploring(
    found: FoundTask, model: "str | Replay", executor: "Backend"
) -> dict[str, Any] | None:
    """What --json says of it. The traces are saved by now, so what goes wrong costs only a note."""
    writer = model if isinstance(model, str) else model.drafter()
    if writer is None:
        return None
    try:
        every = read_traces([found.traces])
        current = (one for one in every if one.task == found.task.template)
        traces = [replace(one, sensitive=found.task.sensitive) for one in current]
        earlier = freeze.ModelDrafts.load(found.traces)
        return summary(write(found.task, traces, writer, found.traces, earlier, executor))
    except FreezeError as error:
        console.note(f"Note: No drafts were written. {error}")
        return None


def write(
    task: Task,
    traces: Sequence[Trace],
    model: "str | Model",
    folder: Path | None,
    earlier: "ModelDrafts | None" = None,
    executor: "Backend | None" = None,
) -> "ModelDrafts":
    """If none is of use, those in the folder stay."""
    with console.working("Asking the model for drafts"):
        drafted = freeze.draft(
            traces, model, earlier=earlier, budget=task.budget, tools=task.tools, executor=executor
        )
    console.say(drafted.spent)
    if drafted.written and folder:
        count = console.counted(len(drafted.written), "draft")
        console.say(f"Saved {count} in {drafted.save(folder)}.")
    for note in drafted.notes:
        console.note(f"Note: {note}")
    return drafted


def stored(folders: Sequence[Path]) -> "ModelDrafts":
    written = (one for folder in folders for one in freeze.ModelDrafts.load(folder).written)
    return freeze.ModelDrafts(tuple(written))


def summary(drafted: "ModelDrafts") -> dict[str, Any]:
    used = {name: getattr(drafted, name) for name in ("model_calls", "tokens", "cost", "notes")}
    return {"drafts": len(drafted.written)} | used
