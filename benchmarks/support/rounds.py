"""A task for `kills` whose reads and decisions overlap, and finish in any order."""

import json
import os
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from random import SystemRandom
from typing import Any

import freeze
from freeze.model import Message, Reply
from support.overlapping import compiled

TASK = "Charge each sound meter of {route} for its units. Answer with all their bills."
CODE = """\
from typing import Literal
meters = list_meters(route)
due = []
for meter in meters:
    found = reading(meter)
    kind = decide("Is the meter sound?", Literal["sound", "broken"], remark=found["remark"])
    if kind == "sound":
        due.append((meter, found["units"]))
for meter, units in due:
    charge(meter, units)
final_answer([bill(meter) for meter in meters])"""
_METERS = 8


class Utility:
    """The tools and the model. Charges are lines of a file, which outlives a killed process."""

    concurrency = 8  # as a model

    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger
        ledger.touch()
        self.tools = [
            freeze.tool(self.list_meters, "read"),
            *(freeze.tool(it, "read", concurrency=4) for it in (self.reading, self.bill)),
            freeze.tool(self.charge, reconcile=self._was_charged),
        ]

    def graph(self, out: Path) -> Path:
        cases: list[dict[str, object]] = [{"route": it} for it in ("north", "south", "east")]
        return compiled(TASK, CODE, self.tools, cases, out, self)

    def list_meters(self, route: str) -> list[str]:
        """The meters of a route."""
        return [f"{route}/{number}" for number in range(_METERS)]

    def reading(self, meter: str) -> dict[str, Any]:
        """A meter's units, and what its reader wrote."""
        _dawdle()
        state = "is shattered" if _units(meter) % 4 == 0 else "turns as it should"
        return {"units": _units(meter), "remark": f"The dial of {meter} {state}."}

    def charge(self, meter: str, units: int) -> str:
        """Add to a meter's bill."""
        ledger = os.open(self._ledger, os.O_WRONLY | os.O_APPEND)
        os.write(ledger, f"{meter}\t{units}\n".encode())
        os.close(ledger)
        return "Charged."

    def bill(self, meter: str) -> int:
        """All that a meter has been charged."""
        charges = self.charged(meter.partition("/")[0])
        _dawdle()
        return sum(units for it, units in charges if it == meter)

    def complete(self, messages: Sequence[Message], *, schema: Any = None) -> Reply:
        _dawdle()
        kind = "broken" if "shattered" in messages[-1]["content"] else "sound"
        return Reply(json.dumps(dict.fromkeys(schema["properties"], kind)))

    def charged(self, route: str) -> list[tuple[str, int]]:
        lines = (it.split("\t") for it in self._ledger.read_text().splitlines())
        return [(meter, int(units)) for meter, units in lines if meter.startswith(f"{route}/")]

    def due(self, route: str) -> list[tuple[str, int]]:
        return [(it, _units(it)) for it in self.list_meters(route) if _units(it) % 4]

    def answer(self, route: str) -> list[int]:
        return [dict(self.due(route)).get(it, 0) for it in self.list_meters(route)]

    def _was_charged(self, meter: str, units: int) -> str | None:
        return "Charged." if (meter, units) in self.charged(meter.partition("/")[0]) else None


def _units(meter: str) -> int:
    return zlib.crc32(meter.encode()) % 90 + 10


def _dawdle() -> None:
    time.sleep(SystemRandom().uniform(0, 0.006))
