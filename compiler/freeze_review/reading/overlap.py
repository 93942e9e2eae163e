"""Reads a node without its `ahead` and `together`, which change only when its calls are made."""

import ast
from collections.abc import Mapping
from copy import deepcopy

_AHEAD, _TOGETHER = "freeze.runtime.ahead", "freeze.runtime.together"
_CHANGING = frozenset(
    """add append appendleft clear delattr discard extend insert next pop popitem popleft remove
    reverse setattr setdefault sort update""".split()  # noqa: SIM905
)


def in_order(tree: ast.Module, imports: Mapping[str, str]) -> ast.Module:
    if {_AHEAD, _TOGETHER}.isdisjoint(imports.values()):
        return tree
    plain: ast.Module = _InOrder(imports).visit(deepcopy(tree))
    return plain


class _InOrder(ast.NodeTransformer):
    """One that an edit has made to change data stays, and is read like any other code."""

    def __init__(self, imports: Mapping[str, str]) -> None:
        self._imports = imports
        self._functions: dict[str, ast.FunctionDef] = {}

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._functions[node.name] = node
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Name(name), reads, []) if self._imports.get(name) == _TOGETHER:
                if all(map(self._only_looks, reads)):
                    return ast.copy_location(ast.Pass(), node)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name(name), [rows, look], []) if self._imports.get(name) == _AHEAD:
                return rows if self._only_looks(look) else node
        return node

    def _only_looks(self, look: ast.expr) -> bool:
        for one in ast.walk(self._functions.get(getattr(look, "id", ""), look)):
            match one:
                case ast.Global() | ast.Nonlocal():
                    return False
                case ast.Attribute(ctx=use) | ast.Subscript(ctx=use) if type(use) is not ast.Load:
                    return False
                case ast.Attribute(ast.Name("tools")):
                    pass
                case ast.Attribute(attr=name) | ast.Call(ast.Name(name)) if name in _CHANGING:
                    return False
        return True
