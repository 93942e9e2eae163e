"""Finds the rule for one value in somebody else's code."""

import re
from collections.abc import Mapping
from typing import Any

from freeze_compiler.evidence.matching import plain
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search import explain as values
from freeze_compiler.propose.induce.search.bank import BUDGET, Bank
from freeze_compiler.propose.induce.search.scope import Point, Scope
from freeze_compiler.propose.induce.search.values.target import Target
from freeze_compiler.propose.induce.writing import Writer
from freeze_compiler.propose.induce.writing.sharing import Sharing


def explain(
    evidence: Evidence,
    wanted: Mapping[str, Any],
    variables: Mapping[str, Mapping[str, Any]],
    name: str = "answer",
    tool: str | None = None,
) -> str | None:
    """Lines of Python, of which the last is an expression that gives each run's wanted value.

    Both mappings are by run, and `variables` has the values at hand there, by the code that gives
    them. `name` is that of the parameter of `tool` that gets the value.
    """
    if not (runs := [run for run in evidence.runs if run.name in wanted]):
        return None
    common = set.intersection(*(set(variables[run.name]) for run in runs)) - set(runs[0].inputs)
    words = {code: set(re.findall(r"\w+", code)) for code in common}
    roots = sorted(code for code in common if not (words[code] - {code}) & common)
    bank = Bank(evidence, BUDGET // 10)
    bank.settled = {call for run in runs for call in run.reads}  # so that it adds no read
    points = (Point(x, (), {code: plain(variables[x.name][code]) for code in roots}) for x in runs)
    scope = Scope(bank, tuple(points)).knowing(*map(t.Var, roots))
    term = values.explain(Target(scope, [[plain(wanted[run.name])] for run in runs], name, tool))
    if term is None:
        return None
    taken = {
        word for own in variables.values() for code in own for word in re.findall(r"\w+", code)
    }
    return Writer(Sharing((s.Do(term),), from_loops=False).body, evidence, {}, taken).source
