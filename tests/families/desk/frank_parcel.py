"""A price by weight band and surcharge, all stated in the text, with a band that no run met."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import PEOPLE, World, read, write

TASK = (
    "Frank parcel {parcel}. Postage is 3.20 up to and including 1 kg, 5.75 up to and "
    "including 5 kg, and 9.40 up to and including 20 kg; add 2.50 if its postcode is in an "
    "island area. A parcel over 20 kg is not franked but passed to freight. Answer with the "
    "postage, or 0 for freight."
)
KILOS = [0.4, 3.2, 12.5, 5.0, 0.9, 1.0, 1.1, 19.9, 26.0, 4.6, 7.3, 0.2, 20.0, 2.8, 5.1, 0.7]
AREAS = {
    "ZE2": "island",
    "HS1": "island",
    "KW15": "island",
    "LS6": "mainland",
    "BA1": "mainland",
    "NR3": "mainland",
    "EH8": "mainland",
}


class PostRoom(World):
    def fill(self, rng):
        self.parcels = {
            f"PX{80 + n}": {
                "kg": kg,
                "postcode": list(AREAS)[n * 3 % 7],
                "sender": rng.choice(PEOPLE),
            }
            for n, kg in enumerate(KILOS)
        }

    @read
    def weigh_in(self, parcel: str) -> dict[str, Any]:
        """A parcel's kg, postcode and sender."""
        return self.parcels[parcel]

    @read
    def postcode_area(self, postcode: str) -> str:
        """Either "island" or "mainland"."""
        return AREAS[postcode]

    @write
    def frank(self, parcel: str, postage: float) -> str:
        """Print the postage on a parcel."""
        return f"Franked at {postage:.2f}."

    @write
    def pass_to_freight(self, parcel: str) -> str:
        """Leave a parcel for the freight carrier."""
        return "Left for freight."


def solve(w, parcel):
    row = w.weigh_in(parcel)
    if row["kg"] > 20:
        w.pass_to_freight(parcel)
        return 0
    postage = 3.2 if row["kg"] <= 1 else 5.75 if row["kg"] <= 5 else 9.4
    postage += 2.5 * (w.postcode_area(row["postcode"]) == "island")
    w.frank(parcel, postage)
    return postage


RUNS = [
    (("PX80",), steps("""
        > Weigh it and check the area.
        p = weigh_in(parcel)
        print(p, postcode_area(p["postcode"]))
        > The lightest band plus the island charge.
        postage = round(3.20 + 2.50, 2)
        print(frank(parcel, postage))
        final_answer(postage)
    """)),
    (("PX81",), steps("""
        > Get the weight.
        item = weigh_in(parcel)
        print(item)
        > It is well under 20 kg, so the bands apply.
        if item["kg"] <= 1:
            price = 3.20
        elif item["kg"] <= 5:
            price = 5.75
        else:
            price = 9.40
        if postcode_area(item["postcode"]) == "island":
            price += 2.50
        print(frank(parcel, round(price, 2)))
        final_answer(round(price, 2))
    """)),
    (("PX82",), steps("""
        > Start with the scales.
        print(weigh_in("PX82"))
        > Now the postcode.
        print(postcode_area("EH8"))
        > The top band, on the mainland.
        print(frank("PX82", 9.40))
        final_answer(9.4)
    """)),
    (("PX83",), steps("""
        > Look the band up in a table.
        info = weigh_in(parcel)
        bands = [(1, 3.20), (5, 5.75), (20, 9.40)]
        base = next(cost for most, cost in bands if info["kg"] <= most)
        total = base + (2.5 if postcode_area(info["postcode"]) == "island" else 0)
        print(info, total)
        > Exactly 5 kg is still the middle band.
        frank(parcel=parcel, postage=total)
        final_answer(total)
    """)),
    (("PX84",), steps("""
        > Read both facts.
        row = weigh_in(parcel)
        area = postcode_area(row["postcode"])
        print(row["kg"], area)
        > Under a kilo, with no surcharge.
        print(frank(parcel, 3.2))
        > Franked.
        final_answer(3.2)
    """)),
]  # fmt: skip

UNSEEN = [
    ("PX85",),
    ("PX86",),
    ("PX87",),
    ("PX88",),
    ("PX89",),
    ("PX90",),
    ("PX91",),
    ("PX92",),
    ("PX93",),
    ("PX94",),
    ("PX95",),
]
