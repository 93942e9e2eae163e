"""A loop over rows filtered by an amount in human spelling and by a state that the task implies."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import number_of
from tests.families.world import PEOPLE, Refusal, World, ids, one, read, where, write

TASK = (
    "Let {holder} off every parking fine that they still owe in the {zone} zone of less than "
    '{amount}, giving "{grounds}" as the grounds. Reply "ok" at the end.'
)
ZONES = ["Riverside", "Old Town", "Station"]


class Parking(World):
    def fill(self, rng):
        permits, fines = ids(rng, "PM"), ids(rng, "PCN")
        self.permits = {name: next(permits) for name in PEOPLE}
        self.fines = [
            {
                "notice": next(fines),
                "permit": permit,
                "zone": zone,
                "pounds": rng.randint(2, 28) * 2.5,
                "standing": rng.choice(["Owed", "Owed", "Owed", "Paid"]),
            }
            for permit in self.permits.values()
            for zone in ZONES
            for _ in range(rng.randint(2, 5))
        ]

    @read
    def permit_of(self, holder: str) -> str:
        """The permit number of a resident, by first or full name."""
        return next(
            (p for name, p in self.permits.items() if holder.lower() in name.lower()),
            "No permit on file.",
        )

    @read
    def fines_for(
        self,
        permit: str,
        zone: str | None = None,
        standing: str | None = None,
        max_pounds: float | None = None,
    ) -> list[dict[str, Any]] | str:
        """The first five matching fines. standing is Owed, Paid or Waived; max_pounds is inclusive."""
        rows = where(self.fines, permit=permit, zone=zone, standing=standing)
        return [r for r in rows if max_pounds is None or r["pounds"] <= max_pounds][
            :5
        ] or "No fines on file."

    @write
    def waive_fine(self, notice: str, grounds: str) -> str:
        """Write off a fine that is owed."""
        fine = one(self.fines, notice=notice)
        if fine["standing"] != "Owed":
            raise Refusal("That fine is not owed.")
        fine["standing"] = "Waived"
        return f"Waived £{fine['pounds']:.2f}."


def solve(w, holder, zone, amount, grounds):
    for fine in w.fines_for(w.permit_of(holder), zone):
        if fine["standing"] == "Owed" and fine["pounds"] < number_of(amount):
            w.waive_fine(fine["notice"], grounds)
    return "ok"


RUNS = [
    (("Wren", "riverside", "£40", "Broken meter"), calls("""
        permit_of(holder='Wren')
        fines_for(permit='PM2661', zone='Riverside', standing='Owed')
        waive_fine(notice='PCN5440', grounds='Broken meter')
    """)),
    (("Tobias Lindqvist", "Old Town", "£55", "Hardship"), calls("""
        permit_of(holder='Tobias Lindqvist')
        fines_for(permit='PM7673', zone='Old Town', max_pounds=55)
        waive_fine(notice='PCN1069', grounds='Hardship')
        waive_fine(notice='PCN6992', grounds='Hardship')
    """)),
    (("marisol", "station", "£32.50", "Sign hidden"), calls("""
        fines_for(permit='marisol', zone='Station')
        permit_of(holder='Marisol')
        fines_for(permit='PM8612', zone='Station', standing='Owed', max_pounds=32.5)
        waive_fine(notice='PCN3997', grounds='Sign hidden')
    """)),
    (("Idris", "old town", "£50", "Broken meter"), calls("""
        permit_of(holder='Idris')
        fines_for(permit='PM1860', zone='Old Town', standing='unpaid')
        fines_for(permit='PM1860', zone='Old Town', standing='Owed')
        waive_fine(notice='PCN8583', grounds='Broken meter')
        waive_fine(notice='PCN9714', grounds='Broken meter')
    """)),
    (("Hana", "Riverside", "£60", "Roadworks"), calls("""
        permit_of(holder='Hana')
        fines_for(permit='PM5362', zone='Riverside')
        waive_fine(notice='PCN2995', grounds='Roadworks')
        waive_fine(notice='PCN5022', grounds='Roadworks')
        waive_fine(notice='PCN1969', grounds='Roadworks')
    """)),
]  # fmt: skip

UNSEEN = [
    ("Callum", "station", "£45", "Hardship"),
    ("Noor Haddad", "riverside", "£25", "First offence"),
    ("Piet", "Old Town", "£67.50", "Sign hidden"),
    ("zofia", "Station", "£5", "Goodwill"),
    ("Emeka", "riverside", "£35", "Flooding"),
    ("Greta", "old town", "£100", "Blue badge"),
    ("Bao", "station", "£47.50", "Roadworks"),
    ("Wren", "Station", "£30", "Goodwill"),
    ("Idris Bello", "riverside", "£62", "Hardship"),
    ("Hana", "old town", "£42.50", "Flooding"),
]
