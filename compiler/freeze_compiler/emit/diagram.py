"""graph.svg: the nodes and edges, for a pull request."""

import html
import textwrap

import graphviz

from freeze_compiler.emit.blueprint import Blueprint
from freeze_compiler.emit.graph import routes
from freeze_compiler.emit.lowering import Lowering
from freeze_compiler.emit.module import Module
from freeze_compiler.emit.summaries import summarise
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.printer import show
from freeze_compiler.partition import ways

_READS, _DECIDES, _WRITES = "#e8f1fb", "#fff3cd", "#fde2e0"
_LEGEND = r"\nblue reads or computes, yellow asks a model, red writes"


def diagram(plan: Blueprint) -> str | None:
    """None where Graphviz's `dot` is missing or does not work."""
    drawing = graphviz.Digraph(
        "graph",
        graph_attr={"fontname": "Helvetica", "fontsize": "10", "label": _LEGEND},
        node_attr={"fontname": "Helvetica", "shape": "box", "style": "rounded,filled"},
        edge_attr={"fontname": "Helvetica", "fontsize": "10"},
    )
    for end in ("START", "END"):
        drawing.node(end, end.lower(), shape="plaintext", style="")
    for step in plan.graph.steps:
        node = summarise(plan, step)
        colour = _DECIDES if node.kind == "decision" else _WRITES if node.writes else _READS
        label = f'<{node.name}<br/><font point-size="10">{_lines(node.summary)}</font>>'
        drawing.node(node.name, label, fillcolor=colour)
    names = plan.names.steps
    for source, route in routes(plan):
        for tests, target in ways(route):
            label = f"<  {_lines(condition(plan, tests))}  >" if tests else ""
            drawing.edge(
                names[source] if source else "START", names[target] if target else "END", label
            )
    try:
        return str(drawing.pipe(format="svg", encoding="utf-8", quiet=True))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError, OSError):
        return None


def condition(plan: Blueprint, tests: tuple[tuple[t.Term, bool], ...]) -> str:
    """When a way is taken, in a few words of code."""
    lowering = Lowering(plan, Module("", {}), None)
    held = [show(lowering.term(test)) for test, outcome in tests if outcome]
    return " and ".join(held) + ", otherwise" * (not tests[-1][1]) if held else "otherwise"


def _lines(text: str) -> str:
    """Text for an HTML-like label, in which Graphviz also reads backslash escapes."""
    return "<br/>".join(html.escape(line).replace("\\", "\\\\") for line in textwrap.wrap(text, 40))
