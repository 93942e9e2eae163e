from typing import Protocol


class Tools(Protocol):
    def list_items(self, size: int) -> list[str]: ...

    def tick_off(self, item: str) -> str: ...
