"""A row is taken for its place in a list, and the lists may have been in order only by chance."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

import libcst as cst

from freeze.guards import day_in
from freeze.trace.likeness import is_number
from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called, code, find, value_of
from freeze_compiler.evidence.values import columns_of
from freeze_compiler.fence.quantities import IDS
from freeze_compiler.fence.survey import Survey, as_before
from freeze_compiler.fence.usage import path_of

_ENDS = {"first": 0, "last": -1}
_SHOWN = 3  # the lists that must have had rows to tell apart


class Extreme(NamedTuple):
    word: str
    of: Callable[..., Any]
    read: Callable[[str], Any]
    test: str


_OF_NUMBERS = (
    Extreme("least", min, float, "{taken} <= {other}"),
    Extreme("greatest", max, float, "{taken} >= {other}"),
)
_OF_DATES = (
    Extreme("earliest", min, day_in, "days_from({taken}, {other}) >= 0"),
    Extreme("latest", max, day_in, "days_from({other}, {taken}) >= 0"),
)


def end_rows(survey: Survey) -> Iterator[Change]:
    """The taken row was always the earliest, say, by a field that the code ignores."""
    script, taken = survey.script, list(_taken(survey))
    ordered = dict(_ordered_fields(survey)) if taken else {}
    for node, end in taken if ordered else ():
        place, rows, at = script.place_of[node], code(node), _ENDS[end]
        columns = {it: f"'|'.join(str(other[{it!r}]) for other in {rows})" for it in ordered}
        seen = survey.look({place: columns.values()})
        for field, text in columns.items():
            cells = [it.split("|") for one in seen[place] if (it := one.values.get(text))]
            for extreme in ordered[field]:
                lists = [list(map(extreme.read, one)) for one in cells]
                varied = sum(len(set(one)) > 1 for one in lists) >= _SHOWN
                if varied and all(None not in one and one[at] == extreme.of(one) for one in lists):
                    pair = {"taken": f"{rows}[{at}][{field!r}]", "other": f"other[{field!r}]"}
                    test = f"all({extreme.test.format(**pair)} for other in {rows})"
                    what = f"the {end} of {survey.name(rows)} to have the {extreme.word} {field}"
                    yield as_before(place, test, what)


def _taken(survey: Survey) -> Iterator[tuple[cst.BaseExpression, str]]:
    """Each list of which an end is taken, with that end."""
    for node, (end, at) in product(find(survey.script.module, cst.CSTNode), _ENDS.items()):
        match node:
            case cst.Subscript(rows, [cst.SubscriptElement(cst.Index(it))]) if value_of(it) == at:
                pass
            case cst.Call(_, [cst.Arg(rows), *_]) if called(node) == end:
                pass
            case _:
                continue
        if path_of(rows) and path_of(rows)[0] != "other":
            yield rows, end


def _ordered_fields(survey: Survey) -> Iterator[tuple[str, tuple[Extreme, ...]]]:
    columns = columns_of([survey.results(called(it)) for it in survey.reads()])
    for name, values in columns.items():
        if not survey.usage.mentions(name) and not IDS.search(name):
            if all(map(is_number, values)):
                yield name, _OF_NUMBERS
            elif all(map(day_in, values)):
                yield name, _OF_DATES
