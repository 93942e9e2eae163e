"""An agent's tools, as far as their calls show them. No log says which of them write."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from freeze.adapters.logs.conversion import arguments_of
from freeze.adapters.logs.failures import reads_as_error
from freeze.adapters.logs.results import as_data
from freeze.adapters.logs.runs import LogError, LoggedCall, LoggedRun
from freeze.tools import ask_user
from freeze.tools.foreign.described import python_name

_READS = re.compile(
    r"get|list|search|find|fetch|read|lookup|look|query|retrieve|count|view|show|describe|inspect"
    r"|check|calculate|calculator|compute|think|browse|grep|estimate|compare"
)
_READ_NOUNS = re.compile(r"details|info|information|status|history|balance|summary|stats")
_WRITES = re.compile(
    r"add|append|apply|approve|archive|assign|cancel|change|claim|clear|close|create|delete|drop"
    r"|edit|execute|flag|forward|increment|insert|make|mark|modify|move|notify|pay|post|publish"
    r"|put|record|reject|remove|rename|replace|reply|reserve|reset|save|send|set|share|store"
    r"|submit|subscribe|sync|toggle|transfer|update|upload|upsert|write"
)
_SECOND_ACT = re.compile(r"\b(and|or|then)\b|\bcheck (in|out|off)\b")
_CHANGE = re.compile(
    r"\s*(?i:insert\s+into|update\s+\S+\s+set|delete\s+from|merge\s+into|(drop|alter|create)\s+table"
    r"|truncate\s|mutation\s*\w*\s*[({])|(POST|PUT|PATCH|DELETE)$"
)
_ENOUGH_RESULTS = 200  # to tell a type by


@dataclass(frozen=True)
class LoggedTool:
    """Types are source code. `why` is the ground for `writes`."""

    name: str
    writes: bool
    why: str
    parameters: dict[str, str]
    optional: frozenset[str]
    returns: str | None


def tools_in(
    runs: Iterable[LoggedRun], reads: Collection[str] = (), writes: Collection[str] = ()
) -> dict[str, LoggedTool]:
    """`reads` and `writes` are what the user knows. Raises LogError."""
    calls: dict[str, list[LoggedCall]] = {}
    for call in (call for run in runs for call in run.calls if not call.is_question):
        calls.setdefault(python_name(call.tool), []).append(call)
    told = dict.fromkeys(map(python_name, reads), False)
    if both := sorted(told.keys() & map(python_name, writes)):
        raise LogError(f"{both[0]} is given to both --reads and --writes. Choose one.")
    told |= dict.fromkeys(map(python_name, writes), True)
    if unknown := sorted(told.keys() - calls.keys()):
        raise LogError(f"No run calls {unknown[0]}. The tools are: {', '.join(sorted(calls))}.")
    tools = (_tool(name, calls[name], told.get(name)) for name in sorted(calls))
    return {it.name: it for it in tools if _can_be_written(it)}


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _tool(name: str, calls: Sequence[LoggedCall], writes: bool | None) -> LoggedTool:
    good = [it for it in calls if it.result is not ... and not reads_as_error(it)]
    given = [found for it in good or calls if (found := arguments_of(it)) is not None]
    step = 1 + len(good) // _ENOUGH_RESULTS
    # Results that start otherwise may be of another type, however rare they are.
    sample = [*good[::step], *{str(it.result)[:1]: it for it in good}.values()]
    results = [as_data(it.result) for it in sample]
    uses = Counter(parameter for arguments in given for parameter in arguments)
    parameters = {it: _type([each[it] for each in given if it in each]) for it in uses}
    optional = frozenset(it for it, count in uses.items() if count < len(given))
    effect = _effect(name, given, results) if writes is None else (writes, "you said so")
    return LoggedTool(name, *effect, parameters, optional, _returned(results))


def _effect(name: str, given: Sequence[dict[str, Any]], results: Sequence[Any]) -> tuple[bool, str]:
    """A write taken for a read could be repeated or dropped, so whatever is in doubt is a write."""
    words = words_of(name)
    verb = next((it for it in words if _READS.fullmatch(it) or _WRITES.fullmatch(it)), None)
    if verb and _WRITES.fullmatch(verb):
        return True, f"its name has {verb!r}"
    sign = verb or next(filter(_READ_NOUNS.fullmatch, words[-1:]), None)
    if not sign or _SECOND_ACT.search(" ".join(words)):
        return True, "nothing shows that it only reads"
    if any(isinstance(it, str) and _CHANGE.match(it) for each in given for it in each.values()):
        return True, "it is given statements that change data"
    gives_data = any(isinstance(it, dict | list | int | float) for it in results)
    if sign != words[0] and not gives_data and len({*map(str, results)}) < 2:
        return True, "it gives no data"
    return False, f"its name has {sign!r}"


def _returned(results: Sequence[Any]) -> str | None:
    """Among texts, one that reads as a number is text too, as an id may be."""
    kinds = {type(it) for it in results}
    if str in kinds and not kinds & {dict, list}:
        return "str"
    return _type(results) if kinds and kinds <= {dict, list, str, int, float, bool} else None


def _type(values: Iterable[Any]) -> str:
    kinds = {type(it) for it in values}
    names = {str: "str", int: "int", float: "float", bool: "bool", type(None): "None"}
    names |= {list: "list[Any]", dict: "dict[str, Any]"}
    return "Any" if kinds <= {type(None)} else " | ".join(names[it] for it in names if it in kinds)


def _can_be_written(tool: LoggedTool) -> bool:
    is_built_in = tool.name == ask_user.name and [*tool.parameters] == ["message"]
    names = (tool.name, *tool.parameters)
    return not is_built_in and all(it.isidentifier() and not it.startswith("__") for it in names)
