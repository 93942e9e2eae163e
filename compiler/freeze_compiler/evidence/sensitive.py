"""Which fields a task marks as sensitive, and where they stand in a run."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

from freeze.tools import ASK_USER
from freeze.trace import Trace

Path = tuple[str, ...]  # an input's name or a tool's, then a parameter's and those of keys
OUTPUT: Path = ("output",)


class Marks:
    """A mark such as "customer.name" covers any path that holds those names in a row.

    "!text" is no mark, but declares a value to be no secret.
    """

    def __init__(self, marks: Iterable[str]) -> None:
        self.given = sorted(set(marks))
        self.fields = [mark for mark in self.given if not mark.startswith("!")]
        self.public = [mark[1:] for mark in self.given if mark.startswith("!")]

    @classmethod
    def of(cls, traces: Iterable[Trace]) -> Self:
        return cls(mark for trace in traces for mark in trace.sensitive)

    def covering(self, path: Path) -> list[str]:
        spelt = f".{'.'.join(path)}.".casefold()
        marks = [mark for mark in self.fields if f".{mark}.".casefold() in spelt]
        # What the user says is theirs, but the words of a message are the program's own.
        return [it for it in marks if it != ASK_USER] if path == (ASK_USER, "message") else marks


def leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Every value that is not a container, with its path."""
    if isinstance(value, dict):
        for key, item in dict.items(value):
            yield from leaves(item, (*path, str(key)))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, path)
    elif isinstance(value, set | frozenset):
        yield from leaves(sorted(value, key=repr), path)
    else:
        yield path, value


def fields_of(inputs: Any, calls: Iterable[Any], output: Any) -> Iterator[tuple[Path, Any]]:
    """The leaves of a trace or a recording."""
    yield from leaves(inputs, ())
    for call in calls:
        yield from leaves([call.arguments, call.result], (call.tool,))
    yield from leaves(output, OUTPUT)
