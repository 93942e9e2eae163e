"""A Python file in the making, which keeps track of what it must import."""

import keyword
import math
import re
import textwrap
from collections.abc import Collection, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from freeze_compiler.backend.types import model as m
from freeze_compiler.backend.types.model import Options, Row, Type
from freeze_compiler.drafts.syntax import escaped

LINE_LENGTH = 88
HOMES = {
    "Any": "typing", "Literal": "typing", "Decimal": "decimal", "Mapping": "collections.abc",
    "date": "datetime", "datetime": "datetime", "time": "datetime", "timedelta": "datetime",
    "Counter": "collections", "defaultdict": "collections",
    "Frame": "freeze.runtime", "Series": "freeze.runtime",
}  # fmt: skip
_TEXT_WIDTH = 64


class Module:
    """`rows` are the row types that can be named here, and `rows_from` their module, if another."""

    def __init__(
        self, summary: str, rows: Mapping[Row, str] | None = None, rows_from: str = ".tools"
    ) -> None:
        self._summary, self._rows, self._rows_from = summary, rows or {}, rows_from
        self._imports: set[str] = set()
        self._sections: list[str] = []

    def imports(self, module: str, *names: str) -> None:
        self._imports.update(f"from {module} import {name}" for name in names)
        if not names:
            self._imports.add(f"import {module}")

    def imports_as_written(self, line: str) -> None:
        self._imports.add(line)

    def constant(self, line: str) -> None:
        """It goes first, and once."""
        self._sections[:0] = [line] * (line not in self._sections)

    def add(self, *lines: str) -> None:
        self._sections.append("\n".join(lines))

    def define(self, header: str, *body: str, doc: str = "") -> None:
        self.add(definition(header, *body, doc=doc))

    def define_row(self, name: str, row: Row) -> None:
        self.imports("typing", "TypedDict", *["NotRequired"] * bool(row.optional))
        fields = {
            key: ("NotRequired[{}]" if key in row.optional else "{}").format(
                self.annotation(kind, row.keys)
            )
            for key, kind in zip(row.keys, row.arguments, strict=True)
        }
        if all(map(_can_be_a_field, fields)):
            self.define(f"class {name}(TypedDict)", *(f"{k}: {it}" for k, it in fields.items()))
        else:
            pairs = ", ".join(f"{quote(key)}: {kind}" for key, kind in fields.items())
            self.add(f'{name} = TypedDict("{name}", {{{pairs}}})')

    def source(self) -> str:
        imports = "\n".join(
            sorted(self._imports, key=lambda line: ("__future__" not in line, line))
        )
        return "\n\n".join([docstring(self._summary, 0), imports, *self._sections]) + "\n"

    def value(self, value: Any) -> str:
        """The source of a constant."""
        match value:
            case str():
                return _wrapped(value)
            case float() if not math.isfinite(value):
                return f'float("{value}")'
            case None | bytes() | int() | float():
                return repr(value)
            case dict():
                pairs = (f"{self.value(key)}: {self.value(it)}" for key, it in dict.items(value))
                return f"{{{', '.join(pairs)}}}"
            case list():
                return f"[{', '.join(map(self.value, value))}]"
            case tuple():
                return f"({', '.join(map(self.value, value))}{',' * (len(value) == 1)})"
            case set() | frozenset():
                return f"{{{', '.join(sorted(map(self.value, value)))}}}" if value else "set()"
            case datetime() | time():
                self.imports("datetime", type(value).__name__)
                return f'{type(value).__name__}.fromisoformat("{value.isoformat()}")'
            case date() | timedelta():
                self.imports("datetime", type(value).__name__)
                return repr(value).removeprefix("datetime.")
        home, name = ("decimal", "Decimal") if isinstance(value, Decimal) else ("pathlib", "Path")
        home, name = ("uuid", "UUID") if type(value).__name__ == "UUID" else (home, name)
        self.imports(home, name)
        return f"{name}({quote(str(value))})"

    def annotation(self, kind: Type, hidden: Collection[str] = ()) -> str:
        """`hidden` are the names at hand that would hide a type of their name."""
        if isinstance(kind, Row) and kind in self._rows:
            if self._rows_from:
                self.imports(self._rows_from, self._rows[kind])
            return self._rows[kind]
        if isinstance(kind, Row) or kind == m.NOTHING:
            return self.annotation(m.ANY)
        inner = [self.annotation(argument, hidden) for argument in kind.arguments]
        if kind.name == "union":
            return " | ".join(inner)
        if isinstance(kind, Options):
            inner = [quote(it) if isinstance(it, str) else repr(it) for it in kind.values]
        name, home = kind.name, HOMES.get(kind.name)
        if name in hidden:
            self.imports("datetime as dt" if home == "datetime" else home or "builtins")
            name = f"{'dt' if home == 'datetime' else home or 'builtins'}.{name}"
        elif home:
            self.imports(home, name)
        return f"{name}[{', '.join(inner)}]" if inner else name


def definition(header: str, *body: str, doc: str = "") -> str:
    """A class or a function."""
    summary = docstring(doc, 8 if "(self" in header else 4) if doc else ""
    lines = "\n".join(filter(None, [summary, *body])) or "pass"
    return f"{header}:\n" + "\n".join(f"    {line}" for line in lines.split("\n"))


def docstring(text: str, indent: int) -> str:
    paragraphs = (" ".join(one.split()) for one in re.split(r"\n\s*\n", text.strip()))
    safe = (re.sub(r'"(?=""|"?$)', r'\\"', escaped(one, "")) for one in paragraphs)
    width = LINE_LENGTH - indent - 6
    wrapped = [
        textwrap.fill(one, width, break_long_words=False, break_on_hyphens=False) for one in safe
    ]
    body = "\n\n".join(wrapped)
    return f'"""{body}\n"""' if "\n" in body else f'"""{body}"""'


def quote(text: str) -> str:
    return '"{}"'.format(escaped(text, '"'))


def _wrapped(text: str) -> str:
    """A long string is cut between words, and after line breaks."""
    lines = [""]
    for word in re.findall(r"[^ \n]* *\n*", text)[:-1] if len(text) > _TEXT_WIDTH else [text]:
        is_full = lines[-1].endswith(" ") and len(lines[-1] + word) > _TEXT_WIDTH
        lines += [""] * (is_full or lines[-1].endswith("\n"))
        lines[-1] += word
    return "(\n{}\n)".format("\n".join(map(quote, lines))) if lines[1:] else quote(text)


def _can_be_a_field(key: str) -> bool:
    return key.isascii() and key.isidentifier() and not keyword.iskeyword(key) and key[:2] != "__"
