from freeze.runtime import BaseState


class Inputs(BaseState):
    in_order: bool


class State(Inputs):
    dark: list[str]
    output: list[str]
