"""Rows older than some time, read by pages, with an exception for valuables."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import days_of, shift
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "As of {today} the {stop} lost property cage is overflowing. Anything handed in more than"
    " {age} ago that nobody has asked about goes to charity, but valuables go to the police "
    "instead. Give me the number of things that left the cage."
)
STOPS = ["Eastgate", "Canal Head", "Foundry Cross", "Minster Road", "Old Tollbar"]


class Tramway(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 7")
        tags = ids(rng, "LP")
        self.things = [
            {
                "label": next(tags),
                "stop": s,
                "what": (
                    what := rng.choice(["scarf", "brolly", "flask", "glove", "bracelet", "camera"])
                ),
                "valuable": what in ("bracelet", "camera"),
                "handed_in": shift(self.today, -rng.randint(1, 60)),
                "enquiries": rng.choice([0, 0, 0, 1, 2]),
            }
            for s in STOPS
            for _ in range(rng.randint(5, 13))
        ]

    @read
    def cage_contents(self, stop: str, sheet: int = 1) -> dict[str, Any]:
        """Six things a sheet: {things, sheets}. A thing has label, what, valuable, handed_in, enquiries."""
        rows = where(self.things, stop=stop)
        return {"things": rows[sheet * 6 - 6 : sheet * 6], "sheets": -(-len(rows) // 6)}

    @write
    def give_to_charity(self, label: str) -> str:
        """Bag a thing for the charity van."""
        one(self.things, label=label)
        return "Bagged."

    @write
    def hand_to_police(self, label: str) -> str:
        """Seal a thing for the police."""
        one(self.things, label=label)
        return "Sealed."


def solve(w, today, stop, age):
    old = [
        t
        for t in where(w.things, stop=stop, enquiries=0)
        if t["handed_in"] < shift(today, -days_of(age))
    ]
    for t in old:
        (w.hand_to_police if t["valuable"] else w.give_to_charity)(t["label"])
    return len(old)


RUNS = [
    (('2026-05-06', 'Eastgate', '30 days'), steps("""
        > Gather every sheet.
        first = cage_contents(stop)
        things = list(first["things"])
        for k in range(2, first["sheets"] + 1):
            things += cage_contents(stop, k)["things"]
        print(things)
        > Thirty days back is April 6.
        old = [t for t in things if t["handed_in"] < "2026-04-06" and t["enquiries"] == 0]
        for t in old:
            print(hand_to_police(t["label"]) if t["valuable"] else give_to_charity(t["label"]))
        final_answer(len(old))
    """)),
    (('2026-05-06', 'Canal Head', '3 weeks'), steps("""
        > Let me see what is in the cage.
        r = cage_contents('Canal Head')
        print(r)
        > There is more than one sheet, so on to the rest.
        print(cage_contents(stop='Canal Head', sheet=2))
        > Three weeks ago was April 15. These are older and have no enquiries.
        print(hand_to_police(label='LP5817'))
        print(give_to_charity(label='LP3630'))
        print(give_to_charity(label='LP4408'))
        print(give_to_charity(label='LP2105'))
        > That's the cage cleared.
        final_answer(4)
    """)),
    (('2026-05-06', 'Foundry Cross', '45 days'), steps("""
        > Filter by age.
        for t in cage_contents(stop):
            print(t["handed_in"])
        > It is a dict with sheets. Loop properly.
        from datetime import date
        gone, sheet = 0, 1
        while True:
            res = cage_contents(stop, sheet=sheet)
            for t in res["things"]:
                if (date.fromisoformat(today) - date.fromisoformat(t["handed_in"])).days <= 45 or t["enquiries"]:
                    continue
                if t["valuable"]:
                    hand_to_police(t["label"])
                else:
                    give_to_charity(t["label"])
                gone += 1
            if sheet >= res["sheets"]:
                break
            sheet += 1
        final_answer(gone)
    """)),
    (('2026-05-06', 'Minster Road', '2 weeks'), steps("""
        > Split into two piles before touching anything.
        import datetime as dt
        cutoff = str(dt.date.fromisoformat(today) - dt.timedelta(weeks=2))
        everything = [t for s in range(cage_contents(stop)["sheets"]) for t in cage_contents(stop, s + 1)["things"]]
        stale = [t for t in everything if not t["enquiries"] and t["handed_in"] < cutoff]
        police = [t["label"] for t in stale if t["valuable"]]
        charity = [t["label"] for t in stale if not t["valuable"]]
        print(police, charity)
        > The piles look right.
        for x in charity:
            give_to_charity(x)
        for x in police:
            hand_to_police(x)
        final_answer(len(police) + len(charity))
    """)),
    (('2026-05-06', 'Old Tollbar', '28 days'), steps("""
        > Read until a sheet is empty.
        rows, p = [], 1
        while batch := cage_contents(stop, p).get("things"):
            rows.extend(batch)
            p += 1
        print([(r["label"], r["handed_in"], r["enquiries"], r["valuable"]) for r in rows])
        > The limit is April 8.
        print(give_to_charity('LP7332'))
        print(give_to_charity('LP1537'))
        >
        final_answer(2)
    """)),
]  # fmt: skip

UNSEEN = [
    ("2026-05-06", "Eastgate", "10 days"),
    ("2026-05-06", "Canal Head", "5 weeks"),
    ("2026-05-06", "Foundry Cross", "a week"),
    ("2026-05-06", "Minster Road", "40 days"),
    ("2026-05-06", "Old Tollbar", "three weeks"),
    ("2027-01-12", "Eastgate", "10 days"),
    ("2027-01-12", "Canal Head", "5 weeks"),
    ("2027-01-12", "Foundry Cross", "a week"),
    ("2027-01-12", "Minster Road", "40 days"),
    ("2027-01-12", "Old Tollbar", "three weeks"),
]
