"""A search that returns at most so many rows may have been cut short."""

from dataclasses import replace
from typing import Any

from freeze_compiler.evidence.wording import words
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import field, function, negate
from freeze_compiler.ir.library import applied, guard
from freeze_compiler.ir.node import Node
from freeze_compiler.search.reads import usable
from freeze_compiler.search.scope import Scope
from freeze_compiler.search.values.leaves import is_identifier

REMOVING = frozenset({"delete", "remove", "cancel", "purge", "drop"})


def check_pages(body: s.Body, scope: Scope) -> s.Body:
    bank = scope.bank
    blocks = {
        part
        for one in body
        for block in one.find(s.Block)
        for part in block.nodes
        if any(block.find(s.While))
    }
    for read in dict.fromkeys(read for one in body for read in one.find(t.Read)):
        if (limit := _limit(scope, read)) and read not in blocks:
            pages = _Pages(scope, read, usable(bank, read), limit)
            body = tuple(pages.checked(statement) for statement in body)
    return body


def _limit(scope: Scope, read: t.Read) -> int | None:
    asked = [x.value for x in read.arguments if x.name in ("limit", "max_results", "count", "top")]
    return None if asked else scope.bank.world.page_size(read.tool)


class _Pages:
    def __init__(self, scope: Scope, read: t.Read, rows: t.Term, limit: int) -> None:
        self._scope, self._read, self._rows, self._limit = scope, read, rows, limit
        self._complete = guard("expect_complete", rows, limit=t.Const(limit))

    def checked(self, node: Node) -> Any:
        """A node in which every use that needs all the rows makes sure that it has them."""
        if self._rows not in node.nodes:
            return node
        match node:
            case t.Term() if node == self._rows:
                return self._complete
            case s.For() if drained := self._drained(node):
                return drained
            case s.If(test, then, otherwise):
                return s.If(
                    self._test(test), *(tuple(map(self.checked, arm)) for arm in (then, otherwise))
                )
            case t.Choice(test, then, otherwise):
                return t.Choice(self._test(test), self.checked(then), self.checked(otherwise))
            case t.Unary("not", test):
                return negate(self._test(test))
            case t.Apply() if self._needs_only_the_start(node):
                return node
            case t.Apply(t.Global("bool"), (rows,)) if rows == self._rows:
                return node
            case t.Apply(t.Global("any"), (t.Comprehension(_, _, (t.Clause(_, rows, _),)),)) if (
                rows == self._rows
            ):
                return guard("expect_found_or_complete", node, rows, limit=t.Const(self._limit))
            case s.Decide():
                return replace(node, fields=tuple(map(self.checked, node.fields)))
        return node.map(self.checked)

    def _test(self, test: t.Term) -> t.Term:
        checked: t.Term = test if test == self._rows else self.checked(test)
        return checked

    def _needs_only_the_start(self, pick: t.Apply) -> bool:
        """The first row that passes is on the first page; so is the least, if pages come sorted."""
        name = applied(pick)
        if name not in ("first", "least", "greatest", "min", "max") or not pick.arguments:
            return False
        source = pick.arguments[0]
        while isinstance(source, t.Comprehension) and len(source.clauses) == 1:
            source = source.clauses[0].source
        if source != self._rows or name == "first":
            return source == self._rows
        match pick.keywords:
            case (t.Keyword("key", t.Lambda((row,), key)),):
                column = next(
                    (
                        x.key.value
                        for x in key.find(t.Item)
                        if x.base == row and isinstance(x.key, t.Const)
                    ),
                    None,
                )
                pages = [call.result for call in self._scope.bank.world.calls(self._read.tool)]
                keys = [
                    [one.get(column) for one in page] for page in pages if isinstance(page, list)
                ]
                descending = name in ("greatest", "max")
                if column is None or any(None in page for page in keys):
                    return False
                said = self._scope.bank.wording.sorts(self._read.tool)
                shown = any(len(set(page)) > 2 for page in keys) or said == (
                    "latest" if descending else "earliest"
                )
                return shown and all(page == sorted(page, reverse=descending) for page in keys)
        return False

    def _drained(self, loop: s.For) -> s.For | None:
        """The loop over page after page, if its writes take each row out of the search."""
        calls = [call for statement in loop.body for call in statement.find(t.Call)]
        keys = [
            one.value.key
            for call in calls
            for one in call.arguments
            if isinstance(one.value, t.Item)
            and one.value.base == loop.target
            and is_identifier(one.name)
        ]
        in_body = any(self._rows in statement.nodes for statement in loop.body)
        whole = all(
            isinstance(x, t.Comprehension) or applied(x) == "agreed" or x == self._rows
            for x in loop.source.nodes
            if isinstance(x, t.Term) and self._rows in x.nodes
        )
        if (
            not keys
            or not isinstance(keys[0], t.Const)
            or in_body
            or not whole
            or not any(map(self._removes, calls))
        ):
            return None
        page, row = t.Var("_page"), t.Var("_listed")
        again = usable(self._scope.bank, t.Call(self._read.tool, self._read.arguments))
        pages = guard(
            "until_exhausted",
            t.Lambda((), again),
            limit=t.Const(self._limit),
            key=function(row, field(row, keys[0].value)),
        )
        return s.For(page, pages, (replace(loop, source=loop.source.replace({self._rows: page})),))

    def _removes(self, call: t.Call) -> bool:
        searched = {one.name for one in self._read.arguments}
        named = {
            one.value.value
            for one in call.arguments
            if isinstance(one.value, t.Const) and isinstance(one.value.value, str)
        }
        return bool(
            words(call.tool) & REMOVING or searched & (named | {one.name for one in call.arguments})
        )
