"""Makes a draft of each run's own code: joined, sliced, and with its literals traced back."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import libcst as cst

from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.runs import Run
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.propose.lift.branches import branched
from freeze_compiler.propose.lift.figures import worked_out
from freeze_compiler.propose.lift.holes import Explain, filled
from freeze_compiler.propose.lift.joining import Joined, joined
from freeze_compiler.propose.lift.loops import rolled
from freeze_compiler.propose.lift.slicing import sliced
from freeze_compiler.propose.lift.tracing import Traced, computes

_MOST_RUNS = 8  # each is tried on all the others
_MOST_WAYS = 4

Wholes = Sequence[tuple[Run, Joined, str]]


def drafts(judge: Judge, explain: Explain) -> list[Draft]:
    """One for each different program that the runs have, and those that they make together."""
    wholes = list(_joined(judge))
    traced = [Traced(own, whole, judge) for own, whole in _programs(wholes, judge)]
    if not any(one.trial.is_perfect for one in traced):
        traced += [Traced(own, whole, judge) for own, whole in _loops(wholes, judge)]
        for one in traced:
            one.trial = filled(one.trial, explain)
    general = [one for one in traced if one.trial.repeated and one.is_general()]
    by_code = [one.trial.repeated for one in general if one.acts_by_code]
    kept = [
        one
        for one in general
        if one.acts_by_code or not any(one.trial.repeated <= it for it in by_code)
    ]
    found: dict[str, Draft] = {}
    for one in kept:
        name = f"the code of run {one.run.name}"
        name += ", as a loop" * any(it.name == name for it in found.values())
        if draft := one.drafted(one.way.trial, name):
            found.setdefault(draft.source, draft)
    if not any(one.trial.is_perfect for one in kept):
        found |= {draft.source: draft for draft in _branched(kept, traced, explain)}
    return list(found.values())


def _branched(
    kept: Sequence[Traced], traced: Sequence[Traced], explain: Explain
) -> Iterator[Draft]:
    """Two take the others in, since one may lack what is tested. Any run may lend its ending."""
    ways = [one.way for one in _widest([*kept, *traced])]
    for one in _widest(kept)[:2]:
        trial = branched(one.way, ways, explain)
        name = f"the code of run {one.run.name}, with other runs' branches"
        if trial is not one.way.trial and (draft := one.drafted(trial, name)):
            yield draft
        if trial.is_perfect:
            return


def _widest(traced: Sequence[Traced]) -> list[Traced]:
    """One for each set of runs that is repeated, the largest first."""
    found: dict[frozenset[str], Traced] = {}
    for one in (it for it in traced if it.whole.pauses and it.trial.repeated):
        found.setdefault(frozenset(one.trial.repeated), one)
    return sorted(found.values(), key=lambda one: -len(one.trial.repeated))[:_MOST_WAYS]


def _joined(judge: Judge) -> Iterator[tuple[Run, Joined, str]]:
    """Each run's script, and its slice."""
    for run in judge.evidence.runs:
        with suppress(cst.ParserSyntaxError, RecursionError, SyntaxError):
            whole = joined(run, judge.evidence)
            yield run, whole, sliced(whole.script)


def _programs(wholes: Wholes, judge: Judge) -> Iterator[tuple[Verdict, Joined]]:
    """The runs with the most code worth keeping, each with its script's verdict on it."""
    worthy = (
        it for it in reversed(wholes) if computes(it[1].script.like(it[2])) or worked_out(it[1])
    )
    found = {source: (run, whole) for run, whole, source in worthy}
    kept = sorted(found, key=lambda source: -source.count("\n"))[:_MOST_RUNS]
    for run, whole in (found[source] for source in reversed(found) if source in kept):
        if not (own := judge.verdict(whole.script.module.code, run)).hangs:
            yield own, whole


def _loops(wholes: Wholes, judge: Judge) -> Iterator[tuple[Verdict, Joined]]:
    worthy = [one for one in wholes if one[0].writes[1:] and computes(one[1].script)]
    for run, whole, _ in worthy[:_MOST_RUNS]:
        for script in rolled(whole.script, run, judge):
            yield judge.verdict(script.module.code, run), Joined(script, whole.printed)
