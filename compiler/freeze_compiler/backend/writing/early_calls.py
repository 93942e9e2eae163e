"""Writes `ahead` and `together` into the author's statements, where calls may overlap."""

from typing import Any

import libcst as cst

from freeze_compiler.backend.overlap.turns import as_one, only_if
from freeze_compiler.backend.script import Body, block
from freeze_compiler.backend.writing.statements import Rewriter
from freeze_compiler.drafts.identifiers import first_free
from freeze_compiler.drafts.syntax import Statement, code, enclosed, lone


class Overlapper(Rewriter):
    _depth = 0  # of code that runs early
    _functions: tuple[str, ...] = ()

    def leave_For(self, old: cst.For, new: cst.For) -> Any:
        if not (turn := self._turn(old)):
            return new
        if look := self._lambda(old.target, turn):
            return new.with_changes(iter=self._call("ahead", new.iter, look))
        name = first_free([self._names.spare("look_ahead")], self._functions)
        self._functions += (name,)
        takes = ", ".join(map(self._parameter, self._script.find(cst.Name, [old.target])))
        function = cst.parse_statement(f"def {name}({takes}) -> None: ...")
        function = function.with_changes(body=cst.IndentedBlock(turn))
        loop = new.with_changes(iter=self._call("ahead", new.iter, name))
        return cst.FlattenSentinel([function, loop])

    def leave_CompFor(self, old: cst.CompFor, new: cst.CompFor) -> cst.CompFor:
        if (turn := self._turn(old)) and (look := self._lambda(old.target, turn)):
            return new.with_changes(iter=self._call("ahead", new.iter, look))
        return new

    def leave_SimpleStatementLine(
        self, old: cst.SimpleStatementLine, new: cst.SimpleStatementLine
    ) -> Any:
        overlap = self._plan.overlap
        if old not in overlap.groups or overlap.is_covered(old):
            return new
        reads = (f"lambda: {self._rewritten(it)}" for it in overlap.groups[old])
        early = cst.SimpleStatementLine(
            [cst.Expr(self._call("together", *reads))], new.leading_lines
        )
        return cst.FlattenSentinel([early, new.with_changes(leading_lines=())])

    def _turn(self, head: cst.CSTNode) -> Body:
        overlap = self._plan.overlap
        if head not in overlap.turns or (not self._depth and overlap.is_covered(head)):
            return ()
        self._depth += 1
        turn = cst.Module(overlap.turns[head]).visit(self).visit(_Unused()).body
        self._depth -= 1
        return turn

    def _lambda(self, target: cst.BaseExpression, turn: Body) -> str | None:
        if not (value := _as_expression(turn)):
            return None
        takes = ", ".join(map(self._rewritten, self._script.find(cst.Name, [target])))
        match value:
            case cst.Call(
                cst.Attribute(cst.Name("tools")) as tool, [cst.Arg(given, None, star="")]
            ):
                if isinstance(given, cst.Name) and given.value == takes:
                    return code(tool)
        return f"lambda {takes}: {code(enclosed(value))}"

    def _parameter(self, name: cst.Name) -> str:
        kind = self._plan.types.variable(self._script.scopes.mentions[name].variable)
        return f"{self._rewritten(name)}: {code(self.annotation(kind).annotation)}"

    def _call(self, function: str, *given: cst.BaseExpression | str) -> cst.BaseExpression:
        name = self._names.spare(function)
        self._module.imports("freeze.runtime", function + f" as {name}" * (name != function))
        texts = (it if isinstance(it, str) else code(enclosed(it)) for it in given)
        return cst.parse_expression(f"{name}({', '.join(texts)})")


class _Unused(cst.CSTTransformer):
    """Nothing takes a field of an answer that is only asked for."""

    def leave_Expr(self, _: cst.Expr, new: cst.Expr) -> cst.Expr:
        value = new.value
        return new.with_changes(value=value.value) if isinstance(value, cst.Attribute) else new


def _as_expression(turn: Body) -> cst.BaseExpression | None:
    values = [_value(it) for it in turn]
    return as_one([it for it in values if it]) if all(values) else None


def _value(statement: Statement) -> cst.BaseExpression | None:
    match lone(statement):
        case cst.Expr(value=value):
            return value
        case cst.If(test=test, body=body, orelse=None) if then := _as_expression(block(body)):
            return only_if(test, then)
    return None
