from freeze.guards import expect, expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools

SHELF = "returns"


def look_up_parcel(state: State, tools: Tools) -> Update:
    """Look up the parcel."""
    parcel = tools.find_parcel(parcel_id=state.parcel_id)
    worth = sum(item["price"] for item in parcel["items"])
    modest = worth < 500
    expect(modest, "a modest sum")
    return {"parcel": parcel, "total": worth - state.fee}


def restock_items(state: State, tools: Tools) -> Update:
    """Put what is unopened back on sale."""
    for item in state.parcel["items"]:
        if item["opened"]:
            continue
        tools.restock(item["sku"], SHELF)
    return {}


def pay_back(state: State, tools: Tools) -> Update:
    """Refund the customer."""
    reason = decisions.choose_reason(state.parcel["note"]).reason
    reply = tools.refund(customer=state.parcel["customer"], amount=state.total, reason=reason)
    expect_reply(reply, "Refunded.")
    return {"output": state.total}
