"""An approval rule as text, with the values that it reads, for reviewers and for promotion."""

import ast
import inspect
import linecache
import os
import re
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from enum import Enum
from functools import lru_cache, partial
from numbers import Number
from types import CodeType, FunctionType
from typing import Any

from freeze.tools.spec import Approval

UNREAD = "..."  # stands for a rule whose source is not at hand
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_MOST_HELPERS = 12
_Code = ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef


def approval_of(rule: Any) -> Approval | None:
    """As it stands now. The rule is not called."""
    if not rule:
        return None
    found = Approval(rule="True", helpers=[], values={})
    if rule is not True:
        found["rule"] = _follow(rule, found, set())
    return found


def same_rule(first: Approval | None, second: Approval | None) -> bool:
    """Printed again, since each version of Python prints code in its own way."""

    def bare(one: Approval | None) -> object:
        return one and (list(map(_reprinted, (one["rule"], *one["helpers"]))), one["values"])

    return bare(first) == bare(second)


def in_words(approval: Approval | None) -> str:
    """When a call waits for a person, as in "if amount > LIMIT, where LIMIT is 100"."""
    if approval is None:
        return "never"
    test = "its rule says so" if approval["rule"] == UNREAD else approval["rule"]
    with suppress(SyntaxError):
        match ast.parse("\n".join([*approval["helpers"], test])).body:
            case [ast.Expr(ast.Constant(True))]:
                return "always"
            case [*_, ast.Expr(ast.Lambda(body=body))]:
                test = ast.unparse(body)
            case [ast.FunctionDef(body=[ast.Return(ast.expr() as body)]), ast.Expr(ast.Name())]:
                test = ast.unparse(body)
            case [*_, ast.Expr(ast.Name(name))]:
                test = f"{name} says so"
    values = " and ".join(f"{name} is {text}" for name, text in approval["values"].items())
    return re.sub(
        r"Decimal\('?([-\d.]+)'?\)", r"\1", f"if {test}" + f", where {values}" * bool(values)
    )


def _follow(rule: Any, found: Approval, seen: set[CodeType]) -> str:
    """Note what a function reads, and give the expression that stands for it."""
    function, scope = _unwrapped(rule)
    if not isinstance(function, FunctionType):
        return UNREAD
    seen.add(code := function.__code__)
    module = _parsed(_text_of(function))
    if not (node := _node_of(code, module)):
        read = {name: scope[name] for name in (*code.co_names, *code.co_freevars) if name in scope}
        read["a constant"] = tuple(one for one in code.co_consts if isinstance(one, Number))
        found["values"] |= {name: repr(it) for name, it in read.items() if _is_measure(it)}
        return UNREAD
    if not isinstance(node, ast.Lambda):
        found["helpers"].append(essence(node))
    for place, value, is_compared in _reads(node, scope):
        name = ast.unparse(place)
        if isinstance(inner := _unwrapped(value)[0], FunctionType):
            home = inner.__code__.co_filename
            is_own = home == code.co_filename or not home.startswith((*_LIBRARIES, "<frozen"))
            if is_own and inner.__code__ not in seen and len(seen) < _MOST_HELPERS:
                called = _follow(value, found, seen)
                found["values"] |= {name: called} if called.startswith("lambda") else {}
        elif text := _spelt(name, value, module, is_compared):
            found["values"][name] = text
    return ast.unparse(node) if isinstance(node, ast.Lambda) else node.name


def essence(node: ast.stmt) -> str:
    """A statement's code, less a function's decorators and docstring."""
    copy = ast.parse(ast.unparse(node)).body[0]
    if isinstance(copy, ast.FunctionDef | ast.AsyncFunctionDef):
        copy.decorator_list = []
        copy.body = copy.body[ast.get_docstring(copy) is not None :] or [ast.Pass()]
    return ast.unparse(copy)


def _unwrapped(rule: Any) -> tuple[Any, dict[str, Any]]:
    """The plain function behind a callable, and what its names stand for."""
    given: list[Any] = []
    named: dict[str, Any] = {}
    if callable(rule):
        rule = getattr(rule, "function", rule)  # it may be a Tool
    if isinstance(rule, partial):
        rule, given, named = rule.func, list(rule.args), dict(rule.keywords)
    if callable(rule) and not (inspect.isroutine(rule) or inspect.isclass(rule)):
        rule = getattr(rule, "__wrapped__", rule.__call__)
    if inspect.ismethod(rule):
        rule, given = rule.__func__, [rule.__self__, *given]
    if not isinstance(rule, FunctionType) or not isinstance(
        rule := inspect.unwrap(rule), FunctionType
    ):
        return None, {}
    takes = inspect.signature(rule).parameters
    scope = {name: it for name, it in rule.__globals__.items() if name not in takes}
    for name, cell in zip(rule.__code__.co_freevars, rule.__closure__ or (), strict=True):
        with suppress(ValueError):  # a variable that is not set yet
            scope[name] = cell.cell_contents
    scope |= {name: it.default for name, it in takes.items() if it.default is not it.empty}
    return rule, scope | dict(zip(takes, given, strict=False)) | named


