"""Functions for tools that are known by a description, not by a `def` of the user's."""

import keyword
import math
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from inspect import Parameter, Signature
from typing import Any, NamedTuple

from freeze.errors import ArgumentError, DefinitionError
from freeze.values import plain

Schema = dict[str, Any]
Send = Callable[[dict[str, Any]], Any]

_HOLDS_NAMES = ("properties", "patternProperties", "$defs", "definitions")
_HOLDS_DATA = ("const", "default", "enum", "examples")
_FLOAT_NOISE = 1e-9


class Schemas(NamedTuple):
    parameters: Schema
    returns: Schema


def python_name(name: str) -> str:
    """A name that code can use: "list-files" is `list_files`, and "from" is `from_`."""
    name = re.sub(r"\W|^(?=\d)", "_", name)
    return f"{name}_" if keyword.iskeyword(name) else name


def from_parameters(
    name: str,
    description: str,
    parameters: Iterable[Parameter],
    send: Send,
    returns: Any = Signature.empty,
) -> Callable[..., Any]:
    """A function with this signature, which sends on just the arguments that it is given."""
    required_first = sorted(parameters, key=lambda each: each.default is not each.empty)
    signature = Signature(required_first, return_annotation=returns)

    def function(*args: Any, **kwargs: Any) -> Any:
        return send(dict(signature.bind(*args, **kwargs).arguments))

    function.__name__ = function.__qualname__ = python_name(name)
    function.__doc__ = description
    vars(function)["__signature__"] = signature
    return function


def from_schemas(
    name: str, description: str, parameters: Schema, send: Send, returns: Schema | None = None
) -> Callable[..., Any]:
    """A function that takes and gives plain JSON, as these JSON Schemas describe it."""
    root, gives = _normal(parameters), _normal(returns or {})
    if fault := _fault(root):
        raise DefinitionError(f"The tool {name} has an invalid schema: {fault}.")
    needed, fields = root.get("required", ()), root.get("properties", {})
    theirs = {python_name(it): it for it in sorted(fields, key=lambda it: it not in needed)}
    if len(theirs) < len(fields):
        raise DefinitionError(f"Two parameters of the tool {name} have one name in Python.")
    properties = {ours: fields[it] for ours, it in theirs.items()}
    required = [ours for ours, it in theirs.items() if it in needed]
    defaults = {
        ours: Parameter.empty if ours in required else schema.get("default")
        for ours, schema in properties.items()
    }
    function = from_parameters(
        name,
        description,
        (Parameter(it, Parameter.POSITIONAL_OR_KEYWORD, default=defaults[it]) for it in defaults),
        lambda arguments: send({theirs[ours]: value for ours, value in arguments.items()}),
    )
    shown = {
        "type": "object",
        "properties": {it: schema for it, schema in properties.items() if it != "idempotency_key"},
        "required": [it for it in required if it != "idempotency_key"],
    } | {key: root[key] for key in ("$defs",) if key in root}
    vars(function)["freeze_schemas"] = Schemas(shown, {} if _fault(gives) else gives)
    return function


def schemas_of(function: Callable[..., Any]) -> Schemas | None:
    found = getattr(function, "freeze_schemas", None)
    return found if isinstance(found, Schemas) else None


def model_of(function: Callable[..., Any]) -> Any:
    """The pydantic model that checks all of this function's arguments at once, if it has one."""
    return getattr(function, "freeze_model", None)


def validate(tool: str, parameters: Schema, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments as JSON data. Raises ArgumentError."""
    from pydantic_core import to_jsonable_python

    converted = {}
    for name, given in arguments.items():
        schema = parameters["properties"][name]
        value = converted[name] = to_jsonable_python(plain(given), bytes_mode="base64")
        if value is None and schema.get("default", ...) is None:
            continue
        if reason := misfit(value, schema, parameters):
            raise ArgumentError(f"{tool}() cannot take {name}={reprlib.repr(value)}: {reason}")
    return converted


def misfit(value: Any, schema: Schema, root: Schema) -> str | None:
    """Why the value does not fit a part of the root schema, if it does not."""
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # With an empty registry, a schema cannot make us fetch a URL.
    whole = {key: each for key, each in root.items() if key != "$schema"}  # it picks a validator
    validator = _validator()(whole, registry=Registry()).evolve(schema=schema)
    try:
        error = best_match(validator.iter_errors(value))
    except Unresolvable:
        return None  # the tool's owner can still refuse it
    return None if error is None else str(error.message)[:300]


@cache
def _validator() -> Any:
    """JSON's numbers are decimals, so 19.99 is a multiple of 0.01, as no float of it is."""
    from fractions import Fraction

    from jsonschema import Draft202012Validator, ValidationError, validators

    def multiple_of(validator: Any, step: float, value: Any, _: Schema) -> Iterator[Any]:
        if validator.is_type(value, "number") and abs(value) < math.inf:
            steps = Fraction(str(value)) / Fraction(str(step))
            if abs(steps - round(steps)) > _FLOAT_NOISE:
                yield ValidationError(f"{value!r} is not a multiple of {step}")

    extend: Any = validators.extend
    return extend(Draft202012Validator, {"multipleOf": multiple_of})


def _fault(schema: Schema) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return str(error.message)
    return None


def _normal(schema: Any, *, of_names: bool = False) -> Any:
    """The schema in today's draft. A `format` becomes prose, since such values stay text."""
    if isinstance(schema, list):
        return [_normal(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if of_names:
        return {name: {} if isinstance(it, bool) else _normal(it) for name, it in schema.items()}
    kept = {
        key: each if key in _HOLDS_DATA else _normal(each, of_names=key in _HOLDS_NAMES)
        for key, each in schema.items()
    }
    if "definitions" in kept:
        kept["$defs"] = kept.pop("definitions")
    if isinstance(kept.get("items"), list):
        kept["prefixItems"] = kept.pop("items")
    if isinstance(kept.get("$ref"), str):
        kept["$ref"] = kept["$ref"].replace("#/definitions/", "#/$defs/")
    try:
        re.compile(str(kept.get("pattern", "")))
    except re.error:  # JavaScript's dialect, which is left to the tool's owner to check
        del kept["pattern"]
    if form := kept.pop("format", None):
        kept["description"] = f"{kept.get('description', '')} (format: {form})".lstrip()
    return kept
