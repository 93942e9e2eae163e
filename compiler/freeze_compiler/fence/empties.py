"""A write or a mean that is made from a list, where no run's list was empty and no code asks."""

import re
from collections import defaultdict
from collections.abc import Iterator

import libcst as cst

from freeze_compiler.drafts.changes import Change, Wrap
from freeze_compiler.drafts.script import Place
from freeze_compiler.drafts.syntax import called, code, find
from freeze_compiler.fence.survey import Survey, as_before

_NAN_OF_NO_ROWS = re.compile(r"(?s)(?!statistics\.).*\.(max|mean|median|min|quantile|std|var)")
_MINDS_NAN = re.compile(r"\b(isna|isnan|isnull|notna|notnull)\b")


def empty_lists(survey: Survey) -> Iterator[Change]:
    script, usage = survey.script, survey.usage
    for point in (one for one in survey.points if not one.place.within):
        writes = (it for it in point.acts if script.is_write(called(it)))
        direct = [it for it in writes if script.place_of[it] is point.place]
        sources = {it for name in script.flow.of(*direct).uses for it in usage.made_of(name)}
        sized = {name for name in sources if min(point.values.get(f"len({name})", [0]))}
        lists = {it for it in sized if not any(text.startswith(f"{it}['") for text in point.values)}
        if not any(map(usage.tests, lists)):
            earlier = {it for name in lists for it in usage.made_of(name) - {name}}
            varied = (
                it
                for it in lists - earlier
                if usage.made_of(it) != {it} or (it,) in survey.from_outside
            )
            for name in sorted(it for it in varied if point.is_new(it, "not empty")):
                yield as_before(point.place, f"len({name})", f"{name} not to be empty")


def means(survey: Survey) -> Iterator[Change]:
    """Of no rows, pandas gives NaN, which fails every test and so takes whichever way is left."""
    script, calls = survey.script, defaultdict[Place, list[cst.Call]](list)
    for call in () if _MINDS_NAN.search(script.module.code) else find(script.module, cst.Call):
        if _NAN_OF_NO_ROWS.fullmatch(code(call.func)) and script.is_pure(call):
            calls[script.place_of[call]].append(call)
    seen = survey.look({place: list(map(code, own)) for place, own in calls.items()})
    for place, own in calls.items():
        for call in own if seen[place] else ():
            if all(type(it.values.get(code(call))) in (int, float) for it in seen[place]):
                yield Wrap(call, "expect_number")
