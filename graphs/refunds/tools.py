"""The only tools that this graph may call, and what they return.

A row lists the keys that the graph uses. A result of another shape stops the run.
"""

from decimal import Decimal
from typing import Literal, Protocol, TypedDict


class Ticket(TypedDict):
    order_id: str


class Order(TypedDict):
    total: Decimal


class Refund(TypedDict):
    amount: Decimal


class Tools(Protocol):
    def read_ticket(self, ticket_id: str) -> Ticket:
        """What the customer wrote, and about which order."""

    def find_order(self, order_id: str) -> Order:
        """What the customer bought, and paid for it."""

    def list_refunds(self, order_id: str) -> list[Refund]:
        """What we have already paid back on this order."""

    def close_ticket(
        self, ticket_id: str, outcome: Literal["refunded", "declined"]
    ) -> str:
        """Close a ticket, and mail its outcome to the customer."""

    def refund(self, order_id: str, amount: Decimal) -> str:
        """Pay an amount back to the customer, and return the refund's id."""
