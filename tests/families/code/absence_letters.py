"""Rows counted by group against a threshold, with a write for each group that reaches it."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import day_of, shift
from tests.families.world import World, ids, new_id, one, read, where, write

TASK = (
    "The date is {today}. Refer to the welfare officer each child in form {form} with {count} "
    'or more unexcused absences since {start}, stating how many they have. Reply "ok" at the '
    "end."
)
FORMS = ["7K", "8M", "9R", "10D", "11S"]


class Attendance(World):
    def fill(self, rng):
        rolls = ids(rng, "roll")
        self.absences = [
            {
                "form": form,
                "roll": roll,
                "day": shift(self.today, -ago),
                "excused": rng.random() < 0.3,
            }
            for form in FORMS
            for roll in [next(rolls) for _ in range(4)]
            for ago in rng.sample(range(1, 30), rng.randint(1, 7))
        ]
        self.absences.sort(key=lambda row: row["day"])

    @read
    def absence_marks(self, form: str, from_day: str = "") -> list[dict[str, Any]]:
        """One row for each day that a child missed, on or after from_day (YYYY-MM-DD): form, roll, day, excused."""
        return [row for row in where(self.absences, form=form) if row["day"] >= from_day]

    @write
    def refer_to_welfare(self, roll: str, absences: int) -> str:
        """Open a welfare case for a child."""
        one(self.absences, roll=roll)
        return f"Case {new_id('WF', roll)} opened."


def solve(w, today, form, count, start):
    rolls = [
        row["roll"] for row in w.absence_marks(form, day_of(start, today)) if not row["excused"]
    ]
    for roll in sorted(set(rolls)):
        if rolls.count(roll) >= count:
            w.refer_to_welfare(roll, rolls.count(roll))
    return "ok"


RUNS = [
    (("2025-10-24", "7K", 3, "1 October"), steps("""
        > Count the unexcused marks for each child.
        from collections import Counter
        marks = absence_marks(form, "2025-10-01")
        tally = Counter(m["roll"] for m in marks if not m["excused"])
        print(tally)
        > Refer those at the threshold or above.
        for roll, n in tally.items():
            if n >= count:
                print(refer_to_welfare(roll, n))
        final_answer("ok")
    """)),
    (("2025-10-24", "8M", 2, "10 October"), steps("""
        > Look at the marks.
        for row in absence_marks("8M", from_day="2025-10-10"):
            print(row["roll"], row["day"], row["excused"])
        > Only roll3228 has two that are unexcused.
        print(refer_to_welfare("roll3228", 2))
        final_answer("ok")
    """)),
    (("2025-10-24", "9R", 4, "29 September"), steps("""
        > Parse the start and group the days by child.
        from datetime import datetime
        first = datetime.strptime(start + " " + today[:4], "%d %B %Y").strftime("%Y-%m-%d")
        missed = {}
        for mark in absence_marks(form):
            if mark["day"] >= first and not mark["excused"]:
                missed.setdefault(mark["roll"], []).append(mark["day"])
        print(missed)
        > Now the referrals.
        cases = [refer_to_welfare(roll=r, absences=len(days)) for r, days in missed.items() if len(days) >= count]
        print(cases)
        > One case opened.
        final_answer("ok")
    """)),
    (("2025-10-24", "10D", 2, "6 October"), steps("""
        > Tally by roll.
        totals = {}
        for a in absence_marks(form, "2025-10-06"):
            if not a["excused"]:
                totals[a["roll"]] += 1
        > The keys need a default.
        totals = {}
        for a in absence_marks(form, "2025-10-06"):
            if not a["excused"]:
                totals[a["roll"]] = totals.get(a["roll"], 0) + 1
        print(totals)
        > Two children have 2 or more.
        for roll in ("roll1340", "roll8396"):
            print(refer_to_welfare(roll, totals[roll]))
        final_answer("ok")
    """)),
    (("2025-10-24", "11S", 5, "13 October"), steps("""
        > See how many unexcused marks there are.
        unexcused = [m for m in absence_marks(form=form, from_day="2025-10-13") if m["excused"] is False]
        print(unexcused)
        > Two in the whole form, so nobody reaches five.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-10-24", "7K", 2, "14 October"),
    ("2025-10-24", "8M", 4, "26 September"),
    ("2025-10-24", "9R", 1, "17 October"),
    ("2025-10-24", "10D", 3, "30 September"),
    ("2025-10-24", "11S", 2, "3 October"),
    ("2026-01-16", "7K", 3, "19 December"),
    ("2026-01-16", "9R", 2, "5 January"),
    ("2026-01-16", "11S", 6, "22 December"),
    ("2026-03-20", "8M", 3, "23 February"),
    ("2026-03-20", "10D", 2, "2 March"),
]
