"""A number in the task that the program does not use may be a limit that no run came to."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from freeze.tools import is_built_in
from freeze.trace.likeness import is_number
from freeze_compiler.drafts.changes import Change
from freeze_compiler.drafts.syntax import called
from freeze_compiler.evidence.numbers import numbers_in, readings_in
from freeze_compiler.evidence.values import columns_of
from freeze_compiler.fence.quantities import IDS, numbers_of, quantities_at
from freeze_compiler.fence.survey import Point, Survey, seen_among
from freeze_compiler.fence.usage import counted, path_in
from freeze_compiler.findings import Finding

Bounds = tuple[str, ...]
Quantities = Mapping[tuple[str, str], list[float]]  # by name and code


def unused_limits(survey: Survey) -> Iterator[Change | Finding]:
    limits = _unused(survey)
    guards = list(_ranges(survey, limits)) if limits else []
    yield from guards
    bounds = str([getattr(one, "text", None) or getattr(one, "arguments", "") for one in guards])
    for limit in (it for it in limits if re.search(rf"={it}\b", bounds)):
        yield Finding(
            "unseen-branch",
            f"The task states {limit}, which no code uses. A number that passes it stops the run.",
        )


def _ranges(survey: Survey, limits: Sequence[float]) -> Iterator[Change]:
    for call in survey.reads():
        columns = columns_of([it for it in survey.results(called(call)) if isinstance(it, list)])
        grouped = defaultdict(list)
        for name, column in columns.items():
            grouped[_nearest(limits, numbers_of(name, column))].append(name)
        for bounds in filter(None, grouped):
            yield from survey.on_result(call, "expect_range", repr(grouped[bounds]), *bounds)
    of_lengths = _for_lengths(survey, limits)
    for point in survey.points:
        new = _new_at(survey, point).items()
        for own, is_length in ((limits, False), (of_lengths, True)):
            meant = {key: it for key, it in new if bool(counted(key[1])) is is_length}
            yield from _held(point, meant, partial(_nearest, own))


def _for_lengths(survey: Survey, limits: Sequence[float]) -> list[float]:
    """No percentage is one. Nor is any, where the task names a figure that the agent looked at."""
    task = survey.evidence.task
    if not survey.figures.isdisjoint(re.findall(r"\w+", task.lower())):
        return []
    shares = {*numbers_in(task)} - {*numbers_in(re.sub(r"[\d.,]+\s?%", " ", task))}
    return [it for it in limits if it not in shares]


def _new_at(survey: Survey, point: Point) -> Quantities:
    known = {text for earlier in point.earlier for text in earlier.values}
    return {key: it for key, it in quantities_at(survey, point).items() if key[1] not in known}


def unused_inputs(survey: Survey) -> Iterator[Change]:
    """A number among the inputs that the program does not use may be such a limit too."""
    for point in survey.points:
        for name in sorted(it for it in survey.script.inputs if not survey.usage.is_used((it,))):
            limits = point.values.get(name, [None])
            if all(map(is_number, limits)) and len(set(limits)) > 1 and not IDS.search(name):
                yield from _held(
                    point, quantities_at(survey, point), partial(_beside, name, limits)
                )


def lacks_a_rule(survey: Survey) -> bool:
    """An unused number or write tells of a rule that no run met."""
    writes = {name for name in survey.script.tools if survey.script.is_write(name)}
    idle = {it for it in writes - set(map(called, survey.script.calls)) if not is_built_in(it)}
    return bool(_unused(survey) or len(idle) == 1) and not survey.asks


def idle_figures(survey: Survey) -> Iterator[Change]:
    """What the agent only looked at keeps near to what it was, unless a stated limit bounds it."""
    limits = _unused(survey)
    for point in survey.points:
        figures = (it for it in _new_at(survey, point).items() if it[0][1] in survey.figures)
        yield from _held(
            point, {key: it for key, it in figures if not _nearest(limits, it)}, _around
        )
        for name in sorted(survey.figures & point.values.keys()):
            seen = seen_among(point.values[name])
            is_steady = seen in ([0], [1])  # as a flag is, or a count of exceptions
            if is_steady and point.is_new(name, repr(seen)):
                yield point.guard("expect_among", name, repr(seen), repr(name))


def unseen_rules(survey: Survey) -> Iterator[Change]:
    """A missing rule's limit may be in words, so the numbers that it may turn on keep near."""
    if not lacks_a_rule(survey):
        return
    in_words = not numbers_in(survey.evidence.task)
    for point in (one for one in survey.points[:1] if len(one.sights) > 2):
        near: dict[tuple[str, str], list[float]] = {}
        for (name, text), numbers in quantities_at(survey, point).items():
            path = path_in(text)
            if path[1:] and not counted(text) and (in_words or not survey.usage.is_used(path)):
                near[name, text] = numbers
        yield from _held(point, near, _around)


def _around(numbers: Sequence[float], slack: float = 0.25) -> Bounds:
    low, high = min(numbers), max(numbers)
    room = (high - low) * slack
    above = max(math.ceil(low - room) - 1, 0 if low > 0 else -math.inf)
    below = min(math.floor(high + room) + 1, 0 if high < 0 else math.inf)
    return (f"above={above}", f"below={below}") if room else ()


