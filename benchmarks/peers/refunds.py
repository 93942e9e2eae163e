"""The refunds example, written directly in LangGraph."""

import json
from decimal import Decimal
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from freeze.model import Model
from peers.checkpointed import Tools

PROMPT = """\
A customer of our kitchen shop asks for a refund. We pay only if the trouble is our fault.
Answer {{"action": "refund"}} or {{"action": "close_ticket"}}, and nothing else.
Order: {order}
Earlier refunds: {earlier}
Ticket: {ticket}"""


class State(TypedDict, total=False):
    ticket_id: str
    ticket: dict
    order: dict
    earlier: list[dict]
    action: str
    output: Decimal


def graph(tools: Tools, model: Model, *, keyed: bool = False) -> StateGraph:
    """If `keyed`, the ticket's id is the refund's key."""

    def read_ticket(state: State) -> State:
        return {"ticket": vars(tools["read_ticket"](state["ticket_id"]))}

    def find_order(state: State) -> State:
        return {"order": vars(tools["find_order"](state["ticket"]["order_id"]))}

    def list_refunds(state: State) -> State:
        return {"earlier": list(map(vars, tools["list_refunds"](state["ticket"]["order_id"])))}

    def decide(state: State) -> State:
        reply = model.complete([{"role": "user", "content": PROMPT.format(**state)}])
        return {"action": json.loads(reply.text)["action"], "output": Decimal(0)}

    def refund(state: State) -> State:
        amount = state["order"]["total"] - sum(each["amount"] for each in state["earlier"])
        if amount > 100 and not interrupt({"refund": amount}):
            raise PermissionError("The refund was rejected.")
        key = state["ticket_id"] if keyed else ""
        tools["refund"](state["ticket"]["order_id"], amount, idempotency_key=key)
        return {"output": amount}

    def close_ticket(state: State) -> State:
        tools["close_ticket"](state["ticket_id"], "refunded" if state["output"] else "declined")
        return {}

    steps = StateGraph(State)
    steps.add_sequence([read_ticket, find_order, list_refunds, decide])
    steps.add_sequence([refund, close_ticket])
    steps.add_edge(START, "read_ticket")
    steps.add_conditional_edges(
        "decide", lambda state: "refund" if state["action"] == "refund" else "close_ticket"
    )
    return steps
