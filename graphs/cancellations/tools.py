"""The only tools that this graph may call, and what they return.

A row lists the keys that the graph uses. A result of another shape stops the run.
"""

from decimal import Decimal
from typing import Literal, Protocol, TypedDict


class Booking(TypedDict):
    email: str
    rate: Literal["flexible", "saver"]
    days_to_arrival: int
    paid: Decimal


class Tools(Protocol):
    def ask_user(self, message: str) -> str:
        """Send the user a message, wait for their reply, and return it."""

    def get_booking(self, booking_id: str) -> Booking:
        """A booking, with the name and the email address of its guest."""

    def cancel_booking(self, booking_id: str, refund: Decimal) -> str:
        """Cancel a booking and pay its refund."""
