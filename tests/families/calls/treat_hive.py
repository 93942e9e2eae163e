"""A count against a threshold, in a condition with no comma."""

import re
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import Refusal, World, one, read, where, write

TASK = (
    "We're at {today}. If hive {hive} has had {times} or more inspections that found {sign} "
    'since {since} schedule a {remedy} treatment for it on {day}. Sign off with "noted".'
)
HIVES = ["Clover", "Heather", "Bramble", "Linden", "Borage", "Willow"]


class Apiary(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 17")
        self.visits = [
            {
                "hive": h,
                "inspected": shift(self.today, -d),
                "found": rng.choice(["mites", "mites", "wax moth", "chalkbrood", "nothing"]),
                "frames": rng.randint(5, 11),
            }
            for h in HIVES
            for d in sorted(rng.sample(range(1, 60), 12))
        ]

    @read
    def inspections(self, hive: str, since: str | None = None) -> list[dict[str, Any]]:
        """A hive's inspections, from a day (YYYY-MM-DD) on if given."""
        return [v for v in where(self.visits, hive=hive) if v["inspected"] >= (since or "")]

    @write
    def plan_treatment(self, hive: str, remedy: str, on: str) -> str:
        """Put a treatment on the apiary board for a day (YYYY-MM-DD)."""
        one(self.visits, hive=hive)
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", on):
            raise Refusal("The board wants YYYY-MM-DD.")
        return "On the board."


def solve(w, today, hive, times, sign, since, remedy, day):
    if len(where(w.inspections(hive, day_of(since, today)), found=sign)) >= times:
        w.plan_treatment(hive, remedy, day_of(day, today))
    return "noted"


RUNS = [
    (('2026-07-15', 'Clover', 3, 'mites', 'June 1', 'thymol', 'Saturday'), calls("""
        inspections(hive='Clover', since='2026-06-01')
        plan_treatment(hive='Clover', remedy='thymol', on='Saturday')
        plan_treatment(hive='Clover', remedy='thymol', on='2026-07-18')
    """, answer='noted')),
    (('2026-07-15', 'Heather', 2, 'wax moth', 'June 20', 'sulphur', 'July 22'), calls("""
        inspections(hive='Heather', since='2026-06-20')
    """, answer='noted')),
    (('2026-07-15', 'Bramble', 4, 'mites', 'June 10', 'oxalic', 'Friday'), calls("""
        inspections(hive='Bramble', since='2026-06-10')
        plan_treatment(hive='Bramble', remedy='oxalic', on='Friday')
        plan_treatment(hive='Bramble', remedy='oxalic', on='2026-07-17')
    """, answer='noted')),
    (('2026-07-15', 'Linden', 2, 'chalkbrood', 'May 25', 'vinegar', 'Monday'), calls("""
        inspections(hive='Linden')
        plan_treatment(hive='Linden', remedy='vinegar', on='2026-07-20')
    """, answer='noted')),
    (('2026-07-15', 'Borage', 3, 'wax moth', 'June 5', 'freezing', 'July 30'), calls("""
        inspections(hive='Borage', since='2026-06-05')
        plan_treatment(hive='Borage', remedy='freezing', on='2026-07-30')
    """, answer='noted')),
]  # fmt: skip

UNSEEN = [
    ("2026-07-15", "Willow", 2, "mites", "June 15", "formic", "Sunday"),
    ("2026-07-15", "Clover", 1, "chalkbrood", "June 1", "vinegar", "tomorrow"),
    ("2026-07-15", "Heather", 5, "mites", "July 1", "thymol", "Friday"),
    ("2026-07-15", "Linden", 3, "mites", "May 20", "oxalic", "August 3"),
    ("2027-01-20", "Bramble", 2, "mites", "December 10", "oxalic", "Tuesday"),
    ("2027-01-20", "Borage", 2, "wax moth", "December 1", "sulphur", "February 2"),
    ("2027-01-20", "Willow", 4, "chalkbrood", "January 2", "vinegar", "Friday"),
    ("2027-01-20", "Heather", 3, "mites", "November 28", "formic", "Saturday"),
]
