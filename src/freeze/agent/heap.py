"""Variables that last from one run to the next, for those who ask for that."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from freeze.errors import DefinitionError, ExecutorError
from freeze.executor.host import Executor
from freeze.trace import Call

INPUTS = "_inputs_of_this_run"
_SECONDS = 60


class Heap(ExitStack):
    """Holds one worker until it is closed. `names` are the variables that runs have set in it."""

    def __init__(self) -> None:
        super().__init__()
        self.names: set[str] = set()
        self._executor: Executor | None = None
        self._tools: list[str] = []

    def lend(
        self, make: Callable[[], Executor], tools: list[str], inputs: Mapping[str, Any]
    ) -> Executor:
        """The worker, with these inputs defined. `make` must give it the host function INPUTS."""
        if self._executor is None:
            self._executor, self._tools = self.enter_context(make()), tools
        if tools != self._tools:
            raise DefinitionError("Runs that share their variables must have the same tools.")
        given = Call(INPUTS, {}, dict(inputs))
        code = f"__builtins__['globals']().update({INPUTS}())"
        if error := self._executor.run(code, lambda *_: given, timeout=_SECONDS).error:
            raise ExecutorError(f"The inputs cannot be given to the agent's code: {error}")
        self.names.update(inputs)
        return self._executor
