"""A rate chosen by a total, an advance to earn out, and a dict answer."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import Refusal, World, read, write

FOLK = [
    "Beatrix Noll",
    "Cosmin Rusu",
    "Dagny Lunde",
    "Evander Pike",
    "Fenella Roux",
    "Hyun Baek",
    "Isaura Melo",
    "Jethro Stamp",
]
TASK = (
    'Royalty time for "{book}". Net copies are those sold less those returned, over all '
    "outlets. The whole lot earns 8% of the cover price under 1000 net copies, 10% from 1000,"
    " and 12.5% from 5000. Earnings go first to whatever is left of the advance; remit "
    'anything over to the author, and don\'t remit zero. Answer with a dict of "net" (copies) '
    'and "remitted" (to 2 decimals).'
)
BOOKS = [
    "Salt Roads",
    "The Ninth Heron",
    "Paper Tides",
    "Low Country",
    "A Tin Moon",
    "Ember Days",
    "Glass Orchard",
    "North of Noon",
    "The Long Thaw",
    "Moth Hour",
    "Ink and Ash",
    "Quiet Engines",
    "Dog Latin",
    "Small Comets",
    "Winter Wheat",
]


class Publisher(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.contracts = {
            b: {
                "author": rng.choice(FOLK),
                "cover_price": rng.choice([8, 10, 12, 18]),
                "advance_left": rng.choice([0, 0, 250, 600, 1500]),
            }
            for b in BOOKS
        }
        self.sales = {}
        for book in BOOKS:
            scale = rng.choice([150, 150, 700, 700, 2400])
            self.sales[book] = [
                {
                    "outlet": o,
                    "sold": rng.randint(scale // 2, scale * 2),
                    "returned": rng.randint(0, 60),
                }
                for o in rng.sample(["airports", "chains", "indies", "online"], rng.randint(2, 4))
            ]

    @read
    def book_contract(self, book: str) -> dict[str, Any]:
        """A book's author, cover_price and advance_left."""
        return self.contracts[book]

    @read
    def outlet_sales(self, book: str) -> list[dict[str, Any]]:
        """Copies sold and returned at each outlet."""
        return self.sales[book]

    @write
    def recoup_advance(self, book: str, amount: float) -> str:
        """Set earnings against the advance. The amount must be above zero."""
        if amount <= 0:
            raise Refusal("There is nothing to recoup.")
        return "Recouped."

    @write
    def remit(self, author: str, amount: float) -> str:
        """Pay an author."""
        return "Remitted."


def solve(w, book):
    c, net = w.book_contract(book), sum(s["sold"] - s["returned"] for s in w.outlet_sales(book))
    earned = round(
        net * c["cover_price"] * (0.125 if net >= 5000 else 0.1 if net >= 1000 else 0.08), 2
    )
    if owed := min(earned, c["advance_left"]):
        w.recoup_advance(book, owed)
    if rest := round(earned - owed, 2):
        w.remit(c["author"], rest)
    return {"net": net, "remitted": rest}


RUNS = [
    (('Salt Roads',), steps("""
        > Contract and sales.
        c = book_contract(book)
        net = sum(s["sold"] - s["returned"] for s in outlet_sales(book))
        print(c, net)
        > Apply the band, then the advance.
        rate = 0.125 if net >= 5000 else 0.10 if net >= 1000 else 0.08
        earned = round(net * c["cover_price"] * rate, 2)
        back = min(earned, c["advance_left"])
        pay = round(earned - back, 2)
        if back > 0:
            recoup_advance(book, back)
        if pay > 0:
            remit(c["author"], pay)
        final_answer({"net": net, "remitted": pay})
    """)),
    (('The Ninth Heron',), steps("""
        > Let me pull both records.
        print(book_contract('The Ninth Heron'))
        print(outlet_sales('The Ninth Heron'))
        > I netted the copies and applied their band.
        print(recoup_advance(book='The Ninth Heron', amount=250))
        print(remit(author='Dagny Lunde', amount=356.24))
        > Here is the statement.
        final_answer({'net': 421, 'remitted': 356.24})
    """)),
    (('Paper Tides',), steps("""
        >
        k = book_contract(book)
        copies = 0
        for o in outlet_sales(book):
            copies += o["sold"] - o["returned"]
        pct = [p for floor, p in [(0, 8), (1000, 10), (5000, 12.5)] if copies >= floor][-1]
        e = round(copies * k["cover_price"] * pct / 100, 2)
        print(recoup_advance(book, min(e, k["advance_left"])))
        over = round(max(0, e - k["advance_left"]), 2)
        if over:
            print(remit(k["author"], over))
        final_answer({"net": copies, "remitted": over})
    """)),
    (('Low Country',), steps("""
        > Money is involved, so I compute first and write afterwards.
        terms, lines = book_contract(book=book), outlet_sales(book=book)
        total = sum(x["sold"] for x in lines) - sum(x.get("returned", 0) for x in lines)
        if total < 1000:
            share = 0.08
        elif total < 5000:
            share = 0.1
        else:
            share = 0.125
        print(terms, total, round(total * share * terms["cover_price"], 2))
        > The split follows from what is left of the advance.
        print(recoup_advance(book='Low Country', amount=600))
        print(remit(author='Evander Pike', amount=2684.0))
        >
        final_answer({'net': 4105, 'remitted': 2684.0})
    """)),
    (('A Tin Moon',), steps("""
        > Net copies first.
        sold = sum(r["sold"] - r["returned"] for r in outlet_sales(book))
        deal = book_contract(book)
        print(sold, deal)
        > That falls in the 0.08 band.
        gross = round(sold * deal["cover_price"] * 0.08, 2)
        due = max(round(gross - deal["advance_left"], 2), 0)
        if deal["advance_left"]:
            recoup_advance(book, round(gross - due, 2))
        if due:
            remit('Evander Pike', due)
        final_answer(dict(net=sold, remitted=due))
    """)),
]  # fmt: skip

UNSEEN = [
    ("Ember Days",),
    ("Glass Orchard",),
    ("North of Noon",),
    ("The Long Thaw",),
    ("Moth Hour",),
    ("Ink and Ash",),
    ("Quiet Engines",),
    ("Dog Latin",),
    ("Small Comets",),
    ("Winter Wheat",),
]
