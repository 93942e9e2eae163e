"""Stands in for a model, so that the example needs no API key. Its replies are model-written."""

from collections.abc import Sequence
from typing import Any

import freeze

LOOK = "returned = read_return(number)\nprint(returned)"
CREDIT = """amount = 30 * returned["kegs"] - 12 * returned["damaged"]
credit(number, amount)
final_answer(amount)"""
FORWARD = """# These are not ours, so neither is their deposit.
if returned["brand"] != "ours":
    forward(number, returned["kegs"])
    final_answer(0)
"""


class Clerk:
    """It looks at a return, and then writes code for the case that it saw."""

    name = "a script"

    def complete(self, messages: Sequence[dict[str, Any]], *, schema: Any = None) -> freeze.Reply:
        if not messages[1]["content"].startswith("Task:"):
            raise freeze.ModelUnavailable("This script writes no drafts.")
        if len(messages) == 2:
            return freeze.Reply(f"```python\n{LOOK}\n```")
        code = CREDIT if "'ours'" in messages[-1]["content"] else FORWARD + CREDIT
        return freeze.Reply(f"```python\n{code}\n```")
