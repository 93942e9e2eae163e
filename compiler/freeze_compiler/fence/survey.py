"""What a draft meets on the runs that it repeats, and which of that it looks at."""

import builtins
import keyword
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property
from typing import Any

import libcst as cst

from freeze.guards import day_in
from freeze.trace import Call
from freeze.values import plain
from freeze_compiler.drafts.changes import Bind, Change, Insert, Wrap
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, called, code, find, value_of
from freeze_compiler.evidence.sensitive import Marks, fields_of
from freeze_compiler.evidence.values import columns_of, distinct
from freeze_compiler.fence.usage import Path, Usage, counted, path_in
from freeze_compiler.judge.sights import Sight, sights
from freeze_compiler.judge.verdicts import Judge, Verdict

_YEAR_LAST = r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}\b"


@dataclass(eq=False)
class Point:
    """A place before a write or an answer, with what the runs had at hand there."""

    place: Place
    sights: Sequence[Sight]
    acts: Sequence[cst.Call]  # those in its statement
    earlier: Sequence["Point"]  # those that every run passes on its way here
    _held: set[Hashable] = field(default_factory=set)

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """By their code, for those that every sight has. One path may have two spellings."""
        texts = [it for it in self.sights[0].values if all(it in x.values for x in self.sights)]
        texts = list({(bool(counted(it)), path_in(it) or it): it for it in texts}.values())
        records = {f"len({it[:at]})" for it in texts for at, mark in enumerate(it) if mark == "["}
        return {it: [x.values[it] for x in self.sights] for it in texts if it not in records}

    def is_new(self, *claim: Hashable) -> bool:
        """Whether no guard on the way here makes this claim. From now on, one does."""
        known = any(claim in one._held for one in (*self.earlier, self))
        self._held.add(claim)
        return not known

    def guard(self, function: str, *arguments: str) -> Insert:
        return Insert(self.place.statement, f"{function}({', '.join(arguments)})")

    def in_range(self, numbers: Mapping[str, str], *bounds: str) -> Insert:
        """`numbers` has the code of each, by its name."""
        record = ", ".join(f"{name!r}: {text}" for name, text in numbers.items())
        return self.guard("expect_range", f"{{{record}}}", *bounds)


