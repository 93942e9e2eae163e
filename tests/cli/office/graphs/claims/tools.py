from typing import Protocol


class Tools(Protocol):
    def pay(self, claim, amount, day) -> str: ...
