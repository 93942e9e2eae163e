"""Two values that were always equal, and two dates or numbers that were always in one order."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations, product
from typing import Any

import libcst as cst
import networkx as nx

from freeze.guards import day_in
from freeze.trace.likeness import is_number
from freeze_compiler.drafts.changes import Change
from freeze_compiler.fence.labels import is_echo
from freeze_compiler.fence.survey import Point, Survey, as_before, seen_among
from freeze_compiler.fence.usage import counted, path_in
from freeze_compiler.findings import Finding

_NO_YEAR = r"[^\W\d]+\.? \d\d?\w{0,2}|\d\d?\w{0,2}\.? (\w+ )?[^\W\d]+\.?|\d\d?[./]\d\d?\.?"


def equal_values(survey: Survey) -> Iterator[Change]:
    for point in survey.points:
        alike: dict[str, list[str]] = {}
        for text, values in _from_outside(survey, point).items():
            is_flag = any(isinstance(one, bool | None) for one in values)
            if len(seen_among(values)) > 1 and not is_flag and not is_echo(point, text):
                alike.setdefault(repr(values), []).append(text)
        for texts in alike.values():
            known: nx.Graph[str] = nx.Graph()
            known.add_nodes_from(texts)
            known.add_edges_from(it for it in combinations(texts, 2) if _are_tied(survey, *it))
            heads = [min(group, key=texts.index) for group in nx.connected_components(known)]
            first, *rest = sorted(heads, key=lambda text: (bool(counted(text)), len(text)))
            for text in rest if not counted(first) else ():
                if point.is_new(*sorted((text, first))):
                    names = (repr(survey.name(one)) for one in (text, first))
                    yield point.guard("expect_equal", text, first, *names)


def ordered_dates(survey: Survey) -> Iterator[Change]:
    for point in survey.points:
        written = {text: it for text, it in point.values.items() if text in survey.arguments}
        values = _from_outside(survey, point) | written
        dates = {t: it for t, it in survey.days(point).items() if t in values}
        days = {text: it for text, (_, it) in dates.items() if not is_echo(point, text)}
        order: nx.DiGraph[str] = nx.DiGraph()
        for one, other in permutations(days, 2):
            gaps = [(b - a).days for a, b in zip(days[one], days[other], strict=True)]
            if min(gaps) >= 0 and max(gaps) > 0:
                order.add_edge(one, other, or_on=min(gaps) == 0)
        for one, other in sorted(nx.transitive_reduction(order).edges):
            paths = [path_in(one), path_in(other)]
            ignored = any(path and not survey.usage.is_used(path) for path in paths)
            if ignored and point.is_new(one, "before", other):
                names = [repr(survey.name(one)), repr(survey.name(other))]
                or_on = ["or_on=True"] * order.edges[one, other]["or_on"]
                yield point.guard("expect_before", dates[one][0], dates[other][0], *names, *or_on)


def ordered_numbers(survey: Survey) -> Iterator[Change]:
    """A used and an ignored number of one record, which kept their order though both ranged."""
    for point in (one for one in survey.points if len(one.sights) > 3):
        found = _from_outside(survey, point).items()
        numbers = {t: it for t, it in found if all(map(is_number, it)) and not counted(t)}
        for one, other in permutations(numbers, 2):
            low, high, paths = numbers[one], numbers[other], (path_in(one), path_in(other))
            ordered = all(a <= b for a, b in zip(low, high, strict=True)) and low != high
            related = paths[0][:-1] == paths[1][:-1] and max(low) > min(high)
            half_used = sum(map(survey.usage.is_used, paths)) == 1
            if ordered and related and half_used and point.is_new(one, "at most", other):
                what = f"{survey.name(one)} to be at most {survey.name(other)}"
                yield as_before(point.place, f"{one} <= {other}", what)


def completed_dates(survey: Survey) -> Iterator[Change | Finding]:
    """A date that was given with no year may have been completed with the wrong one."""
    inputs = survey.verdicts[0].run.inputs
    partial = {name for name, it in inputs.items() if re.fullmatch(_NO_YEAR, str(it))}
    for point in survey.points if partial else ():
        days = {text: list(map(day_in, it)) for text, it in point.values.items()}
        days = {text: it for text, it in days.items() if all(it)}
        for text, anchor in product(days, sorted(days.keys() & inputs.keys())):
            uses = survey.script.flow.of(cst.parse_expression(text)).uses
            sources = {it for name in uses for it in survey.usage.made_of(name)}
            gaps = [(a - b).days for a, b in zip(days[text], days[anchor], strict=True) if a and b]
            if sources & partial and anchor in sources and min(gaps) * max(gaps) >= 0:
                pair = (anchor, text) if max(gaps) > 0 else (text, anchor)
                if point.is_new(anchor, *sorted(sources & partial)):
                    names = (repr(survey.name(one)) for one in pair)
                    yield point.guard("expect_before", *pair, *names, "or_on=True")
                    side = "before" if pair[0] == anchor else "after"
                    case = f"{survey.name(text)} is {side} {anchor}"
                    yield Finding("held-input", f"The runs do not show what to do if {case}.")


def _from_outside(survey: Survey, point: Point) -> dict[str, list[Any]]:
    """The inputs, the tools' results, and the fields of records."""
    return {
        text: values
        for text, values in point.values.items()
        if (path := path_in(text)) and (path[1:] or path in survey.from_outside)
    }


def _are_tied(survey: Survey, one: str, other: str) -> bool:
    """Whether the program compares them, or makes one from the other."""
    a, b, usage = path_in(one), path_in(other), survey.usage
    derived = a[0] != b[0] and bool(usage.made_of(a[0]) & usage.made_of(b[0]))
    return derived or usage.compares(a, b)
