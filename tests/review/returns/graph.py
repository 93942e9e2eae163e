from typing import Literal

from langgraph.graph import END, START, StateGraph

from freeze.runtime import node

from . import nodes
from .state import State


def after_restock_items(state: State) -> Literal["pay_back", "__end__"]:
    if state.total > 0:
        return "pay_back"
    return "__end__"


graph = StateGraph(State)
graph.add_node("look_up_parcel", node(nodes.look_up_parcel))
graph.add_node("restock_items", node(nodes.restock_items))
graph.add_node("pay_back", node(nodes.pay_back))

graph.add_edge(START, "look_up_parcel")
graph.add_edge("look_up_parcel", "restock_items")
graph.add_conditional_edges("restock_items", after_restock_items)
graph.add_edge("pay_back", END)
