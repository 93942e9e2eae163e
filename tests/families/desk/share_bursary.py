"""An allocation loop with a cap, in which the last share is cut short."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, ids, one, read, where, write

FOLK = [
    "Oisin Tierney",
    "Perpetua Lusk",
    "Rustam Aliyev",
    "Saoirse Gault",
    "Thandiwe Zulu",
    "Ulrich Faber",
    "Vesna Maric",
    "Xiomara Paz",
]
TASK = (
    "Hand out the {fund} fund. Go down its eligible bids from the highest score, giving each "
    "what it asks for but no more than 800, until the pot is empty; the last one may get only"
    ' part. Return a dict with "awards" (how many) and "left" (what remains in the pot).'
)
FUNDS = [
    "Brass Band",
    "Puppetry",
    "Woodcut",
    "Folk Dance",
    "Poetry",
    "Stained Glass",
    "Busking",
    "Weaving",
    "Mime",
    "Mosaic",
    "Opera",
    "Zine",
    "Circus",
    "Fresco",
]


class ArtsTrust(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "bid")
        self.pots = {f: rng.randrange(900, 3200, 50) for f in FUNDS}
        self.bids = [
            {
                "bid": next(keys),
                "fund": f,
                "artist": rng.choice(FOLK),
                "asks": rng.randrange(200, 1200, 25),
                "score": s,
                "eligible": rng.random() < 0.8,
            }
            for f in FUNDS
            for s in rng.sample(range(40, 99), rng.randint(3, 6))
        ]

    @read
    def pot_size(self, fund: str) -> int:
        """What a fund has to give this round."""
        return self.pots[fund]

    @read
    def bids_for(self, fund: str) -> list[dict[str, Any]]:
        """A fund's bids: bid, artist, asks, score, eligible."""
        return where(self.bids, fund=fund)

    @write
    def award(self, bid: str, pounds: int) -> str:
        """Grant a sum to a bid."""
        one(self.bids, bid=bid)
        return f"{pounds} awarded."


def solve(w, fund):
    left, count = w.pot_size(fund), 0
    for b in sorted(where(w.bids, fund=fund, eligible=True), key=lambda b: -b["score"]):
        if share := min(b["asks"], 800, left):
            w.award(b["bid"], share)
            left -= share
            count += 1
    return {"awards": count, "left": left}


RUNS = [
    (('Brass Band',), steps("""
        > Look at the pot and the bids.
        pot = pot_size(fund)
        bids = sorted([b for b in bids_for(fund) if b["eligible"]], key=lambda b: b["score"], reverse=True)
        print(pot, bids)
        > Allocate.
        made = 0
        for b in bids:
            if pot <= 0:
                break
            give = min(b["asks"], 800, pot)
            print(award(b["bid"], give))
            pot -= give
            made += 1
        final_answer({"awards": made, "left": pot})
    """)),
    (('Puppetry',), steps("""
        > Let me see what there is to share, and who wants it.
        print(pot_size('Puppetry'))
        print(bids_for('Puppetry'))
        > Best score first, with 800 at most each.
        print(award(bid='bid3901', pounds=475))
        print(award(bid='bid8205', pounds=325))
        > All shared out.
        final_answer({'awards': 2, 'left': 2100})
    """)),
    (('Woodcut',), steps("""
        > Plan before paying.
        remaining = pot_size(fund)
        plan = {}
        for row in sorted(bids_for(fund), key=lambda r: -r["score"]):
            if not row["eligible"]:
                continue
            amount = row["asks"] if row["asks"] < 800 else 800
            if amount > remaining:
                amount = remaining
            if amount:
                plan[row["bid"]] = amount
                remaining -= amount
        assert remaining >= 0
        print(plan, remaining)
        > It stays within the pot.
        for key, amount in plan.items():
            award(bid=key, pounds=amount)
        final_answer(dict(awards=len(plan), left=remaining))
    """)),
    (('Folk Dance',), steps("""
        >
        q = sorted((b for b in bids_for(fund) if b["eligible"]), key=lambda b: b["score"])
        total = pot_size(fund)
        paid = []
        while q and sum(paid) < total:
            b = q.pop()
            paid.append(min(800, b["asks"], total - sum(paid)))
            award(b["bid"], paid[-1])
        print(paid, total)
        >
        final_answer({'awards': 5, 'left': 0})
    """)),
    (('Poetry',), steps("""
        > Rank the bids.
        print(pot_size(fund), sorted(bids_for(fund), reverse=True))
        > Dicts need a key.
        print(pot_size(fund))
        for b in sorted(bids_for(fund), key=lambda b: -b["score"]):
            print(b["bid"], b["asks"], b["eligible"])
        > Down the eligible ones.
        print(award('bid8182', 800))
        print(award('bid8968', 425))
        print(award('bid4419', 800))
        print(award('bid1372', 325))
        >
        final_answer({'awards': 4, 'left': 0})
    """)),
]  # fmt: skip

UNSEEN = [
    ("Stained Glass",),
    ("Busking",),
    ("Weaving",),
    ("Mime",),
    ("Mosaic",),
    ("Opera",),
    ("Zine",),
    ("Circus",),
    ("Fresco",),
]
