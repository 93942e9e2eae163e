"""Gives each run to the agent or to the trusted graph, and learns from it once it has ended."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from freeze.agent import Agent
from freeze.batch import Mappable, Target
from freeze.errors import DefinitionError, FreezeError, InputError, KeyTaken, StoreError, TraceError
from freeze.executor.choice import chosen
from freeze.inputs import Intake
from freeze.journal.history.meter import Meter
from freeze.journal.records import BY_AGENT, FINAL, Run
from freeze.journal.runner import Runner, Starter
from freeze.journal.secrets import redact
from freeze.journal.store import Store
from freeze.learning import steering
from freeze.learning.conduct import Conduct
from freeze.learning.dry_runs import Allowance, DryRuns
from freeze.learning.familiar import sights_of
from freeze.learning.memory import Memory
from freeze.learning.state import Rules, State
from freeze.learning.status import Status
from freeze.learning.study import Study
from freeze.learning.workforce import Workforce
from freeze.model import Model, resolve_model
from freeze.runtime.turns.checking import NOT_ACCEPTED
from freeze.testing.error_bounds import trials_for
from freeze.tools import Budget, Task, Tool
from freeze.tools.lookup import find_task
from freeze.trace import Call, Trace

_MOST_UNCOUNTED = 50  # runs of a trusted graph, so that few of them pay for a commit


def learn(
    task: Task | str,
    model: str | Model | None = None,
    store: str | os.PathLike[str] | None = None,
    *,
    drafter: str | Model | None = None,
    agent: Agent | None = None,
    name: str | None = None,
    explore: int = 5,
    agreements: int = 20,
    bound: float | None = None,
    audit_every: int = 50,
    promoted: bool = False,
    background: bool = False,
) -> "Learner":
    """Runs of a task, which the agent does until a graph has earned the right to.

    `task` may name its file, as in "stock.py". `model` drives the agent and answers decisions, and
    `drafter` writes drafts in its place. Give an `agent` for libraries, files or a sandbox. `store`
    is as for `load`. The versions' folders are called after `name`.

    A graph is compiled from `explore` runs, and trusted after so many `agreements`, or as many more
    as hold its rate of error under `bound`. With `promoted`, it also waits for `freeze promote`.
    One run in `audit_every` is then audited; 0 is none.

    The run that makes a compile due pays for it, unless that is done in the `background`.
    """
    found = find_task(task) if isinstance(task, str) else None
    given = found.task if found else task
    if not isinstance(given, Task):
        raise DefinitionError(f"{given!r} is not a task. Give a freeze.Task, or its file's name.")
    if not isinstance(agent, Agent | None):
        raise DefinitionError("agent= takes an agent: freeze.Agent(model=...).")
    if agent is None:
        if model is None:
            raise DefinitionError("Learning begins with an agent, which needs a model. Give one.")
        agent = Agent(model=model, executor=chosen())
    if agent._settings.dry_run or agent._settings.heap:
        raise DefinitionError("An agent that only pretends, or keeps its variables, cannot teach.")
    name = name or (found.name if found else "task")
    if not (isinstance(name, str) and name.isidentifier()):
        raise DefinitionError(f"name is {name!r}. Use letters, digits and underscores.")
    own = agent._settings.model if model is None else resolve_model(model)
    rules, given = _rules(explore, agreements, bound, audit_every, promoted), agent._own(given)
    memory = Memory(Store(store), given, name, rules)
    origin = {"task": found.reference} if found else {}
    if isinstance(model, str) and "?" not in model:  # its settings may hold a key
        origin["model"] = model
    writer = own if drafter is None else resolve_model(drafter)
    return Learner(memory, Workforce(given, agent, own, memory, origin), writer, background)


def _rules(explore: int, agreements: int, bound: float | None, every: int, promoted: bool) -> Rules:
    counts = {"explore": (explore, 1), "agreements": (agreements, 1), "audit_every": (every, 0)}
    for name, (count, least) in counts.items():
        if type(count) is not int or count < least:
            raise DefinitionError(f"{name} is {count!r}. Give a whole number, {least} or more.")
    if bound is not None:
        if not (isinstance(bound, float) and 0 < bound < 1):
            raise DefinitionError(f"bound is {bound!r}. Give a rate of error, such as 0.05 for 5%.")
        agreements = max(agreements, trials_for(bound))
    return Rules(explore=explore, agreements=agreements, audit_every=every, promoted=bool(promoted))


class Learner(Starter, Mappable):
    """What `learn` returns. Its runs are like a graph's, whoever does their work."""

    def __init__(
        self, memory: Memory, workforce: Workforce, drafter: Model, background: bool = False
    ) -> None:
        super().__init__(memory.store, workforce.task)
        self._memory, self._workforce, self._drafter = memory, workforce, drafter
        self._background, self._compiler = background, threading.Thread()
        self._until_counting = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Wait for a compile in the background, and end the warm workers of confined graphs."""
        if self._compiler.is_alive():
            self._compiler.join()
        self._workforce.close()

    @property
    def task(self) -> Task:
        return self._task

    @property
    def name(self) -> str:
        return self._memory.state().name

    @property
    def graphs(self) -> tuple[str, ...]:
        """The names that its runs have in the store, so far."""
        state = self._memory.state()
        return state.name + BY_AGENT, *map(state.name_of, state.versions)

    def check_inputs(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Raises InputError, and starts nothing."""
        self._task.check_inputs(inputs)
        return dict(inputs)

    def start(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run:
        """Store a run, or find the one with this key, and call nothing. `resume` carries it on."""
        state = self._memory.state()
        if (serving := state.serving) and not state.audits_for_real and isinstance(inputs, Mapping):
            with suppress(InputError):  # the agent may take inputs that the graph's types do not
                if not serving.familiar.surprise(sights_of(dict(inputs))):
                    return self._workforce.graph(serving).start(inputs, key)
        try:
            return self._workforce.agent.start(inputs, key)
        except KeyTaken:  # a graph that had this key stored the inputs as its own types
            reference = self._workforce.reference
            earlier = self._store.runs.keyed(str(key), self._task.template, reference)
            if not earlier or not (version := state.with_code(earlier.version)):
                raise
            return self._workforce.graph(version).start(inputs, key)

    def status(self) -> Status:
        """How far the learning has come, and what it has saved."""
        return Status.of(self._memory)

    def folder(self, version: int | None = None) -> Path:
        """A version's folder, by default that of the trusted one or else the newest."""
        return steering.folder(self._memory, version)

    def pin(self, version: int | None) -> None:
        """Have this version serve, and no successor take its place. None lifts that."""
        steering.pin(self._memory, version)

    def roll_back(self) -> None:
        """Withdraw the trusted version for good. The one before it serves, or else the agent."""
        steering.roll_back(self._memory)

    def _repr_html_(self) -> str:
        return self.status()._repr_html_()

    @cached_property
    def _target(self) -> Target:
        task, reference = self._task, self._workforce.reference
        earlier = [trace.inputs for trace in self._memory.traces().values()]
        return Target(
            self.run, Intake.of_task(task, earlier), task.template, reference, self._store
        )

    def _tool_named(self, name: str) -> Tool | None:
        return self._workforce.agent._tool_named(name)

    def _prepare(self, run: Run, *, check_tools: bool = True) -> Callable[..., Run]:
        turn = self._runner_of(run)._prepare(run, check_tools=check_tools)
        return partial(self._take_turn, run, turn)

    def _next_turn(self, run: Run) -> Callable[..., Run]:
        return partial(self._take_turn, run, self._runner_of(run)._next_turn(run))

    def _result_given(self, run: Run, tool: str, answer: Mapping[str, Any]) -> Any:
        return self._runner_of(run)._result_given(run, tool, answer)

    def _runner_of(self, run: Run) -> Runner:
        if run.is_an_agents:
            return self._workforce.agent
        memory = self._memory
        if version := memory.known.with_code(run.version) or memory.state().with_code(run.version):
            return self._workforce.graph(version)
        return self._workforce.stranger(run)

    def _take_turn(self, before: Run, turn: Callable[..., Run], *given: Any) -> Run:
        ahead: list[Call] = []
        if before.is_an_agents and before.status not in FINAL:
            self._store.learning.enter(self._memory.id, before.id)
            ahead = self._read_ahead(before)
        trace = self._taken_trace(run := turn(*given))
        self._note_mishap(run)
        if run.status not in FINAL or before.status in FINAL or self._is_routine(run):
            return self.get(run) if run.trace else run
        meter = Meter(self._task.budget, run.model_calls, run.tokens, run.cost)
        for step in (partial(self._study, run, trace, ahead), partial(self._compile_if_due, run)):
            self._paid_for(step, run, Allowance(meter))
        return self.get(run)

    def _note_mishap(self, run: Run) -> None:
        if run.status == "undone":
            with self._memory.changing() as state:
                state.lessons = [it for it in state.lessons if it.run != run.id]
        elif run.status == "failed" and (reason := run.reason or "").startswith(NOT_ACCEPTED):
            with self._memory.changing() as state:
                self._memory.remark(run.id, "failed check", reason)
                if state.serving and state.serving.code == run.version:
                    state.reject(state.serving, f"Run {run.id} failed the task's check.")

    def _is_routine(self, run: Run) -> bool:
        """Whether a trusted graph's run may be left for a later one to count."""
        self._until_counting -= 1
        is_notable = run.is_an_agents or run.surprise or self._memory.known.watches_every_run
        return self._until_counting > 0 and not is_notable

    def _read_ahead(self, run: Run) -> list[Call]:
        """For a version that reads what the agent does not, before the agent changes that."""
        state, rows = self._memory.state(), self._store.learning
        readers = [it for it in state.versions if it.reads_ahead and it.standing != "retired"]
        if readers and not self._store.calls.entries(run.id):
            calls: list[Call] = []
            nothing, no_model = Conduct(self._workforce.specs, ()), Meter(Budget(model_calls=0))
            dry = DryRuns(self._workforce, run.inputs, nothing, Allowance(no_model))
            for version in readers:
                with suppress(FreezeError):  # which the study will report
                    calls += dry.reads_of(self._workforce.graph(version))
            rows.set_read_ahead(run.id, [[it.tool, it.arguments, it.result] for it in calls])
        return [Call(*it) for it in (readers and rows.read_ahead(run.id)) or ()]

    def _paid_for(
        self, step: Callable[[Allowance], None], run: Run | None, allowance: Allowance
    ) -> None:
        """The run has ended well, so a fault in learning from it is only reported."""
        trouble = None
        try:
            step(allowance)
        except StoreError:
            raise
        except Exception as error:
            trouble = redact(f"{type(error).__name__}: {error}", self._task.secrets)
        if trouble or allowance.used.model_calls:
            with self._memory.changing() as state:
                state.tally.count(allowance.used)
                if trouble:
                    state.set_back(trouble)
                if run:
                    used = allowance.meter
                    self._store.runs.set_usage(run.id, used.model_calls, used.tokens, used.cost)

    def _study(
        self, run: Run, trace: Trace | None, ahead: list[Call], allowance: Allowance
    ) -> None:
        memory = self._memory
        with memory.changing() as state:
            serving, until = state.serving, state.runs_until_audit
            is_served = serving and serving.code == run.version and not run.surprise
            is_audited = bool(
                is_served and run.status == "done" and until is not None and until <= 0
            )
            if serving and is_audited:
                state.plan_audit(serving)  # now, so that no other process audits as well
            self._plan_counting(state)
        is_of_use = trace or is_audited or (is_served and state.watches_every_run)
        if not is_of_use or not (real := self._conduct(run, trace)):
            return
        study = Study(run, real, state, self._workforce, allowance, ahead)
        study.look(audit=is_audited)
        with memory.changing() as state:
            study.apply(state, memory)
            steering.trust_what_has_earned_it(state, memory)
            self._plan_counting(state)

    def _plan_counting(self, state: State) -> None:
        until = state.runs_until_audit
        self._until_counting = min(_MOST_UNCOUNTED if until is None else until, _MOST_UNCOUNTED)

    def _conduct(self, run: Run, trace: Trace | None) -> Conduct | None:
        """None if there is nothing to learn from it."""
        if run.status != "done" or (trace and trace.flaw):
            return None
        if trace:
            return Conduct.of(trace)
        if any(it.edits for it in self._store.calls.questions(run.id)):
            return None
        entries = self._store.calls.entries(run.id)
        calls = [it.call for it in entries if it.kind in ("read", "write")]
        decisions = sum(it.kind == "decision" for it in entries)
        return Conduct(self._workforce.specs, calls, run.output, decisions=decisions)

    def _taken_trace(self, run: Run) -> Trace | None:
        """Only lessons are kept. The run's journal has all that its trace had."""
        if run.trace and (file := Path(run.trace)).parent == self._workforce.traces:
            self._store.runs.set_trace(run.id, None)
            with suppress(TraceError):  # another run did just the same, and took it
                trace = Trace.load(file)
                file.unlink(missing_ok=True)
                return trace
        return None

    def _compile_if_due(self, run: Run, allowance: Allowance) -> None:
        if not self._memory.known.is_compile_due:
            return
        if not self._background:
            self._compile(allowance)
        elif not self._compiler.is_alive():
            own = Allowance(Meter(self._task.budget))
            work = partial(self._paid_for, self._compile, None, own)
            (compiler := threading.Thread(target=work, name="freeze compile", daemon=True)).start()
            self._compiler = compiler

    def _compile(self, allowance: Allowance) -> None:
        """One process at a time; the others go on. If it is killed, a compile is still due."""
        memory = self._memory
        with ExitStack() as stack:
            if not memory.may_compile(stack) or not (state := memory.state()).is_compile_due:
                return
            from freeze.learning.compiling import Compilation

            compilation = Compilation(state, memory, self._workforce, self._drafter, allowance)
            compilation.make(stack.enter_context(memory.scratch()))
            with memory.changing() as state:
                compilation.apply(state)
