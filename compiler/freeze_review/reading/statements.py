"""Follows a function's statements along every way through them at once."""

import ast
import builtins
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from freeze_review.reading import classes, syntax
from freeze_review.reading.expectations import unmet, unraised
from freeze_review.reading.expressions import Expressions
from freeze_review.reading.values import (
    UNKNOWN,
    Data,
    Declared,
    State,
    Value,
    either,
    made,
)
from freeze_review.workflow import Condition, Guard, Origin

_Variables = dict[str, Value]
_MOST_VISITS = 300  # of functions, from one node
_CHANGERS = ("bisect", "heapq", "random", "setattr")


@dataclass(frozen=True)
class Jump:
    """A `return`, with its expression and value, or a `break` or `continue`."""

    conditions: tuple[Condition, ...]
    variables: _Variables
    result: ast.expr | None = None
    value: Value | None = None


class Visit(Expressions):
    jumps: list[Jump]
    outer: set[str]  # the names that it declares `nonlocal`

    def enter(
        self, function: Declared, at: ast.expr, given: Sequence[Value], named: Mapping[str, Value]
    ) -> Value:
        depth = len(self.conditions)
        returns = self.returns(function, at, given, named)
        if len(returns) == 1 and returns[0].value:
            return returns[0].value
        ways = [self.settled(one.value, at) for one in returns if one.value]
        deciding = (test.origin for one in returns for test in one.conditions[depth:])
        return either(ways or [Data(made(None), {})], *deciding)

    def returns(
        self, function: Declared, at: ast.expr, given: Sequence[Value], named: Mapping[str, Value]
    ) -> list[Jump]:
        """Each way in which a call of the function ends."""
        code = function.code
        if code in self.path or isinstance(code, ast.ClassDef) or self._is_worn(code, at):
            passed = [one.origin for one in (*given, *named.values()) if isinstance(one, Data)]
            again = made("again", self.effects.results.get(code, made(None)), *passed)
            return [Jump(self.conditions, {}, None, Data(again))]
        path = (*self.path, at, code)
        inner = Visit(self.package, self.effects, function.module, path, self.conditions)
        inner.jumps, inner.outer, inner.variables = [], set(), dict(function.around)
        if function.around and self.variables.get(getattr(code, "name", "")) == function:
            inner.variables |= self.variables  # it sees them as they are now, not as they were
        inner._take(code.args, at, given, named)
        if isinstance(code, ast.Lambda):
            inner._return(code.body, inner.value(code.body))
        else:
            self.effects.unread += map(function.module.line, classes.other_decorators(code))
            if all(map(inner._statement, code.body)):
                inner._return(None, Data(made(None), {}))
        self._take_back(inner, function, at)
        results = (one.value.origin for one in inner.jumps if isinstance(one.value, Data))
        self.effects.results[code] = made("result", *results, *inner.yielded)
        if inner.yielded:
            return [Jump(self.conditions, {}, None, Data(made("yields", *inner.yielded)))]
        if getattr(code, "name", "").endswith("init__"):  # whose result is the object
            return [Jump(self.conditions, {}, None, Data(made("new", *inner.changed.values())))]
        return inner.jumps

    def _is_worn(self, code: ast.AST, at: ast.expr) -> bool:
        """Functions that call one another have too many ways through them to follow each."""
        entered = self.effects.entered
        entered[code] += 1
        if entered[code] == 1 or entered.total() <= _MOST_VISITS:
            return False
        if any(code in key for key in self.effects.met):
            self.effects.unread.append(self.module.line(at))
        return True

    def _take_back(self, inner: "Visit", function: Declared, at: ast.expr) -> None:
        """What it changed in place is its caller's: an argument, or a variable around it."""
        code = function.code
        assert not isinstance(code, ast.ClassDef)
        takes = [one.arg for one in (*code.args.posonlyargs, *code.args.args)]
        passed: dict[str | None, ast.expr] = {}
        if isinstance(at, ast.Call):
            owner = [getattr(at.func, "value", at)] * (takes[:1] == ["self"])
            passed = dict(zip(takes, [*owner, *at.args], strict=False))
            passed |= {one.arg: one.value for one in at.keywords}
        for name, origin in inner.changed.items():
            if name in passed:
                self.change(passed[name], origin)
            elif function.around and name not in takes and name in self.variables:
                self.change(ast.Name(name), origin)

    def _take(
        self, takes: ast.arguments, at: ast.expr, given: Sequence[Value], named: Mapping[str, Value]
    ) -> None:
        ordered = [one.arg for one in (*takes.posonlyargs, *takes.args)]
        keywords = [one.arg for one in takes.kwonlyargs]
        defaults = dict(zip(reversed(ordered), reversed(takes.defaults), strict=False))
        defaults |= {n: one for n, one in zip(keywords, takes.kw_defaults, strict=True) if one}
        passed = dict(zip(ordered, given, strict=False)) | dict(named)
        for name in (*ordered, *keywords):
            fallback = self.value(defaults[name]) if name in defaults else None
            self.variables[name] = passed.get(name) or fallback or Data(made(name, source=UNKNOWN))
        others = [one for name, one in named.items() if name not in (*ordered, *keywords)]
        for rest, values in ((takes.vararg, given[len(ordered) :]), (takes.kwarg, others)):
            if rest:
                origins = (self.settled(one, at).origin for one in values)
                self.variables[rest.arg] = Data(made("rest", *origins))

    def _block(self, body: Iterable[ast.stmt]) -> bool:
        """Whether the code after the block can be reached."""
        with self.under():
            return all(map(self._statement, body))

    def _statement(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign(targets, result):
                value = self._noted(self.value(result), statement)
                for target in targets:
                    self._assign(target, value, result)
            case ast.AnnAssign(target, value=ast.expr() as result):
                self._assign(target, self._noted(self.value(result), statement), result)
            case ast.AugAssign(target, operator, result):
                self.note_joined(parts := [self.origin(target), self.origin(result)], statement)
                self._assign(target, self._noted(Data(made(type(operator), *parts)), statement))
            case ast.Delete(targets):
                for target in targets:
                    self.change(target, self.origin(target))
            case ast.Nonlocal(names):
                self.outer.update(names)
            case ast.Expr(result):
                self._do(result, self.data(result).through(self.module.line(statement)).origin)
            case ast.Return(result):
                value = self.value(result) if result else Data(made(None))
                is_record = isinstance(result, ast.Dict | ast.Name) or not result
                self._return(result, value if is_record else self._noted(value, statement))
                return False
            case ast.Break() | ast.Continue():
                self.jumps.append(Jump(self.conditions, dict(self.variables)))
                return False
            case ast.Raise(error):
                if error:
                    self.value(error)
                words = unraised(statement, self.conditions)
                kind = syntax.printed(getattr(error, "func", error)) if error else ""
                self.note_guard(words, made(kind), statement)
                return False
            case ast.Assert(test):
                self.note_guard(unmet(syntax.spoken(test)), self.origin(test), statement)
            case ast.If(test, then, otherwise):
                yes, no = self.tests(test)
                return self._branch([(yes, then), (no, otherwise)])
            case ast.For() | ast.While():
                self._loop(statement)
            case ast.Try() | ast.TryStar():
                goes_on = self._try(statement.body, statement.orelse, statement.handlers)
                return goes_on & self._block(statement.finalbody)
            case ast.Match(subject, cases):
                return self._branch(self._cases(subject, cases))
            case ast.With(items, body):
                for item in items:
                    self.bind(item.optional_vars or ast.Name("_"), self.value(item.context_expr))
                if quiet := [_as_handler(one.context_expr) for one in items if _suppresses(one)]:
                    return self._try(body, [], quiet)
                return self._block(body)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                self.variables[name] = Declared(self.module, statement, self.variables)
            case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.AnnAssign():
                pass
            case _:
                self.effects.unread.append(self.module.head(statement))
        return True

    def _noted(self, value: Value, statement: ast.stmt) -> Value:
        if not isinstance(value, Data):
            return value
        line = self.module.line(statement)
        return value if line.code.startswith("return decide(") else value.through(line)

    def _assign(self, target: ast.expr, value: Value, source: ast.expr | None = None) -> None:
        self.bind(target, value)
        if source and isinstance(target, ast.Name | ast.Tuple):
            self.alias(target, source)
        for name in self.outer.intersection(getattr(one, "id", "") for one in ast.walk(target)):
            self.note_changed(name, self.settled(value, target).origin)

    def _do(self, result: ast.expr, origin: Origin) -> None:
        """A call whose result is dropped may change its object, or else its first argument."""
        match result:
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name(name)), [first, *_]) if (
                self.module.imports.get(name, name).startswith(_CHANGERS)
            ):
                self.change(first, origin)
            case ast.Call(ast.Attribute()):
                self.change(result.func, origin)

    def _return(self, result: ast.expr | None, value: Value) -> None:
        self.jumps.append(Jump(self.conditions, dict(self.variables), result, value))

    def _branch(self, arms: Sequence[tuple[Condition, list[ast.stmt]]]) -> bool:
        before, known, going_on = self.variables, len(self.jumps), []
        for condition, body in arms:
            self.variables = dict(before)
            with self.under(condition):
                if self._block(body):
                    going_on.append((condition, self.variables))
        self.variables = before
        self._join([variables for _, variables in going_on], [one.origin for one, _ in arms])
        left = [jump.conditions[len(self.conditions) :] for jump in self.jumps[known:]]
        if len(going_on) == 1 and left:
            self.conditions += (going_on[0][0],)
        self._unless(way for way in left if way[0] in [condition for condition, _ in going_on])
        return bool(going_on)

    def _unless(self, ways: Iterable[tuple[Condition, ...]]) -> None:
        """What follows is reached only if none of these ways out was taken."""
        for way in ways:
            code = " and ".join(f"some {one.code}" if one.is_loop else one.code for one in way)
            self.conditions += (Condition(f"not ({code})", made("not", *(c.origin for c in way))),)

    def _loop(self, loop: ast.For | ast.While) -> None:
        known, depth = len(self.jumps), len(self.conditions)
        for _ in range(2):  # the second turn meets what the first one left
            del self.jumps[known:]
            before = dict(self.variables)
            if isinstance(loop, ast.For):
                turn = self.each(loop.target, loop.iter)
            else:
                test = self.tests(loop.test)[0]
                turn = replace(test, code=f"turn while {test.code}", is_loop=True)
            with self.under(turn):
                self._block(loop.body)
            own = [jump for jump in self.jumps[known:] if jump.value is None]
            deciding = [one.origin for jump in own for one in jump.conditions[depth:]]
            ends = [before, dict(self.variables), *(jump.variables for jump in own)]
            self._join(ends, [turn.origin, *deciding], always=True)
        self.jumps[known:] = [jump for jump in self.jumps[known:] if jump.value]
        self._unless([jump.conditions[depth:] for jump in self.jumps[known:]])
        if loop.orelse:
            ran_out = Condition("the loop runs out", made("ran out", turn.origin, *deciding))
            self._branch([(ran_out, loop.orelse), (replace(ran_out, code="the loop breaks"), [])])

    def _try(
        self, body: list[ast.stmt], otherwise: list[ast.stmt], handlers: list[ast.ExceptHandler]
    ) -> bool:
        before, met, known = dict(self.variables), self.effects.met, set(self.effects.met)
        with self.under():
            goes_on = all(map(self._statement, body))
            for key in [key for key in met.keys() - known if isinstance(met[key], Guard)]:
                if any(_swallows(handler, key[-1]) for handler in handlers):
                    del met[key]
            ends = [dict(self.variables)] if goes_on and self._block(otherwise) else []
        for handler in handlers:
            kind = syntax.printed(handler.type) if handler.type else "an error"
            self.variables.update(before | {handler.name or "_": Data(made(kind, source=UNKNOWN))})
            with self.under(Condition(f"{kind} is raised", made(kind))):
                ends += [dict(self.variables)] if self._block(handler.body) else []
        self._join(ends, [])
        return bool(ends)

    def _cases(
        self, subject: ast.expr, cases: list[ast.match_case]
    ) -> list[tuple[Condition, list[ast.stmt]]]:
        matched, arms = self.origin(subject), []
        for case in cases:
            for one in ast.walk(case.pattern):
                if name := getattr(one, "name", None) or getattr(one, "rest", None):
                    self.variables[name] = Data(made(name, matched))
            code = f"{syntax.spoken(subject)} matches {syntax.printed(case.pattern)}"
            tests = [self.tests(case.guard)[0]] if case.guard else []
            origin = made(syntax.printed(case.pattern), matched, *(one.origin for one in tests))
            arms.append(
                (Condition(" and ".join([code, *(t.code for t in tests)]), origin), case.body)
            )
        if not cases[-1].guard and syntax.printed(cases[-1].pattern) == "_":
            return arms
        return [*arms, (Condition("no case matches", made("no case", matched)), [])]

    def _join(
        self, ends: list[_Variables], deciding: list[Origin], *, always: bool = False
    ) -> None:
        """With `always`, even a variable that only some ends have depends on `deciding`."""
        for name in dict.fromkeys(name for variables in ends for name in variables):
            held = [variables[name] for variables in ends if name in variables]
            data = [one for one in held if isinstance(one, Data)]
            if all(one == held[0] for one in held) and not (
                data and always and name not in ends[0]
            ):
                self.variables[name] = held[0]
            elif len(states := [one for one in held if isinstance(one, State)]) == len(held):
                ways = {key: [one.fields[key] for one in states] for key in states[0].fields}
                self.variables[name] = State({k: either(it, *deciding) for k, it in ways.items()})
            elif len(data) == len(held):
                unset = [Data(made("unset"))] if always and name not in ends[0] else []
                self.variables[name] = either([*data, *unset], *deciding)
            else:  # such as one of two tools: each counts as called
                at = next(one for one in reversed(self.path) if isinstance(one, ast.expr))
                places = (ast.copy_location(ast.Name(name), at) for _ in held)
                self.variables[name] = either(map(self.settled, held, places), *deciding)


def _swallows(handler: ast.ExceptHandler, guard: ast.AST) -> bool:
    """Whether a run goes on after this guard, `raise` or `assert` has tripped."""
    caught = re.findall(r"\w+", syntax.printed(handler.type) if handler.type else "BaseException")
    raised = "AssertionError" if isinstance(guard, ast.Assert) else "GuardTripped"
    if isinstance(guard, ast.Raise):
        error = getattr(guard.exc, "func", guard.exc)
        raised = syntax.printed(error).rpartition(".")[2] if error else ""
    kinds = {
        raised,
        *(one.__name__ for one in getattr(getattr(builtins, raised, Exception), "__mro__", ())),
    }
    kinds -= {"Exception"} if raised == "GuardTripped" else set()
    raises = any(isinstance(one, ast.Raise) for one in ast.walk(handler))
    return not raises and not kinds.isdisjoint(caught)


def _suppresses(item: ast.withitem) -> bool:
    return syntax.printed(getattr(item.context_expr, "func", item)).endswith("suppress")


def _as_handler(call: ast.expr) -> ast.ExceptHandler:
    return ast.ExceptHandler(ast.Tuple(getattr(call, "args", [])), None, [])
