"""A pick of the greatest among filtered rows, then two writes, the second fed by the first."""

from typing import Any

from tests.families.replies import calls
from tests.families.world import Refusal, World, ids, new_id, one, read, where, write

TASK = (
    "Have pallet {pallet} taken to dock {dock} by the idle robot with the most charge in the "
    'hall where the pallet stands, and flag the job as {urgency}. Reply "ok" at the end.'
)
HALLS = ["East", "West", "Cold", "Bulk", "Mezzanine"]


class Warehouse(World):
    def fill(self, rng):
        serials, charges = ids(rng, "R"), iter(rng.sample(range(20, 100), 25))
        self.robots = [
            {
                "serial": next(serials),
                "hall": hall,
                "mode": mode,
                "charge": next(charges),
                "payload_kg": rng.choice([600, 800, 1200]),
            }
            for hall in HALLS
            for mode in rng.sample(["idle", "idle", "idle", "hauling", "docked"], 5)
        ]
        self.pallets = [
            {
                "pallet": f"PAL-{70 + n}",
                "hall": HALLS[n % (3 if n < 5 else 5)],
                "kg": rng.randint(90, 550),
            }
            for n in range(15)
        ]

    @read
    def locate_pallet(self, pallet: str) -> dict[str, Any] | str:
        """Where a pallet stands, and its weight."""
        return next(iter(where(self.pallets, pallet=pallet)), "Pallet not scanned in.")

    @read
    def robots_in(self, hall: str, mode: str | None = None) -> list[dict[str, Any]]:
        """A hall's robots. mode is idle, hauling or docked."""
        return where(self.robots, hall=hall, mode=mode)

    @write
    def start_haul(self, serial: str, pallet: str, dock: int) -> str:
        """Send an idle robot to carry a pallet."""
        robot = one(self.robots, serial=serial)
        if robot["mode"] != "idle":
            raise Refusal("Robot is unavailable.")
        robot["mode"] = "hauling"
        return (
            f"Job {new_id('J', serial, pallet)} started, arriving in {robot['charge'] % 7 + 2} min."
        )

    @write
    def flag_job(self, job: str, flag: str) -> str:
        """Flag a job as RUSH, STANDARD or DEFERRABLE."""
        if flag not in ("RUSH", "STANDARD", "DEFERRABLE"):
            raise Refusal("Unrecognised flag.")
        return "Flag set."


def solve(w, pallet, dock, urgency):
    idle = where(w.robots_in(w.locate_pallet(pallet)["hall"]), mode="idle")
    started = w.start_haul(max(idle, key=lambda r: r["charge"])["serial"], pallet, dock)
    w.flag_job(started.split()[1], urgency.upper())
    return "ok"


RUNS = [
    (("PAL-70", 3, "rush"), calls("""
        locate_pallet(pallet='PAL-70')
        robots_in(hall='East', mode='idle')
        start_haul(serial='R3070', pallet='PAL-70', dock=3)
        flag_job(job='J98941', flag='RUSH')
    """)),
    (("PAL-71", 1, "standard"), calls("""
        locate_pallet(pallet='PAL-71')
        robots_in(hall='West')
        start_haul(serial='R5847', pallet='PAL-71', dock=1)
        start_haul(serial='R6372', pallet='PAL-71', dock=1)
        flag_job(job='J63806', flag='STANDARD')
    """)),
    (("PAL-72", 7, "rush"), calls("""
        locate_pallet(pallet='PAL-72')
        robots_in(hall='Cold', mode='idle')
        start_haul(serial='R8286', pallet='PAL-72', dock=7)
        flag_job(job='J67732', flag='rush')
        flag_job(job='J67732', flag='RUSH')
    """)),
    (("PAL-73", 4, "standard"), calls("""
        locate_pallet(pallet='PAL-73')
        robots_in(hall='East')
        start_haul(serial='R3070', pallet='PAL-73', dock=4)
        flag_job(job='J40916', flag='STANDARD')
        robots_in(hall='East', mode='hauling')
    """)),
    (("PAL-74", 2, "rush"), calls("""
        locate_pallet(pallet='PAL-74')
        robots_in(hall='west', mode='idle')
        start_haul(serial='R6372', pallet='PAL-74', dock=2)
        flag_job(job='J47589', flag='RUSH')
    """)),
]  # fmt: skip

UNSEEN = [
    ("PAL-75", 5, "deferrable"),
    ("PAL-76", 9, "rush"),
    ("PAL-77", 3, "standard"),
    ("PAL-78", 12, "rush"),
    ("PAL-79", 6, "deferrable"),
    ("PAL-81", 8, "standard"),
    ("PAL-82", 1, "deferrable"),
    ("PAL-83", 10, "standard"),
    ("PAL-84", 2, "standard"),
]
