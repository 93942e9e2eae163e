"""Everyday words for coded options, one of them never seen."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import Refusal, World, read, write

TASK = (
    "Today: {today}. Run me off {style} traces of {first} and of {second} in the salt pans, "
    "from {since} up to yesterday. Then reply 'printed'."
)
CHANNELS = {
    "brine strength": "brine_baume",
    "water depth": "depth_cm",
    "wind speed": "wind_knots",
    "crust thickness": "crust_mm",
    "sunshine": "solar_hours",
}


class Saltworks(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.channels = list(CHANNELS.values())

    @read
    def logger_span(
        self,
    ) -> dict[str, Any]:
        """The days that the logger holds."""
        return {"oldest": shift(self.today, -120), "newest": shift(self.today, -1)}

    @write
    def run_trace(self, channel: str, from_day: str, to_day: str, pen: str) -> str:
        """Print a trace between two days (YYYY-MM-DD). Channels: brine_baume, depth_cm, wind_knots, crust_mm, solar_hours. Pens: dotted, stepped, smooth."""
        if channel not in self.channels:
            raise Refusal("Channel must be one of " + ", ".join(self.channels))
        return f"tray/{channel}-{from_day}.pdf"


def solve(w, today, style, first, second, since):
    start, end = day_of(since, today), shift(today, -1)
    for words in (first, second):
        w.run_trace(CHANNELS[words], start, end, style)
    return "printed"


RUNS = [
    (('2027-07-23', 'dotted', 'brine strength', 'water depth', 'July 4'), calls("""
        run_trace(channel='brine_baume', from_day='2027-07-04', to_day='2027-07-22', pen='dotted')
        run_trace(channel='depth_cm', from_day='2027-07-04', to_day='2027-07-22', pen='dotted')
    """, answer='printed')),
    (('2027-07-23', 'smooth', 'water depth', 'wind speed', 'June 28'), calls("""
        run_trace(channel='water depth', from_day='2027-06-28', to_day='2027-07-22', pen='smooth')
        run_trace(channel='depth_cm', from_day='2027-06-28', to_day='2027-07-22', pen='smooth')
        run_trace(channel='wind_knots', from_day='2027-06-28', to_day='2027-07-22', pen='smooth')
    """, answer='printed')),
    (('2027-07-23', 'stepped', 'wind speed', 'crust thickness', 'July 15'), calls("""
        run_trace(channel='wind_knots', from_day='2027-07-15', to_day='2027-07-22', pen='stepped')
        run_trace(channel='crust_mm', from_day='2027-07-15', to_day='2027-07-22', pen='stepped')
    """, answer='printed')),
    (('2027-07-23', 'dotted', 'crust thickness', 'brine strength', 'July 1'), calls("""
        logger_span()
        run_trace(channel='crust_mm', from_day='2027-07-01', to_day='2027-07-22', pen='dotted')
        run_trace(channel='brine_baume', from_day='2027-07-01', to_day='2027-07-22', pen='dotted')
    """, answer='printed')),
    (('2027-07-23', 'smooth', 'brine strength', 'wind speed', 'June 9'), calls("""
        run_trace(channel='brine_baume', from_day='2027-06-09', to_day='2027-07-22', pen='smooth')
        run_trace(channel='wind_knots', from_day='2027-06-09', to_day='2027-07-22', pen='smooth')
    """, answer='printed')),
]  # fmt: skip

UNSEEN = [
    ('2027-07-23', 'stepped', 'water depth', 'crust thickness', 'July 19'),
    ('2027-07-23', 'dotted', 'wind speed', 'brine strength', 'May 30'),
    ('2027-07-23', 'smooth', 'crust thickness', 'water depth', 'July 4'),
    ('2027-07-23', 'stepped', 'brine strength', 'sunshine', 'June 28'),
    ('2027-07-23', 'dotted', 'water depth', 'brine strength', 'July 15'),
    ('2027-07-23', 'smooth', 'wind speed', 'water depth', 'July 1'),
    ('2027-07-23', 'stepped', 'crust thickness', 'wind speed', 'June 9'),
    ('2027-07-23', 'dotted', 'brine strength', 'water depth', 'July 19'),
    ('2027-07-23', 'smooth', 'water depth', 'sunshine', 'May 30'),
    ('2027-07-23', 'stepped', 'wind speed', 'crust thickness', 'July 4'),
]  # fmt: skip
