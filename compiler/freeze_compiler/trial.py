"""Tries a graph on traces that it may not have been compiled from. No tool or model is called."""

import os
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from freeze.errors import CompileError, TraceError
from freeze.executor import Backend
from freeze.executor.choice import chosen
from freeze.runtime.folder import Folder
from freeze.trace import Trace, spell_call
from freeze.trace.likeness import same
from freeze_compiler.evidence.runs import Run, gather
from freeze_compiler.judge import folders, verdicts
from freeze_compiler.judge.attempts import Attempt
from freeze_compiler.judge.verdicts import Judge
from freeze_compiler.pipeline import find_program
from freeze_review.promotion.verdicts import Outcome, Verdict

__all__ = ["Verdict", "against_traces", "leave_one_out"]

_OUTCOMES: dict[verdicts.Outcome, Outcome] = {
    "repeats": "agrees",
    "stops": "defers",
    "differs": "differs",
    "unknown": "unknown",
}


def against_traces(
    folder: str | os.PathLike[str], traces: Iterable[Trace], *, executor: Backend | None = None
) -> list[Verdict]:
    """Run the folder's own code, edits included, on each trace. In order of the traces' ids."""
    compiled, traces = Folder.read(Path(folder)), list(traces)
    if others := [trace for trace in traces if trace.task != compiled.manifest.task]:
        raise TraceError(
            f"Trace {others[0].id} is of another task than {folder}, or of another wording of it: "
            f"{others[0].task!r}. Give only this task's traces."
        )
    if all(trace.flaw for trace in traces):
        return _with_unfinished([], traces)
    evidence = gather(traces)
    tools = {spec.name: spec for spec in compiled.manifest.tools} | dict(evidence.tools)
    with Judge(replace(evidence, tools=tools), executor or chosen()) as judge:
        found = [_told(folders.play(compiled, judge, run).verdict) for run in evidence.runs]
    found += [
        Verdict(one.id, "unknown", f"The run is not used: {why}.")
        for one in traces
        if one.status == "done" and (why := evidence.unfinished.get(one.id))
    ]
    return _with_unfinished(found, traces)


def leave_one_out(
    traces: Iterable[Trace], *, patience: float | None = None, executor: Backend | None = None
) -> list[Verdict]:
    """Try each trace on the program that the others compile to. It costs a search for each.

    After `patience` seconds no further search is begun, and the runs that remain get no verdict.
    """
    traces, began = list(traces), time.monotonic()
    if not traces:
        return []
    with Judge(gather(traces), executor or chosen()) as judge:
        found = [
            _left_out(run, judge)
            for run in judge.evidence.runs
            if patience is None or time.monotonic() < began + patience
        ]
    return _with_unfinished(found, traces)


def _left_out(run: Run, judge: Judge) -> Verdict:
    others = [other.trace for other in judge.evidence.runs if other is not run]
    if not others:
        return Verdict(run.name, "unknown", "There is no other run to compile from.")
    try:
        draft = find_program(judge.on(gather(others))).draft
    except CompileError as refusal:
        return Verdict(run.name, "defers", f"The other runs do not compile: {refusal}")
    return _told(judge.verdict(draft.source, run))


def _with_unfinished(found: list[Verdict], traces: list[Trace]) -> list[Verdict]:
    unfinished = {
        Verdict(trace.id, "unknown", f"The run did not finish: its status is {trace.status}.")
        for trace in traces
        if trace.status != "done"
    }
    return sorted([*found, *unfinished], key=lambda verdict: verdict.trace)


def _told(verdict: verdicts.Verdict) -> Verdict:
    name, reason = verdict.run.name, verdict.reason.removesuffix(".")
    if verdict.outcome == "differs" and (lack := _no_option(verdict.attempt)):
        return Verdict(name, "defers", f'{lack}, so the model must say "none of these".')
    if verdict.outcome == "repeats" and verdict.attempt.asked:
        reason += ", if the model decides as the agent did"
    return Verdict(name, _OUTCOMES[verdict.outcome], f"{reason[0].upper()}{reason[1:]}.")


def _no_option(attempt: Attempt) -> str | None:
    """What is lacking, if each stray write is only that of an answer which had to be chosen."""
    blanks = [blank for one in attempt.asked for blank in one.blanks]
    ways = [way for blank in blanks for way in blank.options or ()]
    answers = [value for one in attempt.asked for value in one.answer.values()]
    near = {id(stray): (wanted, names) for stray, wanted, names in attempt.near_misses()}
    for stray in attempt.strays:
        if id(stray) not in near:
            return "The run went a new way" if stray.call.tool in ways else None
        for name in set(near[id(stray)][1]) - {blank.name for blank in blanks}:
            if not any(same(stray.call.arguments.get(name), one) for one in answers):
                return None
    calls = (spell_call(wanted.tool, wanted.arguments) for wanted, _ in near.values())
    return next((f"No option gives {call}" for call in calls), None)
