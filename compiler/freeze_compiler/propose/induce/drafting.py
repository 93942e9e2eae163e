"""From the runs to drafts: search, guard, schedule and write."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from freeze.errors import CompileError
from freeze.tools import is_built_in
from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.numbers import numbers_in
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.samples import Sampler
from freeze_compiler.evidence.world import World
from freeze_compiler.findings import Finding
from freeze_compiler.propose.induce.guard import add_guards
from freeze_compiler.propose.induce.guard.cautions import cautions, refuse_contradictions
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir.replay import repeated
from freeze_compiler.propose.induce.search.bank import BUDGET, Bank
from freeze_compiler.propose.induce.search.flow.merging import with_inputs
from freeze_compiler.propose.induce.search.flow.showing import telling_inputs
from freeze_compiler.propose.induce.search.flow.widening import listings, widened
from freeze_compiler.propose.induce.search.routes import search
from freeze_compiler.propose.induce.writing import Writer, scheduled

_SEARCHED_WHOLE = 1000  # rows in a list
_SPREADS = (100, 400)


def drafts(evidence: Evidence, budget: int = BUDGET) -> list[Draft]:
    """The searched program, if tools did all that was done. Raises CompileError.

    Where the runs fit several terms equally well, it computes each, and stops unless they agree.
    """
    if any(is_built_in(call.tool) for run in evidence.runs for call in run.writes):
        return []
    evidence = _without_built_ins(evidence)
    try:
        return [_from_samples(evidence, budget) or _draft(evidence, evidence, budget)]
    except RecursionError:
        raise CompileError("The runs are nested too deeply to search.") from None


def _without_built_ins(evidence: Evidence) -> Evidence:
    """No draft can name the clock or the files, as it does a tool."""
    tools = {name: spec for name, spec in evidence.tools.items() if not is_built_in(name)}
    runs = (replace(x, events=tuple(c for c in x.events if c.tool in tools)) for x in evidence.runs)
    return replace(evidence, tools=tools, runs=tuple(runs))


def _from_samples(evidence: Evidence, budget: int) -> Draft | None:
    """A rule for very long lists mostly shows in a few of their rows. The whole runs then test it.

    A total does not show, and would pass for a judgement. So nothing may be left open.
    """
    limits = numbers_in(evidence.brief)
    samplers = [Sampler(run, limits, _SEARCHED_WHOLE) for run in evidence.runs]
    for spread in (it for it in _SPREADS if any(one.thins(it) for one in samplers)):
        runs = tuple(one.sample(spread, _used(one.run)) for one in samplers)
        with suppress(CompileError):
            draft = _draft(replace(evidence, runs=runs), evidence, budget)
            if draft.reasons:
                break
            if len(draft.answers) == len(runs):
                return draft
    return None


def _used(run: Run) -> list[Any]:
    return [run.output, *(call.arguments for call in run.events)]


def _draft(evidence: Evidence, whole: Evidence, budget: int) -> Draft:
    """It is found in `evidence`, which is the `whole` or a sample of it."""
    body, scope = search(Bank(evidence, budget))
    bank = scope.bank
    if not listings(body):
        refuse_contradictions(evidence)
    findings = cautions(body, bank)
    body = add_guards(body, scope)
    body = widened(with_inputs(body, telling_inputs(scope)), evidence.task)
    body, origins = scheduled(body, bank.world)
    hints = {name: bank.code.terms.get(term, "") for name, term in origins.items()}
    source = Writer(body, evidence, hints).source
    asked = (one for one in s.walk(body) if isinstance(one, s.Decide))
    reasons = {one.question: Finding(one.code, one.reason) for one in asked}
    answers = {one.run.name: one.answers for one in repeated(body, World(whole))}
    name = "the searched program"
    return Draft(source, "induce", name, reasons, answers, tuple(findings))
