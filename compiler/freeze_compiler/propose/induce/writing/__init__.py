"""From a program whose terms are inlined to a script that computes each thing once, safely."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from freeze_compiler.drafts.identifiers import camel, first_free
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.evidence.world import World
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import rewrite
from freeze_compiler.propose.induce.ir.library import spelling
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.ir.printer import lines, literal, show, suite
from freeze_compiler.propose.induce.ir.replay import repeated
from freeze_compiler.propose.induce.writing import decisions, ordering, tidying
from freeze_compiler.propose.induce.writing.naming import Naming
from freeze_compiler.propose.induce.writing.sharing import Sharing


def scheduled(body: s.Body, world: World) -> tuple[s.Body, dict[str, t.Term]]:
    """With variables for its terms, and its writes last; and the term behind each variable."""
    tidy = tidying.flatten(tidying.unpack_answers(body))
    tidy = rewrite(tidy, tidying.reading_comprehensions_as_loops)
    # A run whose loop had no turn did not make the loop's reads, so they may have to stay inside.
    shared = Sharing(tidy, from_loops=True)
    if len(repeated(shared.body, world)) < len(repeated(body, world)):
        shared = Sharing(tidy, from_loops=False)
    ordered = ordering.writes_last(tidying.choices_as_branches(shared.body))
    return ordering.decide_first(ordered), shared.origins


class Writer:
    """The source of a scheduled program, in the language of drafts."""

    def __init__(
        self, body: s.Body, evidence: Evidence, hints: Mapping[str, str], taken: Iterable[str] = ()
    ) -> None:
        self._imports: set[str] = set()
        self._evidence = evidence
        self._answers: dict[t.Term, t.Term] = {}  # the latest decision's fields, as written
        self._classes: dict[str, str] = {}
        self._taken = {*evidence.tools, *evidence.runs[0].inputs, *taken}
        naming = Naming(body, evidence, hints, self._taken)
        used = any(t.Var("reply") in one.nodes for one in naming.body)
        self._reply = None if used or "reply" in self._taken else t.Var("reply")
        steps = "\n".join(lines(self._all(self._top(naming.body))))
        tables = (s.Assign(t.Var(name), table) for table, name in naming.constants.items())
        helpers = [
            "\n".join(suite(f"def {show(t.Apply(t.Var(name), given))}", self._all(inner)))
            for (given, inner), name in naming.helpers.items()
        ]
        constants = "\n".join(lines(self._all(tables)))
        imports = "\n".join(sorted(self._imports, key=lambda x: (x[0] == "f", x)))
        sections = [imports, constants, *self._classes.values(), *helpers, steps]
        self.source = "\n\n\n".join(filter(None, sections)) + "\n"

    def _top(self, body: s.Body) -> Iterator[s.Statement]:
        """Outside the helpers, a `Return` is the run's answer."""
        for statement, following in zip_longest(body, body[1:]):
            match statement:
                case s.Return(value):
                    yield s.Do(t.Apply(t.Var("final_answer"), (value,)))
                case s.Decide(target, fields=fields):
                    asked = self._asking(statement)
                    if not (following and target in following.nodes):
                        yield s.Do(asked)
                    elif fields[1:]:
                        yield s.Assign(target, asked)
                    self._answers = {
                        t.Attr(target, name): t.Attr(target if fields[1:] else asked, own)
                        for name, own in decisions.attributes(statement).items()
                    }
                case s.Do(t.Apply(guard, (t.Call() as call, *forms), ())) if self._reply:
                    yield s.Assign(self._reply, call)
                    yield s.Do(t.Apply(guard, (self._reply, *forms)))
                case s.Assign(target, value) if value in self._answers:
                    yield s.Assign(target, self._answers[value])
                case _:
                    yield s.map_bodies(statement, lambda inner: tuple(self._top(inner)))

    def _all(self, body: Iterable[s.Statement]) -> s.Body:
        return tuple(map(self._written, body))

    def _written(self, node: Node) -> Any:
        match node:
            case t.Const(value) if (written := literal(value)) != node:
                return self._written(written)
            case t.Global(name):
                spelt, needed = spelling(name, self._taken)
                self._imports.update(filter(None, [needed]))
                return t.Global(spelt)
            case t.Read(tool, given) | t.Call(tool, given) if self._by_position(tool, given):
                return t.Apply(t.Var(tool), tuple(self._written(one.value) for one in given))
            case s.Stop(reason):
                error = t.Apply(t.Global("freeze.guards.GuardTripped"), (t.Const(reason),))
                return self._written(s.Raise(error))
            case s.Try():
                self._imports.add("from freeze.errors import ToolError")
        return node.map(self._written)

    def _by_position(self, tool: str, given: Sequence[t.Keyword]) -> bool:
        """As the agents did, so that an edit survives a change of author."""
        names = list(self._evidence.parameters(tool))[: min(2, len(given))]
        codes = (step.code for run in self._evidence.runs for step in run.trace.steps)
        named = any(re.search(rf"\b{tool}\(.*\w=", code) for code in codes)
        return names == [one.name for one in given] and not named

    def _asking(self, decision: s.Decide) -> t.Term:
        name = f"{camel(decision.fields[0].name).removesuffix('Answer') or 'Final'}Answer"
        name = first_free([name, f"Next{name}"], [*self._classes, *self._taken], joint="")
        self._classes[name] = f"class {name}(Answer):" + "".join(
            f"\n    {own}: {show(self._written(kind))}{f' = {show(mark)}' if mark else ''}"
            for own, kind, mark in decisions.fields(decision, self._evidence)
        )
        return decisions.asking(decision, name)
