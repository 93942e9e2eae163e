from langgraph.graph import START, StateGraph

from freeze.runtime import node

from . import nodes
from .state import State

steps = [(f"step_{number}", node(nodes.tick_off)) for number in range(20)]
graph = StateGraph(State)
graph.add_sequence([("fetch", node(nodes.fetch)), *steps])
graph.add_edge(START, "fetch")
