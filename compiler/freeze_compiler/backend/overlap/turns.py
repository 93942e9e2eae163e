"""Cuts a loop's turn down to its early calls, and what decides whether and how they are made."""

from collections.abc import Collection, Iterable
from typing import Any

import libcst as cst

from freeze_compiler.backend.cut import is_guard
from freeze_compiler.backend.overlap.calls import Calls, holds, least
from freeze_compiler.backend.script import block
from freeze_compiler.drafts.syntax import Comprehension, Statement, enclosed, lone

_PASS = cst.parse_statement("pass")


class Dependent(Exception):
    """These calls cannot be known before the earlier turns have run."""


class Turn:
    """Goes backwards through the statements. The parts that it keeps are the draft's own nodes.

    `copies` leads from each inner loop that it has made to the author's.
    """

    def __init__(
        self, calls: Calls, wanted: Collection[cst.Call], loop: cst.For | Comprehension
    ) -> None:
        self._calls, self._wanted, self._script = calls, wanted, calls.script
        self._whole = loop
        head = loop if isinstance(loop, cst.For) else loop.for_in
        self._row = {it.value for it in calls.script.find(cst.Name, [head.target])}
        whole = calls.flow.of(loop)
        self._varying = whole.binds | whole.changes
        self._needed: set[str] = set()
        self._has_calls = False  # further on
        self.copies: dict[cst.CSTNode, cst.CSTNode] = {}

    def lines(self) -> list[Statement]:
        """Raises Dependent."""
        loop = self._whole
        return self._of_loop(loop) if isinstance(loop, cst.For) else self._of_comprehension(loop)

    def _of_loop(self, loop: cst.For) -> list[Statement]:
        kept = self._block(block(loop.body), is_inner=False)
        self._require_known(kept)
        return kept

    def _of_comprehension(self, whole: Comprehension) -> list[Statement]:
        if not (value := self._after(whole, whole.for_in)):
            raise Dependent
        if any(self._script.find(cst.NamedExpr, [value])):  # Python allows none in an iterable
            raise Dependent
        self._require_known(kept := [_line(value)])
        return kept

    def _require_known(self, kept: list[Statement]) -> None:
        if not kept or (self._calls.flow.of(*kept).uses - self._row) & self._varying:
            raise Dependent

    def _after(self, whole: Comprehension, clause: cst.CompFor) -> cst.BaseExpression | None:
        """What is left of all that follows a `for` in a comprehension."""
        value: cst.BaseExpression | None
        if not (inner := clause.inner_for_in):
            made = (whole.key, whole.value) if isinstance(whole, cst.DictComp) else (whole.elt,)
            value = self._one(*made)
        elif value := self._after(whole, inner):
            value = cst.ListComp(value, cst.CompFor(inner.target, self._use(inner.iter)))
        else:
            value = self._one(inner.iter)
        for test in (it.test for it in reversed(clause.ifs)):
            value = only_if(self._use(test), value) if value else self._one(test)
        return value

    def _one(self, *nodes: cst.CSTNode) -> cst.BaseExpression | None:
        parts = [self._use(it) for node in nodes for it in least(node, self._wanted)]
        return as_one(parts) if parts else None

    def _use(self, node: Any) -> Any:
        if not self._calls.may_run_twice(node, self._varying, self._row):
            raise Dependent
        self._needed |= self._calls.flow.of(node).uses
        self._has_calls |= holds(node, self._wanted)
        return node

    def _block(self, body: Iterable[Statement], *, is_inner: bool) -> list[Statement]:
        kept: list[Statement] = []
        for statement in reversed(list(body)):
            kept[:0] = self._statement(statement, is_inner)
        return kept

    def _statement(self, statement: Statement, is_inner: bool) -> list[Statement]:
        effects = self._calls.flow.of(statement)
        feeds = bool((effects.binds | effects.changes) & self._needed)
        exits = cst.Continue | cst.Break | cst.Raise | cst.Assert
        leaves = self._has_calls and any(
            isinstance(it, exits) or is_guard(self._script, it)
            for it in self._script.walk(self._script.reach([statement]))
        )
        if not (feeds or leaves or holds(statement, self._wanted)):
            return []
        match statement:
            case cst.SimpleStatementLine():
                return self._simple(statement, feeds or leaves, is_inner)
            case cst.If():
                return self._branch(statement, is_inner)
            case cst.For(orelse=None) | cst.While(orelse=None):
                return self._loop(statement)
            case cst.Try(orelse=None, finalbody=None):
                return self._try(statement, is_inner)
        raise Dependent

    def _simple(
        self, line: cst.SimpleStatementLine, whole: bool, is_inner: bool
    ) -> list[Statement]:
        if not whole:
            return self._only_calls(line)
        if isinstance(lone(line), cst.Continue) and not is_inner:
            return [cst.parse_statement("return")]
        match lone(line):
            case cst.AugAssign(target=cst.Name(name), value=cst.Integer()):  # a counter
                self._needed.add(name)
            case _:
                self._needed -= self._calls.flow.of(line).surely if not is_inner else set()
                self._use(line)
        return [_bare(line)]

    def _only_calls(self, node: cst.CSTNode) -> list[Statement]:
        return [_line(self._use(it)) for it in least(node, self._wanted)]

    def _arms(self, arms: Iterable[cst.CSTNode | None], is_inner: bool) -> list[list[Statement]]:
        """Each starts from what follows them all."""
        needed, had_calls, kept = set(self._needed), self._has_calls, []
        all_needed, any_calls = set(needed), had_calls
        for arm in arms:
            self._needed, self._has_calls = set(needed), had_calls
            kept.append(self._block(block(arm), is_inner=is_inner))
            all_needed, any_calls = all_needed | self._needed, any_calls or self._has_calls
        self._needed, self._has_calls = all_needed, any_calls
        return kept

    def _branch(self, branch: cst.If, is_inner: bool) -> list[Statement]:
        then, otherwise = self._arms([branch.body, branch.orelse], is_inner)
        if not (then or otherwise or self._calls.flow.of(branch.test).binds & self._needed):
            return self._only_calls(branch.test)
        is_elif = len(otherwise) == 1 and isinstance(otherwise[0], cst.If)
        orelse: Any = otherwise[0] if is_elif else otherwise and cst.Else(_suite(otherwise))
        return [cst.If(self._use(branch.test), _suite(then), orelse or None)]

    def _loop(self, loop: cst.For | cst.While) -> list[Statement]:
        head = loop.iter if isinstance(loop, cst.For) else loop.test
        if isinstance(loop, cst.While):
            self._use(head)
        before = None
        while before != (now := (set(self._needed), self._has_calls)):  # a turn feeds the next
            before, kept = now, self._block(block(loop.body), is_inner=True)
        if isinstance(loop, cst.While):
            return [cst.While(head, _suite(kept))]
        if not kept and not self._calls.flow.of(loop.target).uses & self._needed:
            return self._only_calls(head)
        self.copies[copy := cst.For(loop.target, self._use(head), _suite(kept))] = loop
        return [copy]

    def _try(self, attempt: cst.Try, is_inner: bool) -> list[Statement]:
        handled = self._arms([it.body for it in attempt.handlers], is_inner)
        needed = set(self._needed)
        # What raises here chooses the way on, so where more follows, nothing may be left out.
        if self._has_calls:
            self._needed |= self._calls.flow.of(*block(attempt.body)).binds
        kept = self._block(block(attempt.body), is_inner=is_inner)
        self._needed |= needed
        pairs = zip(attempt.handlers, handled, strict=True)
        handlers = [
            cst.ExceptHandler(
                _suite(own),
                it.type,
                it.name if own else None,
                whitespace_after_except=it.whitespace_after_except,
            )
            for it, own in pairs
        ]
        return [cst.Try(_suite(kept), handlers)]


def only_if(test: cst.BaseExpression, value: cst.BaseExpression) -> cst.BaseExpression:
    return cst.IfExp(_bracketed(test), _bracketed(value), cst.Name("None"))


def as_one(values: list[cst.BaseExpression]) -> cst.BaseExpression:
    return cst.Tuple([cst.Element(enclosed(it)) for it in values]) if values[1:] else values[0]


def _bracketed(value: cst.BaseExpression) -> cst.BaseExpression:
    if isinstance(value, cst.IfExp | cst.Lambda):
        return value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return enclosed(value)


def _line(value: cst.BaseExpression) -> Statement:
    return cst.SimpleStatementLine([cst.Expr(value)])


def _bare(line: cst.SimpleStatementLine) -> Statement:
    """Without the author's comments, which stay with the loop."""
    return cst.SimpleStatementLine(line.body)


def _suite(body: list[Statement]) -> cst.IndentedBlock:
    return cst.IndentedBlock(body or [_PASS])
