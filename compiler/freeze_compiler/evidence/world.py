"""What a read would have returned in a recorded run, even with arguments that the run never used.

A run that searched more widely saw the rows of a narrower search too. To pick them out, we learn
from all the recordings what each parameter means: a lower or upper bound, or text to be matched.
"""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any, Literal

from freeze.guards import GuardTripped, expect_rows
from freeze.testing.tape import Tape
from freeze.trace import Call
from freeze.trace.likeness import is_number
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.matching import is_rows, same
from freeze_compiler.evidence.messages import Messages
from freeze_compiler.evidence.refusals import is_retry
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.wording import words

LOWER = frozenset({"min", "from", "since", "start", "after", "earliest", "begin", "first"})
UPPER = frozenset({"max", "to", "until", "end", "before", "latest", "through", "last"})
LIMITS = ("limit", "max_results", "top")  # parameters that cap the number of rows
ROUND_SIZES = (10, 20, 25, 50, 100, 200, 500, 1000)
KEY = "(key)"  # stands for the key of a result that maps dates to values

Row = dict[str, Any]


class Unknown(BaseException):
    """The recorded runs cannot tell."""


@dataclass(frozen=True)
class Meaning:
    relation: Literal["at least", "at most", "matches", "equals"]
    fields: tuple[str, ...]

    def holds(self, row: Row, argument: Any) -> bool:
        if self.relation == "matches":
            text = " ".join(str(row.get(field)) for field in self.fields).casefold()
            return all(word in text for word in str(argument).casefold().split())
        return self._within(row.get(self.fields[0]), argument)

    def narrows(self, narrow: Any, wide: Any) -> bool:
        """Whether every row that one argument lets through, the other does too."""
        if self.relation == "matches":
            return self.holds({self.fields[0]: narrow}, wide)
        return self._within(narrow, wide)

    def _within(self, value: Any, bound: Any) -> bool:
        if self.relation == "equals":
            return same(value, bound)
        if value is None or is_number(value) != is_number(bound):
            return False
        if not is_number(value):
            value, bound = (str(one).replace("T", " ") for one in (value, bound))
            value, bound = value[: len(bound)], bound[: len(value)]
        return bool(value >= bound if self.relation == "at least" else value <= bound)


