"""An amount that is worked out and then written keeps its sign, and about its size."""

import math
from collections.abc import Iterator

from freeze.trace.likeness import is_number
from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called, code
from freeze_compiler.fence.quantities import numbers_of
from freeze_compiler.fence.survey import Survey
from freeze_compiler.fence.usage import path_in


def growth(survey: Survey) -> Iterator[Change]:
    """A sum that no agent wrote only fits the runs, and is trusted up to three times their size."""
    runs = survey.evidence.runs
    written = "".join(step.code for run in runs for step in run.trace.steps)
    for point in survey.points:
        for act, name, node in survey.given(point):
            calls = survey.evidence.calls_of(called(act), "write")
            seen = [it.arguments.get(name) for it in calls] or [run.output for run in runs]
            guessed = any(f" {it} " not in written for it in survey.usage.operators(node))
            if guessed and code(node) in point.values and (numbers := numbers_of(name, seen)):
                most = math.floor(3 * max(map(abs, numbers))) + 1
                if point.is_new(code(node), "size"):
                    yield point.in_range({name: code(node)}, f"below={most}")


def signs(survey: Survey) -> Iterator[Change]:
    """A computed amount that was always positive, where nothing tests it before it is written."""
    for point in (one for one in survey.points if not one.place.within):
        for act, name, node in survey.given(point):
            numbers = point.values.get(code(node), [None])
            uses = survey.script.flow.of(node).uses
            sources = {it for one in uses for it in survey.usage.made_of(one)}
            tested = any(map(survey.usage.tests, uses)) or code(node) in survey.script.inputs
            worked_out = not path_in(code(node)) or len(sources) > 1
            positive = all(is_number(it) and it > 0 for it in numbers)
            if positive and worked_out and not tested and called(act) != "final_answer":
                yield point.in_range({name: code(node)}, "above=0")
