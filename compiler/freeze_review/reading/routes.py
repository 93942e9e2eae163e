"""Follows the state from node to node."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

import networkx

from freeze_review.reading import syntax
from freeze_review.reading.effects import Effects, Package
from freeze_review.reading.statements import Visit
from freeze_review.reading.values import Data, Declared, Global, State, Tools, either, made
from freeze_review.reading.wiring import Router, Wiring, node_name
from freeze_review.workflow import (
    END,
    START,
    Condition,
    Edge,
    Node,
    Source,
)

_Fields = Mapping[str, Data]
_EQUALITY = re.compile(r'(\w+) ([=!]=) ("[^"]*")')


class Routes:
    """`nodes`, `edges` and `unread` hold what was found."""

    def __init__(self, package: Package, wiring: Wiring, types: Mapping[str, Mapping[str, str]]):
        self._package, self._wiring, self._types = package, wiring, types
        self._module = package.modules["graph"]
        self._known = (START, *wiring.functions, END)
        self._after: dict[str, _Fields] = {}
        self._read: dict[str, Node] = {}
        self._unread = {"": wiring.unread}
        self._out = {name: list(self._edges(name, {}, Effects())) for name in self._known}
        self._shape: networkx.DiGraph[str] = networkx.DiGraph()
        self._shape.add_nodes_from(self._known)
        self._shape.add_edges_from((edge.source, edge.target) for edge in self.edges)
        loops = networkx.condensation(self._shape)
        members = {one: sorted(loops.nodes[one]["members"], key=self._known.index) for one in loops}
        ranked = networkx.lexicographical_topological_sort(
            loops, key=lambda one: self._known.index(members[one][0])
        )
        for group in map(members.__getitem__, ranked):
            has_loop = len(group) > 1 or self._shape.has_edge(group[0], group[0])
            for name in group * (1 + has_loop):
                self._visit(name)
        on_every_route = self._on_every_route()
        self.nodes = tuple(replace(n, always=n.name in on_every_route) for n in self._read.values())
        self.unread = tuple(sorted(set(chain(*self._unread.values()))))

    @property
    def edges(self) -> tuple[Edge, ...]:
        return tuple(chain(*self._out.values()))

    def _visit(self, name: str) -> None:
        effects, fields = Effects(), self._before(name)
        sets = self._update(name, fields, effects) if name in self._wiring.functions else {}
        self._after[name] = {**fields, **sets}
        self._out[name] = list(self._edges(name, self._after[name], effects))
        self._unread[name] = effects.unread
        if name in self._wiring.functions:
            function = self._function(self._wiring.functions[name], Effects())
            self._read[name] = Node(
                name=name,
                summary=syntax.docstring(function.code) if function else "",
                acts=tuple(effects.met.values()),
                sets={field: one.origin for field, one in sets.items()},
                code=tuple(one for one in effects.code.values() if one.module != "state"),
                when=self._when(name),
                earlier=frozenset(networkx.ancestors(self._shape, name)),
                always=False,
                queries=effects.queries,
            )

    def _entries(self, name: str) -> list[tuple[str, tuple[Condition, ...]]]:
        """The nodes read so far that lead here, each with all that holds on that way."""
        return [
            (source, (*(self._read[source].when if source != START else ()), *edge.conditions))
            for source in self._shape.predecessors(name)
            for edge in self._out[source]
            if edge.target == name and (source == START or source in self._read)
        ]

    def _when(self, name: str) -> tuple[Condition, ...]:
        ways = [conditions for _, conditions in self._entries(name)]
        shared = (one for one in chain(*ways[:1]) if all(one in way for way in ways))
        return tuple(dict.fromkeys(shared))

    def _before(self, name: str) -> _Fields:
        if not (entries := self._entries(name)):
            inputs = self._types.get("Inputs", {})
            return {one: Data(made(one, source=Source("input", one))) for one in inputs}
        states, shared = [self._after[source] for source, _ in entries], self._when(name)
        deciding = [one.origin for _, way in entries for one in way if one not in shared]
        return {
            field: either((state[field] for state in states if field in state), *deciding)
            for field in dict.fromkeys(chain(*states))
        }

    def _update(self, name: str, fields: _Fields, effects: Effects) -> _Fields:
        at = self._wiring.functions[name]
        if not (function := self._function(at, effects)):
            return {}
        visit = Visit(self._package, effects, self._module)
        returns = visit.returns(function, at, (State(fields), Tools()), {})
        updates = [visit.settled(one.value, at) for one in returns if one.value]
        opaque = dict.fromkeys(self._types.get("State", {}))  # it may set any field
        ways = [dict.fromkeys(opaque, one) if one.parts is None else one.parts for one in updates]
        kept = [fields] * any(one.parts is None for one in updates)
        deciding = [test.origin for one in returns for test in one.conditions]
        return {
            field: either(
                (one for way in (*ways, *kept) if (one := way.get(field) or fields.get(field))),
                *deciding,
            )
            for field in dict.fromkeys(chain(*ways))
        }

    def _function(self, at: ast.expr, effects: Effects) -> Declared | None:
        visit = Visit(self._package, effects, self._module)
        name = syntax.text_of(at)  # a confined node is named, and not imported
        function = visit.attribute(Global(".nodes"), name, at) if name else visit.value(at)
        if isinstance(function, Declared):
            return function
        effects.unread.append(self._module.line(at))
        return None

    def _edges(self, source: str, fields: _Fields, effects: Effects) -> Iterator[Edge]:
        for origin, target in self._wiring.edges:
            if origin == source and target in self._known:
                yield Edge(source, target)
        for origin, router in self._wiring.routers:
            if origin == source:
                ways = self._ways(router, fields, effects)
                for target, conditions in ways:
                    if target in self._known:
                        yield Edge(source, target, self._plainly(tuple(map(_spelt, conditions))))

    def _plainly(self, conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        """`way != "a" and way != "b"` is `way == "c"`, if the state's type allows no other."""
        tests = [_EQUALITY.fullmatch(one.code) for one in conditions]
        if len(names := {found and found[1] for found in tests}) != 1 or not (name := names.pop()):
            return conditions
        said = {found[3]: found[2] for found in tests if found}
        kind = self._types.get("State", {}).get(name, "None")
        options = map(ast.Constant, syntax.options(ast.parse(kind, mode="eval").body))
        left = [one for one in said if said[one] == "=="] or [
            one for one in map(syntax.printed, options) if one not in said
        ]
        if len(left) != 1:
            return conditions
        return (Condition(f"{name} == {left[0]}", made("all", *(c.origin for c in conditions))),)

    def _ways(
        self, router: Router, fields: _Fields, effects: Effects
    ) -> Iterator[tuple[str, tuple[Condition, ...]]]:
        if not (function := self._function(router.function, effects)):
            return
        visit = Visit(self._package, effects, self._module)
        for jump in visit.returns(function, router.function, [State(fields)], {}):
            inside = Visit(self._package, Effects(), function.module)
            inside.variables = jump.variables
            for result, conditions in _arms(inside, jump.result, jump.conditions):
                label = result.value if isinstance(result, ast.Constant) else node_name(result)
                if target := router.targets.get(label, label if isinstance(label, str) else None):
                    if target not in self._known and not self._wiring.unread:
                        fault = f"leads to {target!r}, which is not a node"
                        raise function.module.damaged(result, fault, "Add it, or correct the name.")
                    yield target, conditions
                    continue
                if not router.targets:
                    effects.unread.append(function.module.line(result))
                for label, target in router.targets.items():
                    test = ast.Compare(result, [ast.Eq()], [ast.Constant(label)])
                    ast.copy_location(test, result)
                    yield target, (*conditions, inside.tests(test)[0])

    def _on_every_route(self) -> set[str]:
        shape = self._shape.copy()
        shape.add_edges_from((name, END) for name in self._known[:-1] if not self._out[name])
        above, name, found = networkx.immediate_dominators(shape, START), END, set()
        while name != START and name in above:
            found.add(name := above[name])
        return found


def _spelt(condition: Condition) -> Condition:
    """A flag that one line sets says less than the test on that line."""
    flag = condition.code.removeprefix("not ")
    setting = [one.code for one in condition.origin.lines if one.code.startswith(f"{flag} = ")]
    if not flag.isidentifier() or len(setting) != 1:
        return condition
    test = ast.parse(setting[0].partition(" = ")[2]).body[0]
    match test:
        case ast.Expr(ast.Call(ast.Name("bool"), [inner])) | ast.Expr(
            ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) as inner
        ):
            holds = inner if flag == condition.code else syntax.negated(inner)
            return replace(condition, code=syntax.term(holds))
    return condition


def _arms(
    visit: Visit, result: ast.expr | None, conditions: tuple[Condition, ...]
) -> Iterator[tuple[ast.expr, tuple[Condition, ...]]]:
    if isinstance(result, ast.IfExp):
        for arm, test in zip((result.body, result.orelse), visit.tests(result.test), strict=True):
            yield from _arms(visit, arm, (*conditions, test))
    elif result:
        yield result, conditions
