"""`freeze explore --most-telling`: picks rows by what dry runs of the graph come to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from freeze.cli import console
from freeze.cli.graphs.reviewing import explored_traces
from freeze.errors import InputError
from freeze.inputs.jobs import content_of
from freeze.runtime import Graph, load
from freeze.runtime.nodes import LISTENER, within
from freeze.tools.lookup import FoundTask
from freeze_review import explanation, wording
from freeze_review.evidence.support import Support
from freeze_review.reading import read_workflow
from freeze_review.workflow import END, START

if TYPE_CHECKING:
    from freeze.executor import Backend

_PLACE = re.compile(r"\w+\.py:\d+")
_STOP, _OTHER_VALUE = 4.0, 0.6  # against 1 for a way that no run took


@dataclass(frozen=True)
class Lesson:
    """Something that a row would show. `key` is the same for the rows that would show the same."""

    key: object
    why: str
    weight: float = 1.0
    shown: int = 0  # by this many recorded runs


@dataclass(frozen=True)
class Pick:
    inputs: Mapping[str, Any]
    why: str


def most_telling(
    found: FoundTask,
    folder: Path,
    rows: Sequence[Mapping[str, Any]],
    number: int,
    executor: "Backend",
) -> list[Pick]:
    """A row that was explored already is passed over, since its writes would be made again."""
    if not folder.is_dir():
        raise InputError(
            f"--most-telling needs a graph, and there is none at {folder}. Explore a few inputs "
            "and compile them, or name its folder with --graph."
        )
    support = explanation.supported(read_workflow(folder))
    known = [one.inputs for one in explored_traces(found.reference) if one.status == "done"]
    explored = {content_of(dict(it)) for it in (*known, *(run.inputs for run in support.runs))}
    fresh = {key: row for row in rows if (key := content_of(dict(row))) not in explored}
    if not fresh:
        raise InputError("Each of these rows has been explored already. Give others.")
    console.note(
        f"Trying {console.counted(len(fresh), 'new row')} on {folder}. It makes their reads, but "
        "no write and no model call."
    )
    with (
        load(folder, found.task, dry_run=True, hand_off=False, executor=executor) as graph,
        console.tracked(list(fresh.values()), "Trying") as each,
    ):
        tried = [(row, list(_lessons(graph, support, row))) for row in each]
    return list(_picked(tried, number))


def _picked(tried: list[tuple[Mapping[str, Any], list[Lesson]]], number: int) -> Iterator[Pick]:
    """Each pick makes its lessons worth less, so that the next goes elsewhere."""
    picked: Counter[object] = Counter()
    rows = Counter(one.key for _, lessons in tried for one in lessons)

    def worth(one: Lesson) -> float:
        return one.weight / (1 + one.shown + picked[one.key]) ** 3

    def merit(place: int) -> tuple[float, int]:
        lessons = tried[place][1]
        return max(map(worth, lessons)), rows[max(lessons, key=worth).key]

    for _ in range(min(number, len(tried))):
        inputs, lessons = tried.pop(max(range(len(tried)), key=merit))
        best = max(lessons, key=worth)
        others = rows[best.key] - 1
        alike = f" The same goes for {console.counted(others, 'other row')}." * bool(others)
        yield Pick(inputs, best.why + alike)
        picked.update(one.key for one in lessons)


def _lessons(graph: Graph, support: Support, inputs: Mapping[str, Any]) -> Iterator[Lesson]:
    route = [START]
    try:
        with within(LISTENER, lambda node, *_: route.append(node)):
            run = graph.run(inputs)
    except InputError as refusal:
        yield Lesson("inputs", f"The graph refuses it. {refusal}", _STOP)
        return
    reason = f"{(run.reason or '').rstrip('.')}."
    if run.surprise:
        place = _PLACE.search(reason)
        yield Lesson(place[0] if place else reason.partition(",")[0], reason, _STOP)
        yield Lesson(reason, reason, _OTHER_VALUE)
    elif run.question and run.question.kind == "decision":
        why = f'It comes to the decision "{run.question.text}", past which nothing was tried.'
        yield Lesson(run.question.text, why, shown=len(support.runs))
    elif run.status != "done":
        yield Lesson(run.status, f"Its dry run tells nothing. {reason}", 0)
    else:
        route.append(END)
        yield _writing(support, {call.tool for call in graph.writes(run)})
    for way in pairwise(route):
        runs = sum(way in one.route for one in support.runs)
        source, target = map(wording.step, way)
        if runs < len(support.runs):
            yield Lesson(way, f"It goes from {source} to {target}, {_as(runs)}.", shown=runs)


def _writing(support: Support, tools: Iterable[str]) -> Lesson:
    names = sorted(tools)
    runs = sum(sorted(support.writes_of(one)) == names for one in support.runs)
    does = f"calls {wording.listed(names)}" if names else "writes nothing"
    return Lesson(tuple(names), f"It {does}, {_as(runs)}.", shown=runs)


def _as(runs: int) -> str:
    return f"as {console.counted(runs, 'recorded run')} did" if runs else "as no recorded run did"
