"""Pages, a sum for each person, a look-up only for those over the line, and a list of names."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import PEOPLE, World, ids, one, read, where, write

TASK = (
    "Settle overtime for the {crew} picking crew in week {week}. Add up each picker's hours "
    "over all of the shift sheets. For every hour beyond 40, pay one and a half times their "
    "hourly rate, in one payment a picker, to the cent. Answer with the names of those paid, "
    "in alphabetical order."
)
CREWS = ["orchard", "vineyard", "berry", "hop"]


class Harvest(World):
    def fill(self, rng):
        tags = ids(rng, "T")
        self.pickers = [
            {"tag": next(tags), "name": name, "hourly_rate": rng.randint(60, 85) / 5}
            for name in PEOPLE
        ]
        self.shifts = {
            (crew, week): rng.sample(
                [
                    {"tag": p["tag"], "hours": rng.randint(8, 13)}
                    for p in self.pickers[3 * n : 3 * n + 3]
                    for _ in range(4)
                ],
                rng.randint(11, 12),
            )
            for n, crew in enumerate(CREWS)
            for week in range(35, 39)
        }

    @read
    def shift_sheet(self, crew: str, week: int, sheet: int = 1) -> dict[str, Any]:
        """One sheet of shifts (tag, hours), and how many sheets there are in all."""
        rows = self.shifts[crew, week]
        return {
            "sheet": sheet,
            "sheets": -(-len(rows) // (size := 4 + week % 3)),
            "shifts": rows[(sheet - 1) * size : sheet * size],
        }

    @read
    def picker(self, tag: str) -> dict[str, Any]:
        """A picker's tag, name and hourly_rate."""
        return one(self.pickers, tag=tag)

    @write
    def pay_extra(self, tag: str, week: int, euros: float) -> str:
        """Add a payment to a week's wages."""
        return "Added to the payslip."


def solve(w, crew, week):
    paid = []
    for picker in w.pickers:
        hours = sum(row["hours"] for row in where(w.shifts[crew, week], tag=picker["tag"]))
        if hours > 40:
            w.pay_extra(picker["tag"], week, (hours - 40) * 1.5 * picker["hourly_rate"])
            paid.append(picker["name"])
    return sorted(paid)


RUNS = [
    (("orchard", 35), steps("""
        > Sum the hours over every sheet, then pay.
        first = shift_sheet(crew, week)
        shifts = list(first["shifts"])
        for n in range(2, first["sheets"] + 1):
            shifts += shift_sheet(crew, week, n)["shifts"]
        hours = {}
        for s in shifts:
            hours[s["tag"]] = hours.get(s["tag"], 0) + s["hours"]
        names = []
        for tag, total in hours.items():
            if total > 40:
                p = picker(tag)
                pay_extra(tag, week, round((total - 40) * 1.5 * p["hourly_rate"], 2))
                names.append(p["name"])
        final_answer(sorted(names))
    """)),
    (("vineyard", 36), steps("""
        > See the first sheet.
        print(shift_sheet(crew, week))
        > There are three.
        from collections import Counter
        worked = Counter()
        for n in (1, 2, 3):
            for s in shift_sheet(crew, week, sheet=n)["shifts"]:
                worked[s["tag"]] += s["hours"]
        print(worked)
        > Only T3249 is over, by five hours.
        print(picker("T3249"))
        > Five hours at 19.50.
        print(pay_extra("T3249", 36, 97.5))
        final_answer(["Idris Bello"])
    """)),
    (("berry", 37), steps("""
        > Read until the last sheet.
        rows, number = [], 1
        while True:
            got = shift_sheet(crew, week, number)
            rows.extend(got["shifts"])
            if number >= got["sheets"]:
                break
            number += 1
        extra = {t: sum(r["hours"] for r in rows if r["tag"] == t) - 40 for t in sorted({r["tag"] for r in rows})}
        print(extra)
        > Pay those with hours to spare.
        due = [(picker(t), h) for t, h in extra.items() if h > 0]
        for who, h in due:
            print(pay_extra(who["tag"], week, round(h * who["hourly_rate"] * 1.5, 2)))
        final_answer(sorted(who["name"] for who, h in due))
    """)),
    (("hop", 38), steps("""
        > Start with sheet one.
        one = shift_sheet(crew, week, 1)
        print(one)
        > One more sheet, then totals with rates.
        two = shift_sheet(crew, week, 2)
        totals = {}
        for s in one["shifts"] + two["shifts"]:
            totals[s["tag"]] = totals.get(s["tag"], 0) + s["hours"]
        for tag in totals:
            print(totals[tag], picker(tag))
        > Emeka is one hour over, and Bao five.
        print(pay_extra("T1841", week, round(1 * 1.5 * 14.6, 2)))
        print(pay_extra("T7692", week, round(5 * 1.5 * 16.4, 2)))
        final_answer(["Bao Tran", "Emeka Obi"])
    """)),
    (("orchard", 37), steps("""
        > Total the hours.
        from collections import defaultdict
        count = shift_sheet(crew=crew, week=week)["sheets"]
        by_tag = defaultdict(int)
        for i in range(count):
            for shift in shift_sheet(crew=crew, week=week, sheet=i + 1)["shifts"]:
                by_tag[shift["tag"]] += shift["hours"]
        print(dict(by_tag))
        > All three are over 40.
        paid = []
        for tag, h in by_tag.items():
            person = picker(tag)
            print(pay_extra(tag=tag, week=week, euros=round(1.5 * person["hourly_rate"] * (h - 40), 2)))
            paid.append(person["name"])
        paid.sort()
        final_answer(paid)
    """)),
]  # fmt: skip

UNSEEN = [
    ("orchard", 36),
    ("orchard", 38),
    ("vineyard", 35),
    ("vineyard", 37),
    ("vineyard", 38),
    ("berry", 35),
    ("berry", 36),
    ("berry", 38),
    ("hop", 35),
    ("hop", 36),
    ("hop", 37),
]
