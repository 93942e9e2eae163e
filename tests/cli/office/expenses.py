"""A task with a branch that its explored runs do not take. Each write is a line in paid.txt."""

from pathlib import Path

import freeze

CLAIMS = {
    "E11": (40, "Maren Okafor", "maren.okafor@example.org"),
    "E27": (85, "Tobias Lindqvist", "tlindqvist@example.org"),
    "E34": (12, "Priya Raman", "priya@example.org"),
    "E48": (63, "Idris Belhadj", "idris.b@example.org"),
    "E52": (70, "Wanda Kowal", "wanda@example.org"),
    "E66": (900, "Cormac Dunne", "cormac@example.org"),
    "E79": (450, "Sunniva Berg", "sunniva@example.org"),
}


def note(line):
    with Path("paid.txt").open("a", encoding="utf-8") as file:
        print(line, file=file)


@freeze.tool(effect="read")
def find_claim(claim_id: str) -> dict:
    """The claim with this id."""
    return dict(zip(("total", "claimant", "email"), CLAIMS[claim_id], strict=True))


@freeze.tool(effect="write")
def pay(claim_id: str, amount: int, *, idempotency_key: str) -> str:
    """Pay a claim."""
    note(f"pay {claim_id} {amount}")
    return "Paid."


@freeze.tool(effect="write")
def escalate(claim_id: str, *, idempotency_key: str) -> str:
    """Pass a claim to a manager."""
    note(f"escalate {claim_id}")
    return "Escalated."


@freeze.tool(effect="write")
def acknowledge(to: str, *, idempotency_key: str) -> str:
    """Tell a claimant that their claim has been seen."""
    note(f"acknowledge {to}")
    return "Sent."


task = freeze.Task(
    "Acknowledge claim {claim_id} by email. Then, if its total is over 100, escalate it; otherwise "
    "pay it.",
    tools=[find_claim, pay, escalate, acknowledge],
    sensitive=["email"],
)
