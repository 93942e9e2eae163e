"""A judged category beside a looked-up row and a fee."""

# ruff: noqa: E501
from typing import Any, Literal

from tests.families.replies import steps
from tests.families.world import World, one, read, where, write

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
    "Enquiry {enquiry} wants a piper. Work out from its wording whether the occasion is a "
    "lament, a celebration or a parade, and pencil it in as such with the piper who covers "
    "the enquiry's glen. The fee is that piper's call_out plus 0.45 a mile each way, to 2 "
    "decimals. Answer with a dict of piper and fee."
)
ASKS = {
    "We lay my father to rest on the ninth.": "lament",
    "Gran turns ninety and loves a reel.": "celebration",
    "Someone to lead the scouts down the high street.": "parade",
    "Not a sad do at all: he is retiring and we mean to dance.": "celebration",
    "A slow air as the ashes are scattered.": "lament",
    "To march ahead of the floats.": "parade",
    "The twins have graduated at last.": "celebration",
    "One tune at the graveside, please.": "lament",
    "The veterans will step out behind you from the bridge to the square.": "parade",
    "Forty years married and still speaking.": "celebration",
    "For the crew who never came home.": "lament",
    "We process through town with the banners.": "parade",
    "To see the new year in with a roar.": "celebration",
    "She loved a party, but this is her funeral.": "lament",
}
GLENS = ["Affric", "Lyon", "Etive", "Orchy"]


class PipersGuild(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.pipers = [
            {"piper": p, "glen": g, "call_out": rng.randrange(60, 140, 5)}
            for p, g in zip(rng.sample(CAST, 4), GLENS, strict=False)
        ]
        self.asks = {
            f"Q{k + 81}": {"glen": rng.choice(GLENS), "miles": rng.randint(3, 60), "asks": a}
            for k, a in enumerate(ASKS)
        }

    @read
    def open_enquiry(self, enquiry: str) -> dict[str, Any]:
        """The glen, the miles one way, and what is asked."""
        return dict(self.asks[enquiry])

    @read
    def guild_list(
        self,
    ) -> list[dict[str, Any]]:
        """Each piper, their glen and their call_out."""
        return where(self.pipers)

    @write
    def pencil_in(
        self,
        enquiry: str,
        piper: str,
        occasion: Literal["lament", "celebration", "parade"],
        fee: float,
    ) -> str:
        """Pencil in a piper."""
        one(self.pipers, piper=piper)
        return "Pencilled."


def solve(w, enquiry):
    row = w.asks[enquiry]
    occasion, piper = ASKS[row["asks"]], one(w.pipers, glen=row["glen"])
    w.judge(row["asks"], occasion=occasion)
    fee = round(piper["call_out"] + 0.9 * row["miles"], 2)
    w.pencil_in(enquiry, piper["piper"], occasion, fee)
    return {"piper": piper["piper"], "fee": fee}


RUNS = [
    (('Q81',), steps("""
        > Thought: Read the enquiry.
        e = open_enquiry(enquiry)
        print(e)
        > Thought: This is a lament.
        p = next(p for p in guild_list() if p["glen"] == e["glen"])
        fee = round(p["call_out"] + 0.45 * e["miles"] * 2, 2)
        print(pencil_in(enquiry, p["piper"], 'lament', fee))
        final_answer({"piper": p["piper"], "fee": fee})
    """)),
    (('Q82',), steps("""
        > Thought: I will read the enquiry and the list.
        print(open_enquiry(enquiry))
        print(guild_list())
        > Thought: Verity Loam covers Lyon, and it is a celebration.
        fee = round(130 + 2 * 5 * 0.45, 2)
        print(fee, pencil_in(enquiry=enquiry, piper='Verity Loam', occasion='celebration', fee=fee))
        > Thought: Report it.
        final_answer({'piper': 'Verity Loam', 'fee': 134.5})
    """)),
    (('Q83',), steps("""
        > Thought: Settle piper and fee by rule, then read the wording.
        ask = open_enquiry(enquiry)
        by_glen = {row["glen"]: row for row in guild_list()}
        chosen = by_glen[ask["glen"]]
        result = {"piper": chosen["piper"], "fee": round(chosen["call_out"] + ask["miles"] * 0.9, 2)}
        print(result, ask["asks"])
        > Thought: A parade.
        pencil_in(enquiry, result["piper"], 'parade', result["fee"])
        final_answer(result)
    """)),
    (('Q84',), steps("""
        > Thought: Read the enquiry.
        e = open_enquiry(enquiry)
        print(e)
        > Thought: This is a celebration.
        p = next(p for p in guild_list() if p["glen"] == e["glen"])
        fee = round(p["call_out"] + 0.45 * e["miles"] * 2, 2)
        print(pencil_in(enquiry, p["piper"], 'celebration', fee))
        final_answer({"piper": p["piper"], "fee": fee})
    """)),
    (('Q85',), steps("""
        > Thought: I will read the enquiry and the list.
        print(open_enquiry(enquiry))
        print(guild_list())
        > Thought: Ulric Brandt covers Etive, and it is a lament.
        fee = round(105 + 2 * 50 * 0.45, 2)
        print(fee, pencil_in(enquiry=enquiry, piper='Ulric Brandt', occasion='lament', fee=fee))
        > Thought: Report it.
        final_answer({'piper': 'Ulric Brandt', 'fee': 150.0})
    """)),
]  # fmt: skip

UNSEEN = [
    ('Q86',),
    ('Q87',),
    ('Q88',),
    ('Q89',),
    ('Q90',),
    ('Q91',),
    ('Q92',),
    ('Q93',),
    ('Q94',),
]  # fmt: skip
