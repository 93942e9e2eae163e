"""Tries changes to one run's script on all the runs, and keeps those that help."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import libcst as cst

from freeze_compiler.drafts.changes import Change, Insert, changed
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, code, find, value_of
from freeze_compiler.findings import Finding
from freeze_compiler.judge.sights import Sight, sights
from freeze_compiler.judge.verdicts import Judge, Verdict
from freeze_compiler.propose.lift.slicing import sliced

Changes = Mapping[cst.CSTNode, Change | None]  # by the node that each is about
_HERE = "__watch__("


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
        source = _source(script, changes)
        return cls(script, judge, changes, source, judge.on_each(source), reasons)

    def having(self, changes: Changes, reasons: Mapping[str, Finding] | None = None) -> "Trial":
        if self.verdicts[-1].hangs:  # each further try would cost as long
            return self
        reasons = {**self.reasons, **(reasons or {})}
        return Trial.of(self.script, self.judge, {**self.changes, **changes}, reasons)

    def source_with(self, changes: Changes) -> str:
        """What these insert comes first."""
        return _source(self.script, {**changes, **self.changes})

    def text_from(self, place: Place) -> str:
        """The script as changed, from one of its top statements on."""
        changes = (Insert(place.statement, f"{_HERE})"), *filter(None, self.changes.values()))
        return changed(self.script.module, changes).partition(f"{_HERE})\n")[2]

    def sights_at(self, place: Place, more: Collection[str] = ()) -> list[Sight]:
        """With the variables that the agent only printed, unless other runs lack their reads."""
        keeping = sorted(place.bound - self.script.inputs - typed_tables(self.script))
        found: list[Sight] = []
        for names in ([*keeping, *more], []):
            mark = Insert(place.statement, f"{_HERE}None, 0, [{', '.join(names)}] and 0)")
            other = self.having({cst.Pass(): mark})
            script = self.script.like(other.source)
            places = {one: more for one in script.places if code(one.line).startswith(_HERE)}
            seen = sights(script, self.judge, other.verdicts, places, places).values()
            found = max(found, list(chain(*seen)), key=lambda some: len({it.run for it in some}))
            if len({one.run for one in found}) == len(self.verdicts):
                break
        return found

    @property
    def failures(self) -> list[Verdict]:
        return [one for one in self.verdicts if one.outcome in ("differs", "stops")]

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


def _source(script: Script, changes: Changes) -> str:
    return sliced(script.like(changed(script.module, filter(None, changes.values()))))


def typed_tables(script: Script) -> set[str]:
    """The variables that hold a literal, and that nothing changes."""
    literal = (
        it for it in find(script.module, cst.Assign) if value_of(it.value) is not NOT_A_LITERAL
    )
    names = [code(one.targets[0].target) for one in literal]
    altered = script.flow.of(*script.module.body).changes
    return {name for name in names if names.count(name) == 1} - altered
