"""A rule first, then a judgement that picks one of two tools with computed arguments."""

from typing import Any

from tests.families.replies import steps
from tests.families.world import World, read, write

FOLK = [
    "Oisin Tierney",
    "Perpetua Lusk",
    "Rustam Aliyev",
    "Saoirse Gault",
    "Thandiwe Zulu",
    "Ulrich Faber",
    "Vesna Maric",
    "Xiomara Paz",
]
TASK = (
    "What do we do with lot {lot}? Anything valued under 50 goes in the box sale, no need to "
    "read further. For the rest read the porter's remark. If the piece is damaged or "
    "incomplete send it to the restorer with a budget of 15% of the valuation; if it's sound,"
    ' catalogue it with a reserve of 80% of the valuation. Answer "box", "restorer" or '
    '"catalogue".'
)
REMARKS = {
    "One leg has been glued and is coming away again.": True,
    "Filthy, but it all wipes off.": False,
    "The lid is nowhere to be found.": True,
    "Not a chip or a crack on it.": False,
    "Only five of the six cups arrived.": True,
    "The crate was crushed, the contents untouched.": False,
    "Woodworm all along the back.": True,
    "Ticks and chimes as it should.": False,
    "A tear across the sky, a finger long.": True,
    "The crackle in the glaze is meant to be there.": False,
    "The key has snapped off in the lock.": True,
    "Looks as if it was never used.": False,
    "Two stones have dropped out of the clasp.": True,
    "Ugly, in my view, but all present.": False,
    "Damp has lifted the veneer.": True,
    "The seller feared a split, but it is just the grain.": False,
}


class Saleroom(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 20")
        self.lots = {
            101 + k: {
                "seller": rng.choice(FOLK),
                "valuation": rng.randrange(20, 50, 5)
                if rng.random() < 0.2
                else rng.randrange(60, 1500, 10),
                "remark": r,
            }
            for k, r in enumerate(REMARKS)
        }

    @read
    def lot_ticket(self, lot: int) -> dict[str, Any]:
        """A lot's seller and valuation."""
        return {k: v for k, v in self.lots[lot].items() if k != "remark"}

    @read
    def porter_remark(self, lot: int) -> str:
        """What the porter wrote on unpacking it."""
        return self.lots[lot]["remark"]

    @write
    def add_to_box_sale(self, lot: int) -> str:
        """Sell a lot with the oddments."""
        return "Boxed."

    @write
    def send_to_restorer(self, lot: int, budget: float) -> str:
        """Have a lot mended."""
        return "With the restorer."

    @write
    def catalogue_lot(self, lot: int, reserve: float) -> str:
        """Enter a lot in the next sale."""
        return "Catalogued."


def solve(w, lot):
    worth, remark = w.lots[lot]["valuation"], w.porter_remark(lot)
    if worth < 50:
        w.add_to_box_sale(lot)
        return "box"
    w.judge(remark, next="send_to_restorer" if REMARKS[remark] else "catalogue_lot")
    if REMARKS[remark]:
        w.send_to_restorer(lot, worth * 0.15)
        return "restorer"
    w.catalogue_lot(lot, worth * 0.8)
    return "catalogue"


RUNS = [
    ((101,), steps("""
        > Ticket and remark.
        t = lot_ticket(lot)
        print(t, porter_remark(lot))
        > That decides it.
        print(send_to_restorer(lot, round(t["valuation"] * 0.15, 2)))
        final_answer("restorer")
    """)),
    ((102,), steps("""
        > The valuation comes first.
        t = lot_ticket(102)
        print(t)
        > It is over 50, so the remark matters.
        print(porter_remark(lot=102))
        > Now I know where it belongs.
        print(catalogue_lot(lot=102, reserve=120.0))
        >
        final_answer('catalogue')
    """)),
    ((103,), steps("""
        >
        value = lot_ticket(lot)["valuation"]
        print(value)
        if value >= 50:
            print(porter_remark(lot))
        >
        print(send_to_restorer(lot, round(value * 0.15, 2)))
        final_answer("restorer")
    """)),
    ((104,), steps("""
        > Let me gather everything we know about this lot!
        print(porter_remark(lot=lot))
        print(lot_ticket(lot=lot))
        > Going by the valuation and the porter's words:
        print(catalogue_lot(lot=104, reserve=736.0))
        > That's dealt with.
        final_answer('catalogue')
    """)),
    ((105,), steps("""
        > Check the value.
        print(lot_ticket(str(lot) + "a")["valuation"])
        > The lot is a plain number.
        ticket = lot_ticket(lot)
        remark = porter_remark(lot)
        print(ticket["valuation"], repr(remark))
        > Exactly one action applies.
        print(send_to_restorer(lot, round(ticket["valuation"] * 0.15, 2)))
        final_answer("restorer")
    """)),
]  # fmt: skip

UNSEEN = [
    (106,),
    (107,),
    (108,),
    (109,),
    (110,),
    (111,),
    (112,),
    (113,),
    (114,),
    (115,),
    (116,),
]
