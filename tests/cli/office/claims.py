"""A small task whose payments go to paid.txt."""

import signal
from datetime import date
from decimal import Decimal
from pathlib import Path

import freeze


@freeze.tool(effect="write", approve=lambda amount: amount > 100)
def pay(claim: str, amount: Decimal, day: date) -> str:
    """Pay a claim."""
    print("chatter from a tool")
    with Path("paid.txt").open("a", encoding="utf-8") as paid:
        print(claim, amount, day, file=paid)
    if Path("signal.txt").exists():  # Ctrl-C or a kill, just after the payment
        signal.raise_signal(signal.Signals[Path("signal.txt").read_text()])
    return "Paid."


task = freeze.Task("Settle claim {claim} for {amount}, dated {day}.", tools=[pay])
