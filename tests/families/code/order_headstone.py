"""A new record for whoever has the least of something."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import day_of
from tests.families.world import Refusal, World, new_id, one, read, where, write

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
    "Open a job to letter '{inscription}' in {stone}, wanted by {wanted} (it is {today} now)."
    " It goes to whichever mason who works that stone has the fewest letters left to cut. "
    "Reply 'opened'."
)
STONES = ["slate", "marble", "sandstone"]


class Masons(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.masons = [
            {"mason": p, "works": rng.sample(STONES, 2), "letters_left": n}
            for p, n in zip(CAST, rng.sample(range(20, 400), 8), strict=False)
        ]

    @read
    def mason_loads(
        self,
    ) -> list[dict[str, Any]]:
        """Each mason, the stones that they work (works) and letters_left."""
        return where(self.masons)

    @write
    def open_lettering(self, mason: str, inscription: str, stone: str, wanted_by: str) -> str:
        """Open a job. wanted_by is YYYY-MM-DD."""
        one(self.masons, mason=mason)
        if not wanted_by[:4].isdigit():
            raise Refusal("I cannot read that day.")
        return new_id("LJ", inscription)


def solve(w, inscription, stone, wanted, today):
    mason = min((m for m in w.masons if stone in m["works"]), key=lambda m: m["letters_left"])[
        "mason"
    ]
    day = day_of(wanted, today)
    w.open_lettering(mason, inscription, stone, day)
    return "opened"


RUNS = [
    (('At rest', 'slate', 'October 4', '2027-09-03'), steps("""
        > Thought: Pick the least loaded mason for this stone.
        best = min((m for m in mason_loads() if stone in m["works"]), key=lambda m: m["letters_left"])
        print(open_lettering(best["mason"], inscription, stone, '2027-10-04'))
        final_answer("opened")
    """)),
    (('Gone fishing', 'marble', 'November 12', '2027-09-04'), steps("""
        > Thought: I will rank the masons who work marble.
        able = sorted((m["letters_left"], m["mason"]) for m in mason_loads() if stone in m["works"])
        print(able)
        > Thought: Mirela Stoica has the fewest.
        print(open_lettering(mason='Mirela Stoica', inscription=inscription, stone=stone, wanted_by='2027-11-12'))
        > Thought: The job is open.
        final_answer("opened")
    """)),
    (('Ever near', 'sandstone', 'October 29', '2027-09-05'), steps("""
        > Thought: Convert the date and choose.
        from datetime import datetime
        due = datetime.strptime(f"{today[:4]} {wanted}", "%Y %B %d").date().isoformat()
        loads = {m["mason"]: m["letters_left"] for m in mason_loads() if stone in m["works"]}
        print(open_lettering(min(loads, key=loads.get), inscription, stone, due))
        final_answer("opened")
    """)),
    (('Much missed', 'slate', 'December 1', '2027-09-06'), steps("""
        > Thought: Look at the masons.
        print(mason_loads())
        > Thought: Mirela Stoica it is.
        print(open_lettering('Mirela Stoica', 'Much missed', 'slate', '2027-12-01'))
        final_answer("opened")
    """)),
    (('Home at last', 'marble', 'October 4', '2027-09-07'), steps("""
        > Thought: Sort, then take the first who can do it.
        for m in sorted(mason_loads(), key=lambda m: m["letters_left"]):
            if stone in m["works"]:
                break
        print(open_lettering(m["mason"], inscription, stone, wanted))
        > Thought: The day must be ISO.
        print(open_lettering(m["mason"], inscription, stone, '2027-10-04'))
        final_answer("opened")
    """)),
]  # fmt: skip

UNSEEN = [
    ('Peace', 'sandstone', 'November 12', '2027-09-08'),
    ('Until the dawn', 'slate', 'October 29', '2027-09-09'),
    ('At rest', 'marble', 'December 1', '2027-09-10'),
    ('Gone fishing', 'sandstone', 'October 4', '2027-09-11'),
    ('Ever near', 'slate', 'November 12', '2027-09-12'),
    ('Much missed', 'marble', 'October 29', '2027-09-13'),
    ('Home at last', 'sandstone', 'December 1', '2027-09-14'),
    ('Peace', 'slate', 'October 4', '2027-09-15'),
    ('Until the dawn', 'marble', 'November 12', '2027-09-16'),
]  # fmt: skip
