"""The first row of a day, with one field changed."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, shift
from tests.families.world import Refusal, World, ids, one, read, write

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
    'On the radio grid, call {presenter}\'s first slot on {day} "{title}" from now on. For '
    "reference it is {today}. Reply 'retitled'."
)


class Wireless(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "sl")
        self.grid = [
            {
                "slot": next(keys),
                "presenter": p,
                "on_air": f"{shift(self.today, d)} {h:02}:00",
                "billing": rng.choice(["Requests", "Phone-in", "Farm prices", "Jazz hour"]),
            }
            for p in CAST
            for d in range(1, 13)
            for h in sorted(rng.sample(range(5, 23), rng.randint(1, 3)))
        ]

    @read
    def scan_grid(
        self, presenter: str = "", earliest: str = "", latest: str = "9999"
    ) -> list[dict[str, Any]]:
        """Up to five slots, earliest first, by part of a name and between two times (YYYY-MM-DD HH:MM)."""
        return sorted(
            (
                dict(x)
                for x in self.grid
                if presenter.lower() in x["presenter"].lower() and earliest <= x["on_air"] <= latest
            ),
            key=lambda x: x["on_air"],
        )[:5]

    @write
    def edit_slot(self, slot: str, part: str, reads: str) -> str:
        """Change one part of a slot."""
        if part not in ("presenter", "on_air", "billing"):
            raise Refusal("A slot has presenter, on_air and billing.")
        one(self.grid, slot=slot)[part] = reads
        return "Grid redrawn."


def solve(w, presenter, day, title, today):
    on = day_of(day, today)
    slot = w.scan_grid(presenter, on, f"{on} 23:59")[0]["slot"]
    w.edit_slot(slot, "billing", title)
    return "retitled"


RUNS = [
    (('Rosalind', 'March 3', 'Tea and Toast', '2027-02-26'), calls("""
        scan_grid(presenter='Rosalind', earliest='2027-03-03 00:00', latest='2027-03-03 23:59')
        edit_slot(slot='sl1943', part='title', reads='Tea and Toast')
        edit_slot(slot='sl1943', part='billing', reads='Tea and Toast')
    """, answer='retitled')),
    (('Severin', 'March 8', 'Long Wave', '2027-02-26'), calls("""
        scan_grid(presenter='Severin', earliest='2027-03-08 00:00', latest='2027-03-08 23:59')
        edit_slot(slot='sl5463', part='billing', reads='Long Wave')
    """, answer='retitled')),
    (('Tamsin', 'March 5', 'Night Owls', '2027-02-26'), calls("""
        scan_grid(presenter='tamsin', earliest='2027-03-05')
        edit_slot(slot='sl2255', part='billing', reads='Night Owls')
    """, answer='retitled')),
    (('Ulric', 'March 9', 'B-sides', '2027-02-26'), calls("""
        scan_grid(presenter='Ulric', earliest='2027-03-09 00:00', latest='2027-03-09 23:59')
        edit_slot(slot='sl1193', part='title', reads='B-sides')
        edit_slot(slot='sl1193', part='billing', reads='B-sides')
    """, answer='retitled')),
    (('Verity', 'March 2', 'Parish Pump', '2027-02-26'), calls("""
        scan_grid(presenter='Verity', earliest='2027-03-02', latest='2027-03-02')
        scan_grid(presenter='Verity', earliest='2027-03-02 00:00', latest='2027-03-02 23:59')
        edit_slot(slot='sl7608', part='billing', reads='Parish Pump')
    """, answer='retitled')),
]  # fmt: skip

UNSEEN = [
    ('Wendell', 'March 6', 'Open Line', '2027-02-26'),
    ('Ximena', 'March 4', 'Tea and Toast', '2027-02-26'),
    ('Yorick', 'March 3', 'Long Wave', '2027-02-26'),
    ('Rosalind', 'March 8', 'Night Owls', '2027-02-26'),
    ('Severin', 'March 5', 'B-sides', '2027-02-26'),
    ('Tamsin', 'March 9', 'Parish Pump', '2027-02-26'),
    ('Ulric', 'January 2', 'Open Line', '2027-12-29'),
    ('Verity', 'January 6', 'Tea and Toast', '2027-12-29'),
    ('Wendell', 'January 4', 'Long Wave', '2027-12-29'),
    ('Ximena', 'January 3', 'Night Owls', '2027-12-29'),
]  # fmt: skip
