"""The benchmarks' workflows as LangGraph graphs of the usual kind: one node a call, SqliteSaver."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

Tools = Mapping[str, Callable[..., Any]]


class Peer:
    """A graph with synchronous checkpoints, under the SQLite settings of freeze's store."""

    def __init__(self, graph: StateGraph, store: Path) -> None:
        connection = sqlite3.connect(store, check_same_thread=False)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        saver = SqliteSaver(connection)
        saver.setup()
        self._graph = graph.compile(checkpointer=saver)

    def run(self, inputs: object, key: str) -> Any:
        """Run to the end, approving whatever waits, and give the output."""
        state = self._graph.invoke(inputs, _config(key), durability="sync")
        while "__interrupt__" in state:
            state = self._graph.invoke(Command(resume=True), _config(key), durability="sync")
        return state.get("output")

    def resume(self, inputs: object, key: str) -> Any:
        """Go on from the last checkpoint, or start again if there is none."""
        begun = self._graph.get_state(_config(key)).created_at
        return self.run(None if begun else inputs, key)


def _config(key: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": key}, "recursion_limit": 100_000}


class RefundState(TypedDict, total=False):
    ticket_id: str
    ticket: dict
    order: dict
    earlier: list[dict]
    action: str
    output: Decimal


def refunds(tools: Tools, model: Any, *, keyed: bool = False) -> StateGraph:
    """The workflow of graphs/refunds. If `keyed`, the ticket's id is the refund's key."""

    def read_ticket(state: RefundState) -> RefundState:
        return {"ticket": vars(tools["read_ticket"](state["ticket_id"]))}

    def find_order(state: RefundState) -> RefundState:
        return {"order": vars(tools["find_order"](state["ticket"]["order_id"]))}

    def list_refunds(state: RefundState) -> RefundState:
        return {"earlier": list(map(vars, tools["list_refunds"](state["ticket"]["order_id"])))}

    def decide(state: RefundState) -> RefundState:
        reply = model.complete([{"role": "user", "content": f"Is this our fault? {state}"}])
        return {"action": json.loads(reply.text)["action"], "output": Decimal(0)}

    def refund(state: RefundState) -> RefundState:
        amount = state["order"]["total"] - sum(each["amount"] for each in state["earlier"])
        if amount > 100 and not interrupt({"refund": amount}):
            raise PermissionError("The refund was rejected.")
        key = state["ticket_id"] if keyed else ""
        tools["refund"](state["ticket"]["order_id"], amount, idempotency_key=key)
        return {"output": amount}

    def close_ticket(state: RefundState) -> RefundState:
        tools["close_ticket"](state["ticket_id"], "refunded" if state["output"] else "declined")
        return {}

    graph = StateGraph(RefundState)
    graph.add_sequence([read_ticket, find_order, list_refunds, decide])
    graph.add_sequence([refund, close_ticket])
    graph.add_edge(START, "read_ticket")
    graph.add_conditional_edges(
        "decide", lambda state: "refund" if state["action"] == "refund" else "close_ticket"
    )
    return graph


class CarryState(TypedDict, total=False):
    size: int
    document: str
    output: int


def carry(tools: Tools) -> StateGraph:
    """The workflow of benchmarks/graphs/carry."""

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
    """The workflow of benchmarks/graphs/loop."""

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
