"""Pages of rows and a computed answer."""

# ruff: noqa: E501
from math import ceil
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, read, where, write

TASK = (
    "How many tonnes of {stone} did {haulier} take away? A load is gross_kg less tare_kg; "
    "spoiled slips don't count. Enter the figure, rounded to 2 decimals, on their tally and "
    "give it as your answer. The slips come a sheaf at a time."
)
HAULIERS = ["Garrow Bulk", "Tipwell", "Moss & Dunn", "Redscar", "Axle Brothers"]
STONES = ["granite", "ballast", "scalpings"]


class Quarry(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.slips = {
            h: [
                {
                    "stone": rng.choice(STONES),
                    "gross_kg": rng.randrange(21000, 32000, 20),
                    "tare_kg": rng.randrange(9000, 12000, 20),
                    "spoiled": rng.random() < 0.2,
                }
                for _ in range(rng.randint(7, 22))
            ]
            for h in HAULIERS
        }

    @read
    def slip_sheaf(self, haulier: str, sheaf: int = 1) -> dict[str, Any]:
        """One sheaf, counted from 1: slips (stone, gross_kg, tare_kg, spoiled) and sheaves, how many there are."""
        slips = self.slips[haulier]
        return {"slips": where(slips[sheaf * 6 - 6 : sheaf * 6]), "sheaves": ceil(len(slips) / 6)}

    @write
    def enter_tally(self, haulier: str, stone: str, tonnes: float) -> str:
        """Enter a haulier's figure."""
        return "Tally entered."


def solve(w, stone, haulier):
    tonnes = round(
        sum(
            x["gross_kg"] - x["tare_kg"]
            for x in where(w.slips[haulier], stone=stone, spoiled=False)
        )
        / 1000,
        2,
    )
    w.enter_tally(haulier, stone, tonnes)
    return tonnes


RUNS = [
    (('granite', 'Garrow Bulk'), steps("""
        > Thought: Gather every sheaf and add up.
        first = slip_sheaf(haulier)
        slips = first["slips"]
        for n in range(2, first["sheaves"] + 1):
            slips += slip_sheaf(haulier, n)["slips"]
        tonnes = round(sum(x["gross_kg"] - x["tare_kg"] for x in slips if x["stone"] == stone and not x["spoiled"]) / 1000, 2)
        print(enter_tally(haulier, stone, tonnes))
        final_answer(tonnes)
    """)),
    (('ballast', 'Tipwell'), steps("""
        > Thought: I will see how many sheaves there are.
        print(slip_sheaf(haulier))
        > Thought: There are 3.
        rows = [x for n in [1, 2, 3] for x in slip_sheaf(haulier, n)["slips"]]
        loads = [x["gross_kg"] - x["tare_kg"] for x in rows if x["stone"] == 'ballast' and not x["spoiled"]]
        print(loads, sum(loads) / 1000)
        > Thought: Enter that.
        print(enter_tally(haulier, stone, 116.2))
        final_answer(116.2)
    """)),
    (('scalpings', 'Moss & Dunn'), steps("""
        > Thought: Keep a running total through the sheaves.
        kg, n = 0, 1
        while True:
            got = slip_sheaf(haulier, sheaf=n)
            for slip in got["slips"]:
                if slip["spoiled"] or slip["stone"] != stone:
                    continue
                kg += slip["gross_kg"] - slip["tare_kg"]
            if n >= got["sheaves"]:
                break
            n += 1
        print(kg)
        > Thought: Convert to tonnes.
        print(enter_tally(haulier=haulier, stone=stone, tonnes=round(kg / 1000, 2)))
        final_answer(round(kg / 1000, 2))
    """)),
    (('granite', 'Redscar'), steps("""
        > Thought: Gather every sheaf and add up.
        first = slip_sheaf(haulier)
        slips = first["slips"]
        for n in range(2, first["sheaves"] + 1):
            slips += slip_sheaf(haulier, n)["slips"]
        tonnes = round(sum(x["gross_kg"] - x["tare_kg"] for x in slips if x["stone"] == stone and not x["spoiled"]) / 1000, 2)
        print(enter_tally(haulier, stone, tonnes))
        final_answer(tonnes)
    """)),
    (('ballast', 'Axle Brothers'), steps("""
        > Thought: I will see how many sheaves there are.
        print(slip_sheaf(haulier))
        > Thought: There are 3.
        rows = [x for n in [1, 2, 3] for x in slip_sheaf(haulier, n)["slips"]]
        loads = [x["gross_kg"] - x["tare_kg"] for x in rows if x["stone"] == 'ballast' and not x["spoiled"]]
        print(loads, sum(loads) / 1000)
        > Thought: Enter that.
        print(enter_tally(haulier, stone, 122.38))
        final_answer(122.38)
    """)),
]  # fmt: skip

UNSEEN = [
    ('scalpings', 'Garrow Bulk'),
    ('granite', 'Tipwell'),
    ('ballast', 'Moss & Dunn'),
    ('scalpings', 'Redscar'),
    ('granite', 'Axle Brothers'),
    ('ballast', 'Garrow Bulk'),
    ('scalpings', 'Tipwell'),
    ('granite', 'Moss & Dunn'),
    ('ballast', 'Redscar'),
    ('scalpings', 'Axle Brothers'),
]  # fmt: skip
