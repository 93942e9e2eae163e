from typing import Protocol, TypedDict


class Item(TypedDict):
    sku: str
    price: float
    opened: bool


class Parcel(TypedDict):
    customer: str
    note: str
    items: list[Item]


class Tools(Protocol):
    def find_parcel(self, parcel_id: str) -> Parcel:
        """What came back."""

    def restock(self, sku: str, shelf: str) -> str:
        """Put an item back on sale."""

    def refund(self, customer: str, amount: float, reason: str) -> str:
        """Pay the customer back."""
