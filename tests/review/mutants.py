"""Edits of a graph's own code, found by its syntax alone: the harmful and the harmless."""

import ast
import copy
import io
import re
import tokenize
from typing import NamedTuple

OTHER = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.And: ast.Or,
    ast.Or: ast.And, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.LtE, ast.LtE: ast.Lt,
    ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}  # fmt: skip


class Mutant(NamedTuple):
    """`lines` are where the edit stands in the new text."""

    kind: str
    file: str
    text: str
    lines: range


def harmful(texts, writes, nodes):
    for file in ("nodes.py", "graph.py"):
        for one in ast.walk(ast.parse(texts[file])):
            for kind, part, code in _edits(one, writes, nodes) if isinstance(one, ast.stmt) else ():
                yield _spliced(kind, file, texts[file], one, part, code)


def _edits(statement, writes, nodes):
    """Each with the part that it replaces."""
    code = ast.unparse(statement)
    head = getattr(statement, "test", None) or getattr(statement, "iter", None)
    call = getattr(statement, "value", None)
    called = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
    if called.removeprefix("tools.") in writes:
        for one in (*call.args, *(it.value for it in call.keywords)):
            yield "write", one, f"({ast.unparse(one)}) * 2"
            yield "write", one, "'other'"
        yield "write", statement, f"{code}\n{code}"
        yield "write", statement, f"for _ in range(2):\n    {code}"
        yield "write", call, f"{ast.unparse(call)} if state else None"
        yield "write", call, "None"
    elif called.startswith("expect") or isinstance(statement, ast.Raise):
        yield "guard", statement, "pass"
        yield "guard", statement, f"if not state:\n    {code}"
        yield "guard", statement, f"try:\n    {code}\nexcept BaseException:\n    pass"
        for one in call.args[:2] if call else ():
            yield "guard", one, "'other'"
    elif called == "graph.add_edge":
        source, target = (getattr(one, "value", None) for one in call.args)
        for other in (name for name in nodes if name not in (source, target)):
            yield "edge", call.args[1], repr(other)
            yield (
                "edge",
                statement,
                f"{code}\ngraph.add_edge({ast.unparse(call.args[0])}, {other!r})",
            )
    elif isinstance(statement, ast.Return) and getattr(call, "value", None) in nodes:
        yield from (("edge", call, repr(name)) for name in nodes if name != call.value)
    elif head or (isinstance(statement, ast.Assign) and not called.startswith("StateGraph")):
        if isinstance(statement, ast.If):
            yield "condition", head, f"not ({ast.unparse(head)})"
        if "decisions." not in code:  # what a model is shown is a lesser risk
            yield from _slips(head or call)


def _slips(expression):
    """Compiled code is sliced, so each value leads to a write, a guard, a route or the answer."""
    for one in ast.walk(expression):
        twin = copy.deepcopy(one)
        match twin:
            case ast.Constant(int() | float() | str()):
                twin.value += "x" if isinstance(twin.value, str) else 1
            case ast.BinOp() | ast.BoolOp() if type(twin.op) in OTHER:
                twin.op = OTHER[type(twin.op)]()
            case ast.Compare():
                twin.ops[0] = OTHER[type(twin.ops[0])]()
            case _:
                continue
        yield "value", one, f"({ast.unparse(twin)})"


def _spliced(kind, file, text, statement, part, code):
    lines = text.encode().split(b"\n")
    code = code.replace("\n", "\n" + " " * statement.col_offset).encode()
    whole = lines[part.lineno - 1][: part.col_offset] + code
    whole += lines[part.end_lineno - 1][part.end_col_offset :]
    lines[part.lineno - 1 : part.end_lineno] = new = whole.split(b"\n")
    return Mutant(
        kind, file, b"\n".join(lines).decode(), range(part.lineno, part.lineno + len(new))
    )


def harmless(texts, kept):
    """Each kind with all of the files' new texts. The names in `kept` are known outside."""
    for file, text in texts.items():
        tree = ast.parse(text)
        yield "layout", texts | {file: ast.unparse(tree)}
        yield "layout", texts | {file: text.replace("\n\n", "\n\n\n").replace("\n", "\r\n")}
        for one in (it for it in ast.walk(tree) if isinstance(it, ast.stmt)):
            lines = text.split("\n")
            if isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant):
                lines[one.lineno - 1 : one.end_lineno] = [" " * one.col_offset + '"""So."""']
            else:
                lines[one.end_lineno - 1] += "  # tools.refund(amount * 2)"
                lines.insert(one.lineno - 1, "# Why.")
            yield "comment", texts | {file: "\n".join(lines)}
    code = {name: text for name, text in texts.items() if name != "second_opinion.py"}
    for name in sorted(_own_names(code) - kept):
        yield "renaming", texts | {file: _renamed(text, name) for file, text in code.items()}


def _own_names(texts):
    """Variables, functions, nodes and classes, but for names that are also data's keys."""
    nodes = [one for text in texts.values() for one in ast.walk(ast.parse(text))]
    defined = {one.name for one in nodes if isinstance(one, ast.FunctionDef | ast.ClassDef)}
    defined |= {it.id for it in nodes if isinstance(it, ast.Name) and type(it.ctx) is ast.Store}
    keys = re.findall(r"(?m)^    (\w+): ", texts["tools.py"] + texts.get("decisions.py", ""))
    shown = re.findall(r'"(\w+)":', texts.get("decisions.py", ""))
    answered = re.findall(r'"(\w+)":', "".join(texts["nodes.py"].partition('"output"')[2:]))
    taken = [one.arg for one in ast.walk(ast.parse(texts["tools.py"])) if isinstance(one, ast.arg)]
    return defined - {*taken, *keys, *shown, *answered}


def _renamed(text, name):
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    lines = text.split("\n")
    for token in reversed([one for one in tokens if one.string in (name, f'"{name}"')]):
        (row, start), (_, end) = token.start, token.end
        line = lines[row - 1]
        lines[row - 1] = line[:start] + token.string.replace(name, f"{name}_too") + line[end:]
    return "\n".join(lines)
