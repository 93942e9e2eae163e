"""What the compiler has to tell a reviewer. Codes are stable; docs/compiling.md lists them.

`RISKS` are found later, from the folder as it stands; docs/reviewing.md lists those.
"""

from dataclasses import dataclass

EXPLORE = "Explore an input where "
KINDS = {
    "open-value": "If a rule gives this value, state it in the task and explore again.",
    "open-text": "If the wording can be fixed, quote it in the task and explore again.",
    "open-row": "If a rule picks the row, state it in the task and explore again.",
    "open-list": "If a tool can list these, add it and explore again.",
    "open-branch": "If a rule picks the way, state it in the task and explore again.",
    "marked": "If a rule can answer it, state the rule in the task and explore again.",
    "doubt": "Explore such a case, so that the runs settle it.",
    "second-opinion": "Read second_opinion.py. Delete it to run on the graph's word alone.",
    "no-second-opinion": "Compile two drafts whose decisions have the same evidence and options.",
    "unseen-branch": "Explore an input that goes the other way.",
    "unused-input": "Explore inputs for which it changes what is done.",
    "held-input": "Explore another value of it.",
    "chance-constant": "Check it; if it is meant, state it in the task.",
    "read-from-prose": "If people write this text freely, have a tool give the value as a field.",
    "one-run": "Explore a few more inputs, as unlike this one as you can.",
    "over-budget": "Split the task, or compile fewer or shorter runs.",
    "model-written": "Review it: it fits the recorded runs, but no agent ran it.",
}
RISKS = {
    "unprotected-write": "Give the tool `approve=` or an `idempotency_key`, and compile again.",
    "allowed-write": "See that it does no harm without a person's word, or if it is sent twice.",
    "text-in-query": "Have the tool take the value as a parameter, and explore again.",
    "personal-data": "Mark them in the task's `sensitive=[...]` and compile, before you commit.",
    "outside-code": "Move what it does into a tool, where it is recorded and can be approved.",
    "unread-code": "Read it yourself: what is said of this graph leaves it out.",
    "unstable-rule": "A rule hangs on that one run. Explore more inputs like it.",
    "thin-evidence": "Explore more inputs that go this way.",
    "changed-approval": "See that each call which should wait for a person still does.",
    "changed-approved-call": "The rule sees one call at a time. See that none slips past it.",
    "changed-write": "No agent made the write in this way. See that it is meant.",
    "changed-guard": "See that a case which the runs never showed still stops.",
    "changed-route": "See that each case still comes to the writes that it should.",
    "changed-answer": "See that those who call the graph expect it.",
    "changed-tool": "See that the graph should have this, and compile again.",
    "changed-decision": "The model may now answer otherwise. `freeze promote --model` measures it.",
    "unrepeated": "Undo the edit or, if it is meant, bring the recordings into line with it.",
    "edited-recording": "It no longer shows what an agent did. See that the new value is right.",
    "uncompared": "Compile again, which keeps the edit and writes the originals.",
    "edited-test": "See that the tests still hold the graph to what it must do.",
    "edited-code": "No write, guard or route was seen to depend on it. Read it all the same.",
    "untaken-branch": "Explore an input that goes this way.",
    "unvaried-argument": "Explore an input that gives it another value.",
    "left-out": "See whether such cases matter; if so, explore more like them.",
    "own-decision": "If a rule gives the answer, make the function return it.",
}


@dataclass(frozen=True)
class Finding:
    code: str
    reason: str
    case: str = ""  # what would hold of an input that settles it, as a clause

    @property
    def hint(self) -> str:
        return f"{EXPLORE}{self.case}." if self.case else (KINDS | RISKS).get(self.code, "")
