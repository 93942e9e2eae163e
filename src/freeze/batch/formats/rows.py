"""A run as a row of a table."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from freeze.text.plain_json import jsonable

Write = Callable[[Mapping[str, Any]], object]

COLUMNS = ("status", "output", "reason", "model_calls", "id", "key", "writes")


def as_table_row(run: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The run's inputs, and then what came of it."""
    outcome = {name: run[name] for name in COLUMNS if name in run}
    inputs = {f"inputs.{it}" if it in outcome else it: run["inputs"].get(it) for it in names}
    return inputs | outcome


def as_text(value: Any) -> str:
    """A list or a record is JSON."""
    plain = "" if value is None else jsonable(value)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()
