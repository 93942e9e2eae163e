"""pandas' tables in annotations, for which pydantic has no schema of its own."""

import sys
from functools import partial
from importlib import import_module
from typing import Annotated, Any, get_args

from pydantic import PlainValidator, WithJsonSchema

from freeze.errors import CodecError
from freeze.tools.schemas.typed_dicts import with_parts
from freeze.values import Frame, Series

SCHEMAS: dict[str, dict[str, Any]] = {
    "DataFrame": {"type": "array", "items": {"type": "object"}},
    "Series": {"type": "object"},
}


def named_in(annotation: Any) -> str | None:
    """The name of the first kind of table in an annotation."""
    pandas = sys.modules.get("pandas") and import_module("pandas")  # a thread may be loading it
    own = (name for name in SCHEMAS if pandas and annotation is getattr(pandas, name))
    return next(own, None) or next(filter(None, map(named_in, get_args(annotation))), None)


def validated(annotation: Any) -> Any:
    """The annotation, in which each table is made from its data."""
    if not (name := named_in(annotation)):
        return annotation
    if get_args(annotation):
        return with_parts(annotation, validated)
    schema = WithJsonSchema({"title": name, **SCHEMAS[name]})
    return Annotated[annotation, PlainValidator(partial(_table, annotation)), schema]


def _table(kind: type, value: Any) -> Any:
    if type(value) is list and all(isinstance(row, dict) for row in value):
        value = Frame(value)
    elif type(value) is dict:
        value = Series(value)
    try:
        table = value.to_pandas() if isinstance(value, Frame | Series) else value
    except CodecError as error:
        raise ValueError(str(error)) from None
    if not isinstance(table, kind):
        raise ValueError(f"it should be a {kind.__name__}")
    return table
