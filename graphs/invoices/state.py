"""What a run is given, and what its nodes hand to one another."""

from decimal import Decimal
from typing import Literal, TypedDict

from freeze.runtime import BaseState

from .tools import Delivery


class Inputs(BaseState):
    invoice: str


class State(Inputs):
    document: str
    ref: str
    billed: Decimal
    delivery: Delivery
    diff: Decimal
    treatment: Literal["absorb", "reclaim"]
    output: Decimal


class Update(TypedDict, total=False):
    document: str
    ref: str
    billed: Decimal
    delivery: Delivery
    diff: Decimal
    treatment: Literal["absorb", "reclaim"]
    output: Decimal
