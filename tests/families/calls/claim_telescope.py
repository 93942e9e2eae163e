"""One new record from a name, a day, a time and a length."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import calls
from tests.families.spelling import day_of, minutes_of, time_of
from tests.families.world import Refusal, World, ids, new_id, one, read, write

CAST = [
    "Anselm Quayle",
    "Briony Tasker",
    "Corentin Faye",
    "Delphine Ashby",
    "Eamon Strudwick",
    "Freya Maddox",
    "Gaspar Ruiz",
    "Honor Blyth",
]
TASK = (
    "The date is {today}. Give {observer} the big reflector on {night} from {start} for "
    "{length}, pointing at {target}. Close with 'ok'."
)


class Observatory(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        self.badges = [
            {"observer": p, "badge": b} for p, b in zip(CAST, ids(rng, "OBS-"), strict=False)
        ]

    @read
    def observer_badge(self, observer: str) -> list[dict[str, Any]]:
        """Observers whose name has this text, with their badges."""
        return [dict(b) for b in self.badges if observer.lower() in b["observer"].lower()]

    @write
    def claim_dome(
        self, badge: str, opens_at: str, minutes: int, target: str, instrument: str
    ) -> str:
        """Claim time. opens_at is YYYY-MM-DD HH:MM; instrument is reflector, refractor or dish."""
        one(self.badges, badge=badge)
        if instrument not in ("reflector", "refractor", "dish"):
            raise Refusal("No instrument goes by that name.")
        return new_id("N", badge, opens_at)


def solve(w, today, observer, night, start, length, target):
    badge = w.observer_badge(observer)[0]["badge"]
    at = f"{day_of(night, today)} {time_of(start)}"
    w.claim_dome(badge, at, minutes_of(length), target, "reflector")
    return "ok"


RUNS = [
    (('2027-02-09', 'Anselm', 'February 12', '9pm', '2 hours', 'Saturn'), calls("""
        observer_badge(observer='Anselm')
        claim_dome(badge='OBS-8228', opens_at='2027-02-12 21:00', minutes=120, target='Saturn', instrument='big reflector')
        claim_dome(badge='OBS-8228', opens_at='2027-02-12 21:00', minutes=120, target='Saturn', instrument='reflector')
    """, answer='ok')),
    (('2027-02-09', 'Briony', 'February 20', '8pm', '45 minutes', 'M31'), calls("""
        observer_badge(observer='briony')
        claim_dome(badge='OBS-1058', opens_at='2027-02-20 20:00', minutes=45, target='M31', instrument='reflector')
    """, answer='ok')),
    (('2027-02-09', 'Corentin', 'March 3', '7:45pm', '1.5 hours', 'the Crab Nebula'), calls("""
        claim_dome(badge='Corentin', opens_at='2027-03-03 19:45', minutes=90, target='the Crab Nebula', instrument='reflector')
        observer_badge(observer='Corentin')
        claim_dome(badge='OBS-2580', opens_at='2027-03-03 19:45', minutes=90, target='the Crab Nebula', instrument='reflector')
    """, answer='ok')),
    (('2027-02-09', 'Delphine', 'February 17', '10:30pm', '30 minutes', 'Albireo'), calls("""
        observer_badge(observer='delphine')
        claim_dome(badge='OBS-9668', opens_at='2027-02-17 22:30', minutes=30, target='Albireo', instrument='reflector')
    """, answer='ok')),
    (('2027-02-09', 'Eamon', 'February 12', '11:15pm', '1 hour', 'Io'), calls("""
        observer_badge(observer='Eamon')
        claim_dome(badge='OBS-5236', opens_at='2027-02-12 23:15', minutes=60, target='Io', instrument='reflector')
    """, answer='ok')),
]  # fmt: skip

UNSEEN = [
    ('2027-02-09', 'Freya', 'February 20', '9pm', '3 hours', 'M13'),
    ('2027-02-09', 'Gaspar', 'March 3', '8pm', '2 hours', 'Mizar'),
    ('2027-02-09', 'Honor', 'February 17', '7:45pm', '45 minutes', 'Saturn'),
    ('2027-02-09', 'Anselm', 'February 12', '10:30pm', '1.5 hours', 'M31'),
    ('2027-12-27', 'Briony', 'January 9', '11:15pm', '30 minutes', 'the Crab Nebula'),
    ('2027-12-27', 'Corentin', 'January 10', '9pm', '1 hour', 'Albireo'),
    ('2027-12-27', 'Delphine', 'January 11', '8pm', '3 hours', 'Io'),
    ('2027-12-27', 'Eamon', 'January 12', '7:45pm', '2 hours', 'M13'),
    ('2027-12-27', 'Freya', 'January 13', '10:30pm', '45 minutes', 'Mizar'),
    ('2027-12-27', 'Gaspar', 'January 14', '11:15pm', '1.5 hours', 'Saturn'),
]  # fmt: skip
