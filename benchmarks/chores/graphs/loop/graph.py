from langgraph.graph import START, StateGraph

from freeze.runtime import node

from . import nodes
from .state import State

graph = StateGraph(State)
graph.add_node("list_items", node(nodes.list_items))
graph.add_node("tick_off_each", node(nodes.tick_off_each))
graph.add_edge(START, "list_items")
graph.add_edge("list_items", "tick_off_each")
