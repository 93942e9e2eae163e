"""Rows old enough, less those on hold."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import days_of, shift
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "Today being {today}, move every {cheese} wheel that has had at least {age} in the cave "
    "to the {bay} bay, bar any under quarantine. Reply 'moved'."
)
CHEESES = ["Tomme", "Cantal", "Raclette", "Mimolette"]


class CheeseCave(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        marks = ids(rng, "wh")
        self.wheels = [
            {
                "mark": next(marks),
                "cheese": c,
                "laid_down": shift(self.today, -rng.randint(10, 110)),
                "quarantined": rng.random() < 0.25,
                "bay": "cave",
            }
            for c in CHEESES
            for _ in range(6)
        ]

    @read
    def cave_book(self, cheese: str | None = None) -> list[dict[str, Any]]:
        """Wheels: mark, cheese, laid_down (YYYY-MM-DD), quarantined, bay."""
        return where(self.wheels, cheese=cheese)

    @write
    def roll_to(self, mark: str, bay: str) -> str:
        """Move a wheel to a bay."""
        one(self.wheels, mark=mark)["bay"] = bay
        return f"{mark} rolled."


def solve(w, today, cheese, age, bay):
    cut = shift(today, -days_of(age))
    marks = [
        x["mark"] for x in w.cave_book(cheese) if x["laid_down"] <= cut and not x["quarantined"]
    ]
    for mark in marks:
        w.roll_to(mark, bay)
    return "moved"


RUNS = [
    (('2027-05-18', 'Tomme', '8 weeks', 'cutting'), steps("""
        > Thought: List the wheels first.
        wheels = cave_book(cheese)
        print(wheels)
        > Thought: 8 weeks ago was 2027-03-23.
        for x in wheels:
            if x["laid_down"] <= '2027-03-23' and not x["quarantined"]:
                print(roll_to(x["mark"], bay))
        final_answer("moved")
    """)),
    (('2027-05-18', 'Cantal', '6 weeks', 'waxing'), steps("""
        > Thought: I will work out the cutoff and see which wheels qualify.
        from datetime import date, timedelta
        cutoff = (date.fromisoformat(today) - timedelta(weeks=int(age.split()[0]))).isoformat()
        ripe = [x for x in cave_book(cheese=cheese) if x["laid_down"] <= cutoff and not x["quarantined"]]
        print(cutoff, ripe)
        > Thought: Move them and read the book back.
        for x in ripe:
            print(roll_to(mark=x["mark"], bay=bay))
        print(cave_book(cheese=cheese))
        > Thought: The book agrees.
        final_answer("moved")
    """)),
    (('2027-05-18', 'Raclette', '10 weeks', 'dispatch'), steps("""
        > Thought: Look at the Raclette.
        print(cave_book('Raclette'))
        > Thought: Those laid down by 2027-03-09 and not quarantined can go.
        print(roll_to('wh6211', 'dispatch'))
        print(roll_to('wh5094', 'dispatch'))
        final_answer("moved")
    """)),
    (('2027-05-18', 'Mimolette', '12 weeks', 'cutting'), steps("""
        > Thought: Compute each wheel's age.
        from datetime import datetime
        def days_in(wheel):
            return (datetime.fromisoformat(today) - datetime.fromisoformat(wheel["laid_down"])).days
        clear = [x for x in cave_book() if x["cheese"] == cheese and not x["quarantined"]]
        print([(x["mark"], days_in(x)) for x in clear])
        > Thought: 12 weeks is 84 days.
        print([roll_to(x["mark"], bay) for x in clear if days_in(x) >= 84])
        final_answer("moved")
    """)),
    (('2027-05-18', 'Tomme', '9 weeks', 'waxing'), steps("""
        > Thought: Filter on the date.
        rows = cave_book(cheese)
        old = [r for r in rows if r["laid"] <= '2027-03-16']
        > Thought: The field is laid_down.
        for r in cave_book(cheese):
            if r["quarantined"] or r["laid_down"] > '2027-03-16':
                continue
            print(roll_to(r["mark"], 'waxing'))
        final_answer("moved")
    """)),
]  # fmt: skip

UNSEEN = [
    ('2027-05-18', 'Cantal', '7 weeks', 'dispatch'),
    ('2027-05-18', 'Raclette', '14 weeks', 'cutting'),
    ('2027-05-18', 'Mimolette', '8 weeks', 'waxing'),
    ('2027-05-18', 'Tomme', '6 weeks', 'dispatch'),
    ('2027-05-18', 'Cantal', '10 weeks', 'cutting'),
    ('2028-01-11', 'Raclette', '12 weeks', 'waxing'),
    ('2028-01-11', 'Mimolette', '9 weeks', 'dispatch'),
    ('2028-01-11', 'Tomme', '7 weeks', 'cutting'),
    ('2028-01-11', 'Cantal', '14 weeks', 'waxing'),
    ('2028-01-11', 'Raclette', '8 weeks', 'dispatch'),
]  # fmt: skip
