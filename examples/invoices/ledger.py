"""The bakery's SQLite ledger. Delete ledger.db to start again."""

import csv
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent


@contextmanager
def open_ledger() -> Iterator[sqlite3.Connection]:
    """One transaction on the ledger, which is made from ledger.sql on first use."""
    with closing(sqlite3.connect(HERE / "ledger.db")) as ledger, ledger:
        ledger.row_factory = sqlite3.Row
        ledger.execute("PRAGMA foreign_keys = ON")
        if not ledger.execute("SELECT 1 FROM sqlite_master").fetchone():
            script = (HERE / "ledger.sql").read_text(encoding="utf-8")
            ledger.executescript(f"BEGIN; {script} COMMIT;")
        yield ledger


def audit() -> list[str]:
    """Each way in which the ledger differs from expected.csv."""
    with (HERE / "expected.csv").open(encoding="utf-8", newline="") as file:
        _header, *rows = csv.reader(file)
    with open_ledger() as ledger:
        entries = ledger.execute(
            "SELECT invoice, delivery, payables.amount, ifnull(variances.amount, ''),"
            " ifnull(treatment, '') FROM payables LEFT JOIN variances USING (invoice)"
        ).fetchall()
    expected, found = ({",".join(row) for row in table} for table in (rows, entries))
    return [
        *(f"missing: {row}" for row in sorted(expected - found)),
        *(f"unexpected: {row}" for row in sorted(found - expected)),
    ]
