"""Tiered rates on a document with labelled lines."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import number_of
from tests.families.world import World, read, write

FOLK = [
    "Anouk Perrault",
    "Dashiell Crane",
    "Folasade Ige",
    "Gunnar Eskola",
    "Ilse Brandt",
    "Joaquim Teles",
    "Keziah Munro",
    "Lorcan Devlin",
]
TASK = (
    "Please bill berth {berth} for shore power. Its meter slip shows the opening and closing "
    "readings. The first 100 units cost 0.32 each, the next 200 cost 0.27 and any beyond that"
    " 0.21. Boats on an annual mooring get 10% off the lot. Debit the skipper named on the "
    "slip, rounded to the penny, and return the amount."
)


class Marina(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.slips, self.moorings = {}, {}
        for n in range(1, 17):
            start = rng.randint(800, 9000)
            used = rng.choice([rng.randint(20, 100), rng.randint(101, 300), rng.randint(301, 700)])
            self.slips[f"J{n}"] = (
                f"SHORE POWER\nBerth: J{n}\nSkipper: {rng.choice(FOLK)}\nOpening reading: {start:,}\nClosing reading: {start + used:,}\nSocket: {rng.choice([16, 32])} A"
            )
            self.moorings[f"J{n}"] = {
                "mooring": rng.choice(["annual", "visitor", "seasonal"]),
                "metres": rng.randint(6, 15),
            }

    @read
    def meter_slip(self, berth: str) -> str:
        """The text of a berth's meter slip."""
        return self.slips[berth]

    @read
    def mooring_terms(self, berth: str) -> dict[str, Any]:
        """A berth's mooring (annual, seasonal or visitor) and metres."""
        return self.moorings[berth]

    @write
    def debit_skipper(self, skipper: str, amount: float) -> str:
        """Put a sum on a skipper's slate."""
        return "On the slate."


def solve(w, berth):
    slip = dict(line.split(": ") for line in w.meter_slip(berth).splitlines()[1:])
    units = number_of(slip["Closing reading"]) - number_of(slip["Opening reading"])
    cost = (
        min(units, 100) * 0.32 + min(max(units - 100, 0), 200) * 0.27 + max(units - 300, 0) * 0.21
    )
    cost = round(cost * (0.9 if w.mooring_terms(berth)["mooring"] == "annual" else 1), 2)
    w.debit_skipper(slip["Skipper"], cost)
    return cost


RUNS = [
    (('J1',), steps("""
        > Read the slip and the terms.
        slip = meter_slip(berth)
        terms = mooring_terms(berth)
        print(slip, terms)
        > Apply the three bands.
        units = 6268 - 6177
        cost = min(units, 100) * 0.32 + min(max(units - 100, 0), 200) * 0.27 + max(units - 300, 0) * 0.21
        if terms["mooring"] == "annual":
            cost *= 0.9
        cost = round(cost, 2)
        print(debit_skipper('Lorcan Devlin', cost))
        final_answer(cost)
    """)),
    (('J2',), steps("""
        > What does the slip look like?
        text = meter_slip(berth)
        print(text)
        > Parse the labelled lines.
        f = dict(l.split(": ") for l in text.splitlines() if ": " in l)
        used = int(f["Closing reading"]) - int(f["Opening reading"])
        > The readings have commas.
        f = dict(l.split(": ") for l in text.splitlines() if ": " in l)
        left = int(f["Closing reading"].replace(",", "")) - int(f["Opening reading"].replace(",", ""))
        total = 0
        for size, rate in [(100, 0.32), (200, 0.27), (10**9, 0.21)]:
            take = min(left, size)
            total += take * rate
            left -= take
        total = round(total * (0.9 if mooring_terms(berth)["mooring"] == "annual" else 1), 2)
        debit_skipper(f["Skipper"], total)
        final_answer(total)
    """)),
    (('J3',), steps("""
        > I'll need both records.
        print(meter_slip('J3'))
        print(mooring_terms('J3'))
        > I worked the bands through from the two readings.
        print(debit_skipper('Ilse Brandt', 119.92))
        > Billed.
        final_answer(119.92)
    """)),
    (('J4',), steps(r"""
        > Inspect.
        doc = meter_slip(berth)
        kind = mooring_terms(berth)["mooring"]
        print(doc, kind)
        > Extract with patterns and check the order of the readings.
        import re
        a, b = [int(x.replace(",", "")) for x in re.findall(r"reading: ([\d,]+)", doc)]
        assert b >= a
        u = b - a
        if u <= 100:
            due = u * 0.32
        elif u <= 300:
            due = 32 + (u - 100) * 0.27
        else:
            due = 86 + (u - 300) * 0.21
        due = round(due * 0.9, 2) if kind == "annual" else round(due, 2)
        print(due)
        > Debit it.
        print(debit_skipper(skipper=re.search(r"Skipper: (.+)", doc).group(1), amount=56.26))
        final_answer(56.26)
    """)),
    (('J5',), steps("""
        >
        print(mooring_terms(berth), meter_slip(berth))
        > Banded, to the penny.
        print(debit_skipper('Ilse Brandt', 68.18))
        >
        final_answer(68.18)
    """)),
]  # fmt: skip

UNSEEN = [
    ("J6",),
    ("J7",),
    ("J8",),
    ("J9",),
    ("J10",),
    ("J11",),
    ("J12",),
    ("J13",),
    ("J14",),
    ("J15",),
    ("J16",),
]
