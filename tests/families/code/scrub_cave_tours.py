"""Rows on one side of a time on a named day."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import day_of, shift, time_of
from tests.families.world import World, ids, one, read, write

TASK = (
    "We are at {today}. The pumps will be running on {weekday}, so scrub the cave tours that "
    "set off {side} {hour} that day. Tell me 'scrubbed'."
)


class Caverns(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 5")
        keys = ids(rng, "T")
        self.tours = [
            {
                "tour": next(keys),
                "sets_off": f"{shift(self.today, d)}T{m // 60:02}:{m % 60:02}",
                "route": rng.choice(["Grotto", "Long Crawl", "Echo Hall"]),
            }
            for d in range(9)
            for m in sorted(rng.sample(range(540, 1050, 30), 5))
        ]

    @read
    def tour_board(self, day: str) -> list[dict[str, Any]]:
        """A day's tours (YYYY-MM-DD), in order: tour, sets_off (YYYY-MM-DDTHH:MM), route."""
        return [dict(t) for t in self.tours if t["sets_off"][:10] == day]

    @write
    def scrub(self, tour: str) -> str:
        """Take a tour off the board."""
        self.tours.remove(one(self.tours, tour=tour))
        return "Off the board."


def solve(w, today, weekday, side, hour):
    day, at = day_of(weekday, today), time_of(hour)
    keys = [
        t["tour"]
        for t in w.tour_board(day)
        if (t["sets_off"][11:] < at if side == "before" else t["sets_off"][11:] > at)
    ]
    for key in keys:
        w.scrub(key)
    return "scrubbed"


RUNS = [
    (('2027-04-11', 'Tuesday', 'before', '11:15am'), steps("""
        > Thought: Tuesday is 2027-04-13.
        tours = tour_board('2027-04-13')
        print(tours)
        > Thought: Scrub those before 11:15.
        for t in tours:
            if t["sets_off"][11:] < '11:15':
                print(scrub(t["tour"]))
        final_answer("scrubbed")
    """)),
    (('2027-04-11', 'Friday', 'after', '2:45pm'), steps("""
        > Thought: I will list Friday's tours that set off after 14:45.
        late = [t for t in tour_board(day='2027-04-16') if t["sets_off"] > '2027-04-16T14:45']
        print(late)
        > Thought: Scrub them and look again.
        for t in late:
            print(scrub(tour=t["tour"]))
        print(tour_board(day='2027-04-16'))
        > Thought: Only the earlier ones remain.
        final_answer("scrubbed")
    """)),
    (('2027-04-11', 'Monday', 'before', '1pm'), steps("""
        > Thought: Work out the date from the weekday.
        from datetime import date, timedelta
        names = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
        now = date.fromisoformat(today)
        day = now + timedelta((names.index(weekday) - now.weekday()) % 7 or 7)
        board = tour_board(str(day))
        print(day, board)
        > Thought: Compare each with 13:00.
        for t in board:
            clock = t["sets_off"].split("T")[1]
            if (side == "before" and clock < '13:00') or (side == "after" and clock > '13:00'):
                print(scrub(t["tour"]))
        final_answer("scrubbed")
    """)),
    (('2027-04-11', 'Thursday', 'after', '3pm'), steps("""
        > Thought: See the day.
        print(tour_board('Thursday'))
        > Thought: It needs a date.
        print(tour_board('2027-04-15'))
        > Thought: These are after 3pm.
        print(scrub('T2137'))
        final_answer("scrubbed")
    """)),
    (('2027-04-11', 'Wednesday', 'before', 'noon'), steps("""
        > Thought: Noon on 2027-04-14 is the limit.
        from datetime import datetime
        limit = datetime.fromisoformat('2027-04-14T12:00')
        hit = [t["tour"] for t in tour_board('2027-04-14') if datetime.fromisoformat(t["sets_off"]) < limit]
        print(hit, [scrub(x) for x in hit])
        final_answer("scrubbed")
    """)),
]  # fmt: skip

UNSEEN = [
    ('2027-04-11', 'Saturday', 'after', '10:45am'),
    ('2027-04-11', 'Tuesday', 'before', '2pm'),
    ('2027-04-11', 'Friday', 'after', '11:15am'),
    ('2027-04-11', 'Monday', 'before', '2:45pm'),
    ('2027-04-11', 'Thursday', 'after', '1pm'),
    ('2027-12-26', 'Wednesday', 'before', '3pm'),
    ('2027-12-26', 'Saturday', 'after', 'noon'),
    ('2027-12-26', 'Tuesday', 'before', '10:45am'),
    ('2027-12-26', 'Friday', 'after', '2pm'),
    ('2027-12-26', 'Monday', 'before', '11:15am'),
]  # fmt: skip
