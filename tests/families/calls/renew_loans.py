"""An unrolled loop over a capped search, with a date filter and date arithmetic."""

import re

from tests.families.replies import calls
from tests.families.spelling import day_of, days_of, shift
from tests.families.world import PEOPLE, Refusal, World, ids, one, read, where, write

TASK = (
    "The date is {today}. {member} is going away, so add {extension} to each of their library "
    'loans that falls due before {cutoff}. Reply "ok" at the end.'
)
TITLES = [
    "Salt Roads",
    "The Ninth Wave",
    "Moth Light",
    "A Field of Glass",
    "Low Tide",
    "Iron Orchard",
]


class Library(World):
    def fill(self, rng):
        cards, loans = ids(rng, "C"), ids(rng, "L")
        self.members = [{"card": next(cards), "name": name} for name in PEOPLE]
        self.loans = [
            {
                "loan_id": next(loans),
                "card": m["card"],
                "title": title,
                "due": shift(self.today, rng.randint(1, 24)),
            }
            for m in self.members
            for title in rng.sample(TITLES, rng.randint(2, 6))
        ]

    @read
    def lookup_member(self, name: str) -> list[dict[str, str]] | str:
        """The members whose name contains this text."""
        return [m for m in self.members if name.lower() in m["name"].lower()] or "No members match."

    @read
    def list_loans(
        self, card: str, due_from: str = "", due_to: str = ""
    ) -> list[dict[str, str]] | str:
        """A card's loans, four at most. The bounds are inclusive, as YYYY-MM-DD."""
        rows = [r for r in where(self.loans, card=card) if due_from <= r["due"] <= (due_to or "9")]
        return rows[:4] or "No loans match."

    @write
    def set_due_date(self, loan_id: str, due: str) -> str:
        """Give a loan a new due date, as YYYY-MM-DD."""
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", due):
            raise Refusal("Bad date: use YYYY-MM-DD.")
        one(self.loans, loan_id=loan_id)["due"] = due
        return "Loan renewed."


def solve(w, today, member, extension, cutoff):
    for loan in where(w.loans, card=w.lookup_member(member)[0]["card"]):
        if loan["due"] < day_of(cutoff, today):
            w.set_due_date(loan["loan_id"], shift(loan["due"], days_of(extension)))
    return "ok"


RUNS = [
    (("2025-03-11", "Wren", "2 weeks", "24 March"), calls("""
        lookup_member(name='Wren')
        list_loans(card='C3380', due_to='2025-03-23')
        set_due_date(loan_id='L1232', due='2025-03-31')
        set_due_date(loan_id='L9088', due='2025-03-29')
        set_due_date(loan_id='L3921', due='2025-03-29')
    """)),
    (("2025-03-11", "idris", "10 days", "21 March"), calls("""
        list_loans(card='idris', due_to='2025-03-21')
        lookup_member(name='Idris')
        list_loans(card='C1815', due_from='2025-03-11', due_to='2025-03-21')
        set_due_date(loan_id='L9348', due='2025-03-23')
        set_due_date(loan_id='L6580', due='2025-03-22')
    """)),
    (("2025-03-11", "Hana Dvorak", "3 weeks", "27 March"), calls("""
        lookup_member(name='Hana Dvorak')
        list_loans(card='C5006')
        list_loans(card='C5006', due_to='2025-03-26')
        set_due_date(loan_id='L9536', due='16 April 2025')
        set_due_date(loan_id='L9536', due='2025-04-16')
        set_due_date(loan_id='L2929', due='2025-04-05')
        set_due_date(loan_id='L6374', due='2025-04-11')
    """)),
    (("2025-03-11", "Piet", "1 week", "13 March"), calls("""
        lookup_member(name='Piet')
        list_loans(card='C9843', due_to='2025-03-12')
    """)),
    (("2025-03-11", "greta", "5 days", "25 March"), calls("""
        lookup_member(name='greta')
        list_loans(card='C2825')
        set_due_date(loan_id='L3598', due='2025-03-20')
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-03-11", "Tobias", "2 weeks", "2 April"),
    ("2025-03-11", "marisol", "12 days", "20 March"),
    ("2025-03-11", "Callum Reid", "4 weeks", "28 March"),
    ("2025-03-11", "Noor", "3 days", "12 March"),
    ("2025-03-11", "Zofia", "three weeks", "26 March"),
    ("2025-03-11", "Emeka", "1 week", "6 April"),
    ("2025-12-19", "Bao", "2 weeks", "3 January"),
    ("2025-12-19", "Wren", "9 days", "30 December"),
    ("2026-02-16", "hana", "3 weeks", "1 March"),
    ("2026-02-16", "Piet Jansen", "6 days", "5 March"),
]
