"""`freeze test --crash-everywhere`: runs it, and shows how each recording fared."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from freeze.cli import console

Flag = Annotated[
    bool,
    Option(
        "--crash-everywhere",
        help="Also kill the recorded runs at every commit and write, and resume them.",
    ),
]
_FAULTS_SHOWN = 3


def run_crashes(folder: Path, task: str | None) -> dict[str, Any]:
    from freeze.testing.crashes import crash_everywhere

    kills, doubts, faults = 0, 0, list[dict[str, Any]]()
    console.note("Killing the recorded runs at every commit and write, and resuming them...")
    for verdict in crash_everywhere(folder, task):
        if verdict.same_route_as:
            console.say(f"{verdict.recording}  takes the route of {verdict.same_route_as}", "dim")
            continue
        tally = _tally(verdict.kills, verdict.in_doubt, len(verdict.faults))
        console.say(f"{verdict.recording}  {tally}")
        for fault in verdict.faults[:_FAULTS_SHOWN]:
            when = f"Killed {fault.boundary}" if fault.boundary else "With no kill"
            console.say(f"  {when}: {fault.what}", "red")
        kills, doubts = kills + verdict.kills, doubts + verdict.in_doubt
        faults += [{"recording": verdict.recording, **vars(each)} for each in verdict.faults]
    console.say(f"In all: {_tally(kills, doubts, len(faults))}.", "red" if faults else "green")
    if doubts:
        console.note(
            "A run in doubt waits for a person. To spare them that, give each write tool an "
            "idempotency_key parameter or reconcile=."
        )
    return {"kills": kills, "in_doubt": doubts, "faults": faults}


def _tally(kills: int, doubts: int, faults: int) -> str:
    in_doubt = f", {doubts} rightly left in doubt" if doubts else ""
    return f"{console.counted(kills, 'kill')}{in_doubt}, {console.counted(faults, 'fault')}"
