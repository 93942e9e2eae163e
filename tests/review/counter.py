"""A box office, whose data is full of markup. The agent's code here is model-written."""

from typing import Literal

import freeze

HOSTILE = "</script><img src=x onerror=\"document.title='hit'\">{{ 7*7 }} `x` \u202e"
TASK = (
    "Settle <b>claim</b> {claim}. If its amount is over 50, escalate it. Otherwise refund the "
    "customer, giving the cause that the note shows."
)
CLAIMS = {
    "C-11": ("ann@example.com", 12, f"The show never began. {HOSTILE}", "cancelled"),
    "C-25": ("bo@example.com", 47, "I was in bed with flu.", "illness"),
    "C-38": ("cy@example.com", 31, "They called the evening off.", "cancelled"),
    "C-42": ("di@example.com", 20, "My daughter had a fever.", "illness"),
    "C-57": ("ed@example.com", 180, "The whole party missed it.", None),
    "C-69": ("flo@example.com", 75, "We could not get in.", None),
}


@freeze.tool(effect="read")
def open_claim(claim: str) -> dict:
    """What the customer sent </title><script>document.title='hit'</script>"""
    if claim not in CLAIMS:
        return {"customer": "gus@example.com", "note": "The amount is on the stub: 8."}
    return dict(zip(("customer", "amount", "note"), CLAIMS[claim], strict=False))


@freeze.tool(effect="write")
def refund(
    customer: str, amount: int, cause: Literal["cancelled", "illness", "strike"], till: str
) -> str:
    """Pay a customer back."""
    return "Refunded."


@freeze.tool(effect="write", approve=True)
def escalate(claim: str, *, idempotency_key: str) -> str:
    """Pass a claim to the manager."""
    return "Escalated."


TOOLS = [open_claim, refund, escalate]


def model(*steps):
    return freeze.ScriptedModel([f"Next, <i>this</i>.\n```python\n{step}\n```" for step in steps])


def explore(claim, *steps):
    cause = CLAIMS[claim][3]
    act = f"refund(found['customer'], found['amount'], {cause!r}, 'till 7')"
    steps = steps or (
        "found = open_claim(claim)\nprint(found)  # </code><script>document.title='hit'</script>",
        f"print('<u>so</u>')\n{act if cause else 'escalate(claim)'}\nfinal_answer('done')",
    )
    agent = freeze.Agent(tools=TOOLS, model=model(*steps), max_steps=2, confirm=lambda *_: True)
    return agent.run(TASK, inputs={"claim": claim})
