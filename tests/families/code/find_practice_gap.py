"""The first gap between bookings that is long enough."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import minutes_of
from tests.families.world import Refusal, World, read, where, write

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
    "Squeeze {skater} onto the {rink} ice for {length} on {day}, as early as you can. We open"
    " at 07:00 and shut at 21:00. Reply with the start time."
)
RINKS = ["Olympic", "Curling", "Studio"]


def clock(minutes):
    return f"{minutes // 60:02}:{minutes % 60:02}"


def minutes(text):
    return int(text[:2]) * 60 + int(text[3:])


class IceRink(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.sessions = []
        for rink in RINKS:
            for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday"):
                at = 420
                for _ in range(5):
                    start = at + rng.choice([0, 0, 15, 30, 45, 60])
                    at = start + rng.choice([45, 60, 75])
                    self.sessions.append(
                        {
                            "rink": rink,
                            "day": day,
                            "begins": clock(start),
                            "ends": clock(at),
                            "skater": rng.choice(FOLK),
                        }
                    )
        rng.shuffle(self.sessions)

    @read
    def ice_sheet(self, rink: str, day: str) -> list[dict[str, Any]]:
        """This week's sessions on a weekday: begins, ends (HH:MM), skater."""
        return where(self.sessions, rink=rink, day=day)

    @write
    def hold_ice(self, rink: str, day: str, begins: str, ends: str, skater: str) -> str:
        """Hold the ice between two times (HH:MM)."""
        if any(s["begins"] < ends and begins < s["ends"] for s in self.ice_sheet(rink, day)):
            raise Refusal("That clashes.")
        return "Ice held."


def solve(w, skater, rink, length, day):
    at, need = 420, minutes_of(length)
    for s in sorted(w.ice_sheet(rink, day), key=lambda s: s["begins"]):
        if minutes(s["begins"]) - at >= need:
            break
        at = minutes(s["ends"])
    w.hold_ice(rink, day, clock(at), clock(at + need), skater)
    return clock(at)


RUNS = [
    (('Beatrix Noll', 'Olympic', '45 minutes', 'Monday'), steps("""
        > Sweep the day in minutes.
        m = lambda t: int(t[:2]) * 60 + int(t[3:])
        h = lambda x: "%02d:%02d" % divmod(x, 60)
        t = 420
        for s in sorted(ice_sheet(rink, day), key=lambda s: s["begins"]):
            if m(s["begins"]) - t >= 45:
                break
            t = max(t, m(s["ends"]))
        print(hold_ice(rink, day, h(t), h(t + 45), skater))
        final_answer(h(t))
    """)),
    (('Cosmin Rusu', 'Curling', '30 minutes', 'Tuesday'), steps("""
        > Let me lay the day out in order.
        print(sorted((s["begins"], s["ends"]) for s in ice_sheet('Curling', 'Tuesday')))
        > I can see the first half hour that is free.
        print(hold_ice(rink='Curling', day='Tuesday', begins='13:15', ends='13:45', skater='Cosmin Rusu'))
        > They're on the ice!
        final_answer('13:15')
    """)),
    (('Dagny Lunde', 'Studio', '1 hour', 'Wednesday'), steps("""
        > A session can only start at opening or when another ends.
        from datetime import datetime, timedelta
        busy = ice_sheet(rink, day)
        options = []
        for begin in sorted(["07:00"] + [b["ends"] for b in busy]):
            end = (datetime.strptime(begin, "%H:%M") + timedelta(hours=1)).strftime("%H:%M")
            if end <= "21:00" and not any(b["begins"] < end and begin < b["ends"] for b in busy):
                options.append((begin, end))
        print(options)
        > The earliest.
        print(hold_ice(rink=rink, day=day, begins='13:15', ends='14:15', skater=skater))
        final_answer('13:15')
    """)),
    (('Evander Pike', 'Olympic', '40 minutes', 'Thursday'), steps("""
        > I'll test every five minutes, to be safe.
        need = int(length.split()[0])
        taken = [(s["begins"], s["ends"]) for s in ice_sheet(rink, day) or []]
        def fmt(x):
            return f"{x // 60:02d}:{x % 60:02d}"
        start = next((x for x in range(420, 1261 - need, 5) if all(fmt(x + need) <= a or fmt(x) >= b for a, b in taken)), None)
        assert start is not None
        print(fmt(start))
        > Hold it and check the reply.
        reply = hold_ice(rink, day, fmt(start), fmt(start + need), skater)
        assert reply == "Ice held.", reply
        final_answer(fmt(start))
    """)),
    (('Fenella Roux', 'Curling', '90 minutes', 'Friday'), steps("""
        > Perhaps opening time is free.
        print(hold_ice(rink, day, "07:00", "08:30", skater))
        > No. Read the sheet.
        for s in sorted(ice_sheet(rink, day), key=lambda s: s["begins"]):
            print(s["begins"], s["ends"])
        > No gap is 90 minutes long until after the last session.
        print(hold_ice('Curling', 'Friday', '13:45', '15:15', 'Fenella Roux'))
        >
        final_answer('13:45')
    """)),
]  # fmt: skip

UNSEEN = [
    ("Hyun Baek", "Studio", "20 minutes", "Monday"),
    ("Isaura Melo", "Olympic", "half an hour", "Tuesday"),
    ("Jethro Stamp", "Curling", "45 minutes", "Wednesday"),
    ("Beatrix Noll", "Studio", "30 minutes", "Thursday"),
    ("Cosmin Rusu", "Olympic", "1 hour", "Friday"),
    ("Dagny Lunde", "Curling", "40 minutes", "Monday"),
    ("Evander Pike", "Studio", "90 minutes", "Tuesday"),
    ("Fenella Roux", "Olympic", "20 minutes", "Wednesday"),
    ("Hyun Baek", "Curling", "half an hour", "Thursday"),
]
