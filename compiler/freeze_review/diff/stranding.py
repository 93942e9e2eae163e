"""Which unfinished runs could not go on once a new graph's tools are the live ones.

A run finishes on its own copy of the code, so no change of code strands it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from freeze.journal.records import FINAL, Run, Status
from freeze.journal.store import Store
from freeze.runtime import GraphError, Manifest
from freeze.runtime.folder import versions
from freeze.tools import ToolSpec, signatures
from freeze_review import wording
from freeze_review.workflow import Workflow


@dataclass(frozen=True)
class Stranded:
    """It is not `certain` if the new graph only stops using a tool, which the task may keep."""

    run: str
    key: str | None
    status: Status
    certain: bool
    reason: str


def unfinished(store: Store, *sides: Workflow) -> list[Run]:
    """The runs of these graphs, known by a folder's name or by the task."""
    runs = store.runs.find([status for status in get_args(Status) if status not in FINAL])
    tasks, ours = {side.manifest.task for side in sides}, set()
    for run in {run.version: run for run in runs}.values():
        with suppress(GraphError):
            if Manifest.read(versions.home_of(run, store)).task in tasks:
                ours.add(run.version)
    return [run for run in runs if run.version in ours or run.graph == sides[-1].name]


def stranded(store: Store, runs: list[Run], new: Workflow) -> Iterator[Stranded]:
    now = {spec.name: spec for spec in new.manifest.tools}
    for run in runs:
        then = [ToolSpec(**one) for one in store.runs.terms(run.id).tools]
        changes = [how for old in then if old.name in now for how in _changes(old, now[old.name])]
        if changes:
            yield Stranded(run.id, run.key, run.status, True, "; ".join(changes))
        elif unused := [old.name for old in then if old.name not in now]:
            reason = f"only if the task also loses {wording.listed(unused, 'or')}"
            yield Stranded(run.id, run.key, run.status, False, reason)


def _changes(old: ToolSpec, new: ToolSpec) -> Iterator[str]:
    yield from signatures.changes(old, new)
    if (keyed := "key" in new.protections) != ("key" in old.protections):
        yield f"{old.name} {'now' if keyed else 'no longer'} takes an idempotency_key"
