"""A run on which the draft does something else marks a case that the graph does not cover."""

from collections.abc import Iterator, Sequence
from typing import Any

from freeze.guards import number_in
from freeze_compiler.drafts.changes import Change
from freeze_compiler.fence.survey import Point, Survey, seen_among
from freeze_compiler.judge.sights import Sight
from freeze_compiler.judge.verdicts import Verdict

_MOST = 3


def uncovered(survey: Survey, verdicts: Sequence[Verdict]) -> Iterator[Change]:
    """Guards on what sets each of these runs apart, at the first place where anything does."""
    seen = survey.sights_of(verdicts)
    points = {point.place: point for point in survey.points}
    for run in (one.run for one in verdicts):
        for place, sights in seen.items():
            theirs = [one for one in sights if one.run is run]
            if theirs and place in points and (guards := _apart(survey, points[place], theirs)):
                yield from (one for one in guards[:_MOST] if points[place].is_new(one))
                break


def _apart(survey: Survey, point: Point, theirs: Sequence[Sight]) -> list[Change]:
    labels: list[Change] = []
    ranges: list[Change] = []
    for text, values in point.values.items():
        others = [one.values[text] for one in theirs if text in one.values]
        seen, name = seen_among(values), survey.name(text)
        few = len(seen) == 1 or 2 * len(seen) <= len(values)
        if few and survey.may_quote(seen) and any(one not in seen for one in others):
            labels.append(point.guard("expect_among", text, repr(seen), repr(name)))
        elif bound := _bound(values, others):
            ranges.append(point.in_range({name: text}, bound))
    return labels or ranges


def _bound(ours: Sequence[Any], theirs: Sequence[Any]) -> str:
    """Just beyond what the repeated runs had, since the true limit may be anywhere past that."""
    known = [it for it in map(number_in, ours) if it is not None]
    others = [it for it in map(number_in, theirs) if it is not None]
    if len(known) < len(ours) or not others:
        return ""
    step = 1 if all(isinstance(one, int) for one in ours) else 0.01
    if max(others) >= (above := max(known) + step):
        return f"below={above:.12g}"
    return f"above={min(known) - step:.12g}" if min(others) <= min(known) - step else ""
