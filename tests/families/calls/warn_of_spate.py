"""A threshold over a series, judged in the head."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, number_of, shift
from tests.families.world import World, ids, one, read, where, write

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
    "It's {today}. If the river at {gauge} has topped {limit} at any point since {since}, "
    "page its bailiff with 'Spate at {gauge}: clear the bank'. End on 'ok'."
)
GAUGES = ["Otter Ford", "Kelder Weir", "Mill Leat", "Saltings"]


class Catchment(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.levels = {
            g: {shift(self.today, -d): round(rng.uniform(0.4, 2.6), 2) for d in range(20, 0, -1)}
            for g in GAUGES
        }
        self.bailiffs = [
            {"gauge": g, "bailiff": p, "pager": n}
            for g, p, n in zip(GAUGES, CAST, ids(rng, "76-"), strict=False)
        ]

    @read
    def daily_peaks(self, gauge: str, first_day: str, last_day: str) -> dict[str, float]:
        """Peak level in metres by day (YYYY-MM-DD, both ends included)."""
        return {d: v for d, v in self.levels.get(gauge, {}).items() if first_day <= d <= last_day}

    @read
    def bailiff_for(self, gauge: str) -> list[dict[str, Any]]:
        """Who watches a gauge."""
        return where(self.bailiffs, gauge=gauge)

    @write
    def bleep(self, pager: str, line: str) -> str:
        """Page somebody."""
        one(self.bailiffs, pager=pager)
        return "Bleeped."


def solve(w, today, gauge, limit, since):
    first, pager = day_of(since, today), w.bailiff_for(gauge)[0]["pager"]
    high = max(w.daily_peaks(gauge, first, today).values()) > number_of(limit)
    if high:
        w.bleep(pager, f"Spate at {gauge}: clear the bank")
    return "ok"


RUNS = [
    (('2027-10-21', 'Otter Ford', '2 m', 'October 17'), calls("""
        daily_peaks(gauge='Otter Ford', first_day='2027-10-17', last_day='2027-10-21')
    """, answer='ok')),
    (('2027-10-21', 'Kelder Weir', '2.4 m', 'October 12'), calls("""
        bailiff_for(gauge='Kelder Weir')
        daily_peaks(gauge='Kelder Weir', first_day='2027-10-12', last_day='2027-10-21')
    """, answer='ok')),
    (('2027-10-21', 'Mill Leat', '1.8 m', 'October 18'), calls("""
        daily_peaks(gauge='Mill Leat', first_day='2027-10-18', last_day='2027-10-21')
        daily_peaks(gauge='Mill Leat', first_day='2027-10-18', last_day='2027-10-21')
        bailiff_for(gauge='Mill Leat')
        bleep(pager='76-4416', line='Spate at Mill Leat: clear the bank')
    """, answer='ok')),
    (('2027-10-21', 'Saltings', '2.2 m', 'October 15'), calls("""
        daily_peaks(gauge='Saltings', first_day='2027-10-15', last_day='2027-10-20')
        bailiff_for(gauge='Saltings')
        bleep(pager='76-9396', line='Spate at Saltings: clear the bank')
    """, answer='ok')),
    (('2027-10-21', 'Otter Ford', '2.5 m', 'October 9'), calls("""
        daily_peaks(gauge='Otter Ford', first_day='2027-10-09', last_day='2027-10-21')
        bailiff_for(gauge='Otter Ford')
        bleep(pager='76-1705', line='Spate at Otter Ford: clear the bank')
    """, answer='ok')),
]  # fmt: skip

UNSEEN = [
    ('2027-10-21', 'Kelder Weir', '1.8 m', 'October 16'),
    ('2027-10-21', 'Mill Leat', '2.4 m', 'October 14'),
    ('2027-10-21', 'Saltings', '1.8 m', 'October 17'),
    ('2027-10-21', 'Otter Ford', '2.2 m', 'October 12'),
    ('2027-10-21', 'Kelder Weir', '2.5 m', 'October 18'),
    ('2027-10-21', 'Mill Leat', '2 m', 'October 15'),
    ('2027-10-21', 'Saltings', '2.4 m', 'October 9'),
    ('2027-10-21', 'Otter Ford', '1.8 m', 'October 16'),
    ('2027-10-21', 'Kelder Weir', '2.2 m', 'October 14'),
    ('2027-10-21', 'Mill Leat', '2.5 m', 'October 17'),
]  # fmt: skip
