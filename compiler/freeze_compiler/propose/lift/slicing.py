"""Removes what a script's writes and answer do not need. Nothing is reordered or rewritten."""

from collections import defaultdict
from typing import Any

import libcst as cst
import networkx as nx

from freeze_compiler.drafts.script import Place, Script, blocks, own_nodes
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, called, code, find, replace, value_of

KEEP = "__keep__"  # a line `__keep__(name)` keeps what makes that variable, and is then removed
_WHOLE = cst.ClassDef | cst.FunctionDef | cst.Match | cst.Try | cst.TryStar
_IN_MEMORY = frozenset(name for kind in (dict, list, set, str) for name in dir(kind))
_PASS = cst.IndentedBlock([cst.SimpleStatementLine([cst.Pass()])])


def sliced(script: Script) -> str:
    units = [
        it for it in script.places if not any(isinstance(x.statement, _WHOLE) for x in it.within)
    ]
    graph = _dependences(script, units)
    roots = _Roots(script)
    graph.add_node(roots)
    graph.add_edges_from((roots, one) for one in units if roots.has(one))
    needed = nx.descendants(graph, roots)
    gone = {one.statement for one in units if one not in needed or _is_scaffold(one)}
    kept = [
        one for one in script.places if gone.isdisjoint(it.statement for it in (one, *one.within))
    ]
    names = [
        it.value for one in kept for it in own_nodes(one.statement) if isinstance(it, cst.Name)
    ]
    lonely = {name for name in names if names.count(name) == 1}
    return script.module.visit(_Remover(script, gone, lonely)).code.strip() + "\n"


def _dependences(script: Script, units: list[Place]) -> "nx.DiGraph[Any]":
    """An edge from each statement to those that it needs."""
    graph: nx.DiGraph[Any] = nx.DiGraph()
    sources: dict[str, list[Place]] = defaultdict(list)
    groups: dict[Place, list[Place]] = defaultdict(list)
    for unit in units:
        groups[(*unit.within, unit)[0]].append(unit)
    for top, group in groups.items():
        whole, own = script.flow.of(top.statement), defaultdict(list)
        effects = {unit: script.flow.of(_hollow(unit.statement)) for unit in group}
        for unit in group:
            for name in effects[unit].binds | effects[unit].changes:
                own[name].append(unit)
        for unit in group:
            uses = effects[unit].uses | effects[unit].calls
            earlier = (it for name in uses & (whole.uses | whole.calls) for it in sources[name])
            inner = (it for name in uses for it in own.get(name, ()))
            graph.add_edges_from((unit, it) for it in (*earlier, *inner, *unit.within[-1:]))
            loops = [it for it in unit.within if isinstance(it.statement, cst.For | cst.While)]
            if isinstance(unit.line, cst.Break | cst.Continue) or _jumps_out(unit):
                graph.add_edges_from((loop, unit) for loop in loops[-1:])
        for name, makers in own.items():
            sources[name] = [*(() if name in whole.surely else sources[name]), *makers]
    return graph


def _hollow(statement: cst.CSTNode) -> cst.CSTNode:
    inner = () if isinstance(statement, _WHOLE) else blocks(statement)
    return replace(statement, {block: _PASS for _, block in inner})


def _jumps_out(unit: Place) -> bool:
    kinds = (cst.Break, cst.Continue)
    return isinstance(unit.statement, _WHOLE) and any(any(find(unit.statement, it)) for it in kinds)


def _is_scaffold(place: Place) -> bool:
    match place.line:
        case cst.Assign(targets=[target], value=value):
            return code(target.target) == code(value)  # an input that was typed back into itself
        case cst.Expr(value=value):
            return called(value) == KEEP
    return False


class _Roots:
    """The statements that matter in themselves: they write, answer, stop, wait, or may do so."""

    def __init__(self, script: Script) -> None:
        self._script = script
        places = script.places
        imports = (it for it in places if isinstance(it.line, cst.Import | cst.ImportFrom))
        self._modules = {name for one in imports for name in script.flow.of(one.statement).binds}
        self._helpers = {it.name.value for it in find(script.module, cst.FunctionDef)}
        self._acting = {"final_answer", *filter(script.is_write, script.tools)}
        known = 0
        while known < (known := len(self._acting)):
            around = (it.statement for one in places if self._is_root(one) for it in one.within)
            kinds = cst.ClassDef | cst.FunctionDef
            self._acting |= {it.name.value for it in around if isinstance(it, kinds)}

    def has(self, unit: Place) -> bool:
        if isinstance(unit.statement, cst.ClassDef | cst.FunctionDef):
            return False
        inner = (it for it in self._script.places if unit in it.within)
        whole = isinstance(unit.statement, _WHOLE)
        return self._is_root(unit) or (whole and any(map(self._is_root, inner)))

    def _is_root(self, place: Place) -> bool:
        line = place.line
        if isinstance(line, cst.ClassDef | cst.FunctionDef):
            return False
        names = {it.value for it in own_nodes(line) if isinstance(it, cst.Name)}
        if isinstance(line, cst.Assert | cst.Raise) or names & self._acting:
            return True
        if isinstance(line, cst.Expr) and isinstance(call := line.value, cst.Call):
            name = code(call.func).rpartition(".")[2]
            harmless = (
                {*self._helpers, *self._script.tools, "decide"} if called(call) else _IN_MEMORY
            )
            if name not in harmless and not _is_a_peek(call):
                return True
        targets = [it.target for it in getattr(line, "targets", ())] or [
            getattr(line, "value", line)
        ]
        sets = isinstance(line, cst.Assign | cst.Expr) and not isinstance(targets[0], cst.Name)
        return sets and next(find(targets[0], cst.Name), cst.Name("_")).value in self._modules


def _is_a_peek(call: cst.Call) -> bool:
    """What is left of `print(open("notes.txt").read())`. No input bears on whether it fails."""
    modes = [it.value for it in call.args[1:] if not it.keyword or it.keyword.value == "mode"]
    is_fixed = all(value_of(it.value) is not NOT_A_LITERAL for it in call.args)
    return called(call) == "open" and is_fixed and all(value_of(it) in ("r", "rb") for it in modes)


class _Remover(cst.CSTTransformer):
    def __init__(self, script: Script, gone: set[Any], lonely: set[str]) -> None:
        self._script, self._gone, self._lonely = script, gone, lonely

    def on_visit(self, node: cst.CSTNode) -> bool:
        return node not in self._gone and not isinstance(node, cst.BaseExpression)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if original_node in self._gone:
            return cst.RemoveFromParent()
        match updated_node:
            case cst.SimpleStatementLine(body=[cst.Pass()]):
                return cst.RemoveFromParent()
            case cst.Assign(targets=[target], value=value) if self._script.is_write(called(value)):
                return cst.Expr(value) if code(target.target) in self._lonely else updated_node
            case cst.If(orelse=cst.Else(body=cst.IndentedBlock(body=[]))):
                return updated_node.with_changes(orelse=None)
        return updated_node
