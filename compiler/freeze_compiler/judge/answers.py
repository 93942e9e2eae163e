"""What a run suggests as the answer to a decision that it made in its head."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from freeze.testing.tape import Tape
from freeze.trace import Call
from freeze.trace.likeness import is_number, same
from freeze.values import plain
from freeze_compiler.drafts.user_replies import GO_AHEAD
from freeze_compiler.evidence.numbers import numbers_in
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.values import distinct
from freeze_compiler.evidence.wording import words
from freeze_compiler.judge.sandbox import Blank

_TYPES = {"string": str, "boolean": bool, "array": list, "object": dict}
_NUMBERS = {"decimal": Decimal, "integer": int, "number": float}


def candidates(
    blank: Blank, blanks: Sequence[Blank], question: str, evidence: Any, run: Run, tape: Tape
) -> list[Any]:
    """The likeliest first. Where the run put that very question, its answer is the only one."""
    for step in run.trace.steps:
        for one in step.judgements if not step.error else ():
            if one.question == question and same(_values(one.evidence), _values(evidence)):
                answer = plain(one.answer)
                is_record = isinstance(answer, dict) and {b.name for b in blanks} == answer.keys()
                return [answer[blank.name] if is_record else answer]
    if question.startswith(GO_AHEAD):  # a "no" must not become an example of a yes
        return [not all(call.is_message for call in tape.due)]
    used, shown = set(tape.given), str(evidence)
    calls = [call for place, call in enumerate(tape.calls) if place not in used]
    due = sorted(tape.due, key=lambda call: -_overlap(call, shown))
    if blank.many:
        return _lists(blank, calls, tape.due, run.output)
    named = [call.arguments[blank.name] for call in (*due, *calls) if blank.name in call.arguments]
    marked = [one.answer for step in run.trace.steps for one in step.judgements]
    given = [value for call in (*due, *calls) for value in _parts(call.arguments)]
    asked = words(blank.name if blanks[1:] else f"{question} {blank.name}")
    pairs = (pair for call in (*due, *calls) for pair in call.arguments.items())
    fitting = {
        (len(asked & words(name)) / len(words(name) or "?"), n): it
        for n, (name, it) in enumerate(pairs)
    }
    alike = [fitting[key] for key in sorted(fitting, key=lambda key: (-key[0], key[1])) if key[0]]
    hints = [*named, *(call.tool for call in due), *alike, *marked, *given]
    hints.insert(len(hints) if named or alike else 0, None)  # for a field that may be absent
    hints += [*_parts(run.output), run.output]
    if blank.options is not None:
        return sorted(blank.options, key=lambda option: _place(option, hints))
    if blank.schema.get("type") == "boolean":
        return [True, False]
    return distinct(
        one for one in hints if one not in [call.tool for call in due] and _fits(one, blank)
    )


def guesses(blank: Blank, evidence: Any) -> list[Any]:
    """Where a run shows no answer, as of an amount that it only compared, some that may do."""
    if blank.options is not None or blank.many:
        return []
    numbers = [Decimal(str(it)) for it in numbers_in(str(evidence)[:4000])]
    forms = blank.schema.get("anyOf", [blank.schema])
    kinds = (_NUMBERS.get(str(form.get("format") or form.get("type"))) for form in forms)
    return [kind(it) for kind in kinds if kind for it in sorted(numbers, key=_is_whole)[:12]]


def _is_whole(number: Decimal) -> bool:
    return number == int(number)


def _values(evidence: dict[str, Any]) -> list[Any]:
    return sorted(plain(evidence).values(), key=repr)


def _fits(value: Any, blank: Blank) -> bool:
    forms = blank.schema.get("anyOf", [blank.schema])
    return any(
        is_number(value)
        if form.get("type") in ("integer", "number") or form.get("format") == "decimal"
        else value is None
        if form.get("type") == "null"
        else hasattr(value, "isoformat")
        if "format" in form
        else value is not None and isinstance(value, _TYPES.get(form.get("type"), object))
        for form in forms
    )


def _lists(blank: Blank, calls: list[Call], due: list[Call], output: Any) -> list[Any]:
    """What the run wrote with, or else all that it tried, in its order."""
    found = [
        [value for call in some for value in _items([call.arguments.get(blank.name)])]
        for some in (due, calls)
    ]
    by_tool = [
        [call for call in calls if call.tool == tool] for tool in distinct(c.tool for c in calls)
    ]
    found += [
        [x for c in some for x in _items(c.arguments.values())] for some in (*by_tool, due, calls)
    ]
    found += [one for call in due for one in call.arguments.values() if isinstance(one, list)]
    found.append(list(_items([output])))
    if (options := blank.options) is not None:
        found = [[one for value in some for one in options if same(one, value)] for some in found]
    lists = (distinct(value for value in some if value is not None) for some in found)
    return distinct([*filter(None, lists), []])


def _items(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list | tuple) else [value]


def _parts(value: Any) -> Iterator[Any]:
    """What a record or a list holds, at any depth."""
    for part in (
        value.values() if isinstance(value, dict) else _items([value] * (type(value) is list))
    ):
        yield part
        yield from _parts(part)


def _overlap(call: Call, evidence: str) -> int:
    words = (re.escape(str(value)[:200]) for value in call.arguments.values())
    return sum(bool(re.search(rf"(?<!\w){word}(?!\w)", evidence)) for word in words)


def _place(option: Any, hints: list[Any]) -> int:
    return next((n for n, hint in enumerate(hints) if same(option, hint)), len(hints))
