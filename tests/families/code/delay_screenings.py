"""A loop over rows after a time of day, each with time arithmetic."""

import re
from datetime import datetime, timedelta
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import day_of, minutes_of, shift, time_of
from tests.families.world import Refusal, World, ids, one, read, where, write

TASK = (
    "The date is {today}. The projector in screen {screen} needs work on {day}. Start each of "
    'that day\'s showings there from {time} onwards {delay} later. Reply "ok" at the end.'
)
FILMS = ["Paper Harbour", "Night Ferry", "The Long Thaw", "Kestrel", "Two Winters"]


class Cinema(World):
    def fill(self, rng):
        showings = ids(rng, "SH")
        self.showings = [
            {
                "showing": next(showings),
                "screen": screen,
                "day": shift(self.today, day),
                "curtain": f"{hour}:{rng.choice(['00', '15', '30', '45'])}",
                "film": rng.choice(FILMS),
            }
            for day in range(1, 9)
            for screen in (1, 2, 3)
            for hour in (11, 14, 17, 20)
        ]

    @read
    def programme(self, day: str, screen: int | None = None) -> list[dict[str, Any]] | str:
        """A day's showings (YYYY-MM-DD): showing, screen, day, curtain, film."""
        return where(self.showings, day=day, screen=screen) or "Nothing is showing."

    @write
    def retime(self, showing: str, curtain: str) -> str:
        """Change when a showing starts, as HH:MM."""
        if not re.fullmatch(r"\d\d:[0-5]\d", curtain):
            raise Refusal("Times look like 19:05.")
        one(self.showings, showing=showing)["curtain"] = curtain
        return "Programme updated."


def solve(w, today, screen, day, time, delay):
    for row in w.programme(day_of(day, today), screen):
        if row["curtain"] >= time_of(time):
            later = datetime.strptime(row["curtain"], "%H:%M") + timedelta(
                minutes=minutes_of(delay)
            )
            w.retime(row["showing"], f"{later:%H:%M}")
    return "ok"


RUNS = [
    (("2025-10-07", 1, "Friday", "2pm", "20 minutes"), steps("""
        > Friday is October 10.
        shows = programme("2025-10-10", screen)
        print(shows)
        > Move those from 14:00 on by 20 minutes.
        from datetime import datetime, timedelta
        for s in shows:
            if s["curtain"] >= "14:00":
                new = datetime.strptime(s["curtain"], "%H:%M") + timedelta(minutes=20)
                print(retime(s["showing"], new.strftime("%H:%M")))
        final_answer("ok")
    """)),
    (("2025-10-07", 2, "Thursday", "6pm", "1 hour"), steps("""
        > Thursday is the 9th.
        print(programme(day="2025-10-09", screen=2))
        > Only the 20:45 is after six.
        print(retime("SH9781", "21:45"))
        final_answer("ok")
    """)),
    (("2025-10-07", 3, "Sunday", "4:30pm", "45 minutes"), steps("""
        > Work out the date, then use minutes since midnight.
        from datetime import date, timedelta
        names = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
        start = date.fromisoformat(today)
        target = start + timedelta((names.index(day) - start.weekday()) % 7)
        def mins(hhmm):
            h, m = hhmm.split(":")
            return int(h) * 60 + int(m)
        late = [s for s in programme(str(target), screen) if mins(s["curtain"]) >= 16 * 60 + 30]
        print(target, late)
        > Add the delay.
        for s in late:
            total = mins(s["curtain"]) + int(delay.split()[0])
            print(retime(s["showing"], f"{total // 60:02d}:{total % 60:02d}"))
        print(programme(str(target), screen))
        > Both have moved.
        final_answer("ok")
    """)),
    (("2025-10-07", 2, "Saturday", "1pm", "half an hour"), steps("""
        > Try the day by name.
        print(programme(day, screen))
        > It needs a date.
        rows = [r for r in programme("2025-10-11") if r["screen"] == screen]
        print(rows)
        > All but the morning one move by 30 minutes.
        plan = {"SH3761": "14:45", "SH4065": "17:30", "SH9559": "21:15"}
        for showing, curtain in plan.items():
            print(retime(showing, curtain))
        final_answer("ok")
    """)),
    (("2025-10-07", 1, "Monday", "5pm", "50 minutes"), steps("""
        > Monday is October 13. Add 50 minutes to those from 17:00.
        evening = [s for s in programme("2025-10-13", screen=screen) if int(s["curtain"][:2]) >= 17]
        for s in evening:
            hour, minute = map(int, s["curtain"].split(":"))
            print(retime(s["showing"], f"{hour}:{minute + 50}"))
        > The minutes overflowed, and both were refused.
        for s in evening:
            hour, minute = map(int, s["curtain"].split(":"))
            carry, minute = divmod(minute + 50, 60)
            print(retime(s["showing"], f"{hour + carry}:{minute:02}"))
        > Accepted this time.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-10-07", 3, "Wednesday", "10am", "15 minutes"),
    ("2025-10-07", 1, "Saturday", "9pm", "30 minutes"),
    ("2025-10-07", 2, "Monday", "2:30pm", "1.5 hours"),
    ("2025-10-07", 3, "Friday", "noon", "25 minutes"),
    ("2025-10-07", 1, "Sunday", "5:15pm", "2 hours"),
    ("2025-12-30", 2, "Friday", "7pm", "40 minutes"),
    ("2025-12-30", 3, "Thursday", "11:30am", "10 minutes"),
    ("2026-04-29", 1, "Saturday", "3pm", "1 hour"),
    ("2026-04-29", 2, "Tuesday", "2:15pm", "35 minutes"),
]
