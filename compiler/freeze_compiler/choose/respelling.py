"""Tells a run that only spells things otherwise from one that does something else."""

import re
from typing import Any

from freeze.trace.likeness import alike
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.judge.verdicts import Verdict


def is_respelling(verdict: Verdict, *, loosely: bool) -> bool:
    """A table's layout may differ. Loosely, so may case, and a write's order and wording."""
    attempt = verdict.attempt
    misses = list(attempt.near_misses())
    if verdict.outcome != "differs" or attempt.ending.error or attempt.misspoken:
        return False
    if not len(misses) == len(attempt.strays) == len(attempt.tape.due):
        return False
    pairs = (
        (stray.call.arguments.get(name), theirs.arguments.get(name))
        for stray, theirs, names in misses
        for name in names
    )
    writes = all(alike(*pair) or (loosely and _much_alike(*pair)) for pair in pairs)
    return writes and alike(attempt.ending.output, verdict.run.output)


def _much_alike(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        return sorted(map(repr, ours)) == sorted(map(repr, theirs))
    if not (isinstance(ours, str) and isinstance(theirs, str)):
        return False
    numbers = [set(re.findall(r"\d+", one)) for one in (ours, theirs)]
    worded = has_prose(ours) and has_prose(theirs) and "\n" not in ours + theirs
    return ours.casefold() == theirs.casefold() or (
        worded and not (all(numbers) and numbers[0] != numbers[1])
    )
