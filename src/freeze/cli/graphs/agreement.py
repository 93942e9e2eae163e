"""`freeze test --model`: how often a model decides as the recorded runs did."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from freeze.cli import console

ModelName = Annotated[
    str | None,
    Option("--model", metavar="NAME", help="Instead, put the recorded decisions to this model."),
]


def run_agreement(folder: Path, name: str) -> dict[str, Any]:
    from freeze.model.naming import named_model
    from freeze.runtime import Manifest
    from freeze.testing.agreement import put_to, recorded_decisions

    Manifest.read(folder)
    if not (recorded := recorded_decisions(folder)):
        console.say(f"No recording in {folder} reaches a decision, so there is nothing to ask.")
        return {"ok": True, "verdicts": []}
    model = named_model(name)
    with console.tracked(recorded, "Asking") as each:
        verdicts = [put_to(model, one, recorded) for one in each]
    for one in (one for one in verdicts if one.outcome != "agrees"):
        console.say(f"{one.recording}, {one.decision}: {one.outcome}")
        console.say(f"  recorded: {console.named_values(one.recorded)}")
        console.say(f"  answered: {one.fault or console.named_values(one.answered or {})}\n")
    for decision in dict.fromkeys(one.decision for one in verdicts):
        tally = Counter(one.outcome for one in verdicts if one.decision == decision)
        counts = ", ".join(f"{outcome} on {number}" for outcome, number in sorted(tally.items()))
        console.say(f"{decision}, {console.counted(tally.total(), 'time')}: {counts}.")
    return {"ok": all(one.outcome != "differs" for one in verdicts), "verdicts": verdicts}
