"""Picks the runner-up that is kept as the graph's second opinion."""

import ast
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from freeze.runtime.opinions.judgements import Judged, Judgements
from freeze_compiler.choose.contest import Contest
from freeze_compiler.choose.doubts import Conduct
from freeze_compiler.choose.entries import Entry
from freeze_compiler.drafts import Draft
from freeze_compiler.findings import Finding
from freeze_compiler.judge.attempts import Asked, Attempt
from freeze_compiler.judge.sandbox import Blank, Halt
from freeze_compiler.judge.verdicts import Judge, Verdict, verdict_on


def runner_up(contest: Contest, winner: Entry) -> tuple[Draft | None, list[Finding]]:
    """Varied tapes miss much, so two drafts by authors who read the task are never taken for one.

    The compiler's own drafts serve only where a doubt is left that no guard says.
    """
    rivals = [one.rival for one in contest.unguarded]
    if winner.draft.author in ("person", "model"):
        name = winner.draft.name
        peers = [one for one in contest.entries if one.draft.author == winner.draft.author]
        own = {_shape(one.draft) for one in peers if one.repeated and one.draft.name == name}
        others = (one for one in peers if one.repeated and _shape(one.draft) not in own)
        rivals += sorted(others, key=lambda one: one.merit)
    for rival in dict.fromkeys(rivals):
        if all(_follows(rival.draft, one, contest.judge) for one in winner.repeated):
            said = f"A write is made, or an answer given, only if {rival.draft.name} wants it too."
            return rival.draft, [Finding("second-opinion", said)]
    said = "{} fits the runs too, but needs other judgements, so it does not check the graph."
    sound = [one.draft.name for one in rivals if not one.failures]
    return None, [Finding("no-second-opinion", said.format(name)) for name in sound[:1]]


class _Follower(Attempt):
    """Its decisions are answered as at run time: from those that the winner has made by then."""

    def __init__(self, lead: Verdict, judge: Judge) -> None:
        super().__init__(lead.run, judge.world)
        self._lead, self._judgements = lead.attempt, Judgements()

    def decide(
        self, question: str, blanks: Sequence[Blank], evidence: dict[str, Any], line: int
    ) -> dict[str, Any]:
        writes, made = sum(not self.tape.is_read(one.call.tool) for one in self.made), []
        for event in self._lead.events:
            if isinstance(event, Asked):
                made += [Judged(event.question, event.evidence, event.answer)] * (writes >= 0)
            else:
                writes -= not self.tape.is_read(event.call.tool)
        answer = self._judgements.answer(made, question, list(map(asdict, blanks)), evidence)
        if answer is None:
            raise Halt("the graph has not judged that")
        return answer


def _follows(rival: Draft, lead: Verdict, judge: Judge) -> bool:
    """Whether it would let this run through, as far as the tape can tell."""
    attempt = _Follower(lead, judge)
    attempt.ending = judge.sandbox.run(rival.source, lead.run.inputs, attempt)
    ours, theirs = (Conduct(one, judge.evidence) for one in (lead, verdict_on(attempt)))
    return not theirs.beyond(ours) if attempt.unknown else theirs.ends and theirs.is_like(ours)


def _shape(draft: Draft) -> str:
    """The same for two drafts that differ only in layout, comments and their variables' names."""
    tree = ast.parse(draft.source)
    names = [one for one in ast.walk(tree) if isinstance(one, ast.Name)]
    own = list(dict.fromkeys(one.id for one in names if isinstance(one.ctx, ast.Store)))
    for name in (one for one in names if one.id in own):
        name.id = str(own.index(name.id))
    return ast.dump(tree)
