"""Values copied from the latest item, and an optional argument that some runs give."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import World, ids, new_id, one, read, write

TASK = (
    "Today's {today}. {cafe} want the same again as their most recent bread drop, this time "
    'on {day}. Keep the driver\'s instruction too if it had one. Finish with "placed".'
)
CAFES = [
    "The Blue Teapot",
    "Mabel's",
    "Corner Crumb",
    "Two Spoons",
    "Gasworks Deli",
    "Fig and Thyme",
    "Signal Box",
]


class Bakery(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        drops = ids(rng, "BD")
        self.drops = [
            {
                "drop": next(drops),
                "cafe": c,
                "on": shift(self.today, -d),
                "loaf": rng.choice(["rye", "sourdough", "focaccia", "brioche", "spelt"]),
                "trays": rng.randint(2, 14),
                "instruction": rng.choice(
                    [None, None, "Use the side hatch", "Ring twice", "Not before seven"]
                ),
            }
            for c in CAFES
            for d in rng.sample(range(1, 40), rng.randint(2, 5))
        ]

    @read
    def past_drops(self, cafe: str) -> list[dict[str, Any]]:
        """Earlier drops to cafes whose name contains this text."""
        return [d for d in self.drops if cafe.lower() in d["cafe"].lower()]

    @read
    def loaf_range(self) -> list[str]:
        """What the ovens make."""
        return sorted({d["loaf"] for d in self.drops})

    @write
    def plan_drop(
        self, cafe: str, on: str, loaf: str, trays: int, instruction: str | None = None
    ) -> str:
        """Plan a drop, with the cafe's full name and a day as YYYY-MM-DD."""
        one(self.drops, cafe=cafe)
        return f"Planned {new_id('BD', cafe, on)}"


def solve(w, today, cafe, day):
    last = max(w.past_drops(cafe), key=lambda d: d["on"])
    w.plan_drop(last["cafe"], day_of(day, today), last["loaf"], last["trays"], last["instruction"])
    return "placed"


RUNS = [
    (('2026-04-14', 'Two Spoons', 'Friday'), calls("""
        past_drops(cafe='Two Spoons')
        plan_drop(cafe='Two Spoons', on='2026-04-17', loaf='focaccia', trays=12, instruction='Use the side hatch')
    """, answer='placed')),
    (('2026-04-14', 'Gasworks', 'April 21'), calls("""
        past_drops(cafe='Gasworks')
        plan_drop(cafe='Gasworks', on='2026-04-21', loaf='sourdough', trays=4, instruction='Use the side hatch')
        plan_drop(cafe='Gasworks Deli', on='2026-04-21', loaf='sourdough', trays=4, instruction='Use the side hatch')
    """, answer='placed')),
    (('2026-04-14', "Mabel's", 'Thursday'), calls("""
        past_drops(cafe="Mabel's")
        loaf_range()
        plan_drop(cafe="Mabel's", on='2026-04-16', loaf='focaccia', trays=14)
    """, answer='placed')),
    (('2026-04-14', 'Blue Teapot', 'Monday'), calls("""
        past_drops(cafe='Blue Teapot')
        plan_drop(cafe='The Blue Teapot', on='2026-04-20', loaf='rye', trays=4, instruction='Ring twice')
    """, answer='placed')),
    (('2026-04-14', 'Corner Crumb', 'April 18'), calls("""
        past_drops(cafe='Corner Crumb')
        plan_drop(cafe='Corner Crumb', on='2026-04-18', loaf='focaccia', trays=9)
    """, answer='placed')),
]  # fmt: skip

UNSEEN = [
    ("2026-04-14", "Signal Box", "Saturday"),
    ("2026-04-14", "Fig and Thyme", "May 2"),
    ("2026-04-14", "two spoons", "tomorrow"),
    ("2026-10-29", "Gasworks Deli", "Monday"),
    ("2026-10-29", "Mabel's", "November 3"),
    ("2026-10-29", "Teapot", "Sunday"),
    ("2026-10-29", "Corner Crumb", "October 31"),
    ("2026-10-29", "Signal Box", "Tuesday"),
]
