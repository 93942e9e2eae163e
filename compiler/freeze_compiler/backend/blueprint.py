"""All that is worked out about a draft, from which each file is written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import libcst as cst

from freeze.executor.host import DEFAULT_IMPORTS
from freeze.tools import Grants, is_built_in
from freeze.values import Record
from freeze_compiler.backend.cut import Cut, Step, cut, uncut
from freeze_compiler.backend.judgements import Decision, decisions_of, is_answer_class
from freeze_compiler.backend.naming import Names
from freeze_compiler.backend.overlap import Overlap
from freeze_compiler.backend.overlap.calls import Calls
from freeze_compiler.backend.script import Body, Script
from freeze_compiler.backend.script.confinement import is_plain
from freeze_compiler.backend.script.hoisting import Hoisted, hoist
from freeze_compiler.backend.script.preparing import prepared
from freeze_compiler.backend.script.watching import Seen, parts, watch
from freeze_compiler.backend.types import Types
from freeze_compiler.backend.types import model as m
from freeze_compiler.choose.program import Program
from freeze_compiler.drafts.syntax import find
from freeze_compiler.evidence.runs import imported


@dataclass(frozen=True)
class Blueprint:
    program: Program
    script: Script
    seen: Seen
    hoisted: Hoisted
    decisions: Mapping[cst.CSTNode, Decision]  # by their calls
    is_cut: bool = True

    @classmethod
    def of(cls, program: Program) -> "Blueprint":
        script = prepared(program.draft.source, program.judge.evidence)
        seen = watch(script, program)
        hoisted = hoist(script, seen)
        found = decisions_of(seen, hoisted, program)
        return cls(program, script, seen, hoisted, {one.call: one for one in found})

    @cached_property
    def fields(self) -> frozenset[cst.CSTNode]:
        """The places that read an attribute of a record, which in a graph is a plain dict."""
        results = (call.result for run in self.script.evidence.runs for call in run.calls)
        records = (it for one in results for it in parts(one) if isinstance(it, Record))
        names = {key for one in records for key in dict.keys(one)}
        answers = (one for one in self.decisions.values() if one.form == "answer")
        names |= {field.own for one in answers for field in one.fields}
        return frozenset(one for one in self.script.walk() if self.seen.reads_a_record(one, names))

    @cached_property
    def moved(self) -> frozenset[cst.CSTNode]:
        """The parts of the draft that decisions.py stands in for."""
        script = self.script
        moved = [one for one in script.body if is_answer_class(one)]
        parts: list[cst.CSTNode] = [*moved]
        for one in self.decisions.values():
            kept = {*script.walk([*one.computed, *[one.kind] * one.is_built])}
            parts += [it for it in script.find(cst.Name, one.call.args) if it not in kept]
        names = set(script.walk(parts))
        for statement in self.hoisted.top:
            own = [one for one in script.scopes.outer([statement]) if one.binds]
            uses = [it.node for one in own for it in script.scopes.of[one.variable] if not it.binds]
            if uses and names.issuperset(uses):
                names.update(script.walk([statement]))
        return frozenset(names)

    @cached_property
    def top(self) -> Body:
        return [one for one in self.hoisted.top if one not in self.moved]

    @cached_property
    def is_confined(self) -> bool:
        return not is_plain(self.seen, self.moved | self.fields) or self._second_needs_grants

    @property
    def _second_needs_grants(self) -> bool:
        """It has the graph's rights and no others, and a plain graph has none."""
        if not (second := self.program.second):
            return False
        imports = {it.partition(".")[0] for it in imported(second.source)}
        made = (it for one in self.program.judge.verdicts(second) for it in one.attempt.made)
        return bool(imports - {*DEFAULT_IMPORTS, "freeze"}) or any(
            is_built_in(one.call.tool) for one in made
        )

    def _second_reads(self) -> list[str]:
        source = self.program.second.source if self.program.second else ""
        names = sorted({one.value for one in find(cst.parse_module(source), cst.Name)})
        tools = self.script.tools
        return [name for name in names if name in tools and tools[name].effect == "read"]

    @property
    def grants(self) -> Grants | None:
        """An older trace lists no imports, and had those that its code made."""
        evidence = self.script.evidence
        imports = tuple(
            it for it in evidence.imports if it.partition(".")[0] not in DEFAULT_IMPORTS
        )
        return replace(evidence.grants, imports=imports) if self.is_confined else None

    @cached_property
    def graph(self) -> Cut:
        if not self.is_cut:
            return uncut(self.hoisted, self.script.inputs)
        return cut(self.seen, self.hoisted, confined=self.is_confined)

    @cached_property
    def types(self) -> Types:
        return Types(self.seen, self.fields, dict(self._declared()), self._second_reads())

    @cached_property
    def names(self) -> Names:
        return Names(self.script, self.hoisted, self.graph, self.decisions, self.types)

    @cached_property
    def overlap(self) -> Overlap:
        bodies = [self.top, *(it.body for it in self.graph.steps)]
        return Overlap(
            Calls(self.seen, self.hoisted, self.moved, confined=self.is_confined), bodies
        )

    def answers_early(self, step: Step) -> bool:
        """Whether the run may end in a node that has a way onward."""
        return bool(step.then) and self.script.may_call(step.body, "final_answer")

    def _declared(self) -> Iterator[tuple[cst.CSTNode, m.Type]]:
        for one in self.decisions.values():
            if one.form == "lone" and not one.is_built and not one.fields[0].options:
                yield one.call, one.fields[0].kind
            if one.form == "answer":
                yield one.call, m.of("dict", m.STR, m.ANY)
                for use in map(self.script.parent, self.script.uses(one.call)):
                    name = use.attr.value if isinstance(use, cst.Attribute) else ""
                    yield from ((use, it.kind) for it in one.fields if use and it.own == name)
