"""What the agent's tests share. All replies in these tests are model-written."""

import json
from pathlib import Path

import freeze


class Heard(freeze.ScriptedModel):
    """Gives its replies in order, and keeps each conversation."""

    def __init__(self, *replies):
        super().__init__(replies)
        self.chats, self.schemas = [], []

    def complete(self, messages, *, schema=None):
        self.chats.append(messages)
        self.schemas.append(schema)
        return super().complete(messages, schema=schema)

    @property
    def last(self):
        return self.chats[-1][-1]["content"]


def py(code):
    return f"```python\n{code}\n```"


def coding(*codes):
    return Heard(*map(py, codes))


def calls(*pairs):
    return json.dumps({"calls": [{"tool": tool, "arguments": given} for tool, given in pairs]})


def answer(value):
    return calls(("final_answer", {"answer": value}))


class Till:
    """Tools whose calls go into a file, where another process can see them."""

    def __init__(self, folder):
        self._file = Path(folder, "calls.txt")
        self.after = lambda call: None
        self.tools = [
            freeze.tool(self.load_rows, "read"),
            freeze.tool(self.refund, approve=lambda amount: amount > 100, undo=self.void),
        ]

    def load_rows(self) -> list[int]:
        """The amounts that are owed."""
        self._note("load_rows")
        return [7, 150, 9]

    def refund(self, amount: int, note: str = "") -> str:
        """Pay an amount back."""
        self._note(f"refund {amount}")
        return f"R{amount}"

    def void(self, amount):
        self._note(f"void {amount}")

    def task(self, **rules):
        return freeze.Task("Settle up.", self.tools, **rules)

    @property
    def calls(self):
        return self._file.read_text().splitlines() if self._file.exists() else []

    def _note(self, call):
        with self._file.open("a") as file:
            print(call, file=file)
        self.after(call)
