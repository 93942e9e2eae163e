"""Answers a second opinion's decisions from those that the graph has made, with no model call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from freeze.values import leaves

_KINDS: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "array": list,
    "object": dict,
    "null": type(None),
}


@dataclass(frozen=True)
class Judged:
    question: str
    evidence: Mapping[str, Any]
    answer: Mapping[str, Any]


class Judgements:
    """Two authors word a question differently, so it is known by its evidence and its options."""

    def __init__(self) -> None:
        self._used: set[tuple[int, str]] = set()

    def answer(
        self,
        made: Sequence[Judged],
        question: str,
        blanks: Sequence[Mapping[str, Any]],
        evidence: Mapping[str, Any],
    ) -> dict[str, Any] | None:
        """A value for each blank, or None if the graph has not judged that. Each serves once."""
        about = [(n, one) for n, one in enumerate(made) if _overlaps(one.evidence, evidence)]
        fields = [(n, one, name) for n, one in about for name in one.answer]
        found: dict[str, Any] = {}
        for blank in blanks:
            if any(found.get(name) not in it for name, it in blank.get("only_if", {}).items()):
                found[blank["name"]] = None
                continue
            fitting = [
                (name != blank["name"], -_nearness(one.question, question), n, name)
                for n, one, name in fields
                if (n, name) not in self._used and _fits(one.answer[name], blank)
            ]
            if not fitting:
                return None
            *_, n, name = min(fitting, key=lambda it: it[:3])
            self._used.add((n, name))
            found[blank["name"]] = made[n].answer[name]
        return found


def _nearness(ours: str, theirs: str) -> float:
    return SequenceMatcher(None, ours.split(), theirs.split()).ratio()


def _overlaps(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> bool:
    """Whether the longest text that one was shown was shown to the other."""
    one, other = ([*map(str, leaves(it))] for it in (ours, theirs))
    pairs = ((one, other), (other, one))
    return any(max(a, key=len, default="") in "\n".join(b) for a, b in pairs)


def _fits(value: Any, blank: Mapping[str, Any]) -> bool:
    schema, options = blank.get("schema") or {}, blank.get("options")
    if options is not None:
        many = schema.get("type") == "array"
        return all(it in options for it in (value if many and isinstance(value, list) else [value]))
    forms = schema.get("anyOf", [schema])
    return any(isinstance(value, _KINDS.get(it.get("type"), object)) for it in forms)
