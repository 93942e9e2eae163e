"""What a run is given, and what its nodes hand to one another."""

from decimal import Decimal
from typing import TypedDict

from freeze.runtime import BaseState


class Inputs(BaseState):
    booking_id: str


class State(Inputs):
    reply: str
    email: str
    refund: Decimal
    output: str
    answered: bool = False


class Update(TypedDict, total=False):
    reply: str
    email: str
    refund: Decimal
    output: str
    answered: bool
