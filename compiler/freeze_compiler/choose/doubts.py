"""Runs drafts that did equally well on varied tapes, to find where they part."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from freeze.trace import Call, spell_call
from freeze.trace.likeness import alike, is_number, take
from freeze_compiler.choose.entries import Entry
from freeze_compiler.choose.varying import Variation, variations
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.findings import Finding
from freeze_compiler.judge.attempts import Asked, Attempt, Made
from freeze_compiler.judge.verdicts import Answers, Judge, Verdict

_MOST_TAPES = 24


@dataclass(frozen=True)
class Doubt:
    """A case in which the winner and a rival do different things. It is what to explore next."""

    variation: Variation
    line: int  # in the winner, or 0 if they part only at the answer
    rival: Entry
    ours: str
    theirs: str
    is_held_back: bool = False  # the rival stops, by a test of its own that no label stands for

    @property
    def finding(self) -> Finding:
        case, rival = self.variation.case, self.rival.draft.name
        reason = f"If {case}, the graph {self.ours}, and {rival} {self.theirs}."
        return Finding("doubt", reason, case)


@dataclass(frozen=True)
class Conduct:
    """What a draft does on one varied tape."""

    verdict: Verdict
    evidence: Evidence

    @cached_property
    def writes(self) -> list[Made]:
        """Without the arguments that only spell out a default."""
        attempt, evidence = self.verdict.attempt, self.evidence

        def bare(call: Call) -> Call:
            if call.tool not in evidence.tools:
                return call
            return Call(call.tool, evidence.without_defaults(call.tool, call.arguments))

        made = (one for one in attempt.made if not attempt.tape.is_read(one.call.tool))
        return [replace(one, call=bare(one.call)) for one in made]

    def beyond(self, other: "Conduct") -> list[Made]:
        """The writes that only this one makes."""
        theirs = [one.call for one in other.writes]
        return [one for one in self.writes if not take(one.call, theirs)]

    @property
    def ends(self) -> bool:
        return not self.verdict.attempt.ending.error

    @property
    def declines(self) -> bool:
        """Whether it ends, or stops because its author said so."""
        error = self.verdict.attempt.ending.error or ""
        return self.ends or error.startswith(("AssertionError", "ValueError: No recorded run"))

    def is_bolder(self, other: "Conduct") -> bool:
        ours, theirs = (any(not it.call.is_message for it in one.writes) for one in (self, other))
        return other.declines and ours and not theirs

    def is_like(self, other: "Conduct") -> bool:
        ours, theirs = (one.verdict.attempt.ending.output for one in (self, other))
        return alike(ours, theirs) and not (self.beyond(other) or other.beyond(self))

    def unlike(self, other: "Conduct") -> tuple[str, int]:
        if read := self.verdict.attempt.unknown:
            return f"also looks up {spell_call(read.call.tool, read.call.arguments)}", read.line
        if not self.ends:
            return f"stops: {self.verdict.attempt.ending.error}", self.verdict.line
        for write in self.beyond(other):
            return f"calls {spell_call(write.call.tool, write.call.arguments)}", write.line
        if other.beyond(self):
            return "does not", 0
        return f"answers {self.verdict.attempt.ending.output!r:.120}", 0


class Rivalry:
    def __init__(self, equals: Sequence[Entry], judge: Judge) -> None:
        self._equals, self._judge = equals, judge
        self._tapes = _telling(equals, judge) if equals[1:] else []
        self._conduct = {one: self._try(one) for one in equals}

    def most_careful_first(self) -> list[Entry]:
        return sorted(self._equals, key=lambda one: tuple(self.faults(one).values()))

    def faults(self, entry: Entry) -> dict[str, int]:
        """What tells equals apart, as `Entry.faults` does others. Only equals have any."""
        if (own := self._conduct.get(entry)) is None:
            return {}
        pairs = [it for one in self._equals for it in zip(own, self._conduct[one], strict=True)]
        bold = sum(ours.is_bolder(theirs) for ours, theirs in pairs)
        agreed = sum(a.ends and b.ends and a.is_like(b) for a, b in pairs)
        return {
            "on varied data it writes where another draft holds back": bold,
            "it asks a model after a write": _late_decisions(entry),  # which no rival can follow
            "on varied data it agrees less with the other drafts": -agreed,
            "it does as well, and is longer": len(entry.draft.source),
        }

    def doubts(self, winner: Entry, fenced: Entry) -> list[Doubt]:
        """One for each field. A rival that writes where the winner holds back raises none."""
        found: dict[tuple[str, str], Doubt] = {}
        for rival in (one for one in self._equals if one is not winner):
            both = zip(self._tapes, self._conduct[winner], self._conduct[rival], strict=True)
            for tape, ours, theirs in both:
                # One run's code stops at much that it never met, which says nothing of the task.
                holds_back = not theirs.ends and rival.draft.author in ("person", "model")
                parts = ours.ends and (holds_back or (theirs.ends and not ours.is_like(theirs)))
                key = (tape.tool, tape.field)
                guesses = len(ours.verdict.answers) > len(_answers(winner, tape))
                is_new = not guesses and key not in found and not theirs.is_bolder(ours)
                if parts and is_new and self._on(fenced, tape).ends:
                    said, line = ("goes on", 0) if holds_back else ours.unlike(theirs)
                    found[key] = Doubt(tape, line, rival, said, theirs.unlike(ours)[0], holds_back)
        return list(found.values())

    def _try(self, entry: Entry) -> list[Conduct]:
        found: list[Conduct] = []
        for tape in self._tapes:  # one that hangs is taken to hang on the rest
            found.append(found[-1] if found and found[-1].verdict.hangs else self._on(entry, tape))
        return found

    def _on(self, entry: Entry, tape: Variation) -> Conduct:
        answers = _answers(entry, tape)
        return Conduct(
            self._judge.verdict(entry.draft.source, tape.run, answers), self._judge.evidence
        )


def overlooks(entry: Entry, coded: Entry, judge: Judge) -> bool:
    """Whether an agent's code turns on a field that a searched program ignores, where both fit."""
    ours, theirs = (set(re.findall(r"\w+", one.draft.source)) for one in (entry, coded))
    runs = [
        run for run in judge.evidence.runs if all(_repeats(it, run.name) for it in (entry, coded))
    ]
    tapes = (it for run in runs[:3] for it in variations(run, judge.world, theirs - ours, ()))
    for tape in islice((it for it in tapes if it.tool and it.field), _MOST_TAPES):
        a, b = (
            Conduct(judge.verdict(it.draft.source, tape.run, _answers(it, tape)), judge.evidence)
            for it in (entry, coded)
        )
        if a.ends and b.ends and not a.is_like(b):
            return True
    return False


