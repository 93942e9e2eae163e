"""evidence/: a run's route through the nodes, and the agent's code. Review reads it."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from freeze.web import showing
from freeze_compiler.choose.program import Mask
from freeze_compiler.judge.attempts import Asked, Made
from freeze_compiler.judge.folders import Played
from freeze_review import wording
from freeze_review.reading.runs import FORMAT, VERSION

_LONGEST_VALUE = 240  # characters


def evidence_source(played: Played, mask: Mask | None) -> str:
    """A file a run, so that one more trace adds a file and changes no other."""
    steps = (
        {"step": number, "failed": bool(step.error), "code": re.split(r"\r\n|\r|\n", step.code)}
        for number, step in enumerate(played.verdict.run.trace.steps, 1)
        if step.code and (step.calls or not step.error)
    )
    route = _route(played)
    if mask and any(one.call.tool == "files.read" for one in played.verdict.attempt.made):
        route = (visit | {"sets": {}} for visit in route)  # a file has no pseudonyms
    lists = {"route": route, "agent": steps}
    members = [f'"format": "{FORMAT}"', f'"version": {VERSION}'] + [
        f'"{name}": [' + ",".join(f"\n    {json.dumps(one)}" for one in items) + "\n  ]"
        for name, items in lists.items()
    ]
    return "{\n  " + ",\n  ".join(members) + "\n}\n"


def _route(played: Played) -> Iterator[dict[str, Any]]:
    run = played.verdict.run
    tools = {event.tool for event in run.events}
    calls = [
        (call, number)
        for number, step in enumerate(run.trace.steps, 1)
        for call in step.calls
        if call.tool in tools
    ]

    def place(made: Made) -> list[int] | None:
        """The step, with its first and last line. An inferred result stands for a wider search."""
        wider = (pair for pair in calls if pair[0].tool == made.call.tool)
        own = calls[made.place :] if made.place is not None else []
        call, step = next(chain(own, wider), (made.call, 0))
        return [step, call.place.line, call.place.end_line] if call.place else None

    for visit in played.visits:
        made = [one for one in visit.events if isinstance(one, Made)]
        decided = (one.answer.values() for one in visit.events if isinstance(one, Asked))
        recorded = set(map(_brief, chain((one.call.result for one in made), *decided)))
        sets = {name: _brief(value) for name, value in visit.sets.items()}
        yield {
            "node": visit.node,
            "calls": list(map(place, made)),
            "answers": len(visit.events) - len(made),
            "sets": {name: text for name, text in sets.items() if text not in recorded},
        }


def _brief(value: Any) -> str:
    return wording.brief(showing.on_one_line(value), _LONGEST_VALUE)
