"""A fallback after an exception, and a last resort."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import World, ids, new_id, read, write

import freeze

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
    "Collect this year's rent for allotment plot {plot}: 4.50 a rod, plus 12 if it has a "
    "shed. Try the holder's mandates in the order listed until one goes through. If none does"
    ' put the plot in arrears for that sum. Return the collection slip number, or "arrears".'
)


class Allotments(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "MD")
        self.plots = {
            n: {
                "holder": rng.choice(FOLK),
                "rods": rng.choice([3, 5, 7, 10]),
                "shed": rng.random() < 0.5,
                "mandates": [next(keys) for _ in range(rng.randint(1, 3))],
            }
            for n in range(21, 37)
        }
        self.bouncing = {
            m for p in self.plots.values() for m in p["mandates"] if rng.random() < 0.5
        }

    @read
    def plot_record(self, plot: int) -> dict[str, Any]:
        """A plot's holder, rods, shed and mandates."""
        return self.plots[plot]

    @write
    def draw_on(self, mandate: str, amount: float) -> str:
        """Collect a sum and give the slip number. Raises ValueError if the bank bounces it."""
        if mandate in self.bouncing:
            raise freeze.Refused(ValueError(f"{mandate} bounced"))
        return new_id("CS", mandate)

    @write
    def enter_arrears(self, plot: int, amount: float) -> str:
        """Write a debt against a plot."""
        return "Debt entered."


def solve(w, plot):
    p = w.plot_record(plot)
    rent = p["rods"] * 4.5 + 12 * p["shed"]
    for mandate in p["mandates"]:
        if mandate not in w.bouncing:
            return w.draw_on(mandate, rent)
    w.enter_arrears(plot, rent)
    return "arrears"


RUNS = [
    ((21,), steps("""
        > Work out the rent.
        p = plot_record(plot)
        rent = p["rods"] * 4.5 + (12 if p["shed"] else 0)
        print(p, rent)
        > Try each mandate.
        slip = None
        for m in p["mandates"]:
            try:
                slip = draw_on(m, rent)
                break
            except Exception as e:
                print(e)
        if slip is None:
            enter_arrears(plot, rent)
        final_answer(slip or "arrears")
    """)),
    ((22,), steps("""
        > First the plot.
        rec = plot_record(22)
        print(rec)
        > That makes 45.0. Start with the first mandate.
        got = draw_on('MD3431', 45.0)
        print(got)
        > Bounced. Is there another?
        final_answer(draw_on('MD3366', 45.0))
    """)),
    ((23,), steps("""
        >
        r = plot_record(plot)
        amt = round(4.5 * r["rods"] + 12 * r["shed"], 2)
        for m in r["mandates"]:
            try:
                out = draw_on(m, amt)
            except ValueError:
                continue
            break
        else:
            enter_arrears(plot, amt)
            out = "arrears"
        final_answer(out)
    """)),
    ((24,), steps("""
        > A helper makes sure that I never collect twice.
        def collect(mandates, amount):
            for mandate in mandates:
                try:
                    return draw_on(mandate=mandate, amount=amount)
                except ValueError as error:
                    print("failed:", error)
            return None

        info = plot_record(plot)
        owed = info["rods"] * 4.50
        if info.get("shed"):
            owed += 12
        receipt = collect(info.get("mandates", []), owed)
        print(owed, receipt)
        > Collected.
        final_answer('CS80449')
    """)),
    ((25,), steps("""
        > Look it up.
        d = plot_record(plot)
        print(d)
        > The rent is 13.5.
        answer = "arrears"
        for m in ['MD4799', 'MD1744', 'MD8450']:
            if answer == "arrears":
                try:
                    answer = draw_on(m, 13.5)
                except Exception:
                    pass
        if answer == "arrears":
            print(enter_arrears(plot, 13.5))
        final_answer(answer)
    """)),
]  # fmt: skip

UNSEEN = [
    (26,),
    (27,),
    (28,),
    (29,),
    (30,),
    (31,),
    (32,),
    (33,),
    (34,),
    (35,),
    (36,),
]
