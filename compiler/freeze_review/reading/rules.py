"""Finds each tool's `approve` in the task's own files, which are read and never imported."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freeze.runtime.manifest import GraphError, Manifest
from freeze.tools import ToolSpec
from freeze.tools.approval import essence
from freeze.tools.spec import Approval
from freeze_compiler.folder.edits.parts import short_hash
from freeze_review.reading.modules import Module
from freeze_review.workflow import Rule, Written

_KEYWORD = "approve="
_MOST_FILES = 40


class _File(NamedTuple):
    name: str
    module: Module


def written(folder: Path, manifest: Manifest) -> dict[str, dict[str, Written]]:
    """For each tool that is found, its keyword and the definitions that this leads to, by name."""
    files, found = list(_files(folder, manifest.task_reference or "")), {}
    for spec in manifest.tools:
        for file in files:
            if call := _making(spec.name, file.module.tree):
                found[spec.name] = dict(_behind(call, spec, [file, *files]))
                break
    return found


def hashes(parts: Mapping[str, Written]) -> dict[str, str]:
    return {name: short_hash(_bare(one.code)) for name, one in parts.items()}


def rewritten(
    folder: Path, manifest: Manifest, then: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[str, Rule]]:
    """The rules that are no longer as they were when the graph was compiled."""
    for tool, parts in written(folder, manifest).items() if then else ():
        now = hashes(parts)
        if tool in then and (
            changed := [name for name in now if now[name] != then[tool].get(name)]
        ):
            others = {name: one.code for name, one in parts.items() if name != _KEYWORD}
            helpers = [code for code in others.values() if code.startswith(("def ", "async "))]
            values = {name: code for name, code in others.items() if code not in helpers}
            rule = Approval(rule=parts[_KEYWORD].code, helpers=helpers, values=values)
            edited = tuple(parts[name] for name in changed)
            yield tool, Rule(None if rule["rule"] == "False" else rule, edited)


def _files(folder: Path, reference: str) -> Iterator[_File]:
    """The task's file, in the nearest folder that has it, and the neighbours that it imports."""
    source = reference.rpartition(":")[0] or reference
    relative = source if source.endswith(".py") else f"{source.replace('.', '/')}.py"
    roots = (*folder.resolve().parents, Path.cwd())
    if not (root := next((one for one in roots if source and (one / relative).is_file()), None)):
        return
    paths = [root / relative]
    for path in paths:  # it grows on the way
        with suppress(GraphError):
            module = Module.read(path)
            yield _File(
                path.relative_to(root).as_posix() if root in path.parents else path.name, module
            )
            for full in module.imports.values():
                steps = full.lstrip(".").split(".")
                names = ("/".join(steps[:end]) + ".py" for end in (len(steps), -1))
                near = (home / name for name in names for home in (path.parent, root))
                new = [one for one in dict.fromkeys(near) if one.is_file() and one not in paths]
                paths += new[: _MOST_FILES - len(paths)]


def _making(tool: str, tree: ast.Module) -> ast.expr | None:
    """The call that gives the tool its safeguards, or the bare decorator that gives it none."""
    found: list[ast.expr] = []
    for one in ast.walk(tree):
        match one:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if name == tool:
                found += one.decorator_list
            case ast.Call(args=[ast.Name(name) | ast.Attribute(attr=name), *_]) if name == tool:
                found.append(one)
    makers = [
        one for one in found if ast.unparse(getattr(one, "func", one)).lower().endswith("tool")
    ]
    return next(filter(_keyword, found), None) or next(iter(makers), None)


def _keyword(call: ast.expr) -> ast.keyword | None:
    return next((one for one in getattr(call, "keywords", ()) if one.arg == "approve"), None)


def _behind(call: ast.expr, spec: ToolSpec, files: list[_File]) -> Iterator[tuple[str, Written]]:
    """Within a function, it follows only what the rule was seen to read: not a client's set-up."""
    given = _keyword(call)
    yield (
        _KEYWORD,
        _written(files[0], given or call, ast.unparse(given.value) if given else "False"),
    )
    rule = spec.approval or Approval(rule="", helpers=[], values={})
    read = {one for code in rule["values"] for one in _names(ast.parse(_bare(code)))}
    read |= {code.partition("(")[0].rpartition(" ")[2] for code in rule["helpers"]}
    names = _names(given.value) if given else []
    for name in names:  # it grows on the way
        if file := next((one for one in files if name in one.module.declared), None):
            statement = file.module.declared[name]
            value = getattr(statement, "value", None)
            yield (
                name,
                _written(file, statement, ast.unparse(value) if value else essence(statement)),
            )
            inner = (one for one in _names(value or statement) if value or one in read)
            names += [one for one in inner if one not in names]


def _names(node: ast.AST) -> list[str]:
    """Attributes too, since `limits.MOST` may be a constant of another file."""
    found = (getattr(one, "id", None) or getattr(one, "attr", "") for one in ast.walk(node))
    return list(dict.fromkeys(filter(None, found)))


def _written(file: _File, node: ast.stmt | ast.expr | ast.keyword, code: str) -> Written:
    lines = file.module.text.split("\n")[node.lineno - 1 : node.end_lineno]
    return Written(file.name, node.lineno, tuple(lines), code)


def _bare(code: str) -> str:
    """Without the spaces and quotes in which versions of Python print differently."""
    try:
        return ast.unparse(ast.parse(code)).replace('"', "'").replace("lambda :", "lambda:")
    except SyntaxError:
        return ""
