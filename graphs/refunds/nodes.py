"""The steps of the task."""

from freeze.guards import expect_distinct, expect_reply

from . import decisions
from .state import State, Update
from .tools import Tools


def look_up_ticket_and_order_and_refunds(state: State, tools: Tools) -> Update:
    """Look up the ticket, the order and the refunds."""
    ticket = tools.read_ticket(ticket_id=state.ticket_id)
    order = tools.find_order(order_id=ticket["order_id"])
    earlier = tools.list_refunds(order_id=ticket["order_id"])
    expect_distinct(earlier)
    return {"ticket": ticket, "order": order, "earlier": earlier}


def choose_action(state: State, tools: Tools) -> Update:
    """Ask the model to choose what to do: close_ticket or refund."""
    action = decisions.choose_action(
        order=state.order, refunds=state.earlier, ticket=state.ticket
    ).action
    return {"action": action}


def close_ticket_declined(state: State, tools: Tools) -> Update:
    """Close a ticket with the outcome 'declined', then give the answer."""
    reply = tools.close_ticket(ticket_id=state.ticket_id, outcome="declined")
    expect_reply(reply, "closed")
    return {"output": 0}


def refund(state: State, tools: Tools) -> Update:
    """Pay an amount back to the customer."""
    amount_due = state.order["total"] - sum(item["amount"] for item in state.earlier)
    reply = tools.refund(order_id=state.ticket["order_id"], amount=amount_due)
    expect_reply(reply, "RF-#")
    return {"amount_due": amount_due}


def close_ticket_refunded(state: State, tools: Tools) -> Update:
    """Close a ticket with the outcome 'refunded', then give the answer."""
    reply = tools.close_ticket(ticket_id=state.ticket_id, outcome="refunded")
    expect_reply(reply, "closed")
    return {"output": state.amount_due}
