"""A dict copied from the latest good item, scaled."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import World, ids, new_id, read, where, write

TASK = (
    "I'm dyeing {kilos} kg of yarn in {shade}. Take the recipe from the last bath of that "
    "shade that passed, scale every dyestuff to my weight (grams to one decimal) and start a "
    "bath at the same temperature. Which vat did it get?"
)
SHADES = ["teal", "russet", "plum", "ochre", "moss", "slate"]


class Dyehouse(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "bath-")
        self.baths = [
            {
                "bath": next(keys),
                "shade": s,
                "dyed": shift("2026-02-01", d),
                "passed": k == 0 or rng.random() < 0.5,
            }
            for s in SHADES
            for k, d in enumerate(rng.sample(range(120), 4))
        ]
        rng.shuffle(self.baths)
        self.recipes = {
            b["bath"]: {
                "kilos": rng.choice([5, 10]),
                "celsius": rng.randrange(60, 96, 5),
                "grams": {
                    d: rng.randint(8, 240)
                    for d in rng.sample(
                        ["woad", "madder", "weld", "alum", "iron"], rng.randint(2, 3)
                    )
                },
            }
            for b in self.baths
        }

    @read
    def baths_of(self, shade: str) -> list[dict[str, Any]]:
        """Earlier baths: bath, dyed, passed."""
        return where(self.baths, shade=shade)

    @read
    def bath_recipe(self, bath: str) -> dict[str, Any]:
        """A bath's kilos of yarn, celsius, and grams by dyestuff."""
        return self.recipes[bath]

    @write
    def start_bath(self, shade: str, grams: dict[str, float], celsius: int) -> dict[str, str]:
        """Start a bath. Gives {vat}."""
        return {"vat": new_id("V", shade, grams)}


def solve(w, kilos, shade):
    r = w.bath_recipe(
        max(where(w.baths, shade=shade, passed=True), key=lambda b: b["dyed"])["bath"]
    )
    return w.start_bath(
        shade, {d: round(g * kilos / r["kilos"], 1) for d, g in r["grams"].items()}, r["celsius"]
    )["vat"]


RUNS = [
    ((12, 'teal'), steps("""
        >
        b = max((x for x in baths_of(shade) if x["passed"]), key=lambda x: x["dyed"])
        r = bath_recipe(b["bath"])
        final_answer(start_bath(shade, {k: round(v * kilos / r["kilos"], 1) for k, v in r["grams"].items()}, r["celsius"])["vat"])
    """)),
    ((3, 'russet'), steps("""
        > Let's see the history for this shade.
        history = baths_of('russet')
        print(history)
        > This is the newest one that passed.
        print(bath_recipe(bath='bath-3901'))
        > Scaling each dyestuff to 3 kg:
        print(start_bath(shade='russet', grams={'alum': 58.8, 'madder': 24.0}, celsius=85))
        > It's under way!
        final_answer('V46337')
    """)),
    ((25, 'plum'), steps("""
        > Newest first; take the first that passed.
        for bath in sorted(baths_of(shade), key=lambda b: b["dyed"], reverse=True):
            if bath["passed"]:
                recipe = bath_recipe(bath["bath"])
                break
        print(recipe)
        > Scale it.
        factor = kilos / 10
        scaled = {}
        for stuff, g in recipe["grams"].items():
            scaled[stuff] = round(g * factor, 1)
        res = start_bath(shade, scaled, 90)
        print(res)
        >
        final_answer(res["vat"])
    """)),
    ((8, 'ochre'), steps("""
        > Make sure that a good bath exists.
        good = sorted([b for b in baths_of(shade=shade) if b.get("passed")], key=lambda b: b["dyed"])
        assert good, "nothing to copy"
        print(good[-1]["grams"])
        > The recipe is a separate look-up.
        good = sorted([b for b in baths_of(shade=shade) if b.get("passed")], key=lambda b: b["dyed"])
        src = bath_recipe(bath=good[-1]["bath"])
        assert src["kilos"] > 0
        mix = {name: round(weight / src["kilos"] * float(kilos), 1) for name, weight in src["grams"].items()}
        print(src, mix)
        > The proportions hold.
        started = start_bath(shade=shade, grams=mix, celsius=src["celsius"])
        final_answer(started.get("vat"))
    """)),
    ((14, 'moss'), steps("""
        > Compare all the recipes.
        rows = baths_of(shade)
        for row in rows:
            print(row, bath_recipe(row["bath"]))
        > I use the latest that passed.
        print(start_bath('moss', {'woad': 336.0, 'alum': 669.2}, 95))
        >
        final_answer('V74652')
    """)),
]  # fmt: skip

UNSEEN = [
    (7, "slate"),
    (40, "teal"),
    (2, "russet"),
    (18, "plum"),
    (6, "ochre"),
    (11, "moss"),
    (9, "slate"),
    (33, "teal"),
    (4, "russet"),
]
