"""The folder's Python files, parsed, with what each of their global names stands for."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from freeze.runtime.folder.manifest import RESTORE, GraphError
from freeze_review.reading import syntax
from freeze_review.reading.outside import is_outside_builtin, is_outside_module
from freeze_review.reading.overlap import in_order
from freeze_review.workflow import Definition, Line


class Module:
    """`imports` maps a name to its full one, which starts with a dot within the folder."""

    is_confined = False  # whether only the worker imports it

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.name = path, path.stem
        self.text, self.tree = text, _parse(path, text)
        self.imports = dict(pair for one in ast.walk(self.tree) for pair in _imported(one))
        self._as_written = _declarations(self.tree)
        self.tree = in_order(self.tree, self.imports)
        self.declared = _declarations(self.tree)

    @classmethod
    def read(cls, path: Path) -> "Module":
        try:
            return cls(path, decode_source(path.read_bytes()))
        except OSError as error:
            raise GraphError(f"Cannot read {path}: {error.strerror}. {RESTORE}") from None
        except (SyntaxError, UnicodeError):
            raise GraphError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None

    def line(self, node: ast.stmt | ast.expr, code: str | None = None) -> Line:
        return Line(self.path.name, node.lineno, code or syntax.printed(node), node.end_lineno or 0)

    def damaged(self, node: ast.stmt | ast.expr, fault: str, fix: str) -> GraphError:
        return GraphError(f"{self.path}, line {node.lineno}, {fault}. {fix}")

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        lines, found = self.text.split("\n"), {}
        for name, one in self._as_written.items():
            first = min(part.lineno for part in (one, *getattr(one, "decorator_list", ())))
            text = "\n".join(lines[first - 1 : one.end_lineno])
            found[name] = Definition(self.name, name, first, text, syntax.essence(one))
        return found

    @cached_property
    def loose(self) -> list[ast.stmt]:
        """What runs on import and declares nothing, such as the wiring."""
        declaring = set(self.declared.values())
        return [one for one in self.tree.body if one not in declaring and not _is_inert(one)]

    def head(self, statement: ast.stmt) -> Line:
        return self.line(statement, syntax.printed(statement).partition("\n")[0])

    def loose_code(self) -> Definition:
        text = "\n".join(map(syntax.printed, self.loose))
        return Definition(self.name, "(top level)", 1, text, text)

    def outside(self) -> Iterator[Line]:
        """The lines by which this code could touch something without a tool."""
        for one in () if self.is_confined else ast.walk(self.tree):
            match one:
                case ast.Import() | ast.ImportFrom():
                    names = (full for _, full in _imported(one, whole=True))
                    if any(map(is_outside_module, names)):
                        yield self.line(one)
                case ast.Call(ast.Name(name)) if (
                    is_outside_builtin(name) and name not in self.declared
                ):
                    yield self.line(one)


def linked(folder: Path, found: Iterable[Module], *, is_confined: bool) -> Mapping[str, Module]:
    """The files that a run can import, by name. Raises GraphError if one lacks another's import."""
    modules = {one.name: one for one in found}
    for module in modules.values():
        for own in (full.split(".")[1:] for full in module.imports.values() if full[0] == "."):
            if own[0] not in modules:
                raise GraphError(
                    f"{folder / own[0]}.py is missing, and {module.path.name} imports it. {RESTORE}"
                )
            source = modules[own[0]]
            if own[1:] and own[1] not in (*source.declared, *source.imports, "*"):
                raise GraphError(
                    f"{source.path} has no `{own[1]}`, which {module.path.name} imports. {RESTORE}"
                )
    on_host = sorted(modules.keys() & {"graph", "state", "tools", "decisions"})
    for name in on_host:  # it grows on the way
        imported = (full.split(".")[1] for full in modules[name].imports.values() if full[0] == ".")
        on_host += sorted(set(imported) - set(on_host))
    for name in modules.keys() - on_host:
        modules[name].is_confined = is_confined
    return modules


def _parse(path: Path, text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (RecursionError, SyntaxError, ValueError) as error:
        if conflict := re.search("^<{7} ", text, re.MULTILINE):
            number = text.count("\n", 0, conflict.start()) + 1
            raise GraphError(f"{path}, line {number}, has a merge conflict. Resolve it.") from None
        where = f", line {error.lineno}," if isinstance(error, SyntaxError) and error.lineno else ""
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise GraphError(
            f"{path}{where} is not valid Python ({cause}). Mend it, or restore the file."
        ) from None


def _imported(node: ast.AST, *, whole: bool = False) -> Iterator[tuple[str, str]]:
    """`import a.b` binds `a`; `whole` asks for all that it loads."""
    if isinstance(node, ast.Import):
        for one in node.names:
            root = one.name.partition(".")[0]
            yield one.asname or root, one.name if one.asname or whole else root
    elif isinstance(node, ast.ImportFrom):
        prefix = "." * bool(node.level) + (f"{node.module}." if node.module else "")
        yield from ((one.asname or one.name, prefix + one.name) for one in node.names)


def _is_inert(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
        case ast.If(ast.Name("TYPE_CHECKING"), orelse=[]):
            return True
    return False


def _declarations(tree: ast.Module) -> dict[str, ast.stmt]:
    return {name: one for one in tree.body for name in _declared(one)}


def _declared(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.Assign(targets):
            names = (one for target in targets for one in ast.walk(target))
            yield from (n.id for n in names if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
        case ast.AnnAssign(ast.Name(name), value=ast.expr()):
            yield name
