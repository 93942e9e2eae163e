"""The JSON Schema that asks for a decision's answer, and the reading of a reply.

An exploring agent and a graph share it, so that both put a judgement to the model alike.
"""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from freeze.model.fences import json_in
from freeze.model.judging import as_json
from freeze.model.replies import Unusable
from freeze.text.plain_json import jsonable
from freeze.tools.schemas.typed_dicts import backported
from freeze.values import carried, plain

_LONG_TEXT = 10  # words
_NULL = {"type": "null"}


class Form:
    """An answer's fields, with the options that each has now.

    Null is "none of these", except in a field whose type allows None.
    """

    def __init__(self, kind: type[BaseModel], options: Mapping[str, Iterable[Any]]) -> None:
        self.name = kind.__name__
        self._kind, self._changing = kind, list(options)
        self._fields = {it.serialization_alias or own: it for own, it in kind.model_fields.items()}
        offered = {name: _literals(field) for name, field in self._fields.items()}
        offered = {name: each for name, each in offered.items() if each} | {
            name: sorted(each, key=as_json) if isinstance(each, set | frozenset) else list(each)
            for name, each in options.items()
        }
        self._options = {name: {as_json(it): it for it in each} for name, each in offered.items()}

    @property
    def options(self) -> dict[str, list[Any]]:
        return {name: list(each.values()) for name, each in self._options.items()}

    @property
    def changing_options(self) -> dict[str, list[Any]]:
        """Those that come from this run's data."""
        return {name: self.options[name] for name in self._changing}

    @property
    def conditions(self) -> dict[str, Mapping[str, list[Any]]]:
        """For each field, the values that earlier ones must have for it to be needed."""
        return {name: _conditions(field) for name, field in self._fields.items()}

    @property
    def optional(self) -> list[str]:
        """The fields in which null is a value."""
        return [name for name, field in self._fields.items() if _is_optional(field)]

    @property
    def open_fields(self) -> list[str]:
        """Those that are not one choice among options, or a yes or no."""
        return [
            name
            for name, field in self._fields.items()
            if _is_list(field) or not (name in self._options or _kind(field) is bool)
        ]

    def general_schema(self) -> dict[str, Any]:
        """As in every run: without the changing options."""
        return Form(self._kind, {}).schema()

    def without_options(self) -> list[str]:
        """The fields that every answer needs, and that have nothing to choose from."""
        empty = [name for name, each in self._options.items() if not each]
        return [name for name in empty if not _conditions(self._fields[name])]

    def declined(self, answer: Mapping[str, Any]) -> list[str]:
        """The needed fields that were answered "none of these"."""
        needed = (name for name in self._fields if self._is_needed(name, answer))
        return [it for it in needed if answer[it] is None and it not in self.optional]

    def comparable(self, answer: Mapping[str, Any]) -> dict[str, Any]:
        """An answer less what two right ones may differ in: a free text, or a first guess."""
        return {
            name: value if name in self._options else _without_free_text(value)
            for name, value in answer.items()
            if name in self._options or not _is_free_text(value)
            if not _marks(self._fields[name]).get("first_guess")
        }

    def schema(self) -> dict[str, Any]:
        properties: dict[str, Any] = {}
        definitions: dict[str, Any] = {}
        for name, field in self._fields.items():
            value = self._value_schema(name, field)
            definitions |= value.pop("$defs", {})
            described = {"description": field.description} if field.description else {}
            forms = [it for it in value.get("anyOf", [value]) if it != _NULL]
            properties[name] = {"anyOf": [*forms, {**_NULL}], **described}
        return {
            "title": self.name,
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
            **({"$defs": definitions} if definitions else {}),
        }

    def read(self, reply: str) -> dict[str, Any]:
        """The value of every field, as plain data. Raises Unusable."""
        data, *more = json_in(reply)
        if more or not isinstance(data, dict):
            raise Unusable("it is not one JSON object")
        answer: dict[str, Any] = {}
        for name in self._fields:
            if not self._is_needed(name, answer):
                answer[name] = None
            elif name in data:
                answer[name] = None if data[name] is None else self._value(name, data[name])
            else:
                raise Unusable(f"it has no {name}")
        return answer

    def _is_needed(self, name: str, answer: Mapping[str, Any]) -> bool:
        conditions = _conditions(self._fields[name])
        return all(answer.get(other) in values for other, values in conditions.items())

    def _value_schema(self, name: str, field: FieldInfo) -> dict[str, Any]:
        if name not in self._options:
            return _adapter(field).json_schema()
        values = jsonable(self.options[name])
        if not values:
            return {"type": "null"}
        typed = {"type": "string"} if all(isinstance(each, str) for each in values) else {}
        choice = {**typed, "enum": values}
        return {"type": "array", "items": choice} if _is_list(field) else choice

    def _value(self, name: str, given: Any) -> Any:
        field = self._fields[name]
        if name not in self._options:
            return _validated(name, field, given)
        if not _is_list(field):
            return self._option(name, given)
        if not isinstance(given, list):
            raise Unusable(f"{name} must be a list, such as [{as_json(given)}]")
        chosen = [self._option(name, each) for each in given]
        if _marks(field).get("may_repeat"):
            return chosen
        return list({as_json(each): each for each in chosen}.values())

    def _option(self, name: str, given: Any) -> Any:
        for option in self._options[name].values():
            if jsonable(option) == given and isinstance(option, bool) == isinstance(given, bool):
                return option
        raise Unusable(f"{name} must be among {', '.join(self._options[name])}, or null")


def _validated(name: str, field: FieldInfo, given: Any) -> Any:
    if isinstance(given, str) and not given.strip() and not _is_optional(field):
        raise Unusable(f"{name} is empty")
    try:
        value = _adapter(field).validate_json(json.dumps(given), strict=True)
    except ValidationError as error:
        first, kind = error.errors()[0], getattr(_kind(field), "__name__", "value")
        fault = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise Unusable(f"{name} is no valid {kind} ({fault})") from None
    return plain(carried(value))


@lru_cache(maxsize=256)
def _adapter(field: FieldInfo) -> TypeAdapter[Any]:
    return TypeAdapter(backported(field.rebuild_annotation()))


def _conditions(field: FieldInfo) -> Any:
    return _marks(field).get("only_if", {})


def _marks(field: FieldInfo) -> dict[str, Any]:
    return field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}


def _is_free_text(value: object) -> bool:
    """A sentence or more, and not a name or an address."""
    words = value.split() if isinstance(value, str) else []
    return len(words) >= _LONG_TEXT or (len(words) > 3 and words[-1][-1] in ".!?")


def _without_free_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_free_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_free_text, value))
    return "..." if _is_free_text(value) else value


def _kinds(field: FieldInfo) -> tuple[Any, ...]:
    kind = field.annotation
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _is_optional(field: FieldInfo) -> bool:
    """A field that only some branches need may be None for that reason alone."""
    return NoneType in _kinds(field) and not _conditions(field)


def _kind(field: FieldInfo) -> Any:
    """The field's type, less None."""
    kinds = [kind for kind in _kinds(field) if kind is not NoneType]
    return kinds[0] if len(kinds) == 1 else field.annotation


def _is_list(field: FieldInfo) -> bool:
    return get_origin(_kind(field)) is list


def _literals(field: FieldInfo) -> list[Any]:
    kind = get_args(_kind(field))[0] if _is_list(field) else _kind(field)
    return list(get_args(kind)) if get_origin(kind) is Literal else []
