"""What a reviewer should weigh, and runs from which no program can be made."""

from itertools import combinations

from freeze.errors import CompileError
from freeze.tools import ASK_USER
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import same
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.findings import Finding
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.bank import Bank
from freeze_compiler.propose.induce.search.costs import NOVEL
from freeze_compiler.propose.induce.search.values.leaves import is_prose


def cautions(body: s.Body, bank: Bank) -> list[Finding]:
    found = []
    if bank.exhausted:
        reason = "The search used up its budget; what it had not explained by then is a decision."
        found.append(Finding("over-budget", reason))
    for call in dict.fromkeys(call for statement in body for call in statement.find(t.Call)):
        for one in call.arguments:
            if isinstance(one.value, t.Const) and bank.cost(one.value) >= NOVEL:
                reason = f"{call.tool} always got {one.name}={one.value.value!r}, from no source."
                found.append(Finding("chance-constant", reason))
    return found


def refuse_contradictions(evidence: Evidence) -> None:
    for a, b in combinations(evidence.runs, 2):
        differ = _deeds(a).lower() != _deeds(b).lower()
        if differ and same(a.inputs, b.inputs) and _saw_the_same(a, b):
            raise CompileError(
                f"Traces {a.name} and {b.name} contradict each other: with the same inputs and "
                f"results, one did {_deeds(a)} and the other {_deeds(b)}. "
                "Remove the one that is wrong."
            )


def _saw_the_same(a: Run, b: Run) -> bool:
    """Whether each call that both made got the same reply. New ids from writes do count."""
    return all(
        same(x.result, y.result)
        for x in (*a.reads, *a.writes)
        for y in (*b.reads, *b.writes)
        if x.tool == y.tool and x.epoch == y.epoch
        if x.tool == ASK_USER or same(x.arguments, y.arguments)
    )


def _deeds(run: Run) -> str:
    """What a run did, but for the wording of free text."""
    answer = [] if is_prose(run.output) else [f"final_answer({run.output!r})"]
    return ", ".join([*sorted(map(_deed, run.writes), key=str.lower), *answer])


def _deed(call: Event) -> str:
    given = (f"{name}={value!r}" for name, value in call.arguments.items() if not is_prose(value))
    return f"{call.tool}({', '.join(given)})"
