"""Fences a draft in where its evidence ends. Each kind of invariant has a file here.

A kind takes the `Survey` of a draft, and yields the guards to add. None needs to know words.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import libcst as cst

import freeze.guards
from freeze_compiler.choose.doubts import Doubt
from freeze_compiler.choose.entries import Entry
from freeze_compiler.drafts.changes import Change, Swap, changed
from freeze_compiler.drafts.script import Script
from freeze_compiler.drafts.syntax import find
from freeze_compiler.fence import (
    amounts,
    constants,
    doubts,
    empties,
    endings,
    habits,
    labels,
    numbers,
    orders,
    outliers,
    pages,
    pairs,
    picks,
    queries,
    replies,
    texts,
)
from freeze_compiler.fence.survey import Survey
from freeze_compiler.fence.usage import Usage
from freeze_compiler.findings import Finding
from freeze_compiler.judge.verdicts import Judge

_FUTURE = re.compile(r"(?m)^from __future__ import [\w, ]+.*\n")  # which must come first

Kind = Callable[[Survey], Iterable[Change | Finding]]

# Any author may overlook these.
FOR_ALL: tuple[Kind, ...] = (
    picks.ties,
    picks.first_matches,
    queries.spliced_text,
    numbers.unused_limits,
)
# An agent writes for the case in front of it, and leaves out what it settled in its head.
FOR_ONE_CASE: tuple[Kind, ...] = (
    replies.of_reads,
    constants.unvaried_dates,
    labels.of_rows,
    labels.at_hand,
    pairs.equal_values,
    pairs.ordered_dates,
    pairs.ordered_numbers,
    pairs.completed_dates,
    habits.affixes,
    habits.blanks,
    habits.weekdays,
    habits.tags,
    habits.repeats,
    picks.lone_rows,
    orders.end_rows,
    empties.empty_lists,
    endings.searches,
    texts.pieces,
    replies.of_late_reads,
    picks.flags,
    amounts.signs,
    numbers.unused_inputs,
    numbers.unseen_rules,
    numbers.unused_sides,
    numbers.twins,
    numbers.close_dates,
)
KINDS: dict[str, tuple[Kind, ...]] = {
    "person": (replies.of_writes, *FOR_ALL),
    "model": (replies.of_writes, *FOR_ALL),
    "lift": (replies.of_writes, *FOR_ALL, *FOR_ONE_CASE, constants.lookalikes),
    "induce": (
        partial(replies.of_writes, worded=False),
        *FOR_ALL,
        *FOR_ONE_CASE,
        amounts.growth,
        numbers.other_sides,
    ),
}


def fenced(entry: Entry, judge: Judge, doubted: Sequence[Doubt] = ()) -> Entry:
    """The draft with its guards, judged again."""
    draft, evidence = entry.draft, judge.evidence
    script = _without_clashes(Script(draft.source, evidence.tools, evidence.runs[0].inputs))
    if script.module.code != draft.source:  # so that the verdicts' lines are the script's
        entry = Entry(draft := replace(draft, source=script.module.code), judge.verdicts(draft))
    survey = Survey(script, judge, entry.repeated)

    def having(guards: Sequence[Change]) -> Entry:
        source = _with_imports(script.module, changed(script.module, guards))
        answers = {one.run.name: one.answers for one in entry.verdicts if one.answers}
        other = replace(draft, source=source, answers=answers)
        return Entry(other, judge.verdicts(other))

    def is_harmless(guards: Sequence[Change]) -> bool:
        return len(having(guards).repeated) >= len(entry.repeated)

    kinds = KINDS[draft.author]
    found = [one for kind in kinds for one in kind(survey)]
    findings = dict.fromkeys(one for one in found if isinstance(one, Finding))
    draft = replace(draft, findings=(*draft.findings, *findings))
    guards = [one for one in found if not isinstance(one, Finding)]
    guards = _harmless([*guards, *doubts.unseen_labels(survey, doubted)], is_harmless)
    # A run that had a full page may have been right by luck, so these stay even if they stop it.
    guards = [*(pages.full_pages(survey) if draft.author != "induce" else ()), *guards]
    result = having(guards)
    # Runs that search about each take a route of their own.
    if result.contrary and all(one.code != "open-list" for one in draft.reasons.values()):
        return having([*guards, *outliers.uncovered(survey, result.contrary)])
    return result


def _without_clashes(script: Script) -> Script:
    """A variable of the author's must not hide a guard."""
    lines = (one.statement for one in script.places if not isinstance(one.line, cst.ImportFrom))
    clashing = script.flow.of(*lines).binds & {"greatest", "least", "sole", "untied"}
    names = (it for it in Usage(script).variables if isinstance(it, cst.Name))
    swaps = [Swap(it, f"{it.value}_") for it in names if it.value in clashing]
    return script.like(changed(script.module, swaps)) if swaps else script


def _harmless(
    guards: list[Change], holds: Callable[[Sequence[Change]], bool], kept: Sequence[Change] = ()
) -> list[Change]:
    """Those that stop no run which the draft repeats. One may need a name that a `kept` binds."""
    if not guards or holds([*kept, *guards]):
        return guards
    if not (half := len(guards) // 2):
        return []
    first = _harmless(guards[:half], holds, kept)
    return first + _harmless(guards[half:], holds, [*kept, *first])


def _with_imports(before: cst.Module, source: str) -> str:
    def names(module: cst.Module) -> set[str]:
        return {one.value for one in find(module, cst.Name)}

    new = (names(cst.parse_module(source)) - names(before)) & set(freeze.guards.__all__)
    if not new:
        return source
    imports = [*_FUTURE.findall(source), f"from freeze.guards import {', '.join(sorted(new))}\n"]
    return "".join([*imports, _FUTURE.sub("", source)])
