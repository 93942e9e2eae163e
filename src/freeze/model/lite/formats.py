"""The ways of asking for JSON, of which a server may know only some."""

import re
from typing import Any

# These close every object of a schema, so one with keys of the model's choosing could only be {}.
_CLOSES_OBJECTS = re.compile("claude|anthropic|bedrock")
_ABOUT_THE_FORMAT = re.compile("response_format|json_object|schema|grammar", re.IGNORECASE)


def formats(model: str, schema: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Settings, from the strictest to the most widely understood. The prompt gives the form too."""
    if schema is None or (_CLOSES_OBJECTS.search(model) and _has_open_object(schema)):
        return [{}]
    ways = (
        {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        {"type": "json_object", "schema": schema},  # llama-cpp-python knows only this spelling
        {"type": "json_object"},
    )
    return [*({"response_format": each} for each in ways), {}]


def may_refuse_format(status: int, reason: str) -> bool:
    """A 500 is how llama-cpp-python refuses one, but also how litellm reports an overload."""
    return status in (400, 422, 501) or (status == 500 and bool(_ABOUT_THE_FORMAT.search(reason)))


def _has_open_object(schema: Any) -> bool:
    if isinstance(schema, list):
        return any(map(_has_open_object, schema))
    if not isinstance(schema, dict):
        return False
    kind = schema.get("type")
    is_object = kind == "object" or (isinstance(kind, list) and "object" in kind)
    is_open = schema.get("additionalProperties", not schema.get("properties")) is not False
    return (is_object and is_open) or _has_open_object(list(schema.values()))
