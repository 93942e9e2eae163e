"""Writes a template, and reads a request by one."""

from collections.abc import Sequence
from contextlib import suppress

from freeze.adapters.logs.runs import LogError
from freeze.tools.task import pieces


def assembled(texts: Sequence[str], names: Sequence[str]) -> str:
    """The template with these fixed texts, and a slot between each and the next."""
    slots = [*(f"{{{name}}}" for name in names), ""]
    return "".join(fixed(text) + slot for text, slot in zip(texts, slots, strict=True))


def fixed(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def fits(template: str, request: str) -> bool:
    with suppress(LogError):
        read(template, request)
        return True
    return False


def read(template: str, request: str) -> dict[str, str]:
    """The inputs with which the template gives this request. Raises LogError."""
    texts, names = pieces(template.strip())
    forwards = _cut(texts, request)
    backwards = _cut([text[::-1] for text in texts[::-1]], request[::-1])
    readings = []
    for values in (forwards, backwards and [value[::-1] for value in backwards[::-1]]):
        inputs = dict(zip(names, values or (), strict=False))
        if values == [inputs.get(name) for name in names] and inputs not in readings:
            readings.append(inputs)
    if not readings:
        raise LogError(f"has a request that does not fit the template: {request[:300]!r}.")
    if readings[1:]:
        raise LogError(
            f"has a request that fits the template both as {readings[0]} and as {readings[1]}. "
            "Make those slots one."
        )
    return readings[0]


def _cut(texts: list[str], request: str) -> list[str] | None:
    """What lies between the fixed texts, with each of them placed as early as it can be."""
    if len(texts) == 1:
        return [] if texts == [request] else None
    start, end = len(texts[0]), len(request) - len(texts[-1])
    if not (request.startswith(texts[0]) and request.endswith(texts[-1]) and start <= end):
        return None
    values = []
    for text in texts[1:-1]:
        if (found := request.find(text, start, end)) < 0:
            return None
        values.append(request[start:found])
        start = found + len(text)
    return [*values, request[start:end]]
