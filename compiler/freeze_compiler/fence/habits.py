"""What a result's values were always like, where the code takes that for granted."""

import re
from collections.abc import Iterator
from typing import Any

from freeze.guards import day_in, fields
from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called
from freeze_compiler.fence.survey import Point, Survey, as_before, seen_among
from freeze_compiler.fence.usage import path_in

_AROUND_A_NUMBER = re.compile(r"(?P<startswith>\D*)\d[\d.,]*(?P<endswith>\D*)")


def affixes(survey: Survey) -> Iterator[Change]:
    """The unit or prefix of a number in a text, which the code cuts off or the task names."""
    calls = (call for run in survey.evidence.runs for call in run.calls)
    passed = {repr(it) for call in calls for _, it in fields(call.arguments)}
    named = set(re.findall(r"\w+", survey.evidence.task))
    for point in survey.points:
        for text, values in _texts(point).items():
            found = [it for one in values if (it := _AROUND_A_NUMBER.fullmatch(one))]
            is_cut = survey.usage.mentions(path_in(text)[-1]) and repr(values[0]) not in passed
            for method in _AROUND_A_NUMBER.groupindex if len(found) == len(values) else ():
                affix, *others = {one[method] for one in found}
                matters = affix and not others and (is_cut or affix.strip() in named)
                if matters and survey.may_quote([affix]) and point.is_new(text, method):
                    said = f"{survey.name(text)} to {method.replace('swith', ' with')} {affix!r}"
                    yield as_before(point.place, f"{text}.{method}({affix!r})", said)


def blanks(survey: Survey) -> Iterator[Change]:
    """A written text that was never blank, where an ignored one could have stood in for it."""
    for point in survey.points:
        texts = {text: it for text, it in _texts(point).items() if not any(map(day_in, it))}
        spare = {
            path_in(text)[:-1]
            for text, it in texts.items()
            if len(seen_among(it)) == len(it) and not survey.usage.is_used(path_in(text))
        }
        for text in _written(survey, point, texts):
            if path_in(text)[:-1] in spare and all(texts[text]) and point.is_new(text, "blank"):
                yield as_before(point.place, text, f"{survey.name(text)} not to be blank")


def weekdays(survey: Survey) -> Iterator[Change]:
    """A date that is copied from a result to a write, and that never fell on a weekend."""
    for point in survey.points:
        days = survey.days(point)
        for text in _written(survey, point, _texts(point)):
            spelt, seen = days.get(text, ("", []))
            steady = len(set(seen)) > 3 and all(one.weekday() < 5 for one in seen)
            if steady and point.is_new(text, "weekday"):
                yield point.guard("expect_weekday", spelt, repr(survey.name(text)))


def tags(survey: Survey) -> Iterator[Change]:
    """An ignored field that lists labels, of which the runs had only a few."""
    for call in survey.reads():
        columns = {
            name: [one for value in values if isinstance(value, list) for one in value]
            for name, values in survey.columns(called(call)).items()
            if not survey.usage.mentions(name)
        }
        held = {
            name: seen
            for name, values in columns.items()
            if values and all(isinstance(one, str) for one in values)
            if 2 * len(seen := seen_among(values)) <= len(values) and survey.may_quote(seen)
        }
        if held:
            yield from survey.on_result(call, "expect_fields", repr(held))


def repeats(survey: Survey) -> Iterator[Change]:
    """Rows that are added up, and that each had an id of their own which the code ignores."""
    for call in survey.reads() if "sum(" in survey.script.module.code else ():
        results = survey.results(called(call))
        parts = [*results, *(it for _, it in fields(results))]
        lists = [it for it in parts if isinstance(it, list) and it[1:]]
        rows = [row for one in lists for row in one if isinstance(row, dict)]
        for name in rows[0] if rows else ():
            column = [row.get(name) for row in rows]
            is_id = all(isinstance(it, str) for it in column) and len(set(column)) == len(column)
            if is_id and not survey.usage.mentions(str(name)):
                yield from survey.on_result(call, "expect_distinct")
                break


def _texts(point: Point) -> dict[str, list[str]]:
    """The fields at hand that are texts, if enough of them differ to show a habit."""
    return {
        text: values
        for text, values in point.values.items()
        if path_in(text)[1:] and all(isinstance(one, str) for one in values)
        if len(set(values)) > 2
    }


def _written(survey: Survey, point: Point, texts: dict[str, list[Any]]) -> list[str]:
    """Those that are written or answered as they are, and that only a result could tell."""
    given = [values for text, values in point.values.items() if text in survey.arguments]
    asked = [values for text, values in point.values.items() if text in survey.script.inputs]
    once = {repr(it): text for text, it in texts.items() if it in given and it not in asked}
    return list(once.values())
