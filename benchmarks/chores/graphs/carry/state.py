from freeze.runtime import BaseState


class Inputs(BaseState):
    size: int


class State(Inputs):
    document: str
    output: int
