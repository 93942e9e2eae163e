"""The only tools that this graph may call, and what they return.

A row lists the keys that the graph uses. A result of another shape stops the run.
"""

from decimal import Decimal
from typing import Literal, Protocol, TypedDict


class ReceivedGood(TypedDict):
    quantity: int
    unit_price: Decimal


class Delivery(TypedDict):
    goods: list[ReceivedGood]


class Tools(Protocol):
    def open_document(self, invoice: str) -> str:
        """The invoice with this number, as its supplier sent it."""

    def find_delivery(self, number: str) -> Delivery:
        """What we counted in at the door, at the prices we had agreed."""

    def post_payable(self, invoice: str, delivery: str, amount: Decimal) -> str:
        """Enter what an invoice asks us to pay. An invoice can be posted only once."""

    def book_variance(
        self, invoice: str, amount: Decimal, treatment: Literal["absorb", "reclaim"]
    ) -> str:
        """Account for a posted invoice's variance: absorb it as our cost, or reclaim
        it.
        """
