"""The base of a graph's `Inputs` and `State`."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class BaseState(BaseModel):
    """Values exactly as they were given. Reading a field that no node has set is an error.

    LangGraph builds the state anew for every node. Validation there would convert numbers and
    drop a row's extra keys, so inputs and tool results are checked as they arrive instead.
    """

    model_config = ConfigDict(defer_build=True, protected_namespaces=())

    def __init__(self, /, **values: Any) -> None:
        self.__setstate__(self.model_construct().__getstate__())  # the defaults
        vars(self).update(values)
        self.model_fields_set.update(values)


def known_as(name: str) -> Any:
    """Marks a field whose real name is one that pydantic or LangGraph keeps for itself."""
    return Field(serialization_alias=name)


def field_names(model: type[BaseModel]) -> dict[str, str]:
    """From each field's real name to the one that it has in the class."""
    return {it.serialization_alias or name: name for name, it in model.model_fields.items()}
