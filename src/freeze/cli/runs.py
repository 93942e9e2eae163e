"""What the commands that carry runs share: loading the graph, and showing where a run stands."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import typer

from freeze.cli import console
from freeze.cli.exits import exit_code
from freeze.cli.replay import Replay, model_from
from freeze.journal.store import DEFAULT_PATH, Store
from freeze.runtime import Graph, GraphError, Manifest, Run, load
from freeze.runtime.folder import Folder
from freeze.tools.lookup import find_task

_GRAPHS = Path("graphs")


@dataclass
class Setup:
    """A graph's folder, with the options that say how to run it."""

    folder: Path
    task: str | None = None
    model: str | None = None
    replay: Path | None = None
    store: str | None = None

    @cached_property
    def decider(self) -> str | Replay | None:
        return model_from(self.model, self.replay)

    @cached_property
    def graph(self) -> Graph:
        reference = self.task or Manifest.read(self.folder).task_reference
        task = find_task(reference).task if reference else None
        return load(self.folder, tools=task, model=self.decider, store=self.store)

    def finish(self, run: Run, action: Callable[[Graph, Run], Run] = Graph.resume) -> Run:
        """Carry a run as far as it can go, and show where it stands."""
        if isinstance(self.decider, Replay):
            self.decider.cue(run.inputs)
        try:
            run = action(self.graph, run)
        except KeyboardInterrupt:
            console.note(f"\nRun {run.id} was interrupted. Any writes that it made stand.")
            console.note(f"  To go on: {self._command('resume', run, self.model)}")
            raise
        self._show(run)
        return run

    def _show(self, run: Run) -> None:
        outcome = repr(run.output) if run.status == "done" else run.reason
        cost = f" after {console.counted(run.model_calls, 'model call')}" if run.model_calls else ""
        console.say(f"{run.id}  {console.named_values(run.inputs)}  {run.status}{cost}: {outcome}")
        if run.question and run.question.kind != "decision":
            console.say(f"  {run.question.tool}({console.named_values(run.question.arguments)})")
        if run.status == "waiting":
            console.note(f"  To make this call: {self._command('approve', run, self.model)}")
            console.note(f"  To end the run:    {self._command('reject', run, None)}")
        elif run.question and run.question.kind == "decision":
            console.note(f"  To go on: {self._command('resume', run, self.model or 'MODEL')}")
        elif run.status in ("needs_model", "failed"):
            console.note(f"  To try again: {self._command('resume', run, self.model)}")

    def _command(self, name: str, run: Run, model: str | None) -> str:
        folder = None if self.folder.parent == _GRAPHS else self.folder
        flags = {"--graph": folder, "--task": self.task, "--store": self.store, "--model": model}
        words = [word for flag, value in flags.items() if value for word in (flag, value)]
        return console.command(name, run.id, *words)


def summary(run: Run) -> dict[str, Any]:
    fields = ("id", "key", "inputs", "status", "output", "reason", "model_calls")
    asked = run.question
    question = asked and {"kind": asked.kind, "tool": asked.tool, "arguments": asked.arguments}
    return {name: getattr(run, name) for name in fields} | {"question": question}


def carry_on(
    action: Callable[[Graph, Run], Run],
    run_id: str,
    *,
    folder: Path | None,
    task: str | None,
    store: str | None,
    as_json: bool,
    model: str | None = None,
    replay: Path | None = None,
) -> None:
    """Apply `action` to a stored run, show the outcome, and exit with its status."""
    with console.reporting(as_json) as report:
        before = _stored_run(run_id, store)
        setup = Setup(folder or _folder_of(before), task, model, replay, store)
        run = setup.finish(before, action)
        report["runs"] = [summary(run)]
    raise typer.Exit(exit_code([run.status]))


def _stored_run(run_id: str, store: str | None) -> Run:
    location = store or str(DEFAULT_PATH)
    if "://" not in location and not Path(location).expanduser().exists():
        raise GraphError(
            f"There is no store at {location}. Work in the folder where the run began, or give "
            "--store."
        )
    return Store(location).run(run_id)


def _folder_of(run: Run) -> Path:
    for manifest in sorted(_GRAPHS.glob("*/freeze.json")):
        with suppress(GraphError):  # another graph's fault should not hold this run up
            if Folder.read(manifest.parent).version == run.version:
                return manifest.parent
    raise GraphError(
        f"No folder under {_GRAPHS}/ loads as the graph that run {run.id} began on. Name it with "
        "--graph; if it has changed since, restore it first."
    )
