"""The two chores, written directly in LangGraph."""

from itertools import pairwise
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from peers.checkpointed import Tools


class CarryState(TypedDict, total=False):
    size: int
    document: str
    output: int


def carry(tools: Tools) -> StateGraph:
    def fetch(state: CarryState) -> CarryState:
        return {"document": tools["fetch_document"](state["size"])}

    def tick_off(state: CarryState) -> CarryState:
        done = state.get("output", 0)
        tools["tick_off"](state["document"][done], idempotency_key="")
        return {"output": done + 1}

    steps = {"fetch": fetch} | {f"step_{number}": tick_off for number in range(20)}
    graph = StateGraph(CarryState)
    for name, step in steps.items():
        graph.add_node(name, step)
    for before, after in pairwise([START, *steps, END]):
        graph.add_edge(before, after)
    return graph


class LoopState(TypedDict, total=False):
    size: int
    items: list[str]
    output: int


def loop(tools: Tools) -> StateGraph:
    def list_items(state: LoopState) -> LoopState:
        return {"items": tools["list_items"](state["size"]), "output": 0}

    def tick_off(state: LoopState) -> LoopState:
        tools["tick_off"](state["items"][state["output"]], idempotency_key="")
        return {"output": state["output"] + 1}

    graph = StateGraph(LoopState)
    graph.add_sequence([list_items, tick_off])
    graph.add_edge(START, "list_items")
    graph.add_conditional_edges(
        "tick_off", lambda state: "tick_off" if state["output"] < len(state["items"]) else END
    )
    return graph
