"""Schemas and validation from annotations. Imported on first use, since it loads pydantic."""

import functools
import inspect
import reprlib
from collections.abc import Iterator, Mapping
from datetime import date, time
from typing import Any, get_args

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from freeze.errors import ArgumentError, DefinitionError
from freeze.tools.schemas import tables
from freeze.tools.schemas.typed_dicts import backported
from freeze.values import plain


class _Schemas(GenerateJsonSchema):
    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": "string", "format": "decimal"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def parameters_schema(tool: str, parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    """The JSON Schema of an object that holds one call's arguments."""
    schemas, definitions = TypeAdapter.json_schemas(
        [(name, "validation", _adapter_for(tool, each)) for name, each in parameters.items()],
        by_alias=False,
        schema_generator=_Schemas,
    )
    properties = {name: dict(schemas[name, "validation"]) for name in parameters}
    required = []
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty:
            required.append(name)
        else:
            properties[name]["default"] = to_jsonable_python(
                parameter.default, bytes_mode="base64", inf_nan_mode="strings", fallback=_type_name
            )
    return {"type": "object", "properties": properties, "required": required, **definitions}


def result_schema(annotation: Any) -> dict[str, Any]:
    """The JSON Schema of a result; the empty schema if the annotation says nothing usable."""
    if name := tables.named_in(annotation):  # prose alone, since its columns are not known
        return {"description": f"With a {name}."} if get_args(annotation) else {"title": name}
    try:
        return _adapter(annotation).json_schema(by_alias=False, schema_generator=_Schemas)
    except PydanticUserError:
        return {}


def convert(tool: str, parameter: inspect.Parameter, value: Any) -> Any:
    """The value as the parameter's annotation asks for it."""
    if value is None and parameter.default is None:
        return None
    value = plain(value)  # a record's field may hide a dict method that pydantic or the tool calls

    def refusal(why: str) -> ArgumentError:
        return ArgumentError(f"{tool}() cannot take {parameter.name}={reprlib.repr(value)}: {why}")

    try:
        converted = _adapter_for(tool, parameter).validate_python(value, by_name=True)
        if isinstance(converted, Iterator):  # pydantic validates an Iterable lazily
            converted = list(converted)
    except ValidationError as error:
        raise refusal(_reasons(error)) from None
    except DefinitionError:
        raise
    except Exception as error:  # a validator may raise anything
        raise refusal(f"{type(error).__name__}: {error}") from None
    if _changes_meaning(value, converted):
        raise refusal(f"it should be of type {type(converted).__name__}")
    # Python lets an int stand for a float, and converting one may round it.
    return value if type(value) is int and type(converted) is float else converted


def transforms(annotation: Any) -> bool:
    """Whether a value of this type passes through code of the user's, such as a validator."""
    return _has_own_code(_adapter(annotation).core_schema)


def _has_own_code(schema: Any) -> bool:
    if isinstance(schema, list | tuple):
        return any(map(_has_own_code, schema))
    if not isinstance(schema, dict):
        return False
    if callable(function := schema.get("function")):
        home = getattr(getattr(function, "func", function), "__module__", None) or ""
        return home.partition(".")[0] not in ("pydantic", "freeze")
    if callable(schema.get("default_factory")) or schema.get("post_init"):
        return True
    return any(_has_own_code(it) for name, it in schema.items() if name != "serialization")


def as_result(annotation: Any, value: Any) -> Any:
    """Plain data as a tool with this return annotation would have given it. Raises ValueError."""
    return _adapter(annotation).validate_python(value, by_name=True)


def _changes_meaning(given: Any, converted: Any) -> bool:
    """Whether pydantic read True as a number, or a number as a timestamp."""
    if isinstance(given, bool):
        return type(converted) in (int, float)
    return isinstance(given, int | float) and isinstance(converted, date | time)


def _reasons(error: ValidationError) -> str:
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, each["loc"])), each["msg"]]))
        for each in error.errors()[:5]
    )


def _type_name(value: Any) -> str:
    return f"<{type(value).__name__}>"


def _adapter_for(tool: str, parameter: inspect.Parameter) -> TypeAdapter[Any]:
    try:
        return _adapter(parameter.annotation)
    except PydanticUserError as error:
        raise DefinitionError(
            f"Tool {tool}: the type of parameter {parameter.name} cannot be described. Annotate it "
            f"with plain data, a dataclass or a pydantic model. ({error.message.splitlines()[0]})"
        ) from None


def _adapter(annotation: Any) -> TypeAdapter[Any]:
    if annotation is inspect.Parameter.empty:
        annotation = Any
    try:
        hash(annotation)
    except TypeError:
        return _build.__wrapped__(annotation, "")
    return _build(annotation, repr(annotation))


@functools.lru_cache(maxsize=512)
def _build(annotation: Any, spelling: str) -> TypeAdapter[Any]:
    """`spelling` keeps `int | str` and `str | int`, which are equal, apart in the cache."""
    adapter: TypeAdapter[Any] = TypeAdapter(backported(tables.validated(annotation)))
    adapter.json_schema()  # a type with no schema, such as Callable, cannot be carried either
    return adapter
