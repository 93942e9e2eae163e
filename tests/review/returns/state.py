from typing import TypedDict

from freeze.runtime import BaseState

from .tools import Parcel


class Inputs(BaseState):
    parcel_id: str
    fee: float


class State(Inputs):
    parcel: Parcel
    total: float
    reason: str
    output: float


class Update(TypedDict, total=False):
    parcel: Parcel
    total: float
    reason: str
    output: float
