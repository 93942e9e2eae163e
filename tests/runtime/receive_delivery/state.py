"""What a run is given, and what its nodes hand to one another."""

from typing import TypedDict

from freeze.runtime import BaseState

from .tools import Delivery


class Inputs(BaseState):
    delivery_id: str


class State(Inputs):
    delivery: Delivery
    next: str
    message: str
    shelves: list[str]
    output: int


class Update(TypedDict, total=False):
    delivery: Delivery
    next: str
    message: str
    shelves: list[str]
    output: int
