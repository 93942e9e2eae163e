"""`freeze promote`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from freeze.cli import console, options
from freeze.cli.commands.test import run_tests
from freeze.cli.exits import FAILED
from freeze.cli.reviewing import Traces, explored_traces, say, show_check
from freeze.cli.trials import read_traces
from freeze.errors import FreezeError, InputError
from freeze.tools.lookup import FoundTask, find_task


def promote(
    folder: options.Folder,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that it is as it was promoted, as in CI.")
    ] = False,
    traces: Traces = None,
    task: options.OtherTask = None,
    as_json: options.AsJson = False,
) -> None:
    """Put a graph through the gate to production, and record what passed.

    The gate's settings are under [tool.freeze.promote] in pyproject.toml. It calls no tool.
    """
    from freeze.runtime import Manifest

    with console.reporting(as_json) as report:
        if check and traces:
            raise InputError("--check reads no traces. Leave out one of the two.")
        reference = Manifest.read(folder).task_reference
        found = find_task(task or reference or "") if task or reference else None
        report.update(_verify(folder, found) if check else _promote(folder, found, traces))
    raise typer.Exit(0 if report["ok"] else FAILED)


def _verify(folder: Path, found: FoundTask | None) -> dict[str, Any]:
    from freeze.journal.store import IN_MEMORY
    from freeze.runtime import GraphError, load
    from freeze_compiler.promotion.standing import still_promoted

    try:
        promotion = still_promoted(folder)
        if found:
            load(folder, found.task, store=IN_MEMORY, promoted=True)
    except GraphError as refusal:
        console.say(str(refusal), "red")
        return {"ok": False, "reason": str(refusal)}
    console.say(f"{folder} is as it was promoted ({promotion.hash[:12]}).")
    return {"ok": True, "hash": promotion.hash}


def _promote(folder: Path, found: FoundTask | None, sources: list[Path] | None) -> dict[str, Any]:
    from freeze.runtime.folder import Folder
    from freeze.runtime.promotion import FILE, Promotion, file_hashes, hash_of
    from freeze_compiler.promotion.checks import Candidate
    from freeze_compiler.promotion.settings import Settings
    from freeze_compiler.review.reading import read_workflow

    files, settings, code = file_hashes(folder), Settings.of(folder), Folder.read(folder).version
    workflow = read_workflow(folder)
    task, reference = (found.task, found.reference) if found else (None, None)
    traces = read_traces(sources) if sources else explored_traces(reference)
    graph = Candidate(workflow, settings, task, traces, partial(run_tests, quietly=True))
    checks, warnings = [], graph.warnings()
    for check in map(vars, graph.checks()):
        show_check(check)
        checks.append(check)
    for warning in warnings:
        console.say()
        say(f"Warning: {warning}", 0, "yellow")
    report = {"checks": checks, "warnings": warnings}
    if failed := [one["name"] for one in checks if one["status"] == "failed"]:
        console.say(f"\n{folder} was not promoted. It failed: {', '.join(failed)}.", "red")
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
        files=files,
    ).save(folder)
    console.say(f"\nPromoted {folder} ({hash_of(files)[:12]}). Commit {FILE} with it.")
    console.note(f"Next: {console.command('run', folder, '--promoted', '--inputs', 'FILE')}")
    return report | {"ok": True, "hash": hash_of(files)}
