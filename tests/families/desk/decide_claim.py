"""A rule first, then a three-way judgement, a capped amount and a note in the model's own words."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import PEOPLE, World, ids, read, write

TASK = (
    "Decide household claim {claim}. If the cover had ended before the day of the loss, turn "
    "it down, whatever happened. Otherwise go by the claimant's account. Sudden accidental "
    "damage is paid: the estimate less the excess, up to the cover's ceiling. Gradual wear is "
    "turned down. Theft goes to the cover's assessor. Turning down needs a sentence of your "
    'own for the claimant. Reply "ok" at the end.'
)
ACCOUNTS = [
    ("My son's football went straight through the television.", "pay_out"),
    ("The carpet has been thinning for years and now has a hole.", "turn_down"),
    ("We came home to a forced window and no laptop.", "send_assessor"),
    ("I dropped a pan on the hob and the glass shattered.", "pay_out"),
    ("A shelf gave way and smashed the record player.", "pay_out"),
    ("The sofa has slowly sagged until it touches the floor.", "turn_down"),
    ("Somebody walked off with the mower while I was indoors.", "send_assessor"),
    ("The dog knocked a full can of paint over the old, worn rug.", "pay_out"),
    ("Rust has crept through the boiler casing over several winters.", "turn_down"),
    ("I tripped and put my elbow through the cello.", "pay_out"),
    ("My ring vanished from the dresser the day the fake meter reader called.", "send_assessor"),
    ("A ladder slipped and cracked the conservatory roof.", "pay_out"),
    ("The bikes were taken from the shed on Sunday night.", "send_assessor"),
    ("Sunlight has faded the curtains bit by bit.", "turn_down"),
    ("Coffee went all over the keyboard in one clumsy moment.", "pay_out"),
]
ESTIMATES = [640, 380, 900, 2750, 410, 700, 320, 455.5, 1200, 3900, 1500, 1180, 860, 240, 530]


class Claims(World):
    def fill(self, rng):
        covers = ids(rng, "CV")
        self.claims, self.covers = {}, {}
        for n, (account, _) in enumerate(ACCOUNTS):
            cover, lost = next(covers), shift("2025-05-01", rng.randint(0, 60))
            days_left = {4: -12, 11: 0, 12: -1, 14: -40}.get(n, rng.randint(20, 300))
            self.claims[f"HC{120 + n}"] = {
                "cover": cover,
                "loss_day": lost,
                "estimate": ESTIMATES[n],
                "account": account,
            }
            self.covers[cover] = {
                "last_day": shift(lost, days_left),
                "excess": rng.choice([50, 100, 150]),
                "ceiling": rng.choice([1500, 2000, 2500]),
                "assessor": rng.choice(PEOPLE),
            }

    @read
    def claim_file(self, claim: str) -> dict[str, Any]:
        """A claim: cover, loss_day, estimate, account."""
        return self.claims[claim]

    @read
    def cover_terms(self, cover: str) -> dict[str, Any]:
        """A cover: last_day, excess, ceiling, assessor."""
        return self.covers[cover]

    @write
    def pay_out(self, claim: str, sum_paid: float) -> str:
        """Pay a claim."""
        return "Payment on its way."

    @write(own_words="wording")
    def turn_down(self, claim: str, wording: str) -> str:
        """Refuse a claim and tell the claimant why."""
        return "Claim closed."

    @write
    def send_assessor(self, claim: str, assessor: str) -> str:
        """Have a claim looked into."""
        return "Visit requested."


def solve(w, claim):
    file = w.claim_file(claim)
    terms = w.cover_terms(file["cover"])
    way = "turn_down" if terms["last_day"] < file["loss_day"] else dict(ACCOUNTS)[file["account"]]
    wording = "We are sorry, but your cover does not meet this loss."
    if way == "turn_down":
        w.judge(file["account"], next=way, wording=wording)
        if terms["last_day"] < file["loss_day"]:
            w.judge(terms["last_day"], next=way, wording=wording)
        w.turn_down(claim, wording)
    elif way == "pay_out":
        w.judge(file["account"], next=way)
        w.pay_out(claim, min(file["estimate"] - terms["excess"], terms["ceiling"]))
    else:
        w.judge(file["account"], next=way)
        w.send_assessor(claim, terms["assessor"])
    return "ok"


RUNS = [
    (("HC120",), steps("""
        > Read the claim and its cover.
        c = claim_file(claim)
        t = cover_terms(c["cover"])
        print(c, t)
        > In force, and a sudden accident.
        print(pay_out(claim, min(c["estimate"] - t["excess"], t["ceiling"])))
        final_answer("ok")
    """)),
    (("HC121",), steps("""
        > Check the dates, then the account.
        file = claim_file(claim)
        terms = cover_terms(file["cover"])
        print("ended:", terms["last_day"] < file["loss_day"])
        print(file["account"])
        > Years of thinning is wear.
        print(turn_down(claim, "We cannot pay for the carpet, because gradual wear is not covered."))
        final_answer("ok")
    """)),
    (("HC122",), steps("""
        > Open the file.
        print(claim_file(claim))
        > A break-in. I need the cover's dates and assessor.
        print(cover_terms("CV5846"))
        > The cover was in force.
        print(send_assessor("HC122", "Piet Jansen"))
        final_answer("ok")
    """)),
    (("HC123",), steps("""
        > Fetch both records.
        record = claim_file(claim)
        cover = cover_terms(record["cover"])
        print(record)
        print(cover)
        > An accident while covered. 2750 less 150 is over the ceiling.
        print(pay_out(claim=claim, sum_paid=2000))
        > Paid.
        final_answer("ok")
    """)),
    (("HC124",), steps("""
        > The dates come first.
        c = claim_file(claim)
        t = cover_terms(c["cover"])
        if t["last_day"] < c["loss_day"]:
            print(turn_down(claim, f"Your cover ended on {t['last_day']}, before the loss, so we cannot pay."))
        else:
            print(c["account"], t)
        > The cover had ended, and the claim is closed.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("HC125",),
    ("HC126",),
    ("HC127",),
    ("HC128",),
    ("HC129",),
    ("HC130",),
    ("HC131",),
    ("HC132",),
    ("HC133",),
    ("HC134",),
]
