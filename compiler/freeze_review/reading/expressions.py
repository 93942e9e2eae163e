"""Follows an expression to its sources, and notes each call, guard and decision on the way."""

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from freeze.runtime.folder.manifest import RESTORE
from freeze_review.reading import classes, syntax
from freeze_review.reading.effects import Effects, Package, examples
from freeze_review.reading.expectations import expectation, is_guard, only_checks
from freeze_review.reading.modules import Module
from freeze_review.reading.outside import file_named, outer_source, with_files
from freeze_review.reading.values import (
    UNKNOWN,
    Data,
    Declared,
    Global,
    State,
    Tools,
    Value,
    either,
    holding,
    made,
)
from freeze_review.workflow import (
    Argument,
    Condition,
    Decision,
    Guard,
    Origin,
    Source,
    ToolCall,
)

_CALLBACK = Source("unknown", "what a callback is given")
_QUERY = re.compile(
    r"(?is)^\W*(select\b.+\bfrom|with\b.+\bselect|insert\s+into|update\b.+\bset\b.+=|delete\s+from)\b"
)


class Expressions(ABC):
    """One visit to a function. `path` is the calls that led here, and `conditions` now hold."""

    def __init__(
        self,
        package: Package,
        effects: Effects,
        module: Module,
        path: tuple[ast.AST, ...] = (),
        conditions: tuple[Condition, ...] = (),
    ) -> None:
        self.package, self.effects, self.module = package, effects, module
        self.path, self.conditions = path, conditions
        self.variables: dict[str, Value] = {}
        self.aliases: dict[str, list[ast.expr]] = {}  # what each variable may be a part of
        self.changed: dict[str, Origin] = {}  # by what each was changed in place
        self.yielded: list[Origin] = []

    @abstractmethod
    def enter(
        self, function: Declared, at: ast.expr, given: Sequence[Value], named: Mapping[str, Value]
    ) -> Value:
        """What a function or a lambda returns."""

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(str(text)) if _QUERY.match(text):
                return Data(holding(_QUERY, made(text)))
            case ast.Constant(str(text)) if file := file_named(text, self.package.folders):
                return Data(holding(file, made(text)))
            case ast.Yield(inner) | ast.YieldFrom(inner) if inner:
                self.yielded += [self.origin(inner), *(one.origin for one in self.conditions)]
                return Data(made(None))
            case ast.Constant(constant):
                return Data(made(constant))
            case ast.Name(name):
                return self.variables.get(name) or self._global(self.module, name, node)
            case ast.Attribute(base, name):
                return self.attribute(self.value(base), name, node)
            case ast.Subscript(base, ast.Constant(str(name))):
                return _part(self.data(base), name)
            case ast.Call():
                return self._call(node)
            case ast.Lambda():
                return Declared(self.module, node, self.variables)
            case ast.NamedExpr(target, inner):
                self.bind(target, result := self.value(inner))
                return result
            case ast.IfExp(test, then, otherwise):
                yes, no = self.tests(test)
                with self.under(yes):
                    first = self.data(then)
                with self.under(no):
                    return either((first, self.data(otherwise)), yes.origin)
            case ast.BoolOp(operator, operands):
                return Data(made(type(operator), *self._in_turn(operator, operands)))
            case ast.Dict(keys, values) if None not in map(syntax.text_of, keys):
                return self._record(dict(zip(map(syntax.text_of, keys), values, strict=True)))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
        children = list(ast.iter_child_nodes(node))
        symbols = [type(one) for one in (node, *children) if not isinstance(one, ast.expr)]
        filled = [name for name, one in ast.iter_fields(node) if one]  # x[:1] is not x[1:]
        parts = [self.origin(one) for one in children if isinstance(one, ast.expr)]
        if isinstance(node, ast.JoinedStr):
            text = " x ".join(filter(None, map(syntax.text_of, node.values)))
            parts += [holding(_QUERY, made(None))] * bool(_QUERY.match(text))
        if isinstance(node, ast.JoinedStr | ast.BinOp):
            self.note_joined(parts, node)
        return Data(made((symbols, type(node), filled, getattr(node, "conversion", 0)), *parts))

    def data(self, node: ast.expr) -> Data:
        return self.settled(self.value(node), node)

    def origin(self, node: ast.expr) -> Origin:
        return self.data(node).origin

    def settled(self, value: Value, at: ast.expr) -> Data:
        """A value that is handed to code which the reader does not enter."""
        match value:
            case Data():
                return value
            case State(fields):
                return Data(made("state", *(one.origin for one in fields.values())), fields)
            case Global(name):
                return Data(made(name, source=outer_source(name, self.module.is_confined)))
            case Declared(code=ast.ClassDef() as kind):
                return Data(holding(value, made(["class", *syntax.fields(kind)])))
            case Tools(str(name)):
                unknown = made(None, source=UNKNOWN)
                given = [Argument(one, "...", unknown) for one in self.package.parameters[name]]
                with self.under(_each_call(name)):
                    return self._note_call(name, given, at)
            case Declared(code=ast.FunctionDef(args=takes) | ast.Lambda(takes)):
                with self.under(_each_call(getattr(value.code, "name", "the lambda"))):
                    result = self.settled(self.enter(value, at, _blanks(takes), {}), at).origin
                return Data(replace(result, sources=result.sources - {_CALLBACK}))
        self.effects.unread.append(self.module.line(at, self._whole_line(at)))
        return Data(made(None, source=UNKNOWN))

    def bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.variables[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                whole = self.settled(value, target).origin
                for index, one in enumerate(targets):
                    self.bind(one, Data(made(index, whole)))
            case ast.Starred(inner):
                self.bind(inner, value)
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))) if (
                isinstance(old := self.variables.get(name), Data) and old.parts is not None
            ):
                new = self.settled(value, target)
                self.change(target, new.origin)
                self.variables[name] = Data(
                    made(key, old.origin, new.origin), {**old.parts, key: new}
                )
            case _:
                self.change(target, self.origin(target), self.settled(value, target).origin)

    def alias(self, target: ast.expr, source: ast.expr) -> None:
        """Note that a change of these variables may be one of what they were taken from."""
        for name in (one.id for one in ast.walk(target) if isinstance(one, ast.Name)):
            self.aliases[name] = [*self.aliases.get(name, ()), *syntax.shared(source)]

    def change(self, reached: ast.expr, *by: Origin, seen: tuple[str, ...] = ()) -> None:
        """Note a change in place of the variable that this expression starts from."""
        field = ""
        while isinstance(reached, ast.Attribute | ast.Subscript | ast.Call):
            field = getattr(reached, "attr", "")
            reached = reached.func if isinstance(reached, ast.Call) else reached.value
        if not isinstance(reached, ast.Name) or (name := reached.id) in seen:
            return
        self.note_changed(name, *by)
        match self.variables.get(name):
            case Data(origin):
                self.variables[name] = Data(made("changed", origin, *by))
            case State(fields) if field in fields:
                changed = Data(made("changed", fields[field].origin, *by))
                self.variables[name] = State({**fields, field: changed})
            case None if isinstance(self.module.declared.get(name), ast.Assign | ast.AnnAssign):
                self.effects.unread.append(self.module.line(reached, self._whole_line(reached)))
        for whole in self.aliases.get(name, ()):
            self.change(whole, *by, seen=(*seen, name))

    def note_changed(self, name: str, *by: Origin) -> None:
        before = self.changed.get(name, made(None))
        self.changed[name] = made("changed", before, *by, *(one.origin for one in self.conditions))

    def note_joined(self, parts: Sequence[Origin], at: ast.stmt | ast.expr) -> None:
        """Pieces that are put together may be a query, and values that go into its text."""
        values = [one for one in parts if one.sources and _QUERY not in one.holds]
        if values and any(_QUERY in one.holds for one in parts):
            self.effects.queries[self.module.line(at)] = made("into a query", *values)

    def tests(self, test: ast.expr) -> tuple[Condition, Condition]:
        """That a test holds, and that it does not."""
        line = self.module.line(test, f"if {syntax.printed(test)}")
        origin = self.data(test).through(line).origin
        opposite = Condition(syntax.term(syntax.negated(test)), made("not", origin))
        return Condition(syntax.term(test), origin), opposite

    def each(self, target: ast.expr, source: ast.expr) -> Condition:
        """Start a turn of a loop."""
        names = ", ".join(map(syntax.printed, getattr(target, "elts", [target])))
        head = f"for {names} in {syntax.printed(source)}"
        pairs, line = syntax.columns(target, source), self.module.line(target, head)
        rows = [Data(made("each", self.origin(column))).through(line) for _, column in pairs]
        for (name, _), row in zip(pairs, rows, strict=True):
            self.bind(name, row)
        self.alias(target, source)
        code = f"{names} in {syntax.spoken(source)}"
        return Condition(code, made("turn", *(row.origin for row in rows)), is_loop=True)

    @contextmanager
    def under(self, *conditions: Condition) -> Iterator[None]:
        before, self.conditions = self.conditions, (*self.conditions, *conditions)
        yield
        self.conditions = before

    def note_guard(self, words: tuple[str, str], origin: Origin, at: ast.stmt | ast.expr) -> None:
        self.effects.met[(*self.path, at)] = Guard(
            *words, origin, self.conditions, self.module.line(at)
        )

    def _in_turn(self, operator: ast.boolop, operands: list[ast.expr]) -> list[Origin]:
        origins = []
        with self.under():
            for one in operands:
                origins.append(origin := self.origin(one))
                going_on = one if isinstance(operator, ast.And) else syntax.negated(one)
                self.conditions += (Condition(syntax.term(going_on), made(type(operator), origin)),)
        return origins

    def _record(self, entries: Mapping[str | None, ast.expr]) -> Data:
        parts = {}
        for key, one in entries.items():
            part = self.data(one)
            if not (isinstance(one, ast.Name) and one.id == key):
                part = part.through(self.module.line(one, f'"{key}": {syntax.printed(one)}'))
            parts[str(key)] = part
        return Data(made(list(parts), *(one.origin for one in parts.values())), parts)

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Data:
        outer, depth = self.variables, len(self.conditions)
        self.variables = dict(outer)
        with self.under():
            for clause in node.generators:
                self.conditions += (self.each(clause.target, clause.iter),)
                self.conditions += tuple(self.tests(one)[0] for one in clause.ifs)
            elements = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            clauses = (one.origin for one in self.conditions[depth:])
            whole = made(type(node), *clauses, *map(self.origin, elements))
        self.variables = outer
        inside = range(node.lineno, (node.end_lineno or 0) + 1)  # its own line says it all
        file = self.module.path.name
        lines = (one for one in whole.lines if one.file != file or one.number not in inside)
        return Data(replace(whole, lines=frozenset(lines)))

    def _global(self, module: Module, name: str, at: ast.expr) -> Value:
        if declared := module.declared.get(name):
            self.effects.uses(module, name)
            if isinstance(declared, ast.FunctionDef | ast.ClassDef):
                return Declared(module, declared)
            if isinstance(declared, ast.Assign | ast.AnnAssign) and declared.value:
                thunk = ast.Lambda(ast.arguments([], [], None, [], [], None, []), declared.value)
                constant = self.enter(Declared(module, thunk), at, (), {})
                if isinstance(constant, Data):
                    lines = frozenset([module.line(declared)])
                    return Data(replace(constant.origin, lines=lines))
                return constant
            return self.settled(Tools(), at)
        full = module.imports.get(name, name)
        if full.startswith(".") and full.count(".") == 2:
            home, _, member = full[1:].partition(".")
            return self.attribute(Global(f".{home}"), member, at)
        return Global(full)

    def attribute(self, base: Value, name: str, at: ast.expr) -> Value:
        match base:
            case State(fields) if name in fields:
                return fields[name]
            case State() if not name.startswith("model_"):
                return Data(made(name, source=Source("unknown", f"{name}, which no node has set")))
            case Tools(None):
                if name not in self.package.tools:
                    fault = f"calls {name}, which tools.py does not list"
                    raise self.module.damaged(at, fault, "Add it to `Tools`, or remove the call.")
                return Tools(name)
            case Global(full) if full.startswith("."):
                home = self.package.modules[full[1:]]
                if name not in home.declared and name not in home.imports:
                    fault = f"uses `{name}`, which {home.path.name} does not define"
                    raise self.module.damaged(at, fault, RESTORE)
                return self._global(home, name, at)
            case Global(full):
                return Global(f"{full}.{name}")
            case Data(origin) if Tools() in origin.holds and name in self.package.tools:
                if not classes.named(name, origin):
                    return Tools(name)
            case Data(origin) if any(map(classes.is_property, classes.named(name, origin))):
                return self._method(name, base, at, (), {})
        return _part(self.settled(base, at), name)

    def _call(self, call: ast.Call) -> Value:
        owner = self.value(call.func.value) if isinstance(call.func, ast.Attribute) else None
        member = getattr(call.func, "attr", "")
        function = self.attribute(owner, member, call.func) if owner else self.value(call.func)
        if isinstance(function, Tools) and function.name:
            return self._note_call(function.name, self._arguments(function.name, call), call)
        if function == Global("freeze.runtime.decide"):
            return self._note_decision(call)
        given = [self.value(one) for one in call.args]
        named = {one.arg or "**": self.value(one.value) for one in call.keywords}
        if isinstance(function, Declared):
            is_class = isinstance(function.code, ast.ClassDef)
            return (self._construct if is_class else self.enter)(function, call, given, named)
        if function == Global("typing.cast") and len(given) == 2:
            return given[1]
        if owner and isinstance(function, Data) and classes.named(member, function.origin):
            return self._method(member, self.settled(owner, call), call, given, named)
        unnamed = [self.settled(one, call).origin for one in given]
        fields = {name: self.settled(named[name], call) for name in sorted(named)}
        parts = [
            self.settled(function, call).origin,
            *unnamed,
            *(x.origin for x in fields.values()),
        ]
        result = with_files(made(list(fields), *parts), parts[0])
        if member in ("format", "format_map", "replace", "substitute"):
            self.note_joined(parts, call)
        if isinstance(function, Global) and is_guard(function.name):
            tools = sorted(one.name for one in result.sources if one.kind == "tool")
            self.note_guard(expectation(function.name, call, tools), result, call)
            if only_checks(function.name) and unnamed:
                return Data(unnamed[0])
        is_record = function == Global("dict") and not given and "**" not in named
        return Data(result, fields if is_record else None)

    def _construct(
        self, function: Declared, at: ast.expr, given: Sequence[Value], named: Mapping[str, Value]
    ) -> Value:
        """Python calls an object's special methods unseen, so each is followed here."""

        def kept(one: Value) -> Data:
            return Data(holding(one, made("tools"))) if one == Tools() else self.settled(one, at)

        fields = {name: kept(named[name]) for name in sorted(named)}
        others = list(map(kept, given))
        parts = (one.origin for one in (kept(function), *others, *fields.values()))
        new, methods = made(list(fields), *parts), dict(reversed([*classes.methods(function)]))
        if not methods:
            return Data(new, fields if not given and "**" not in named else None)
        for name in sorted(methods, key=lambda name: (name != "__init__", name)):
            code = methods[name].code
            assert isinstance(code, ast.FunctionDef)
            if name in ("__init__", "__post_init__"):
                result = self.enter(methods[name], at, [Data(new), *others], fields)
            elif name.startswith("__") and name.endswith("__"):
                with self.under(_each_call(name)):
                    result = self.enter(methods[name], at, [Data(new), *_blanks(code.args)[1:]], {})
            else:
                continue
            new = made(name, new, self.settled(result, at).origin)
        return Data(replace(new, sources=new.sources - {_CALLBACK}))

    def _method(
        self,
        name: str,
        owner: Data,
        at: ast.expr,
        given: Sequence[Value],
        named: Mapping[str, Value],
    ) -> Data:
        results = []
        for method in classes.named(name, owner.origin):
            own = [owner] * ("staticmethod" not in classes.decorators(method.code))
            results.append(self.settled(self.enter(method, at, [*own, *given], named), at))
        return either(results, owner.origin)

    def _arguments(self, tool: str, call: ast.Call) -> list[Argument]:
        names = iter(self.package.parameters[tool])
        pairs = [("*" if isinstance(a, ast.Starred) else next(names, "*"), a) for a in call.args]
        pairs += [(one.arg or "**", one.value) for one in call.keywords]
        return [Argument(name, syntax.printed(one), self.origin(one)) for name, one in pairs]

    def _note_call(self, tool: str, arguments: list[Argument], at: ast.expr) -> Data:
        effect = self.package.tools[tool].effect
        call = ToolCall(tool, effect, tuple(arguments), self.conditions, self.module.line(at))
        self.effects.met[(*self.path, at)] = call
        asked = sorted(arguments, key=lambda one: one.name) if effect == "read" else []
        how = (tool, [one.name for one in asked])
        return Data(made(how, *(one.origin for one in asked), source=Source("tool", tool)))

    def _note_decision(self, call: ast.Call) -> Data:
        answer, question = syntax.argument(call, 0, "answer"), syntax.argument(call, 1, "question")
        named = {one.arg: one.value for one in call.keywords}
        form = self.value(answer) if answer else None
        fields = syntax.fields(form.code) if isinstance(form, Declared) else {}
        shown = self.data(named["evidence"]) if "evidence" in named else Data(made(None), {})
        evidence = {"evidence": shown} if shown.parts is None else shown.parts
        functions = [one for one in self.path if isinstance(one, ast.FunctionDef)]
        name = functions[-1].name if functions else "decide"
        asked = (syntax.text_of(question) or syntax.printed(question)) if question else ""
        self.effects.met[(*self.path, call)] = Decision(
            name=name,
            doc=syntax.docstring(functions[-1]) if functions else "",
            answer=syntax.printed(answer) if answer else "",
            question=asked,
            fields={field: syntax.printed(kind) for field, kind in fields.items()},
            options={field: syntax.options(kind) for field, kind in fields.items()},
            evidence=tuple(Argument(key, key, one.origin) for key, one in evidence.items()),
            choices=self.origin(named["options"]) if "options" in named else made(None),
            examples=tuple(examples(self.module, named.get("examples"))),
            conditions=self.conditions,
            line=self.module.line(call, f"decide({syntax.printed(answer) if answer else ''}, ...)"),
        )
        return Data(made([asked, *fields], source=Source("decision", name)))

    def _whole_line(self, at: ast.expr) -> str:
        return self.module.text.split("\n")[at.lineno - 1].strip()


def _each_call(name: str) -> Condition:
    """Code that freeze does not see into may call a function any number of times."""
    return Condition(f"call of {name}", made("each call"), is_loop=True)


def _blanks(takes: ast.arguments) -> list[Value]:
    needed = [*takes.posonlyargs, *takes.args][: -len(takes.defaults) or None]
    return [
        Tools() if one.arg == "tools" else Data(made(index, source=_CALLBACK))
        for index, one in enumerate(needed)
    ]


def _part(whole: Data, name: str) -> Data:
    return (whole.parts or {}).get(name) or Data(made(name, whole.origin))
