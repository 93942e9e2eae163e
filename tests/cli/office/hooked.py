"""The same task, where a claim named like `b:SIGKILL` does something once it is paid."""

import os
import signal
import threading
import time
from datetime import date
from decimal import Decimal
from pathlib import Path

import claims

import freeze

TRIO = threading.Barrier(3, timeout=60)


def pay(claim: str, amount: Decimal, day: date, idempotency_key: str) -> str:
    """Pay a claim, once for each key."""
    _, *hooks = claim.split(":")
    with Path("paid.txt").open("a", encoding="utf-8") as paid:
        if idempotency_key in Path("paid.txt").read_text():
            return "Paid before."
        paid.write(f"{claim} {amount} {day} {idempotency_key}\n")
    for hook in hooks:
        if hook == "meet":
            TRIO.wait()
        elif hook == "nap":
            time.sleep(1)
        elif hook == "hang":
            time.sleep(60)
        elif hook == "edit":
            Path("today.csv").write_text("claim,amount\nother,9\n")
        else:
            os.kill(os.getpid(), signal.Signals[hook])
    return "Paid."


task = freeze.Task(claims.task.template, tools=[pay])
