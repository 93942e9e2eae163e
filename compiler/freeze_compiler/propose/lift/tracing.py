"""One run's script, with each literal traced to the source that serves all the runs best."""

import re
from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.changes import Insert, Swap
from freeze_compiler.drafts.script import Script
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, called, code, find, value_of
from freeze_compiler.evidence.runs import Run
from freeze_compiler.judge.sights import sights
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.propose.lift.branches import Way
from freeze_compiler.propose.lift.figures import with_figures, worked_out
from freeze_compiler.propose.lift.forks import UNTAKEN
from freeze_compiler.propose.lift.joining import Joined
from freeze_compiler.propose.lift.origins import Literal, Origins
from freeze_compiler.propose.lift.slicing import KEEP, sliced
from freeze_compiler.propose.lift.trials import Trial

_MOST_FLIPS = 24
_STOP = 'raise ValueError("No recorded run went this way.")'


def computes(script: Script) -> bool:
    """Whether it is more than a list of calls, each with typed values."""
    for place in script.places:
        call = getattr(place.line, "value", None)
        if isinstance(call, cst.Call) and call in (*script.calls, *script.acts):
            given = (one.value for one in call.args if code(one.value) not in script.inputs)
            if any(value_of(one) is NOT_A_LITERAL for one in given):
                return True
        else:
            return True
    return False


class Traced:
    def __init__(self, own: Verdict, whole: Joined, judge: Judge) -> None:
        self.run, self._origins, script = own.run, Origins(own.run, judge.evidence), whole.script
        tops = [one for one in script.places if not one.within]
        more = dict.fromkeys(tops, whole.printed)
        seen = sights(script, judge, [own], tops, more)
        self.whole = whole
        self.at_hand = {
            it: seen[top][0].values for it in script.places if seen[top := (*it.within, it)[0]]
        }
        self._literals = self._origins.literals(script, self.at_hand)
        self._picks = dict.fromkeys(self._literals, 0)
        self.trial = Trial.of(script, judge, {it.node: _swap(it, 0) for it in self._literals}, {})
        self.trial = _without_refusals(self.trial, self.run)
        flips = [(it, pick) for it in self._literals for pick in range(1, len(it.sources))]
        for literal, pick in flips[:_MOST_FLIPS]:
            if self.trial.is_perfect:
                break
            if (other := self.trial.having({literal.node: _swap(literal, pick)})).beats(self.trial):
                self.trial, self._picks[literal] = other, pick
        for literal in [one for one, pick in self._picks.items() if pick]:
            # A change that only seemed to help, while another was still wanting, is taken back.
            if not self.trial.beats(other := self.trial.having({literal.node: _swap(literal, 0)})):
                self.trial, self._picks[literal] = other, 0

    @cached_property
    def acts_by_code(self) -> bool:
        """Whether code leads to its writes or answer, and not only to what the agent looked at."""
        return computes(self.whole.script.like(sliced(self.whole.script)))

    def drafted(self, trial: Trial, name: str) -> Draft | None:
        """None for a list of calls with a searched rule for each value, which the search writes."""
        fuller = with_figures(trial, self.whole.pauses, self.at_hand)
        own = [rf"(?<!\w){re.escape(it)}(?!\w)" for it in worked_out(self.whole)]
        for source in (trial.source, fuller):
            if self.acts_by_code or any(re.search(it, source) for it in own):
                return Draft(source, "lift", name, trial.reasons, with_figures=fuller)
        return None

    @cached_property
    def way(self) -> Way:
        trial = _with_stops(_with_reads(self.trial))
        return Way(trial, self.whole.pauses, self._origins)

    def is_general(self) -> bool:
        """Where other runs cannot tell, nothing may be guessed, and nothing of this run left."""
        if not self.trial.judge.evidence.runs[1:]:
            return not self._origins.has_typed_amount(self.trial.script.like(self.trial.source))
        alone = len(self.trial.repeated) < 2
        if not (alone or self.trial.has_unknowns):
            return True
        guessed = any(pick or not literal.is_sure for literal, pick in self._picks.items())
        untied = not self._origins.leftovers(self.trial.source)
        return untied and not (alone and guessed and self.trial.has_unknowns)


def _swap(literal: Literal, pick: int) -> Swap | None:
    return Swap(literal.node, text) if (text := literal.sources[pick]) else None


def _without_refusals(trial: Trial, run: Run) -> Trial:
    """A write that its run can do without is one that was refused."""
    tools = {call.tool for call in run.refused}
    for place in trial.script.places:
        if not place.within and called(getattr(place.line, "value", place.line)) in tools:
            other = trial.having({place.statement: Swap(place.statement, "pass")})
            trial = other if other.repeated >= trial.repeated else trial
    return trial


def _with_reads(trial: Trial) -> Trial:
    """A read that every run made before it wrote is a check, even if no code looks at it."""
    script = trial.script
    for place in (one for one in script.places if not one.within):
        if any(script.is_write(name) for name in script.flow.of(place.statement).calls):
            break
        match place.line:
            case cst.Assign([cst.AssignTarget(cst.Name(name))], call) if call in script.calls:
                keeping = Insert(place.statement, f"{KEEP}({name})", after=True)
                other = trial.having({place.line: keeping})
                if other.repeated >= trial.repeated and _reads(other) > _reads(trial):
                    trial = trial if other.has_unknowns else other
    return trial


def _reads(trial: Trial) -> int:
    made = ({repr(it.call) for it in one.attempt.made} for one in trial.verdicts)
    return sum(map(len, made))


def _with_stops(trial: Trial) -> Trial:
    for line in _untaken(trial.script):
        other = trial.having({line: Swap(line, _STOP)})
        trial = other if other.repeated >= trial.repeated else trial
    return trial


def _untaken(script: Script) -> Iterator[cst.CSTNode]:
    marks = (one for one in find(script.module, cst.SimpleString) if one.value == UNTAKEN)
    return (script.place_of[one].statement for one in marks)
