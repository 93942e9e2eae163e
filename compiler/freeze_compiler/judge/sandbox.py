"""Runs drafts in one warm, confined worker. Each run is a fork of it, and leaves no mark."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from freeze.errors import CompileError
from freeze.executor import Backend
from freeze.executor.choice import chosen
from freeze.executor.host import Executor
from freeze.runtime.nodes.workers import OWN_IMPORTS
from freeze.tools import Grants, is_built_in
from freeze.trace import Call, Place
from freeze_compiler.evidence.runs import imported
from freeze_compiler.judge import prelude

SECONDS = 10.0  # for one draft on one small tape
_PRELUDE = """\
import freeze.values as __values, freeze.executor.worker.drafts as __drafts
exec(__source, __scope := {"__name__": "prelude"})
__scope["install"](__builtins__)
del __values, __drafts, __source, __scope
"""


@dataclass(frozen=True)
class Opaque:
    """A watched value that a checkpoint would not give back as it is.

    `kind` is as in "collections.defaultdict". `data` is what the codec makes of it, or None.
    """

    kind: str
    data: Any


@dataclass(frozen=True)
class Blank:
    """A field of a decision. With no `options`, any value of its schema will do."""

    name: str
    options: Sequence[Any] | None = None
    schema: Mapping[str, Any] = field(default_factory=dict)
    only_if: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    @property
    def many(self) -> bool:
        return self.schema.get("type") == "array"


class Outside(Protocol):
    """Stands in for the tools and the model. What it raises ends the run."""

    def call(
        self, tool: str, args: Sequence[Any], kwargs: Mapping[str, Any], line: int
    ) -> Call: ...

    def decide(
        self, question: str, blanks: Sequence[Blank], evidence: dict[str, Any], line: int
    ) -> dict[str, Any]: ...


class Halt(Exception):
    """Raised by the outside to end a run, with a reason that the draft cannot catch."""


@dataclass(frozen=True)
class Ending:
    """`error` is None, or "TypeName: message". `watched` is by the keys given to `__watch__`."""

    output: Any = None
    error: str | None = None
    line: int = 0
    watched: Mapping[Any, list[Any]] = field(default_factory=dict)


class Sandbox:
    """A draft may call `__watch__(key, value, most=8)`, which notes the value and returns it.

    `size` is how many times the usual time a draft may take.
    """

    def __init__(
        self,
        tools: Iterable[str],
        imports: Iterable[str],
        backend: Backend | None = None,
        grants: Grants | None = None,
        size: float = 1,
    ) -> None:
        self._imports, self._size = list(imports), size
        allowed = [
            *self._imports,
            *OWN_IMPORTS,
            "contextlib",
            "freeze.values",
            "freeze.executor.worker",
            "freeze.executor.worker.drafts",
        ]
        functions = ("__ask__", "__seen__")
        self._executor = Executor(
            [name for name in tools if not is_built_in(name)],
            {},
            allowed,
            functions=functions,
            backend=backend or chosen(),
            grants=grants or Grants(),
            replaying=True,
        )
        self._loaded: set[str] | None = None

    def close(self) -> None:
        self._executor.__exit__()

    def run(self, source: str, inputs: Mapping[str, Any], outside: Outside) -> Ending:
        self._warm_up(source)
        watched: dict[Any, list[Any]] = defaultdict(list)
        halted: list[Ending] = []

        def serve(name: str, args: list[Any], kwargs: dict[str, Any], place: Place | None) -> Call:
            line = place.line if place else 0
            try:
                if name == "__seen__":
                    watched[args[0]].append(_with_opaques(args[1]))
                    return Call(name, {})
                if halted:  # a handler in the draft has swallowed the halt
                    raise Halt
                if name != "__ask__":
                    return outside.call(name, args, kwargs, line)
                blanks = [Blank(**one) for one in args[1]]
                return Call(name, {}, outside.decide(args[0], blanks, args[2], line))
            except Halt as halt:
                if halted:
                    raise
                halted.append(Ending(None, f"Halt: {halt}", line, watched))
                return Call(name, {}, error="Halt: the run is over")

        try:
            outcome = self._executor.run(
                source, serve, timeout=SECONDS * self._size, variables=inputs, keep=False
            )
        except Halt:
            return halted[0]
        if halted or outcome.error is None:
            return halted[0] if halted else Ending(outcome.answer, watched=watched)
        error, line = re.fullmatch(r"(?s)(.*?)(?: \(line (\d+)\))?", outcome.error).groups()  # type: ignore[union-attr]
        return Ending(None, error, int(line or 0), watched)

    def _warm_up(self, source: str) -> None:
        """A library is imported once, before the forks, and only if some draft names it."""
        if self._loaded is None:
            self._executor.__enter__()
            text = Path(prelude.__file__).read_text(encoding="utf-8")
            if error := self._step(_PRELUDE, __source=text):
                raise CompileError(
                    f"The sandbox cannot judge drafts: {error}. Report this as a bug."
                )
            self._loaded = set()
        for name in sorted(imported(source) - self._loaded) if "import" in source else ():
            self._loaded.add(name)
            self._step(f"__import__({name!r})")

    def _step(self, source_code: str, **variables: Any) -> str | None:
        def refuse(name: str, *_: object) -> Call:
            return Call(name, {}, error="RuntimeError: no run is under way")

        return self._executor.run(source_code, refuse, timeout=60, variables=variables).error


def _with_opaques(sketch: Any) -> Any:
    if type(sketch) in (list, tuple):
        return type(sketch)(map(_with_opaques, sketch))
    if not isinstance(sketch, dict):
        return sketch
    if prelude.OPAQUE in sketch:
        return Opaque(sketch[prelude.OPAQUE], sketch["data"])
    return type(sketch)({key: _with_opaques(item) for key, item in dict.items(sketch)})
