"""A draft's own text: the constants that its logic needs, and the remarks that it does not."""

import ast
from typing import Any

import libcst as cst

from freeze_compiler.drafts import Draft
from freeze_compiler.drafts.syntax import called, find, replace, value_of
from freeze_compiler.folder.privacy.pseudonyms import Pseudonyms, as_text

_Text = cst.SimpleString | cst.FormattedStringText


def constants(draft: Draft) -> list[str]:
    """Its literals, and the keys that it reads as attributes or gives a decision."""
    tree = cst.parse_module(draft.source)
    remarks = set(_remarks(tree))
    methods = {call.func for call in find(tree, cst.Call)}
    found: list[str | None] = []
    for node in find(tree, cst.CSTNode):
        if isinstance(node, cst.SimpleString | cst.BaseNumber) and node not in remarks:
            found.append(as_text(value_of(node)))
        elif isinstance(node, cst.FormattedStringText) and node not in remarks:
            found.append(node.value)
        elif isinstance(node, cst.Attribute) and node not in methods:
            found.append(node.attr.value)
        elif isinstance(node, cst.Call) and called(node) == "decide":
            found += [one.keyword.value for one in node.args if one.keyword]
    return list(dict.fromkeys(filter(None, found)))


def masked_source(draft: Draft, mask: Pseudonyms) -> str:
    """Comments that were written with a run's data in sight go, since they may tell anything."""
    tree = cst.parse_module(draft.source)
    swaps: dict[cst.CSTNode, cst.CSTNode] = {
        one: one.with_changes(value=_masked_text(one, mask)) for one in _remarks(tree)
    }
    own = _own_names(draft.source)
    members = {one.attr for one in find(tree, cst.Attribute)}
    members |= {one.keyword for one in find(tree, cst.Arg) if one.keyword}
    for name in find(tree, cst.Name):
        if name.value in own and name not in members:
            swaps[name] = name.with_changes(value=mask.text(name.value))

    class Comments(cst.CSTTransformer):
        def on_leave(self, original_node: Any, updated_node: Any) -> Any:
            comment = getattr(updated_node, "comment", None)
            if comment and draft.author in ("person", "induce"):
                return updated_node.with_deep_changes(comment, value=mask.text(comment.value))
            if comment and isinstance(updated_node, cst.EmptyLine):
                return cst.RemoveFromParent()
            return cst.TrailingWhitespace() if comment else updated_node

    return replace(tree, swaps).visit(Comments()).code


def _remarks(tree: cst.Module) -> list[_Text]:
    """Docstrings, the words of a `raise`, and questions."""
    holders: list[cst.CSTNode] = [*find(tree, cst.Raise)]
    holders += [one for one in find(tree, cst.Expr) if isinstance(one.value, cst.BaseString)]
    holders += [one.args[0] for one in find(tree, cst.Call) if called(one) == "decide" and one.args]
    keys = {text for one in find(tree, cst.Index) for text in find(one, cst.SimpleString)}
    parts = (part for one in holders for part in find(one, cst.CSTNode))
    return [part for part in parts if isinstance(part, _Text) and part not in keys]


def _masked_text(text: _Text, mask: Pseudonyms) -> str:
    prefix = len(text.prefix) if isinstance(text, cst.SimpleString) else 0
    return text.value[:prefix] + mask.text(text.value[prefix:])


def _own_names(source: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    own = {one.id for one in nodes if isinstance(one, ast.Name) and type(one.ctx) is ast.Store}
    own |= {one.name for one in nodes if isinstance(one, ast.FunctionDef | ast.ClassDef)}
    return own - {one.arg for one in nodes if isinstance(one, ast.arg)}
