"""A graph's folder, imported from a snapshot of its text under a name made from its hash.

So the folder's own name does not matter, no bytecode is written or trusted, and a recompiled
folder is a new package.
"""

import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, get_type_hints

from freeze.classifier.stored import FOLDER, Classifier
from freeze.errors import DefinitionError
from freeze.runtime.declarations.answers import Answer
from freeze.runtime.declarations.state import BaseState, field_names
from freeze.runtime.folder import waits
from freeze.runtime.folder.manifest import RESTORE, SECOND_OPINION, GraphError, Manifest, code_files
from freeze.tools.signatures import signature
from freeze.values import digest

if TYPE_CHECKING:
    from langgraph.graph import StateGraph

_IMPORTING = threading.RLock()


class Inputs:
    """A graph's `Inputs`, by the names that callers use. `in_state` has those that nodes use."""

    def __init__(self, model: type[BaseState]) -> None:
        self.in_state = field_names(model)
        self.model_fields = {name: model.model_fields[own] for name, own in self.in_state.items()}


@dataclass(frozen=True)
class Folder:
    """`version` is a hash of what decides a run's course: the code, task, tools, grants and
    classifiers.

    `decisions` maps each function that asks one to the name of its answer's class.
    `answers` has those classes by name, and `classifiers` what has learnt to give them.
    """

    path: Path
    manifest: Manifest
    version: str
    graph: "StateGraph[Any]"
    inputs: Inputs
    methods: Mapping[str, Callable[..., Any]]
    returns: dict[str, Any]
    decisions: Mapping[str, str]
    sources: Mapping[str, bytes]
    answers: Mapping[str, type[Answer]]
    classifiers: Mapping[str, Classifier]

    @classmethod
    def read(cls, path: Path, *, expected: str | None = None) -> Self:
        """Given the `expected` version, any other is refused before its code runs."""
        from langgraph.graph import StateGraph

        manifest = Manifest.read(path)
        path = path.resolve()
        sources = _sources(path)
        classifiers = classifiers_in(path)
        version = _version(manifest, sources, classifiers)
        if expected not in (None, version):
            raise GraphError(f"{path} has been changed. Put back the graph's files as they were.")
        package = f"freeze_graph_{digest([str(path), version])[:16]}"
        confined = bool(manifest.grants)
        with _IMPORTING:
            if package not in sys.modules:
                sys.meta_path.insert(0, _Snapshot(package, path, sources, confined=confined))
                import_module(package)

        def member(module: str, name: str, fits: Callable[[Any], bool]) -> Any:
            found = getattr(import_module(f"{package}.{module}"), name, None)
            if not fits(found):
                raise GraphError(f"{path / module}.py has no valid `{name}`. {RESTORE}")
            return found

        try:
            protocol = member("tools", "Tools", inspect.isclass)
            inputs = member("state", "Inputs", lambda it: BaseState in getattr(it, "__mro__", ()))
            graph = member("graph", "graph", lambda it: isinstance(it, StateGraph))
            graph.validate()
            methods = {
                name: method
                for name, method in inspect.getmembers(protocol, inspect.isfunction)
                if not name.startswith("__")
            }
            returns = {n: get_type_hints(each).get("return", Any) for n, each in methods.items()}
            asking = vars(import_module(f"{package}.decisions")) if "decisions" in sources else {}
        except GraphError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}".replace(f"{package}.", "")
            where = place_of(error, path) or "graph.py"
            raise GraphError(f"{path} does not load, at {where} ({cause}). {RESTORE}") from error
        return cls(
            *(path, manifest, version, graph, Inputs(inputs), methods, returns),
            decisions=_decisions(asking),
            sources=sources,
            answers={it.__name__: it for it in asking.values() if _is_answer(it)},
            classifiers=classifiers,
        )

    def require_decisions(self, names: Iterable[str]) -> None:
        if unknown := [name for name in names if name not in self.decisions]:
            known = ", ".join(self.decisions) or "none"
            raise DefinitionError(f"This graph has no decision {unknown[0]!r}. It has: {known}.")


def classifiers_in(folder: Path) -> dict[str, Classifier]:
    """By the name of the answer's class. It runs no code."""
    found = {}
    for file in sorted(folder.glob(f"{FOLDER}/[!.]*.json")):
        try:
            found[file.stem] = Classifier.parse(file.read_bytes())
        except (OSError, ValueError) as fault:
            raise GraphError(f"Cannot use {file}: {fault}.") from None
    return found


def version_in(path: Path) -> str:
    """The version of the graph in this folder, without running its code."""
    return _version(Manifest.read(path), _sources(path), classifiers_in(path))


def _version(
    manifest: Manifest, sources: Mapping[str, bytes], classifiers: Mapping[str, Classifier]
) -> str:
    tools = [signature(spec) for spec in manifest.tools]
    grants = [manifest.grants] if manifest.grants else []
    learnt = [one.key for one in classifiers.values()]
    return digest([manifest.task, manifest.task_reference, tools, sources, *grants, *learnt])[:16]


def place_of(error: BaseException, folder: Path) -> str | None:
    """The innermost line of the folder's code that an error passed through."""
    if confined_at := getattr(error, "confined_at", None):
        return str(confined_at)
    places: list[tuple[str, int | None]] = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    ours = [f"{Path(file).name}:{line}" for file, line in places if Path(file).parent == folder]
    return ours[-1] if ours else None


def _is_answer(kind: object) -> bool:
    return isinstance(kind, type) and Answer in kind.__mro__


def _decisions(members: Mapping[str, Any]) -> dict[str, str]:
    functions = sorted(it for it in members.items() if inspect.isfunction(it[1]))
    kinds = {name: function.__annotations__.get("return") for name, function in functions}
    return {name: kind.__name__ for name, kind in kinds.items() if _is_answer(kind)}


def _sources(folder: Path) -> dict[str, bytes]:
    """The code, by module name. Tests and line endings are no part of a graph's version."""
    files = [*code_files(folder), *folder.glob(f"{SECOND_OPINION}.py")]
    try:
        return {file.stem: file.read_bytes().replace(b"\r\n", b"\n") for file in files}
    except OSError as error:
        raise GraphError(f"Cannot read {error.filename}: {error.strerror}. {RESTORE}") from None


class _Snapshot:
    """Finds and loads the modules of one package from text held in memory."""

    def __init__(
        self, package: str, folder: Path, sources: dict[str, bytes], *, confined: bool
    ) -> None:
        self._confined = confined
        self._package = package
        self._folder = folder
        self._sources = sources

    def find_spec(
        self, name: str, path: Iterable[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != self._package or (
            module and module not in self._sources.keys() - {SECOND_OPINION}
        ):
            return None
        if self._confined and module == "nodes":
            raise GraphError(
                f"{self._folder} is confined, so only its worker may import nodes.py. "
                'Add each node as confined("name"), and keep its code in nodes.py.'
            )
        return ModuleSpec(name, self, is_package=not module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if name := module.__name__.partition(".")[2]:
            module.__file__ = str(self._folder / f"{name}.py")
            exec(compile(self._sources[name], module.__file__, "exec", optimize=0), vars(module))
            vars(module).update(waits.skippable(vars(module)))