def _reads(node: _Code, scope: Mapping[str, Any]) -> Iterator[tuple[ast.expr, Any, bool]]:
    """Each longest path such as `settings.limits["EUR"]`, its value, and whether it is compared."""
    own = {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and type(it.ctx) is ast.Store}
    scope = {name: it for name, it in scope.items() if name not in own}

    def walk(one: ast.AST, is_compared: bool) -> Iterator[tuple[ast.expr, Any, bool]]:
        if isinstance(one, ast.expr):
            with suppress(AttributeError, LookupError, TypeError):
                yield one, _looked_up(one, scope), is_compared
                return
        if isinstance(one, ast.Call):
            is_compared = getattr(one.func, "attr", "") in ("startswith", "endswith")
        for child in ast.iter_child_nodes(one):
            yield from walk(child, is_compared or isinstance(one, ast.Compare))

    for part in node.body if isinstance(node.body, list) else [node.body]:
        yield from walk(part, False)


def _looked_up(node: ast.expr, scope: Mapping[str, Any]) -> Any:
    """Raises unless the expression is a path from a known name."""
    match node:
        case ast.Name(name):
            return scope[name]
        case ast.Attribute(base, name):
            owner = _looked_up(base, scope)
            if isinstance(member := inspect.getattr_static(owner, name, None), property):
                return partial(member.fget or id, owner)
            if not inspect.isbuiltin(value := getattr(owner, name)):
                return value
        case ast.Subscript(base, ast.Constant(key)):
            if isinstance(owner := _looked_up(base, scope), Mapping) and key in owner:
                return owner[key]
        case ast.Call(ast.Attribute(base, "get" | "getenv"), [ast.Constant(key), *_]):
            owner = _looked_up(base, scope)
            if isinstance(owner := os.environ if owner is os else owner, Mapping) and key in owner:
                return owner[key]
    raise LookupError


def _spelt(name: str, value: Any, module: ast.Module, is_compared: bool) -> str | None:
    """Text that is only passed on may be a password or an address, and is left out.

    A collection that can change is given as it is written, since it may be a ledger of the day.
    """
    if _is_measure(value):
        return repr(value.value if isinstance(value, Enum) else value)
    if isinstance(value, str):
        return repr(value) if is_compared or re.fullmatch(r"-?\d{1,9}(\.\d+)?", value) else None
    if isinstance(value, tuple | frozenset) and all(isinstance(it, str | Number) for it in value):
        return repr(value if isinstance(value, tuple) else sorted(value, key=repr))
    for one in ast.walk(module) if isinstance(value, list | set | dict) and is_compared else ():
        match one:
            case ast.Assign([target], given) | ast.AnnAssign(target, value=ast.expr() as given):
                if ast.unparse(target) == name:
                    return ast.unparse(given)
    is_table = isinstance(value, dict) and name.isupper() and _is_measure(tuple(value.values()))
    is_listing = isinstance(value, list | set) and is_compared and name.isupper()
    return repr(value) if is_table else repr(sorted(value, key=repr)) if is_listing else None


def _is_measure(value: Any) -> bool:
    if isinstance(value, tuple):
        return bool(value) and all(map(_is_measure, value))
    return isinstance(value, Number | date | time | timedelta | Enum)


def _text_of(function: FunctionType) -> str:
    linecache.checkcache(file := function.__code__.co_filename)
    return "".join(linecache.getlines(file, function.__globals__))


@lru_cache(maxsize=16)
def _parsed(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _node_of(code: CodeType, module: ast.Module) -> _Code | None:
    """Of several lambdas on a line, the innermost that holds all of the code's instructions."""
    spots = [(line, start) for line, _, start, end in code.co_positions() if line and end]
    found = [
        one
        for one in ast.walk(module)
        if isinstance(one, _Code) and getattr(one, "name", "<lambda>") == code.co_name
        if min(it.lineno for it in (one, *getattr(one, "decorator_list", ())))
        == code.co_firstlineno
        if not isinstance(one, ast.Lambda)
        or all(
            (one.lineno, one.col_offset) <= spot <= (one.end_lineno, one.end_col_offset)
            for spot in spots
        )
    ]
    return found[-1] if found else None


def _reprinted(code: str) -> str:
    return ast.unparse(_parsed(code)) or code
