"""The world of the sample graph. Its calls go to a file, so that other processes can count them."""

import json
from pathlib import Path

import freeze

TEMPLATE = (
    "Receive delivery {delivery_id}. If the driver's remark says that goods are damaged, refuse it "
    "with a short message. Otherwise book each parcel onto the shelf that suits its contents. "
    "The answer is the number of parcels shelved."
)


def parcel(number, contents, weight):
    return {"parcel_id": f"P-{number}", "contents": contents, "weight": weight}


class Warehouse:
    def __init__(self, log):
        self.log = Path(log)
        self.shelves = ["chilled", "dry", "frozen"]
        self.deliveries = {
            "D-101": {
                "remark": None,
                "parcels": [parcel(1, "Salted butter", 12.5), parcel(2, "Rye flour", 250.0)],
            },
            "D-102": {
                "remark": "The pallet tipped over and two boxes are leaking.",
                "parcels": [parcel(3, "Olive oil", 18.0)],
            },
            "D-103": {
                "remark": "Came to the side gate, an hour late.",
                "parcels": [parcel(4, "Sorbet", 6.0)],
            },
        }

    def note(self, *call):
        with self.log.open("a") as file:
            print(json.dumps(call), file=file)

    def calls(self, tool):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [tuple(call[1:]) for call in map(json.loads, lines) if call[0] == tool]

    def get_delivery(self, delivery_id: str) -> dict:
        """The delivery with this id."""
        self.note("get_delivery", delivery_id)
        return self.deliveries[delivery_id]

    def list_shelves(self) -> list[str]:
        """The shelves that have room."""
        self.note("list_shelves")
        return self.shelves

    def refuse_delivery(self, delivery_id: str, message: str) -> str:
        """Send a delivery back, with a message for the supplier."""
        self.note("refuse_delivery", delivery_id, message)
        return "Refused."

    def shelve_parcel(self, parcel_id: str, shelf: str, weight: float) -> str:
        """Book a parcel onto a shelf."""
        self.note("shelve_parcel", parcel_id, shelf, weight)
        return "Shelved."

    def tools(self, approve=False):
        return [
            freeze.tool(self.get_delivery, effect="read"),
            freeze.tool(self.list_shelves, effect="read"),
            freeze.tool(self.refuse_delivery),
            freeze.tool(self.shelve_parcel, approve=approve),
        ]
