"""Finds each tool's `approve` and the task's `policy` in its files, which are never imported."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from freeze.runtime.folder.manifest import GraphError, Manifest
from freeze.runtime.folder.promotion import POLICY
from freeze.tools import ToolSpec
from freeze.tools.approval import essence
from freeze.tools.spec import Approval
from freeze_compiler.folder.edits.parts import short_hash
from freeze_review.reading.modules import Module
from freeze_review.workflow import Rule, Written

_KEYWORD = "approve="
_MOST_FILES = 40
_OF_LIMITS = {"Decimal", "int", "float", "frozenset", "set", "date", "timedelta"}


class _File(NamedTuple):
    name: str
    module: Module


def written(folder: Path, manifest: Manifest) -> dict[str, dict[str, Written]]:
    """For each tool that is found, its keyword and the definitions that this leads to, by name.

    The task's policy is there likewise, under POLICY.
    """
    files, found = list(_files(folder, manifest.task_reference or "")), {}
    for spec in manifest.tools:
        for file in files:
            if call := _making(spec.name, file.module.tree):
                found[spec.name] = dict(_behind(call, "approve", [file, *files], _read_by(spec)))
                break
    for file in files:
        if call := _task(manifest.task_reference or "", file.module):
            found[POLICY] = dict(_behind(call, "policy", [file, *files], _may_decide))
            break
    return found


def is_given(parts: Mapping[str, Written]) -> bool:
    return bool(parts) and parts[_KEYWORD].code not in ("False", "None")


def hashes(parts: Mapping[str, Written]) -> dict[str, str]:
    return {name: short_hash(_bare(one.code)) for name, one in parts.items()}


def rewritten(
    found: Mapping[str, Mapping[str, Written]], then: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[str, Rule]]:
    """The rules that are no longer as they were when the graph was compiled."""
    for tool, parts in found.items():
        now = hashes(parts)
        if tool in then and now != then[tool]:
            # With none, a definition has gone, and the rule now gets that name from elsewhere.
            changed = [name for name in now if now[name] != then[tool].get(name)] or [_KEYWORD]
            others = {name: one.code for name, one in parts.items() if name != _KEYWORD}
            helpers = [code for code in others.values() if code.startswith(("def ", "async "))]
            values = {name: code for name, code in others.items() if code not in helpers}
            rule = Approval(rule=parts[_KEYWORD].code, helpers=helpers, values=values)
            edited = tuple(parts[name] for name in changed)
            yield tool, Rule(rule if is_given(parts) else None, edited)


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
    return next((one for one in found if _keyword(one, "approve")), None) or next(
        iter(makers), None
    )


def _task(reference: str, module: Module) -> ast.expr | None:
    """The call that makes the task: the one of this name, or else the file's only one."""
    for scope in (module.declared.get(reference.rpartition(":")[2]), module.tree):
        calls = [one for one in (ast.walk(scope) if scope else ()) if isinstance(one, ast.Call)]
        match [one for one in calls if ast.unparse(one.func).rpartition(".")[2] == "Task"]:
            case [call]:
                return call
    return None


def _keyword(call: ast.expr, name: str) -> ast.keyword | None:
    return next((one for one in getattr(call, "keywords", ()) if one.arg == name), None)


def _read_by(spec: ToolSpec) -> Callable[[str, ast.stmt], bool]:
    rule = spec.approval or Approval(rule="", helpers=[], values={})
    read = {one for code in rule["values"] for one in re.findall(r"\w+", code)}
    read |= {code.partition("(")[0].rpartition(" ")[2] for code in rule["helpers"]}
    return lambda name, _: name in read


def _may_decide(_: str, statement: ast.stmt) -> bool:
    """A helper, a number or a collection. A lone text or a call's result may be a credential."""
    match getattr(statement, "value", statement):
        case ast.FunctionDef(decorator_list=decorators):
            return not decorators
        case ast.Call(maker):
            return not _OF_LIMITS.isdisjoint(_names(maker))
        case ast.Constant(str() | bytes()) | ast.JoinedStr() | ast.stmt():
            return False
    return True


def _behind(
    call: ast.expr, keyword: str, files: list[_File], bears: Callable[[str, ast.stmt], bool]
) -> Iterator[tuple[str, Written]]:
    """Within a function, it follows only what `bears` on the rule: not a client's set-up."""
    given = _keyword(call, keyword)
    yield (
        _KEYWORD,
        _written(files[0], given or call, ast.unparse(given.value) if given else "False"),
    )
    homes = {name: file for file in reversed(files) for name in file.module.declared}
    names = _names(given.value) if given else []
    for name in names:  # it grows on the way
        if file := homes.get(name):
            statement = file.module.declared[name]
            value = getattr(statement, "value", None)
            code = ast.unparse(value) if value else essence(statement)
            again = [one for one in file.module.loose if _sets(one, name)]
            code = ", and then ".join([code, *map(ast.unparse, again)])
            yield name, _written(file, [statement, *again][-1], code)
            inner = (one for one in _names(value or statement) if one in homes and one not in names)
            names += [one for one in inner if value or bears(one, homes[one].module.declared[one])]


def _sets(statement: ast.stmt, name: str) -> bool:
    targets = (one for one in ast.walk(statement) if type(getattr(one, "ctx", 0)) is ast.Store)
    return any(name in _names(one) for one in targets)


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
        return code
