"""Whether a call would wait for approval, worked out from the rule's text.

The text may come from a pull request, so it is evaluated only if it can do nothing but compute.
"""

import ast
import builtins
import datetime
import inspect
import warnings
from collections.abc import Iterable, Mapping, Sized
from decimal import Decimal
from typing import Any

from freeze.tools.spec import Approval
from freeze.trace import Call
from freeze_review.workflow import Workflow

_PLAIN = "abs all any bool float frozenset int len max min round set sorted str sum tuple"
_NAMES: dict[str, Any] = {name: getattr(builtins, name) for name in _PLAIN.split()}
_NAMES |= {"Decimal": Decimal, "date": datetime.date, "timedelta": datetime.timedelta}
_METHODS = frozenset(
    "casefold days endswith get items keys lower split startswith strip upper values".split()  # noqa: SIM905
)
_SYNTAX = (
    *(ast.Module, ast.FunctionDef, ast.Lambda, ast.arguments, ast.arg, ast.Return, ast.If),
    *(ast.Assign, ast.Expr, ast.Call, ast.keyword, ast.Name, ast.Constant, ast.expr_context),
    *(ast.Compare, ast.cmpop, ast.BoolOp, ast.boolop, ast.UnaryOp, ast.unaryop, ast.IfExp),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Attribute, ast.Subscript),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.GeneratorExp, ast.ListComp, ast.comprehension),
)


def waiting(
    workflow: Workflow, tool: str, approval: Approval | None, runs: Mapping[str, Iterable[Call]]
) -> list[str] | None:
    """The runs with a call that this rule holds. None unless it is known, and only computes."""
    spec = next((one for one in workflow.manifest.tools if one.name == tool), None)
    if not spec or ("approve" in spec.protections and not (spec.approval or approval)):
        return None
    properties = spec.parameters.get("properties", {})
    defaults = {name: it["default"] for name, it in properties.items() if "default" in it}
    found = {
        run: [waits(approval, defaults | one.arguments) for one in calls if one.tool == tool]
        for run, calls in runs.items()
    }
    if any(None in answers for answers in found.values()):
        return None
    return [run for run, answers in found.items() if any(answers)]


def shift(then: Sized | None, now: Sized | None) -> str:
    if then is None or now is None or then == now:
        return ""
    return f" Of the recorded runs, {len(then)} would have waited, and {len(now)} would now."


def waits(approval: Approval | None, arguments: Mapping[str, Any]) -> bool | None:
    if approval is None:
        return False
    try:
        code = ast.parse("\n".join([*approval["helpers"], f"rule = {approval['rule']}"]))
        code = ast.fix_missing_locations(_Bare(approval["values"]).visit(code))
        if not all(isinstance(one, _SYNTAX) for one in ast.walk(code)):
            return None
        with warnings.catch_warnings(action="ignore"):
            exec(compile(code, "<rule>", "exec"), names := {"__builtins__": {}, **_NAMES})
        if isinstance(rule := names["rule"], bool):
            return rule
        takes = inspect.signature(rule).parameters.values()
        if any(one.kind is one.VAR_KEYWORD for one in takes):
            return bool(rule(**arguments))
        needed = (one.name for one in takes if one.name in arguments or one.default is one.empty)
        return bool(rule(**{name: arguments.get(name) for name in needed}))
    except Exception:
        return None


class _Bare(ast.NodeTransformer):
    """Puts in the rule's values, and leaves no way from a value to an object's insides."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def visit(self, node: ast.AST) -> Any:
        is_read = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", 0), ast.Store)
        if is_read and (text := self._values.get(name := ast.unparse(node))):
            others = {key: it for key, it in self._values.items() if key != name}
            return _Bare(others).visit(ast.parse(text, mode="eval").body)
        match node := self.generic_visit(node):
            case ast.Attribute(ast.Name("datetime" | "decimal"), name):
                return ast.Name(name, ast.Load())
            case ast.Attribute(record, field, use) if field not in _METHODS:
                return ast.Subscript(record, ast.Constant(field), use)  # as it is recorded
            case ast.arg():
                node.annotation = None
            case ast.FunctionDef():
                node.returns = None
        return node
