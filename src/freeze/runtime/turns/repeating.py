"""After a hand-off, tells the agent's new writes from repeats of the graph's, where one can."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from freeze.journal.records import Entry
from freeze.journal.undoing import standing_of
from freeze.runtime.folder.recordings import recorded_calls
from freeze.runtime.nodes import Turn
from freeze.text.spellings import figures
from freeze.tools import Tool, is_built_in
from freeze.tools.arguments import in_full
from freeze.trace import Call
from freeze.trace.likeness import alike
from freeze.values import as_rows, digest, leaves, plain


class GraphsWrites:
    """The writes among what the graph has `done`, beside the data that called for them."""

    def __init__(self, turn: Turn, done: Sequence[Entry], state: Mapping[str, Any]) -> None:
        self._turn = turn
        self._made = [it for it in done if it.changes_things and it.call.took_effect]
        # With the last reply, since a user who was asked twice may have changed their mind.
        said = (it.call for it in done if it.call.is_message and not it.error)
        self._messages = tuple({it.arguments["message"]: it for it in said}.values())
        read = [it.result for it in done if it.kind == "read"]
        self._data = as_rows([turn.run.inputs, dict(state), *read], numbered=False)

    def not_to_be_made_again(self) -> tuple[Call, ...]:
        """Those that were surely made as often as they are wanted: an equal call is a repeat."""
        times = Counter((it.tool, digest(it.call.arguments)) for it in self._made)
        return self._messages + tuple(
            it.call
            for it in self._made
            if standing_of(self._turn.history, it, by_reply_alone=True) == "accepted"
            and not self._may_be_wanted_more(it.call, times[it.tool, digest(it.call.arguments)])
        )

    def may_include(self, tool: Tool, arguments: Mapping[str, Any]) -> bool:
        """Whether nothing of substance tells this call from one that the graph made."""
        if not (earlier := [it for it in self._made if it.tool == tool.name]):
            return False
        now, known = plain(in_full(tool, arguments)), self._known_texts()
        if is_built_in(tool.name):
            return any(it.arguments == now for it in earlier)
        return not all(self._differ(_chosen(it), now, known) for it in earlier)

    def _may_be_wanted_more(self, write: Call, made: int) -> bool:
        in_runs = [[it for it in calls if it["tool"] == write.tool] for calls in self._recorded]
        if any(len({digest(it["arguments"]) for it in run}) < len(run) for run in in_runs):
            return True  # equal writes are a part of this task
        inputs = {it for it in self._turn.run.inputs.values() if isinstance(it, str)}
        own = _telling(plain(write.arguments)) - inputs
        fits = [[len(own & line) for line in lines] for lines in self._lists]
        if best := max((fit for each in fits for fit in each), default=0):
            return any(each.count(best) > made for each in fits)
        return any(run[1:] for run in in_runs)  # one of several, from a source that we do not see

    def _differ(self, old: Any, new: Any, known: set[str]) -> bool:
        """In a number, a shape or a thing that is named, and not just in wording."""
        if isinstance(old, dict) and isinstance(new, dict):
            return any(self._differ(old[name], new.get(name), known) for name in old)
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            pairs = zip(sorted(old, key=repr), sorted(new, key=repr), strict=True)
            return any(self._differ(*pair, known) for pair in pairs)
        if isinstance(old, str | None) and isinstance(new, str | None):
            before, after = (self._named(text or "", known) for text in (old, new))
            return bool(before - after and after - before) and not _is_respelt(
                old, new, before ^ after
            )
        return not alike(old, new)

    def _named(self, text: str, known: set[str]) -> set[str]:
        """What a text names: the run's data, anything with a digit, or a word of the task's."""
        whole = " ".join(words := _words(text))
        if whole in known or whole in _words(self._turn.folder.manifest.task):
            return {whole}
        return {it for it in words if it in known or any(map(str.isdigit, it))}

    def _known_texts(self) -> set[str]:
        """With those that the agent has read since."""
        read = [it.result for it in self._turn.history.entries.values() if it.kind == "read"]
        given = leaves([self._turn.run.inputs, as_rows(read, numbered=False)])
        return {" ".join(_words(it)) for it in given if isinstance(it, str)} - {""}

    @cached_property
    def _lists(self) -> list[list[set[Any]]]:
        return [[_telling(line) for line in lines] for lines in _lists(self._data)]

    @cached_property
    def _recorded(self) -> list[list[dict[str, Any]]]:
        return recorded_calls(self._turn.folder.path)


def _chosen(write: Entry) -> Any:
    """The arguments that the graph gave. A default, such as a fresh id, tells no calls apart."""

    def given(made: Any, asked: Any) -> Any:
        if isinstance(made, dict) and isinstance(asked, dict):
            return {name: given(it, asked[name]) for name, it in made.items() if name in asked}
        if isinstance(made, list) and isinstance(asked, list) and len(made) == len(asked):
            return list(map(given, made, asked))
        return made

    return given(plain(write.arguments), plain(write.call.arguments))


def _is_respelt(old: str | None, new: str | None, names: set[str]) -> bool:
    """Whether the `names` that only one text has are the other's numbers, written otherwise."""
    before, after = figures(old or ""), figures(new or "")
    are_numbers = all(re.fullmatch(r"[\d ./-]+(st|nd|rd|th)?", it) for it in names)
    return are_numbers and (before <= after or after <= before)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:[-.@/]\w+)*", text.casefold())


def _telling(value: Any) -> set[Any]:
    """What in it may tell one line of a list from another."""
    return {it for it in leaves(value) if not isinstance(it, bool | None)}


def _lists(value: Any) -> Iterator[Sequence[Any]]:
    """Each list inside the value, at any depth."""
    if isinstance(value, dict | list | tuple | set | frozenset):
        for part in dict.values(value) if isinstance(value, dict) else value:
            if isinstance(part, list | tuple):
                yield part
            yield from _lists(part)
