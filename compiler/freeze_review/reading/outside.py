"""The names by which code reaches the world without a tool."""

import builtins
import re
from collections.abc import Iterable
from dataclasses import replace

from freeze_review.workflow import Origin, Source

_CONTAINED = re.compile(  # modules that only compute
    r"""(__future__|abc|bisect|calendar|collections|contextlib|copy|csv|dataclasses|datetime
    |decimal|difflib|enum|fractions|functools|heapq|itertools|json|math|operator|pprint|pydantic
    |re|statistics|string|textwrap|time|typing|typing_extensions|unicodedata|zoneinfo|langgraph\.graph
    |freeze\.(convert|errors|guards|runtime))(\.|$)""",
    re.VERBOSE,
)
_UNCONTAINED = frozenset({"__import__", "eval", "exec", "open"})
_SOME_FILE = Source("library", "a file")
_CLOCK = re.compile(r"datetime\.date(time)?\.(now|today|utcnow)|time\.(?!sleep|strptime)\w+")


def is_outside_module(name: str) -> bool:
    return not (name.startswith(".") or _CONTAINED.match(name))


def is_outside_builtin(name: str) -> bool:
    return name in _UNCONTAINED


def outer_source(name: str, is_confined: bool) -> Source | None:
    """For a builtin or an import, by its full name, that may give another value in each run."""
    if _CLOCK.fullmatch(name):
        return Source("unknown", "the clock")
    is_builtin = hasattr(builtins, name.partition(".")[0])
    is_outside = is_outside_builtin(name) if is_builtin else is_outside_module(name)
    if is_outside and is_confined:
        return _SOME_FILE if name == "open" else Source("library", name.partition(".")[0])
    return Source("unknown", name) if is_outside else None


def file_named(text: str, folders: Iterable[str]) -> Source | None:
    """For a whole path in a granted folder, and not the start of one that is put together."""
    is_granted = text.removeprefix("./").startswith(tuple(f"{one}/" for one in folders))
    return Source("file", text) if is_granted and re.fullmatch(r".+\.\w+", text) else None


def with_files(result: Origin, function: Origin) -> Origin:
    """What `open` or a library makes of a file's path comes from that file."""
    files = {one for one in result.holds if isinstance(one, Source)}
    if not files or all(one.kind != "library" for one in function.sources):
        return result
    sources = (result.sources - (function.sources & {_SOME_FILE})) | files
    return replace(result, sources=sources, holds=result.holds - files)
