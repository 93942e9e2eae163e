"""The base of a graph's `Inputs` and `State`."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class BaseState(BaseModel):
    """Values exactly as they were given. Reading a field that no node has set is an error.

    LangGraph builds the state anew for every node. Validation there would convert numbers and
    drop a row's extra keys, so inputs and tool results are checked as they arrive instead.
    """

    model_config = ConfigDict(defer_build=True, protected_namespaces=())

    def __init__(self, /, **values: Any) -> None:
        self.__setstate__(self.model_construct(**values).__getstate__())
