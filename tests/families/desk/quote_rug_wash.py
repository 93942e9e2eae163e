"""A judged category beside a computed price."""

# ruff: noqa: E501
from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, read, write

TASK = (
    "Book in rug {docket}. Tell from the owner's account whether the mark is grease, tannin "
    "(tea, wine and the like) or pet. Charge 14 a square metre, times 1.5 if the rug is silk,"
    " rounded to 2 decimals, and never under 40. Answer with the charge."
)
ACCOUNTS = {
    "A whole glass of claret went over at supper.": "tannin",
    "The puppy was shut in too long.": "pet",
    "My son stood his bicycle chain on it.": "grease",
    "Not the cat for once: I dropped the teapot.": "tannin",
    "The dog knocked a dish of melted butter onto it.": "grease",
    "Our old tabby was sick in the corner.": "pet",
    "Black coffee, a full mug.": "tannin",
    "The chip pan dripped all the way across.": "grease",
    "The rabbit has taken it for a litter tray.": "pet",
    "We blamed the wine, but it proved to be olive oil.": "grease",
    "A bottle of port leaked overnight.": "tannin",
    "The ferret had an accident.": "pet",
    "Lard, from a pie that landed face down.": "grease",
    "Grandad dozed off with his Earl Grey.": "tannin",
}


class RugWorks(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.rugs = {
            f"RG{210 + k}": {
                "length_m": rng.randint(12, 35) / 10,
                "width_m": rng.randint(8, 24) / 10,
                "pile": rng.choice(["wool", "silk", "jute"]),
                "account": a,
            }
            for k, a in enumerate(ACCOUNTS)
        }

    @read
    def rug_docket(self, docket: str) -> dict[str, Any]:
        """A rug's size and pile, and the owner's account of the mark."""
        return dict(self.rugs[docket])

    @write
    def book_wash(
        self, docket: str, mark: Literal["grease", "tannin", "pet"], charge: float
    ) -> str:
        """Book a rug in."""
        return "On the wash list."


def solve(w, docket):
    rug = w.rug_docket(docket)
    mark = ACCOUNTS[rug["account"]]
    w.judge(rug["account"], mark=mark)
    charge = max(
        40, round(rug["length_m"] * rug["width_m"] * 14 * (1.5 if rug["pile"] == "silk" else 1), 2)
    )
    w.book_wash(docket, mark, charge)
    return charge


RUNS = [
    (('RG210',), steps("""
        > Thought: Read the docket.
        rug = rug_docket(docket)
        print(rug)
        > Thought: That is tannin.
        charge = max(40, round(rug["length_m"] * rug["width_m"] * 14 * (1.5 if rug["pile"] == "silk" else 1), 2))
        print(book_wash(docket, 'tannin', charge))
        final_answer(charge)
    """)),
    (('RG211',), steps("""
        > Thought: I will read the docket first.
        d = rug_docket(docket)
        print(d)
        > Thought: The pile is silk. I will price it before booking.
        price = round(d["length_m"] * d["width_m"] * 14 * 1.5, 2)
        print(price)
        > Thought: The mark is pet, and the charge is 73.92.
        print(book_wash(docket=docket, mark='pet', charge=73.92))
        > Thought: Booked.
        final_answer(73.92)
    """)),
    (('RG212',), steps("""
        > Thought: Price by rule, then read the account.
        info = rug_docket(docket)
        area = info["length_m"] * info["width_m"]
        cost = area * 14
        if info["pile"] == "silk":
            cost *= 1.5
        cost = max(round(cost, 2), 40)
        print(cost, info["account"])
        > Thought: A grease mark.
        print(book_wash(docket, 'grease', cost))
        final_answer(cost)
    """)),
    (('RG213',), steps("""
        > Thought: Look at it.
        print(rug_docket('RG213'))
        > Thought: Tannin, on silk.
        c = max(40, round(1.9 * 0.9 * 14 * 1.5, 2))
        book_wash('RG213', 'tannin', c)
        final_answer(c)
    """)),
    (('RG214',), steps("""
        > Thought: Read the docket.
        rug = rug_docket(docket)
        print(rug)
        > Thought: That is grease.
        charge = max(40, round(rug["length_m"] * rug["width_m"] * 14 * (1.5 if rug["pile"] == "silk" else 1), 2))
        print(book_wash(docket, 'grease', charge))
        final_answer(charge)
    """)),
]  # fmt: skip

UNSEEN = [
    ('RG215',),
    ('RG216',),
    ('RG217',),
    ('RG218',),
    ('RG219',),
    ('RG220',),
    ('RG221',),
    ('RG222',),
    ('RG223',),
]  # fmt: skip
