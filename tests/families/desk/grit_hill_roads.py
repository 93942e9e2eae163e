"""A write for each row, with a computed amount and an exception."""

# ruff: noqa: E501
from math import ceil
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "Plan tonight's gritting in {district}. Each road forecast at 1 degree or colder gets one"
    " spread, unless it is closed. A spread is 80 kg a kilometre, or 120 on a steep road, "
    "rounded up to whole 25 kg sacks. Perhaps no road needs it. Answer with the total of "
    "sacks."
)
DISTRICTS = [
    f"{a} {b}"
    for a in ("Upper", "Nether", "West")
    for b in ("Scaur", "Brindle", "Hoyle", "Tarn", "Wold")
]


class WinterRoads(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "C")
        self.roads = [
            {
                "road": next(keys),
                "district": d,
                "km": rng.randint(8, 90) / 10,
                "steep": rng.random() < 0.4,
                "closed": rng.random() < 0.2,
            }
            for d in DISTRICTS
            for _ in range(rng.randint(3, 5))
        ]
        self.lows = {r["road"]: rng.randint(-3, 5) for r in self.roads}

    @read
    def district_roads(self, district: str) -> list[dict[str, Any]]:
        """Roads: road, km, steep, closed."""
        return where(self.roads, district=district)

    @read
    def overnight_low(self, road: str) -> int:
        """Tonight's forecast low in degrees."""
        return self.lows[road]

    @write
    def plan_spread(self, road: str, sacks: int) -> str:
        """Plan one spread."""
        one(self.roads, road=road)
        return "On the gritter's list."


def solve(w, district):
    plan = {
        r["road"]: ceil(r["km"] * (120 if r["steep"] else 80) / 25)
        for r in w.district_roads(district)
        if not r["closed"] and w.lows[r["road"]] <= 1
    }
    for road, sacks in plan.items():
        w.plan_spread(road, sacks)
    return sum(plan.values())


RUNS = [
    (('Upper Scaur',), steps("""
        > Thought: Apply the rule to each road.
        import math
        total = 0
        for r in district_roads(district):
            if not r["closed"] and overnight_low(r["road"]) <= 1:
                sacks = math.ceil(r["km"] * (120 if r["steep"] else 80) / 25)
                print(plan_spread(r["road"], sacks))
                total += sacks
        final_answer(total)
    """)),
    (('Upper Brindle',), steps("""
        > Thought: I will look at the roads and their forecasts first.
        for road in district_roads(district):
            print(road, overnight_low(road["road"]))
        > Thought: 3 of them are open and cold enough.
        print(plan_spread(road='C8205', sacks=24))
        print(plan_spread(road='C5980', sacks=24))
        print(plan_spread(road='C3901', sacks=10))
        final_answer(58)
    """)),
    (('Upper Hoyle',), steps("""
        > Thought: Build the plan before writing.
        from math import ceil
        roads = district_roads(district)
        lows = {r["road"]: overnight_low(r["road"]) for r in roads}
        rate = {True: 120, False: 80}
        needs = {r["road"]: ceil(r["km"] * rate[r["steep"]] / 25) for r in roads if lows[r["road"]] <= 1 and not r["closed"]}
        print(lows, needs)
        > Thought: Enter it.
        for road, n in needs.items():
            print(plan_spread(road, n))
        final_answer(sum(needs.values()))
    """)),
    (('Upper Tarn',), steps("""
        > Thought: Apply the rule to each road.
        import math
        total = 0
        for r in district_roads(district):
            if not r["closed"] and overnight_low(r["road"]) <= 1:
                sacks = math.ceil(r["km"] * (120 if r["steep"] else 80) / 25)
                print(plan_spread(r["road"], sacks))
                total += sacks
        final_answer(total)
    """)),
    (('Upper Wold',), steps("""
        > Thought: I will look at the roads and their forecasts first.
        for road in district_roads(district):
            print(road, overnight_low(road["road"]))
        > Thought: 2 of them are open and cold enough.
        print(plan_spread(road='C3102', sacks=11))
        print(plan_spread(road='C7056', sacks=8))
        final_answer(19)
    """)),
]  # fmt: skip

UNSEEN = [
    ('Nether Scaur',),
    ('Nether Brindle',),
    ('Nether Hoyle',),
    ('Nether Tarn',),
    ('Nether Wold',),
    ('West Scaur',),
    ('West Brindle',),
    ('West Hoyle',),
    ('West Tarn',),
    ('West Wold',),
]  # fmt: skip
