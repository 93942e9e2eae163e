"""The first row that passes two filters, a read fed by a read, and three different writes."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import time_of
from tests.families.world import PEOPLE, Refusal, World, ids, new_id, one, read, where, write

TASK = (
    "The party on ferry booking {booking} cannot get to the port before {time}. Put them on "
    "the earliest sailing from then on, same day and route, that has room for them all; "
    'release the old booking; and message them the new booking code alone. Reply "ok" at the '
    "end."
)
ROUTES = ["Skerry-Holm", "Holm-Skerry", "Ness-Voe"]


class Ferries(World):
    def fill(self, rng):
        sailings = ids(rng, "SL")
        days = ["2025-07-04", "2025-07-05", "2025-07-09"]
        self.sailings = [
            {
                "sailing": next(sailings),
                "route": route,
                "day": day,
                "departs": f"{hour:02}:{rng.choice(['10', '25', '40'])}",
                "free": rng.choice([0, 1, 2, 3, 9, 14]) if hour < 20 else 30,
            }
            for route in ROUTES
            for day in days
            for hour in range(10, 21, 2)
        ]
        self.bookings = [
            {
                "code": f"FB{200 + n}",
                "lead": PEOPLE[n % 12],
                "phone": f"07700 900{rng.randint(100, 999)}",
                "party": rng.randint(1, 5),
                "route": rng.choice(ROUTES),
                "day": rng.choice(days),
                "departs": "07:30",
            }
            for n in range(15)
        ]

    @read
    def show_booking(self, code: str) -> dict[str, Any] | str:
        """A booking by its code."""
        return next(iter(where(self.bookings, code=code)), "No booking has that code.")

    @read
    def departures(
        self, route: str, day: str, not_before: str = "00:00"
    ) -> list[dict[str, Any]] | str:
        """The next five sailings in time order, each with its free seats. not_before is HH:MM."""
        return [
            s for s in where(self.sailings, route=route, day=day) if s["departs"] >= not_before
        ][:5] or "No sailings."

    @write
    def reserve_seats(self, sailing: str, lead: str, party: int) -> dict[str, str]:
        """Book a party on a sailing, under its lead passenger's name."""
        row = one(self.sailings, sailing=sailing)
        if row["free"] < party:
            raise Refusal("Too few seats.")
        return {"code": new_id("FB", sailing, lead), "departs": row["departs"]}

    @write
    def release_booking(self, code: str) -> str:
        """Give up a booking's seats."""
        self.bookings.remove(one(self.bookings, code=code))
        return "Seats released."

    @write
    def message_phone(self, phone: str, content: str) -> str:
        """Send a short message."""
        return "Delivered."


def solve(w, booking, time):
    old = w.show_booking(booking)
    sailings = where(w.sailings, route=old["route"], day=old["day"])
    first = next(s for s in sailings if s["departs"] >= time_of(time) and s["free"] >= old["party"])
    new = w.reserve_seats(first["sailing"], old["lead"], old["party"])
    w.release_booking(booking)
    w.message_phone(old["phone"], new["code"])
    return "ok"


RUNS = [
    (("FB200", "11am"), calls("""
        show_booking(code='FB200')
        departures(route='Skerry-Holm', day='2025-07-09', not_before='11:00')
        reserve_seats(sailing='SL1309', lead='Wren Oakes', party=2)
        release_booking(code='FB200')
        message_phone(phone='07700 900794', content='FB95597')
    """)),
    (("FB201", "1:30pm"), calls("""
        show_booking(code='FB201')
        departures(route='Ness-Voe', day='2025-07-09', not_before='13:30')
        reserve_seats(sailing='SL4079', lead='Tobias Lindqvist', party=4)
        release_booking(code='FB201')
        message_phone(phone='07700 900789', content='FB77711')
        show_booking(code='FB201')
    """)),
    (("FB202", "9:45am"), calls("""
        show_booking(code='FB202')
        departures(route='Skerry-Holm', day='2025-07-05', not_before='09:45')
        reserve_seats(sailing='SL7155', lead='Marisol Vega', party=5)
        release_booking(code='FB202')
        message_phone(phone='07700 900163', content='FB31996')
    """)),
    (("FB203", "3pm"), calls("""
        show_booking(code='FB203')
        departures(route='Holm-Skerry', day='2025-07-09', not_before='15:00')
        reserve_seats(sailing='SL9389', lead='Idris Bello', party=3)
        reserve_seats(sailing='SL8013', lead='Idris Bello', party=3)
        release_booking(code='FB203')
        message_phone(phone='07700 900276', content='FB78252')
    """)),
    (("FB204", "noon"), calls("""
        show_booking(code='FB204')
        departures(route='Ness-Voe', day='2025-07-09')
        reserve_seats(sailing='SL4079', lead='Hana Dvorak', party=3)
        message_phone(phone='07700 900999', content='FB88503')
        release_booking(code='FB204')
    """)),
]  # fmt: skip

UNSEEN = [
    ("FB205", "2:20pm"),
    ("FB206", "10:30am"),
    ("FB207", "5pm"),
    ("FB208", "9am"),
    ("FB209", "12:30pm"),
    ("FB210", "7:15pm"),
    ("FB211", "11:45am"),
    ("FB212", "4pm"),
    ("FB213", "1pm"),
    ("FB214", "8:30am"),
]
