"""Identifiers and their words, made from any text."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count

from pydantic import BaseModel

from freeze_compiler.ir import library
from freeze_compiler.ir.printer import spelling

RESERVED = frozenset(
    (
        *keyword.kwlist,
        *dir(builtins),
        *(name for name in dir(BaseModel) if not name.startswith("_")),
        *(spelling(name)[0].partition(".")[0] for name in library.GLOBALS),
        # What the generated files import or define, and what LangGraph keeps for itself.
        *"""Answer Any BaseState END Example GuardTripped Inputs Iterable Literal Mapping
        NotRequired Path Protocol START State StateGraph ToolError Tools TypedDict UUID Update
        builtins cast decide decisions dt graph node nodes only_if output self state tools
        checkpoint_id checkpoint_ns config configurable""".split(),  # noqa: SIM905
    )
) - {"copyright", "credits", "exit", "help", "license", "quit"}  # there only in some interpreters

_VERBS = re.compile(
    r"^(get|list|search|find|read|fetch|look_?up|load|open|query|check|show|view)(_|$)"
)


def snake(text: str) -> str:
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+", ascii_text)
    return "_".join(words[:6]).lower().lstrip("0123456789_")


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in snake(name).split("_"))


def spoken(name: str) -> str:
    return name.replace("_", " ").strip()


def noun(tool: str) -> str:
    """What a read tool gives: `search_events` gives events, and `get_order_by_id` an order."""
    name = _VERBS.sub("", snake(tool))
    return (
        re.sub(r"(_(information|info|details))?(_(by|for|of|from|with)_.*)?$", "", name) or "result"
    )


def singular(name: str) -> str:
    for ending, replacement in (("ies", "y"), ("lves", "lf"), ("sses", "ss"), ("tuses", "tus")):
        if name.endswith(ending):
            return name.removesuffix(ending) + replacement
    if name.endswith(("ches", "shes", "xes")):
        return name[:-2]
    return name if name.endswith(("ss", "us", "is")) else name.removesuffix("s")


def plural(name: str) -> str:
    if singular(name) != name or name.endswith(("stock", "data", "history", "inventory")):
        return name
    if re.search(r"[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    if name.endswith("lf"):
        return f"{name[:-1]}ves"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


def listing(phrases: Iterable[str], word: str = "and") -> str:
    *early, final = dict.fromkeys(phrases)
    return f"{', '.join(early)} {word} {final}" if early else final


def first_free(candidates: Iterable[str], taken: Iterable[str], *, joint: str = "_") -> str:
    """The first candidate that is a name and is free; failing that, the best one with a number."""
    taken = RESERVED.union(taken)
    usable = [name for name in candidates if name.isidentifier() and not name.startswith("model_")]
    best = usable[0] if usable else "value"
    numbered = (f"{best}{joint}{number}" for number in count(2))
    return next(name for name in chain(usable or [best], numbered) if name not in taken)
