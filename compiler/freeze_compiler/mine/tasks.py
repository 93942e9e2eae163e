"""The tasks in a log: each group of runs, with a template, tools and a name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

from freeze.adapters.logs import templates
from freeze.adapters.logs.conversion import inputs_of, template_for, to_trace
from freeze.adapters.logs.runs import LogError, LoggedRun
from freeze.tools import Task, ask_user
from freeze.tools.foreign.described import python_name
from freeze.tools.task import pieces, slots
from freeze.trace import Trace
from freeze_compiler.mine.grouping import FEWEST, grouped
from freeze_compiler.mine.naming import names_for
from freeze_compiler.mine.source import source_of
from freeze_compiler.mine.toolbox import LoggedTool

_SAMPLE = 40  # requests that a template is inferred from
_CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True, eq=False)
class MinedTask:
    """`key` is the name that it has with no model, by which the user chooses it.

    `lookalikes` are the other tasks of its template, which only their calls tell from it.
    """

    key: str
    name: str
    template: str
    runs: Sequence[LoggedRun]
    tools: Sequence[LoggedTool]
    lookalikes: Sequence["MinedTask"] = ()

    @cached_property
    def good(self) -> list[LoggedRun]:
        return [it for it in self.runs if it.succeeded or (it.succeeded is None and not it.lack())]

    @property
    def wording(self) -> str:
        """The template, without a policy that all its runs share."""
        return self.template.removeprefix(templates.fixed(self.runs[0].system) + "\n\n")

    @property
    def source(self) -> str:
        asks = any(call.tool == ask_user.name for run in self.runs for call in run.calls)
        return source_of(self.template, self.tools, asks=asks)

    @cached_property
    def task(self) -> Task:
        """From its file's own text, so that what is tried is what would be saved."""
        defined: dict[str, Any] = {"__name__": "mined"}
        exec(compile(self.source, "<a mined task>", "exec"), defined)
        found: Task = defined["task"]
        return found

    def traces(self, runs: Iterable[LoggedRun], *, answered: bool) -> tuple[list[Trace], list[str]]:
        """Those of the runs that can be used, and why each other cannot."""
        made, faults = [], []
        for run in runs:
            try:
                made.append(to_trace(run, self.task, answered=answered))
            except LogError as error:
                faults.append(f"{run.where} {error}")
        return made, faults

    def renamed(self, name: str, new: Mapping[str, str]) -> "MinedTask":
        texts, names = pieces(self.template)
        template = templates.assembled(texts, [new.get(it, it) for it in names])
        return replace(self, name=name, template=template)


@dataclass(frozen=True)
class Cost:
    """`tokens` are estimated where a log does not count them. `dollars` is 0 if it does not say."""

    model_calls: int
    tokens: int
    dollars: float
    is_estimate: bool

    @classmethod
    def of(cls, runs: Sequence[LoggedRun]) -> "Cost":
        return cls(
            sum(len(run.turns) for run in runs),
            sum(run.tokens or _estimated_tokens(run) for run in runs),
            sum(run.cost for run in runs),
            not all(run.tokens for run in runs),
        )


def tasks_in(runs: Sequence[LoggedRun], tools: Mapping[str, LoggedTool]) -> list[MinedTask]:
    """The most promising first: that whose good runs cost most."""
    found = []
    for group, template in (it for each in grouped(runs, tools) for it in _with_templates(each)):
        called = {python_name(call.tool) for run in group for call in run.calls}
        task = MinedTask("", "", template, group, [tools[it] for it in tools if it in called])
        taken = {*called, "final_answer", "decide"}
        found.append(
            task.renamed("", {it: f"{it}_value" for it in {*slots(task.template)} & taken})
        )
    names = names_for([(it.wording, it.runs) for it in found], tools)
    found = [replace(it, key=name, name=name) for it, name in zip(found, names, strict=True)]
    found = [
        replace(
            it,
            lookalikes=[each for each in found if each.template == it.template and each is not it],
        )
        for it in found
    ]
    return sorted(found, key=lambda it: -Cost.of(it.good).tokens)


def _with_templates(runs: list[LoggedRun]) -> list[tuple[list[LoggedRun], str]]:
    """Slots that only vary in step, between two settings, are the fixed words of two tasks."""
    template = _template(runs)
    given = [_inputs(run, template) for run in runs]
    twofold = [it for it in slots(template) if len({each.get(it) for each in given}) == 2]
    for one, other in combinations(twofold, 2):
        sides: dict[object, list[LoggedRun]] = {}
        for run, inputs in zip(runs, given, strict=True):
            sides.setdefault((inputs.get(one), inputs.get(other)), []).append(run)
        varied = [len({run.request for run in side}) >= FEWEST for side in sides.values()]
        if varied == [True, True]:
            return [(side, _template(side)) for side in sides.values()]
    return [(runs, template)]


def _template(runs: Sequence[LoggedRun]) -> str:
    """A slot that is nearly always the same may show only in requests outside the sample."""
    distinct = [*{(run.system, run.request): run for run in runs}.values()]
    sample = distinct[:: 1 + len(distinct) // _SAMPLE]
    template = template_for(sample, or_whole=True)
    if len(sample) < len(distinct) and (
        odd := [it for it in distinct if not _inputs(it, template)]
    ):
        return template_for([*sample, *odd[:: 1 + 4 * len(odd) // _SAMPLE]], or_whole=True)
    return template


def _inputs(run: LoggedRun, template: str) -> dict[str, str]:
    """There are none if the request does not fit."""
    try:
        return inputs_of(run, template)
    except LogError:
        return {}


def _estimated_tokens(run: LoggedRun) -> int:
    """Each call of the model is sent all that came before."""
    so_far, total = len(run.system) + len(run.request), 0
    for turn in run.turns:
        asked = (f"{it.tool}{it.arguments}" for it in turn.calls if not it.is_question)
        so_far += len(turn.text) + sum(map(len, asked))
        total += so_far
        so_far += sum(len(str(it.result)) for it in turn.calls)
    return total // _CHARACTERS_A_TOKEN
