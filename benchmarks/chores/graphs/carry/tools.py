from typing import Protocol


class Tools(Protocol):
    def fetch_document(self, size: int) -> str: ...

    def tick_off(self, item: str) -> str: ...
