"""Many reads at once, as LangGraph's own map and reduce."""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send


class State(TypedDict, total=False):
    accounts: list[str]
    balances: Annotated[list[int], operator.add]
    output: int


def graph(balance: Callable[[str], int]) -> StateGraph:
    def look_up(state: Any) -> State:
        return {"balances": [balance(state["account"])]}

    def fan_out(state: State) -> list[Send]:
        return [Send("look_up", {"account": account}) for account in state["accounts"]]

    def add_up(state: State) -> State:
        return {"output": sum(state["balances"])}

    graph = StateGraph(State)
    graph.add_node(look_up)
    graph.add_node(add_up)
    graph.add_conditional_edges(START, fan_out, ["look_up"])
    graph.add_edge("look_up", "add_up")
    graph.add_edge("add_up", END)
    return graph
