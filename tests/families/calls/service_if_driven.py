"""A condition on a sum that is only ever taken in the head, with both outcomes."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, number_of, shift
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "The date is {today}. If van {van} has covered more than {limit} in total since {since}, "
    'put it in the garage tomorrow with the note "Over {limit}". Reply "ok" at the end.'
)
VANS = ["Badger", "Heron", "Otter", "Stoat", "Plover", "Marten", "Curlew"]


class Fleet(World):
    def fill(self, rng):
        plates = ids(rng, "KV")
        self.vans = [
            {"plate": next(plates), "nickname": van, "odometer": rng.randint(20000, 90000)}
            for van in VANS
        ]
        self.trips = [
            {"plate": van["plate"], "day": shift(self.today, -ago), "km": rng.randint(60, 480)}
            for van in self.vans
            for ago in sorted(rng.sample(range(1, 22), 7), reverse=True)
        ]

    @read
    def get_van(self, nickname: str) -> dict[str, Any] | str:
        """The van that goes by this name."""
        return next(iter(where(self.vans, nickname=nickname)), "No van by that name.")

    @read
    def trip_log(
        self, plate: str, first_day: str = "", last_day: str = ""
    ) -> list[dict[str, Any]] | str:
        """A van's trips, oldest first. Days are YYYY-MM-DD and inclusive."""
        return [
            t for t in where(self.trips, plate=plate) if first_day <= t["day"] <= (last_day or "9")
        ] or "No trips logged."

    @write
    def book_garage(self, plate: str, day: str, note: str) -> str:
        """Reserve a garage bay for a van."""
        one(self.vans, plate=plate)
        return "Bay reserved."


def solve(w, today, van, limit, since):
    plate = w.get_van(van)["plate"]
    if sum(
        t["km"] for t in where(w.trips, plate=plate) if t["day"] >= day_of(since, today)
    ) > number_of(limit):
        w.book_garage(plate, shift(today, 1), f"Over {limit}")
    return "ok"


RUNS = [
    (("2025-09-17", "Badger", "900 km", "1 September"), calls("""
        get_van(nickname='Badger')
        trip_log(plate='KV3830', first_day='2025-09-01', last_day='2025-09-17')
        book_garage(plate='KV3830', day='2025-09-18', note='Over 900 km')
    """)),
    (("2025-09-17", "Heron", "1,500 km", "5 September"), calls("""
        get_van(nickname='Heron')
        trip_log(plate='KV9998', first_day='2025-09-05')
    """)),
    (("2025-09-17", "otter", "1,000 km", "29 August"), calls("""
        trip_log(plate='otter', first_day='2025-08-29', last_day='2025-09-17')
        get_van(nickname='Otter')
        trip_log(plate='KV9454', first_day='2025-08-29', last_day='2025-09-17')
        book_garage(plate='KV9454', day='2025-09-18', note='Over 1,000 km')
    """)),
    (("2025-09-17", "Stoat", "800 km", "11 September"), calls("""
        get_van(nickname='Stoat')
        trip_log(plate='KV6985')
        book_garage(plate='KV6985', day='2025-09-18', note='Over 800 km')
    """)),
    (("2025-09-17", "Badger", "700 km", "12 September"), calls("""
        get_van(nickname='Badger')
        trip_log(plate='KV3830', first_day='2025-09-12', last_day='2025-09-17')
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-09-17", "Plover", "400 km", "7 September"),
    ("2025-09-17", "Marten", "1,200 km", "28 August"),
    ("2025-09-17", "Curlew", "2,500 km", "30 August"),
    ("2025-09-17", "heron", "600 km", "3 September"),
    ("2025-09-17", "Otter", "1,100 km", "9 September"),
    ("2025-09-17", "Stoat", "1,250 km", "27 August"),
    ("2026-01-06", "Plover", "750 km", "20 December"),
    ("2026-01-06", "Marten", "900 km", "2 January"),
    ("2026-03-31", "Curlew", "500 km", "18 March"),
    ("2026-03-31", "Badger", "1,800 km", "22 March"),
]
