"""A loaded graph: starts runs, and carries each as far as it can go."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from freeze.errors import FreezeError, InputError, ToolError
from freeze.guards import GuardTripped
from freeze.journal.history import History, Visit
from freeze.journal.records import Run, Stopped
from freeze.journal.secrets import redact
from freeze.journal.store import Store
from freeze.model import Model
from freeze.runtime.folder import Folder, place_of
from freeze.runtime.inputs import checked
from freeze.runtime.manifest import GraphError, Manifest
from freeze.runtime.nodes import TURN, Caller, Turn, within
from freeze.tools import render
from freeze.values import digest

GUARD_TRIPPED = "A guard tripped"
_FINAL = ("done", "rejected", "cancelled", "undone")
_MOST_STEPS = 10_000
_DATA_ERRORS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    StopIteration,
    TypeError,
    UnboundLocalError,  # a search loop that found nothing
    ValueError,
)


class Graph:
    """What `load` returns."""

    def __init__(
        self,
        folder: Folder,
        store: Store,
        gate_for: Callable[[Visit], Caller],
        model: Model | None,
        secrets: Sequence[str] = (),
    ) -> None:
        from freeze.journal.saver import Saver

        self._folder = folder
        self._store = store
        self._gate_for = gate_for
        self._model = model
        self._secrets = secrets
        self._compiled = folder.graph.compile(checkpointer=Saver(store))

    @property
    def manifest(self) -> Manifest:
        return self._folder.manifest

    def check_inputs(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The inputs as a run would get them. Raises InputError, and starts nothing."""
        return checked(self._folder, inputs, self._secrets)

    def run(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run:
        """Start a run. The same `key` again continues or returns that same run."""
        return self._carry_on(self.start(inputs, key))

    def start(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run:
        """Store a run, or find the one with this key, and call nothing. `resume` carries it on."""
        inputs = self.check_inputs(inputs)
        if key is not None and not (str(key).strip() and str(key).isprintable()):
            raise InputError(f"The key {key!r} is blank or has control characters. Give another.")
        run = self._store.start_run(
            inputs,
            key=None if key is None else str(key),
            template=self.manifest.task,
            task=self.manifest.task_reference,
            version=self._folder.version,
        )
        if digest(run.inputs) != digest(inputs):
            raise InputError(
                f"The key {key!r} belongs to run {run.id}, which had other inputs. "
                "Give those inputs, or use a new key."
            )
        return run

    def resume(self, run: str | Run) -> Run:
        """Carry on a run that stopped or was cut off. A finished run is returned as it is."""
        return self._carry_on(run if isinstance(run, Run) else self._store.run(run))

    def approve(self, run: str | Run) -> Run:
        """Make the call that a waiting run shows as its `question`, and carry on.

        Given a Run rather than an id, it answers only the question that this Run showed.
        """
        return self._answer(run, approved=True)

    def reject(self, run: str | Run) -> Run:
        """End a waiting run without making the call."""
        return self._answer(run, approved=False)

    def _answer(self, which: str | Run, *, approved: bool) -> Run:
        seen = which if isinstance(which, Run) else self._store.run(which)
        if seen.question is None or seen.question.kind != "approval":
            if seen.status == "rejected" and not approved:
                return seen
            if seen.status != "rejected" and approved and self._store.was_approved(seen.id):
                return self._carry_on(seen)
            raise FreezeError(f"Run {seen.id} waits for no approval: its status is {seen.status}.")
        with self._store.own(seen):
            # The answer goes to the call that was seen, even if another process has moved on.
            run = self._store.run(seen.id)
            if (
                run.status != "waiting"
                or not run.question
                or run.question.call != seen.question.call
            ):
                return run
            if approved:
                self._check_version(run)
            self._store.put_answer(seen.question.call, "approval", approved)
            if approved:
                return self._take_turn(run)
            reason = f"The call to {seen.question.tool} was rejected."
            self._store.set_status(run.id, "rejected", reason=reason)
            return self._store.run(run.id)

    def _carry_on(self, run: Run) -> Run:
        with self._store.own(run):
            run = self._store.run(run.id)
            if run.status in _FINAL:
                return run
            self._check_version(run)
            return self._take_turn(run)

    def _check_version(self, run: Run) -> None:
        if run.version != self._folder.version:
            raise GraphError(
                f"Run {run.id} began on version {run.version} of its graph, which has changed. "
                f"To finish the run, restore {self._folder.path} as it was, from version control."
            )

    def _take_turn(self, run: Run) -> Run:
        """Run the graph until it ends or stops. The caller owns the run."""
        history = History(self._store, run.id)
        task = render(self.manifest.task, run.inputs)
        fields = self._folder.inputs.in_state
        given = {fields.get(name, name): value for name, value in run.inputs.items()}
        start = None if self._store.has_checkpoint(run.id) else given
        # When a branch raises, LangGraph keeps its node's update, and on resuming would skip the
        # branch and report success. So an unfinished step runs again whole, from the journal.
        self._store.delete_task_writes(run.id)
        self._store.set_status(run.id, "running")
        try:
            with within(TURN, Turn(self._folder, task, history, self._gate_for, self._model)):
                state = self._invoke(run.id, start)
        except (Exception, GuardTripped, Stopped) as error:
            stop = history.stopped or _as_stop(error, self._folder.path)
            self._store.set_status(run.id, stop.status, reason=redact(stop.reason, self._secrets))
        else:
            self._store.set_status(run.id, "done", output=(state or {}).get("output"))
        finally:
            self._store.commit()
        return self._store.run(run.id)

    def _invoke(self, run_id: str, start: dict[str, Any] | None) -> Any:
        from langchain_core.runnables.config import RunnableConfig, var_child_runnable_config

        config = RunnableConfig(configurable={"thread_id": run_id}, recursion_limit=_MOST_STEPS)
        # Called from a node of another graph, LangGraph would use that graph's checkpoints.
        with within(var_child_runnable_config, None):
            return self._compiled.invoke(start, config, durability="sync")


def _as_stop(error: BaseException, folder: Path) -> Stopped:
    """Tell a graph that met something new from one that is broken."""
    if isinstance(error.__cause__, StopIteration):  # Python wraps one that leaves a generator
        error = error.__cause__
    place = place_of(error, folder)
    if isinstance(error, GuardTripped):
        return Stopped("needs_model", f"{GUARD_TRIPPED} at {place}: {error}.")
    if isinstance(error, ToolError):
        culprit = getattr(error, "__notes__", ["A tool failed"])[0]
        return Stopped("needs_model", f"{culprit} at {place}: {error}")
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if place and isinstance(error, _DATA_ERRORS):
        return Stopped(
            "needs_model", f"The graph met data that it cannot handle at {place}: {cause}"
        )
    return Stopped("failed", f"The graph broke at {place}: {cause}" if place else cause)
