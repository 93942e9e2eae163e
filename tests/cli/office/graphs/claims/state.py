from datetime import date
from decimal import Decimal

from freeze.runtime import BaseState


class Inputs(BaseState):
    claim: str
    amount: Decimal
    day: date


class State(Inputs):
    output: Decimal
