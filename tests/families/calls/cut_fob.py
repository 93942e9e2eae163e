"""A condition on one record, a relative date, and an argument given for some people only."""

from typing import Any

from tests.families.replies import calls
from tests.families.spelling import days_of, shift
from tests.families.world import World, ids, new_id, one, read, where, write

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
    "Today being {today}, make {tenant} a fob for the {door} lasting {span}. Should they be a"
    " night member, it needs the after-hours flag. Tell me the fob's serial."
)
DOORS = ["laser room", "wood shop", "bike shed", "roof terrace", "forge"]


class Makerspace(World):
    def fill(self, rng):
        rng.seed(f"{self.today} 1")
        keys = ids(rng, "MK")
        self.members = [
            {
                "member": next(keys),
                "called": p,
                "tier": rng.choice(["day", "night", "night", "weekend"]),
                "inducted": rng.random() < 0.7,
            }
            for p in FOLK
        ]
        self.readers = [
            {"reader": f"RD{n}", "door": d.title()}
            for d, n in zip(DOORS, rng.sample(range(10, 99), 5), strict=True)
        ]

    @read
    def member_lookup(self, called: str) -> list[dict[str, Any]]:
        """Members whose name has this text."""
        return [m for m in self.members if called.lower() in m["called"].lower()]

    @read
    def door_readers(self) -> list[dict[str, Any]]:
        """The reader on each door."""
        return self.readers

    @write
    def encode_fob(
        self, member: str, reader: str, until: str, after_hours: bool = False
    ) -> dict[str, Any]:
        """Encode a fob that works until a day (YYYY-MM-DD)."""
        one(self.members, member=member)
        one(self.readers, reader=reader)
        return {"serial": new_id("FOB", member, reader, until), "until": until}


SAID = {"smithy": "forge", "carpentry room": "wood shop"}


def solve(w, today, tenant, door, span):
    m, reader = w.member_lookup(tenant)[0], where(w.readers, door=SAID.get(door, door))[0]["reader"]
    return w.encode_fob(m["member"], reader, shift(today, days_of(span)), m["tier"] == "night")[
        "serial"
    ]


RUNS = [
    (('2026-06-22', 'Beatrix', 'laser room', '2 weeks'), calls("""
        member_lookup(called='Beatrix')
        door_readers()
        encode_fob(member='MK6945', reader='RD11', until='2026-07-06')
    """, answer='FOB77514')),
    (('2026-06-22', 'Cosmin Rusu', 'bike shed', '30 days'), calls("""
        member_lookup(called='Cosmin Rusu')
        encode_fob(member='MK5388', reader='bike shed', until='2026-07-22', after_hours=True)
        door_readers()
        encode_fob(member='MK5388', reader='RD60', until='2026-07-22', after_hours=True)
    """, answer='FOB76933')),
    (('2026-06-22', 'Dagny', 'forge', 'a week'), calls("""
        member_lookup(called='Dagny')
        door_readers()
        encode_fob(member='MK6002', reader='RD14', until='2026-06-29')
    """, answer='FOB68376')),
    (('2026-06-22', 'Evander Pike', 'wood shop', '10 days'), calls("""
        door_readers()
        member_lookup(called='Evander Pike')
        encode_fob(member='MK1611', reader='RD48', until='2026-07-02')
    """, answer='FOB28433')),
    (('2026-06-22', 'Fenella', 'roof terrace', '6 weeks'), calls("""
        member_lookup(called='Fenella')
        door_readers()
        encode_fob(member='MK4028', reader='RD94', until='2026-08-03', after_hours=True)
    """, answer='FOB11174')),
]  # fmt: skip

UNSEEN = [
    ("2026-06-22", "Hyun Baek", "laser room", "90 days"),
    ("2026-06-22", "Isaura", "bike shed", "three weeks"),
    ("2026-06-22", "Jethro Stamp", "forge", "2 weeks"),
    ("2026-06-22", "Beatrix", "wood shop", "30 days"),
    ("2026-06-22", "Cosmin Rusu", "roof terrace", "a week"),
    ("2026-12-21", "Dagny", "laser room", "10 days"),
    ("2026-12-21", "Evander Pike", "bike shed", "6 weeks"),
    ("2026-12-21", "Fenella", "forge", "90 days"),
    ("2026-12-21", "Hyun Baek", "wood shop", "three weeks"),
    ("2026-06-22", "Cosmin", "smithy", "2 weeks"),
    ("2026-12-21", "Hyun Baek", "carpentry room", "10 days"),
]
