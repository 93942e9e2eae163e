"""A look-up for each row, a pick of the least, and a different write on each side of a threshold."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import minutes_of, number_of
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "Find the driest of the {crop} fields. If its moisture is under {floor}, run its "
    'sprinklers for {duration}; otherwise enter "No watering needed" in its diary. Reply "ok" '
    "at the end."
)
CROPS = ["Barley", "Beet", "Leek", "Oats", "Flax", "Kale", "Rye"]


class Farm(World):
    def fill(self, rng):
        fields, probes = ids(rng, "F"), ids(rng, "probe-")
        self.fields = [
            {
                "field": next(fields),
                "crop": crop,
                "hectares": rng.randint(2, 30),
                "probe": next(probes),
            }
            for crop in CROPS
            for _ in range(rng.randint(2, 4))
        ]
        self.moisture = {
            f["probe"]: n / 10
            for f, n in zip(self.fields, rng.sample(range(120, 480), 28), strict=False)
        }

    @read
    def fields_growing(self, crop: str) -> list[dict[str, Any]]:
        """The fields under a crop: field, crop, hectares, probe."""
        return where(self.fields, crop=crop)

    @read
    def read_probe(self, probe: str) -> dict[str, float]:
        """A probe's moisture and battery, both in percent."""
        return {"moisture": self.moisture[probe], "battery": 40.0 + int(probe[-2:]) // 2}

    @write
    def run_sprinklers(self, field: str, minutes: int) -> str:
        """Water a field."""
        one(self.fields, field=field)
        return f"Sprinklers on for {minutes} min."

    @write
    def add_diary_entry(self, field: str, entry: str) -> str:
        """Write a line in a field's diary."""
        one(self.fields, field=field)
        return "Entry saved."


def solve(w, crop, floor, duration):
    moisture, field = min(
        (w.read_probe(f["probe"])["moisture"], f["field"]) for f in w.fields_growing(crop)
    )
    if moisture < number_of(floor):
        w.run_sprinklers(field, minutes_of(duration))
    else:
        w.add_diary_entry(field, "No watering needed")
    return "ok"


RUNS = [
    (("barley", "30%", "45 minutes"), steps("""
        > Read each field's probe.
        fields = fields_growing(crop)
        levels = {f["field"]: read_probe(f["probe"])["moisture"] for f in fields}
        driest = min(levels, key=levels.get)
        print(levels, driest)
        > 12.9 is well under 30, so it gets 45 minutes.
        print(run_sprinklers(driest, 45))
        final_answer("ok")
    """)),
    (("beet", "15%", "2 hours"), steps("""
        > Which fields grow beet?
        print(fields_growing("Beet"))
        > Two probes to read.
        print(read_probe("probe-3418"), read_probe("probe-1951"))
        > F3246 is the drier at 33.1, which is not under 15.
        print(add_diary_entry("F3246", "No watering needed"))
        final_answer("ok")
    """)),
    (("leek", "35%", "1.5 hours"), steps("""
        > Attach the readings, sort, and compare with the floor.
        plots = fields_growing(crop)
        for p in plots:
            p["moisture"] = read_probe(p["probe"])["moisture"]
        plots.sort(key=lambda p: p["moisture"])
        print(plots[0]["moisture"] < floor)
        > The floor is text with a percent sign. 1.5 hours is 90 minutes.
        plots = fields_growing(crop)
        for p in plots:
            p["moisture"] = read_probe(p["probe"])["moisture"]
        plots.sort(key=lambda p: p["moisture"])
        if plots[0]["moisture"] < float(floor.rstrip("%")):
            print(run_sprinklers(plots[0]["field"], 90))
        else:
            print(add_diary_entry(plots[0]["field"], "No watering needed"))
        final_answer("ok")
    """)),
    (("oats", "18%", "20 minutes"), steps("""
        > Keep the lowest reading as I go.
        lowest, target = 101, None
        for row in fields_growing(crop):
            reading = read_probe(row["probe"])
            print(row["field"], reading)
            if reading["moisture"] < lowest:
                lowest, target = reading["moisture"], row["field"]
        > Now the rule.
        if lowest < 18:
            print(run_sprinklers(field=target, minutes=int(duration.split()[0])))
        else:
            print(add_diary_entry(field=target, entry="No watering needed"))
        > The sprinklers are on.
        final_answer("ok")
    """)),
    (("flax", "32%", "1 hour"), steps("""
        > Pair the readings with the fields.
        pairs = sorted((read_probe(f["probe"])["moisture"], f["field"]) for f in fields_growing(crop.title()))
        print(pairs)
        > Even the driest is above 32.
        print(add_diary_entry(pairs[0][1], "No watering needed"))
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("kale", "40%", "25 minutes"),
    ("kale", "12%", "1 hour"),
    ("rye", "38%", "3 hours"),
    ("rye", "14%", "50 minutes"),
    ("barley", "12.5%", "2 hours"),
    ("beet", "42%", "half an hour"),
    ("leek", "13%", "35 minutes"),
    ("oats", "44%", "2.5 hours"),
    ("flax", "16%", "10 minutes"),
]
