"""Runs the nodes of a confined graph. Its modules come as text, and its calls go to the host."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, ClassVar, get_type_hints

from freeze.errors import CodecError, ToolError
from freeze.executor.worker import kinds
from freeze.executor.worker.marks import Watch, leaves_no_mark
from freeze.executor.worker.overlap import Overlap
from freeze.values import encode
from freeze.values.frames import Frame, Series

PACKAGE = "confined_graph"
_FORK_SECONDS = 0.02  # about what a fork costs a node, in faults on the pages that it touches


class _Model:
    """Stands in for pydantic's. The host has given each field its value or its default."""

    model_defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        given = {name: it for name, it in vars(cls).items() if name in cls.__annotations__}
        cls.model_defaults = cls.model_defaults | given
        for name in given:
            delattr(cls, name)

    def __init__(self, /, **values: Any) -> None:
        vars(self).update(values)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(vars(self).items())

    def model_dump(self) -> dict[str, Any]:
        return dict(vars(self))


class Nodes:
    """`names` are the code's built-ins, which hold the host's functions."""

    def __init__(self, names: dict[str, Any], sources: Mapping[str, bytes]) -> None:
        self._host, self._sources = names, sources
        self._overlap = Overlap(names)
        self._compiled: dict[str, CodeType] = {}
        self._watch = Watch(PACKAGE)
        checked_import = names["__import__"]

        def import_(name: str, scope: Any = None, local: Any = None, *rest: Any) -> Any:
            own = name == "freeze.runtime" or (rest[1:] and rest[1])  # or else a relative one
            return (__import__ if own else checked_import)(name, scope, local, *rest)

        self._builtins = names | {"__import__": import_, Watch.NAME: self._watch}
        runtime = sys.modules["freeze.runtime"] = ModuleType("freeze.runtime")
        marks = ("first_guess", "known_as", "may_repeat", "only_if")
        vars(runtime).update(dict.fromkeys(marks, lambda *_, **__: None))
        vars(runtime).update(Answer=_Model, BaseState=_Model, Frame=Frame, Series=Series)
        vars(runtime).update(Example=SimpleNamespace, built=kinds.built, decide=self._decide)
        vars(runtime).update(ahead=self._overlap.ahead, together=self._overlap.together)
        sys.meta_path.insert(0, self)
        self._told(self._load)
        self._harmless = {it for it in self._compiled if leaves_no_mark(sources[it], PACKAGE)}
        began = time.process_time()
        if self._told(self.reset) and time.process_time() - began > _FORK_SECONDS:
            self._harmless.clear()  # so that slow work at the top level is done only once

    def run(self, name: str, state: dict[str, Any]) -> Any:
        return self._run(getattr(self._nodes, name), getattr(self._state, "State", _Model), state)

    def reset(self) -> bool:
        """Load the modules afresh, if that undoes all that a node can have done."""
        if self._watch.saw_a_mark or self._harmless != self._compiled.keys():
            return False
        for name in (PACKAGE, *(f"{PACKAGE}.{it}" for it in self._compiled)):
            del sys.modules[name]
        self._load()
        return True

    def _load(self) -> None:
        self._nodes = import_module(f"{PACKAGE}.nodes")
        self._state = import_module(f"{PACKAGE}.state")

    def _run(self, function: Callable[..., Any], kind: type, state: dict[str, Any]) -> Any:
        update = self._told(
            lambda: function(kind(**state), _Tools(partial(self._overlap.call, "__tool__")))
        )
        try:
            encode(update)
        except CodecError as error:
            self._host["__unkept__"](str(error))
        return update

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE or (module and module not in self._sources):
            return None
        return ModuleSpec(name, self, is_package=not module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if name := module.__name__.partition(".")[2]:
            vars(module)["__builtins__"] = self._builtins
            if name not in self._compiled:
                self._compiled[name] = self._watch.compile(self._sources[name], f"<{name}.py>")
            exec(self._compiled[name], vars(module))

    def _decide(self, answer: type, question: str, *, evidence: Any, **more: Any) -> Any:
        options = {
            name: it if isinstance(it, set | frozenset) else list(it)
            for name, it in (more.get("options") or {}).items()
        }
        examples = [vars(each) for each in more.get("examples", ())]
        values = self._overlap.call(
            "__decide__", answer.__name__, question, evidence, options, examples
        )
        hints = get_type_hints(answer)
        return answer(**{name: kinds.built(hints[name], it) for name, it in values.items()})

    def _told(self, work: Callable[[], Any]) -> Any:
        """Whatever the work raises is told to the host, which ends the step."""
        try:
            return work()
        except BaseException as error:
            if isinstance(error.__cause__, StopIteration):  # Python wraps one that ends a generator
                self._tell(error.__cause__)
            self._tell(error)

    def _tell(self, error: BaseException) -> None:
        places, traceback = [], error.__traceback__
        while traceback:
            places.append((traceback.tb_frame.f_code.co_filename, traceback.tb_lineno))
            traceback = traceback.tb_next
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno or 0))
        files = {f"<{name}.py>" for name in self._sources}
        ours = [f"{file[1:-1]}:{line}" for file, line in places if file in files]
        lineage, message = [kind.__name__ for kind in type(error).__mro__], str(error)
        if isinstance(error, ToolError):
            lineage, message = [error.type_name, "ToolError"], error.message
        notes = getattr(error, "__notes__", [])
        self._host["__raised__"](lineage, message, notes, ours[-1] if ours else None)


class _Tools:
    def __init__(self, call: Callable[..., Any]) -> None:
        self.__call = call

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return self.__call(name, args, kwargs)
            except ToolError as error:
                error.add_note(f"The tool {name} failed")
                raise

        return call
