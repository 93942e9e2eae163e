"""A judgement for each row, then a count of the judgements against a threshold."""

from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, ids, read, write

TASK = (
    "Read the cleaners' slips for train set {unit}. Log every slip as either a hazard "
    "(somebody could get hurt) or cosmetic. With two or more hazards the set has to be held "
    "in the sidings; with fewer, clear it to run. Answer with the coach letters that had "
    "hazards, in alphabetical order."
)
SLIPS = {
    "A spring is poking up through a seat.": "hazard",
    "Felt pen on the table tops.": "cosmetic",
    "The grab pole turns in your hand.": "hazard",
    "The carpet is a shocking colour by the bins.": "cosmetic",
    "Bare wire under the luggage rack.": "hazard",
    "A poster is peeling at one corner.": "cosmetic",
    "The step is slick with oil.": "hazard",
    "The fire notice frame is scuffed but easy to read.": "cosmetic",
    "The overhead shelf hangs by a single screw.": "hazard",
    "Curtains have faded in the sun.": "cosmetic",
    "Slivers of glass down the side of a cushion.": "hazard",
    "Tea rings that will not shift.": "cosmetic",
    "The lino has curled up enough to catch a toe.": "hazard",
    "Headrest covers do not match.": "cosmetic",
}


class Railway(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "sl")
        self.slips = {}
        for unit in range(801, 815):
            size = rng.randint(2, 5)
            self.slips[unit] = [
                {"slip": next(keys), "coach": c, "wrote": t}
                for c, t in zip(
                    rng.sample("ABCDEFG", size), rng.sample(list(SLIPS), size), strict=True
                )
            ]

    @read
    def cleaner_slips(self, unit: int) -> list[dict[str, Any]]:
        """A set's slips: slip, coach, wrote."""
        return self.slips[unit]

    @write
    def log_slip(self, slip: str, nature: Literal["hazard", "cosmetic"]) -> str:
        """Enter a slip in the defect book."""
        return "In the book."

    @write
    def hold_in_sidings(self, unit: int) -> str:
        """Keep a set out of traffic."""
        return "Held."

    @write
    def clear_to_run(self, unit: int) -> str:
        """Let a set into traffic."""
        return "Cleared."


def solve(w, unit):
    coaches = []
    for s in w.cleaner_slips(unit):
        w.judge(s["wrote"], nature=(nature := SLIPS[s["wrote"]]))
        w.log_slip(s["slip"], nature)
        if nature == "hazard":
            coaches.append(s["coach"])
    (w.hold_in_sidings if len(coaches) >= 2 else w.clear_to_run)(unit)
    return sorted(coaches)


RUNS = [
    ((801,), steps("""
        > Read them.
        slips = cleaner_slips(unit)
        print(slips)
        > My reading of each, then the count.
        natures = ['cosmetic', 'cosmetic', 'hazard', 'hazard']
        for s, nature in zip(slips, natures):
            log_slip(s["slip"], nature)
        bad = sorted(s["coach"] for s, nature in zip(slips, natures) if nature == "hazard")
        print(hold_in_sidings(unit) if len(bad) >= 2 else clear_to_run(unit))
        final_answer(bad)
    """)),
    ((802,), steps("""
        > Let's hear what the cleaners found.
        for s in cleaner_slips(802):
            print(s)
        > I'll log each one and then deal with the set itself.
        print(log_slip(slip='sl8205', nature='cosmetic'))
        print(log_slip(slip='sl5980', nature='cosmetic'))
        print(log_slip(slip='sl3901', nature='hazard'))
        print(log_slip(slip='sl6328', nature='hazard'))
        print(log_slip(slip='sl4799', nature='hazard'))
        print(hold_in_sidings(unit=802))
        > And the coaches:
        final_answer(['C', 'D', 'F'])
    """)),
    ((803,), steps("""
        >
        rows = cleaner_slips(unit)
        print([(r["slip"], r["wrote"]) for r in rows])
        >
        risky = ['sl1744']
        for r in rows:
            log_slip(r["slip"], "hazard" if r["slip"] in risky else "cosmetic")
        if len(risky) > 1:
            hold_in_sidings(unit)
        else:
            clear_to_run(unit)
        final_answer(sorted(r["coach"] for r in rows if r["slip"] in risky))
    """)),
    ((804,), steps("""
        > This concerns safety, so I read every slip in full.
        found = cleaner_slips(unit=unit)
        print(len(found), found)
        > Log first.
        print(log_slip(slip='sl4789', nature='hazard'))
        print(log_slip(slip='sl8739', nature='hazard'))
        > All are in the book. Hazards: 2.
        print(hold_in_sidings(unit=804))
        final_answer(['B', 'F'])
    """)),
    ((805,), steps("""
        > Show the text.
        print("; ".join(cleaner_slips(unit)))
        > They are dicts.
        print(cleaner_slips(unit))
        > Judged by whether anyone could be hurt.
        print(log_slip('sl6281', 'hazard'))
        print(log_slip('sl5580', 'cosmetic'))
        print(log_slip('sl3102', 'cosmetic'))
        print(log_slip('sl3716', 'hazard'))
        print(hold_in_sidings(805))
        >
        final_answer(['F', 'G'])
    """)),
]  # fmt: skip

UNSEEN = [
    (806,),
    (807,),
    (808,),
    (809,),
    (810,),
    (811,),
    (812,),
    (813,),
    (814,),
]
