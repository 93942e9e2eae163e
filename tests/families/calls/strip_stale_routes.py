"""Rows older than some time, with two writes for each."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import days_of, shift
from tests.families.world import World, ids, one, read, where, write

FOLK = [
    "Beatrix Noll",
    "Cosmin Rusu",
    "Dagny Lunde",
    "Evander Pike",
    "Fenella Roux",
    "Hyun Baek",
    "Isaura Melo",
    "Jethro Stamp",
]
TASK = (
    "The calendar says {today}. On the {wall} wall, strip every route that's been up longer "
    'than {age} and queue a reset at the same grade for {setter}. Write "chalked" to finish.'
)
WALLS = ["Slab", "Cave", "Prow", "Chimney", "Arete"]


class ClimbingCentre(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "rt")
        self.routes = [
            {
                "route": next(keys),
                "wall": x,
                "grade": g,
                "holds": rng.choice(["pink", "lime", "black"]),
                "set_on": shift(self.today, -rng.randint(3, 100)),
            }
            for x in WALLS
            for g in rng.sample(["4c", "5a", "5c", "6a", "6b", "6c", "7a"], 5)
        ]
        self.setters = [
            {"setter": p, "peg": n} for p, n in zip(FOLK, rng.sample(range(10, 99), 8), strict=True)
        ]

    @read
    def routes_up(self, wall: str, set_before: str | None = None) -> list[dict[str, Any]]:
        """A wall's routes, only those set before a day (YYYY-MM-DD) if given."""
        return [r for r in where(self.routes, wall=wall) if r["set_on"] < (set_before or "9")]

    @read
    def setting_crew(self) -> list[dict[str, Any]]:
        """The setters and their peg numbers."""
        return self.setters

    @write
    def strip_route(self, route: str) -> str:
        """Take a route's holds down."""
        self.routes.remove(one(self.routes, route=route))
        return "Stripped."

    @write
    def queue_reset(self, wall: str, grade: str, peg: int) -> str:
        """Hang a job on a setter's peg."""
        one(self.setters, peg=peg)
        return "Hung on the peg."


def solve(w, today, wall, age, setter):
    peg = next(s["peg"] for s in w.setters if setter in s["setter"])
    for r in w.routes_up(wall, shift(today, -days_of(age))):
        w.strip_route(r["route"])
        w.queue_reset(wall, r["grade"], peg)
    return "chalked"


RUNS = [
    (('2026-09-08', 'Slab', '8 weeks', 'Beatrix'), calls("""
        routes_up(wall='Slab')
        setting_crew()
        strip_route(route='rt6493')
        queue_reset(wall='Slab', grade='5a', peg=88)
        strip_route(route='rt4865')
        queue_reset(wall='Slab', grade='6b', peg=88)
    """, answer='chalked')),
    (('2026-09-08', 'Cave', '60 days', 'Evander'), calls("""
        setting_crew()
        routes_up(wall='Cave', set_before='2026-07-10')
        strip_route(route='rt2816')
        queue_reset(wall='Cave', grade='6a', peg=47)
        strip_route(route='rt3266')
        queue_reset(wall='Cave', grade='6b', peg=47)
        strip_route(route='rt5223')
        queue_reset(wall='Cave', grade='5a', peg=47)
        strip_route(route='rt6090')
        queue_reset(wall='Cave', grade='4c', peg=47)
    """, answer='chalked')),
    (('2026-09-08', 'Prow', '10 weeks', 'Isaura'), calls("""
        routes_up(wall='Prow')
        setting_crew()
        strip_route(route='rt8014')
        strip_route(route='rt9509')
        queue_reset(wall='Prow', grade='5c', peg=41)
        queue_reset(wall='Prow', grade='4c', peg=41)
    """, answer='chalked')),
    (('2026-09-08', 'Chimney', '75 days', 'Cosmin'), calls("""
        routes_up(wall='Chimney', set_before='2026-06-25')
    """, answer='chalked')),
    (('2026-09-08', 'Arete', '6 weeks', 'Fenella'), calls("""
        routes_up(wall='Arete wall')
        routes_up(wall='Arete')
        setting_crew()
        strip_route(route='rt9195')
        queue_reset(wall='Arete', grade='7a', peg=77)
        strip_route(route='rt9138')
        queue_reset(wall='Arete', grade='5a', peg=77)
        strip_route(route='rt7553')
        queue_reset(wall='Arete', grade='6b', peg=77)
    """, answer='chalked')),
]  # fmt: skip

UNSEEN = [
    ("2026-09-08", "Slab", "9 weeks", "Jethro"),
    ("2026-09-08", "Cave", "45 days", "Dagny"),
    ("2026-09-08", "Prow", "ten weeks", "Hyun"),
    ("2026-09-08", "Chimney", "8 weeks", "Beatrix"),
    ("2027-02-02", "Arete", "60 days", "Evander"),
    ("2027-02-02", "Slab", "10 weeks", "Isaura"),
    ("2027-02-02", "Cave", "75 days", "Cosmin"),
    ("2027-02-02", "Prow", "6 weeks", "Fenella"),
    ("2027-02-02", "Chimney", "9 weeks", "Jethro"),
]
