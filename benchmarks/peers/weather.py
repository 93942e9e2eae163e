"""The weather example, written directly in LangGraph."""

from statistics import mean
from typing import TypedDict

from langgraph.graph import START, StateGraph

from freeze.model import Model
from peers.checkpointed import Tools


class State(TypedDict, total=False):
    cities: list[str]
    margin: float
    outliers: list[str]
    output: dict[str, int]


def graph(tools: Tools, model: Model) -> StateGraph:
    def find_outliers(state: State) -> State:
        degrees = {city: tools["get_weather"](city).temperature for city in state["cities"]}
        usual = mean(degrees.values())
        return {"outliers": [it for it in degrees if abs(degrees[it] - usual) > state["margin"]]}

    def check_air(state: State) -> State:
        return {"output": {it: tools["get_air_quality"](it).index for it in state["outliers"]}}

    steps = StateGraph(State).add_sequence([find_outliers, check_air])
    return steps.add_edge(START, "find_outliers")
