"""Runs a copy of the draft that tells which values its variables, helpers and decisions meet."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from freeze.values import Frame, Record, Series
from freeze_compiler.backend.script import Script
from freeze_compiler.backend.script.scopes import Variable
from freeze_compiler.choose.program import Program
from freeze_compiler.drafts.syntax import Definition, Statement, enclosed, value_of
from freeze_compiler.judge.attempts import Asked
from freeze_compiler.judge.sandbox import Opaque
from freeze_compiler.judge.verdicts import Verdict

_SITE = "__site__"
# A place is looked at ever more seldom, and a long value by its ends, so that loops stay quick.
_PRELUDE = """\
def __see__(place, keys, value, visits={{}}):
    count = visits[place] = visits.get(place, 0) + 1
    if count < 4 or not count & (count - 1):
        part = value
        if type(value) is list and len(value) > 16:
            part = value[:12] + value[-4:]
        elif type(value) is dict and len(value) > 200:
            part = dict(list(value.items())[:200])
        elif type(value).__name__ in ("DataFrame", "Series"):
            part = value.head(8)
        for key in keys:
            __watch__(key, part, 12)
    return value
def __base__(key, value, names={names!r}, told=set()):
    name, is_record = names[key], type(value).__name__ == "Record"
    is_field = is_record and (name in value or not hasattr(dict, name))
    if (key, is_field) not in told:
        told.add((key, is_field))
        __watch__(key, is_field)
    return value
