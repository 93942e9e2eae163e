"""A file as a list of named parts, which together hold every character of it."""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from freeze.runtime.folder.manifest import SECOND_OPINION

IMPORTS, TEXT = "(imports)", "(text)"
Kind = Literal["plain", "import", "class", "steps"]


@dataclass(frozen=True)
class Part:
    """A statement with the comments above it. A class's `body` goes by name; steps go in order."""

    name: str
    head: str
    doc: str = ""
    body: tuple["Part", ...] = ()
    kind: Kind = "plain"

    @property
    def text(self) -> str:
        return self.head + self.doc + "".join(one.text for one in self.body)

    @property
    def fingerprint(self) -> str:
        """The hashes of its head, its docstring and each statement of its body."""
        if self.kind in ("plain", "import"):
            return short_hash(self.text)
        labels = (f"{one.name}:" * (self.kind == "class") for one in self.body)
        body = (label + short_hash(one.text) for label, one in zip(labels, self.body, strict=True))
        return " ".join([short_hash(self.head), short_hash(self.doc), *body])


def is_divisible(file: str) -> bool:
    return "/" not in file and file.endswith((".py", ".md")) and file != f"{SECOND_OPINION}.py"


def split(file: str, text: str) -> list[Part]:
    """Raises SyntaxError. The text's lines end in a line feed alone."""
    text += "\n" * (not text.endswith("\n"))
    if file.endswith(".md"):
        blocks = re.split(r"(?<=[^\n]\n)(?=\n)", text)
        return [Part(TEXT, "", "", tuple(Part("", block) for block in blocks), "steps")]
    lines = re.findall(r"[^\n]*\n", text)
    statements = ast.parse(text.encode(errors="surrogateescape")).body
    parts: list[Part] = []
    for statement, start, end in _spans(statements, lines, 0, len(lines)):
        part = _part(statement, lines, start, end)
        if parts and _continues(statement, parts[-1].name) and parts[-1].kind != "class":
            parts[-1] = replace(parts[-1], body=(*parts[-1].body, part), kind="steps")
        else:
            parts.append(part)
    return _numbered(parts or [Part("__doc__", text)])


def fingerprints(parts: list[Part]) -> dict[str, str]:
    imports = [one.fingerprint for one in parts if one.kind == "import"]
    named = {one.name: one.fingerprint for one in parts if one.kind != "import"}
    return ({IMPORTS: " ".join(imports)} if imports else {}) | named


def short_hash(text: str) -> str:
    """Blank lines around a statement, and spaces at the ends of its lines, make no edit."""
    bare = re.sub(r"[ \t]+\n", "\n", text).strip("\n")
    return hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:6] if bare else "-"


def _spans(
    statements: list[ast.stmt], lines: list[str], start: int, stop: int
) -> Iterator[tuple[ast.stmt, int, int]]:
    """The lines of each statement. Those that share a line count as the last of them."""
    for one, following in pairwise(statements):
        if following.lineno != one.end_lineno:
            end = max(_first_line(following, lines, following.col_offset), one.end_lineno or 0)
            yield one, start, end
            start = end
    yield from ((one, start, stop) for one in statements[-1:])


def _first_line(statement: ast.stmt, lines: list[str], indent: int) -> int:
    """Where the decorators, comments and blank lines above a statement begin."""
    line = min(one.lineno for one in (statement, *getattr(statement, "decorator_list", ()))) - 1
    while line and re.fullmatch(rf"\s*|[ \t]{{0,{indent}}}#.*\n", lines[line - 1]):
        line -= 1
    return line


def _part(statement: ast.stmt, lines: list[str], start: int, end: int) -> Part:
    text = "".join(lines[start:end])
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return Part(short_hash(text), text, kind="import")
    name = _name(statement) or short_hash(text)
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return Part(name, text)
    first = statement.body[0]
    if lines[first.lineno - 1].encode(errors="replace")[: first.col_offset].strip():
        return Part(name, text)  # its body starts on the line of its head
    inside = _first_line(first, lines, first.col_offset)
    body = [
        Part(_name(one) or short_hash("".join(lines[a:b])), "".join(lines[a:b]))
        for one, a, b in _spans(statement.body, lines, inside, end)
    ]
    doc = body.pop(0).text if body[0].name == "__doc__" else ""
    kind: Kind = "class" if isinstance(statement, ast.ClassDef) else "steps"
    return Part(name, "".join(lines[start:inside]), doc, tuple(_numbered(body)), kind)


def _name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.Expr(value=ast.Constant(value=str())):
            return "__doc__"
    return None


def _continues(statement: ast.stmt, name: str) -> bool:
    """Whether it goes on building what was just defined, as `graph.add_node(...)` does."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)))):
            return owner == name
    return False


def _numbered(parts: list[Part]) -> list[Part]:
    """A name that is defined again gets a number."""
    seen: Counter[str] = Counter()
    numbered = []
    for part in parts:
        seen[part.name] += 1
        again = f"#{seen[part.name]}" * (seen[part.name] > 1)
        numbered.append(replace(part, name=part.name + again))
    return numbered
