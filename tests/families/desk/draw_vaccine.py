"""A loop that carries a remainder from row to row, and answers with what is left."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import Refusal, World, ids, one, read, where, write

TASK = (
    "Ward {ward} wants {doses} doses of {vaccine}. Draw them from the fridge's lots, soonest "
    "expiry first, emptying one lot before starting on the next. Never touch a quarantined "
    "lot. Answer with the number of doses that could not be supplied, 0 if none."
)
VACCINES = ["tetanus", "measles", "hepatitis B", "influenza", "typhoid", "rabies", "polio"]


class Pharmacy(World):
    def fill(self, rng):
        lots = ids(rng, "LOT")
        self.lots = [
            {
                "lot": next(lots),
                "vaccine": vaccine,
                "doses": rng.randint(4, 30),
                "expires": shift("2026-01-01", day),
                "quarantined": rng.random() < 0.25,
            }
            for vaccine in VACCINES
            for day in rng.sample(range(300), rng.randint(3, 5))
        ]

    @read
    def fridge_lots(self, vaccine: str) -> list[dict[str, Any]]:
        """The lots of a vaccine: lot, vaccine, doses, expires, quarantined."""
        return where(self.lots, vaccine=vaccine)

    @write
    def draw(self, lot: str, doses: int, ward: str) -> str:
        """Take doses from a lot for a ward."""
        row = one(self.lots, lot=lot)
        if not 0 < doses <= row["doses"]:
            raise Refusal(f"The lot holds {row['doses']}.")
        row["doses"] -= doses
        return f"Drawn; {row['doses']} remain."


def solve(w, ward, doses, vaccine):
    for lot in sorted(where(w.fridge_lots(vaccine), quarantined=False), key=lambda r: r["expires"]):
        if taken := min(doses, lot["doses"]):
            w.draw(lot["lot"], taken, ward)
            doses -= taken
    return doses


RUNS = [
    (("Larch", 35, "tetanus"), steps("""
        > Take from the usable lots in order of expiry.
        needed = doses
        for lot in sorted(fridge_lots(vaccine), key=lambda x: x["expires"]):
            if lot["quarantined"] or needed == 0:
                continue
            take = min(needed, lot["doses"])
            print(draw(lot["lot"], take, ward))
            needed -= take
        final_answer(needed)
    """)),
    (("Rowan", 6, "measles"), steps("""
        > Look in the fridge.
        for lot in fridge_lots(vaccine):
            print(lot)
        > LOT1283 expires first and has enough.
        print(draw("LOT1283", 6, "Rowan"))
        final_answer(0)
    """)),
    (("Aspen", 90, "hepatitis B"), steps("""
        > What is usable?
        usable = sorted([x for x in fridge_lots(vaccine) if not x["quarantined"]], key=lambda x: x["expires"])
        stock = sum(x["doses"] for x in usable)
        print(usable, stock)
        > Only 32 of 90, so every usable lot is emptied.
        for x in usable:
            print(draw(x["lot"], x["doses"], ward))
        final_answer(doses - stock)
    """)),
    (("Larch", 28, "influenza"), steps("""
        > List the lots.
        lots = fridge_lots(vaccine)
        print(lots)
        > The one lot that is not quarantined holds exactly 28.
        print(draw(lot=lots[1]["lot"], doses=doses, ward=ward))
        > All supplied.
        final_answer(0)
    """)),
    (("Hazel", 40, "typhoid"), steps("""
        > Plan before drawing.
        queue = sorted((r for r in fridge_lots(vaccine) if not r["quarantined"]), key=lambda r: r["expires"])
        plan, short = [], doses
        while short > 0 and queue:
            row = queue.pop(0)
            plan.append((row["lot"], min(short, row["doses"])))
            short -= plan[-1][1]
        print(plan, short)
        > Carry it out.
        for lot_id, count in plan:
            print(draw(lot_id, count, ward))
        final_answer(short)
    """)),
]  # fmt: skip

UNSEEN = [
    ("Rowan", 30, "rabies"),
    ("Birch", 3, "rabies"),
    ("Aspen", 45, "polio"),
    ("Hazel", 150, "polio"),
    ("Birch", 52, "measles"),
    ("Rowan", 12, "tetanus"),
    ("Larch", 20, "hepatitis B"),
    ("Aspen", 110, "influenza"),
    ("Birch", 17, "typhoid"),
    ("Hazel", 64, "tetanus"),
]