"""
_UNWATCHED = (
    *(cst.Annotation, cst.Decorator, cst.MatchPattern),
    *(cst.Global, cst.Nonlocal, cst.Import, cst.ImportFrom),
)
_TELLING = ("decide", "getattr", "hasattr")  # whose arguments are watched
_PLAIN_CALLS = frozenset(
    """abs all any bool decide dict float int len list max min round sorted str sum decimal.Decimal
    get join lower replace split strip upper""".split()  # noqa: SIM905
)


@dataclass
class Seen:
    """`values` are by variable, by an assigned expression, and by the helper that returns them.

    For an attribute, they say whether it was a record's field.
    """

    script: Script
    verdicts: Sequence[Verdict]
    values: dict[Hashable, list[Any]] = field(default_factory=lambda: defaultdict(list))
    asked: dict[cst.Call, list[Asked]] = field(default_factory=lambda: defaultdict(list))

    def reads_a_record(self, node: cst.CSTNode, fields: Collection[str]) -> bool:
        """By an attribute, or a call that stands for one. Where no run came, `fields` decide."""
        script = self.script
        if isinstance(node, cst.Attribute):
            if told := self.values.get((node, "base")):
                return any(told)
            is_method = getattr(script.parent(node), "func", None) is node
            return node.attr.value in fields and not (is_method or script.path(node))
        if not isinstance(node, cst.Call) or not node.args:
            return False
        if script.applied(node) == "operator.attrgetter":
            return all(value_of(one.value) in list(fields) for one in node.args)
        if script.applied(node) not in ("getattr", "hasattr") or len(node.args) < 2:
            return False
        bases = self.values.get(node.args[0].value, ())
        is_named = value_of(node.args[1].value) in list(fields)
        return any(isinstance(one, Record) for one in bases) or (is_named and not bases)

    def parts(self, variable: Variable) -> list[Any] | None:
        """All that the variable held, at any depth. None if it may hold something else."""
        found = [part for value in self.values.get(variable, ()) for part in parts(value)]
        is_told = any(one is not None and not isinstance(one, _HOLDERS) for one in found)
        for binding in self.script.scopes.bindings(variable):
            value = self.script.assigned(binding)
            is_met = is_told and (value is None or value in self.values)
            if not is_met and not (value and self._is_plain(value)):
                return None
        return found

    def is_carried(self, variable: Variable) -> bool:
        """Whether a checkpoint gives its values back as they are."""
        found = self.parts(variable)
        return found is not None and all(is_table(x) for x in found if isinstance(x, Opaque))

    def is_atom(self, variable: Variable) -> bool:
        """Whether nothing in its values can be changed in place."""
        found = self.parts(variable) or ()
        values = (self.script.assigned(one) for one in self.script.scopes.bindings(variable))
        return (
            any(one is not None for one in found)
            and not any(isinstance(one, Opaque | list | dict | set) for one in found)
            and all(it is None or it in self.values or _is_scalar(it) for it in values)
        )

    def _is_plain(self, value: cst.BaseExpression) -> bool:
        """Whether code that no run reached must give plain data."""
        script = self.script
        if _is_scalar(value) or script.applied(value) in script.tools:
            return True
        calls = (
            script.applied(one) or getattr(getattr(one.func, "attr", None), "value", "")
            for one in script.find(cst.Call, [value])
        )
        used = (self.values.get(it.variable, ()) for it in script.scopes.outer([value]))
        return (
            not isinstance(value, cst.GeneratorExp | cst.Lambda)
            and all(name in _PLAIN_CALLS or name in script.tools for name in calls)
            and not any(isinstance(x, Opaque) for each in used for one in each for x in parts(one))
            and not any(isinstance(one, Definition) for one in script.reach([value]))
        )


_HOLDERS = (list, tuple, dict, set, frozenset)


def parts(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, _HOLDERS):
        for part in dict.values(value) if isinstance(value, dict) else value:
            yield from parts(part)


def is_table(value: Any) -> bool:
    return isinstance(value.data if isinstance(value, Opaque) else value, Frame | Series)


def _is_scalar(value: cst.BaseExpression) -> bool:
    is_flag = isinstance(value, cst.Name) and value.value in ("True", "False", "None")
    return is_flag or isinstance(value, cst.BaseString | cst.BaseNumber)


def watch(script: Script, program: Program) -> Seen:
    watcher, seen = _Watcher(script), Seen(script, program.repeated)
    body = cst.Module(script.body).visit(watcher).code
    subjects = list(watcher.keys)
    source = _PRELUDE.format(names=watcher.attributes) + body
    lines, offset = _statements_by_line(script), _PRELUDE.count("\n")
    for earlier in program.repeated:
        attempt = program.judge.verdict(source, earlier.run, earlier.answers).attempt
        for name, value in earlier.run.inputs.items():
            seen.values[None, name].append(value)
        for key, values in attempt.ending.watched.items():
            seen.values[subjects[key]] += values
        for made in attempt.made:
            if made.call.tool.startswith("files.") and (line := made.line - offset) in lines:
                script.built_ins.setdefault(lines[line], {})[made.call.tool] = None
        for asked in attempt.asked:
            evidence = dict(asked.evidence)
            site: Any = subjects[evidence.pop(_SITE, 0)]
            seen.asked[site].append(replace(asked, evidence=evidence))
    return seen


def _statements_by_line(script: Script) -> dict[int, cst.CSTNode]:
    wrapper = MetadataWrapper(cst.Module(script.body), unsafe_skip_copy=True)
    places = wrapper.resolve(PositionProvider)
    return {
        line: statement
        for statement in script.walk()
        if isinstance(statement, Statement)
        for line in range(places[statement].start.line, places[statement].end.line + 1)
    }


class _Watcher(cst.CSTTransformer):
    def __init__(self, script: Script) -> None:
        self._script, self._places = script, 0
        self.keys: dict[Hashable, int] = {None: 0}
        self.attributes: dict[int, str] = {}

    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, _UNWATCHED)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        script, old, new = self._script, original_node, updated_node
        if isinstance(old, cst.ImportFrom) and getattr(old.module, "value", "") == "__future__":
            return cst.Pass()
        if script.applied(old) == "decide":
            site = cst.Arg(cst.Integer(str(self._key(old))), cst.Name(_SITE))
            given = (one.with_changes(value=enclosed(one.value)) for one in new.args)
            new = new.with_changes(args=[*given, site])
        elif isinstance(old, cst.Attribute) and not script.path(old):
            self.attributes[key := self._key((old, "base"))] = old.attr.value
            new = new.with_changes(value=_call("__base__", f"{key}", new.value))
        if keys := [self._key(one) for one in self._subjects(old)]:
            self._places += 1
            return _call("__see__", f"{self._places}, {keys}", new)
        return new

    def _subjects(self, node: cst.CSTNode) -> Iterator[Hashable]:
        script, mention = self._script, self._script.mention(node)
        if not isinstance(node, cst.BaseExpression):
            return
        parent = script.parent(node)
        is_called = getattr(parent, "func", None) is node
        if mention and not (mention.binds or is_called or script.path(node)):
            yield mention.variable
        if getattr(parent, "value", None) is node and (holder := script.holder(node)):
            yield from (holder.variable, node)
        if script.applied(script.call_given(node)) in _TELLING and parent.value is node:  # type: ignore[union-attr]
            yield node
        if isinstance(parent, cst.Return):
            yield script.function_of(parent)

    def _key(self, subject: Hashable) -> int:
        return self.keys.setdefault(subject, len(self.keys))


def _call(function: str, keys: str, value: cst.BaseExpression) -> cst.BaseExpression:
    call = cst.ensure_type(cst.parse_expression(f"({function}({keys}))"), cst.Call)
    return call.with_changes(args=[*call.args, cst.Arg(enclosed(value))])
