"""A run's good steps as one script, without what the agent only did to look."""

import ast
import builtins
import keyword
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, count

import libcst as cst

from freeze.tools.spec import is_built_in
from freeze.trace import Step
from freeze_compiler.drafts.changes import Change, Insert, Swap, bracketed, changed
from freeze_compiler.drafts.pandas_queries import with_variables_passed
from freeze_compiler.drafts.script import Place, Script
from freeze_compiler.drafts.syntax import NOT_A_LITERAL, called, children, code, find, value_of
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.propose.lift.forks import UNTAKEN, with_forks

_SHOWING = frozenset({"display", "info", "pprint", "print"})
_MAY_SKIP = cst.BaseComp | cst.BooleanOperation | cst.IfExp | cst.Lambda


@dataclass(frozen=True)
class Pause:
    """Where a later step begins. The agent wrote it after reading what the one before `printed`."""

    place: Place
    printed: tuple[str, ...]


@dataclass(frozen=True)
class Joined:
    script: Script
    printed: tuple[str, ...]  # the expressions that the agent looked at, and may have typed back
    pauses: tuple[Pause, ...] = ()


def joined(run: Run, evidence: Evidence) -> Joined:
    """A failed step left no mark, so it is left out. Raises libcst's ParserSyntaxError."""
    steps = [one for one in run.trace.steps if one.code.strip() and not one.error]
    whole = Script("".join(f"{one.code.rstrip()}\n" for one in steps), evidence.tools, run.inputs)
    hush = _Hush(whole)
    parts = [hush.step(one, is_last=one is steps[-1]) for one in steps]
    script = whole.like(with_variables_passed("".join(parts), evidence.imports))
    tops = [one for one in script.places if not one.within]
    ends = accumulate(len(ast.parse(part).body) for part in parts)
    pauses = (
        Pause(tops[end], tuple(printed))
        for end, printed in zip(ends, hush.printed, strict=True)
        if 0 < end < len(tops)
    )
    return Joined(script, tuple(dict.fromkeys(chain(*hush.printed))), tuple(pauses))


