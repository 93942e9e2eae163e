"""A pick of the last row of a day, from a search that also matches other fields."""

# ruff: noqa: E501

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import PEOPLE, World, ids, one, read, where, write

TASK = (
    "The date is {today}. Instructor {instructor} has to leave early on {day}, so call off "
    'the final driving lesson that they teach that day. Reply "ok" at the end.'
)
INSTRUCTORS = ["Rhys", "Odile", "Tamsin", "Viktor"]


class DrivingSchool(World):
    def fill(self, rng):
        refs = ids(rng, "DL")
        self.lessons = [
            {
                "ref": next(refs),
                "instructor": name,
                "learner": rng.choice(PEOPLE),
                "begins": f"{shift(self.today, day)} {hour:02}:{rng.choice(['00', '30'])}",
                "remarks": rng.choice(["", "", "motorway", f"was with {rng.choice(INSTRUCTORS)}"]),
            }
            for day in range(1, 10)
            for name in INSTRUCTORS
            for hour in sorted(rng.sample(range(8, 19), rng.choice([0, 1, 2, 2, 3, 3, 4])))
        ]
        self.lessons.sort(key=lambda lesson: lesson["begins"])

    @read
    def lesson_search(
        self, text: str = "", after: str = "", before: str = ""
    ) -> list[dict[str, str]] | str:
        """Up to six lessons that mention the text anywhere and begin between two moments (YYYY-MM-DD HH:MM)."""
        rows = [
            r
            for r in self.lessons
            if text.lower() in " ".join(r.values()).lower()
            and after <= r["begins"] <= (before or "9")
        ]
        return rows[:6] or "Nothing in the diary."

    @write
    def call_off(self, ref: str) -> str:
        """Take a lesson out of the diary."""
        self.lessons.remove(one(self.lessons, ref=ref))
        return "Lesson called off."


def solve(w, today, instructor, day):
    theirs = [
        r
        for r in where(w.lessons, instructor=instructor)
        if r["begins"].startswith(day_of(day, today))
    ]
    if theirs:
        w.call_off(theirs[-1]["ref"])
    return "ok"


RUNS = [
    (("2025-04-08", "Rhys", "Thursday"), calls("""
        lesson_search(text='Rhys', after='2025-04-10 00:00', before='2025-04-10 23:59')
    """)),
    (("2025-04-08", "odile", "April 14th"), calls("""
        lesson_search(text='Odile', after='2025-04-14 00:00', before='2025-04-14 23:59')
        call_off(ref='DL4509')
    """)),
    (("2025-04-08", "Tamsin", "Friday"), calls("""
        lesson_search(text='Tamsin', after='2025-04-11', before='2025-04-11')
        lesson_search(text='Tamsin', after='2025-04-11 00:00', before='2025-04-11 23:59')
    """)),
    (("2025-04-08", "Viktor", "April 16th"), calls("""
        lesson_search(text='Viktor')
        lesson_search(text='Viktor', after='2025-04-16 00:00', before='2025-04-16 23:59')
        call_off(ref='DL9755')
    """)),
    (("2025-04-08", "Rhys", "Saturday"), calls("""
        lesson_search(text='rhys', after='2025-04-12 12:00', before='2025-04-13 00:00')
        call_off(ref='DL1556')
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-04-08", "Odile", "Wednesday"),
    ("2025-04-08", "tamsin", "April 15th"),
    ("2025-04-08", "Viktor", "Monday"),
    ("2025-04-08", "Rhys", "April 17th"),
    ("2025-04-08", "Odile", "Friday"),
    ("2025-04-08", "Tamsin", "Sunday"),
    ("2025-12-29", "Viktor", "January 2nd"),
    ("2025-12-29", "Rhys", "Thursday"),
    ("2025-12-29", "Odile", "January 6th"),
    ("2026-05-27", "Tamsin", "June 1st"),
    ("2026-05-27", "Viktor", "Friday"),
]
