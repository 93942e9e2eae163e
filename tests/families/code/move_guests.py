"""Two writes a row, a filter on two fields, and a message made from a template."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import day_of, shift
from tests.families.world import PEOPLE, World, ids, one, read, where, write

TASK = (
    "The date is {today}. Room {old_room} shuts for repairs on {closing}. Shift each "
    "confirmed stay in it that arrives on or after that day to room {new_room}, and text the "
    'guest "Your stay from <arrival date> is now in room {new_room}." Reply "ok" at the end.'
)


class Hotel(World):
    def fill(self, rng):
        stays = ids(rng, "S")
        self.stays = [
            {
                "stay_id": next(stays),
                "room": room,
                "guest": rng.choice(PEOPLE),
                "mobile": f"07700 900{rng.randint(100, 999)}",
                "arrives": shift(self.today, day),
                "state": rng.choice(["confirmed"] * 3 + ["withdrawn", "pencilled"]),
            }
            for room in range(201, 213)
            for day in rng.sample(range(1, 30), 5)
        ]

    @read
    def stays_in(self, room: int, state: str | None = None) -> list[dict[str, Any]] | str:
        """A room's stays: stay_id, room, guest, mobile, arrives, state (confirmed, pencilled or withdrawn)."""
        return where(self.stays, room=room, state=state) or "That room has no such stays."

    @write
    def change_room(self, stay_id: str, room: int) -> str:
        """Put a stay in another room."""
        one(self.stays, stay_id=stay_id)["room"] = room
        return f"Stay {stay_id} is now in room {room}."

    @write
    def text_guest(self, mobile: str, words: str) -> str:
        """Send a text to a mobile number."""
        one(self.stays, mobile=mobile)
        return "Text queued."


def solve(w, today, old_room, closing, new_room):
    for stay in where(w.stays, room=old_room, state="confirmed"):
        if stay["arrives"] >= day_of(closing, today):
            w.change_room(stay["stay_id"], new_room)
            w.text_guest(
                stay["mobile"], f"Your stay from {stay['arrives']} is now in room {new_room}."
            )
    return "ok"


RUNS = [
    (("2025-05-12", 201, "May 20", 305), steps("""
        > First, what is booked in the room.
        for s in stays_in(201):
            print(s)
        > Only S4043 is confirmed and arrives after May 20.
        print(change_room("S4043", 305))
        print(text_guest("07700 900942", "Your stay from 2025-05-21 is now in room 305."))
        final_answer("ok")
    """)),
    (("2025-05-12", 202, "May 25", 311), steps("""
        > I need the confirmed stays from the closing day on.
        stays = stays_in(old_room, state="confirmed")
        affected = [s for s in stays if s["arrives"] >= "2025-05-25"]
        print(affected)
        > Move each one and tell the guest.
        for s in affected:
            print(change_room(s["stay_id"], new_room))
            print(text_guest(s["mobile"], f"Your stay from {s['arrives']} is now in room {new_room}."))
        > A quick look at the new room.
        print(stays_in(new_room))
        > The stay has moved.
        final_answer("ok")
    """)),
    (("2025-05-12", 203, "May 16", 402), steps("""
        > Parse the closing day, then filter.
        from datetime import datetime
        shut = datetime.strptime(f"{closing} {today[:4]}", "%B %d %Y").date()
        rows = stays_in(old_room)
        todo = [r for r in rows if r["state"] == "confirmed" and r["arrives"] >= shut]
        > The arrival is a string, so I compare ISO text.
        from datetime import datetime
        shut = datetime.strptime(f"{closing} {today[:4]}", "%B %d %Y").date().isoformat()
        rows = stays_in(old_room)
        todo = [r for r in rows if r["state"] == "confirmed" and r["arrives"] >= shut]
        print(len(rows), len(todo))
        > All the moves first, then the texts.
        for r in todo:
            change_room(r["stay_id"], new_room)
        for r in todo:
            text_guest(r["mobile"], "Your stay from " + r["arrives"] + " is now in room " + str(new_room) + ".")
        final_answer("ok")
    """)),
    (("2025-05-12", 204, "June 1", 305), steps("""
        > List the confirmed stays by arrival.
        booked = sorted(stays_in(room=old_room, state="confirmed"), key=lambda b: b["arrives"])
        print([(b["stay_id"], b["arrives"]) for b in booked])
        > The last two arrive in June.
        for b in booked[-2:]:
            print(change_room(stay_id=b["stay_id"], room=305), text_guest(mobile=b["mobile"], words=f"Your stay from {b['arrives']} is now in room 305."))
        final_answer("ok")
    """)),
    (("2025-05-12", 205, "May 22", 318), steps("""
        > The tool gives a string when there is nothing, so I allow for that.
        def relocate(stay):
            reply = change_room(stay["stay_id"], new_room)
            assert "is now in room" in reply, reply
            return text_guest(stay["mobile"], "Your stay from {} is now in room {}.".format(stay["arrives"], new_room))

        found = stays_in(old_room, "confirmed")
        if isinstance(found, str):
            found = []
        for stay in found:
            if stay["arrives"] < "2025-05-22":
                continue
            print(relocate(stay))
        print("Still there:", stays_in(old_room, "confirmed"))
        > What is left arrives before the repairs.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("2025-05-12", 206, "May 13", 407),
    ("2025-05-12", 207, "May 28", 301),
    ("2025-05-12", 208, "June 12", 322),
    ("2025-05-12", 209, "May 19", 410),
    ("2025-05-12", 210, "May 24", 305),
    ("2025-05-12", 211, "May 15", 333),
    ("2025-12-18", 212, "January 2", 404),
    ("2025-12-18", 201, "December 24", 316),
    ("2026-07-03", 203, "July 10", 309),
    ("2026-07-03", 207, "July 21", 415),
]
