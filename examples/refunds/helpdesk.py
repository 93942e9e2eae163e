"""The shop's tickets. Like most helpdesks, it knows no idempotency keys."""

import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
TICKETS: dict[str, dict[str, str]] = tomllib.loads((HERE / "tickets.toml").read_text("utf-8"))


@contextmanager
def _outbox() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(HERE / "helpdesk.db")) as outbox, outbox:
        outbox.execute("CREATE TABLE IF NOT EXISTS closings (ticket TEXT, outcome TEXT)")
        yield outbox


def close(ticket_id: str, outcome: str) -> None:
    """Each call sends the customer a mail."""
    with _outbox() as outbox:
        outbox.execute("INSERT INTO closings VALUES (?, ?)", [ticket_id, outcome])


def closings(ticket_id: str) -> list[str]:
    with _outbox() as outbox:
        rows = outbox.execute("SELECT outcome FROM closings WHERE ticket = ?", [ticket_id])
        return [outcome for (outcome,) in rows]
