"""The first N rows by a field, where N is computed from another read."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import PEOPLE, Refusal, World, ids, one, read, where, write

TASK = (
    "Fill the free places in the {activity} class on {weekday} from its waiting list, longest "
    'wait first. Pass over anyone whose membership is paused. Reply "ok" at the end.'
)
ACTIVITIES = ["Spin", "Pilates", "Boxing", "Aqua", "Barre"]


class Gym(World):
    def fill(self, rng):
        codes, fobs = ids(rng, "CL"), ids(rng, "fob")
        fob = {name: next(fobs) for name in PEOPLE}
        paused = rng.sample(PEOPLE, 3)
        self.classes = [
            {
                "code": next(codes),
                "activity": activity,
                "weekday": weekday,
                "capacity": (size := rng.choice([10, 12, 16])),
                "taken": size - rng.choice([0, 1, 2, 2, 3]),
            }
            for activity in ACTIVITIES
            for weekday in ("Mon", "Wed", "Sat")
        ]
        self.waiting = {
            c["code"]: [
                {
                    "fob": fob[name],
                    "name": name,
                    "joined_list": f"2025-02-{day:02}",
                    "paused": name in paused,
                }
                for name, day in zip(
                    rng.sample(PEOPLE, rng.randint(2, 6)), rng.sample(range(1, 28), 6), strict=False
                )
            ]
            for c in self.classes
        }

    @read
    def timetable(self, activity: str) -> list[dict[str, Any]]:
        """An activity's classes: code, activity, weekday (Mon, Tue and so on), capacity, taken."""
        return where(self.classes, activity=activity)

    @read
    def waiting_list(self, code: str) -> list[dict[str, Any]]:
        """Who waits for a class, in no set order: fob, name, joined_list, paused."""
        return where(self.waiting[code])

    @write
    def admit(self, code: str, fob: str) -> str:
        """Give a waiting member a place."""
        group = one(self.classes, code=code)
        if group["taken"] == group["capacity"]:
            raise Refusal("The class is full.")
        self.waiting[code].remove(one(self.waiting[code], fob=fob))
        group["taken"] += 1
        return "Place given."


def solve(w, activity, weekday):
    group = one(w.timetable(activity), weekday=weekday[:3])
    queue = sorted(
        where(w.waiting_list(group["code"]), paused=False), key=lambda m: m["joined_list"]
    )
    for member in queue[: group["capacity"] - group["taken"]]:
        w.admit(group["code"], member["fob"])
    return "ok"


RUNS = [
    (("spin", "Monday"), steps("""
        > See how full the class is.
        print(timetable("Spin"))
        > Monday has 12 of 12, so there is no place to give.
        final_answer("ok")
    """)),
    (("pilates", "Wednesday"), steps("""
        > Find the class and its queue.
        cls = next(c for c in timetable(activity) if c["weekday"] == weekday)
        > Weekdays are abbreviated.
        cls = next(c for c in timetable(activity) if c["weekday"] == weekday[:3])
        free = cls["capacity"] - cls["taken"]
        queue = sorted((m for m in waiting_list(cls["code"]) if not m["paused"]), key=lambda m: m["joined_list"])
        print(free, queue)
        > Admit from the front.
        for m in queue[:free]:
            print(admit(cls["code"], m["fob"]))
        final_answer("ok")
    """)),
    (("boxing", "Saturday"), steps("""
        > Look at the timetable.
        print(timetable(activity))
        > Saturday has two places.
        waiting = waiting_list("CL5637")
        print(waiting)
        > Two wait and neither is paused, so both get in.
        for person in waiting:
            print(admit("CL5637", person["fob"]))
        final_answer("ok")
    """)),
    (("aqua", "Monday"), steps("""
        > Work down the list while there is room.
        session = [c for c in timetable(activity) if weekday.startswith(c["weekday"])][0]
        room = session["capacity"] - session["taken"]
        for member in sorted(waiting_list(session["code"]), key=lambda m: m["joined_list"]):
            if room == 0:
                break
            if member["paused"]:
                continue
            print(admit(session["code"], member["fob"]))
            room -= 1
        print(session)
        > It was full already.
        final_answer("ok")
    """)),
    (("barre", "Wednesday"), steps("""
        > Show the class and who waits, oldest first.
        by_day = {c["weekday"]: c for c in timetable(activity)}
        wed = by_day["Wed"]
        print(wed)
        for m in sorted(waiting_list(wed["code"]), key=lambda m: m["joined_list"]):
            print(m)
        > Two places. Hana is paused, so Piet and Wren.
        for fob in ["fob7404", "fob4670"]:
            print(admit(code=wed["code"], fob=fob))
        print(timetable(activity))
        > The class is full now.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("spin", "Wednesday"),
    ("spin", "Saturday"),
    ("pilates", "Monday"),
    ("pilates", "Saturday"),
    ("boxing", "Monday"),
    ("boxing", "Wednesday"),
    ("aqua", "Wednesday"),
    ("aqua", "Saturday"),
    ("barre", "Monday"),
    ("barre", "Saturday"),
]
