"""What a run is given, and what its nodes hand to one another."""

from decimal import Decimal
from typing import Literal, TypedDict

from freeze.runtime import BaseState

from .tools import Order, Refund, Ticket


class Inputs(BaseState):
    ticket_id: str


class State(Inputs):
    ticket: Ticket
    order: Order
    earlier: list[Refund]
    action: Literal["close_ticket", "refund"]
    amount_due: Decimal
    output: int | Decimal


class Update(TypedDict, total=False):
    ticket: Ticket
    order: Order
    earlier: list[Refund]
    action: Literal["close_ticket", "refund"]
    amount_due: Decimal
    output: int | Decimal
