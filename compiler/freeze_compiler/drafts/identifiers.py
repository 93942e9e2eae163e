"""Identifiers and their words, made from any text."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import chain, count

from pydantic import BaseModel

# What pydantic and LangGraph keep for themselves.
_NO_FIELDS = frozenset(
    (*dir(BaseModel), "Config", "cls", "checkpoint_id", "checkpoint_ns", "config", "configurable")
)
# What the generated files import or define.
GENERATED = frozenset(
    """Answer Answered Any BaseState END Example Final Frame GuardTripped Inputs Literal Mapping
    NoReturn NotRequired Protocol START Series State StateGraph Tools TypedDict Update built
    confined decisions state tools""".split()  # noqa: SIM905
)
_RESERVED = frozenset(
    (*keyword.kwlist, *dir(builtins), *_NO_FIELDS, *GENERATED, "Counter", "Decimal", "output")
) - {"copyright", "credits", "exit", "help", "license", "quit"}  # there only in some interpreters
_MARKS = ("first_guess", "known_as", "may_repeat", "only_if")

_VERBS = re.compile(
    r"^(get|list|search|find|read|fetch|look_?up|load|locate|open|query|check|show|view)(_|$)"
)
_COLLECTIVES = frozenset(
    """agenda backlog calendar catalog catalogue data history inventory ledger list log menu
    programme queue roster rota schedule stock timetable workload""".split()  # noqa: SIM905
)


def snake(text: str) -> str:
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+", ascii_text)
    return "_".join(words[:6]).lower().lstrip("0123456789_")


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in snake(name).split("_"))


def spoken(name: str) -> str:
    return name.replace("_", " ").strip()


def noun(tool: str, *, listed: bool = False) -> str:
    """What a read tool gives: `search_parcels` gives parcels, and `get_order_by_id` an order."""
    name = re.sub(r"_(look_?up|query|search)$", "", _VERBS.sub("", snake(tool)))
    name = re.sub(r"(_(information|info|details))?(_(by|for|of|from|with)(_.*)?)?$", "", name)
    name = re.sub(r"(?<=[^sui]s)_(at|due|in|near|on|to)(_.*)?$", "", name)
    if listed and plural(name) != name:  # in `games_played`, the rows are the games
        name = re.sub(r"(?<=[^sui]s)_[a-z]+$", "", name)
    return name or "result"


def singular(name: str) -> str:
    for ending, replacement in (("ies", "y"), ("lves", "lf"), ("sses", "ss"), ("tuses", "tus")):
        if name.endswith(ending):
            return name.removesuffix(ending) + replacement
    if name.endswith(("ches", "shes", "xes")):
        return name[:-2]
    return name if name.endswith(("ss", "us", "is")) else name.removesuffix("s")


def plural(name: str) -> str:
    if singular(name) != name or name.rpartition("_")[2] in _COLLECTIVES:
        return name
    if re.search(r"[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    if name.endswith("lf"):
        return f"{name[:-1]}ves"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


def member(rows: str) -> str:
    """What one row is called: an event is one of the events, and an entry one of a timetable."""
    if rows.rpartition("_")[2] in _COLLECTIVES:
        return "item" if rows.endswith(("stock", "inventory")) else "entry"
    return singular(rows)


def listing(phrases: Iterable[str], word: str = "and") -> str:
    *early, final = dict.fromkeys(phrases)
    return f"{', '.join(early)} {word} {final}" if early else final


def field_names(names: Collection[str], *, taken: Collection[str] = ()) -> dict[str, str]:
    """What each of these is called in a pydantic model: the same, wherever that can be."""
    fields: dict[str, str] = {}
    for name in names:
        own = name
        if not name.isidentifier() or name.startswith("_"):
            own = f"{snake(name) or 'value'}_"
        elif keyword.iskeyword(name) or name in (*_NO_FIELDS, *taken, *_MARKS):
            own = f"{name}_"
        while own != name and own in (*names, *fields.values()):
            own += "_"
        fields[name] = own
    return fields


def first_free(candidates: Iterable[str], taken: Iterable[str], *, joint: str = "_") -> str:
    """The first candidate that is a name and is free; failing that, the best one with a number."""
    taken = _RESERVED.union(taken)
    usable = [name for name in candidates if name.isidentifier() and not name.startswith("model_")]
    best = usable[0] if usable else "value"
    numbered = (f"{best}{joint}{number}" for number in count(2))
    return next(name for name in chain(usable or [best], numbered) if name not in taken)
