"""The first free slot that is large enough, for a member who must be looked up."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import Refusal, World, ids, one, read, where, write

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
    "It's {today}. Can you get {potter} the first free kiln firing on {day} that takes at "
    'least {pieces} pieces? Just tell me "all set" afterwards.'
)


class Pottery(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 2")
        tags, slots = ids(rng, "m"), ids(rng, "FIRE-")
        self.potters = [{"tag": next(tags), "potter": p} for p in FOLK]
        self.firings = [
            {
                "firing": next(slots),
                "day": shift(self.today, d),
                "lights_at": f"{h:02}:00",
                "capacity": rng.choice([8, 12, 20, 30]),
                "taken_by": rng.choice([None, None, rng.choice(self.potters)["tag"]]),
            }
            for d in range(1, 15)
            for h in rng.sample(range(6, 21), 6)
        ]

    @read
    def potter_tag(self, name: str) -> list[str]:
        """The shelf tags of the potters with this name."""
        return [p["tag"] for p in self.potters if name.lower() in p["potter"].lower()]

    @read
    def firings_on(self, day: str) -> list[dict[str, Any]]:
        """The firings of a day (YYYY-MM-DD), in no order."""
        return where(self.firings, day=day)

    @write
    def claim_firing(self, firing: str, tag: str, pieces: int) -> str:
        """Hold a firing under a potter's shelf tag."""
        one(self.potters, tag=tag)
        row = one(self.firings, firing=firing)
        if row["taken_by"] or row["capacity"] < pieces:
            raise Refusal("That firing cannot take the load.")
        row["taken_by"] = tag
        return "Firing held."


SAID = {"the day after tomorrow": "March 12", "New Year's Eve": "December 31"}


def solve(w, today, potter, day, pieces):
    free = [
        f
        for f in w.firings_on(day_of(SAID.get(day, day), today))
        if not f["taken_by"] and f["capacity"] >= pieces
    ]
    if free:
        w.claim_firing(
            min(free, key=lambda f: f["lights_at"])["firing"], w.potter_tag(potter)[0], pieces
        )
    return "all set"


RUNS = [
    (('2026-03-10', 'Anouk', 'Thursday', 10), calls("""
        firings_on(day='2026-03-12')
        potter_tag(name='Anouk')
        claim_firing(firing='FIRE-6119', tag='m8675', pieces=10)
    """, answer='all set')),
    (('2026-03-10', 'Gunnar Eskola', 'March 16', 18), calls("""
        potter_tag(name='Gunnar Eskola')
        firings_on(day='2026-03-16')
        claim_firing(firing='FIRE-3952', tag='m3309', pieces=18)
    """, answer='all set')),
    (('2026-03-10', 'Ilse', 'Saturday', 6), calls("""
        firings_on(day='Saturday')
        firings_on(day='2026-03-14')
        potter_tag(name='Ilse')
        claim_firing(firing='FIRE-4819', tag='m8002', pieces=6)
    """, answer='all set')),
    (('2026-03-10', 'Lorcan', 'March 20', 14), calls("""
        potter_tag(name='Lorcan')
        firings_on(day='2026-03-20')
    """, answer='all set')),
    (('2026-03-10', 'Keziah Munro', 'Friday', 12), calls("""
        firings_on(day='2026-03-13')
        claim_firing(firing='FIRE-7700', tag='Keziah Munro', pieces=12)
        potter_tag(name='Keziah Munro')
        claim_firing(firing='FIRE-7700', tag='m8693', pieces=12)
    """, answer='all set')),
]  # fmt: skip

UNSEEN = [
    ("2026-03-10", "Dashiell", "Sunday", 20),
    ("2026-03-10", "Folasade", "March 19", 9),
    ("2026-03-10", "Joaquim", "tomorrow", 5),
    ("2026-03-10", "Ilse Brandt", "Monday", 40),
    ("2026-12-28", "Anouk", "January 4", 15),
    ("2026-12-28", "Gunnar", "Friday", 8),
    ("2026-12-28", "Keziah", "December 30", 22),
    ("2026-12-28", "Lorcan Devlin", "Saturday", 11),
    ("2026-03-10", "Folasade", "the day after tomorrow", 10),
    ("2026-12-28", "Ilse", "New Year's Eve", 8),
]
