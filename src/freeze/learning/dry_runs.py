"""A graph's or the agent's go at a run that is not its own. Neither is given a way to write."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from freeze.agent.loop import explore, first_trace
from freeze.errors import ArgumentError, CodecError, InputError, ModelUnavailable
from freeze.guards import GuardTripped
from freeze.journal.gate import Gate, Manner
from freeze.journal.history import History, Visit
from freeze.journal.history.meter import Meter
from freeze.journal.records import Stopped
from freeze.journal.store import IN_MEMORY, Store
from freeze.learning.conduct import Conduct, matched, reworded
from freeze.learning.tally import Stretch
from freeze.learning.workforce import Serving, Workforce
from freeze.model.judgement import Judgement
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.folder.recordings import recorded_results
from freeze.runtime.graph import Graph
from freeze.testing.player import most_calls
from freeze.testing.tape import Tape
from freeze.tools import Budget, Grants, Task, by_name
from freeze.tools.arguments import checked
from freeze.tools.built_in import built_in_tools
from freeze.tools.task import altered
from freeze.trace import Call
from freeze.values import carried

_MOST_CALLS = 10_000  # beyond those of the real run


class Allowance:
    """What is left of a run's budget for learning from it, and what that has `used`."""

    def __init__(self, meter: Meter) -> None:
        self.meter, self.used = meter, Stretch()

    @property
    def is_spent(self) -> bool:
        return self.meter.against_model_call() is not None

    @property
    def left(self) -> Budget:
        limits = {**vars(self.meter.budget), "writes": None}
        return Budget(**{k: v and max(0, v - getattr(self.meter, k)) for k, v in limits.items()})

    def spend(self, model_calls: int, tokens: int, cost: float) -> None:
        self.meter.model_calls += model_calls
        self.meter.tokens += tokens
        self.meter.cost += cost
        self.used.add(Stretch(model_calls=model_calls, cost=cost))


class DryRuns:
    """Goes at one run. `ahead` are the reads that were made for them before the `real` one."""

    def __init__(
        self,
        workforce: Workforce,
        inputs: dict[str, Any],
        real: Conduct,
        allowance: Allowance,
        ahead: Sequence[Call] = (),
    ) -> None:
        self._workforce, self._task, self._inputs = workforce, workforce.task, inputs
        self._real, self._allowance, self._ahead = real, allowance, ahead

    def by_graph(self, graph: Serving) -> Conduct | None:
        """None if it could not be tried, as for want of a model."""
        return self._shadowed(graph, self._stand_in(graph.folder.manifest.grants, graph.folder))

    def reads_of(self, graph: Serving) -> list[Call]:
        """Those that it makes, however far it gets."""
        self._shadowed(graph, tools := self._stand_in(graph.folder.manifest.grants, graph.folder))
        return [it for it in Conduct(self._real.tools, tools.calls).reads if it.error is None]

    def _shadowed(self, graph: Serving, tools: "StandIn") -> Conduct | None:
        own_words: list[str] = []
        decisions: list[Judgement] = []

        def note(judgement: Judgement, answer: dict[str, Any]) -> None:
            marked = judgement.form.comparable(answer)
            texts = (it for name, it in answer.items() if name not in marked)
            own_words.extend(it for it in texts if it and isinstance(it, str))
            decisions.append(judgement)

        task = Task(self._task.template, secrets=self._task.secrets, budget=self._allowance.left)
        dry = replace(graph.bindings, task=task, hand_off=False, agent=None, on_judged=note)
        try:
            run = _Shadow(graph.folder, dry, tools, graph.workers).run(self._inputs)
        except InputError as refusal:
            return Conduct(self._real.tools, (), stopped=str(refusal))
        self._allowance.spend(run.model_calls, run.tokens, run.cost)
        lacks_model = run.status == "needs_model" or self._allowance.is_spent
        if run.status != "done" and not run.surprise and lacks_model:
            return None
        return Conduct(
            *(self._real.tools, tools.calls, run.output if run.status != "failed" else run.reason),
            stopped=run.surprise,
            stale=tools.stale,
            decisions=len(decisions),
            own_words=own_words,
        )

    def by_agent(self, folder: Folder | None) -> Conduct | None:
        """None if it gave no answer. The `folder` has replies for writes that the run lacks."""
        usual = replace(self._workforce.settings, questions=tuple(self._workforce.agent._questions))
        tools = self._stand_in(usual.grants(Path.cwd()), folder)
        settings = replace(usual, dry_run=True, stand_in=tools, confirm=None, on_step=None)
        settings = replace(settings, on_token=None)
        history = History.in_memory(self._allowance.left)
        trace = first_trace(settings, self._task, self._inputs)
        try:
            *_, trace = explore(settings, self._task, trace, history)
        except (GuardTripped, ModelUnavailable, Stopped):
            return None
        finally:
            used = history.meter
            self._allowance.spend(used.model_calls, used.tokens, used.cost)
        if trace.status != "dry_run":
            return None
        trace = replace(trace, status="done", error=None)
        return Conduct(self._real.tools, tools.calls, trace.output, stale=tools.stale, trace=trace)

    def _stand_in(self, grants: Grants | None, folder: Folder | None) -> "StandIn":
        def reply(tool: str) -> Any:
            own = [call.result for call in self._real.writes if call.tool == tool]
            return next(iter(own or (recorded_results(folder.path, tool) if folder else ())), None)

        return StandIn(self._task, grants or Grants(), self._real, self._ahead, reply)


