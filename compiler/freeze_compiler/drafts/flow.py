"""The one data-flow analysis: what each statement of a draft reads, binds, changes and calls.

It errs on the side of dependence. `lift` slices by it, and the back end cuts by it.
"""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce

import libcst as cst
import networkx as nx

from freeze_compiler.drafts.syntax import code

Names = frozenset[str]

# Methods that change their object and also give a value. Any whose value is dropped may change it.
_CHANGING = frozenset(
    """add append appendleft clear discard extend insert move_to_end pop popitem popleft read
    readline readlines remove reverse seek send setdefault sort update write writerow
    writerows""".split()  # noqa: SIM905
)
_CONSUMING = frozenset({"next", "heappop", "heappush", "heapify", "shuffle", "setattr"})
# What these give holds nothing that could be changed through their arguments.
_FRESH = frozenset(
    """abs all any bool deepcopy float format int isinstance len range repr round str
    Decimal""".split()  # noqa: SIM905
)
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass
class Effects:
    uses: set[str] = field(default_factory=set)  # read before it has surely bound them itself
    binds: set[str] = field(default_factory=set)
    surely: set[str] = field(default_factory=set)  # bound whenever it runs to its end
    changes: set[str] = field(default_factory=set)  # whose objects it may change in place
    calls: set[str] = field(default_factory=set)  # plain names that it calls
    shares: set[tuple[str, str]] = field(default_factory=set)  # names that may hold one object
    ends: bool = False  # it never runs to its end
    reaches: set[str] = field(default_factory=set)  # helpers not called by name; ".add" is a method


class Flow:
    """A draft's statements, in which using a helper has the effects of the helper's body.

    `fresh` names the functions whose results share nothing with their arguments: the tools.
    `atoms` are the variables that are known to hold nothing that can be changed in place,
    and `owners` those whose container has no other name, and is changed only at its top.
    """

    def __init__(
        self,
        body: Sequence[cst.CSTNode],
        fresh: Iterable[str] = (),
        atoms: Iterable[str] = (),
        owners: Iterable[str] = (),
    ) -> None:
        self._owners = frozenset(owners)
        self._fresh = _FRESH | frozenset(fresh)
        own = [_effects(code(one), self._fresh) for one in body]
        self._helpers: dict[str, list[Effects]] = {}
        for _, helpers in own:
            for name, inner in helpers:
                self._helpers.setdefault(name, []).append(inner)
        self._sharing: nx.Graph[str] = nx.Graph()
        for effects in (*(e for e, _ in own), *(e for _, helpers in own for _, e in helpers)):
            self._sharing.add_edges_from(effects.shares)
        self._sharing.remove_nodes_from(atoms)

    def of(self, *nodes: cst.CSTNode) -> Effects:
        """Of statements that run one after another, or of an expression."""
        return reduce(_then, map(self._with_helpers, nodes), Effects())

    def _with_helpers(self, node: cst.CSTNode) -> Effects:
        whole = _then(Effects(), _effects(code(node), self._fresh)[0])
        due, seen = sorted(whole.uses | whole.calls | whole.reaches), set()
        while due:
            if (name := due.pop()) not in seen:
                seen.add(name)
                for inner in self._helpers.get(name, ()):
                    whole.uses |= inner.uses
                    whole.binds |= inner.binds
                    whole.calls |= inner.calls
                    whole.changes |= inner.changes
                    due += inner.uses | inner.reaches
        spared = frozenset() if _ARGUMENTS in whole.changes else self._owners
        if _ARGUMENTS in whole.changes:  # a helper changes what it is given
            whole.changes = (whole.changes | whole.uses) - {_ARGUMENTS} - whole.calls
        whole.changes |= {it for name in whole.changes - spared for it in self.sharing(name)}
        return whole

    def sharing(self, name: str) -> set[str]:
        """The names that may hold this one's object, or a part of it. It is among them."""
        if name not in self._sharing:
            return {name}
        return set(nx.node_connected_component(self._sharing, name))


_ARGUMENTS = "<arguments>"


def _then(first: Effects, second: Effects) -> Effects:
    both = _either(first, second)
    both.uses = first.uses | (second.uses - first.surely)
    both.surely, both.ends = first.surely | second.surely, first.ends or second.ends
    return both


def _either(one: Effects, other: Effects) -> Effects:
    surely = other.surely if one.ends else one.surely if other.ends else one.surely & other.surely
    return Effects(
        *(one.uses | other.uses, one.binds | other.binds, set(surely)),
        *(one.changes | other.changes, one.calls | other.calls, one.shares | other.shares),
        ends=one.ends and other.ends,
        reaches=one.reaches | other.reaches,
    )


