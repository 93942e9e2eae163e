"""Warm workers for confined graphs. Each has imported nodes.py, and runs a node at a time."""

import atexit
import builtins
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from freeze.errors import ExecutorError, ToolError
from freeze.executor.host import Executor
from freeze.guards import GuardTripped
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.folder.manifest import SECOND_OPINION, GraphError
from freeze.runtime.folder.recordings import recorded_calls
from freeze.tools import Grants, by_name, is_built_in
from freeze.tools.built_in.files import bearing_on
from freeze.trace import Call

OWN_IMPORTS = ("freeze.convert", "freeze.errors", "freeze.guards")  # any kept code may use these
_WARM_UP = """\
from freeze.executor.worker.graphs import Nodes
nodes = Nodes(__builtins__ | {"__tool__": __tool__}, sources)"""
_WARM_UP_SECOND = """\
from freeze.executor.worker.drafts import install
install(__builtins__)
del install"""
_WARM_UP_SECONDS = 300
_LOOKS = ("files.read", "files.stat", "files.list")
_KEPT_FOR_OTHERS = 3  # so that graphs which nobody closes do not fill the machine

_Key = tuple[Any, ...]
_idle: list[tuple[_Key, Executor]] = []  # oldest first
_lock = threading.RLock()  # a graph may be collected while its thread holds this


@contextmanager
def borrowed(folder: Folder, bindings: Bindings, *, second: bool = False) -> Iterator[Executor]:
    """A worker for one node, or for the `second` opinion. Raises FreezeError.

    Runs that go at once each get their own.
    """
    key = (*_key(folder, bindings), [*by_name(bindings.task.tools)] if second else None)
    with _lock:
        found = next((it for it in reversed(_idle) if it[0] == key), None)
        found = found if found and _taken(found) else None
    worker = found[1] if found else _started(folder, bindings, second=second)
    try:
        yield worker
    finally:
        with _lock:
            others = [it for it in _idle if it[0][:-1] != key[:-1]]
            _idle.extend([(key, worker)] * worker.is_running)
        _close(others[:-_KEPT_FOR_OTHERS])


def release(path: Path | None = None) -> None:
    """End the idle workers of the graph in this folder, or else of all."""
    _close([it for it in list(_idle) if path in (None, it[0][0])])


def raised(lineage: list[str], message: str, notes: list[str], place: str | None) -> BaseException:
    """An error of the worker's as one of this process, with the same name and built-in kind."""
    error: BaseException
    if "ToolError" in lineage:
        error = ToolError(lineage[0], message)
    elif "GuardTripped" in lineage:
        error = GuardTripped(message)
    else:
        kinds = (vars(builtins).get(name) for name in lineage)
        base = next(
            (it for it in kinds if isinstance(it, type) and issubclass(it, Exception)), None
        )
        base = Exception if base in (None, ExceptionGroup) else base
        members = {"__init__": Exception.__init__, "__str__": Exception.__str__}
        error = type(lineage[0], (base or Exception,), members)(message)
    vars(error).update({"__notes__": notes} if notes else {}, confined_at=place)
    return error


def _key(folder: Folder, bindings: Bindings) -> _Key:
    """The kernel knows a granted folder by its inode, which a new one of the same name lacks."""
    inodes = []
    grants = folder.manifest.grants or Grants()
    for name in (*grants.read, *grants.write) if bindings.real_data else ():
        if name in grants.write and not (bindings.base / name).exists():
            _make_if_only_written(folder, name, bindings.base)
        if not (bindings.base / name).is_dir():
            raise GraphError(
                f"{folder.path} is granted the folder {name}, and there is no "
                f"{bindings.base / name}. Make it, or run the graph where it was explored."
            )
        inodes.append((bindings.base / name).stat().st_ino)
    where = (repr(bindings.executor), bindings.base, bindings.real_data, *inodes)
    return folder.path, folder.version, *where


def _make_if_only_written(folder: Folder, name: str, base: Path) -> None:
    """Git keeps no empty folder. But one that the runs read from must not pass for empty."""
    runs = recorded_calls(folder.path)
    looks = [(it["tool"], it["arguments"]) for run in runs for it in run if it["tool"] in _LOOKS]
    if runs and all(it == ("files.stat", {"path": name}) for it in bearing_on(name, looks)):
        with suppress(OSError):  # the caller says that it is missing
            (base / name).mkdir(parents=True, exist_ok=True)


def _started(folder: Folder, bindings: Bindings, *, second: bool) -> Executor:
    """That of a `second` opinion has the graph's libraries, and reaches no real file."""
    grants = folder.manifest.grants or Grants()
    if second:
        tools, functions, module = [*by_name(bindings.task.tools)], ["__ask__"], "drafts"
        named = (it for it in grants.imports if it.encode() in folder.sources[SECOND_OPINION])
        code, given = "\n".join([*(f"__import__({it!r})" for it in named), _WARM_UP_SECOND]), {}
    else:
        tools, module = ["__tool__"], "graphs"
        functions = ["__ahead__", "__decide__", "__raised__", "__turn__", "__unkept__"]
        code, given = _WARM_UP, {"sources": dict(folder.sources)}
    worker = Executor(
        tools,
        {},
        [*grants.imports, *OWN_IMPORTS, f"freeze.executor.worker.{module}"],
        functions=functions,
        backend=bindings.backend,
        grants=grants,
        base=bindings.base,
        replaying=second or not bindings.real_data,
        limited=False,
    )

    def refuse(name: str, args: list[Any], *_: object) -> Call:
        if name == "__raised__":
            raise GraphError(_complaint(folder, raised(*args)))
        what = "files, the clock and chance" if is_built_in(name) else "tools and decisions"
        return Call(name, {}, error=f"RuntimeError: only a node may use {what}")

    try:
        worker.__enter__()
        if error := worker.run(code, refuse, timeout=_WARM_UP_SECONDS, variables=given).error:
            what = "second opinion" if second else "nodes"
            raise ExecutorError(f"The {what} of {folder.path} cannot be loaded: {error}")
    except BaseException:
        worker.__exit__()
        raise
    return worker


def _complaint(folder: Folder, error: BaseException) -> str:
    versions = (folder.manifest.grants or Grants()).versions
    advice = "Restore it, or compile again."
    if isinstance(error, ModuleNotFoundError):
        explored = ", ".join(f"{name} {version}" for name, version in versions.items())
        advice = "Install that where the nodes run." + f" It had {explored}." * bool(explored)
    elif isinstance(error, ImportError):
        advice = 'A node may import only what "grants" in freeze.json lists.'
    where = vars(error)["confined_at"] or "nodes.py"
    return f"{folder.path} does not load, at {where} ({type(error).__name__}: {error}). {advice}"


def _taken(entry: tuple[_Key, Executor]) -> bool:
    with _lock:
        try:
            _idle.remove(entry)
        except ValueError:
            return False
        return True


def _close(entries: list[tuple[_Key, Executor]]) -> None:
    for entry in filter(_taken, entries):
        entry[1].__exit__()


atexit.register(release)
if hasattr(os, "register_at_fork"):  # the parent goes on using them
    os.register_at_fork(after_in_child=_idle.clear)
