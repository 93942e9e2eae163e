"""A rule that often settles it, else a judged choice."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import World, read, write

TASK = (
    "Marquee hire {hire} is back. With a repair_cost of zero, release the whole bond; no need"
    " to read anything. Otherwise read the rigger's account. Where the hirer's own party did "
    "the harm, dock the repair cost, but no more than the bond. Where weather or age did it, "
    "release the whole bond. Answer with what the hirer gets back."
)
ACCOUNTS = {
    "A guest put a sparkler through the lining.": True,
    "A gust off the sea split the gable.": False,
    "Nothing to report.": False,
    "They blamed the storm, but those are barbecue burns.": True,
    "The seam has simply rotted after ten summers.": False,
    "Children were swinging on the poles.": True,
    "Hail punched through the roof overnight.": False,
    "Their van reversed into a corner leg.": True,
    "Folded dry and tidy.": False,
    "A rowdy lot, yet it was the sun that perished the windows.": False,
    "Someone cut a doorway with a carving knife.": True,
    "The zip was worn out before it left us.": False,
    "The best man stapled bunting all over the canvas.": True,
    "Snow brought the ridge down.": False,
    "Came back as it went out.": False,
}


class Marquees(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.hires = {
            f"MQ{k + 500}": {
                "bond": rng.choice([150, 250, 400]),
                "repair_cost": 0 if k in (2, 8, 14) else rng.randint(80, 900) / 2,
                "account": a,
            }
            for k, a in enumerate(ACCOUNTS)
        }

    @read
    def hire_sheet(self, hire: str) -> dict[str, Any]:
        """The bond and the repair_cost."""
        return {k: v for k, v in self.hires[hire].items() if k != "account"}

    @read
    def rigger_account(self, hire: str) -> str:
        """What the rigger found."""
        return self.hires[hire]["account"]

    @write
    def release_bond(self, hire: str) -> str:
        """Give the whole bond back."""
        return "Bond released."

    @write
    def dock_bond(self, hire: str, docked: float) -> str:
        """Keep this much and give back the rest."""
        return "Bond docked."


def solve(w, hire):
    row = w.hires[hire]
    blame = ACCOUNTS[row["account"]]
    if row["repair_cost"]:
        w.judge(row["account"], way="dock_bond" if blame else "release_bond")
    if not blame:
        w.release_bond(hire)
        return row["bond"]
    docked = min(row["bond"], row["repair_cost"])
    w.dock_bond(hire, docked)
    return row["bond"] - docked


RUNS = [
    (('MQ500',), steps("""
        > Thought: Read the sheet and the account.
        sheet = hire_sheet(hire)
        print(sheet, rigger_account(hire))
        > Thought: A guest did it.
        docked = min(sheet["repair_cost"], sheet["bond"])
        print(dock_bond(hire, docked))
        final_answer(sheet["bond"] - docked)
    """)),
    (('MQ501',), steps("""
        > Thought: I will see whether there is any repair.
        h = hire_sheet(hire)
        print(h)
        if h["repair_cost"] > 0:
            print(rigger_account(hire))
        > Thought: That was weather.
        print(release_bond(hire=hire))
        > Thought: They get it all.
        final_answer(h["bond"])
    """)),
    (('MQ502',), steps("""
        > Thought: No repair means no reading.
        info = hire_sheet(hire)
        if info["repair_cost"] == 0:
            print(release_bond(hire))
            final_answer(info["bond"])
        print(rigger_account(hire))
    """)),
    (('MQ503',), steps("""
        > Thought: Look.
        print(hire_sheet('MQ503'), rigger_account('MQ503'))
        > Thought: The burns are theirs, whatever they say.
        print(dock_bond('MQ503', 195.5))
        final_answer(54.5)
    """)),
    (('MQ504',), steps("""
        > Thought: The sheet first.
        sheet = hire_sheet(hire)
        print(sheet)
        > Thought: There is a repair, so I need the account.
        print(rigger_account(hire))
        > Thought: Age, not the hirer.
        release_bond(hire)
        final_answer(150)
    """)),
]  # fmt: skip

UNSEEN = [
    ('MQ505',),
    ('MQ506',),
    ('MQ507',),
    ('MQ508',),
    ('MQ509',),
    ('MQ510',),
    ('MQ511',),
    ('MQ512',),
    ('MQ513',),
    ('MQ514',),
]  # fmt: skip
