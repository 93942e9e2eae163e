"""The recorded runs, node by node, from a folder's recordings/ and evidence/."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from freeze.runtime.folder.manifest import RESTORE, GraphError
from freeze.testing import Call, Decided, Recording
from freeze_review.workflow import END, START, Workflow

FORMAT, VERSION = "freeze-evidence", 1


class Place(NamedTuple):
    """Lines of one of the agent's steps. All count from 1."""

    step: int
    first: int
    last: int


@dataclass(frozen=True)
class Visit:
    """What one run did at one node. `sets` has the values that it worked out, as text."""

    calls: tuple[Call, ...]
    places: tuple[Place, ...]
    answers: tuple[Decided, ...]
    sets: Mapping[str, str]


@dataclass(frozen=True)
class RecordedRun:
    """`visits` are in order, by node. `code` is the agent's, by step; some steps `failed`."""

    id: str
    inputs: Mapping[str, Any]
    output: Any
    visits: Mapping[str, Visit]
    code: Mapping[int, str]
    failed: frozenset[int]
    recording: Recording

    @property
    def route(self) -> list[tuple[str, str]]:
        return list(pairwise((START, *self.visits, END)))


def read_runs(workflow: Workflow) -> Iterator[RecordedRun]:
    """A folder that was written without evidence has none."""
    for trace in workflow.manifest.traces:
        if (name := f"evidence/{trace.id}.json") in workflow.manifest.files:
            if not trace.id.isalnum():
                raise GraphError(f"{workflow.folder / 'freeze.json'} has a damaged id. {RESTORE}")
            recording = workflow.folder / "recordings" / f"{trace.id}.json"
            yield _read(trace.id, workflow.folder / name, Recording.read(recording))


def _read(name: str, path: Path, recording: Recording) -> RecordedRun:
    try:
        data = json.loads(path.read_bytes())
        if (data["format"], data["version"]) != (FORMAT, VERSION):
            raise GraphError(f"{path} has a newer or unknown format. Upgrade freeze.")
        calls, answers = iter(recording.calls), iter(recording.answers)
        visits = {
            str(one["node"]): Visit(
                tuple(islice(calls, len(one["calls"]))),
                tuple(Place(*map(int, place)) for place in one["calls"] if place),
                tuple(islice(answers, int(one["answers"]))),
                {field: str(value) for field, value in one["sets"].items()},
            )
            for one in data["route"]
        }
        code = {int(one["step"]): "\n".join(one["code"]) for one in data["agent"]}
        failed = frozenset(int(one["step"]) for one in data["agent"] if one["failed"])
        counted = sum(len(one["calls"]) for one in data["route"])
    except FileNotFoundError:
        raise GraphError(f"{path} is missing. {RESTORE}") from None
    except (AttributeError, KeyError, OSError, RecursionError, TypeError, ValueError) as error:
        raise GraphError(
            f"{path} is damaged ({type(error).__name__}: {error}). {RESTORE}"
        ) from None
    if counted != len(recording.calls) or not _is_sound(recording):
        raise GraphError(
            f"{path} does not fit recordings/{path.name}. Restore both, or compile again."
        )
    return RecordedRun(name, recording.inputs, recording.output, visits, code, failed, recording)


def _is_sound(recording: Recording) -> bool:
    by_name = (
        recording.inputs,
        *(call.arguments for call in recording.calls),
        *(one.answer for one in recording.answers),
    )
    return all(isinstance(one, dict) for one in by_name)
