"""One of two writes, by whether any row fails."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import World, ids, one, read, where, write

CAST = [
    "Anselm Quayle",
    "Briony Tasker",
    "Corentin Faye",
    "Delphine Ashby",
    "Eamon Strudwick",
    "Freya Maddox",
    "Gaspar Ruiz",
    "Honor Blyth",
]
TASK = (
    "Look over the smoke tests for {house}. Should any flue in use have drawn under {draught}"
    " pascals, post the householder a 'Do not light' notice; failing that, post a 'Safe to "
    "burn' one. Finish with 'posted'."
)
HOUSES = [
    f"{n} {r}" for r in ("Tallow Row", "Ember Close", "Gorse Hill") for n in (2, 7, 11, 19, 24)
]


class Sweeps(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.homes = [
            {"house": h, "householder": rng.choice(CAST), "postbox": b}
            for h, b in zip(HOUSES, ids(rng, "BX"), strict=False)
        ]
        self.tests = [
            {
                "house": h,
                "flue": f,
                "pascals": rng.randint(6, 26),
                "use": rng.choice(["live", "live", "capped"]),
            }
            for h in HOUSES
            for f in ("parlour", "range", "attic")
        ]

    @read
    def smoke_tests(self, house: str) -> list[dict[str, Any]]:
        """Each flue's draught in pascals, and its use (live or capped)."""
        return where(self.tests, house=house)

    @read
    def house_card(self, house: str) -> dict[str, Any]:
        """The householder and their postbox."""
        return dict(one(self.homes, house=house))

    @write
    def post_notice(self, postbox: str, heading: str) -> str:
        """Post a notice."""
        one(self.homes, postbox=postbox)
        return "In the post."


def solve(w, house, draught):
    box = w.house_card(house)["postbox"]
    weak = any(t["use"] == "live" and t["pascals"] < draught for t in w.smoke_tests(house))
    heading = "Do not light" if weak else "Safe to burn"
    w.post_notice(box, heading)
    return "posted"


RUNS = [
    (('2 Tallow Row', 12), steps("""
        > Thought: See the tests and the card.
        card = house_card(house)
        print(smoke_tests(house), card)
        > Thought: No live flue is below 12.
        print(post_notice(card["postbox"], 'Safe to burn'))
        final_answer("posted")
    """)),
    (('7 Tallow Row', 15), steps("""
        > Thought: I will list the live flues that fall short.
        poor = [t for t in smoke_tests(house) if t["use"] == "live" and t["pascals"] < draught]
        print(poor)
        > Thought: That settles which notice goes.
        print(post_notice(postbox=house_card(house)["postbox"], heading='Do not light'))
        > Thought: It has gone.
        final_answer("posted")
    """)),
    (('11 Tallow Row', 10), steps("""
        > Thought: Capped flues do not count.
        readings = [t["pascals"] for t in smoke_tests(house) if t["use"] != "capped"]
        box = house_card(house)["postbox"]
        if readings and min(readings) < draught:
            print(post_notice(box, "Do not light"))
        else:
            print(post_notice(box, "Safe to burn"))
        final_answer("posted")
    """)),
    (('19 Tallow Row', 14), steps("""
        > Thought: Check the house.
        print(smoke_tests('19 Tallow Row'))
        print(house_card('19 Tallow Row'))
        > Thought: So it is Do not light.
        print(post_notice('BX3366', 'Do not light'))
        final_answer("posted")
    """)),
    (('24 Tallow Row', 12), steps("""
        > Thought: Count the failures.
        failures = 0
        for test in smoke_tests(house):
            print(test)
            if test["use"] == "live" and test["pascals"] < 12:
                failures += 1
        heading = "Do not light" if failures else "Safe to burn"
        print(post_notice(house, heading))
        > Thought: It wants the postbox.
        print(post_notice(house_card(house)["postbox"], heading))
        final_answer("posted")
    """)),
]  # fmt: skip

UNSEEN = [
    ('2 Ember Close', 15),
    ('7 Ember Close', 10),
    ('11 Ember Close', 14),
    ('19 Ember Close', 12),
    ('24 Ember Close', 15),
    ('2 Gorse Hill', 10),
    ('7 Gorse Hill', 14),
    ('11 Gorse Hill', 12),
    ('19 Gorse Hill', 15),
    ('24 Gorse Hill', 10),
]  # fmt: skip
