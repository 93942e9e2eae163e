"""A condition whose other side no run shows."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import shift
from tests.families.world import World, ids, one, read, write

CAST = [
    "Ingrid Solberg",
    "Jolyon Crewe",
    "Kerensa Pascoe",
    "Leopold Varga",
    "Mirela Stoica",
    "Nestor Galanis",
    "Odile Marchand",
    "Perrin Hythe",
]
TASK = (
    "Date: {today}. Unless {pilot} has had a launch within the last {days} days, put them "
    "down for a check flight with the remark 'Out of currency'. Sign off with 'noted'."
)


class GlidingClub(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 11")
        self.pilots = [
            {"pilot": p, "licence": n} for p, n in zip(CAST, ids(rng, "GL"), strict=False)
        ]
        self.launches = [
            {"pilot": p, "flown": shift(self.today, -d), "launch": rng.choice(["winch", "aerotow"])}
            for p in CAST
            for d in sorted(rng.sample(range(3, 150), 3))
        ]

    @read
    def launch_log(self, pilot: str, earliest: str = "") -> list[dict[str, Any]]:
        """Launches, latest first, by part of a name and from a day (YYYY-MM-DD)."""
        return [
            dict(x)
            for x in self.launches
            if pilot.lower() in x["pilot"].lower() and x["flown"] >= earliest
        ]

    @read
    def licence_of(self, pilot: str) -> list[dict[str, Any]]:
        """Pilots whose name has this text."""
        return [dict(p) for p in self.pilots if pilot.lower() in p["pilot"].lower()]

    @write
    def require_check(self, licence: str, remark: str) -> str:
        """Put a pilot down for a check flight."""
        one(self.pilots, licence=licence)
        return "On the instructor's slate."


def solve(w, today, pilot, days):
    first, licence = shift(today, -days), w.licence_of(pilot)[0]["licence"]
    if not w.launch_log(pilot, first):
        w.require_check(licence, "Out of currency")
    return "noted"


RUNS = [
    (('2027-08-14', 'Ingrid', 14), calls("""
        launch_log(pilot='Ingrid', earliest='2027-07-31')
        licence_of(pilot='Ingrid')
        require_check(licence='GL1092', remark='Out of currency')
    """, answer='noted')),
    (('2027-08-14', 'Jolyon', 21), calls("""
        licence_of(pilot='Jolyon')
        launch_log(pilot='Jolyon', earliest='2027-07-24')
        require_check(licence='GL9605', remark='Out of currency')
    """, answer='noted')),
    (('2027-08-14', 'Kerensa', 30), calls("""
        launch_log(pilot='Kerensa')
        licence_of(pilot='Kerensa')
        require_check(licence='GL3254', remark='Out of currency')
    """, answer='noted')),
    (('2027-08-14', 'Leopold', 10), calls("""
        launch_log(pilot='Leopold')
        licence_of(pilot='Leopold')
        require_check(licence='GL8448', remark='Out of currency')
    """, answer='noted')),
    (('2027-08-14', 'Mirela', 28), calls("""
        launch_log(pilot='Mirela', earliest='2027-07-17')
        launch_log(pilot='Mirela')
        licence_of(pilot='Mirela')
        require_check(licence='GL8398', remark='Out of currency')
    """, answer='noted')),
]  # fmt: skip

UNSEEN = [
    ('2027-08-14', 'Nestor', 45),
    ('2027-08-14', 'Odile', 7),
    ('2027-08-14', 'Perrin', 14),
    ('2027-08-14', 'Ingrid', 21),
    ('2027-08-14', 'Jolyon', 30),
    ('2027-08-14', 'Kerensa', 10),
    ('2027-08-14', 'Leopold', 28),
    ('2027-08-14', 'Mirela', 45),
    ('2027-08-14', 'Nestor', 7),
]  # fmt: skip
