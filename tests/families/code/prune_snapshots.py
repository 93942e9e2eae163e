"""All but the newest N rows, an exception by flag, and a sum as the answer."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.spelling import shift
from tests.families.world import World, ids, one, read, where, write

TASK = (
    "Keep the {keep} newest snapshots of volume {volume} and destroy the older ones, except "
    "any under a legal hold. Answer with the gigabytes freed."
)
VOLUMES = ["pg-data", "uploads", "wiki", "mirror", "scans", "telemetry", "homes"]


class Storage(World):
    def fill(self, rng):
        names = ids(rng, "snap-")
        self.snapshots = [
            {
                "snapshot": next(names),
                "volume": volume,
                "taken": shift("2025-01-01", day),
                "gb": rng.randint(3, 120),
                "legal_hold": rng.random() < 0.2,
            }
            for volume in VOLUMES
            for day in rng.sample(range(200), rng.randint(4, 7))
        ]

    @read
    def snapshots_of(self, volume: str) -> list[dict[str, Any]]:
        """A volume's snapshots, unsorted: snapshot, volume, taken, gb, legal_hold."""
        return where(self.snapshots, volume=volume)

    @write
    def destroy_snapshot(self, snapshot: str) -> dict[str, Any]:
        """Destroy a snapshot for good. This does not check holds."""
        self.snapshots.remove(one(self.snapshots, snapshot=snapshot))
        return {"destroyed": snapshot, "ok": True}


def solve(w, keep, volume):
    newest_first = sorted(w.snapshots_of(volume), key=lambda s: s["taken"], reverse=True)
    doomed = where(newest_first[keep:], legal_hold=False)
    for row in doomed:
        w.destroy_snapshot(row["snapshot"])
    return sum(row["gb"] for row in doomed)


RUNS = [
    ((2, "pg-data"), steps("""
        > Sort newest first and cut.
        snaps = sorted(snapshots_of(volume), key=lambda s: s["taken"], reverse=True)
        old = snaps[keep:]
        print(old)
        > None of those is on hold.
        for s in old:
            print(destroy_snapshot(s["snapshot"]))
        final_answer(sum(s["gb"] for s in old))
    """)),
    ((3, "uploads"), steps("""
        > List them by date.
        for s in sorted(snapshots_of("uploads"), key=lambda s: s["taken"]):
            print(s)
        > Of the two oldest, snap-5116 is held.
        print(destroy_snapshot("snap-7803"))
        final_answer(24)
    """)),
    ((1, "wiki"), steps("""
        > Keep the newest, and skip holds.
        freed = 0
        for rank, snap in enumerate(sorted(snapshots_of(volume), key=lambda x: x["taken"], reverse=True)):
            if rank < keep or snap["legal_hold"]:
                continue
            if destroy_snapshot(snap["snapshot"])["ok"]:
                freed += snap["gb"]
        print(freed, snapshots_of(volume))
        > The newest and the held one remain.
        final_answer(freed)
    """)),
    ((4, "mirror"), steps("""
        > Count them first.
        found = snapshots_of(volume)
        print(len(found), keep)
        > There are only four, so all stay.
        final_answer(0)
    """)),
    ((3, "scans"), steps("""
        > Oldest first, without the last few.
        rows = snapshots_of(volume=volume)
        rows.sort(key=lambda r: r["created"])
        > The date is under "taken".
        rows = snapshots_of(volume=volume)
        rows.sort(key=lambda r: r["taken"])
        victims = {r["snapshot"]: r["gb"] for r in rows[:-keep] if not r["legal_hold"]}
        print(victims)
        > Destroy those.
        for name in victims:
            destroy_snapshot(snapshot=name)
        final_answer(sum(victims.values()))
    """)),
]  # fmt: skip

UNSEEN = [
    (2, "telemetry"),
    (5, "telemetry"),
    (1, "homes"),
    (3, "homes"),
    (8, "wiki"),
    (4, "pg-data"),
    (1, "uploads"),
    (2, "mirror"),
    (1, "scans"),
    (3, "wiki"),
]
