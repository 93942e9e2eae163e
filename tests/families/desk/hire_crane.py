"""Figures read from a text, then the cheapest row that fits."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, one, read, where, write

CAST = [
    "Ingrid Solberg",
    "Jolyon Crewe",
    "Kerensa Pascoe",
    "Leopold Varga",
    "Mirela Stoica",
    "Nestor Galanis",
    "Odile Marchand",
    "Perrin Hythe",
]
TASK = (
    "Lift plan {plan} states a Load and a Reach. Hire the crane that costs least overall "
    "(day_rate times the plan's Days, plus haulage) among those that manage both and are not "
    "laid up. If none does, send the plan back to its author. Answer with the crane's name, "
    "or 'none'."
)


class CraneHire(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 18")
        self.plans = {
            f"LP-{k}": {
                "load": rng.randrange(1500, 16000, 250),
                "reach": rng.randint(8, 34),
                "days": rng.randint(1, 9),
                "author": rng.choice(CAST),
            }
            for k in range(60, 75)
        }
        self.cranes = [
            {
                "crane": n,
                "max_kg": rng.randrange(5000, 18000, 1000),
                "max_reach_m": rng.randint(16, 36),
                "day_rate": rng.randint(300, 900),
                "haulage": rng.randint(100, 1900),
                "laid_up": k == 2,
            }
            for k, n in enumerate(["Heron", "Goliath", "Stork", "Bantam", "Jenny", "Longshanks"])
        ]

    @read
    def lift_plan(self, plan: str) -> str:
        """The plan's text."""
        p = self.plans[plan]
        return f"LIFT PLAN {plan}\nDrawn up by: {p['author']}\nLoad: {p['load']:,} kg\nReach: {p['reach']} m\nDays: {p['days']}\nGround to be matted."

    @read
    def crane_fleet(
        self,
    ) -> list[dict[str, Any]]:
        """Cranes: crane, max_kg, max_reach_m, day_rate, haulage, laid_up."""
        return where(self.cranes)

    @write
    def hire(self, plan: str, crane: str, days: int) -> str:
        """Hire a crane."""
        one(self.cranes, crane=crane)
        return "Hired."

    @write
    def return_plan(self, plan: str, author: str) -> str:
        """Send a plan back."""
        return "Sent back."


def solve(w, plan):
    p = w.plans[plan]
    fit = [
        c
        for c in w.cranes
        if c["max_kg"] >= p["load"] and c["max_reach_m"] >= p["reach"] and not c["laid_up"]
    ]
    if not fit:
        w.return_plan(plan, p["author"])
        return "none"
    crane = min(fit, key=lambda c: c["day_rate"] * p["days"] + c["haulage"])["crane"]
    w.hire(plan, crane, p["days"])
    return crane


RUNS = [
    (('LP-60',), steps("""
        > Thought: Read the plan.
        print(lift_plan(plan))
        > Thought: 3500 kg at 15 m for 9 days.
        fit = [c for c in crane_fleet() if c["max_kg"] >= 3500 and c["max_reach_m"] >= 15 and not c["laid_up"]]
        best = min(fit, key=lambda c: c["day_rate"] * 9 + c["haulage"])
        print(hire(plan, best["crane"], 9))
        final_answer(best["crane"])
    """)),
    (('LP-61',), steps("""
        > Thought: I will read the plan and the fleet.
        fleet = crane_fleet()
        print(lift_plan(plan), fleet)
        > Thought: I will cost the cranes that can do it.
        print(sorted((c["day_rate"] * 8 + c["haulage"], c["crane"]) for c in fleet if not c["laid_up"] and c["max_kg"] >= 5500 and c["max_reach_m"] >= 32))
        > Thought: Heron is cheapest.
        print(hire(plan=plan, crane='Heron', days=8))
        final_answer('Heron')
    """)),
    (('LP-62',), steps(r"""
        > Thought: See the layout so that I can parse it.
        text = lift_plan(plan)
        print(text)
        > Thought: Parse and choose.
        import re
        def figure(label):
            return int(re.search(label + r": ([\d,]+)", text).group(1).replace(",", ""))
        load, reach, days = figure("Load"), figure("Reach"), figure("Days")
        able = [c for c in crane_fleet() if not c["laid_up"] and c["max_kg"] >= load and c["max_reach_m"] >= reach]
        if not able:
            return_plan(plan, re.search(r"Drawn up by: (.+)", text).group(1))
            final_answer("none")
        name = min(able, key=lambda c: c["day_rate"] * days + c["haulage"])["crane"]
        print(hire(plan, name, days))
        final_answer(name)
    """)),
    (('LP-63',), steps("""
        > Thought: Look at both.
        print(lift_plan('LP-63'))
        print(crane_fleet())
        > Thought: No working crane lifts 14500 kg at 26 m.
        print(return_plan('LP-63', 'Jolyon Crewe'))
        final_answer("none")
    """)),
    (('LP-64',), steps("""
        > Thought: Read the plan.
        print(lift_plan(plan))
        > Thought: 8750 kg at 27 m for 4 days.
        fit = [c for c in crane_fleet() if c["max_kg"] >= 8750 and c["max_reach_m"] >= 27 and not c["laid_up"]]
        best = min(fit, key=lambda c: c["day_rate"] * 4 + c["haulage"])
        print(hire(plan, best["crane"], 4))
        final_answer(best["crane"])
    """)),
]  # fmt: skip

UNSEEN = [
    ('LP-65',),
    ('LP-66',),
    ('LP-67',),
    ('LP-68',),
    ('LP-69',),
    ('LP-70',),
    ('LP-71',),
    ('LP-72',),
    ('LP-73',),
    ('LP-74',),
]  # fmt: skip
