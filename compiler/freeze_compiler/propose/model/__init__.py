"""A model as an author. `write` asks it for drafts, and `drafts` hands in what it wrote.

`prompt` shows it the task and `samples` of the runs. A `conversation` tells it the `faults` that
the judge finds. What comes of that is `stored`, so that no later compile needs the model.
"""

from collections import Counter
from dataclasses import replace

from freeze.model import Model
from freeze.tools import Budget
from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.findings import Finding
from freeze_compiler.judge.verdicts import Judge
from freeze_compiler.propose.model.conversation import Conversation, Writer, entry_of
from freeze_compiler.propose.model.prompt import Veil, shown_first
from freeze_compiler.propose.model.stored import ModelDrafts, Written

__all__ = ["ModelDrafts", "drafts", "write"]

DRAFTS, REPAIRS = 2, 3
_UNMARKED = Finding("open-value", "The draft asks this with no free text to judge, and no run did.")


def write(
    judge: Judge, model: Model, veil: Veil, budget: Budget, earlier: ModelDrafts
) -> ModelDrafts:
    """An `earlier` draft is kept, and is repaired only if it fails on a run that is new to it."""
    writer, kept = Writer(model, budget), _standing(earlier, judge)
    talks = [Conversation(judge, writer, veil, one.seen, one) for one in kept]
    talks += [
        Conversation(judge, writer, veil, shown_first(judge.evidence.runs, number))
        for number in range(len(kept), DRAFTS)
    ]
    for _ in range(1 + REPAIRS):
        for talk in talks:  # in turn, so that a small budget is shared
            talk.go_on()
    notes = dict.fromkeys(note for talk in talks if (note := talk.note))
    written = tuple(talk.best for talk in talks if talk.best)
    used = writer.meter
    return ModelDrafts(written, tuple(notes), used.model_calls, used.tokens, used.cost)


def drafts(drafted: ModelDrafts, judge: Judge) -> tuple[list[Draft], list[str]]:
    """Those that still stand, and a note if some do not."""
    standing = _standing(drafted, judge)
    found = [_draft(one, number, judge) for number, one in enumerate(standing, 1)]
    gone = {run for one in drafted.written for run in one.seen} - _names(judge)
    note = (
        "A model's draft is not used, since it was written from traces that are no longer learned "
        f"from: {', '.join(sorted(gone))}. Compile with a model to have it written again."
    )
    return found, [note] * bool(gone)


def _standing(drafted: ModelDrafts, judge: Judge) -> list[Written]:
    """A draft may have learned a mistake from a run that has since been rejected or removed."""
    return [one for one in drafted.written if _names(judge).issuperset(one.seen)]


def _names(judge: Judge) -> set[str]:
    return {run.name for run in judge.evidence.runs}


def _draft(written: Written, number: int, judge: Judge) -> Draft:
    entry = entry_of(written.source, judge)
    steps = (step for run in judge.evidence.runs for step in run.trace.steps)
    marked = {one.question for step in steps for one in step.judgements}
    # Else a draft that leaves a sum to a model would outrank code that works it out.
    unmarked = (
        one.question
        for one in entry.asked.values()
        if one.question not in marked and not has_prose([one.evidence, one.answer])
    )
    now = {one.run.name: one.outcome for one in entry.verdicts if one.run.name not in written.seen}
    unseen = [it for run, it in (now | dict(written.unseen)).items() if run in _names(judge)]
    finding = Finding("model-written", f"A model wrote the program. {_record(unseen)}")
    return replace(
        entry.draft,
        name=f"the model's draft {number}",
        reasons=dict.fromkeys(unmarked, _UNMARKED),
        findings=(finding,),
        seen=frozenset(written.seen),
    )


def _record(outcomes: list[str]) -> str:
    if not outcomes:
        return "No run was held back from it."
    tally = Counter(outcomes)
    words = {"differs": "differed on", "stops": "stopped on", "unknown": "could not be tried on"}
    rest = "".join(f", and {word} {tally[it]}" for it, word in words.items() if tally[it])
    return (
        f"Of the runs held back from it, it repeated {tally['repeats']} of {len(outcomes)} "
        f"at the first try{rest}."
    )
