"""What a script has at hand as it reaches its statements, on the runs that it repeats."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from freeze_compiler.drafts.changes import Insert, changed
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.evidence.runs import Run
from freeze_compiler.judge.verdicts import Judge, Verdict

_MOST = 40  # sights of one statement in one run
_SCOPE = "__globals__(), __locals__()"


@dataclass(frozen=True)
class Sight:
    """`values` are by their code, as in `order["total"]` and `len(rows)`. Bulk is left out."""

    run: Run
    values: Mapping[str, Any]


def sights(
    script: Script,
    judge: Judge,
    verdicts: Sequence[Verdict],
    places: Iterable[Place],
    more: Mapping[Place, Collection[str]] | None = None,
) -> dict[Place, list[Sight]]:
    """Of each place's variables, and of the expressions in `more`."""
    places = list(dict.fromkeys(places))

    def look(number: int, place: Place) -> Insert:
        wanted = dict.fromkeys([*sorted(place.bound), *(more or {}).get(place, ())])
        texts = repr("\0".join(wanted))  # as code, they would take far longer to parse
        return Insert(place.statement, f"__sight__({number}, {texts}, {_SCOPE}, {_MOST})")

    source = changed(script.module, (look(*pair) for pair in enumerate(places)))
    watched = list(zip(verdicts, judge.watch(source, verdicts), strict=True))
    return {
        place: [Sight(one.run, values) for one, seen in watched for values in seen.get(number, ())]
        for number, place in enumerate(places)
    }
