"""Tries changes to one run's script on all the runs, and keeps those that help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import libcst as cst

from freeze_compiler.drafts.changes import Change, changed
from freeze_compiler.drafts.script import Script
from freeze_compiler.findings import Finding
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.propose.lift.slicing import sliced

Changes = Mapping[cst.CSTNode, Change | None]  # by the node that each is about


@dataclass(frozen=True)
class Trial:
    """`source` is the script as changed and then sliced."""

    script: Script
    judge: Judge
    changes: Changes
    source: str
    verdicts: Sequence[Verdict]
    reasons: Mapping[str, Finding] = field(default_factory=dict)

    @classmethod
    def of(
        cls, script: Script, judge: Judge, changes: Changes, reasons: Mapping[str, Finding]
    ) -> "Trial":
        source = sliced(script.like(changed(script.module, filter(None, changes.values()))))
        return cls(script, judge, changes, source, judge.on_each(source), reasons)

    def having(self, changes: Changes, reasons: Mapping[str, Finding] | None = None) -> "Trial":
        if self.verdicts[-1].hangs:  # each further try would cost as long
            return self
        reasons = {**self.reasons, **(reasons or {})}
        return Trial.of(self.script, self.judge, {**self.changes, **changes}, reasons)

    @property
    def repeated(self) -> set[str]:
        return {one.run.name for one in self.verdicts if one.outcome == "repeats"}

    @property
    def is_perfect(self) -> bool:
        return len(self.repeated) == len(self.judge.evidence.runs)

    @property
    def has_unknowns(self) -> bool:
        return any(one.outcome == "unknown" for one in self.verdicts)

    def beats(self, other: "Trial") -> bool:
        return self._nearness() > other._nearness()

    def _nearness(self) -> tuple[int, float]:
        """A second hole hides that the first is filled, unless arguments count one by one."""
        reads = sum(
            len(set(one.attempt.tape.given)) for one in self.verdicts if one.outcome == "unknown"
        )
        return len(self.repeated), round(
            reads / 100 - sum(one.attempt.distance for one in self.verdicts), 6
        )
