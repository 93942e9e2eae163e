"""What came of calls that were made ahead, until the run reaches them."""

from collections import deque
from collections.abc import Hashable
from typing import Any


class Foreseen:
    """Each outcome serves once. None is in the journal until the run takes it."""

    def __init__(self, behind: "Foreseen | None" = None) -> None:
        self._outcomes: dict[Hashable, deque[Any]] = {}
        self._behind = behind

    def __bool__(self) -> bool:
        return bool(self._outcomes)

    def put(self, key: Hashable, outcome: Any) -> None:
        self._outcomes.setdefault(key, deque()).append(outcome)

    def take(self, key: Hashable) -> Any:
        """None if there is none. Several threads may take at once."""
        try:
            return self._outcomes[key].popleft()
        except LookupError:
            return None if self._behind is None else self._behind.take(key)
