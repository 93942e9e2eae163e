from freeze.runtime import BaseState


class Inputs(BaseState):
    size: int


class State(Inputs):
    items: list[str]
    output: int
