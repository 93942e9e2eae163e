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
    lookups,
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

_CLASSES = {"datetime": {"date", "datetime"}, "decimal": {"Decimal"}}  # of fixed arguments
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
    numbers.idle_figures,
    numbers.unused_sides,
    numbers.twins,
    numbers.close_dates,
)
KINDS: dict[str, tuple[Kind, ...]] = {
    "person": (replies.of_writes, *FOR_ALL),
    "model": (replies.of_writes, *FOR_ALL),
    "lift": (replies.of_writes, *FOR_ALL, *FOR_ONE_CASE, constants.lookalikes, empties.means),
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
    fence = _Fence(entry, judge).with_figures().with_lookups()
    survey, draft = fence.survey, entry.draft
    found = [one for kind in KINDS[draft.author] for one in kind(survey)]
    findings = dict.fromkeys(one for one in found if isinstance(one, Finding))
    guards = [one for one in found if not isinstance(one, Finding)]
    guards = fence.harmless([*guards, *doubts.unseen_labels(survey, doubted)])
    # A run that had a full page may have been right by luck, so these stay even if they stop it.
    guards = [*(pages.full_pages(survey) if draft.author != "induce" else ()), *guards]
    result = fence.having(guards, findings)
    # Runs that search about each take a route of their own.
    if result.contrary and all(one.code != "open-list" for one in draft.reasons.values()):
        result = fence.having([*guards, *outliers.uncovered(survey, result.contrary)], findings)
        return _Fence(result, judge).with_lookups().entry  # now that such runs stop before them
    return result


class _Fence:
    """A draft, ready to be judged with some guards."""

    def __init__(self, entry: Entry, judge: Judge) -> None:
        draft, evidence = entry.draft, judge.evidence
        script = _without_clashes(Script(draft.source, evidence.tools, evidence.runs[0].inputs))
        if script.module.code != draft.source:  # so that the verdicts' lines are the script's
            entry = Entry(draft := replace(draft, source=script.module.code), judge.verdicts(draft))
        self.entry, self.survey = entry, Survey(script, judge, entry.repeated)

    def with_figures(self) -> "_Fence":
        """Where a rule is missing, it likely turns on the numbers that the agent looked at."""
        entry, judge = self.entry, self.survey.judge
        if entry.draft.with_figures and (entry.contrary or numbers.lacks_a_rule(self.survey)):
            draft = replace(entry.draft, source=entry.draft.with_figures)
            if _loses_nothing(entry, fuller := Entry(draft, judge.verdicts(draft))):
                return _Fence(fuller, judge)
        return self

    def with_lookups(self) -> "_Fence":
        back = self.harmless(list(lookups.left_out(self.survey)))
        return _Fence(self.having(back), self.survey.judge) if back else self

    def having(self, guards: Sequence[Change], findings: Iterable[Finding] = ()) -> Entry:
        module, draft = self.survey.script.module, self.entry.draft
        draft = replace(
            draft,
            source=_with_imports(module, changed(module, guards)),
            answers={one.run.name: one.answers for one in self.entry.verdicts if one.answers},
            findings=(*draft.findings, *findings),
        )
        return Entry(draft, self.survey.judge.verdicts(draft))

    def harmless(self, guards: list[Change], kept: Sequence[Change] = ()) -> list[Change]:
        """One may need a name that those `kept` bind."""
        if not guards or _loses_nothing(self.entry, self.having([*kept, *guards])):
            return guards
        if not (half := len(guards) // 2):
            return []
        first = self.harmless(guards[:half], kept)
        return first + self.harmless(guards[half:], [*kept, *first])


def _loses_nothing(before: Entry, after: Entry) -> bool:
    """No run that was repeated stops, and none on which the draft goes wrong is hidden."""
    unknown = {one.run for one in after.verdicts if one.outcome == "unknown"}
    hides = any(one.run in unknown for one in before.contrary)
    return len(after.repeated) >= len(before.repeated) and not hides


def _without_clashes(script: Script) -> Script:
    """A variable of the author's must not hide a guard."""
    lines = (one.statement for one in script.places if not isinstance(one.line, cst.ImportFrom))
    clashing = script.flow.of(*lines).binds & {"greatest", "least", "sole", "untied"}
    names = (it for it in Usage(script).variables if isinstance(it, cst.Name))
    swaps = [Swap(it, f"{it.value}_") for it in names if it.value in clashing]
    return script.like(changed(script.module, swaps)) if swaps else script


def _with_imports(before: cst.Module, source: str) -> str:
    def names(module: cst.Module) -> set[str]:
        return {one.value for one in find(module, cst.Name)}

    after = cst.parse_module(source)
    new = names(after) - names(before)
    used = {one.func.value for one in find(after, cst.Call) if isinstance(one.func, cst.Name)}
    wanted = {home: new & used & offered for home, offered in _CLASSES.items()}
    wanted["freeze.guards"] = new & set(freeze.guards.__all__)
    lines = [f"from {home} import {', '.join(sorted(it))}\n" for home, it in wanted.items() if it]
    if not lines:
        return source
    imports = [*_FUTURE.findall(source), *lines]
    return "".join([*imports, _FUTURE.sub("", source)])
