"""What code makes its calls through."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from freeze.trace import Call


class Caller(Protocol):
    """The gate, or a recording that stands in for it."""

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call: ...
