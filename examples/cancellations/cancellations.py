"""Talks a guest through cancelling a hotel booking. The guests and bookings are made up."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal

import freeze

with (Path(__file__).resolve().parent / "bookings.csv").open(encoding="utf-8") as file:
    BOOKINGS = {row["booking_id"]: row for row in csv.DictReader(file)}


@dataclass
class Booking:
    guest: str
    email: str
    rate: Literal["flexible", "saver"]
    days_to_arrival: int
    paid: Decimal


@freeze.tool(effect="read")
def get_booking(booking_id: str) -> Booking:
    """A booking, with the name and the email address of its guest."""
    row = BOOKINGS[booking_id]
    rate: Literal["flexible", "saver"] = "saver" if row["rate"] == "saver" else "flexible"
    days, paid = int(row["days_to_arrival"]), Decimal(row["paid"])
    return Booking(row["guest"], row["email"], rate, days, paid)


@freeze.tool(effect="write")
def cancel_booking(booking_id: str, refund: Decimal, idempotency_key: str) -> str:
    """Cancel a booking and pay its refund."""
    with closing(sqlite3.connect("cancelled.db")) as ledger, ledger:
        ledger.execute("CREATE TABLE IF NOT EXISTS cancelled (key, booking UNIQUE, refund)")
        row = (idempotency_key, booking_id, str(refund))
        ledger.execute("INSERT OR IGNORE INTO cancelled VALUES (?, ?, ?)", row)
        if not ledger.execute("SELECT 1 FROM cancelled WHERE key = ?", row[:1]).fetchone():
            raise freeze.Refused("It was cancelled meanwhile, in another conversation.")
    return "cancelled"


task = freeze.Task(
    "A guest wants to cancel booking {booking_id}. Ask for their email address, and answer "
    '"not verified" unless it is the booking\'s. A saver rate cannot be cancelled: answer '
    '"not allowed". With 7 days or more to arrival the refund is in full, and with fewer '
    'half. Tell them the refund, and cancel only if they say yes. Answer "cancelled" or "kept".',
    tools=[freeze.ask_user, get_booking, cancel_booking],
)
