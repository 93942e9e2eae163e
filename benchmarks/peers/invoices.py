"""The invoices example, written directly in LangGraph."""

import json
import re
from decimal import Decimal
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from freeze.model import Model
from peers.checkpointed import Tools

PROMPT = """\
This invoice to our bakery differs by {output} from what its delivery is worth. Going by the
supplier's remarks, we absorb a cost that we brought on ourselves, and reclaim any other.
Answer {{"treatment": "absorb"}} or {{"treatment": "reclaim"}}, and nothing else.
{document}"""


class State(TypedDict, total=False):
    invoice: str
    document: str
    delivery: str
    asked: Decimal
    treatment: str
    output: Decimal


def graph(tools: Tools, model: Model) -> StateGraph:
    def open_document(state: State) -> State:
        document = tools["open_document"](state["invoice"])
        delivery = re.search(r"Against delivery (\S+)", document)[1]
        asked = Decimal(re.search(r"Please pay\s+£([\d,.]+)", document)[1].replace(",", ""))
        return {"document": document, "delivery": delivery, "asked": asked}

    def find_delivery(state: State) -> State:
        goods = tools["find_delivery"](state["delivery"]).goods
        return {"output": state["asked"] - sum(it.quantity * it.unit_price for it in goods)}

    def post_payable(state: State) -> State:
        invoice = state["invoice"]
        tools["post_payable"](invoice, state["delivery"], state["asked"], idempotency_key=invoice)
        return {}

    def decide(state: State) -> State:
        reply = model.complete([{"role": "user", "content": PROMPT.format(**state)}])
        return {"treatment": json.loads(reply.text)["treatment"]}

    def book_variance(state: State) -> State:
        invoice, treatment = state["invoice"], state["treatment"]
        tools["book_variance"](invoice, state["output"], treatment, idempotency_key=invoice)
        return {}

    steps = StateGraph(State)
    steps.add_sequence([open_document, find_delivery, post_payable])
    steps.add_sequence([decide, book_variance])
    steps.add_edge(START, "open_document")
    steps.add_conditional_edges("post_payable", lambda state: "decide" if state["output"] else END)
    return steps
