"""A date window, a negative filter, a look-up for each row and a message from a template."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import days_of, shift
from tests.families.world import PEOPLE, World, ids, one, read, where, write

TASK = (
    "The date is {today}. For each {line} policy that lapses within the next {window}, the "
    'last day included, and is not on auto-renewal, post its holder a letter headed "Policy '
    '<number> lapses on <date>". Answer with how many letters went out.'
)
LINES = ["Motor", "Home", "Pet", "Boat", "Cycle"]


class Insurer(World):
    def fill(self, rng):
        holders, numbers = ids(rng, "H"), ids(rng, "POL")
        self.holders = [
            {
                "holder": next(holders),
                "name": name,
                "address": f"{rng.randint(1, 90)} {rng.choice(['Elm', 'Quay', 'Kiln'])} Lane",
            }
            for name in PEOPLE
        ]
        self.policies = [
            {
                "number": next(numbers),
                "line": line,
                "holder": rng.choice(self.holders)["holder"],
                "lapses": shift(self.today, day),
                "auto_renew": rng.random() < 0.3,
            }
            for line in LINES
            for day in rng.sample([n for n in range(-8, 36) if n], 8)
        ]

    @read
    def policies_in(self, line: str) -> list[dict[str, Any]]:
        """A line's policies, lapsed ones too: number, line, holder, lapses, auto_renew."""
        return where(self.policies, line=line)

    @read
    def holder_record(self, holder: str) -> dict[str, str]:
        """A holder's name and address."""
        return one(self.holders, holder=holder)

    @write
    def post_letter(self, name: str, address: str, heading: str) -> str:
        """Print and post a letter."""
        return "In tonight's post."


def solve(w, today, line, window):
    due = [
        p
        for p in w.policies_in(line)
        if today <= p["lapses"] <= shift(today, days_of(window)) and not p["auto_renew"]
    ]
    for policy in due:
        holder = w.holder_record(policy["holder"])
        w.post_letter(
            holder["name"],
            holder["address"],
            f"Policy {policy['number']} lapses on {policy['lapses']}",
        )
    return len(due)


RUNS = [
    (("2025-07-15", "motor", "14 days"), steps("""
        > List the motor policies by date.
        for p in sorted(policies_in("Motor"), key=lambda p: p["lapses"]):
            print(p["number"], p["lapses"], p["auto_renew"])
        > The window ends on July 29. The only policy inside it renews by itself.
        final_answer(0)
    """)),
    (("2025-07-15", "home", "3 weeks"), steps("""
        > Three weeks is 21 days.
        from datetime import date, timedelta
        end = (date.fromisoformat(today) + timedelta(days=21)).isoformat()
        lapsing = [p for p in policies_in(line) if today <= p["lapses"] <= end and not p["auto_renew"]]
        print(end, lapsing)
        > One letter for each.
        for p in lapsing:
            h = holder_record(p["holder"])
            print(post_letter(h["name"], h["address"], f"Policy {p['number']} lapses on {p['lapses']}"))
        final_answer(len(lapsing))
    """)),
    (("2025-07-15", "pet", "10 days"), steps("""
        > Find those that lapse by July 25.
        rows = policies_in(line)
        print([r for r in rows if r["lapses"] <= "2025-07-25" and not r["auto_renew"]])
        > POL4005 has lapsed already, which leaves POL6446.
        print(holder_record("H3222"))
        > Post it.
        print(post_letter("Zofia Kral", "69 Elm Lane", "Policy POL6446 lapses on 2025-07-20"))
        final_answer(1)
    """)),
    (("2025-07-15", "boat", "30 days"), steps("""
        > Count the days left on each policy.
        import datetime as dt
        now = dt.date.fromisoformat(today)
        span = int(window.split()[0])
        sent = 0
        for policy in policies_in(line):
            left = (dt.date.fromisoformat(policy["lapses"]) - now).days
            if policy["auto_renew"] or left < 0 or left > span:
                continue
            who = holder_record(policy["holder"])
            post_letter(name=who["name"], address=who["address"], heading="Policy %s lapses on %s" % (policy["number"], policy["lapses"]))
            sent += 1
        print(sent)
        > Three went out.
        final_answer(sent)
    """)),
    (("2025-07-15", "cycle", "1 week"), steps("""
        > Pair each policy in the window with its holder.
        pairs = [(p, holder_record(p["holder_id"])) for p in policies_in(line) if "2025-07-15" <= p["lapses"] <= "2025-07-22"]
        > The key is "holder", and I left out the auto-renewal test.
        pairs = [(p, holder_record(p["holder"])) for p in policies_in(line) if "2025-07-15" <= p["lapses"] <= "2025-07-22" and p["auto_renew"] is False]
        print(pairs)
        > Send both.
        receipts = [post_letter(h["name"], h["address"], f"Policy {p['number']} lapses on {p['lapses']}") for p, h in pairs]
        final_answer(len(receipts))
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-07-15", "motor", "4 weeks"),
    ("2025-07-15", "home", "5 days"),
    ("2025-07-15", "pet", "25 days"),
    ("2025-07-15", "boat", "2 days"),
    ("2025-07-15", "cycle", "three weeks"),
    ("2025-12-22", "motor", "2 weeks"),
    ("2025-12-22", "pet", "20 days"),
    ("2025-12-22", "boat", "12 days"),
    ("2026-02-20", "home", "18 days"),
    ("2026-02-20", "cycle", "5 weeks"),
]
