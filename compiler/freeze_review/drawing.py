"""A graph's diagram, for Graphviz and for Mermaid. Words and outlines tell its nodes apart."""

import html
import re
import textwrap
from collections.abc import Collection, Iterator

import graphviz

from freeze.web import showing
from freeze_review import wording
from freeze_review.workflow import END, START, Edge, Node, Workflow

NO_DOT = "Graphviz's `dot` is missing or failed. Install Graphviz"
INK, FAINT = "#1f2328", "#59636e"
_APPROVAL = wording.protection("approve")
_LOOKS = {
    "code": {"style": "rounded,filled", "fillcolor": "#f3f6fa", "color": "#7d8896"},
    "decision": {"style": "rounded,filled,dashed", "fillcolor": "#f4eefe", "color": "#7a4fd1"},
    "write": {"style": "filled", "fillcolor": "#fff2e2", "color": "#b85c00"},
}
_PENS = {"code": "1", "decision": "1.6", "write": "2.2"}
_BRACKETS = {"code": ("(", ")"), "decision": ("{{", "}}"), "write": ("[", "]")}


def kind(node: Node) -> str:
    return "write" if _makes(node, "write") else "decision" if node.decisions else "code"


def _makes(node: Node, kind: str) -> bool:
    return any(call.kind == kind for call in node.writes)


def tags(workflow: Workflow, node: Node) -> list[str]:
    held = {
        "asks a model": bool(node.decisions),
        "asks the user": _makes(node, "message"),
        "writes": _makes(node, "write"),
        _APPROVAL: workflow.may_need_approval(node),
    }
    grants = workflow.manifest.grants
    otherwise = "may use files" if grants and (grants.read or grants.write) else "computes"
    plain = ["reads" if node.reads else otherwise] * (not node.writes and not node.decisions)
    return plain + [tag for tag, holds in held.items() if holds]


def identifiers(workflow: Workflow) -> dict[str, str]:
    """For each node, a name that any of the formats takes."""
    numbered = {node.name: f"n{index}" for index, node in enumerate(workflow.nodes, 1)}
    return {START: "start", END: "stop", **numbered}


def dot(
    workflow: Workflow, untaken: Collection[Edge] = (), *, compact: bool = False
) -> graphviz.Digraph:
    """A compact one leaves out what each node does."""
    font = {"fontname": "Helvetica", "fontcolor": INK}
    drawing = graphviz.Digraph(
        "graph",
        graph_attr={"nodesep": "0.3", "ranksep": "0.28", "pad": "0.15"},
        node_attr={**font, "shape": "box", "fontsize": "12", "margin": "0.14,0.08"},
        edge_attr={**font, "fontsize": "10", "color": FAINT, "arrowsize": "0.7"},
    )
    names = identifiers(workflow)
    for end in (START, END):
        look = {"shape": "plaintext", "fontcolor": FAINT, "height": "0.2", "margin": "0.05"}
        drawing.node(names[end], wording.step(end), id=names[end], **look)
    for node in workflow.nodes:
        look = {**_LOOKS[kind(node)], "penwidth": _PENS[kind(node)], "id": names[node.name]}
        if node.decisions and kind(node) == "write":
            look["style"] += ",dashed"
        if workflow.may_need_approval(node):
            look |= {"peripheries": "2", "penwidth": "1.6"}
        drawing.node(names[node.name], _label(workflow, node, compact), **look)
    for index, edge in enumerate(workflow.edges):
        lines = _wrapped(wording.brief(edge.label, 100), 22 if compact else 30) + ["(no run)"] * (
            edge in untaken
        )
        label = "".join(f'  {_escaped(line)}  <br align="left"/>' for line in lines)
        look = {"id": f"e{index}", **({"style": "dotted"} if edge in untaken else {})}
        drawing.edge(names[edge.source], names[edge.target], label and f"<{label}>", **look)
    return drawing


def svg(drawing: graphviz.Digraph) -> str | None:
    """None where Graphviz's `dot` is missing or does not work."""
    try:
        return str(drawing.pipe(format="svg", encoding="utf-8", quiet=True))
    except (graphviz.ExecutableNotFound, graphviz.CalledProcessError, OSError):
        return None


def mermaid(workflow: Workflow) -> Iterator[str]:
    names = identifiers(workflow)
    yield "flowchart TD"
    yield from (f'    {names[end]}(["{wording.step(end)}"])' for end in (START, END))
    for node in workflow.nodes:
        opening, closing = (
            ("[[", "]]") if workflow.may_need_approval(node) else _BRACKETS[kind(node)]
        )
        label = "<br/>".join(
            map(_quoted, (node.name, ", ".join(tags(workflow, node) + _checks(node))))
        )
        yield f'    {names[node.name]}{opening}"{label}"{closing}:::{kind(node)}'
    for edge in workflow.edges:
        label = f'|"{_quoted(wording.brief(edge.label, 100))}"|' if edge.conditions else ""
        yield f"    {names[edge.source]} -->{label} {names[edge.target]}"
    for name, look in _LOOKS.items():
        colours = f"fill:{look['fillcolor']},stroke:{look['color']},color:{INK}"
        yield f"    classDef {name} {colours},stroke-width:{_PENS[name]}px"


def _checks(node: Node) -> list[str]:
    return [wording.counted(len(node.guards), "guard")] * bool(node.guards)


def _label(workflow: Workflow, node: Node, compact: bool) -> str:
    def small(text: str, size: int) -> str:
        return f'<font point-size="{size}" color="{FAINT}">{_escaped(text)}</font>'

    heading = " · ".join(tag for tag in tags(workflow, node) if tag != _APPROVAL).upper()
    checks = [f"■ {_APPROVAL}"] * workflow.may_need_approval(node)
    checks += [f"◆ {one}" for one in _checks(node)]
    rows = [
        small(heading, 9),
        f"<b>{_escaped(wording.brief(node.name, 60))}</b>",
        *(
            small(line, 10)
            for line in _wrapped(wording.brief(node.summary, 120), 42)
            if not compact
        ),
        *(small(line, 10) for line in checks),
    ]
    cells = "".join(f'<tr><td align="left">{row}</td></tr>' for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>'


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(showing.visible(text), width, break_long_words=False)


def _escaped(text: str) -> str:
    """Text for an HTML-like label, in which Graphviz also reads backslash escapes."""
    return html.escape(showing.visible(text) or " ").replace("\\", "\\\\")


def _quoted(text: str) -> str:
    return re.sub(r"[^\w ,.=!()-]", lambda found: f"#{ord(found[0])};", showing.visible(text))
