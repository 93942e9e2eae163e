"""Puts a graph's recorded decisions to a model, each without itself among the examples."""

from dataclasses import dataclass, replace
from functools import partial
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


def put_to(model: Model, recorded: Recorded) -> Verdict:
    """Raises ModelUnavailable if the model is out of reach, rather than count that against it."""
    judgement = recorded.judgement
    itself = judging.spelt(judgement.evidence)
    others = [each for each in judgement.examples if judging.spelt(each.evidence) != itself]
    asking = partial(ask, model, seconds=DEADLINE)
    verdict = partial(Verdict, recorded.recording, judgement.form.name)
    try:
        answer = replace(judgement, examples=others).answer(asking, twice=asks_twice(model))
    except judging.NoUsableAnswer as fault:
        return verdict("defers", recorded.answer, None, str(fault))
    return verdict(_outcome(judgement, recorded.answer, answer), recorded.answer, answer)


def _outcome(judgement: Judgement, wanted: dict[str, Any], given: dict[str, Any]) -> Outcome:
    if judgement.form.declined(given):
        return "defers"
    marked = judgement.form.comparable(wanted)
    if any(given[name] != wanted[name] for name in marked):
        return "differs"
    return "agrees" if marked else "own words"
