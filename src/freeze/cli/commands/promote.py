"""`freeze promote`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from freeze.cli import console, options
from freeze.cli.commands.test import run_tests
from freeze.cli.exits import FAILED
from freeze.cli.trials import read_traces, trace_files
from freeze.errors import FreezeError, InputError
from freeze.tools.lookup import FoundTask, find_task

if TYPE_CHECKING:
    from freeze_compiler.promotion.checks import Candidate


def promote(
    folder: options.Folder,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that it is as it was promoted, as in CI.")
    ] = False,
    traces: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A trace or a folder of them, if not those explored."),
    ] = None,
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
    from freeze.runtime.promotion import NotPromoted, Promotion
    from freeze_compiler.promotion.settings import Settings

    try:
        promotion = Promotion.verified(folder)
        if found:
            load(folder, found.task, store=IN_MEMORY, promoted=True)
        if promotion.settings != Settings.of(folder).model_dump():
            raise NotPromoted(f"{folder} was promoted under other settings. Promote it again.")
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
    usual = [found.traces] if found and trace_files(found.traces) else []
    traces = read_traces(sources or usual)
    graph = Candidate(
        read_workflow(folder),
        settings,
        found.task if found else None,
        traces,
        partial(run_tests, quietly=True),
    )
    checks, warnings = list(_checks(graph)), list(graph.warnings())
    for warning in warnings:
        console.say(f"Warning: {warning}", "yellow")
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
        protections=graph.protections,
        files=files,
    ).save(folder)
    console.say(f"\nPromoted {folder} ({hash_of(files)[:12]}). Commit {FILE} with it.")
    console.note(f"Next: {console.command('run', folder, '--promoted')}")
    return report | {"ok": True, "hash": hash_of(files)}


def _checks(graph: "Candidate") -> Iterator[dict[str, Any]]:
    from freeze_compiler.promotion.checks import Outcome
    from freeze_compiler.promotion.settings import CheckName

    for name in get_args(CheckName):
        if name in graph.settings.skip:
            status, outcome = "skipped", Outcome("The settings skip it.")
        else:
            outcome = getattr(graph, name)()
            status = "failed" if outcome.fix else "passed"
        style = {"failed": "red", "skipped": "yellow"}.get(status, "")
        console.say(f"{status:<8} {name:<10} {outcome.found}", style)
        for line in filter(None, [*outcome.details, outcome.fix]):
            console.say(f"{'':<20}{line}")
        yield {"name": name, "status": status, **vars(outcome)}
