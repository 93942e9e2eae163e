"""The type of a decision's answer, and the marks of its fields."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from freeze.model.judging import as_json


class Answer(BaseModel):
    """The base of a decision's answer. Name each field after the tool parameter that it fills."""

    model_config = ConfigDict(defer_build=True, protected_namespaces=())


def only_if(known_as: str | None = None, /, **branches: object) -> Any:
    """Marks a field that is needed only when an earlier one has this value, or one of a tuple.

    On other branches the field is None. `known_as` does what the function of that name does.
    """
    when = {name: list(it) if isinstance(it, tuple) else [it] for name, it in branches.items()}
    said = " and ".join(f"{name} is {' or '.join(map(as_json, it))}" for name, it in when.items())
    extra: dict[str, Any] = {"only_if": when}
    note = f"Only if {said}; else null."
    return Field(None, description=note, json_schema_extra=extra, serialization_alias=known_as)


def first_guess(known_as: str | None = None, /) -> Any:
    """Marks a field that only says what to try first, so that answers are not compared on it."""
    return Field(json_schema_extra={"first_guess": True}, serialization_alias=known_as)


def may_repeat(known_as: str | None = None, /) -> Any:
    """Marks a list of options in which one may stand twice, as with a label for each row."""
    return Field(json_schema_extra={"may_repeat": True}, serialization_alias=known_as)
