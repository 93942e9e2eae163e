"""Any value as plain JSON, for a model, a script or a page to read."""

import json
from typing import Any

from pydantic_core import to_json


def jsonable(value: Any) -> Any:
    """Decimals, dates, bytes and infinities are strings."""
    try:
        return json.loads(to_json(value, bytes_mode="base64", inf_nan_mode="strings"))
    except (TypeError, ValueError):  # half a surrogate pair, a vast int, or a key that JSON lacks
        if isinstance(value, dict):
            return {str(key): jsonable(item) for key, item in dict.items(value)}
        if isinstance(value, list | tuple | set | frozenset):
            return [jsonable(item) for item in value]
        return hex(value) if isinstance(value, int) else str(value)
