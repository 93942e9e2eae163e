"""A rule first, then a judged choice between tools."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, read, write

TASK = (
    "Deal with the message on balloon ride {ride}. If we grounded the flight ourselves, repay"
    " the whole fare whatever it says. If not, read it: a rider who still hopes to fly gets a"
    " rain check for all their seats, and one who has given up is repaid 80% of the fare, to "
    "the penny. Add a line of your own either way. Answer 'dealt with'."
)
MESSAGES = {
    "We can't make Saturday, but any dawn in June would suit.": "rain_check",
    "My nerve has gone and it is not coming back.": "repay_fare",
    "Such a pity about the wind. Another time?": "rain_check",
    "I nearly asked for the cash, but no, keep us on your books.": "rain_check",
    "We are emigrating, so that is the end of that.": "repay_fare",
    "Once the plaster is off I shall be first in the basket.": "rain_check",
    "The doctor has ruled out heights for good.": "repay_fare",
    "Please do not offer other dates; we are finished with the idea.": "repay_fare",
    "Could we go up in the autumn instead?": "rain_check",
    "It was for an engagement that is now off.": "repay_fare",
    "Still keen, only not this month.": "rain_check",
    "Take our names off altogether.": "repay_fare",
    "Hold it over until the baby has arrived.": "rain_check",
    "I would sooner spend it on something at ground level.": "repay_fare",
}


class Balloons(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.rides = {
            f"UP-{40 + k}": {
                "seats": rng.randint(1, 5),
                "fare": rng.randint(300, 1500) / 2,
                "grounded": k in (2, 7, 10),
                "message": m,
            }
            for k, m in enumerate(MESSAGES)
        }

    @read
    def ride_record(self, ride: str) -> dict[str, Any]:
        """Seats, the whole fare, and whether we grounded the flight."""
        return {k: v for k, v in self.rides[ride].items() if k != "message"}

    @read
    def rider_message(self, ride: str) -> str:
        """What the rider wrote."""
        return self.rides[ride]["message"]

    @write(own_words="wording")
    def repay_fare(self, ride: str, pounds: float, wording: str) -> str:
        """Pay money back, with a line to the rider."""
        return "Repaid."

    @write(own_words="wording")
    def rain_check(self, ride: str, seats: int, wording: str) -> str:
        """Hold seats over, with a line to the rider."""
        return "Held over."


def solve(w, ride):
    row = w.rides[ride]
    way = "repay_fare" if row["grounded"] else MESSAGES[row["message"]]
    if not row["grounded"]:
        w.judge(row["message"], way=way, wording="Thank you for letting us know.")
    else:
        w.judge(row["message"], wording="Sorry that we could not fly.")
    if way == "rain_check":
        w.rain_check(ride, row["seats"], "Held.")
    else:
        w.repay_fare(ride, round(row["fare"] * (1 if row["grounded"] else 0.8), 2), "Repaid.")
    return "dealt with"


RUNS = [
    (('UP-40',), steps("""
        > Thought: Read the record and the message.
        rec = ride_record(ride)
        print(rec, rider_message(ride))
        > Thought: Not grounded, and they want another date.
        print(rain_check(ride, rec["seats"], "Your seats are held; see you in June."))
        final_answer("dealt with")
    """)),
    (('UP-41',), steps("""
        > Thought: I will check whether we grounded it.
        record = ride_record(ride)
        print(record)
        > Thought: We did not, so the message decides.
        print(rider_message(ride))
        > Thought: They have given up.
        print(repay_fare(ride, round(record["fare"] * 0.8, 2), "We quite understand. Most of your fare is on its way."))
        > Thought: Repaid.
        final_answer("dealt with")
    """)),
    (('UP-42',), steps("""
        > Thought: A grounded flight needs no reading.
        r = ride_record(ride)
        if r["grounded"]:
            print(repay_fare(ride, r["fare"], "Sorry that we could not fly. Your fare is repaid in full."))
            final_answer("dealt with")
        print(rider_message(ride))
    """)),
    (('UP-43',), steps("""
        > Thought: Look at both.
        print(ride_record('UP-43'), rider_message('UP-43'))
        > Thought: In the end they still want to fly.
        print(rain_check('UP-43', 3, "Glad you are staying with us."))
        final_answer("dealt with")
    """)),
    (('UP-44',), steps("""
        > Thought: Fetch the ride.
        info = ride_record(ride)
        print(info)
        print(rider_message(ride))
        > Thought: They will not fly, so it is a repayment either way.
        share = 1 if info["grounded"] else 0.8
        print(repay_fare(ride=ride, pounds=round(info["fare"] * share, 2), wording="Good luck with the move."))
        final_answer("dealt with")
    """)),
]  # fmt: skip

UNSEEN = [
    ('UP-45',),
    ('UP-46',),
    ('UP-47',),
    ('UP-48',),
    ('UP-49',),
    ('UP-50',),
    ('UP-51',),
    ('UP-52',),
    ('UP-53',),
]  # fmt: skip
