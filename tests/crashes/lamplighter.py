"""The task of the sample graph, and broken journals. No real tool may be called."""

import os
import uuid
from pathlib import Path

import freeze
from freeze.journal import gate
from freeze.journal.history import History


def called(*_):
    Path("live-call").touch()


def dark_lamps() -> list[str]:
    called()


def light(lamp: str, *, idempotency_key: str) -> str:
    called()


def ring_bell(times: int = 1) -> str:
    called()


def task_with(**bell):
    tools = [freeze.tool(dark_lamps, effect="read"), light, freeze.tool(ring_bell, **bell)]
    return freeze.Task("Light the lamps, {in_order}.", tools=tools)


task = task_with(approve=True)
reconciled = task_with(reconcile=lambda: called())
reworded = freeze.Task("Put the lamps out.")

match os.environ.get("BROKEN"):
    case "keys":
        gate._key = lambda entry: uuid.uuid4().hex
    case "intents":
        record = History.record
        History.record = lambda self, entry, commit: record(
            self, entry, commit=commit and entry.state != "started"
        )
