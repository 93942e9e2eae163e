"""pandas reads `@name` in a query's text from its caller's variables, where no stage sees it."""

import re
from collections.abc import Collection

import libcst as cst

from freeze_compiler.drafts.syntax import find

_QUOTED = re.compile(r"""(['"`]).*?\1""")


def with_variables_passed(source: str, imports: Collection[str]) -> str:
    """With each such variable given as an argument, so that it is kept, carried and renamed."""
    if "pandas" not in imports or "@" not in source:
        return source
    try:
        return cst.parse_module(source).visit(_Passer()).code
    except cst.ParserSyntaxError:  # which judging will name
        return source


class _Passer(cst.CSTTransformer):
    def leave_Call(self, old: cst.Call, new: cst.Call) -> cst.Call:
        match new:
            case cst.Call(cst.Attribute(attr=cst.Name("query" | "eval")), [query, *others]):
                given = {one.keyword.value if one.keyword else one.star for one in others}
                names = re.findall(r"@([^\W\d]\w*)", _QUOTED.sub("", _text(query.value)))
                if names and not given & {"local_dict", "**"}:
                    pairs = ", ".join(f'"{name}": {name}' for name in dict.fromkeys(names))
                    passed = cst.parse_expression(f"_(local_dict={{{pairs}}})")
                    return new.with_changes(args=[*new.args, next(find(passed, cst.Arg))])
        return new


def _text(query: cst.CSTNode) -> str:
    match query:
        case cst.SimpleString():
            return str(query.evaluated_value)
        case cst.FormattedString(parts):
            return " ".join(it.value for it in parts if isinstance(it, cst.FormattedStringText))
        case cst.ConcatenatedString(left, right) | cst.BinaryOperation(left, cst.Add(), right):
            return f"{_text(left)} {_text(right)}"
    return ""
