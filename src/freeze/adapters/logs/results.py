"""A tool's result, back from the text that a model was shown.

A graph gets the tool's own value, so a trace must hold that: what the tool says that it returns
decides whether `"7"` is a number.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from freeze.tools import Tool
from freeze.tools.foreign.described import misfit, schemas_of
from freeze.tools.schemas import annotations
from freeze.values import carried

_UNREADABLE = (MemoryError, RecursionError, SyntaxError, TypeError, ValueError)
_NOT_JSON = re.compile(r'"format": "|\b(tuple|set|frozenset)\[|\bdict\[int', re.IGNORECASE)
_PRINTED = re.compile(r"[\[{(]|b?'|(True|False|None|set\(\))$")  # "1,200" is no tuple
# How Python prints the commonest values that have no literal.
_DECIMAL = re.compile(r"\bDecimal\(('[-+.\dE]+')\)")
_DATE = re.compile(r"\bdatetime\.date\((\d+), (\d+), (\d+)\)")


def result_of(tool: Tool, logged: Any) -> Any:
    """The value, or `...` if what was logged is nothing that the tool returns."""
    schema = tool.spec.returns
    is_typed = not schemas_of(tool.function) and _NOT_JSON.search(
        f"{json.dumps(schema)} {tool.signature.return_annotation}"
    )
    for value in _readings(logged, text_first=schema.get("type") == "string"):
        with suppress(*_UNREADABLE):
            if is_typed:
                return carried(annotations.as_result(tool.signature.return_annotation, value))
            if not misfit(json.loads(json.dumps(value)), schema, schema):
                return carried(value)
    return None if logged == "" and schema.get("type") == "null" else ...


def as_data(logged: Any) -> Any:
    """The value that a result stands for, if nothing says what the tool returns."""
    return next(_readings(logged, text_first=False))


def _readings(logged: Any, *, text_first: bool) -> Iterator[Any]:
    if isinstance(logged, str) and (not text_first or logged.startswith('"')):
        for parse in (json.loads, _literal):
            try:
                value = parse(logged)
            except _UNREADABLE:
                continue
            yield value
    yield logged


def _literal(text: str) -> Any:
    """Decimals and dates come back as text, which the tool's annotation then converts."""
    text = _DATE.sub(lambda it: f"'{it[1]:0>4}-{it[2]:0>2}-{it[3]:0>2}'", _DECIMAL.sub(r"\1", text))
    if not _PRINTED.match(text := text.strip()):
        raise ValueError(text)
    return ast.literal_eval(text)
