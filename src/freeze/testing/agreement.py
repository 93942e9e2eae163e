"""Puts a graph's recorded decisions to a model, each without itself among the examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from freeze.model import DEADLINE, Model, ask, asks_twice, judging
from freeze.model.judgement import Judgement
from freeze.testing.player import replay
from freeze.testing.recording import Recording

Outcome = Literal["agrees", "defers", "differs", "own words"]


@dataclass(frozen=True)
class Recorded:
    recording: str
    judgement: Judgement
    answer: dict[str, Any]
    is_guess: bool = False  # of the compiler's, and so nothing to mark a model by


@dataclass(frozen=True)
class Verdict:
    """A free text cannot be marked: a decision with nothing else comes out as "own words"."""

    recording: str
    decision: str
    outcome: Outcome
    recorded: dict[str, Any]
    answered: dict[str, Any] | None
    fault: str | None = None  # why there is no answer


def recorded_decisions(folder: Path) -> list[Recorded]:
    """Those that the graph, as it now is, asks on its way through each recording. No guesses."""
    paths = sorted(folder.glob("recordings/*.json"))
    return [one for path in paths for one in decisions_in(folder, path.stem) if not one.is_guess]


def decisions_in(folder: Path, name: str) -> list[Recorded]:
    recording = Recording.read(folder / "recordings" / f"{name}.json")
    guesses = {
        (one.decision, judging.spelt(one.evidence or {}))
        for one in recording.answers
        if one.guessed
    }
    return [
        Recorded(name, one, answer, (one.form.name, judging.spelt(one.evidence)) in guesses)
        for one, answer in replay(folder, recording).judged
    ]


def put_to(model: Model, recorded: Recorded, among: Sequence[Recorded]) -> Verdict:
    """Raises ModelUnavailable if the model is out of reach, rather than count that against it."""
    judgement, others = recorded.judgement, list(_examples_without(recorded, among))
    asking = partial(ask, model, seconds=DEADLINE)
    verdict = partial(Verdict, recorded.recording, judgement.form.name)
    try:
        answer = replace(judgement, examples=others).answer(asking, twice=asks_twice(model))
    except judging.NoUsableAnswer as fault:
        return verdict("defers", recorded.answer, None, str(fault))
    return verdict(_outcome(judgement, recorded.answer, answer), recorded.answer, answer)


def _examples_without(recorded: Recorded, among: Sequence[Recorded]) -> Iterator[judging.Example]:
    """A like case takes its place. Else the examples would all lean to the other answers."""
    judgement, form = recorded.judgement, recorded.judgement.form
    itself = judging.spelt(judgement.evidence)
    shown = {itself, *(judging.spelt(each.evidence) for each in judgement.examples)}
    alike = (
        judging.Example(one.judgement.evidence, one.answer)
        for one in among
        if one.judgement.form.name == form.name and not one.is_guess
        if form.comparable(one.answer) == form.comparable(recorded.answer)
        if judging.spelt(one.judgement.evidence) not in shown
    )
    for each in judgement.examples:
        yield from islice(alike, 1) if judging.spelt(each.evidence) == itself else [each]


def _outcome(judgement: Judgement, wanted: dict[str, Any], given: dict[str, Any]) -> Outcome:
    if judgement.form.declined(given):
        return "defers"
    marked = judgement.form.comparable(wanted)
    if any(given[name] != wanted[name] for name in marked):
        return "differs"
    return "agrees" if marked else "own words"
