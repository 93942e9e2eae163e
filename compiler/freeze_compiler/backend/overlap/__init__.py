"""Finds the reads and decisions that may be under way at once: in loops, and side by side.

The author's code stays as it is. What is found here only says which calls to make early, so a
mistake in it costs a needless read, and changes no result.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import libcst as cst

from freeze_compiler.backend.overlap.calls import Calls, least
from freeze_compiler.backend.overlap.turns import Dependent, Turn
from freeze_compiler.backend.script import Body, block
from freeze_compiler.drafts.syntax import Comprehension, Statement, code, lone

_EXHAUSTING = frozenset(
    """dict frozenset list max min set sorted sum tuple collections.Counter math.fsum math.prod
    statistics.fmean statistics.mean statistics.median statistics.pstdev
    statistics.stdev""".split()  # noqa: SIM905
)


class Overlap:
    """`turns` has what to run early for each row, by the `for` of a loop or a comprehension.

    `groups` has reads that stand side by side, by the line before which they may all be made.
    """

    def __init__(self, calls: Calls, bodies: Iterable[Body]) -> None:
        self.turns: dict[cst.CSTNode, list[Statement]] = {}
        self.groups: dict[cst.CSTNode, list[cst.BaseExpression]] = {}
        self._early: dict[cst.CSTNode, set[cst.Call]] = {}  # by loop
        self._copies: dict[cst.CSTNode, cst.CSTNode] = {}
        self._calls, self._script = calls, calls.script
        for body in bodies:
            for node in self._script.walk(body):
                if isinstance(node, cst.For | Comprehension):
                    self._note_loop(node)
            inner = map(block, self._script.find(cst.IndentedBlock, body))
            for lines in (body, *inner) if self._calls.reads else ():
                self.groups |= {at: reads for at, reads in self._groups(lines) if reads[1:]}
        for copy, loop in list(self._copies.items()):
            if loop in self.turns:
                self.turns[copy] = self.turns[loop]

    def is_covered(self, node: cst.CSTNode) -> bool:
        """Whether a loop around it has made its calls early."""
        whole = self._script.parent(node) if isinstance(node, cst.CompFor) else node
        own = self._calls.within(whole or node, {*self._calls.reads, "decide"})
        return any(
            self._early.get(it, set()) >= set(own) for it in self._script.around(whole or node)
        )

    def _note_loop(self, loop: cst.For | Comprehension) -> None:
        calls, head = self._calls, loop if isinstance(loop, cst.For) else loop.for_in
        names = {*calls.reads, "decide"}
        once = calls.within(head.iter, names)
        found = [it for it in calls.within(loop, names) if it not in once]
        if not found or not self._runs_through(loop, head):
            return
        for most in range(len(found), 0, -1):  # a later call may hang on earlier turns
            with suppress(Dependent):
                turn = Turn(calls, set(found[:most]), loop)
                lines = turn.lines()
                if any(calls.within(it, calls.plain_reads) for it in lines):
                    # Such tools may share a place, as `open_page(url)` and `page_text()` do. So
                    # either none of their calls is made early, or all are, in the loop's order.
                    plain = {*calls.within(loop, calls.plain_reads)}
                    plain -= {*calls.within(head.iter, calls.plain_reads)}
                    turn = Turn(calls, {*found[:most], *plain}, loop)
                    if not calls.plain_reads_come_first(lines := turn.lines()):
                        raise Dependent
                self.turns[head], self._early[loop] = lines, set(found[:most])
                self._copies |= turn.copies
                return

    def _runs_through(self, loop: cst.For | Comprehension, head: cst.For | cst.CompFor) -> bool:
        """Whether each row gets its turn unless the run stops, and all are known at the start."""
        script, calls = self._script, self._calls
        names = [it.value for it in getattr(head.target, "elements", ())]
        if not isinstance(head.target, cst.Name) and not (
            names[1:]
            and all(isinstance(it, cst.Name) for it in names)
            and not any(script.find(cst.StarredElement, [head.target]))
            and len({*map(code, names)}) == len(names)
        ):
            return False
        if (
            calls.is_a_barrier(loop)
            or calls.is_tried(loop)
            or script.may_call([loop], "final_answer")
        ):
            return False
        if any(isinstance(it, cst.Return | cst.Yield) for it in script.walk([loop])):
            return False
        for stop in script.find(cst.Break, [loop]):
            if (
                next(it for it in script.around(stop) if isinstance(it, cst.For | cst.While))
                is loop
            ):
                return False
        if isinstance(loop, cst.GeneratorExp) and not self._is_exhausted(loop):
            return False
        is_lazy = isinstance(head.iter, cst.GeneratorExp) or any(
            script.applied(it) in ("map", "filter", "iter") for it in script.walk([head.iter])
        )
        grows = calls.flow.of(loop).changes & calls.flow.of(head.iter).uses
        return calls.may_be_listed(head.iter) and not (is_lazy or grows)

    def _is_exhausted(self, rows: cst.GeneratorExp) -> bool:
        call = self._script.call_given(rows)
        method = getattr(getattr(call and call.func, "attr", None), "value", "")
        return self._script.applied(call) in _EXHAUSTING or method in ("extend", "join", "update")

    def _groups(self, lines: Body) -> Iterator[tuple[Statement, list[cst.BaseExpression]]]:
        """A group ends at whatever the author put there to keep the next read from being made."""
        flow, group, since = self._script.flow, list[cst.BaseExpression](), set[str]()
        first: Statement | None = None
        for line in lines:
            reads = self._sure_reads(line)
            if first and any(flow.of(it).uses & since for it in reads):
                yield first, group
                first = None
            if reads and not first:
                first, group, since = line, [], set()
            group += reads
            since |= flow.of(line).binds | flow.of(line).changes
            if first and not self._lets_through(line):
                yield first, group
                first = None
        if first:
            yield first, group

    def _sure_reads(self, line: Statement) -> list[cst.BaseExpression]:
        """Those that a line makes whatever happens, before it writes or waits."""
        script, calls = self._script, self._calls
        value = getattr(lone(line), "value", None)
        if not isinstance(line, cst.SimpleStatementLine) or not value or calls.is_tried(line):
            return []
        given = [it.value for it in value.args] if isinstance(value, cst.Call) else [value]
        if calls.is_a_barrier(*given) or any(
            calls.flow.of(it).binds | calls.flow.of(it).changes for it in given
        ):
            return []
        found = calls.within(value, calls.reads)
        innermost = [it for it in found if len(calls.within(it, script.tools)) == 1]
        sure = (it for it in least(value, innermost) if it in innermost and calls.may_run_twice(it))
        return [it for it in sure if not (calls.is_a_barrier(it) or script.acts(it))]

    def _lets_through(self, line: Statement) -> bool:
        script = self._script
        checks = cst.Raise | cst.Assert | cst.Return | cst.Break | cst.Continue
        own_checks = any(isinstance(it, checks) for it in script.walk([line]))
        helpers_check = any(
            isinstance(it, cst.Raise | cst.Assert) for it in script.walk(script.reach([line]))
        )
        ends = script.acts(line) or script.may_call([line], "final_answer")
        return not (own_checks or helpers_check or ends or self._calls.is_a_barrier(line))