def _telling(equals: Sequence[Entry], judge: Judge) -> list[Variation]:
    """First those of an input, or of a field that only some of the drafts name."""
    runs = [run for run in judge.evidence.runs if all(_repeats(one, run.name) for one in equals)]
    if not runs:
        return []
    run = min(runs, key=lambda one: (not one.writes, len(repr(one.calls))))
    named = Counter(word for one in equals for word in set(re.findall(r"\w+", one.draft.source)))
    nodes = (node for one in equals for node in ast.walk(ast.parse(one.draft.source)))
    constants = sorted(
        {it.value for it in nodes if isinstance(it, ast.Constant) and is_number(it.value)}
    )
    found = variations(run, judge.world, named, constants)
    return sorted(found, key=lambda one: bool(one.tool) and named[one.field] == len(equals))[
        :_MOST_TAPES
    ]


def _answers(entry: Entry, tape: Variation) -> Answers:
    return next(one.answers for one in entry.verdicts if one.run.name == tape.run.name)


def _late_decisions(entry: Entry) -> bool:
    """Whether it judges anything after a write."""

    def is_late(attempt: Attempt) -> bool:
        kinds = (
            "decides" if isinstance(it, Asked) else attempt.tape.is_read(it.call.tool) or "writes"
            for it in attempt.events
        )
        return "writes" in kinds and "decides" in kinds  # the second search goes on from the first

    return any(is_late(one.attempt) for one in entry.repeated)


def _repeats(entry: Entry, run: str) -> bool:
    return any(one.run.name == run for one in entry.repeated)
