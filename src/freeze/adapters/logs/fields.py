"""What a log's record says beside its messages: where those are, how it ended, and its cost."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from freeze.adapters.logs.runs import LogError

_DEPTH = 3
_VERDICTS = re.compile(
    r"(is_?|was_?|task_?)?(success(ful)?|succeeded|passed|correct(ness)?|solved|resolved|reward)"
)
# These say how a run ended only where they are its own: further in, they may be of its data.
_OWN_VERDICTS = ("ok", "pass", "score", "status", "outcome", "verdict", "result")
_FAULTS = ("failed", "failure", "is_error", "error", "exception")
_GOOD = re.compile(r"true|yes|ok|succe\w+|pass(ed)?|correct|(re)?solved|completed?|done")
_BAD = re.compile(
    r"false|no|fail\w*|error\w*|wrong|(in|un|not.?)(correct|success\w*|(re)?solved|complete\w*)"
    r"|timed?.?out|cancell?ed|aborted|interrupted|rejected|partial\w*"
)
_RULE = re.compile(r"(.*?)\s*(?:(>=|=)\s*(.*))?", re.DOTALL)
_USAGES = ("usage", "usage_metadata", "usage_details", "usageDetails", "token_usage")
_TOKENS = (
    ("total_tokens",),
    ("totalTokens",),
    ("total",),
    ("input_tokens", "output_tokens"),
    ("prompt_tokens", "completion_tokens"),
    ("input", "output"),
)
_COSTS = ("total_cost", "totalCost", "calculatedTotalCost", "cost", "cost_usd", "total_cost_usd")


@dataclass(frozen=True)
class Layout:
    """What the user says of a log. `success` is "a.b", "a=good", "a>=4", or "none" for no field.

    `judged_by` gathers the fields that told a run's success.
    """

    messages: str | None = None
    success: str | None = None
    judged_by: set[str] = field(default_factory=set)

    def succeeded(self, where: str, record: Mapping[str, Any]) -> bool | None:
        """None if the record does not say. Of several fields, each must say so."""
        if self.success == "none":
            return None
        said = self._by_rule(where, record) if self.success else dict(_usual(where, record))
        self.judged_by.update(said)
        return all(said.values()) if said else None

    def _by_rule(self, where: str, record: Mapping[str, Any]) -> dict[str, bool]:
        rule = _RULE.fullmatch(self.success or "")
        assert rule
        name, sign, wanted = rule.groups()
        if (value := dict(nested(record)).get(name)) is None:
            return {}
        if sign == "=":
            numbers = _number(value), _number(wanted)
            is_equal = str(value).strip().lower() == wanted.lower()
            return {name: is_equal or (None not in numbers and numbers[0] == numbers[1])}
        if sign:
            if (least := _number(wanted)) is None:
                raise LogError(f"--success needs a number after >=, not {wanted!r}.")
            return {name: (number := _number(value)) is not None and number >= least}
        if (verdict := _verdict(where, name, value)) is None:
            raise _unclear(where, name, value)
        return {name: verdict}


def nested(record: Mapping[str, Any], depth: int = _DEPTH) -> Iterator[tuple[str, Any]]:
    """Each field, and those of the objects inside, by a name such as "result.messages"."""
    for name, value in record.items():
        yield name, value
        if isinstance(value, dict) and depth > 1:
            yield from ((f"{name}.{inner}", it) for inner, it in nested(value, depth - 1))


def unquoted(value: Any) -> Any:
    """Tables and exports often hold JSON as text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{", '"'):
        with suppress(RecursionError, ValueError):
            return json.loads(value)
    return value


def tokens_in(record: Mapping[str, Any]) -> int:
    usages = (unquoted(record.get(key)) for key in _USAGES)
    places = [(it, _TOKENS) for it in usages if isinstance(it, dict)]
    for usage, forms in (*places, (record, [it for it in _TOKENS if "oken" in it[0]])):
        for keys in forms:
            if count := sum(_number(usage.get(key)) or 0 for key in keys):
                return int(count)
    return 0


def cost_in(record: Mapping[str, Any]) -> float:
    return next(filter(None, (_number(record.get(key)) for key in _COSTS)), 0.0)


def _usual(where: str, record: Mapping[str, Any]) -> Iterator[tuple[str, bool]]:
    for path, value in nested(record, 2):
        name = path.lower()
        if _VERDICTS.fullmatch(name.rpartition(".")[2]) and not isinstance(value, dict | list):
            verdict = False if value in (None, "") else _verdict(where, path, value)
            if verdict is None:
                raise _unclear(where, path, value)
            yield path, verdict
        elif name in _OWN_VERDICTS:
            is_answer = name == "result" and not isinstance(value, str)
            is_code = name == "status" and _number(value) is not None
            if not (is_answer or is_code) and (said := _own(where, path, value)) is not None:
                yield path, said
        elif name in _FAULTS and value and str(value).lower() not in ("false", "none", "null", "0"):
            yield path, False


def _own(where: str, name: str, value: Any) -> bool | None:
    if name.lower() == "result":  # mostly the answer, which may well be "no" or "3"
        is_verdict = re.fullmatch(r"succe\w+|pass(ed)?|fail(ed|ure)?|error", value.lower())
        return _verdict(where, name, value) if is_verdict else None
    return _verdict(where, name, value)


def _verdict(where: str, name: str, value: Any) -> bool | None:
    if (number := _number(value)) is not None:
        if number > 1:
            raise _unclear(where, name, value)
        return number == 1
    word = str(value).strip().lower()
    return True if _GOOD.fullmatch(word) else False if _BAD.fullmatch(word) else None


def _number(value: Any) -> float | None:
    with suppress(OverflowError, TypeError, ValueError):
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number
    return None


def _unclear(where: str, name: str, value: Any) -> LogError:
    rule = f"{name}=VALUE" if _number(value) is None else f"{name}>=NUMBER"
    return LogError(
        f"{where} has {name} of {value!r:.60}, which does not say whether it succeeded. Give "
        f"--success '{rule}', or --success none to learn from every run."
    )
