"""Says how some code fares on a run, with its decisions answered as the agent seems to have."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from freeze.executor import Backend
from freeze.limits import MB
from freeze.trace import Call, spell_call
from freeze.trace.likeness import same
from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.world import World
from freeze_compiler.judge.attempts import Asked, Attempt, Guess
from freeze_compiler.judge.sandbox import Ending, Sandbox

Outcome = Literal["repeats", "stops", "differs", "unknown"]
Answers = Sequence[Mapping[str, Any]]
_MOST_ATTEMPTS = 200


@dataclass(frozen=True)
class Verdict:
    """repeats: it makes the run's accepted writes, and gives its answer.
    stops:   it raises or hangs, having written nothing that the run did not.
    differs: it makes another write, leaves one out, or gives another answer.
    unknown: the tape cannot tell, as when it lacks a read that the code makes.
    """

    outcome: Outcome
    reason: str  # what was expected and got, as a clause
    line: int  # in the code, or 0
    attempt: Attempt

    @property
    def run(self) -> Run:
        return self.attempt.run

    @property
    def answers(self) -> Answers:
        return [one.answer for one in self.attempt.asked]

    @property
    def hangs(self) -> bool:
        return (self.attempt.ending.error or "").startswith("TimeoutError: the step")

    @property
    def clause(self) -> str:
        return f"at line {self.line}, {self.reason}" if self.line else self.reason

    def __str__(self) -> str:
        return f"on run {self.run.name}, {self.clause}"


class Judge:
    """Its worker starts on first use, and ends with the `with` block."""

    def __init__(self, evidence: Evidence, executor: Backend | None = None) -> None:
        self.evidence, self.world, self.executor = evidence, World(evidence), executor
        megabytes = max(len(repr(run.calls)) for run in evidence.runs) // MB
        self.sandbox = Sandbox(
            evidence.tools, evidence.imports, executor, evidence.grants, 1 + megabytes
        )
        self._known: dict[str, list[Verdict]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.sandbox.close()

    def on(self, evidence: Evidence) -> Self:
        """A judge of other runs of the task, with the same worker."""
        other = copy(self)
        other.evidence, other.world = evidence, World(evidence)
        return other

    def verdict(self, source: str, run: Run, answers: Answers | None = None) -> Verdict:
        """With no `answers`, they are solved for."""

        def play(attempt: Attempt) -> Ending:
            ending = self.sandbox.run(source, run.inputs, attempt)
            attempt.check_messages(source)
            return ending

        if answers is None:
            return solved(run, self.world, play)
        attempt = Attempt(run, self.world, answers)
        attempt.ending = play(attempt)
        return verdict_on(attempt)

    def verdicts(self, draft: Draft) -> list[Verdict]:
        return self.on_each(draft.source, draft.answers)

    def on_each(self, source: str, answers: Mapping[str, Answers] | None = None) -> list[Verdict]:
        """Code that hangs on one run is not tried on the rest."""
        if not answers and source in self._known:
            return self._known[source]
        found: list[Verdict] = []
        for run in self.evidence.runs:
            found.append(self.verdict(source, run, (answers or {}).get(run.name)))
            if found[-1].hangs:
                break
        return found if answers else self._known.setdefault(source, found)

    def watch(self, source: str, verdicts: Sequence[Verdict]) -> list[Mapping[Any, list[Any]]]:
        """What a draft's `__watch__` calls see on each of these runs, answered as before."""
        again = (self.verdict(source, one.run, one.answers) for one in verdicts)
        return [one.attempt.ending.watched for one in again]


def solved(run: Run, world: World, play: Callable[[Attempt], Ending]) -> Verdict:
    """Changes one answer at a time, while that brings the code nearer to what the run did."""

    def tried(picks: Mapping[int, int]) -> Attempt:
        attempt = Attempt(run, world, picks=picks)
        attempt.ending = play(attempt)
        return attempt

    picks: dict[int, int] = {}
    likeliest = tried(picks)
    best, tries, place, improved = likeliest, 1, 0, False
    while best.distance and (place < len(best.choices) or improved):
        if place >= len(best.choices):
            place, improved = 0, False
        for pick in sorted(set(range(best.choices[place])) - {picks.get(place, 0)}):
            if not best.distance:
                break
            if (tries := tries + 1) > _MOST_ATTEMPTS:
                return Verdict("unknown", "its decisions have too many answers to try", 0, best)
            other = tried(picks | {place: pick})
            if (_is_cut_short(other), other.distance) < (_is_cut_short(best), best.distance):
                best, picks, improved = other, picks | {place: pick}, True
        place += 1
    if not best.distance:
        _mark_guesses(best, lambda at: not tried(picks | {at: int(not picks.get(at))}).distance)
    return verdict_on(likeliest if best.distance and _is_cut_short(likeliest) else best)


def _is_cut_short(attempt: Attempt) -> bool:
    """Such a one may seem near to the run, only for having done so little."""
    return bool(attempt.ending.error)


def _mark_guesses(attempt: Attempt, another_does: Callable[[int], bool]) -> None:
    """An answer is a guess if the next candidate for one of its fields repeats the run as well."""
    place = 0
    for index, event in enumerate(attempt.events):
        if isinstance(event, Asked):
            own, place = range(place, place + len(event.answer)), place + len(event.answer)
            open_ = (at for at in own if attempt.choices[at] > 1 and at < _MOST_ATTEMPTS // 4)
            if any(map(another_does, open_)):
                attempt.events[index] = replace(event, answer=Guess(event.answer))


def verdict_on(attempt: Attempt) -> Verdict:
    def said(outcome: Outcome, reason: str, line: int = 0) -> Verdict:
        return Verdict(outcome, reason, line, attempt)

    ending, wanted = attempt.ending, attempt.run.output
    for ours, theirs, _ in attempt.near_misses():
        reason = f"it calls {_shown(ours.call)}, and the run called {_shown(theirs)}"
        return said("differs", reason, ours.line)
    for stray in attempt.strays:
        return said("differs", f"it calls {_shown(stray.call)}, which the run did not", stray.line)
    for message, fact in attempt.misspoken:
        return said("differs", f"it tells the user {fact!r}, which is another run's", message.line)
    if read := attempt.unknown:
        return said("unknown", f"the run did not look up {_shown(read.call)}", read.line)
    if ending.error:
        return said("stops", f"it stops: {ending.error.removeprefix('Halt: ')}", ending.line)
    for missed in attempt.tape.due:
        return said("differs", f"it does not call {_shown(missed)}, which the run did")
    if not same(ending.output, wanted):
        return said("differs", f"it answers {ending.output!r:.300}, and the run {wanted!r:.300}")
    return said("repeats", "it makes the same writes and gives the same answer")


def _shown(call: Call) -> str:
    return spell_call(call.tool, call.arguments)
