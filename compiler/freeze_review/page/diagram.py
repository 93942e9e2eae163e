"""Graphviz's picture, made a part of the page: its nodes are buttons, and the style colours it."""

from collections.abc import Collection
from itertools import pairwise
from xml.etree import ElementTree

from markupsafe import Markup

from freeze.web import showing
from freeze_review import drawing
from freeze_review.workflow import END, START, Edge, Workflow

_PIXELS_A_POINT = 1.15


def inline(workflow: Workflow, untaken: Collection[Edge] = ()) -> Markup | None:
    """None without Graphviz."""
    if (picture := drawing.svg(drawing.dot(workflow, untaken, compact=True))) is None:
        return None
    root, ids = ElementTree.fromstring(picture), drawing.identifiers(workflow)
    nodes = {ids[node.name]: node for node in workflow.nodes}
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for parent in list(root.iter()):
        is_paper = parent.get("class") == "graph"
        parent[:] = [
            one for one in parent if one.tag != "title" and (one.tag == "g" or not is_paper)
        ]
        if parent.tag == "text" and parent.get("fill") == drawing.FAINT:
            parent.set("class", "faint")
        name = parent.attrib.pop("id", "")
        if node := nodes.get(name):
            label = f"{node.name}: {', '.join(drawing.tags(workflow, node))}"
            parent.attrib |= {"class": f"node {drawing.kind(node)}", "data-node": name}
            parent.attrib |= {
                "role": "button",
                "tabindex": "-1",
                "aria-label": showing.visible(label),
            }
        if parent.get("class") == "edge" or node:
            parent.set("data-part", name)
    for side in ("width", "height"):
        root.set(side, str(round(float(root.attrib[side].removesuffix("pt")) * _PIXELS_A_POINT)))
    root.attrib |= {"role": "group", "aria-label": "The graph's nodes and routes"}
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def route(workflow: Workflow, nodes: list[str], *, ended: bool = True) -> str:
    """The parts of the picture that a run passed through."""
    ids, steps = drawing.identifiers(workflow), set(pairwise([START, *nodes, *[END] * ended]))
    edges = (
        f"e{i}" for i, edge in enumerate(workflow.edges) if (edge.source, edge.target) in steps
    )
    return " ".join([*(ids[name] for name in nodes if name in ids), *edges])