class Survey:
    def __init__(self, script: Script, judge: Judge, verdicts: Sequence[Verdict]) -> None:
        self.script, self.judge, self.evidence = script, judge, judge.evidence
        self.verdicts, self.usage = verdicts, Usage(script)
        self.calls, self.columns = cache(self._calls), cache(self._columns)

    @cached_property
    def points(self) -> list[Point]:
        """In order. Checks that hold for all the ways of a statement then come before it."""
        points: list[Point] = []
        for place, seen in self.sights_of(self.verdicts).items():
            if seen:
                ahead = [one for one in points if _leads_to(one.place, place)]
                points.append(Point(place, seen, self._anchors[place], ahead))
        return points

    def sights_of(self, verdicts: Sequence[Verdict]) -> dict[Place, list[Sight]]:
        more = {place: [*self._written(place), *self._interim(place)] for place in self._anchors}
        return sights(self.script, self.judge, verdicts, self._anchors, more)

    def look(self, wanted: Mapping[Place, Collection[str]]) -> dict[Place, list[Sight]]:
        """What these expressions are at their places."""
        return sights(self.script, self.judge, self.verdicts, wanted, wanted) if wanted else {}

    def given(self, point: Point) -> Iterator[tuple[cst.Call, str, cst.BaseExpression]]:
        """Each argument of what is written or answered just here, with its call and parameter."""
        for act in (one for one in point.acts if self.script.place_of[one] is point.place):
            yield from ((act, name, node) for name, node in self.script.arguments(act).items())

    @cached_property
    def asks(self) -> bool:
        """Whether a model, which reads the task, has a say."""
        return any(one.attempt.asked for one in self.verdicts)

    @cached_property
    def _anchors(self) -> dict[Place, list[cst.Call]]:
        found: dict[Place, list[cst.Call]] = defaultdict(list)
        for act in self.script.acts:
            place = self.script.place_of[act]
            around = place.within[:1] if self.script.is_write(called(act)) else ()
            for one in (*around, place):
                found[one].append(act)
        made = (one for verdict in self.verdicts for one in verdict.attempt.made)
        for line in {one.line for one in made if one.call.tool in ("files.write", "files.append")}:
            found.setdefault(self.script.top_at(line), [])
        return {one: found[one] for one in self.script.places if one in found and _may_stop(one)}

    @cached_property
    def arguments(self) -> dict[str, str]:
        """The code of what is written or answered, with its parameter's name."""
        given = (pair for act in self.script.acts for pair in self.script.arguments(act).items())
        return {code(node): name for name, node in given if value_of(node) is NOT_A_LITERAL}

    def _written(self, place: Place) -> Iterator[str]:
        """Those of `arguments` that can be worked out here, as they will be later."""
        places = self.script.places
        for act in self.script.acts:
            end = self.script.place_of[act]
            between = places[places.index(place) : places.index(end)]
            effects = self.script.flow.of(*(one.statement for one in between))
            for node in self.script.arguments(act).values():
                uses = self.script.flow.of(node).uses & (end.bound | self.usage.loose)
                ready = uses <= place.bound and not uses & (effects.binds | effects.changes)
                simple = "\n" not in code(node) and code(node) in self.arguments
                if (end is place or between) and ready and simple and self.script.is_pure(node):
                    yield code(node)

    def _interim(self, place: Place) -> Iterator[str]:
        """The sums within the sums that led here, such as the units that a rate is applied to."""
        before = self.script.places[: self.script.places.index(place) + 1]
        lines = (one.line for one in before if one.block is place.block)
        simple = (one for one in lines if isinstance(one, cst.Assign | cst.Expr))
        # A part that only some cases work out may fail in the others.
        sure = (
            one for one in simple if not [*find(one, cst.IfExp), *find(one, cst.BooleanOperation)]
        )
        for whole in (it for line in sure for it in find(line, cst.BinaryOperation)):
            for part in (it for it in (whole.left, whole.right) if "\n" not in code(it)):
                ready = self.script.flow.of(part).uses <= place.bound
                if isinstance(part, cst.BinaryOperation) and ready and self.script.is_pure(part):
                    yield code(part.with_changes(lpar=(), rpar=()))

    @cached_property
    def from_outside(self) -> set[Path]:
        """The inputs, and the variables that hold a tool's result."""
        script = self.script
        lines = (one.line for one in script.places)
        results = (one for one in lines if unguarded(getattr(one, "value", one)) in script.calls)
        return {(name,) for name in (*script.inputs, *script.flow.of(*results).binds)}

    @cached_property
    def figures(self) -> set[str]:
        """The variables that the code works out, and then does nothing with."""
        tops = (one.line for one in self.script.places if not one.within)
        own = self.script.flow.of(*(it for it in tops if isinstance(it, cst.Assign))).binds
        idle = (it for it in own if not self.usage.is_used((it,)))
        return {it for it in idle if (it,) not in self.from_outside}

    @cached_property
    def keys(self) -> set[str]:
        """The inputs that something is looked up by."""
        return {code(it.args[0].value) for it in self.reads() if it.args} & self.script.inputs

    def days(self, point: Point) -> dict[str, tuple[str, list[date]]]:
        """The dates at hand, each with code that a guard can read it by."""
        found = {}
        for text, values in point.values.items():
            days = [it for one in values if (it := day_in(one, day_first=self.day_first))]
            if len(days) == len(values):
                unclear = any(re.match(_YEAR_LAST, str(one)) for one in values)
                spelt = f"day_in({text}, day_first={self.day_first})" if unclear else text
                found[text] = spelt, days
        return found

    @cached_property
    def day_first(self) -> bool:
        """Whether 03/04/2031 is in April. It is, unless some such date of the runs cannot be."""
        data = str([(run.inputs, run.calls) for run in self.evidence.runs])
        return all(int(second) <= 12 for _, second in re.findall(_YEAR_LAST, data))

    def results(self, tool: str) -> list[Any]:
        return [call.result for call in self.calls(tool) if not call.error]

    def _calls(self, tool: str) -> list[Call]:
        made = (one.call for verdict in self.verdicts for one in verdict.attempt.made)
        return [replace(one, result=plain(one.result)) for one in made if one.tool == tool]

    def _columns(self, tool: str) -> Mapping[str, list[Any]]:
        return columns_of(self.results(tool))

    def on_result(self, call: cst.Call, function: str, *arguments: str) -> Iterator[Change]:
        """A guard on what a tool gives, if the draft lacks it: on a line of its own, if it can."""
        place, name = self.script.place_of[call], self.name_of(call)
        if f"{function}({name or code(call)}" in self.script.module.code:
            return
        if isinstance(place.line, cst.Expr) and place.line.value is call and self._reply:
            yield Bind(place.statement, name := self._reply)
        if name:
            yield Insert(
                place.statement, f"{function}({', '.join((name, *arguments))})", after=True
            )
        else:
            yield Wrap(call, function, arguments)

    def name_of(self, call: cst.Call) -> str:
        """The variable that gets a call's result, or ""."""
        match self.script.place_of[call].line:
            case cst.Assign([cst.AssignTarget(cst.Name(name))], value) if unguarded(value) is call:
                return name
        return ""

    @cached_property
    def names(self) -> set[str]:
        """Those that no new variable may have."""
        own = (one.value for one in find(self.script.module, cst.Name))
        return {*own, *self.script.inputs, *self.script.tools, *dir(builtins), *keyword.kwlist}

    @cached_property
    def _reply(self) -> str:
        return next((name for name in ("reply", "outcome") if name not in self.names), "")

    def name(self, text: str) -> str:
        """What a user would call the value that some code gives."""
        if rows := counted(text):
            return f"the length of {self.name(rows)}"
        path = path_in(text)
        dotted = re.sub(r"""\[['"](\w+)['"]\]""", r".\1", text)
        return ".".join(path) if path else self.arguments.get(text, dotted)

    def may_quote(
        self, values: Sequence[Any], longest: int = 200, also: tuple[type, ...] = ()
    ) -> bool:
        """Whether these can stand in the graph's code. `also` are kinds that need an import."""
        values = [it for it in values if it not in ([], {})]
        simple = all(
            isinstance(it, (str | int | float | None, *also)) and it == it for it in values
        )
        return simple and len(repr(values)) < longest and self._secrets.isdisjoint(values)

    @cached_property
    def _secrets(self) -> set[Any]:
        runs = self.evidence.runs
        marks = Marks.of(run.trace for run in runs)
        found = (fields_of(run.inputs, run.events, run.output) for run in runs if marks.fields)
        marked = {it for one in found for path, it in one if marks.covering(path)}
        return marked - {None, True, False}

    def reads(self) -> Iterator[cst.Call]:
        return (one for one in self.script.calls if not self.script.is_write(called(one)))

    @cached_property
    def constants(self) -> list[Any]:
        """The draft's strings and numbers."""
        kinds = cst.SimpleString | cst.BaseNumber
        nodes = list(find(self.script.module, cst.CSTNode))
        texts = (one.value for one in nodes if isinstance(one, cst.FormattedStringText))
        return [*(value_of(one) for one in nodes if isinstance(one, kinds)), *texts]


def as_before(place: Place, test: str, what: str) -> Insert:
    """A guard that no function of its own says."""
    return Insert(place.statement, f"expect({test}, {f'{what}, as in the recorded runs'!r})")


def _leads_to(one: Place, other: Place) -> bool:
    return any(one.block is it.block for it in (*other.within, other))


def _may_stop(place: Place) -> bool:
    """A guard's own error must not be taken for one that the author meant to catch."""
    caught = any(isinstance(one.statement, cst.Try | cst.TryStar) for one in place.within)
    return not caught and not isinstance(place.statement, cst.FunctionDef | cst.ClassDef)


def unguarded(node: Any) -> Any:
    """An expression without the guards around it that give it back as it is."""
    return unguarded(node.args[0].value) if called(node).startswith("expect_") else node


def seen_among(values: Iterable[Any]) -> list[Any]:
    """Each once and sorted, so that a guard does not depend on the runs' order."""
    return sorted(distinct(values), key=repr)
