"""A kitchen shop settles its customers' requests for refunds."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import helpdesk
from client import request

import freeze

APPROVAL_ABOVE = 100


@dataclass
class Ticket:
    order_id: str
    message: str


@dataclass
class Order:
    item: str
    total: Decimal


@dataclass
class Refund:
    id: str
    amount: Decimal


@freeze.tool(effect="read")
def read_ticket(ticket_id: str) -> Ticket:
    """What the customer wrote, and about which order."""
    if ticket_id not in helpdesk.TICKETS:
        raise LookupError(f"There is no ticket {ticket_id!r}.")
    return Ticket(**helpdesk.TICKETS[ticket_id])


@freeze.tool(effect="read")
def find_order(order_id: str) -> Order:
    """What the customer bought, and paid for it."""
    order = request("GET", "orders", order_id)
    return Order(order["item"], Decimal(order["total"]))


@freeze.tool(effect="read")
def list_refunds(order_id: str) -> list[Refund]:
    """What we have already paid back on this order."""
    refunds = request("GET", "orders", order_id, "refunds")
    return [Refund(it["id"], Decimal(it["amount"])) for it in refunds if it["status"] == "paid"]


def find_refund(order_id: str, idempotency_key: str) -> str | None:
    """The id of the refund made with this key, if the service got that far."""
    refunds = request("GET", "orders", order_id, "refunds")
    return next((it["id"] for it in refunds if it["idempotency_key"] == idempotency_key), None)


def void_refund(result: str, idempotency_key: str) -> None:
    """An undo is a write too: with a key, it is safe to send again after a crash."""
    request("POST", "refunds", result, "void", key=idempotency_key)


@freeze.tool(
    effect="write",
    approve=lambda amount: amount > APPROVAL_ABOVE,
    reconcile=find_refund,
    undo=void_refund,
)
def refund(order_id: str, amount: Decimal, *, idempotency_key: str) -> str:
    """Pay an amount back to the customer, and return the refund's id."""
    body = {"amount": str(amount)}
    return str(request("POST", "orders", order_id, "refunds", body=body, key=idempotency_key)["id"])


def find_closing(ticket_id: str, outcome: str) -> str | None:
    return "closed" if outcome in helpdesk.closings(ticket_id) else None


@freeze.tool(effect="write", reconcile=find_closing)
def close_ticket(ticket_id: str, outcome: Literal["refunded", "declined"]) -> str:
    """Close a ticket, and mail its outcome to the customer."""
    helpdesk.close(ticket_id, outcome)
    return "closed"


task = freeze.Task(
    "Settle support ticket {ticket_id}. Look at its order and that order's earlier refunds. If the "
    "customer's trouble is our fault, refund the order's total less the earlier refunds, and close "
    "the ticket as refunded. Otherwise close it as declined. Answer with the amount refunded.",
    tools=[read_ticket, find_order, list_refunds, refund, close_ticket],
)
