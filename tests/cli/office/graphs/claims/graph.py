from langgraph.graph import START, StateGraph

from freeze.runtime import node

from .nodes import settle
from .state import State

graph = StateGraph(State)
graph.add_node("settle", node(settle))
graph.add_edge(START, "settle")