class _Hush:
    def __init__(self, whole: Script) -> None:
        self._whole = whole
        self._taken = {one.value for one in find(whole.module, cst.Name)} | whole.inputs
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
        self.printed: list[list[str]] = []  # by step

    def step(self, step: Step, *, is_last: bool) -> str:
        script = self._whole.like(f"{step.code.rstrip()}\n")
        self.printed.append([])

        def is_idle(place: Place) -> bool:
            shows = isinstance(place.line, cst.Expr) and self._only_shows(place.line.value)
            return (
                shows
                and not is_last
                and all(script.place_of[it] is not place for it in script.acts)
            )

        sure = is_last and self._is_sure(script)
        script = script.like(with_forks(script, is_idle, is_sure=sure))
        changes: list[Change] = []
        for place in script.places:
            if isinstance(line := place.line, cst.Expr):
                last = place.statement is script.module.body[-1]
                if (
                    lines := self._quiet(line.value, place, shown=last and _looks(step))
                ) is not None:
                    changes.append(Swap(place.statement, "".join(lines) or "pass"))
        quiet = script.like(changed(script.module, changes))
        return changed(
            quiet.module, (it for place in quiet.places for it in self._named(quiet, place))
        )

    def _named(self, script: Script, place: Place) -> Iterator[Change]:
        """A write's last argument gets a name if it calls a tool, so that the fence can see it."""
        call = getattr(place.line, "value", None)
        if isinstance(call, cst.Call) and script.is_write(called(call)) and call.args:
            *others, last = call.args
            given = {node: name for name, node in script.arguments(call).items()}
            plain = all(
                code(it.value) in script.inputs or value_of(it.value) is not NOT_A_LITERAL
                for it in others
            )
            looks_up = any(one in script.calls for one in find(last, cst.Call))
            if plain and looks_up and (name := given.get(last.value)) and self._is_free(name):
                self._taken |= {name}
                yield Insert(place.statement, f"{name} = {bracketed(last.value)}")
                yield Swap(call, f"{called(call)}({''.join(map(code, others))}{name}={name})")

    def _quiet(self, value: cst.BaseExpression, place: Place, *, shown: bool) -> list[str] | None:
        """The lines that do what an expression does besides showing, or None to leave it be."""
        if code(value) == UNTAKEN:
            return None
        if self._only_shows(value):
            parts = [one.value for one in value.args if not one.keyword]  # type: ignore[attr-defined]
        elif shown or called(value) in self._whole.tools:
            parts = [value]
        else:
            return None
        pieces = () if place.within else (it for one in parts for it in _pieces(one))
        texts = map(bracketed, filter(self._whole.is_pure, pieces))
        self.printed[-1] += (f"({it})" if "\n" in it else it for it in texts)
        return [self._line(one, place) for part in parts for one in self._effects(part)]

    def _only_shows(self, node: cst.CSTNode) -> bool:
        """A tool or a helper may also be called `display` or `info`."""
        return isinstance(node, cst.Call) and _shows(node) and self._whole.is_pure(_bare(node))

    def _effects(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """The smallest parts that have all of an expression's effects."""
        is_pure = self._whole.is_pure
        if isinstance(node, cst.BaseExpression) and is_pure(node):
            return
        acts = isinstance(node, cst.Call) and is_pure(node.func) and not is_pure(_bare(node))
        if acts or isinstance(node, _MAY_SKIP | cst.NamedExpr):
            yield node
        else:
            inner = [one for child in children(node) for one in self._effects(child)]
            yield from inner or [node] * isinstance(node, cst.Call)

    def _line(self, call: cst.CSTNode, place: Place) -> str:
        """A result gets a name, so that a literal can be traced to it."""
        if place.within or called(call) not in self._whole.tools:
            return f"{bracketed(call)}\n"
        verb, _, rest = called(call).partition("_")
        noun = rest.partition("_by_")[0] if rest.isidentifier() else f"{verb}_result"
        names = (
            ["reply"] if self._whole.is_write(called(call)) else [noun, f"{called(call)}_result"]
        )
        numbered = (f"{names[0]}_{number}" for number in self._numbers[names[0]])
        name = next(one for one in chain(names, numbered) if self._is_free(one))
        self._taken |= {name}
        return f"{name} = {code(call)}\n"

    def _is_free(self, name: str) -> bool:
        reserved = keyword.iskeyword(name) or hasattr(builtins, name) or name in self._whole.tools
        return name not in self._taken and not reserved

    def _is_sure(self, script: Script) -> bool:
        """Whether a last step shows that its author thought of the ways that it leaves empty.

        It does not if it answers in fixed words, or if the task has a write that it never calls.
        """
        answers = (one for one in script.acts if called(one) == "final_answer")
        fixed = all(value_of(it.value) is not NOT_A_LITERAL for one in answers for it in one.args)
        writes = {name for name in script.tools if script.is_write(name) and not is_built_in(name)}
        return not fixed and writes <= set(map(called, self._whole.calls))


def _pieces(shown: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    """An expression, and those that it only puts side by side."""
    yield shown
    for part in (*getattr(shown, "parts", ()), *getattr(shown, "elements", ())):
        if not isinstance(part, cst.FormattedStringText):
            yield from _pieces(getattr(part, "expression", None) or part.value)


def _looks(step: Step) -> bool:
    """Whether the step ends in an expression for the sake of its value."""
    wrote = any(is_built_in(call.tool) and "content" in call.arguments for call in step.calls)
    return step.shown is not None and not wrote


def _shows(node: cst.Call) -> bool:
    if any(it.keyword and it.keyword.value == "file" for it in node.args):
        return False
    return code(node.func).rpartition(".")[2] in _SHOWING


def _bare(call: cst.Call) -> cst.Call:
    return call.with_changes(args=[])