def _maybe(effects: Effects) -> Effects:
    return _either(effects, Effects())


@lru_cache(maxsize=4096)
def _effects(source: str, fresh: Names) -> tuple[Effects, list[tuple[str, Effects]]]:
    """Those of running a piece of code, and those of calling each helper that it defines."""
    reader = _Reader(fresh)
    try:
        tree: ast.AST = ast.parse(f"({source}\n)", mode="eval")
    except SyntaxError:
        tree = ast.parse(source)
    return reader.read(tree if not source.endswith("\n") else ast.parse(source)), reader.helpers


class _Reader:
    def __init__(self, fresh: Names) -> None:
        self._fresh = fresh
        self.helpers: list[tuple[str, Effects]] = []

    def read(self, *nodes: ast.AST | None) -> Effects:
        return reduce(_then, (self._one(node) for node in nodes if node), Effects())

    def _one(self, node: ast.AST) -> Effects:
        read = self.read
        match node:
            case ast.Name(name, ast.Load()):
                return Effects(uses={name})
            case ast.Name(name, ast.Del()):
                return Effects(uses={name}, binds={name})
            case ast.Name(name):
                return _binding(name)
            case ast.alias(name, alias):
                return _binding(alias or name.partition(".")[0])
            case ast.Attribute(ctx=use) | ast.Subscript(ctx=use) if not isinstance(use, ast.Load):
                return _then(read(*ast.iter_child_nodes(node)), Effects(changes=self._held(node)))
            case ast.Assign(targets, value):
                return _then(read(value), self._bound(value, *targets))
            case ast.AnnAssign(target, annotation, value):
                return _then(
                    read(annotation, value), self._bound(value, target) if value else Effects()
                )
            case ast.NamedExpr(target, value):
                return _then(read(value), self._bound(value, target))
            case ast.AugAssign(target, _, value):
                own = Effects(uses=self._held(target), changes=self._held(target))
                return _then(_then(own, read(value)), self._bound(value, target))
            case ast.Expr(ast.Call(ast.Attribute(base)) as call):
                return _then(read(call), self._storing(base, call))
            case ast.Call():
                return _then(read(*ast.iter_child_nodes(node)), self._calling(node))
            case ast.BoolOp(_, [first, *rest]):
                return _then(read(first), _maybe(read(*rest)))
            case ast.If(test, body, orelse):
                return _then(read(test), _either(read(*body), read(*orelse)))
            case ast.IfExp(test, one, other):
                return _then(read(test), _either(read(one), read(other)))
            case ast.For(target, rows, body, orelse):
                turn = _maybe(_then(self._bound(rows, target), read(*body)))
                return _then(_then(read(rows), turn), _maybe(read(*orelse)))
            case ast.While(test, body, orelse):
                return _then(_then(read(test), _maybe(read(*body))), _maybe(read(*orelse)))
            case ast.Try() | ast.TryStar():
                tried = reduce(_either, map(read, node.handlers), read(*node.body, *node.orelse))
                tried.uses |= read(*node.finalbody).uses  # which also runs after an error
                return _then(tried, read(*node.finalbody))
            case ast.ExceptHandler(kind, name, body):
                return _then(_then(read(kind), _binding(name) if name else Effects()), read(*body))
            case ast.With(items, body) if "suppress(" in "".join(map(ast.unparse, items)):
                return _then(read(*items), _maybe(read(*body)))
            case ast.Attribute(base, name) if name in _CHANGING:  # as in `add = rows.append`
                return _then(read(base), Effects(changes=self._held(base)))
            case ast.withitem(value, target):
                return _then(read(value), self._bound(value, target) if target else Effects())
            case ast.Match(subject, cases):
                return _then(read(subject), reduce(_either, map(read, cases), Effects()))
            case (
                ast.MatchAs(name=str(name))
                | ast.MatchStar(str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                return _then(read(*ast.iter_child_nodes(node)), _binding(name))
            case ast.Raise() | ast.Return() | ast.Break() | ast.Continue():
                return _then(read(*ast.iter_child_nodes(node)), Effects(ends=True))
            case _ if isinstance(node, _Comprehension):
                return self._comprehension(node)
            case _ if isinstance(node, _Function | ast.ClassDef):
                return self._definition(node)
        return read(*ast.iter_child_nodes(node))

    def _bound(self, value: ast.expr, *targets: ast.expr) -> Effects:
        effects = self.read(*targets)
        holders = effects.binds | effects.changes
        for kept in _stored(value):  # a function in a variable or a table runs where that is used
            later = Effects(reaches={kept.id}) if isinstance(kept, ast.Name) else self.read(kept)
            self.helpers += [(name, later) for name in sorted(holders)]
        effects.shares |= {(one, other) for one in holders for other in holders | self._held(value)}
        return effects

    def _calling(self, call: ast.Call) -> Effects:
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        is_changing = name in _CHANGING or any(one.arg == "inplace" for one in call.keywords)
        if name in _CONSUMING and call.args:
            return self._storing(call.args[0], call)
        if isinstance(call.func, ast.Attribute):
            effects = self._storing(call.func.value, call) if is_changing else Effects()
            return _then(effects, Effects(reaches={f".{name}"}))
        return Effects(calls={name} - {""}, ends=name == "final_answer")

    def _storing(self, container: ast.expr, call: ast.Call) -> Effects:
        """A call that may change a container, put its arguments into it, or fill one of them."""
        holders = self._held(container)
        given = {name for one in (*call.args, *call.keywords) for name in self._held(one)}
        return Effects(changes=holders, shares={(a, b) for a in holders for b in given})

    def _held(self, node: ast.AST) -> set[str]:
        """The names whose objects, or parts of them, a value may hold."""
        match node:
            case ast.Name(name):
                return {name}
            case ast.Attribute(base) | ast.Subscript(base):
                return self._held(base)
            case ast.Call(ast.Name(name)) if name in self._fresh:
                return set()
            case ast.Compare() | ast.JoinedStr() | ast.UnaryOp() | ast.Lambda():
                return set()
            case ast.BinOp(op=ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Mod() | ast.Pow()):
                return set()
        return {name for child in ast.iter_child_nodes(node) for name in self._held(child)}

    def _comprehension(self, node: _Comprehension) -> Effects:
        inner, own = Effects(), set()
        for clause in node.generators:
            target = self._bound(clause.iter, clause.target)
            inner = reduce(_then, (inner, self.read(clause.iter), target, self.read(*clause.ifs)))
            own |= target.binds
        elements = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        inner = _then(inner, self.read(*elements))
        inner.binds -= own
        inner.surely, inner.ends = set(), False
        return inner

    def _definition(self, node: _Function | ast.ClassDef) -> Effects:
        """A lambda may be called at once. The effects of any other helper come where it is used."""
        body = [node.body] if isinstance(node, ast.Lambda) else node.body
        parts = [one for one in ast.iter_child_nodes(node) if one not in body]
        given = {one.arg for part in parts for one in ast.walk(part) if isinstance(one, ast.arg)}
        known = len(self.helpers)
        inner = reduce(_then, [self.read(*body), *(it for _, it in self.helpers[known:])])
        shared = {n for one in ast.walk(node) if isinstance(one, ast.Global) for n in one.names}
        local = (inner.binds | given) - shared
        graph: nx.Graph[str] = nx.Graph()  # given its edges, it would import pandas and SciPy
        graph.add_edges_from(inner.shares)
        reached = {n for one in inner.changes if one in graph for n in nx.descendants(graph, one)}
        changed = inner.changes | reached
        returned = {
            name
            for one in ast.walk(node)
            if isinstance(one, ast.Return | ast.Yield) and one.value
            for name in self._held(one.value) - local
        }
        inner = Effects(
            uses=inner.uses - local,
            binds=inner.binds & shared,
            changes=(changed - local) | ({_ARGUMENTS} if changed & given else set()),
            calls=inner.calls - local,
            reaches=inner.reaches,
        )
        if isinstance(node, ast.ClassDef):
            self.helpers += [(f".{name}", it) for name, it in self.helpers[known:]]
        if isinstance(node, ast.Lambda):
            return _then(self.read(*parts), inner)
        inner.shares = {(node.name, name) for name in returned}
        self.helpers.append((node.name, inner))
        return _then(self.read(*parts), _binding(node.name))


def _stored(value: ast.AST) -> list[ast.Name | ast.Lambda]:
    """The parts of a value that may be functions, kept to be called later."""
    if isinstance(value, ast.Name | ast.Lambda):
        return [value]
    is_partial = isinstance(value, ast.Call) and ast.unparse(value.func).endswith("partial")
    holds = is_partial or isinstance(value, ast.Dict | ast.List | ast.Tuple | ast.IfExp)
    return [it for part in ast.iter_child_nodes(value) for it in _stored(part)] if holds else []


def _binding(name: str) -> Effects:
    return Effects(binds={name}, surely={name})
