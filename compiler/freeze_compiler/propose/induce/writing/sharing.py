"""Gives variables to reads, helpers, repeated terms and long terms, so each is computed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from freeze_compiler.propose.induce.ir import flow, library
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.writing.tidying import is_tangled

Known = dict[t.Term, t.Var]
Names = frozenset[str]

ROOMY_LINE, LONG_TERM, REPEATED_TERM = 72, 44, 22  # characters, roughly
_ITERATORS = frozenset({"enumerate", "filter", "map", "reversed", "until_exhausted", "zip"})
_CHECKS = frozenset({"agreed", "expect_complete", "expect_rows"})
_STEPS = library.PICKS | _CHECKS | {"choose", "extract", "sorted"}
_WHOLE = t.Apply | t.Binary | t.Choice | t.Comprehension | t.Item | t.Logic | t.Read | t.Text


class Sharing:
    """With `from_loops`, a term that is the same in every turn is computed before the loop."""

    def __init__(self, body: s.Body, *, from_loops: bool) -> None:
        self.origins: dict[str, t.Term] = {}
        self._from_loops = from_loops
        self.body = self._share(body, {})

    def _share(self, body: s.Body, known: Known) -> s.Body:
        shared: list[s.Statement] = []
        for index, statement in enumerate(body):
            users = _users(body[index:], known, defaultdict(list))
            later = (term for term in self._common(body[index:]) if term in statement.nodes)
            for term in dict.fromkeys((*self._certain(statement), *later)):
                if term not in known and _deserves_name(term, users[term], known):
                    shared.append(self._naming(term, known))
            after = _without(known, flow.changed([statement]))
            own = known if isinstance(statement, s.If | s.Assign | s.Do) else after
            statement = statement.map(partial(self._substitute, known=own))
            shared.append(s.map_bodies(statement, lambda x: self._share(x, dict(own))))  # noqa: B023
            known = after
        return tuple(shared)

    def _naming(self, term: t.Term, known: Known) -> s.Statement:
        match value := self._substitute(term, known):
            case t.Apply(t.Global("freeze.guards.expect_complete"), (t.Var() as rows,)):
                known[term] = rows  # it gives the rows back, and they have a name
                return s.Do(value)
        known[term] = variable = t.Var(f"_term{len(self.origins)}")
        self.origins[variable.name] = term
        return s.Assign(variable, value)

    def _certain(self, node: Node, turning: Names = frozenset()) -> Iterator[t.Term]:
        """The terms that a node is sure to evaluate, innermost first.

        `turning` are a loop's variables: a test of these does not protect a term without them.
        """
        inner = node.children
        match node:
            case s.If(test, one, other) if not test.free & turning:
                inner = (test, *self._common(one, other))
            case t.Choice(test, then, otherwise) if not test.free & turning:
                inner = (test, *self._common((s.Do(then),), (s.Do(otherwise),)))
            case t.Logic(_, (test, *_)) if not test.free & turning:
                inner = (test,)
            case s.Try():
                inner = ()
            case s.Assign(t.Item(), value):
                inner = (value,)
            case s.For(_, source) | t.Comprehension(_, _, (t.Clause(_, source), *_)):
                inner = (source, *inner) if self._from_loops else (source,)
        own = flow.changed([node]) if isinstance(node, s.For | s.While) else _binders(node)
        for child in inner:
            found = self._certain(child, turning | own)
            yield from (term for term in found if not term.free & own)
            if (
                isinstance(child, s.If)
                and flow.leaves(child)
                and not child.test.free & (turning | own)
            ):
                break
        if isinstance(node, t.Term) and _is_nameable(node):
            yield node

    def _common(self, *ways: s.Body) -> Iterator[t.Term]:
        """The terms that every way evaluates, with the values that they have at its start."""
        first, *others = (
            [x for x in self._certain(s.Block("", way)) if not x.free & flow.changed(way)]
            for way in ways
        )
        return (term for term in first if all(term in found for found in others))

    def _substitute(self, part: Node, known: Known) -> Any:
        if isinstance(part, s.Statement):
            return part
        if isinstance(part, t.Term) and part in known:
            return known[part]
        inside = _without(known, _binders(part))
        if isinstance(part, s.Block):
            return s.Block(part.name, self._share(part.body, inside))
        return part.map(partial(self._substitute, known=inside))


def _is_nameable(term: t.Term) -> bool:
    lazy = isinstance(term, t.Comprehension) and term.kind == "generator"
    if lazy or library.applied(term) in _ITERATORS or not isinstance(term, _WHOLE | s.Block):
        return False
    return not any(term.find(t.Call)) and not flow.mutated([s.Do(term)]) & term.free


def _users(
    nodes: Iterable[Node], known: Known, found: dict[Node, list[Node]]
) -> dict[Node, list[Node]]:
    """What refers to each term, given that a repeated term is written out once."""
    for parent in nodes:
        for child in parent.children:
            found[child].append(parent)
            whole = isinstance(child, t.Term) and _is_nameable(child)
            if child not in known and len(found[child]) <= 2 - whole:
                _users([child], known, found)
    return found


def _deserves_name(term: t.Term, users: list[Node], known: Known) -> bool:
    if _is_plain(term, known) or not users:
        return False
    user, name = users[0], library.applied(term)
    step = isinstance(term, t.Read | s.Block) or name in _STEPS or name.startswith("parse_")
    if isinstance(user, s.Assign | s.Do) and term == user.value:
        return False
    if users[1:]:
        return step or _width(term, known) > REPEATED_TERM or isinstance(term, t.Binary)
    wrapper = library.applied(user) if term in user.children[1:2] else ""
    if isinstance(user, s.Return) or wrapper in ("expect_rows", "expect"):
        return False
    if wrapper in _STEPS and isinstance(term, t.Read | t.Apply):
        return _width(user, known) > ROOMY_LINE
    tangled = is_tangled(term) and not isinstance(user, t.Choice)
    if step or tangled or isinstance(term, t.Comprehension):
        return True
    limit = LONG_TERM if isinstance(user, t.Keyword | t.Pair | t.Slot) else ROOMY_LINE
    return not isinstance(user, s.Statement | t.Unary) and _width(term, known) > limit


def is_table(part: Node) -> bool:
    """Whether a term is a list, tuple, set or dict of constants."""
    if isinstance(part, t.Const):
        return isinstance(part.value, list | tuple | set | dict)
    inner = (isinstance(one, t.Const | t.Display | t.Pair) for one in part.nodes)
    return isinstance(part, t.Display) and all(inner)


def _binders(part: Node) -> Names:
    match part:
        case t.Comprehension(_, _, clauses):
            return frozenset().union(*(clause.target.free for clause in clauses))
        case t.Lambda(parameters, _):
            return frozenset(parameter.name for parameter in parameters)
        case s.Block(_, body):
            return s.assigned(body)
    return frozenset()


def _without(known: Known, changed: Names) -> Known:
    return {term: one for term, one in known.items() if not (term.free | one.free) & changed}


def _is_plain(term: t.Term, known: Known) -> bool:
    """`row["kind"] == "book"` says more than any name for it would."""
    match term:
        case t.Item(base, t.Const()) | t.Binary("==" | "!=", base, t.Const()):
            return base in known or _is_plain(base, known)
    return isinstance(term, t.Var | t.Input)


def _width(part: Node, known: Known) -> int:
    """About how many characters a term takes, before its variables have their names."""
    if part in known or isinstance(part, t.Var | t.Global | s.Block):
        return 8
    pieces = part.pieces if isinstance(part, t.Text) else part.parts
    words = sum(len(piece) + 2 for piece in pieces if isinstance(piece, str))
    return words + sum(_width(child, known) + 1 for child in part.children)
