"""The suppliers example, written directly in LangGraph."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from freeze.model import Model
from peers.checkpointed import Tools


class State(TypedDict, total=False):
    part: str
    most: int
    offers: list[dict[str, Any]]
    output: dict[str, Any]


def graph(tools: Tools, model: Model) -> StateGraph:
    def gather_offers(state: State) -> State:
        offers = []
        for supplier in tools["list_suppliers"]():
            page = 1
            while page:
                prices = tools["read_prices"](supplier, state["part"], page)
                offers += prices.offers
                page = prices.next_page
        return {"offers": [vars(offer) for offer in offers]}

    def pick(state: State) -> State:
        fitting = [it for it in state["offers"] if it["pack_size"] <= state["most"]]
        best = min(fitting, key=lambda it: it["pack_price"] / it["pack_size"])
        choice = {name: best[name] for name in ("supplier", "pack_size")}
        return {"output": choice | {"unit_cost": best["pack_price"] / best["pack_size"]}}

    steps = StateGraph(State).add_sequence([gather_offers, pick])
    return steps.add_edge(START, "gather_offers")
