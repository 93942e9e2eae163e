"""The few changes to a draft that come before it is read. Each leaves a draft."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import libcst as cst

from freeze_compiler.backend.script import Body, Script, block
from freeze_compiler.drafts.identifiers import first_free
from freeze_compiler.drafts.script import one_per_line
from freeze_compiler.drafts.syntax import called, code, lone, replace, value_of
from freeze_compiler.evidence.runs import Evidence


def prepared(source: str, evidence: Evidence) -> Script:
    script = Script(one_per_line(source).visit(_Plainer()).code, evidence)
    for changes in (_run_as_main, _silenced, _unheld, _decided_first):
        if swaps := dict(changes(script)):
            script = Script(code(replace(cst.Module(script.body), swaps)), evidence)
    if "__name__" in script.flow.of(*script.body).uses:  # a graph's module has another name
        return Script(f'__name__ = "__main__"\n{cst.Module(script.body).code}', evidence)
    return script


class _Plainer(cst.CSTTransformer):
    """Spells each name as Python reads it, and expands `f"{x=}"`."""

    def leave_Name(self, _: Any, name: cst.Name) -> cst.Name:
        return name.with_changes(value=unicodedata.normalize("NFKC", name.value))

    def leave_FormattedStringExpression(self, _: Any, part: cst.FormattedStringExpression) -> Any:
        if not part.equal:
            return part
        shown = (part.whitespace_before_expression, part.expression, part.equal)
        text = "".join(map(code, shown)).replace("{", "{{").replace("}", "}}")
        conversion = part.conversion or ("r" if part.format_spec is None else None)
        value = part.with_changes(equal=None, conversion=conversion)
        return cst.FlattenSentinel([cst.FormattedStringText(text), value])


def _run_as_main(script: Script) -> Iterator[tuple[cst.CSTNode, Any]]:
    """A draft is the main module, so all that stands under `if __name__ == "__main__":` runs."""
    for statement in script.body:
        match statement:
            case cst.If(cst.Comparison(left, [cst.ComparisonTarget(cst.Equal(), right)]), body):
                if script.path(left) == "__name__" and value_of(right) == "__main__":
                    first, *rest = block(body)
                    notes = [*statement.leading_lines, *first.leading_lines]
                    first = first.with_changes(leading_lines=notes)
                    yield statement, cst.FlattenSentinel([first, *rest])


def _silenced(script: Script) -> Iterator[tuple[cst.CSTNode, Any]]:
    """Nobody reads what a graph prints."""
    for line in script.find(cst.SimpleStatementLine):
        match lone(line):
            case cst.Expr(value=cst.Call(args=given) as call) if script.applied(call) == "print":
                effects = script.flow.of(line)
                calls = effects.uses & {*script.tools, "decide", "final_answer"}
                filed = any(one.keyword and one.keyword.value == "file" for one in given)
                if not (calls or filed or effects.binds or effects.changes):
                    yield line, cst.RemoveFromParent()


def _unheld(script: Script) -> Iterator[tuple[cst.CSTNode, Any]]:
    """A look-up that is only a check needs no variable."""
    for line in script.find(cst.Assign):
        holder = script.holder(line.value)
        is_lone = holder and len(script.scopes.of[holder.variable]) == 1
        if is_lone and script.applied(line.value) in script.tools and not script.function_of(line):
            yield line, cst.Expr(line.value)


def _decided_first(script: Script) -> Iterator[tuple[cst.CSTNode, Any]]:
    """A loop that decides and then writes becomes two, so that it writes for all rows or none."""
    taken = {one.name for one in script.scopes.mentions.values()} | script.variables
    for loop in script.find(cst.For):
        turn = block(loop.body)
        cut = next((n for n, one in enumerate(turn) if script.calls([one], "write")), 0)
        if not (carried := _carried(script, loop, turn[:cut], turn[cut:])):
            continue
        taken.add(rows := first_free(["decided"], taken))
        row = ", ".join(carried)
        noting = cst.parse_statement(f"{rows}.append({f'({row})' if carried[1:] else row})")
        deciding = loop.with_changes(body=cst.IndentedBlock([*turn[:cut], noting]))
        writing = cst.For(cst.parse_expression(row), cst.Name(rows), cst.IndentedBlock(turn[cut:]))  # type: ignore[arg-type]
        yield loop, cst.FlattenSentinel([cst.parse_statement(f"{rows} = []"), deciding, writing])


def _carried(script: Script, loop: cst.For, early: Body, late: Body) -> list[str]:
    """What the late part of each turn needs of the early one; nothing if they cannot be parted."""
    if not script.may_call(early, "decide") or script.may_call(late, "decide") or loop.orelse:
        return []
    holders = (cst.If, cst.Else, cst.IndentedBlock)
    if not all(isinstance(one, holders) for one in script.around(loop)):
        return []
    turn = [*early, *late]
    if script.calls(turn, "read") or script.may_call(turn, "final_answer"):
        return []
    if script.acts(loop.iter) or any(script.find(cst.Break, late)) or _is_lazy(script, loop.iter):
        return []
    first = script.flow.of(loop.with_changes(body=cst.IndentedBlock(early)))
    own, second = script.flow.of(loop.target, *early), script.flow.of(*late)
    targets = {one.name for one in script.scopes.outer([loop.target])}
    carried = first.binds & second.uses
    later = script.flow.of(*script.body[script.body.index([loop, *script.around(loop)][-1]) :])
    if (
        (second.binds | second.changes) & (first.uses | carried)
        or first.changes & second.uses
        or carried - own.surely - targets
        or later.uses & first.binds
    ):
        return []
    named = dict.fromkeys(one.name for one in script.scopes.outer([loop]))
    return [name for name in named if name in carried]


def _is_lazy(script: Script, rows: cst.BaseExpression) -> bool:
    """Whether a tool may be called for each row, and not once for all of them."""
    return called(rows) not in script.tools and bool(script.calls([rows], "read"))
