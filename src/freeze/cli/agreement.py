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
        verdicts = [put_to(model, one) for one in each]
    if others := [one for one in verdicts if one.outcome != "agrees"]:
        console.table(
            ["recording", "decision", "the model", "recorded", "answered"],
            [
                (it.recording, it.decision, it.outcome, *map(_spelt, (it.recorded, it.answered)))
                for it in others
            ],
        )
        console.say()
    for decision in dict.fromkeys(one.decision for one in verdicts):
        tally = Counter(one.outcome for one in verdicts if one.decision == decision)
        counts = ", ".join(f"{outcome} on {number}" for outcome, number in sorted(tally.items()))
        console.say(f"{decision}, {console.counted(tally.total(), 'time')}: {counts}.")
    return {"ok": all(one.outcome != "differs" for one in verdicts), "verdicts": verdicts}


def _spelt(answer: dict[str, Any] | None) -> str:
    return "nothing usable" if answer is None else console.named_values(answer)