def close_dates(survey: Survey) -> Iterator[Change]:
    """Two dates of one record, which the code ignores, keep about as far apart as they were."""
    for point in (one for one in survey.points[:1] if len(one.sights) > 2):
        near: dict[tuple[str, str], list[float]] = {}
        for (name, text), gaps in quantities_at(survey, point).items():
            dates = [path_in(it) for it in survey.days(point) if it in text]
            if text.startswith("days_from(") and len({it[:-1] for it in dates}) == 1:
                ignored = all(it[1:] and not survey.usage.is_used(it) for it in dates)
                near |= {(name, text): gaps} if ignored else {}
        yield from _held(point, near, partial(_around, slack=0.05))


def twins(survey: Survey) -> Iterator[Change]:
    """A tested flag, or a written label, may only have gone along with an unused limit."""
    for point, limit in product(survey.points[:1], _unused(survey)):
        for (name, text), numbers in quantities_at(survey, point).items():
            under = [one < limit for one in numbers]
            for flag, values in point.values.items() if len(set(under)) == 2 else ():
                ways = set(zip(under, map(repr, values), strict=False))
                tested = path_in(flag)[1:] and survey.usage.is_used(path_in(flag))
                tested = tested or flag in survey.arguments
                if len(ways) == len(set(map(repr, values))) == 2 and tested and flag != text:
                    value = values[under.index(True)]
                    if survey.may_quote([value]) and is_number(point.sights[0].values.get(text)):
                        names = (
                            f"whether {name} is below {limit}",
                            f"whether {survey.name(flag)} is {value}",
                        )
                        tests = f"{text} < {limit}", f"{flag} == {value!r}".removesuffix(" == True")
                        yield point.guard("expect_equal", *tests, *map(repr, names))


def unused_sides(survey: Survey) -> Iterator[Change]:
    """A number that was on one side of an unused limit on one way, and on the other on another."""
    return _sides(survey, _unused(survey))


def other_sides(survey: Survey) -> Iterator[Change]:
    """A limit may really bear on another number, which changed sides when the tested one did."""
    stated = numbers_in(survey.evidence.task)
    return _sides(survey, [it for it in stated if survey.usage.compares_with(it)])


def _sides(survey: Survey, limits: Sequence[float]) -> Iterator[Change]:
    for limit in limits:
        found = {one: quantities_at(survey, one) for one in survey.points}
        sides = defaultdict(set)
        for quantities in found.values():
            for key, numbers in quantities.items():
                sides[key].add(_nearest([limit], numbers))
        rivals = {key for key, seen in sides.items() if len(seen - {()}) > 1}
        for point, quantities in found.items():
            untested = (it for it in quantities if not survey.usage.compares_with(limit, it[1]))
            own = {key: quantities[key] for key in untested if key in rivals}
            yield from _held(point, own, partial(_nearest, [limit]))


def _held(point: Point, quantities: Quantities, bound: Callable[..., Bounds]) -> Iterator[Change]:
    grouped: dict[Bounds, dict[str, str]] = defaultdict(dict)
    for (name, text), numbers in quantities.items():
        if (bounds := bound(numbers)) and point.is_new(text, bounds):
            grouped[bounds][name] = text
    return (point.in_range(texts, *bounds) for bounds, texts in grouped.items())


def _unused(survey: Survey) -> list[float]:
    """Those in the descriptions of the writes count too, since a write may have a limit."""
    writes = (it.description for it in survey.evidence.tools.values() if it.effect == "write")
    used = [it for one in survey.constants for it in ([one] if is_number(one) else _spelt(one))]
    made = [Counter(it.tool for it in one.run.writes) for one in survey.verdicts]
    used += [it for tool, it in made[0].items() if it > 1 and all(x[tool] == it for x in made)]
    stated = readings_in("\n".join([survey.evidence.task, *writes]), with_times=True)
    own = {one for readings in stated for one in readings}
    scaled = [it for it in used if it not in own]  # 5 does not stand for 500 if the task has both
    unused = (
        it
        for it in stated
        if not any(one in used or any(_means(x, one) for x in scaled) for one in it)
    )
    return sorted({one for readings in unused for one in readings if one > 1 or 0 < one < 1})


def _spelt(text: Any) -> list[float]:
    digits = re.findall(r"\d+(?:\.\d+)?", str(text))
    return [
        *map(float, digits),
        *(it for one in readings_in(str(text), with_times=True) for it in one),
    ]


def _means(used: Any, stated: float) -> bool:
    """As a percentage, in another unit, or as a bound that does not itself count."""
    forms = [stated * factor for factor in (1, 100, 60, 3600, 1000, 1e6)]
    forms += [math.log10(stated)] if stated >= 1000 else []
    rates = (stated / 100, 1 + stated / 100, 1 - stated / 100)
    forms += [it for it in rates if it not in (0, 1, 2)]  # which nearly all code has
    return any(math.isclose(float(used), one, abs_tol=1e-9 + (one >= 100)) for one in forms)


def _nearest(limits: Sequence[float], numbers: Sequence[float]) -> Bounds:
    above = [f"above={it}" for it in limits if numbers and it < min(numbers)][-1:]
    return *above, *[f"below={it}" for it in limits if numbers and it > max(numbers)][:1]


def _beside(name: str, limits: Sequence[Any], numbers: Sequence[float]) -> Bounds:
    gaps = [number - float(limit) for number, limit in zip(numbers, limits, strict=False)]
    return (f"above={name}",) if min(gaps) > 0 else (f"below={name}",) if max(gaps) < 0 else ()
