"""The only tools that this graph may call, and what they return."""

from typing import Protocol, TypedDict


class Parcel(TypedDict):
    parcel_id: str
    contents: str
    weight: float


class Delivery(TypedDict):
    remark: str | None
    parcels: list[Parcel]


class Tools(Protocol):
    def get_delivery(self, delivery_id: str) -> Delivery:
        """The delivery with this id."""

    def list_shelves(self) -> list[str]:
        """The shelves that have room."""

    def refuse_delivery(self, delivery_id: str, message: str) -> str:
        """Send a delivery back, with a message for the supplier."""

    def shelve_parcel(self, parcel_id: str, shelf: str, weight: float) -> str:
        """Book a parcel onto a shelf."""
