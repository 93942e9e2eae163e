"""A booking made only if a search comes back empty."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import World, new_id, read, where, write

TASK = (
    "Today's date is {today}. If nobody has graded the trout in {pond} during the past {days}"
    " days, arrange a 90-minute netting called 'Grade {pond}' for 8am tomorrow. Either way "
    "answer 'checked'."
)
PONDS = ["Alder Pool", "Top Raceway", "Stew Pond", "Fry Channel", "Long Lagoon", "Sluice Basin"]


class TroutFarm(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 3")
        self.daybook = sorted(
            (
                {"pond": p, "chore": c, "done_on": shift(self.today, -d)}
                for p in PONDS
                for c in ("grading", "weeding")
                for d in rng.sample(range(1, 60), 2)
            ),
            key=lambda x: x["done_on"],
            reverse=True,
        )

    @read
    def farm_daybook(
        self, pond: str, chore: str | None = None, since: str = ""
    ) -> list[dict[str, Any]]:
        """Chores done (grading or weeding), latest first, since a day (YYYY-MM-DD) if given."""
        return [x for x in where(self.daybook, pond=pond, chore=chore) if x["done_on"] >= since]

    @write
    def arrange_netting(self, pond: str, label: str, begins: str, minutes: int) -> str:
        """Arrange a netting. begins is YYYY-MM-DD HH:MM."""
        return new_id("NET", pond, begins)


def solve(w, today, pond, days):
    since, begins = shift(today, -days), f"{shift(today, 1)} 08:00"
    due = not w.farm_daybook(pond, "grading", since)
    if due:
        w.arrange_netting(pond, f"Grade {pond}", begins, 90)
    return "checked"


RUNS = [
    (('2027-09-16', 'Alder Pool', 10), calls("""
        farm_daybook(pond='Alder Pool', chore='grading', since='2027-09-06')
        arrange_netting(pond='Alder Pool', label='Grade Alder Pool', begins='2027-09-17 08:00', minutes=90)
    """, answer='checked')),
    (('2027-09-16', 'Top Raceway', 21), calls("""
        farm_daybook(pond='Top Raceway', since='2027-08-26')
    """, answer='checked')),
    (('2027-09-16', 'Stew Pond', 14), calls("""
        farm_daybook(pond='Stew Pond', chore='grading', since='2027-09-02')
        arrange_netting(pond='Stew Pond', label='Grade Stew Pond', begins='2027-09-17 08:00', minutes=90)
    """, answer='checked')),
    (('2027-09-16', 'Fry Channel', 7), calls("""
        farm_daybook(pond='Fry Channel', chore='grading', since='2027-09-09')
        farm_daybook(pond='Fry Channel', chore='grading')
        arrange_netting(pond='Fry Channel', label='Grade Fry Channel', begins='2027-09-17 08:00', minutes=90)
    """, answer='checked')),
    (('2027-09-16', 'Long Lagoon', 25), calls("""
        farm_daybook(pond='Long Lagoon', chore='grading')
        arrange_netting(pond='Long Lagoon', label='Grade Long Lagoon', begins='2027-09-17 08:00', minutes=90)
    """, answer='checked')),
]  # fmt: skip

UNSEEN = [
    ('2027-09-16', 'Sluice Basin', 12),
    ('2027-09-16', 'Alder Pool', 18),
    ('2027-09-16', 'Top Raceway', 10),
    ('2027-09-16', 'Stew Pond', 21),
    ('2027-09-16', 'Fry Channel', 14),
    ('2027-09-16', 'Long Lagoon', 7),
    ('2027-10-31', 'Sluice Basin', 25),
    ('2027-10-31', 'Alder Pool', 12),
    ('2027-10-31', 'Top Raceway', 18),
    ('2027-10-31', 'Stew Pond', 10),
]  # fmt: skip