class World:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.calls = cache(lambda tool: evidence.calls_of(tool, "read"))
        self.meaning = cache(self._meaning)
        self.may_find_nothing = cache(self._may_find_nothing)
        self.page_size = cache(self._page_size)
        self._searches = cache(self._searches_of)

    @cached_property
    def messages(self) -> Messages:
        return Messages(self.evidence)

    def tape(self, run: Run) -> Tape:
        def infer(tool: str, arguments: Row) -> Call | None:
            wanted = self.evidence.without_defaults(tool, arguments)
            later = [run.events[place].epoch for place in tape.places(tool, arguments)]
            searches = (x for x in self._searches(run, tool) if not later or x.epoch < later[0])
            found = (self._narrowed(call, wanted) for call in searches)
            return next((Call(tool, arguments, rows) for rows in found if rows is not None), None)

        tape = Tape(
            run.calls, self.evidence.tools, spare=run.spare, infer=infer, started=run.trace.started
        )
        return tape

    def accepted(self, run: Run, tool: str) -> Event | None:
        """Some write of this tool that was accepted, in this run if it has one."""
        writes = (call for one in (run, *self.evidence.runs) for call in one.writes)
        return next((call for call in writes if call.tool == tool), None)

    def recorded(self, run: Run, tool: str, arguments: Row) -> list[Event]:
        """The run's calls with just these arguments, or failing that, these but for letter case."""
        wanted = self.evidence.without_defaults(tool, arguments)
        alike = [run.reads[place] for place in run.index.places(wanted)]
        calls = [call for call in alike if call.tool == tool]
        return [call for call in calls if same(call.arguments, wanted)] or calls

    def read(self, run: Run, tool: str, arguments: Row) -> Event:
        """The first such read of the run, recorded or inferred. Raises `Unknown`."""
        recorded = self.recorded(run, tool, arguments)
        if recorded and not recorded[0].epoch:
            return recorded[0]
        wanted = self.evidence.without_defaults(tool, arguments)
        for call in self._searches(run, tool):
            if recorded and call.epoch >= recorded[0].epoch:  # a write may have changed it since
                break
            if (result := self._narrowed(call, wanted)) is not None:
                return replace(call, arguments=wanted, result=result)
        if recorded:
            return recorded[0]
        raise Unknown

    def _searches_of(self, run: Run, tool: str) -> list[Event]:
        calls = (call for call in run.reads if call.tool == tool and not call.error)
        return [call for call in calls if _rows(call.result) is not None]

    def _may_find_nothing(self, tool: str) -> bool:
        """Whether a run went on without a look-up that raised, rather than word it better."""
        for run in self.evidence.runs:
            calls = [call for call in run.reads if call.tool == tool]
            for call, later in zip_longest(calls, calls[1:]):
                raised = call.error and not call.error.startswith("ArgumentError")
                if raised and not (later and (is_retry(call, later) or _is_made_up(run, call))):
                    return True
        return False

    def _narrowed(self, call: Event, wanted: Row) -> Any:
        rows = None if call.error else _rows(call.result)
        if rows is None or not call.arguments.keys() <= wanted.keys():
            return None
        full = len(rows) == self.page_size(call.tool)
        for name, value in wanted.items():
            if name in call.arguments and same(call.arguments[name], value, loosely=True):
                continue
            meaning = self.meaning(call.tool, name)
            if not meaning or not meaning.narrows(value, call.arguments.get(name, value)):
                return None
            rows = [row for row in rows if meaning.holds(row, value)]
        if isinstance(call.result, dict):
            return {row[KEY]: call.result[row[KEY]] for row in rows}
        if rows or full:  # what is left of a full page is at least how the narrower one starts
            return rows or None
        return next((one.result for one in self.calls(call.tool) if _rows(one.result) == []), [])

    def _meaning(self, tool: str, parameter: str) -> Meaning | None:
        seen = [
            (row, call.arguments[parameter])
            for call in self.calls(tool)
            if parameter in call.arguments
            for row in _rows(call.result) or ()
        ]
        rows = [row for call in self.calls(tool) for row in _rows(call.result) or ()]
        given = [c.arguments[parameter] for c in self.calls(tool) if parameter in c.arguments]
        if not rows or not given:
            return None
        own = words(parameter)
        fields = sorted(rows[0], key=lambda field: -len(words(str(field)) & own))
        named = [(field,) for field in fields if words(str(field)) >= own]
        guesses = []
        lower = bool(own & LOWER) != ("not" in own)
        if _ordered(given[0]) and own & (LOWER | UPPER):
            ordered = [field for field in fields if _ordered(rows[0][field])]
            ordered = [f for f in ordered if _shape(rows[0][f]) == _shape(given[0])]
            guesses += [Meaning("at least" if lower else "at most", (f,)) for f in ordered]
        if isinstance(given[0], str):
            guesses += [Meaning("matches", one) for one in (*named, *[tuple(fields)] * bool(seen))]
        else:
            guesses += [Meaning("equals", one) for one in named]
        return next((m for m in guesses if all(m.holds(*pair) for pair in seen)), None)

    def _page_size(self, tool: str) -> int | None:
        results = {repr(call.result): call.result for call in self.calls(tool)}
        sizes = [len(result) for result in results.values() if isinstance(result, list)]
        parameters = self.evidence.parameters(tool)
        limits = [parameters[n].get("default") for n in LIMITS if n in parameters]
        if not sizes:
            return None
        for stated in (self.evidence.wording.page_size(tool), *limits):
            if isinstance(stated, int) and stated >= max(sizes):
                return stated
        # Unstated, a limit shows as several different results of the same round, greatest size.
        # If every run met that size, it is as likely the size of the data.
        most = max(sizes)
        spared = any(
            all(len(_rows(call.result) or ()) < most for call in run.reads if call.tool == tool)
            for run in self.evidence.runs
        )
        says_all = re.search(r"(?i)\b(all|every)\b", self.evidence.tools[tool].description)
        capped = most in ROUND_SIZES and sizes.count(most) > 2 and spared and not says_all
        return most if capped else None


def _is_made_up(run: Run, call: Event) -> bool:
    """Whether a call had a text that was in no input and no result: a guess, or a slip."""
    others = (one.result for one in (*run.reads, *run.writes) if one is not call)
    shown = str([run.trace.task, run.inputs, *others]).casefold()
    texts = (value for value in call.arguments.values() if isinstance(value, str))
    return any(word not in shown for text in texts for word in re.findall(r"\w+", text.casefold()))


def _rows(result: Any) -> list[Row] | None:
    if is_rows(result) or result == []:
        return list(result)
    if isinstance(result, dict) and all(map(_ordered, result)):
        return [{KEY: key} for key in result]
    try:
        return expect_rows(result) if isinstance(result, str) else None
    except GuardTripped:
        return None


def _shape(value: Any) -> str:
    """Tells numbers, dates and times of day apart."""
    return "" if is_number(value) else re.sub(r"\d", "0", str(value))[:3]


def _ordered(value: Any) -> bool:
    return is_number(value) or bool(re.match(r"\d{4}-\d\d-\d\d|\d\d:\d\d", str(value)))
