"""The order of the steps."""

from freeze.runtime import node
from langgraph.graph import END, START, StateGraph

from . import nodes
from .state import State

graph = StateGraph(State)
graph.add_node("work_out_answer", node(nodes.work_out_answer))

graph.add_edge(START, "work_out_answer")
graph.add_edge("work_out_answer", END)
