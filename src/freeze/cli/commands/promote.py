"""`freeze promote`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.commands.test import run_tests
from freeze.cli.exits import FAILED
from freeze.cli.graphs.reviewing import Traces, explored_traces, say, show_check
from freeze.cli.graphs.trials import read_traces
from freeze.cli.options import executors
from freeze.errors import FreezeError, InputError
from freeze.tools.lookup import FoundTask, find_task


@executors.for_graphs
def promote(
    folder: options.Folder,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that it is as it was promoted, as in CI.")
    ] = False,
    traces: Traces = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The model that will decide, to measure it."),
    ] = None,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """Check that a graph is fit for production, and record what passed.

    Its settings are under [tool.freeze.promote] in pyproject.toml. It calls no tool.
    """
    with console.reporting(as_json) as report:
        if check and traces:
            raise InputError("--check reads no traces. Leave out one of the two.")
        if check and model is not None:
            raise InputError("--check asks no model. Leave out one of the two.")
        report.update(_verify(folder, task) if check else _promote(folder, task, traces, model))
    raise typer.Exit(0 if report["ok"] else FAILED)


def _task_of(folder: Path, given: str | None) -> FoundTask | None:
    from freeze.runtime import Manifest

    reference = given or Manifest.read(folder).task_reference
    return find_task(reference) if reference else None


def _verify(folder: Path, other_task: str | None) -> dict[str, Any]:
    from freeze.journal.store import IN_MEMORY
    from freeze.runtime import GraphError, Manifest, load
    from freeze_review.promotion.standing import still_promoted

    Manifest.read(folder)  # a wrong path is an error, and no verdict
    try:
        promotion = still_promoted(folder)  # before freeze.json may name a module to import
        if found := _task_of(folder, other_task):
            load(folder, found.task, store=IN_MEMORY, promoted=True)
    except GraphError as refusal:
        console.say(str(refusal), "red")
        return {"ok": False, "reason": str(refusal)}
    console.say(f"{folder} is as it was promoted ({promotion.hash[:12]}).")
    return {"ok": True, "hash": promotion.hash}


def _promote(
    folder: Path, other_task: str | None, sources: list[Path] | None, model: str | None
) -> dict[str, Any]:
    from freeze.model import resolve_model
    from freeze.runtime.folder import Folder
    from freeze.runtime.folder.promotion import (
        FILE,
        NotPromoted,
        Promotion,
        approvals_of,
        file_hashes,
        hash_of,
    )
    from freeze_compiler.trial import against_traces, leave_one_out
    from freeze_review import explanation
    from freeze_review.explanation import risks
    from freeze_review.promotion.checks import Candidate
    from freeze_review.promotion.settings import Settings
    from freeze_review.reading import read_workflow

    found = _task_of(folder, other_task)
    files, settings, code = file_hashes(folder), Settings.of(folder), Folder.read(folder).version
    workflow = read_workflow(folder)
    task, reference = (found.task, found.reference) if found else (None, None)
    traces = read_traces(sources) if sources else explored_traces(reference)
    tests = partial(run_tests, quietly=True)
    decider = None if model is None else resolve_model(model)
    graph = Candidate(
        workflow, settings, task, traces, tests, leave_one_out, against_traces, decider
    )
    checks, warnings = [], risks.warnings(explanation.supported(workflow), settings)
    for check in map(vars, graph.checks()):
        show_check(check)
        checks.append(check)
    for warning in warnings:
        console.say()
        say(f"Warning: {warning}", 0, "yellow")
    report = {"checks": checks, "warnings": warnings}
    if failed := [one["name"] for one in checks if one["status"] == "failed"]:
        console.say(f"\n{folder} was not promoted. It failed: {', '.join(failed)}.", "red")
        with suppress(NotPromoted):
            Promotion.verified(folder)
            console.note(f"Its earlier promotion still stands. To end it, delete {folder / FILE}.")
        return report | {"ok": False}
    if file_hashes(folder) != files:
        raise FreezeError(f"A file in {folder} changed while it was checked. Promote it again.")
    Promotion(
        hash=hash_of(files),
        code=code,
        settings=settings.model_dump(),
        checks={one["name"]: one["found"] for one in checks},
        leave_one_out={one.trace: one.outcome for one in graph.left_out_in_turn},
        protections={name: list(tool.protections) for name, tool in workflow.tools.items()},
        approvals=approvals_of(task) if task else {},
        files=files,
    ).save(folder)
    console.say(f"\nPromoted {folder} ({hash_of(files)[:12]}). Commit {FILE} with it.")
    console.note(f"Next: {console.command('run', folder, '--promoted', '--inputs', 'FILE')}")
    return report | {"ok": True, "hash": hash_of(files)}
