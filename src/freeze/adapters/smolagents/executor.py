"""freeze's executor, as a smolagents `PythonExecutor`."""

import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from freeze.errors import CodecError, DefinitionError, InputError
from freeze.executor import Backend
from freeze.executor.host import Executor
from freeze.system.extras import require
from freeze.trace import Call, spell_call
from freeze.values import carried, plain

_HAND_OVER = "_freeze_variables"
_LISTED_CALLS = 30


class SmolagentsExecutor:
    """Runs a CodeAgent's code in confined CPython: `CodeAgent(..., executor=SmolagentsExecutor())`.

    `imports`, `step_timeout` and `executor` are as for `freeze.Agent`. Each run starts with new
    variables, unless `keep_variables` is set, as a conversation with `reset=False` needs.
    """

    def __init__(
        self,
        imports: Iterable[str] = (),
        *,
        step_timeout: float = 30.0,
        executor: Backend | None = None,
        keep_variables: bool = False,
    ) -> None:
        self._smolagents = require("smolagents", "SmolagentsExecutor")
        self._local = self._smolagents.local_python_executor
        self._local.PythonExecutor.register(SmolagentsExecutor)
        if isinstance(imports, str):
            raise DefinitionError(f"imports= takes a list. Write imports=[{imports!r}].")
        if not (isinstance(step_timeout, int | float) and step_timeout > 0):
            raise DefinitionError(f"step_timeout is {step_timeout!r}. Give seconds, above 0.")
        self._imports = [*self._smolagents.utils.BASE_BUILTIN_MODULES, *imports]
        self._timeout, self._backend, self._keep = step_timeout, executor, keep_variables
        self._tools: dict[str, Any] = {}
        self._variables: dict[str, Any] = {}  # those that the worker has yet to get
        self._worker: Executor | None = None
        self._running = ExitStack()
        weakref.finalize(self, self._running.close)
        self.state: dict[str, Any] = {}  # smolagents looks here for what a failed step printed

    def send_variables(self, variables: dict[str, Any]) -> None:
        for name, value in variables.items():
            try:
                self._variables[name] = carried(value)
            except CodecError as error:
                raise InputError(f"The variable {name!r} cannot be sent. {error}") from None

    def send_tools(self, tools: dict[str, Any]) -> None:
        """smolagents calls this as each run starts."""
        if not self._keep or tools.keys() != self._tools.keys():
            self.cleanup()
        self._tools = dict(tools)
        self._ready()  # if it cannot start, the user should hear of that, and not the model

    def __call__(self, code_action: str) -> Any:
        made: list[Call] = []

        def call(name: str, args: list[Any], kwargs: dict[str, Any], _: object) -> Call:
            made.append(self._call(name, args, kwargs))
            return made[-1]

        outcome = self._ready().run(code_action, call, timeout=self._timeout)
        self.state["_print_outputs"] = logs = self._cut(outcome.printed)
        if outcome.error:
            raise self._local.InterpreterError(_failure(self._cut(outcome.error), made))
        output = outcome.shown
        if outcome.answered:
            output = self._tools.get("final_answer", plain)(plain(outcome.answer))
        return self._local.CodeOutput(output, logs, outcome.answered)

    def cleanup(self) -> None:
        """Stop the worker process."""
        self._running.close()
        self._worker = None

    def _ready(self) -> Executor:
        variables, self._variables = self._variables, {}
        if self._worker is None:
            names = [name for name in self._tools if name != "final_answer"]
            self._worker = self._running.enter_context(
                Executor(
                    names, variables, self._imports, functions=[_HAND_OVER], backend=self._backend
                )
            )
        elif variables:
            given = Call(_HAND_OVER, {}, variables)
            code = f"globals().update({_HAND_OVER}())"
            if error := self._worker.run(code, lambda *_: given, timeout=self._timeout).error:
                raise self._local.InterpreterError(error)
        return self._worker

    def _call(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> Call:
        try:
            tool = self._tools[name]
            shown = dict(zip(getattr(tool, "inputs", ()), args, strict=False)) | kwargs
            result = tool(*plain(args), **plain(kwargs))
        except Exception as error:
            return Call(name, kwargs, error=f"{type(error).__name__}: {error}")
        try:
            return Call(name, shown, carried(result))
        except CodecError as error:
            lost = f"CodecError: The call was made, but its result cannot reach the code. {error}"
            return Call(name, shown, error=lost)

    def _cut(self, text: str) -> str:
        return str(self._smolagents.utils.truncate_content(text))


def _failure(error: str, calls: list[Call]) -> str:
    """smolagents' prompt does not tell the model of rollback, so each error does."""
    text = f"{error}\nWhat this step did to variables is undone."
    if made := [call for call in calls if call.took_effect]:
        text += " Its tool calls are not, so do not repeat those that change anything:"
    lines = [spell_call(call.tool, call.arguments) for call in made[:_LISTED_CALLS]]
    more = [f"and {len(made) - _LISTED_CALLS} more"] * (len(made) > _LISTED_CALLS)
    return "\n- ".join([text, *lines, *more])
