"""Says whose variable each name in a draft is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import libcst as cst

from freeze_compiler.drafts.syntax import Comprehension, children, find

Scope = cst.CSTNode | None  # a function, a class or a comprehension; None is the script itself
Variable = tuple[Scope, str]

_Stack = tuple[cst.CSTNode, ...]
_Sequence = cst.Tuple | cst.List | cst.Element | cst.StarredElement
# The fields of a node that bind names, and those in which a name is no variable.
_BINDING = {
    **dict.fromkeys((cst.AssignTarget, cst.AnnAssign, cst.AugAssign, cst.Del, cst.For), "target"),
    **dict.fromkeys((cst.AsName, cst.MatchAs, cst.MatchStar), "name"),
    cst.CompFor: "target",
    cst.MatchMapping: "rest",
}
_LABEL = {
    cst.Attribute: "attr",
    cst.Arg: "keyword",
    cst.ImportFrom: "module",
    cst.MatchKeywordElement: "key",
}


@dataclass(frozen=True)
class Mention:
    node: cst.Name
    binds: bool
    owner: Scope
    within: _Stack  # the scopes around it, the innermost last

    @property
    def name(self) -> str:
        return self.node.value

    @property
    def variable(self) -> Variable:
        return self.owner, self.name


class Scopes:
    def __init__(self, body: Sequence[cst.CSTNode]) -> None:
        self.locals: dict[Scope, set[str]] = defaultdict(set)
        self._declared: dict[Variable, cst.CSTNode] = {}  # by `global` or `nonlocal`
        self._outer = cache(self._outer_of)
        found = [one for statement in body for one in self._walk(statement, ())]
        for node, binds, stack in found:
            if binds and stack and (stack[-1], node.value) not in self._declared:
                self.locals[stack[-1]].add(node.value)
        self.mentions = {
            node: Mention(node, binds, self._owner(node.value, stack), stack)
            for node, binds, stack in found
        }
        self.of: dict[Variable, list[Mention]] = defaultdict(list)
        for one in self.mentions.values():
            self.of[one.variable].append(one)

    def bindings(self, variable: Variable) -> list[Mention]:
        return [one for one in self.of.get(variable, ()) if one.binds]

    def outer(self, nodes: Iterable[cst.CSTNode]) -> list[Mention]:
        """The mentions in these nodes of the script's own names, and of those that it is given."""
        return [one for node in nodes for one in self._outer(node)]

    def _outer_of(self, node: cst.CSTNode) -> list[Mention]:
        found = map(self.mentions.get, find(node, cst.Name))
        return [one for one in found if one and one.owner is None]

    def _owner(self, name: str, stack: _Stack) -> Scope:
        for scope in reversed(stack):
            if isinstance(self._declared.get((scope, name)), cst.Global):
                break
            is_seen = scope is stack[-1] or not isinstance(scope, cst.ClassDef)
            if is_seen and name in self.locals[scope]:
                return scope
        return None

    def _walk(
        self, node: cst.CSTNode, stack: _Stack, binds: bool = False
    ) -> Iterator[tuple[cst.Name, bool, _Stack]]:
        if isinstance(node, cst.Name):
            if node.value not in ("True", "False", "None"):
                yield node, binds, stack
            return
        if isinstance(node, cst.Global | cst.Nonlocal) and stack:
            self._declared |= {(stack[-1], one.name.value): node for one in node.names}
        for part in _parts(node, stack, binds):
            yield from self._walk(*part)


def _parts(
    node: cst.CSTNode, stack: _Stack, binds: bool
) -> Iterator[tuple[cst.CSTNode, _Stack, bool]]:
    """A node's children, each with the scopes that it is in and whether it binds."""
    inner = (*stack, node)
    if isinstance(node, cst.ImportAlias):
        yield next(find(node.asname or node.name, cst.Name)), stack, True
    elif isinstance(node, cst.NamedExpr):
        yield node.value, stack, False
        while stack and isinstance(stack[-1], Comprehension):
            stack = stack[:-1]
        yield node.target, stack, True
    elif isinstance(node, Comprehension):
        yield node.for_in.iter, stack, False
        for part in (*children(node), *children(node.for_in)):
            if part not in (node.for_in, node.for_in.iter):
                yield part, inner, part is node.for_in.target
    elif isinstance(node, cst.FunctionDef | cst.Lambda | cst.ClassDef):
        for part in children(node):
            if not isinstance(part, cst.Parameters):
                is_name = part is getattr(node, "name", None)
                yield part, inner if part is node.body else stack, is_name
            for one in children(part) if isinstance(part, cst.Parameters) else ():
                for it in children(one):
                    is_name = it is getattr(one, "name", None)
                    yield it, inner if is_name else stack, is_name
    else:
        target = getattr(node, _BINDING.get(type(node), ""), None)
        for part in children(node):
            if part is not getattr(node, _LABEL.get(type(node), ""), None):
                yield part, stack, part is target or (binds and isinstance(node, _Sequence))
