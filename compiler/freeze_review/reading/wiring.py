"""Reads the nodes and edges that graph.py adds."""

import ast
from dataclasses import dataclass, field
from typing import Any

from freeze.runtime.folder.manifest import RESTORE, GraphError
from freeze_review.reading import syntax
from freeze_review.reading.modules import Module
from freeze_review.workflow import END, START, Line

_ENDS = {"START": START, "END": END}
_FIRST, _SECOND = ("node", "start_key", "source", "key"), ("action", "end_key", "path")
_READ = (
    *_FIRST,
    *_SECOND,
    "path_map",
)  # unlike other parameters, such as a retry policy


@dataclass(frozen=True)
class Router:
    """`targets` maps what the function returns to a node. It is empty if nothing declares them."""

    function: ast.expr
    targets: dict[Any, str]


@dataclass
class Wiring:
    functions: dict[str, ast.expr] = field(default_factory=dict)
    edges: list[tuple[str, str]] = field(default_factory=list)
    routers: list[tuple[str, Router]] = field(default_factory=list)
    unread: list[Line] = field(default_factory=list)


def read_wiring(module: Module) -> Wiring:
    if "graph" not in module.declared:
        raise GraphError(f"{module.path} has no valid `graph`. {RESTORE}")
    wiring, mentions = Wiring(), []
    for statement in module.tree.body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("graph"), method)) as call):
                if named := _add(wiring, module, method, call):
                    mentions += [(call, name) for name in named]
                    if all(one.arg in _READ for one in call.keywords):
                        continue
            case ast.Assign([ast.Name("graph")], ast.Call(ast.Name("StateGraph"))):
                continue
        names = (one.id for one in ast.walk(statement) if isinstance(one, ast.Name))
        if statement in module.loose or "graph" in names:
            wiring.unread.append(module.head(statement))
    for call, name in mentions:
        if name not in (*wiring.functions, START, END) and not wiring.unread:
            fault = f"leads to or from {name!r}, which is not a node"
            raise module.damaged(call, fault, "Add that node, or correct the name.")
    if not wiring.unread and all(source != START for source, _ in (*wiring.edges, *wiring.routers)):
        raise GraphError(f"{module.path} has no edge from START. {RESTORE}")
    return wiring


def node_name(node: ast.expr | None) -> str | None:
    return _ENDS.get(node.id) if isinstance(node, ast.Name) else syntax.text_of(node)


def _add(wiring: Wiring, module: Module, method: str, call: ast.Call) -> list[str]:
    """The nodes that a call of the builder names; none if it cannot be read."""
    first = node_name(syntax.argument(call, 0, *_FIRST))
    second = syntax.argument(call, 1, *_SECOND)
    match method, first, second:
        case "add_node", str(name), ast.Call(ast.Name("node" | "confined"), [function]):
            if name in wiring.functions:
                raise module.damaged(
                    call, f"adds the node {name!r} again", "Remove one of the two."
                )
            wiring.functions[name] = function
            return [name]
        case "add_edge", str(source), _ if target := node_name(second):
            wiring.edges.append((source, target))
            return [source, target]
        case "set_entry_point" | "set_finish_point", str(name), None:
            wiring.edges.append((START, name) if method == "set_entry_point" else (name, END))
            return [name]
        case "add_conditional_edges", str(source), ast.expr() as function:
            targets = _targets(module, function, syntax.argument(call, 2, "path_map"))
            wiring.routers.append((source, Router(function, targets)))
            return [source, *targets.values()]
    return []


def _targets(module: Module, function: ast.expr, given: ast.expr | None) -> dict[Any, str]:
    match given:
        case ast.Dict(keys, values):
            labels = (
                key.value if isinstance(key, ast.Constant) else node_name(key) for key in keys
            )
            pairs = zip(labels, map(node_name, values), strict=True)
            return {label: name for label, name in pairs if name}
        case ast.List(members) | ast.Tuple(members):
            return {name: name for name in map(node_name, members) if name}
    returns = getattr(module.declared.get(syntax.printed(function)), "returns", None)
    return {name: str(name) for name in (syntax.options(returns) if returns else ())}
