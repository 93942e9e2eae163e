"""The next visit, moved by some days."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import days_of, shift
from tests.families.world import Refusal, World, ids, one, read, where, write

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
    "({today}) {owner} rang: put their next piano tuning back {delay}, same time of day. "
    "Answer 'rearranged'."
)


class PianoRound(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        refs = ids(rng, "v")
        self.owners = [
            {"owner": p, "account": a} for p, a in zip(CAST, ids(rng, "PN"), strict=False)
        ]
        self.visits = [
            {
                "visit": next(refs),
                "account": o["account"],
                "job": j,
                "slot": f"{shift(self.today, d)} {rng.randint(8, 16):02}:30",
            }
            for o in self.owners
            for j, d in [
                ("tuning", -rng.randint(5, 90)),
                ("voicing", rng.randint(1, 60)),
                *(("tuning", n) for n in rng.sample(range(1, 150), 2)),
            ]
        ]

    @read
    def owner_account(self, owner: str) -> list[str]:
        """Accounts of owners whose name has this text."""
        return [o["account"] for o in self.owners if owner.lower() in o["owner"].lower()]

    @read
    def round_sheet(self, account: str, not_before: str = "") -> list[dict[str, Any]]:
        """Visits, soonest first: visit, job (tuning or voicing), slot (YYYY-MM-DD HH:MM)."""
        return sorted(
            (v for v in where(self.visits, account=account) if v["slot"] >= not_before),
            key=lambda v: v["slot"],
        )

    @write
    def reslot(self, visit: str, slot: str) -> str:
        """Give a visit another slot (YYYY-MM-DD HH:MM)."""
        if len(slot) != 16:
            raise Refusal("A slot is YYYY-MM-DD HH:MM.")
        one(self.visits, visit=visit)["slot"] = slot
        return "Slot changed."


def solve(w, today, owner, delay):
    account = w.owner_account(owner)[0]
    visit = where(w.round_sheet(account, today), job="tuning")[0]
    slot = shift(visit["slot"][:10], days_of(delay)) + visit["slot"][10:]
    w.reslot(visit["visit"], slot)
    return "rearranged"


RUNS = [
    (('2027-03-08', 'Anselm', '3 days'), steps("""
        > Thought: Find the coming visits.
        visits = round_sheet(owner_account(owner)[0], today)
        print(visits)
        > Thought: The first tuning is on 2027-07-03 10:30.
        print(reslot('v6593', '2027-07-06 10:30'))
        final_answer("rearranged")
    """)),
    (('2027-03-08', 'Briony', '1 week'), steps("""
        > Thought: I will check the account and its visits before changing anything.
        accounts = owner_account(owner)
        tunings = [v for v in round_sheet(account=accounts[0], not_before=today) if v["job"] == "tuning"]
        print(accounts, tunings)
        > Thought: Add a week to the first and confirm.
        from datetime import datetime, timedelta
        later = datetime.strptime(tunings[0]["slot"], "%Y-%m-%d %H:%M") + timedelta(weeks=1)
        print(reslot(tunings[0]["visit"], later.strftime("%Y-%m-%d %H:%M")))
        print(round_sheet(accounts[0], today))
        > Thought: It has moved.
        final_answer("rearranged")
    """)),
    (('2027-03-08', 'Corentin', '10 days'), steps("""
        > Thought: Parse the delay and pick the soonest tuning.
        from datetime import datetime, timedelta
        count, unit = delay.split()
        gap = timedelta(days=int(count) * (7 if unit.startswith("week") else 1))
        coming = [v for v in round_sheet(owner_account(owner)[0]) if v["slot"] >= today and v["job"] == "tuning"]
        nxt = min(coming, key=lambda v: v["slot"])
        print(reslot(nxt["visit"], str(datetime.fromisoformat(nxt["slot"]) + gap)))
        > Thought: It does not want the seconds.
        print(reslot(nxt["visit"], str(datetime.fromisoformat(nxt["slot"]) + gap)[:16]))
        final_answer("rearranged")
    """)),
    (('2027-03-08', 'Delphine', '2 weeks'), steps("""
        > Thought: Get the visits.
        print(round_sheet('Delphine'))
        > Thought: Empty; it needs the account.
        print(owner_account('Delphine'))
        > Thought: Try again.
        print(round_sheet('PN5819'))
        > Thought: The next tuning is v9650.
        print(reslot('v9650', '2027-04-05 12:30'))
        final_answer("rearranged")
    """)),
    (('2027-03-08', 'Eamon', '2 days'), steps("""
        > Thought: Visits come soonest first.
        v = next(v for v in round_sheet(owner_account(owner)[0], today) if v["job"] == "tuning")
        print(v)
        > Thought: Keep the time and change the day.
        print(reslot(v["visit"], '2027-03-22' + v["slot"][10:]))
        final_answer("rearranged")
    """)),
]  # fmt: skip

UNSEEN = [
    ('2027-03-08', 'Freya', '5 days'),
    ('2027-03-08', 'Gaspar', '3 weeks'),
    ('2027-03-08', 'Honor', '3 days'),
    ('2027-03-08', 'Anselm Quayle', '1 week'),
    ('2027-03-08', 'Briony Tasker', '10 days'),
    ('2027-03-08', 'Corentin Faye', '2 weeks'),
    ('2027-03-08', 'Delphine Ashby', '2 days'),
    ('2027-03-08', 'Eamon Strudwick', '5 days'),
    ('2027-03-08', 'Freya Maddox', '3 weeks'),
    ('2027-03-08', 'Gaspar Ruiz', '3 days'),
]  # fmt: skip
