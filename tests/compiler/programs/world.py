"""A stockroom whose contents follow from the shelf's name, and which logs every call."""

from collections import Counter
from copy import deepcopy
from random import Random
from typing import TypedDict

import freeze

PARTS = ("bolt", "clamp", "hinge", "nut", "pin", "rivet", "screw", "washer")


class Unreserved(freeze.Refused, ValueError):
    """A ValueError to a program that runs on its own too."""


class Item(TypedDict):
    part: str
    count: int
    price: int


class Stockroom:
    def __init__(self):
        self.reset()

    def reset(self):
        self.calls, self._ordered = [], Counter()

    @property
    def reads(self):
        return [self.list_items, self.get_rates, self.get_stock, self.get_supplier]

    @property
    def writes(self):
        return [self.order, self.reserve, self.add_note, self.save_list]

    def _log(self, *call):
        """Notes the call, and gives the same chance whenever it is made."""
        self.calls.append(deepcopy(call))
        return Random(repr(call))

    def list_items(self, shelf: str) -> list[Item]:
        """What is on a shelf."""
        chance = self._log("list_items", shelf)
        return [
            Item(part=part, count=max(0, chance.randint(-2, 9)), price=chance.randint(1, 12))
            for part in chance.sample(PARTS, chance.choice([0, 1, 2, 3, 3, 4, 4, 5]))
        ]

    def get_rates(self, shelf: str) -> dict[str, int]:
        """The daily use of those parts for which it is known."""
        chance = self._log("get_rates", shelf)
        return {part: chance.randint(0, 9) for part in chance.sample(PARTS, 5)}

    def get_stock(self, shelf: str, part: str) -> int:
        """The stock of a part, with what has been ordered."""
        return max(0, self._log("get_stock", shelf, part).randint(-2, 9)) + self._ordered[part]

    def get_supplier(self, shelf: str, part: str) -> str:
        """Who supplies a part. Raises LookupError if nobody does."""
        chance = self._log("get_supplier", shelf, part)
        if chance.random() < 0.3:
            raise LookupError(f"Nobody supplies {part}.")
        return chance.choice(["Abel", "Brandt", "Corwin and Sons"])

    def order(self, part: str, count: int) -> int:
        """Orders a part, and gives the days until it comes."""
        self._ordered[part] += count
        return self._log("order", part, count).randint(1, 9)

    def reserve(self, shelf: str, part: str) -> int:
        """Reserves a part, and gives how many are held. Raises ValueError if it is refused."""
        chance = self._log("reserve", shelf, part)
        if chance.random() < 0.3:
            raise Unreserved(ValueError(f"No {part} can be reserved."))
        return chance.randint(1, 9)

    def add_note(self, shelf: str, text: str) -> None:
        """Adds a note to a shelf."""
        self._log("add_note", shelf, text)

    def save_list(self, parts: list[str], counts: dict[str, int]) -> None:
        """Saves a picking list."""
        self._log("save_list", parts, counts)
