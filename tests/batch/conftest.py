import json
import shutil
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

import freeze

CLAIMS = Path(__file__).parents[1] / "cli/office/graphs/claims"
AS_TEXT = """
def settle(state, tools):
    tools.pay(claim=state.claim, amount=state.amount, day=state.day)
    return {"output": 0}
"""


@pytest.fixture
def paid():
    return []


@pytest.fixture
def load(tmp_path, monkeypatch, paid):
    """A graph that pays claims. `as_text`, it is as one that was explored with text alone."""
    monkeypatch.chdir(tmp_path)

    @freeze.tool(effect="write", approve=lambda amount: amount > 5000)
    def pay(claim: str, amount: Decimal, day: date) -> str:
        """Pay a claim."""
        paid.append((claim, amount, day))
        return "Paid."

    def load(as_text=False, **settings):
        folder = shutil.copytree(CLAIMS, tmp_path / "claims", dirs_exist_ok=True)
        if as_text:
            state = (folder / "state.py").read_text()
            state = state.replace("amount: Decimal", "amount: str").replace(": date", ": str")
            (folder / "state.py").write_text(state)
            (folder / "nodes.py").write_text(AS_TEXT)
            (folder / "recordings").mkdir(exist_ok=True)
            inputs = {"claim": "z", "amount": "3.20", "day": "2025-01-09"}
            (folder / "recordings/z.json").write_text(json.dumps({"inputs": inputs, "calls": []}))
        return freeze.load(folder, [pay], **settings)

    return load
