"""Carries out a reply that is Python, in the executor."""

from collections.abc import Mapping
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from freeze.agent.heap import INPUTS
from freeze.agent.judge import DECIDE, Judge
from freeze.agent.settings import Settings
from freeze.agent.step import FINAL_ANSWER, LiveStep, reply_of
from freeze.executor.host import Executor, Kind, Outcome, Reading
from freeze.journal.records import Entry
from freeze.model.fences import code_in
from freeze.model.replies import Unusable, whole
from freeze.tools import Task, is_built_in
from freeze.trace import Call, Place


class Coder:
    """Holds one run's variables. Use it in a `with` block."""

    schema = None

    def __init__(
        self, settings: Settings, task: Task, variables: Mapping[str, Any], base: Path
    ) -> None:
        self._tools = [tool.name for tool in task.tools]
        self._heap, self._variables = settings.heap, variables
        # A worker that is kept may go on to serve a task that has rules for its answer.
        self._vets = task.answer is not None or bool(task.answer_checks or self._heap)
        functions = [DECIDE] * (DECIDE not in self._tools) + [FINAL_ANSWER] * self._vets
        self._make = partial(
            Executor,
            *(self._tools, {} if self._heap else variables, settings.imports),
            functions=functions + [INPUTS] * bool(self._heap),
            backend=settings.executor,
            grants=settings.grants(base),
            base=base,
        )
        self._timeout = settings.step_timeout
        self._judge = Judge(task, variables)

    def __enter__(self) -> Self:
        if self._heap:
            self._executor = self._heap.lend(self._make, self._tools, self._variables)
        else:
            self._executor = self._make().__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._heap:
            self._executor.__exit__()

    def versions(self) -> dict[str, str]:
        return self._executor.versions()

    def act(self, live: LiveStep, reply: Entry) -> Outcome:
        try:
            live.code = code_in(whole(reply_of(reply)))
        except Unusable as reason:
            return live.settle(Outcome(f"NoCode: {reason}."))
        self._judge.read(live.code)
        if live.before and live.before["error"] is not None:
            # It left no variables, and one that timed out might now get further.
            for name, args, kwargs, place in live.before["requests"]:
                self._serve(live, name, args, kwargs, place and Place(*place))
            return live.settle(Outcome(live.before["error"]))
        return self._run(live, reply)

    def _run(self, live: LiveStep, reply: Entry) -> Outcome:
        requests: list[Any] = []
        vetted = Call(FINAL_ANSWER, {}, error="AnswerError: The answer was not checked.")
        known = reply.result.get("readings", ())

        def serve(name: str, args: list[Any], kwargs: dict[str, Any], place: Place | None) -> Call:
            nonlocal vetted
            args, kwargs = list(map(_plain, args)), {key: _plain(it) for key, it in kwargs.items()}
            requests.append((name, args, kwargs, place and astuple(place)))
            call = self._serve(live, name, args, kwargs, place)
            vetted = call if name == FINAL_ANSWER else vetted
            return call

        def keep(readings: tuple[Reading, ...]) -> None:
            """What the step drew from the clock and from chance, so that it can be run alike."""
            if len(readings) > len(known):
                live.amend(reply, readings=readings)

        # A step that just made its deadline must make it again, on a busier machine too.
        timeout = self._timeout * (1 if live.before is None else 4)
        outcome = self._executor.run(
            *(live.code, serve),
            timeout=timeout,
            readings=known,
            on_readings=keep,
            # A step that an older freeze stored has only its readings.
            asks_clock=reply.result.get("asks_clock", False),
        )
        keep(outcome.readings)
        if self._heap:
            self._heap.names.update(outcome.changed)
        if outcome.answered and self._vets:  # the host's own copy, whatever the worker says
            good = vetted.error is None
            outcome = replace(outcome, answer=vetted.result, error=vetted.error, answered=good)
        return live.settle(outcome, requests=requests if outcome.error else [])

    def _serve(
        self,
        live: LiveStep,
        name: str,
        args: list[Any],
        kwargs: dict[str, Any],
        place: Place | None,
    ) -> Call:
        if name in self._tools:
            return live.call(name, args, kwargs, place)
        if is_built_in(name):
            return live.call_built_in(name, kwargs, place)
        if name == DECIDE:
            return self._judge.decide(live, args, kwargs)
        if name == FINAL_ANSWER:
            return live.vet(args[0] if args else None)
        return Call(name, {}, error=f"NameError: {name} is not for the code to call.")


def _plain(argument: Any) -> Any:
    """A type becomes its JSON Schema, which the journal can hold."""
    return argument.schema if isinstance(argument, Kind) else argument
