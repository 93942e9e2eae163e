"""A value that is the same every time, where there is reason to think that it always will be."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.matching import Index
from freeze_compiler.evidence.runs import Run
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.target import Target

DATED = re.compile(r"\d{4}-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}")
SIGNING_OFF = re.compile(r"(?i)(all )?(done|ok|finished|completed?)\W?")
ASKING = "answer|reply|respond|return|report|say|tell|whether"  # for an answer that means something


def constants(target: Target) -> Iterator[t.Term]:
    index = Index([value for _, value in target.examples])
    for value in target.values:
        runs = {target.examples[place][0].run for place in index.places(value)}
        if _credible(target, value, runs):
            yield t.Const(value)


def is_dated(value: Any) -> bool:
    return isinstance(value, date) or bool(DATED.search(str(value)))


def _credible(target: Target, value: Any, runs: set[Run]) -> bool:
    wording = target.scope.bank.wording
    if _may_be_judged(target, value):
        return False
    if wording.states(value):
        return True
    if is_dated(value):
        return False
    if not target.tool and SIGNING_OFF.fullmatch(str(value)) and not wording.phrases(ASKING):
        return True
    if target.tool and isinstance(value, str) and wording.documents(value, target.tool):
        return True
    if not target.tool and is_number(value) and value:  # an answer that counts something
        return False
    if value is None or isinstance(value, bool) or value in (0, 1, "", [], {}):
        return len(runs) > 1 or not target.tool
    if len(runs) < 2:
        return False
    # A name, an id or an amount that the agent saw in a result came from there, if it ever differs.
    seen = any(str(value) in repr(call.result) for run in runs for call in run.reads)
    if isinstance(value, str) and not re.search(r"[\d@]", value):
        return not (seen and len(target.values) > 1)
    return len(runs) > 2 and (is_number(value) or not seen)


def _may_be_judged(target: Target, value: Any) -> bool:
    """Whether the task leaves a choice among a parameter's options, though all runs chose alike."""
    scope, wording = target.scope, target.scope.bank.wording
    if not target.tool or scope.bank.evidence.tools[target.tool].effect == "read":
        return False
    others = [one for one in wording.options(target.tool, target.name, [value]) if one != value]
    if not others:
        return False
    calls = [call for run in scope.bank.evidence.runs for call in (*run.reads, *run.writes)]
    met = repr([(call.arguments, call.result) for call in calls]).casefold()
    if any(wording.states(other) and repr(other).casefold() not in met for other in others):
        return True
    texts = (scope.known(text) for text in leaves.of_type(scope, str))
    unstated = not wording.states(value)
    return unstated and wording.mentions(target.name) and any(map(leaves.is_prose, texts))
