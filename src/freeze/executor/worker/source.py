"""One step's source: running it, and finding places in it."""

import _ast  # `ast` itself would add to every worker's memory
import dis
import re
import sys
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any

_GLOBAL_BINDINGS = {"STORE_GLOBAL", "DELETE_GLOBAL"}
_TOP_LEVEL_BINDINGS = _GLOBAL_BINDINGS | {"STORE_NAME", "DELETE_NAME"}
_CO_OPTIMIZED = 1  # set on functions, not on class bodies


class Source:
    def __init__(self, text: str, filename: str) -> None:
        self._text = text
        self._filename = filename
        self.assigned_into: set[str] = set()

    def run(self, variables: dict[str, Any], reserved: Collection[str]) -> Any:
        """Run it, and return the value of its last statement if that is an expression.

        It is refused before any of it runs if it would replace a reserved name.
        """
        body, value, bound, self.assigned_into = _compiled(self._text, self._filename)
        for name in bound:
            if name in reserved:
                raise rebinding_error(name)
        exec(body, variables)
        return eval(value, variables)

    def place_of_call(self) -> list[int] | None:
        """The innermost call under way in this source: line, column, end line, end column."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename != self._filename:
            frame = frame.f_back
        if frame is None:
            return None
        line, end_line, column, end_column = next(
            islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
        )
        if line is None or end_line is None or column is None or end_column is None:
            return None
        return [
            line,
            self._characters(line, column),
            end_line,
            self._characters(end_line, end_column),
        ]

    def describe(self, error: BaseException) -> str:
        """The error as "TypeName: message (line N)", with N in this source."""
        try:
            line, message = None, str(error)
        except Exception:
            line, message = None, ""
        if isinstance(error, SyntaxError) and error.filename == self._filename:
            line, message = error.lineno, error.msg
        traceback = error.__traceback__
        while traceback:
            if traceback.tb_frame.f_code.co_filename == self._filename:
                line = traceback.tb_lineno
            traceback = traceback.tb_next
        text = f"{type(error).__name__}: {message}" if message else type(error).__name__
        return f"{text} (line {line})" if line else text

    def _characters(self, line: int, offset: int) -> int:
        """CPython counts columns in UTF-8 bytes."""
        if self._text.isascii():
            return offset
        text = re.split(r"\r\n?|\n", self._text)[line - 1]
        return len(text.encode()[:offset].decode())


def rebinding_error(name: str) -> NameError:
    return NameError(
        f"{name} is a tool, and cannot be defined, assigned or deleted. Call it as it is, and give "
        "your own variables and functions other names."
    )


@lru_cache(maxsize=2)  # a graph's worker runs the same two lines for every node
def _compiled(text: str, filename: str) -> tuple[CodeType, CodeType, list[str], set[str]]:
    """Its body, its last expression, the names that it binds, and those that it assigns into."""
    tree: Any = compile(text, filename, "exec", _ast.PyCF_ONLY_AST, True)
    assigned_into = set(_assigned_into(tree))
    ends_in_value = tree.body and isinstance(tree.body[-1], _ast.Expr)
    last = _ast.Expression(tree.body.pop().value) if ends_in_value else "None"
    body = compile(tree, filename, "exec", dont_inherit=True)
    value = compile(last, filename, "eval", dont_inherit=True)
    bound = [name for code in (body, value) for name in _bound_names(code, _TOP_LEVEL_BINDINGS)]
    return body, value, bound, assigned_into


def _bound_names(code: CodeType, bindings: Collection[str]) -> Iterator[str]:
    """The globals that this code binds, and the functions that it defines inside functions."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in bindings)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if code.co_flags & _CO_OPTIMIZED:
                yield inner.co_name
            yield from _bound_names(inner, _GLOBAL_BINDINGS)


def _assigned_into(tree: _ast.AST) -> Iterator[str]:
    """The names that stand first in a target such as `rows[0].total`."""
    pending: list[Any] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, _ast.AST):
            pending += vars(node).values()
        if isinstance(node, _ast.Attribute | _ast.Subscript) and type(node.ctx) is not _ast.Load:
            while isinstance(node, _ast.Attribute | _ast.Subscript):
                node = node.value
            if isinstance(node, _ast.Name):
                yield node.id
