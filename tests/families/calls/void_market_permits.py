"""Every future row of one person, found by a looked-up key."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import World, ids, one, read, where, write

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
    "As of {today}, {trader} is giving up the street market. Void all their stall permits "
    "that are yet to come, and say 'voided'."
)


class StreetMarket(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "SP")
        self.traders = [
            {"trader": p, "disc": d, "sells": rng.choice(["olives", "socks", "fudge"])}
            for p, d in zip(CAST, ids(rng, "disc-"), strict=False)
        ]
        self.permits = [
            {
                "permit": next(keys),
                "disc": t["disc"],
                "market_day": shift(self.today, d),
                "stall": rng.randint(1, 40),
            }
            for t in self.traders
            for d in sorted(rng.sample([*range(-30, 0), *range(1, 35)], rng.randint(2, 5)))
        ]

    @read
    def trader_disc(self, trader: str) -> list[dict[str, Any]]:
        """Traders whose name has this text."""
        return [dict(t) for t in self.traders if trader.lower() in t["trader"].lower()]

    @read
    def permits_held(self, disc: str, from_day: str = "") -> list[dict[str, Any]]:
        """A disc's permits, from a day (YYYY-MM-DD) if given."""
        return [p for p in where(self.permits, disc=disc) if p["market_day"] >= from_day]

    @write
    def void_permit(self, permit: str) -> str:
        """Void a permit."""
        self.permits.remove(one(self.permits, permit=permit))
        return "Permit is void."


def solve(w, today, trader):
    disc = w.trader_disc(trader)[0]["disc"]
    keys = [p["permit"] for p in w.permits_held(disc, today)]
    for key in keys:
        w.void_permit(key)
    return "voided"


RUNS = [
    (('2027-06-15', 'Rosalind Achebe'), calls("""
        trader_disc(trader='Rosalind Achebe')
        permits_held(disc='disc-5639', from_day='2027-06-15')
        void_permit(permit='SP9973')
        void_permit(permit='SP5996')
    """, answer='voided')),
    (('2027-06-15', 'Severin'), calls("""
        permits_held(disc='Severin', from_day='2027-06-15')
        trader_disc(trader='Severin')
        permits_held(disc='disc-8954', from_day='2027-06-15')
        void_permit(permit='SP8268')
    """, answer='voided')),
    (('2027-06-15', 'Tamsin'), calls("""
        trader_disc(trader='Tamsin')
        permits_held(disc='disc-9503', from_day='2027-06-15')
        void_permit(permit='SP7588')
        void_permit(permit='SP6408')
    """, answer='voided')),
    (('2027-06-15', 'Ulric Brandt'), calls("""
        trader_disc(trader='Ulric Brandt')
        permits_held(disc='disc-9431')
        void_permit(permit='SP9995')
        void_permit(permit='SP3686')
    """, answer='voided')),
    (('2027-06-15', 'Verity'), calls("""
        trader_disc(trader='Verity')
        permits_held(disc='disc-6483', from_day='2027-06-15')
        void_permit(permit='SP9056')
        void_permit(permit='SP6194')
        void_permit(permit='SP1044')
        permits_held(disc='disc-6483', from_day='2027-06-15')
    """, answer='voided')),
]  # fmt: skip

UNSEEN = [
    ('2027-06-15', 'Wendell'),
    ('2027-06-15', 'Ximena Prado'),
    ('2027-06-15', 'Yorick'),
    ('2027-11-02', 'Rosalind'),
    ('2027-11-02', 'Severin Koch'),
    ('2027-11-02', 'Tamsin'),
    ('2027-11-02', 'Ulric'),
    ('2027-11-02', 'Verity Loam'),
    ('2027-11-02', 'Wendell'),
    ('2027-11-02', 'Ximena'),
    ('2027-11-02', 'Yorick Dunne'),
]  # fmt: skip
