"""Frees the agents' pieces of their runs' own values, so that they can be tried on any run."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from freeze_compiler.evidence.events import Event
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import (
    TRUE,
    canonical,
    conjuncts,
    is_literal,
    negate,
)
from freeze_compiler.propose.induce.ir.library import GLOBALS, MUTATORS, applied, convert
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.search.code.harvest import Code, Site
from freeze_compiler.propose.induce.search.code.reading import OPAQUE
from freeze_compiler.propose.induce.search.groundwork.origins import Origins
from freeze_compiler.propose.induce.search.reads.discover import usable
from freeze_compiler.propose.induce.search.scope import Point, Scope
from freeze_compiler.propose.induce.search.values.constants import is_dated
from freeze_compiler.propose.induce.search.values.leaves import echoes

# Their first argument is a pattern, a format or a key, and so never a value typed back.
FORMATTED = frozenset({"findall", "fullmatch", "match", "search", "strftime", "sub"})


def freed(scope: Scope, harvests: Iterable[Code], reads: Mapping[Event, t.Term]) -> Code:
    """`reads` gives the term that stands for each recorded read."""
    code = Code()
    for point, found in zip(scope.points, harvests, strict=True):
        freer = _Freer(scope, point, reads)
        for term, name in found.terms.items():
            for free in freer.sound([] if isinstance(term, t.Const) else [term]):
                code.terms[free] = code.terms.get(free) or name
        code.tests += freer.sound(found.tests)
        code.filters += (part for test in freer.sound(found.filters) for part in conjuncts(test))
        code.forks += freer.sound(found.forks)
        code.keys += freer.sound(found.keys)
        code.searches += map(freer.whole, found.searches)
        code.sites += (Site(x.call, tuple(map(freer.whole, x.path))) for x in found.sites)
    return code


def is_sound(node: Node) -> bool:
    """Whether a piece can run, changes nothing, and did not collapse as its values were traced."""
    own = set(node.nodes) - {part for block in node.find(s.Block) for part in block.nodes}
    return not (
        any(one.name not in GLOBALS for one in node.find(t.Global))
        or any(one.name in MUTATORS and one in own for one in node.find(t.Attr))
        or any(one.left == one.right and one.operator not in "+*" for one in node.find(t.Binary))
    )


class _Freer:
    def __init__(self, scope: Scope, point: Point, reads: Mapping[Event, t.Term]) -> None:
        self._scope, self._point, self._reads = scope, point, reads
        self._origins = Origins(scope, point)
        self._done: dict[Node, Any] = {}

    def whole(self, node: Node) -> Any:
        return canonical(self._free(node))

    def sound(self, terms: Iterable[t.Term]) -> Iterator[t.Term]:
        return (term for term in map(self.whole, terms) if is_sound(term) and not is_literal(term))

    def _free(self, node: Node) -> Any:
        if node not in self._done:
            free = _plainer(self._parts(node))
            if isinstance(free, t.Term) and not free.free and type(free) is type(node):
                free = self._origins.sturdier(free) or free
            self._done[node] = free
        return self._done[node]

    def _parts(self, node: Node) -> Node:
        match node:
            case t.Const():
                return self._origins.of_constant(node)
            case t.Apply(function, (t.Const() as form, *rest)) if applied(node) in FORMATTED:
                keywords = tuple(map(self._free, node.keywords))
                return t.Apply(self._free(function), (form, *map(self._free, rest)), keywords)
            case t.Item(base, t.Const(str(key))) if not re.search(r"\d", key):
                return self._field(t.Item(self._free(base), node.key), key)
            case t.Pair(t.Const(str(key)), value) if not re.search(r"\d", key):
                return t.Pair(node.key, self._free(value))
            case t.Read():
                return self._read(node)
            case t.Text(pieces) if any(isinstance(x, str) and is_dated(x) for x in pieces):
                return OPAQUE
            case s.For(target, rows, body, otherwise) if is_literal(rows):
                return s.For(
                    target, rows, (*map(self._free, body),), (*map(self._free, otherwise),)
                )
        return node.map(self._free)

    def _field(self, part: t.Item, key: str) -> t.Term:
        if isinstance(part.base, t.Read) and not part.free and echoes(self._scope, part):
            return next(one.value for one in part.base.arguments if one.name == key)
        return part

    def _read(self, read: t.Read) -> t.Term:
        """The wording that the runs' reads agree on. Code that pages or catches keeps its own."""
        bank = self._scope.bank
        if bank.paging[read.tool] or bank.world.may_find_nothing(read.tool):
            return read.map(self._free)
        if read.free:
            return usable(bank, read.map(self._free))
        terms = (self._reads.get(call) for call in self._scope.recorded(read, self._point))
        return next(filter(None, terms), OPAQUE)


def _plainer(node: Node) -> Node:
    """The same as the agent's code, shorter or with a clearer failure."""
    match node:
        # A search's "found none" in words has already become an empty list.
        case t.Apply(t.Global("isinstance"), (rows, kind)) if applied(rows) == "expect_rows":
            return TRUE if kind == t.Global("list") else negate(rows)
        case t.Choice(t.Const(test), then, otherwise):
            return then if test else otherwise
        case t.Choice(t.Unary("not", rows), t.Display("list", ()), same) if rows == same:
            return rows
        case t.Apply(
            t.Attr(t.Apply(t.Global("re.search"), (t.Const(str(p)), text), ()), "group"), n
        ):
            if n == (t.Const(1),) or (n in ((), (t.Const(0),)) and "(" not in p):
                return convert("extract", t.Const(p), text, first=TRUE)
    return node
