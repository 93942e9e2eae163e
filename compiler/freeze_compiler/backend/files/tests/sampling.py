"""Cuts a run's long results down to a sample of rows, so that its recording suits git.

The folder has repeated the whole run by now. Its tests expect what it does with the sample.
"""

import ast
from collections import Counter
from typing import Any

from freeze.runtime.folder import Folder
from freeze.tools import is_built_in
from freeze_compiler.choose.program import Program
from freeze_compiler.evidence.samples import Sampler
from freeze_compiler.evidence.values import cells
from freeze_compiler.judge.attempts import Attempt
from freeze_compiler.judge.folders import Played, play

_SMALL = 50_000  # characters in a run's inputs and calls, up to which it is kept whole
_SPREADS = (30, 120, 480, 1920)  # in each try
_MOST_ACTED_ON = 200  # rows of one table


def sampled(folder: Folder, program: Program, whole: Played) -> Played:
    """The least sample on which the graph does all that it did. Failing that, the whole run."""
    run, attempt = whole.verdict.run, whole.verdict.attempt
    if len(repr((run.inputs, [one.call for one in attempt.made]))) <= _SMALL:
        return whole
    nodes = ast.walk(ast.parse(program.draft.source))
    sampler = Sampler(run, [one.value for one in nodes if isinstance(one, ast.Constant)])
    used = [_done(attempt), [one.evidence for one in attempt.asked]]
    for spread in filter(sampler.thins, _SPREADS):
        shorter = sampler.sample(spread, used, _MOST_ACTED_ON)
        part = play(folder, program.judge, shorter, whole.verdict.answers)
        shown = _done(part.verdict.attempt)  # a real file may give what the whole run did not
        if _is_telling(part, whole) and not (program.mask and program.mask.would_change(shown)):
            return part
    return whole


def _is_telling(part: Played, whole: Played) -> bool:
    """Whether it goes the same way, turns each loop again, and leaves no value empty."""
    ours, theirs = part.verdict.attempt, whole.verdict.attempt
    judged = {repr((one.evidence, one.answer)) for one in theirs.asked}
    return (
        not (ours.ending.error or ours.unknown)
        and [one.node for one in part.visits] == [one.node for one in whole.visits]
        and all(repr((one.evidence, one.answer)) in judged for one in ours.asked)
        and _activity(ours) >= _activity(theirs)
    )


def _activity(attempt: Attempt) -> Counter[Any]:
    """Each tool and decision, counted up to two, and each argument or answer that holds a value."""
    turns = Counter([*(one.call.tool for one in attempt.made), *(None for _ in attempt.asked)])
    given = [(one.call.tool, one.call.arguments) for one in attempt.made]
    filled = {
        (tool, *path[:1])
        for tool, value in (*given, (None, attempt.ending.output))
        for path, cell in cells(value if tool else [value])
        if cell
    }
    return Counter({name: min(count, 2) for name, count in turns.items()}) + Counter(filled)


def _done(attempt: Attempt) -> list[Any]:
    calls = (one.call for one in attempt.made if not is_built_in(one.call.tool))
    return [attempt.ending.output, *(call.arguments for call in calls)]
