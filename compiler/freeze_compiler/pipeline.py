"""The passes, in order: lower, prune and search; open decisions; guard; verify; emit."""

import os
from collections.abc import Iterable
from pathlib import Path

from freeze.trace import Trace
from freeze_compiler.emit import emit
from freeze_compiler.evidence.runs import Evidence, gather
from freeze_compiler.findings import Finding
from freeze_compiler.guard import add_guards
from freeze_compiler.program import Program
from freeze_compiler.report import Report
from freeze_compiler.search.attempts import search
from freeze_compiler.search.bank import BUDGET, Bank
from freeze_compiler.verify import cautions, verify


def compile(
    traces: Iterable[Trace], *, out: str | os.PathLike[str], task: str | None = None
) -> Report:
    """Write the graph that does what the traces' runs did. Raises `CompileError`.

    `task` names the `Task`, as in "refunds:task", so that `freeze run` can find its tools.
    """
    return emit(find_program(gather(traces)), Path(out), task)


def find_program(evidence: Evidence, budget: int = BUDGET) -> Program:
    bank = Bank(evidence, budget)
    body, scope = search(bank)
    findings: list[Finding] = cautions(body, bank)
    body, guarded = add_guards(body, scope)
    left_out = {**evidence.unfinished, **verify(body, evidence)}
    names = {term: name for term, name in bank.code.terms.items() if name}
    return Program(body, evidence, (*guarded, *findings), names, left_out)