class StandIn:
    """Takes the gate's place. A read gets what the real run got, or else is made now. A write is
    only noted, and gets the real run's reply: the gate behind this one has no tool that writes.
    """

    def __init__(
        self,
        task: Task,
        grants: Grants,
        real: Conduct,
        ahead: Sequence[Call],
        reply: Callable[[str], Any],
    ) -> None:
        self.calls: list[Call] = []
        self.stale = False
        self._real, self._reply = real, reply
        self._tape, self._ahead = real.tape(), Tape(ahead, real.tools)
        built_ins = built_in_tools(grants, Path.cwd())
        self._tools = by_name(task.tools) | built_ins
        self._readers = altered(task, tools=[it for it in task.tools if it.effect == "read"])
        reading = {name: it for name, it in built_ins.items() if it.effect == "read"}
        self._manner = Manner(can_wait=False, built_ins=reading)
        self._history = History.in_memory(Budget())

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        if len(self.calls) > most_calls(self._tape) + _MOST_CALLS * (not self._real.calls):
            raise GuardTripped(f"an end, but it goes on calling {name}")
        if not (tool := self._tools.get(name)):
            return Call(name, {}, error=f"NameError: There is no tool named {name!r}.")
        try:
            arguments = checked(tool, tool.bind(args, kwargs)).asked
        except (ArgumentError, CodecError) as error:
            return Call(name, {}, error=f"{type(error).__name__}: {error}")
        if tool.effect == "write":
            made = matched(self._tape, Call(name, arguments), reworded)
            if not made and self._tape.is_message(name):
                self.calls.append(Call(name, arguments))
                raise GuardTripped("no message here, since the real run has no reply to one")
            made = made or Call(name, arguments, self._reply(name))
        else:
            made = self._tape.answer(name, arguments) or self._ahead.answer(name, arguments)
            made = made or self._read(name, args, kwargs)
        self.calls.append(Call(name, arguments, carried(made.result), made.error))
        return Call(name, arguments, carried(made.result), made.error)

    def _read(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        self.stale |= bool(self._real.writes)
        visit = Visit(self._history, "dry run", len(self.calls))
        return Gate(self._readers, visit, self._manner).call(name, args, kwargs)


class _Shadow(Graph):
    """It shares the `workers` of the graph that serves, which ends them."""

    def __init__(
        self, folder: Folder, bindings: Bindings, tools: StandIn, workers: set[Path]
    ) -> None:
        super().__init__(folder, Store(IN_MEMORY), bindings, lambda _: tools)
        self._confined = workers

    def _consults(self, folder: Folder) -> bool:
        return False  # a second opinion can only stop a run, so the graph is judged without it
