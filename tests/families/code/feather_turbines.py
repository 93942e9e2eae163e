"""An average for each row against a limit, two branches, and a list answer."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import number_of
from tests.families.world import World, ids, read, where, write

TASK = (
    "For each running turbine on {ridge} average its last {samples} vibration readings. When "
    "that is above {ceiling} feather it and otherwise just stamp it as checked. I need the "
    "feathered ones back as a sorted list."
)
RIDGES = ["Cold Law", "Raven Edge", "Hare Moss", "Black Knowe", "Windy Gyle"]


class WindFarm(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 3")
        masts = ids(rng, "WT")
        self.turbines = [
            {
                "turbine": next(masts),
                "ridge": r,
                "mode": rng.choice(["running"] * 4 + ["idle"]),
                "kw": rng.choice([850, 2300]),
            }
            for r in RIDGES
            for _ in range(rng.randint(3, 5))
        ]
        self.shakes = {
            t["turbine"]: [round(rng.uniform(1, 9), 3) for _ in range(8)] for t in self.turbines
        }

    @read
    def turbines_on(self, ridge: str) -> list[dict[str, Any]]:
        """A ridge's turbines: turbine, mode (running or idle), kw."""
        return where(self.turbines, ridge=ridge)

    @read
    def vibration(self, turbine: str) -> list[float]:
        """Readings in mm/s, oldest first."""
        return self.shakes[turbine]

    @write
    def feather(self, turbine: str) -> str:
        """Turn the blades out of the wind."""
        return "Blades feathered."

    @write
    def stamp_checked(self, turbine: str) -> str:
        """Record that a turbine is sound."""
        return "Stamped."


def solve(w, ridge, samples, ceiling):
    rough = []
    for t in where(w.turbines, ridge=ridge, mode="running"):
        if sum(w.vibration(name := t["turbine"])[-samples:]) / samples > number_of(ceiling):
            w.feather(name)
            rough.append(name)
        else:
            w.stamp_checked(name)
    return sorted(rough)


RUNS = [
    (('Cold Law', 3, '5 mm/s'), steps("""
        >
        out = []
        for t in turbines_on(ridge):
            if t["mode"] != "running":
                continue
            v = vibration(t["turbine"])[-samples:]
            if sum(v) / len(v) > 5:
                feather(t["turbine"])
                out.append(t["turbine"])
            else:
                stamp_checked(t["turbine"])
        final_answer(sorted(out))
    """)),
    (('Raven Edge', 5, '4.5 mm/s'), steps("""
        > Let me look at the readings for the whole ridge first.
        for t in turbines_on(ridge):
            print(t["turbine"], t["mode"], sum(vibration(t["turbine"])[-5:]) / 5)
        > Comparing each running one with 4.5:
        print(feather(turbine='WT6735'))
        print(feather(turbine='WT8891'))
        print(stamp_checked(turbine='WT1406'))
        print(feather(turbine='WT4142'))
        print(feather(turbine='WT5567'))
        > Here is the list.
        final_answer(['WT4142', 'WT5567', 'WT6735', 'WT8891'])
    """)),
    (('Hare Moss', 4, '5.5 mm/s'), steps("""
        > Averages first.
        from statistics import mean
        avg = {t["turbine"]: mean(vibration(t["turbine"])[-samples:]) for t in turbines_on(ridge) if t["mode"] == "running"}
        print(avg)
        > Split them.
        bad = sorted(k for k in avg if avg[k] > ceiling)
        > The ceiling is text with a unit.
        bad = sorted(k for k in avg if avg[k] > float(ceiling.split()[0]))
        for k in avg:
            print(feather(k) if k in bad else stamp_checked(k))
        final_answer(bad)
    """)),
    (('Black Knowe', 2, '6 mm/s'), steps("""
        > I will guard against short histories.
        limit = 6.0
        rough, fine = [], []
        for unit in [u["turbine"] for u in turbines_on(ridge=ridge) if u.get("mode") == "running"]:
            recent = (vibration(turbine=unit) or [])[-samples:]
            if not recent:
                continue
            (rough if sum(recent) / len(recent) > limit else fine).append(unit)
        print(rough, fine)
        > Safety first, then the stamps.
        for unit in rough:
            print(feather(unit))
        for unit in fine:
            print(stamp_checked(unit))
        final_answer(sorted(rough))
    """)),
    (('Windy Gyle', 6, '4 mm/s'), steps("""
        > Which are running?
        ts = turbines_on('Windy Gyle')
        print(ts)
        > Their recent readings.
        for name in ['WT2425', 'WT6904', 'WT8907']:
            print(name, round(sum(vibration(name)[-6:]) / 6, 2))
        > The ceiling is 4.
        print(feather('WT2425'))
        print(feather('WT6904'))
        print(feather('WT8907'))
        >
        final_answer(['WT2425', 'WT6904', 'WT8907'])
    """)),
]  # fmt: skip

UNSEEN = [
    ("Cold Law", 3, "4.8 mm/s"),
    ("Raven Edge", 8, "5 mm/s"),
    ("Hare Moss", 3, "4.5 mm/s"),
    ("Black Knowe", 5, "5.5 mm/s"),
    ("Windy Gyle", 4, "6 mm/s"),
    ("Cold Law", 2, "4 mm/s"),
    ("Raven Edge", 6, "4.8 mm/s"),
    ("Hare Moss", 3, "5 mm/s"),
]
