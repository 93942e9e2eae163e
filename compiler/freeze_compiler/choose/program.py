"""The winning draft with its evidence: what the back end is given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from freeze.errors import CompileError
from freeze_compiler.choose.contest import Contest
from freeze_compiler.choose.entries import Entry
from freeze_compiler.choose.opinions import runner_up
from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.identifiers import listing
from freeze_compiler.drafts.script import Script
from freeze_compiler.drafts.syntax import called
from freeze_compiler.findings import Finding
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.report import DraftSummary


class UnfitDraft(CompileError):
    """The winner cannot become a graph, though another draft might."""


class Mask(Protocol):
    """The pseudonyms that a program's runs were given."""

    marks: Any

    def found_in(self, text: str) -> bool: ...

    def would_change(self, value: Any) -> bool: ...

    def shown_in(self, text: str) -> list[str]: ...


@dataclass(frozen=True)
class Program:
    draft: Draft
    judge: Judge  # whose sandbox is open until the folder is written
    repeated: tuple[Verdict, ...]  # the runs that it repeats, in order of name
    left_out: Mapping[str, str]  # the other traces, by id, with the reason
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()  # for the report alone: they do not go into the folder
    mask: Mask | None = None
    drafts: tuple[DraftSummary, ...] = ()  # all that were judged
    second: Draft | None = None  # the second opinion

    @classmethod
    def of(cls, contest: Contest, refusal: CompileError | None) -> "Program":
        """Raises CompileError if no draft has won. `refusal` is why some author wrote none."""
        own = [one for one in contest.entries if one.draft.author == "person"]
        if not (winner := contest.winner):
            faults = "".join(f"\n  {_fault(one)}" for one in (own if refusal else contest.entries))
            cause = str(refusal or "No program does what the runs did. Explore more inputs.")
            raise CompileError(cause + faults)
        others = {it.run.name: it.reason for it in winner.verdicts if it.outcome != "repeats"}
        second, about_second = runner_up(contest, winner)
        kept = [one.name for one in (winner.draft, second) if one]
        lost = [one for one in own if one.draft.name not in kept]
        if winner.draft.author in ("lift", "induce"):
            lost += (one for one in contest.entries if one.draft.author == "model")
        doubts = (one.finding for one in contest.doubts)
        return cls(
            winner.draft,
            contest.judge,
            tuple(winner.repeated),
            left_out={**contest.judge.evidence.unfinished, **others},
            findings=(*winner.draft.findings, *_cautions(winner), *doubts, *about_second),
            notes=(
                *(f"Not chosen: {_fault(it, contest.why_lost(it))}" for it in lost),
                *_untried(winner, contest.judge),
            ),
            drafts=tuple(_summary(one, winner, contest.why_lost(one)) for one in contest.entries),
            second=second,
        )


def _fault(entry: Entry, otherwise: str = "it goes wrong once it has guards") -> str:
    amiss = [*entry.failures, *(one for one in entry.verdicts if one.outcome != "repeats")]
    return f"{entry.draft.name}: {amiss[0] if amiss else otherwise}."


def _cautions(winner: Entry) -> Iterator[Finding]:
    if len(winner.repeated) == 1:
        only = "There is one run" if len(winner.verdicts) == 1 else "One run bears the graph out"
        yield Finding("one-run", f"{only}, so what is chance in it cannot be told from a rule.")
    for name in winner.ignored_inputs if winner.draft.author != "induce" else ():
        yield Finding("unused-input", f"The input {name} varies, and the graph does not use it.")


def _untried(winner: Entry, judge: Judge) -> Iterator[str]:
    """The folder need not keep this, since review works it out from the code as it stands."""
    script = Script(winner.draft.source, judge.evidence.tools, ())
    made = {it.call.tool for one in winner.repeated for it in one.attempt.made}
    if writes := sorted(filter(script.is_write, set(map(called, script.calls)) - made)):
        yield f"No run called {listing(writes, 'or')}. Explore an input that needs such a call."


def _summary(entry: Entry, winner: Entry, lost: str) -> DraftSummary:
    chosen = not lost
    draft, verdicts = (winner.draft, winner.verdicts) if chosen else (entry.draft, entry.verdicts)
    outcomes = {one.run.name: f"{one.outcome}: {one.clause}" for one in verdicts}
    return DraftSummary(
        draft.name, draft.author, draft.source, chosen, outcomes, entry.draft.source, lost
    )
