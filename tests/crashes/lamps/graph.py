from langgraph.graph import START, StateGraph

from freeze.runtime import node

from . import nodes
from .state import State

graph = StateGraph(State)
graph.add_node("light_lamps", node(nodes.light_lamps))
graph.add_node("report", node(nodes.report))
graph.add_edge(START, "light_lamps")
graph.add_edge("light_lamps", "report")
