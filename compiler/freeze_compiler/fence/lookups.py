"""A look-up that every run made, and that the draft leaves out, may be a check.

An agent that looks a customer up before it pays them need not use the record: the tool would
have raised for an unknown id. So the call is put back, and is then guarded like any other.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from itertools import islice, product
from typing import Any

from freeze.tools import is_built_in
from freeze_compiler.drafts.changes import Change, Insert
from freeze_compiler.drafts.identifiers import first_free, noun
from freeze_compiler.drafts.syntax import called, code
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import same
from freeze_compiler.fence.survey import Point, Survey
from freeze_compiler.fence.usage import counted
from freeze_compiler.judge.sights import Sight
from freeze_compiler.judge.verdicts import Verdict

Arguments = Mapping[str, str]  # the code of each, by parameter

_MOST_SPELLINGS = 8  # of one call


def left_out(survey: Survey) -> Iterator[Change]:
    """Each comes back at the first place where its arguments are at hand."""
    unmade = {one.run: _unmade(survey, one) for one in survey.verdicts}
    taken = set(survey.names)
    for point in survey.points if any(unmade.values()) else ():
        first = point.sights[0]
        for read in unmade[first.run]:
            for arguments in _spellings(survey, point, read) if read in unmade[first.run] else ():
                found = [
                    _made_before(survey, point, sight, read.tool, arguments, unmade[sight.run])
                    for sight in point.sights
                ]
                if all(found):
                    for sight, own in zip(point.sights, found, strict=True):
                        unmade[sight.run] = [it for it in unmade[sight.run] if it not in own]
                    taken.add(name := first_free([noun(read.tool), f"{read.tool}_result"], taken))
                    given = ", ".join(f"{key}={text}" for key, text in arguments.items())
                    yield Insert(point.place.statement, f"{name} = {read.tool}({given})")
                    break


def _unmade(survey: Survey, verdict: Verdict) -> list[Event]:
    """Not a search that the draft only words otherwise."""
    run, world = verdict.run, survey.judge.world
    calls = [one.call for one in verdict.attempt.made if not is_built_in(one.call.tool)]
    explained = {it for call in calls for it in world.recorded(run, call.tool, call.arguments)}
    used = {call.tool for call in calls}
    return [
        read
        for read in run.reads
        if read not in explained and not read.error and not is_built_in(read.tool)
        if not (read.tool in used and isinstance(read.result, list))
    ]


def _spellings(survey: Survey, point: Point, read: Event) -> Iterator[Arguments]:
    """Ways to give a read its arguments, some of which must be at hand."""
    ways, are_several = [], len({one.run for one in point.sights}) > 1
    for value in read.arguments.values():
        texts = [t for t, it in point.values.items() if same(it[0], value) and not counted(t)]
        texts.sort(key=lambda text: (text not in survey.arguments, len(text)))
        may_be_fixed = are_several or str(value) in survey.evidence.brief  # and no run's own data
        ways.append([*texts, *[_literal(value)] * (may_be_fixed and _may_write(survey, value))])
    for spelling in islice(product(*ways), _MOST_SPELLINGS):
        if any(text in point.values for text in spelling):
            yield dict(zip(read.arguments, spelling, strict=True))


def _may_write(survey: Survey, value: Any) -> bool:
    parts = value if isinstance(value, list | tuple) else [value]
    return survey.may_quote(parts, also=(date, Decimal))


def _literal(value: Any) -> str:
    return repr(value).removeprefix("datetime.") if isinstance(value, date) else repr(value)


def _made_before(
    survey: Survey, point: Point, sight: Sight, tool: str, arguments: Arguments, unmade: list[Event]
) -> list[Event]:
    """The run's calls of this kind that came before what it did here."""

    def gives(texts: Arguments, call: Event) -> bool:
        return all(
            same(sight.values[text], call.arguments.get(name))
            if text in sight.values
            else _literal(call.arguments.get(name)) == text
            for name, text in texts.items()
        )

    alike = [it for it in unmade if it.tool == tool and it.arguments.keys() == arguments.keys()]
    if not (alike := [it for it in alike if gives(arguments, it)]) or not sight.run.writes:
        return alike
    for write, act in product(sight.run.writes, point.acts):
        given = {name: code(it) for name, it in survey.script.arguments(act).items()}
        known = {name: text for name, text in given.items() if text in sight.values}
        if write.tool == called(act) and gives(known, write):
            return [it for it in alike if it.epoch <= write.epoch]
    return []
