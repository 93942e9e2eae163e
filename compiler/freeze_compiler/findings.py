"""What the compiler has to tell a reviewer. Codes are stable; docs/compiling.md lists them."""

from dataclasses import dataclass

KINDS = {
    "open-value": "If a rule gives this value, state it in the task and explore again.",
    "open-text": "If the wording can be fixed, quote it in the task and explore again.",
    "open-row": "If a rule picks the row, state it in the task and explore again.",
    "open-list": "If a tool can list these, add it and explore again.",
    "open-branch": "If a rule picks the way, state it in the task and explore again.",
    "unseen-branch": "Explore an input that goes the other way.",
    "unused-input": "Explore inputs for which it changes what is done.",
    "held-input": "Explore another value of it.",
    "chance-constant": "Check it; if it is meant, state it in the task.",
    "read-from-prose": "If people write this text freely, have a tool give the value as a field.",
    "one-run": "Explore a few more inputs, as unlike this one as you can.",
    "over-budget": "Split the task, or compile fewer or shorter runs.",
    "model-written": "Review it: it fits the recorded runs, but no agent ran it.",
}


@dataclass(frozen=True)
class Finding:
    code: str
    reason: str

    @property
    def hint(self) -> str:
        return KINDS[self.code]
