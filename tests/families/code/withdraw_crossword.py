"""The latest row of one setter, withdrawn."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import World, ids, one, read, where, write

CAST = [
    "Rosalind Achebe",
    "Severin Koch",
    "Tamsin Yelland",
    "Ulric Brandt",
    "Verity Loam",
    "Wendell Frost",
    "Ximena Prado",
    "Yorick Dunne",
]
TASK = (
    "{setter} spotted a howler in the last {kind} grid they sent in. Withdraw it. Answer "
    "'withdrawn'."
)
KINDS = ["cryptic", "quick", "jumbo"]


class PuzzlePage(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 2")
        keys = ids(rng, "X")
        self.grids = [
            {
                "grid": next(keys),
                "setter": p,
                "kind": k,
                "sent_in": shift("2027-01-04", d),
                "checker": rng.choice(CAST),
            }
            for p in CAST
            for k in KINDS
            for d in rng.sample(range(200), rng.randint(1, 3))
        ]
        rng.shuffle(self.grids)

    @read
    def grid_pile(self, mentioning: str, kind: str | None = None) -> list[dict[str, Any]]:
        """Grids whose setter or checker has this text in their name, in no order: grid, setter, kind, sent_in, checker."""
        return [
            g
            for g in where(self.grids, kind=kind)
            if mentioning.lower() in f"{g['setter']} {g['checker']}".lower()
        ]

    @write
    def withdraw_grid(self, grid: str) -> str:
        """Withdraw a grid."""
        self.grids.remove(one(self.grids, grid=grid))
        return "Taken off the pile."


def solve(w, setter, kind):
    grid = max(
        (g for g in w.grid_pile(setter, kind) if setter in g["setter"]), key=lambda g: g["sent_in"]
    )["grid"]
    w.withdraw_grid(grid)
    return "withdrawn"


RUNS = [
    (('Rosalind', 'cryptic'), steps("""
        > Thought: Find their grids.
        grids = grid_pile(setter, kind)
        print(grids)
        > Thought: Only the ones they set count; take the latest.
        last = max((g for g in grids if setter in g["setter"]), key=lambda g: g["sent_in"])
        print(withdraw_grid(last["grid"]))
        final_answer("withdrawn")
    """)),
    (('Severin', 'quick'), steps("""
        > Thought: I will list them by date before withdrawing anything.
        for g in sorted(grid_pile(mentioning=setter, kind=kind), key=lambda g: g["sent_in"]):
            print(g)
        > Thought: The last that Severin set is X1079.
        print(withdraw_grid(grid='X1079'))
        print(grid_pile(mentioning=setter, kind=kind))
        > Thought: It is gone.
        final_answer("withdrawn")
    """)),
    (('Tamsin', 'jumbo'), steps("""
        > Thought: Filter by setter and kind, newest first.
        own = [g for g in grid_pile(setter) if g["setter"].startswith(setter) and g["kind"] == kind]
        own.sort(key=lambda g: g["sent_in"], reverse=True)
        if own:
            print(withdraw_grid(own[0]["grid"]))
        final_answer("withdrawn")
    """)),
    (('Ulric', 'cryptic'), steps("""
        > Thought: Search.
        print(grid_pile('Ulric cryptic'))
        > Thought: The kind is separate.
        print(grid_pile('Ulric', 'cryptic'))
        > Thought: X2407 is their latest.
        print(withdraw_grid('X2407'))
        final_answer("withdrawn")
    """)),
    (('Verity', 'quick'), steps("""
        > Thought: Take the newest match.
        newest = sorted(grid_pile(setter, kind), key=lambda g: g["sent_in"])[-1]
        print(newest)
        > Thought: It is theirs.
        print(withdraw_grid(newest["grid"]))
        final_answer("withdrawn")
    """)),
]  # fmt: skip

UNSEEN = [
    ('Wendell', 'jumbo'),
    ('Ximena', 'cryptic'),
    ('Yorick', 'quick'),
    ('Rosalind', 'jumbo'),
    ('Severin', 'cryptic'),
    ('Tamsin', 'quick'),
    ('Ulric', 'jumbo'),
    ('Verity', 'cryptic'),
    ('Wendell', 'quick'),
    ('Ximena', 'jumbo'),
]  # fmt: skip
