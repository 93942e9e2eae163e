"""One trace, or one stored run, as a list of moments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from freeze.model.fences import code_in
from freeze.model.replies import Unusable
from freeze.text.wording import counted
from freeze.trace import Call, Trace

_CODE = re.compile(r"^ *(`{3,}|~{3,}) *(python|py)\b.*?(^ *\1 *$|\Z)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Deed:
    """A call or a decision. `notes` say who was asked about it, and what became of it."""

    kind: str
    call: Call
    has_result: bool = True
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Moment:
    """An agent's step, or a visit to a node."""

    title: str
    deeds: tuple[Deed, ...] = ()
    node: str | None = None
    said: str = ""
    code: str = ""
    marks: Mapping[int, str] = field(default_factory=dict)
    printed: str = ""
    error: str | None = None
    surprise: str = ""  # why the graph handed the run over


@dataclass(frozen=True)
class Timeline:
    """`folder` has the graph that a stored run began on, if the store still has its copy.

    `sensitive` has the task's marks, if known, and `pseudonyms` those that have been applied.
    """

    kind: str
    id: str
    task: str
    inputs: Mapping[str, Any]
    facts: tuple[str, ...]
    moments: tuple[Moment, ...]
    status: str
    output: Any
    reason: str | None
    sensitive: Sequence[str] | None
    folder: Path | None = None
    pseudonyms: tuple[str, ...] = ()

    @property
    def is_done(self) -> bool:
        return self.status == "done"

    @property
    def reached_the_end(self) -> bool:
        """Of the graph, rather than with the agent."""
        return self.is_done and all(moment.node for moment in self.moments)

    @property
    def route(self) -> list[str]:
        return [moment.node for moment in self.moments if moment.node]

    @property
    def writes(self) -> int:
        deeds = (deed for moment in self.moments for deed in moment.deeds)
        return sum(
            deed.kind == "write" and deed.has_result and deed.call.took_effect for deed in deeds
        )


def code_and_words(reply: str) -> tuple[str, str]:
    try:
        return code_in(reply), _CODE.sub("", reply).strip()
    except Unusable:
        return "", reply.strip()


def of_trace(trace: Trace) -> Timeline:
    effects = {tool.name: tool.effect for tool in trace.tools}
    moments = []
    for number, step in enumerate(trace.steps, 1):
        deeds = [
            Deed("message" if call.is_message else effects.get(call.tool, "read"), call)
            for call in step.calls
        ]
        for one in reversed(step.judgements):
            deeds.insert(one.after, Deed("decision", Call(one.question, one.evidence, one.answer)))
        placed = sorted((d.kind, d.call.place.line) for d in deeds if d.call.place)
        moments.append(
            Moment(
                title=f"Step {number}",
                deeds=tuple(deeds),
                said="\n\n".join(filter(None, (step.plan, code_and_words(step.reply)[1]))),
                code=step.code,
                marks={line: kind for kind, line in placed},
                printed=step.printed + (step.shown or ""),
                error=step.error,
            )
        )
    facts = (counted(trace.model_calls, "model call"), trace.model)
    ending = trace.status, trace.output, trace.error, trace.sensitive
    return Timeline("trace", trace.id, trace.task, trace.inputs, facts, tuple(moments), *ending)
