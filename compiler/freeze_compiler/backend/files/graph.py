"""graph.py: the LangGraph wiring."""

from collections.abc import Iterator
from typing import Any

import libcst as cst

from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.cut import Fork, Route, Step, ways
from freeze_compiler.backend.writing.module import Module
from freeze_compiler.backend.writing.statements import Rewriter
from freeze_compiler.drafts.syntax import code

_END = "__end__"


def graph_source(plan: Blueprint) -> str:
    module = Module("The order of the steps.")
    module.imports("langgraph.graph", "START", "StateGraph")
    module.imports(".state", "State")
    if plan.is_confined:
        module.imports("freeze.runtime", "confined")
    else:
        module.imports("freeze.runtime", "node")
        module.imports(".", "nodes")
    node = 'confined("{0}")' if plan.is_confined else "node(nodes.{0})"
    nodes = (f'graph.add_node("{it}", {node.format(it)})' for it in plan.names.steps.values())
    edges = [_edge(plan, module, None, plan.graph.start)]
    edges += [_edge(plan, module, step, step.then) for step in plan.graph.steps]
    module.add("graph = StateGraph(State)", *nodes, "", *edges)
    return module.source()


def _edge(plan: Blueprint, module: Module, source: Step | None, route: Route) -> str:
    names, may_end = plan.names.steps, source is not None and plan.answers_early(source)
    origin = f'"{names[source]}"' if source else "START"
    if route is None:
        module.imports("langgraph.graph", "END")
        return f"graph.add_edge({origin}, END)"
    if isinstance(route, Step) and not may_end:
        return f'graph.add_edge({origin}, "{names[route]}")'
    router = f"after_{names[source]}" if source else "at_start"
    targets = dict.fromkeys(_target(plan, step) for step in (*ways(route), *[None] * may_end))
    module.imports("typing", "Literal")
    module.define(
        f"def {router}(state: State) -> Literal[{', '.join(targets)}]",
        *[f"if state.{plan.names.answered}:", f'    return "{_END}"'] * may_end,
        *_routing(plan, module, route),
    )
    return f"graph.add_conditional_edges({origin}, {router})"


def _routing(plan: Blueprint, module: Module, route: Route) -> Iterator[str]:
    if not isinstance(route, Fork):
        yield f"return {_target(plan, route)}"
        return
    if route not in plan.graph.flags.values():
        header = cst.ensure_type(route.statement.body, cst.IndentedBlock).header
        notes = (*(one.comment for one in route.statement.leading_lines), header.comment)
        yield from (one.value for one in notes if one)
    test: Any = route.statement.test.visit(Rewriter(plan, module, ()))
    yield f"if ({code(test)}):"
    yield from (f"    {line}" for line in _routing(plan, module, route.then))
    yield from _routing(plan, module, route.otherwise)


def _target(plan: Blueprint, step: Step | None) -> str:
    return f'"{plan.names.steps[step] if step else _END}"'
