"""Rows from last month, each copied to a looked-up address."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import Refusal, World, ids, one, read, where, write

CAST = [
    "Rosalind Achebe",
    "Severin Koch",
    "Tamsin Yelland",
    "Ulric Brandt",
    "Verity Loam",
    "Wendell Frost",
    "Ximena Prado",
    "Yorick Dunne",
]
TASK = (
    "It is {today}. Copy last month's {breed} shearing chits from {farm} to {buyer}, then "
    "answer 'copied'."
)
FARMS = ["High Fold", "Crag End", "Wether Lea"]
BREEDS = ["Cheviot", "Herdwick"]


class WoolClip(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "ch")
        self.buyers = {p: f"wool/{p.split()[1].lower()}.{rng.randint(2, 90)}" for p in CAST}
        self.chits = [
            {
                "chit": next(keys),
                "farm": f,
                "breed": b,
                "shorn": shift(self.today, -d),
                "fleeces": rng.randint(20, 200),
            }
            for f in FARMS
            for b in BREEDS
            for d in sorted(rng.sample(range(85), 5))
        ]

    @read
    def buyer_drop(self, buyer: str) -> list[str]:
        """Drop folders of the buyers whose name has this text."""
        return [d for p, d in self.buyers.items() if buyer.lower() in p.lower()]

    @read
    def chit_spike(
        self, farm: str, shorn_from: str = "", shorn_to: str = "9999"
    ) -> list[dict[str, Any]]:
        """A farm's chits (chit, breed, shorn, fleeces) between two days, YYYY-MM-DD, both included."""
        return [c for c in where(self.chits, farm=farm) if shorn_from <= c["shorn"] <= shorn_to]

    @write
    def copy_chit(self, chit: str, drop: str) -> str:
        """Copy a chit to a drop folder."""
        one(self.chits, chit=chit)
        if drop not in self.buyers.values():
            raise Refusal("No drop of that name.")
        return "Copy made."


def solve(w, today, breed, farm, buyer):
    last = shift(today[:8] + "01", -1)
    first, drop = last[:8] + "01", w.buyer_drop(buyer)[0]
    keys = [c["chit"] for c in w.chit_spike(farm, first, last) if c["breed"] == breed]
    for key in keys:
        w.copy_chit(key, drop)
    return "copied"


RUNS = [
    (('2027-07-13', 'Cheviot', 'High Fold', 'Rosalind'), steps("""
        > Thought: Last month is June.
        chits = chit_spike(farm, '2027-06-01', '2027-06-30')
        drop = buyer_drop(buyer)[0]
        print(chits, drop)
        > Thought: Copy those of the breed.
        for c in chits:
            if c["breed"] == breed:
                print(copy_chit(c["chit"], drop))
        final_answer("copied")
    """)),
    (('2027-07-13', 'Herdwick', 'Crag End', 'Severin'), steps("""
        > Thought: I will list the chits and the buyer's folder first.
        drops = buyer_drop(buyer=buyer)
        june = [c for c in chit_spike(farm=farm) if c["shorn"].startswith('2027-06') and c["breed"] == breed]
        print(drops, june)
        > Thought: There is one folder, so I can copy.
        for c in june:
            print(copy_chit(chit=c["chit"], drop=drops[0]))
        > Thought: Each copy was made.
        final_answer("copied")
    """)),
    (('2027-07-13', 'Cheviot', 'Wether Lea', 'Tamsin'), steps("""
        > Thought: Derive last month's bounds from today.
        from datetime import date, timedelta
        end = date.fromisoformat(today).replace(day=1) - timedelta(days=1)
        start = end.replace(day=1)
        picked = [c["chit"] for c in chit_spike(farm, start.isoformat(), end.isoformat()) if c["breed"] == breed]
        print(picked)
        > Thought: Send them over.
        folder = buyer_drop(buyer)[0]
        print([copy_chit(c, folder) for c in picked])
        final_answer("copied")
    """)),
    (('2027-07-13', 'Herdwick', 'High Fold', 'Ulric'), steps("""
        > Thought: Look up June's chits.
        print(chit_spike('High Fold', '2027-06-01', '2027-06-30'))
        print(buyer_drop('Ulric'))
        > Thought: The Herdwick ones.
        print(copy_chit('ch1023', 'wool/brandt.68'))
        print(copy_chit('ch8630', 'wool/brandt.68'))
        final_answer("copied")
    """)),
    (('2027-07-13', 'Cheviot', 'Crag End', 'Verity'), steps("""
        > Thought: Copy each June chit.
        mine = [c for c in chit_spike(farm, '2027-06-01', '2027-06-30') if c["breed"].lower() == breed.lower()]
        for c in mine:
            print(copy_chit(c["chit"], buyer))
        > Thought: It takes a folder, not a name.
        for c in mine:
            print(copy_chit(c["chit"], buyer_drop(buyer)[0]))
        final_answer("copied")
    """)),
]  # fmt: skip

UNSEEN = [
    ('2027-07-13', 'Herdwick', 'Wether Lea', 'Wendell'),
    ('2027-07-13', 'Cheviot', 'High Fold', 'Ximena'),
    ('2027-07-13', 'Herdwick', 'Crag End', 'Yorick'),
    ('2027-07-13', 'Cheviot', 'Wether Lea', 'Rosalind'),
    ('2027-07-13', 'Herdwick', 'High Fold', 'Severin'),
    ('2028-01-09', 'Cheviot', 'Crag End', 'Tamsin'),
    ('2028-01-09', 'Herdwick', 'Wether Lea', 'Ulric'),
    ('2028-01-09', 'Cheviot', 'High Fold', 'Verity'),
    ('2028-01-09', 'Herdwick', 'Crag End', 'Wendell'),
    ('2028-01-09', 'Cheviot', 'Wether Lea', 'Ximena'),
]  # fmt: skip
