"""The order of the steps."""

from typing import Literal

from langgraph.graph import END, START, StateGraph

from freeze.runtime import node

from . import nodes
from .state import State


def after_read_delivery(state: State) -> Literal["choose_shelves", "judge_remark"]:
    return "choose_shelves" if state.delivery["remark"] is None else "judge_remark"


def after_judge_remark(state: State) -> Literal["refuse_delivery", "choose_shelves"]:
    return "refuse_delivery" if state.next == "refuse_delivery" else "choose_shelves"


graph = StateGraph(State)
graph.add_node("read_delivery", node(nodes.read_delivery))
graph.add_node("judge_remark", node(nodes.judge_remark))
graph.add_node("refuse_delivery", node(nodes.refuse_delivery))
graph.add_node("choose_shelves", node(nodes.choose_shelves))
graph.add_node("shelve_parcels", node(nodes.shelve_parcels))

graph.add_edge(START, "read_delivery")
graph.add_conditional_edges("read_delivery", after_read_delivery)
graph.add_conditional_edges("judge_remark", after_judge_remark)
graph.add_edge("refuse_delivery", END)
graph.add_edge("choose_shelves", "shelve_parcels")
graph.add_edge("shelve_parcels", END)
