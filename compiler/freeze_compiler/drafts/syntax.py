"""Small readings of libcst trees, which every stage needs."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

import libcst as cst

N = TypeVar("N", bound=cst.CSTNode)
Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
Definition = cst.FunctionDef | cst.ClassDef
Comprehension = cst.ListComp | cst.SetComp | cst.DictComp | cst.GeneratorExp
NOT_A_LITERAL: Any = object()

TIDIERS = frozenset({"casefold", "lower", "strip", "upper"})  # they leave a text's meaning
_BLANK = cst.Module(body=[])
_BARE = cst.GeneratorExp | cst.NamedExpr | cst.Tuple | cst.Yield


@lru_cache(maxsize=4096)
def code(node: cst.CSTNode) -> str:
    return node.code if isinstance(node, cst.Module) else _BLANK.code_for_node(node)


@lru_cache(maxsize=16384)
def children(node: cst.CSTNode) -> tuple[cst.CSTNode, ...]:
    """Without whitespace and punctuation, of which a tree mostly consists."""
    fields = (getattr(node, name) for name in node.__dataclass_fields__ if name not in _TRIVIA)
    flat = (one for it in fields for one in (it if isinstance(it, list | tuple) else (it,)))
    return tuple(one for one in flat if isinstance(one, cst.CSTNode))


_TRIVIA = frozenset(
    name
    for kind in vars(cst).values()
    for name in getattr(kind, "__dataclass_fields__", ())
    if "whitespace" in name or name.endswith(("par", "bracket", "brace", "comma", "_lines"))
) | {"header", "footer", "dot", "equal", "colon", "semicolon", "__slots__", "_is_removable"}


def find(node: cst.CSTNode, kind: Callable[..., N]) -> Iterator[N]:
    """The nodes of a kind at and below this one, parents first."""
    if isinstance(node, kind):  # type: ignore[arg-type]
        yield cast(N, node)
    for child in children(node):
        yield from find(child, kind)


def replace(node: N, swaps: dict[Any, Any]) -> N:
    """With the outermost of these nodes swapped for others, or for libcst's sentinels."""

    class Swapper(cst.CSTTransformer):
        def on_visit(self, node: cst.CSTNode) -> bool:
            return node not in swaps

        def on_leave(self, original_node: Any, updated_node: Any) -> Any:
            return swaps.get(original_node, updated_node)

    return cast(N, node.visit(Swapper())) if swaps else node


def lone(statement: cst.CSTNode) -> cst.CSTNode:
    """What a line holds, such as an assignment; or the compound statement itself."""
    return statement.body[0] if isinstance(statement, cst.SimpleStatementLine) else statement


def enclosed(value: cst.BaseExpression) -> cst.BaseExpression:
    """So that it may stand anywhere."""
    if value.lpar or not isinstance(value, _BARE):
        return value
    return value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def called(node: cst.CSTNode) -> str:
    """The name of the plain function that a node calls, or ""."""
    return node.func.value if isinstance(node, cst.Call) and isinstance(node.func, cst.Name) else ""


def value_of(node: cst.CSTNode) -> Any:
    """What a literal stands for, or `NOT_A_LITERAL`."""
    try:
        return ast.literal_eval(f"({code(node)}\n)")
    except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        return NOT_A_LITERAL


def escaped(text: str, mark: str) -> str:
    """As it may stand between two of these quotation marks."""
    return "".join(
        f"\\{one}" if one in (mark, "\\") else one if one.isprintable() else ascii(one)[1:-1]
        for one in text
    )


def statements(source: str) -> Sequence[Statement]:
    """With the comments at the top given to the first statement."""
    module = cst.parse_module(source)
    body = list(module.body)
    if body:
        body[0] = body[0].with_changes(leading_lines=[*module.header, *body[0].leading_lines])
    return body
