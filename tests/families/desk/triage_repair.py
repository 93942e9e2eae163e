"""A judgement of free text beside a value from a small table and a date that follows by rule."""

from typing import Any, Literal

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import World, ids, new_id, one, read, write

TASK = (
    "Raise one work order for repair request {request}. Pick the trade from what the tenant "
    "wrote: plumber for water and drains, electrician for power and lighting, joiner for "
    "doors, windows and woodwork. It is due 2 days after it was reported for a sheltered "
    "flat, 5 days for a family flat and 10 days for a studio. Answer with the work order "
    "number."
)
REPORTS = {
    "The kitchen sink takes an hour to empty.": "plumber",
    "Half the sockets went dead when I put the kettle on.": "electrician",
    "The bathroom door has swollen and will not shut.": "joiner",
    "There is a steady drip from the tank, right beside the light switch.": "plumber",
    "A stair tread has split down the middle.": "joiner",
    "The lamp over the basin flickers, even with a new bulb.": "electrician",
    "The toilet keeps refilling all night.": "plumber",
    "The sash will not stay up, so the rain is no worry but the heat is.": "joiner",
    "The trip switch goes whenever the oven is on.": "electrician",
    "Nothing comes out of the hot tap.": "plumber",
    "The cupboard under the fuse box has come off its hinges.": "joiner",
    "There is a scorch mark round the plug by the window.": "electrician",
    "The shower tray fills up to my ankles.": "plumber",
    "Two floorboards rock when you step on them.": "joiner",
}
DAYS = {"sheltered": 2, "family": 5, "studio": 10}


class Estate(World):
    def fill(self, rng):
        flats = ids(rng, "FL")
        self.flats = [
            {"flat": next(flats), "floor": rng.randint(0, 9), "type": list(DAYS)[n % 3]}
            for n in rng.sample(range(14), 14)
        ]
        self.requests = {
            f"RQ{310 + n}": {
                "flat": flat["flat"],
                "reported": shift("2025-10-20", rng.randint(0, 14)),
                "wording": wording,
            }
            for n, (wording, flat) in enumerate(zip(REPORTS, self.flats, strict=True))
        }

    @read
    def open_request(self, request: str) -> dict[str, str]:
        """A repair request: flat, reported (a date), wording."""
        return self.requests[request]

    @read
    def flat_details(self, flat: str) -> dict[str, Any]:
        """A flat's floor and type."""
        return one(self.flats, flat=flat)

    @write
    def raise_work_order(
        self, flat: str, trade: Literal["plumber", "electrician", "joiner"], due: str
    ) -> str:
        """Send a tradesperson by a date (YYYY-MM-DD). Gives the work order number."""
        return new_id("WO", flat, trade, due)


def solve(w, request):
    report = w.open_request(request)
    w.judge(report["wording"], trade=(trade := REPORTS[report["wording"]]))
    days = DAYS[w.flat_details(report["flat"])["type"]]
    return w.raise_work_order(report["flat"], trade, shift(report["reported"], days))


RUNS = [
    (("RQ310",), steps("""
        > Read the request and the flat.
        req = open_request(request)
        flat = flat_details(req["flat"])
        print(req, flat)
        > A slow drain is plumbing. A studio gets 10 days from October 23.
        final_answer(raise_work_order(req["flat"], "plumber", "2025-11-02"))
    """)),
    (("RQ311",), steps("""
        > I need the wording and the type of flat.
        req = open_request(request)
        kind = flat_details(req["flat"])["type"]
        print(req["wording"], kind)
        > Dead sockets need an electrician.
        from datetime import date, timedelta
        days = {"sheltered": 2, "family": 5, "studio": 10}[kind]
        due = date.fromisoformat(req["reported"]) + timedelta(days=days)
        number = raise_work_order(req["flat"], "electrician", due.isoformat())
        final_answer(number)
    """)),
    (("RQ312",), steps("""
        > Start with the request.
        print(open_request("RQ312"))
        > A door is for the joiner. Now the flat.
        print(flat_details("FL9865"))
        > Sheltered, so two days after the 24th.
        print(raise_work_order(flat="FL9865", trade="joiner", due="2025-10-26"))
        > That is the number.
        final_answer("WO86077")
    """)),
    (("RQ313",), steps("""
        > Fetch both records.
        r = open_request(request)
        info = flat_details(r["flat"])
        print(r)
        print(info)
        > The switch is only mentioned; the fault is a leak.
        import datetime
        due = datetime.date.fromisoformat(r["reported"]) + datetime.timedelta(days=10)
        order = raise_work_order(info["flat"], "plumber", str(due))
        print(order)
        > Raised.
        final_answer(order)
    """)),
    (("RQ314",), steps("""
        > See what was reported.
        report = open_request(request)
        print(report["wording"], report["reported"], flat_details(report["flat"]))
        > Woodwork, in a family flat: five days on is November 1.
        wo = raise_work_order(report["flat"], trade="joiner", due="2025-11-01")
        final_answer(wo)
    """)),
]  # fmt: skip

UNSEEN = [
    ("RQ315",),
    ("RQ316",),
    ("RQ317",),
    ("RQ318",),
    ("RQ319",),
    ("RQ320",),
    ("RQ321",),
    ("RQ322",),
    ("RQ323",),
]
