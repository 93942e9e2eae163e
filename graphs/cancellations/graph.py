"""The order of the steps."""

from typing import Literal

from freeze.runtime import node
from langgraph.graph import END, START, StateGraph

from . import nodes
from .state import State


def after_look_up_booking(state: State) -> Literal["ask_for_consent", "__end__"]:
    if state.answered:
        return "__end__"
    return "ask_for_consent"


def after_choose_consent(state: State) -> Literal["cancel_booking", "__end__"]:
    if state.answered:
        return "__end__"
    return "cancel_booking"


graph = StateGraph(State)
graph.add_node("ask_for_email", node(nodes.ask_for_email))
graph.add_node("find_email", node(nodes.find_email))
graph.add_node("look_up_booking", node(nodes.look_up_booking))
graph.add_node("ask_for_consent", node(nodes.ask_for_consent))
graph.add_node("choose_consent", node(nodes.choose_consent))
graph.add_node("cancel_booking", node(nodes.cancel_booking))

graph.add_edge(START, "ask_for_email")
graph.add_edge("ask_for_email", "find_email")
graph.add_edge("find_email", "look_up_booking")
graph.add_conditional_edges("look_up_booking", after_look_up_booking)
graph.add_edge("ask_for_consent", "choose_consent")
graph.add_conditional_edges("choose_consent", after_choose_consent)
graph.add_edge("cancel_booking", END)
