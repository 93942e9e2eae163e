"""One step's source: compiling it, and finding places in it."""

import dis
import re
import sys
from collections.abc import Collection, Iterator
from itertools import islice
from types import CodeType, FrameType

_GLOBAL_BINDINGS = {"STORE_GLOBAL", "DELETE_GLOBAL"}
_TOP_LEVEL_BINDINGS = _GLOBAL_BINDINGS | {"STORE_NAME", "DELETE_NAME"}
_CO_OPTIMIZED = 1  # set on functions, not on class bodies


class Source:
    def __init__(self, text: str, filename: str) -> None:
        self._text = text
        self._filename = filename

    def compile(self, reserved: Collection[str]) -> CodeType:
        """The code, refused before any of it runs if it would replace a reserved name."""
        code = compile(self._text, self._filename, "exec", dont_inherit=True)
        for name in _bound_names(code, _TOP_LEVEL_BINDINGS):
            if name in reserved:
                raise rebinding_error(name)
        return code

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
        line, message = None, str(error)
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
        text = re.split(r"\r\n?|\n", self._text)[line - 1]
        return len(text.encode()[:offset].decode())


def rebinding_error(name: str) -> NameError:
    return NameError(
        f"{name} is a tool, and cannot be defined, assigned or deleted. Call it as it is, and give "
        "your own variables and functions other names."
    )


def _bound_names(code: CodeType, bindings: Collection[str]) -> Iterator[str]:
    """The globals that this code binds, and the functions that it defines inside functions."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in bindings)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if code.co_flags & _CO_OPTIMIZED:
                yield inner.co_name
            yield from _bound_names(inner, _GLOBAL_BINDINGS)
