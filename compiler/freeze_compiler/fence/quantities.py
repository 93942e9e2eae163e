"""The numbers that a run had at hand, and those that its agent may have worked out from them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Any

from freeze.guards import days_from, hours_from, number_in, total_of
from freeze.trace.likeness import is_number
from freeze_compiler.drafts.syntax import called
from freeze_compiler.fence.survey import Point, Survey
from freeze_compiler.fence.usage import counted, path_in

IDS = re.compile(r"(?i)(^|[\W_])(id|no|nr|number|zip|year|page)\W*$")


def quantities_at(survey: Survey, point: Point) -> dict[tuple[str, str], list[float]]:
    """The numbers at hand, and those that the agent may have worked out, by name and code."""
    found = [(survey.name(t), t, it) for t, it in point.values.items() if _is_quantity(survey, t)]
    found += (*_gaps(survey, point), *(() if survey.asks else _totals(survey, point)))
    # Several variables may hold one row.
    distinct = {(name.rpartition(".")[2], repr(it)): (name, t, it) for name, t, it in found[::-1]}
    found = [one for one in found if one in distinct.values()]
    return {(name, text): it for name, text, values in found if (it := numbers_of(name, values))}


def numbers_of(name: str, values: Sequence[Any]) -> list[float]:
    known = [number_in(one) for one in values if one is not None]
    numbers = [one for one in known if one is not None]
    return numbers if len(numbers) == len(known) and not IDS.search(name) else []


def _is_quantity(survey: Survey, text: str) -> bool:
    replies = {
        survey.name_of(it) for it in survey.script.calls if survey.script.is_write(called(it))
    }
    if text in survey.keys or replies & {*path_in(text)[:1]}:
        return False
    return not counted(text) or text in survey.arguments or len(path_in(text)) == 1


def _gaps(survey: Survey, point: Point) -> Iterator[tuple[str, str, list[Any]]]:
    """The days or hours between two moments, which the agent may have counted in its head."""
    days = {text: it for text, it in survey.days(point).items() if path_in(text)}
    timed = [t for t, it in point.values.items() if path_in(t) and all(map(_is_timed, it))]
    for one, other in permutations(list(dict.fromkeys([*days, *timed]))[:4], 2):
        span = f"from {survey.name(one)} to {survey.name(other)}"
        if all(survey.usage.is_used(path_in(it)) for it in (one, other)):
            continue
        if one in days and other in days:
            gaps = list(map(days_from, days[one][1], days[other][1]))
            if min(gaps) >= 0 < max(gaps):
                yield f"the days {span}", f"days_from({days[one][0]}, {days[other][0]})", gaps
        if one in timed and other in timed and (one in days) == (other in days):
            between = partial(hours_from, day_first=survey.day_first)
            if min(hours := list(map(between, point.values[one], point.values[other]))) > 0:
                order = f", day_first={survey.day_first}" * (one in days and days[one][0] != one)
                yield f"the hours {span}", f"hours_from({one}, {other}{order})", hours


def _is_timed(value: Any) -> bool:
    return bool(re.fullmatch(r"([\d./-]{8,10}[ T])?\d\d?:\d\d(:[\d.:+Z]+)?", str(value)))


def _totals(survey: Survey, point: Point) -> Iterator[tuple[str, str, list[Any]]]:
    """The sums of a result's columns that the code does not look at."""
    for call in survey.reads():
        name, results = survey.name_of(call), survey.results(called(call))
        if name in point.place.bound and len(results) == len(survey.verdicts):
            columns = survey.columns(called(call)).items()
            numbers = {
                key for key, it in columns if not IDS.search(key) and any(map(is_number, it))
            }
            if all(isinstance(it, list) for it in results):
                for key in sorted(it for it in numbers if not survey.usage.mentions(it)):
                    sums = [total_of(one, key) for one in results]
                    yield f"the total {key} in {name}", f"total_of({name}, {key!r})", sums
            elif not survey.usage.is_used((name,)) and all(map(_is_tally, results)):
                yield f"the total of {name}", f"total_of({name})", list(map(total_of, results))


def _is_tally(result: Any) -> bool:
    return isinstance(result, dict) and len(result) > 1 and all(map(is_number, result.values()))
