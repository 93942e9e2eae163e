"""No write: every page is read, filtered, grouped and summed into a dict."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import PEOPLE, World, read, where

TASK = (
    "Work out what depot {depot} spent on fuel in {month}, from all of its pump receipts. A "
    "receipt costs litres times price_per_litre; voided ones do not count. Answer with a dict "
    "from each driver who has a counted receipt to their spend, to the nearest cent."
)
DEPOTS = ["Northgate", "Canalside", "Fenwick", "Harbour", "Moorend"]


class Pumps(World):
    def fill(self, rng):
        self.receipts = [
            {
                "depot": depot,
                "month": month,
                "driver": rng.choice(PEOPLE[n : n + 3]),
                "litres": rng.randint(15, 70),
                "price_per_litre": rng.randint(140, 190) / 100,
                "voided": rng.random() < 0.2,
            }
            for n, depot in enumerate(DEPOTS)
            for month in ("2025-01", "2025-02", "2025-03")
            for _ in range(rng.randint(2, 13))
        ]

    @read
    def pump_receipts(self, depot: str, month: str, cursor: str | None = None) -> dict[str, Any]:
        """Some receipts, under "receipts". While "more" is not None, pass it as the cursor for the rest."""
        rows, start = where(self.receipts, depot=depot, month=month), int((cursor or "c0")[1:])
        return {
            "receipts": rows[start : start + 4],
            "more": f"c{start + 4}" if rows[start + 4 :] else None,
        }


def solve(w, depot, month):
    spend = {}
    for r in where(w.receipts, depot=depot, month=month, voided=False):
        spend[r["driver"]] = spend.get(r["driver"], 0) + r["litres"] * r["price_per_litre"]
    return spend


RUNS = [
    (("Northgate", "2025-01"), steps("""
        > Follow the cursor and add up by driver.
        spend, cursor = {}, None
        while True:
            chunk = pump_receipts(depot, month, cursor)
            for r in chunk["receipts"]:
                if not r["voided"]:
                    spend[r["driver"]] = spend.get(r["driver"], 0) + r["litres"] * r["price_per_litre"]
            cursor = chunk["more"]
            if cursor is None:
                break
        final_answer({driver: round(total, 2) for driver, total in spend.items()})
    """)),
    (("Canalside", "2025-02"), steps("""
        > Look at the receipts.
        print(pump_receipts(depot, month))
        > There are no more, and only one counts: 61 litres at 1.51.
        final_answer({"Marisol Vega": 92.11})
    """)),
    (("Fenwick", "2025-03"), steps("""
        > Get the first batch.
        first = pump_receipts(depot, month)
        print(first)
        > There is more.
        second = pump_receipts(depot, month, cursor="c4")
        print(second)
        > That is all of them.
        from collections import defaultdict
        totals = defaultdict(float)
        for r in first["receipts"] + second["receipts"]:
            if r["voided"]:
                continue
            totals[r["driver"]] += r["litres"] * r["price_per_litre"]
        final_answer({k: round(v, 2) for k, v in totals.items()})
    """)),
    (("Harbour", "2025-01"), steps("""
        > Gather everything first.
        batch = pump_receipts(depot, month)
        receipts = list(batch["receipts"])
        while batch["more"]:
            batch = pump_receipts(depot, month, batch["more"])
            receipts += batch["receipts"]
        print(receipts)
        > One of Callum's is voided.
        final_answer({"Hana Dvorak": round(40 * 1.79, 2), "Callum Reid": round(44 * 1.58, 2)})
    """)),
    (("Moorend", "2025-02"), steps("""
        > A small helper can walk the cursor.
        def fetch(cursor=None):
            got = pump_receipts(depot=depot, month=month, cursor=cursor)
            return got["receipts"] + (fetch(got["more"]) if got["more"] else [])

        valid = [r for r in fetch() if not r["voided"]]
        report = {d: round(sum(r["litres"] * r["price_per_litre"] for r in valid if r["driver"] == d), 2) for d in sorted({r["driver"] for r in valid})}
        print(report)
        > Three drivers.
        final_answer(report)
    """)),
]  # fmt: skip

UNSEEN = [
    ("Northgate", "2025-02"),
    ("Northgate", "2025-03"),
    ("Canalside", "2025-01"),
    ("Canalside", "2025-03"),
    ("Fenwick", "2025-01"),
    ("Fenwick", "2025-02"),
    ("Harbour", "2025-02"),
    ("Harbour", "2025-03"),
    ("Moorend", "2025-01"),
    ("Moorend", "2025-03"),
    ("Moorend", "2025-04"),
]
