"""An agent that reads a result, and then types only the way that applies, meant an `if`.

So one run's last steps become a branch of another's, where a rule tells their runs apart.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import libcst as cst

from freeze_compiler.drafts.changes import Insert
from freeze_compiler.drafts.syntax import code, statements
from freeze_compiler.propose.lift.holes import Explain
from freeze_compiler.propose.lift.joining import Pause
from freeze_compiler.propose.lift.origins import Origins
from freeze_compiler.propose.lift.trials import Trial

_MOST_STEPS = 3


@dataclass(frozen=True)
class Way:
    """What one run did, as a script that is tried on all of them."""

    trial: Trial
    pauses: Sequence[Pause]
    origins: Origins

    @property
    def endings(self) -> Iterator[tuple[Pause, str]]:
        """Its last step, its last two and so on, while they would do for another run."""
        for pause in self.pauses[::-1][:_MOST_STEPS]:
            ending = self.trial.text_from(pause.place)
            if self.origins.has_typed_values(self.trial.script.like(ending)):
                return
            yield pause, ending


def branched(trunk: Way, ways: Sequence[Way], explain: Explain) -> Trial:
    """The trunk's trial, with a branch for each of the ways that can be added."""
    known = {name for way in ways for name in way.trial.repeated}
    grafts = (it for other in ways for it in _grafts(trunk, other, known, explain))
    trial = next(grafts, None)
    return branched(replace(trunk, trial=trial), ways, explain) if trial else trunk.trial


def _grafts(trunk: Way, other: Way, known: set[str], explain: Explain) -> Iterator[Trial]:
    """`known` are the runs that some way repeats."""
    ours, theirs = trunk.trial.repeated, other.trial.repeated
    gained = theirs & {one.run.name for one in trunk.trial.failures}
    wanted = dict.fromkeys(gained, True) | dict.fromkeys(known - theirs, False)
    for pause, _ in trunk.endings if gained and ours - theirs else ():
        if test := _test(trunk.trial, pause, wanted, explain):
            *steps, condition = (code(it).strip() for it in statements(test))
            condition = re.sub(r"^bool\((\w+)\)$", r"\1", condition)
            for _, ending in other.endings:
                body = cst.IndentedBlock(statements(ending))
                fork = cst.If(cst.parse_expression(condition), body)
                added = Insert(pause.place.statement, "\n".join([*steps, code(fork)]))
                trial = trunk.trial.having({fork: added}, other.trial.reasons)
                if trial.repeated >= ours | gained:
                    yield trial


def _test(trial: Trial, pause: Pause, wanted: dict[str, bool], explain: Explain) -> str:
    """Not of a text, since a label that no run met would then pass for "otherwise"."""
    seen = {one.run.name: one.values for one in trial.sights_at(pause.place, pause.printed)}
    wanted = {name: it for name, it in wanted.items() if name in seen}  # the rest have branched off
    if len({*wanted.values()}) < 2:
        return ""
    printed = {run: {it: own[it] for it in pause.printed if it in own} for run, own in seen.items()}
    found = explain(wanted, printed, "way", None) or explain(wanted, seen, "way", None) or ""
    tests = (it for it in ast.walk(ast.parse(found)) if isinstance(it, ast.Compare))
    sides = (it for one in tests for it in (one.left, *one.comparators))
    return "" if any(isinstance(getattr(it, "value", 0), str) for it in sides) else found
