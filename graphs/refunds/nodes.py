"""The steps of the task."""

from decimal import Decimal

from freeze.guards import expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools


def look_up_refunds(state: State, tools: Tools) -> Update:
    """Look up the ticket, the order and the refunds."""
    ticket = tools.read_ticket(ticket_id=state.ticket_id)
    order = tools.find_order(order_id=ticket["order_id"])
    earlier = tools.list_refunds(order_id=ticket["order_id"])
    return {"ticket": ticket, "order": order, "earlier": earlier}


def choose_action(state: State, tools: Tools) -> Update:
    """Ask the model what to do: close ticket or refund."""
    action = decisions.choose_action(state.order, state.earlier, state.ticket).action
    return {"action": action}


def close_ticket_declined(state: State, tools: Tools) -> Update:
    """Close a ticket."""
    reply = tools.close_ticket(ticket_id=state.ticket_id, outcome="declined")
    expect_reply(reply, "closed")
    return {"output": 0}


def refund_for_ticket(state: State, tools: Tools) -> Update:
    """Pay an amount back to the customer."""
    already = sum((refund["amount"] for refund in state.earlier), Decimal(0))
    amount_due = state.order["total"] - already
    reply = tools.refund(order_id=state.ticket["order_id"], amount=amount_due)
    expect_reply(reply, "RF-#")
    return {"amount_due": amount_due}


def close_ticket_refunded(state: State, tools: Tools) -> Update:
    """Close a ticket."""
    reply = tools.close_ticket(ticket_id=state.ticket_id, outcome="refunded")
    expect_reply(reply, "closed")
    return {"output": state.amount_due}
