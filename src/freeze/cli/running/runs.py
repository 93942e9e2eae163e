"""What the commands that carry runs share: loading the graph, and showing where a run stands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from freeze.cli import console
from freeze.cli.options.replay import Replay, model_from
from freeze.cli.showing.advice import Advice
from freeze.errors import FreezeError, InputError, StoreError
from freeze.journal.reports import summary
from freeze.journal.runner import Runner, cut_off_by
from freeze.journal.store import Store
from freeze.runtime import Graph, Manifest, Run, load
from freeze.runtime.folder.promotion import Promotion
from freeze.tools.lookup import find_task

if TYPE_CHECKING:
    from freeze.learning import Learner
    from freeze.temporal.remote import Remote

Action = Callable[[Runner, Run], Run]


@dataclass
class Setup:
    """A graph's folder, with the options that say how to run it. With a `queue`, workers do."""

    folder: Path = Path()
    task: str | None = None
    model: str | None = None
    replay: Path | None = None
    store: str | None = None
    decision_models: list[str] | None = None
    hand_off: bool | None = None
    hand_off_model: str | None = None
    undo_on_failure: bool | None = None
    dry_run: bool = False
    promoted: bool = False
    queue: str | None = None
    wait: bool = True

    @cached_property
    def decider(self) -> str | Replay | None:
        return model_from(self.model, self.replay)

    @cached_property
    def graph(self) -> "Graph | Learner":
        if self.promoted:  # before freeze.json may name a module to import
            Promotion.verified(self.folder)
        reference = self.task or Manifest.read(self.folder).task_reference
        return load(
            self.folder,
            tools=find_task(reference).task if reference else None,
            model=self.decider,
            store=self.store,
            models=dict(map(_decision_model, self.decision_models or ())),
            hand_off=self._hand_off(),
            undo_on_failure=self.undo_on_failure,
            dry_run=self.dry_run,
            promoted=self.promoted,
        )

    @cached_property
    def remote(self) -> "Remote":
        if self.dry_run:
            raise InputError("A dry run is made here, not by a worker. Leave out --engine.")
        if self.model or self.replay or self.decision_models or self.hand_off_model:
            raise InputError("Workers carry this run on. Give the model to `freeze worker`.")
        from freeze.temporal.remote import Remote

        return Remote(Store(self.store))

    def cue(self, run: Run) -> None:
        if isinstance(self.decider, Replay):
            asked = Store(self.store).calls.questions(run.id) if run.model_calls else []
            is_mid_conversation = any(it.kind == "message" for it in asked)
            self.decider.cue(run.inputs, run.model_calls if is_mid_conversation else 0)

    def finish(self, run: Run, action: Action = lambda runner, run: runner.resume(run)) -> Run:
        """Carry a run as far as it can go, and show where it stands."""
        if self.queue:
            return self.follow(action(self.remote, run))
        self.cue(run)
        try:
            run = action(self._agent_runs(run) if run.is_an_agents else self.graph, run)
        except KeyboardInterrupt:
            if not self.dry_run:
                console.note(self._advice.after_interrupt(run))
            raise
        except SystemExit as ending:  # its code would pass for the run's status
            raise FreezeError(cut_off_by(ending, run)) from None
        self._show(run)
        return run

    def follow(self, run: Run) -> Run:
        """Show where a worker leaves the run."""
        try:
            run = self.remote.wait(run, console.note) if self.wait else run
        except (KeyboardInterrupt, StoreError):
            console.note("\nThe workers go on. `freeze runs` shows where each run stands.")
            raise
        self._show(run)
        return run

    def summary(self, run: Run) -> dict[str, Any]:
        """What --json says of a run."""
        if not self.dry_run:
            return summary(run)
        writes = [{"tool": it.tool, "arguments": it.arguments} for it in self.graph.writes(run)]
        ended = {"status": "dry_run", "reason": "; ".join(self._would(run))}
        return summary(run) | {"writes": writes} | (ended if run.status == "done" else {})

    @property
    def _advice(self) -> Advice:
        return Advice(self.store, self.task, self.model, self.hand_off_model, bool(self.queue))

    def _show(self, run: Run) -> None:
        outcome = (
            repr(run.output) if run.status == "done" else run.reason or "A worker has it next."
        )
        cost = f" after {console.counted(run.model_calls, 'model call')}" if run.model_calls else ""
        name = "dry run" if self.dry_run else run.id
        lines = [f"{name}  {console.named_values(run.inputs)}  {run.status}{cost}: {outcome}"]
        if self.dry_run:
            lines += [f"  {each}" for each in self._would(run)]
        elif run.question and run.question.kind not in ("decision", "message"):
            call = console.call(run.question.tool, run.question.arguments)
            if call not in outcome:  # the reason cuts long values short
                lines.append(f"  {call}")
        console.say("\n".join(lines))
        if not self.dry_run and (steps := self._advice.next_steps(run)):
            console.note("\n".join(f"  {step}" for step in steps))

    def _would(self, run: Run) -> list[str]:
        writes = self.graph.writes(run)
        calls = [f"would call {console.call(it.tool, it.arguments)}" for it in writes]
        return calls or ["would write nothing"]

    def _agent_runs(self, run: Run) -> Runner:
        from freeze.cli.running.agents import taken_up

        return taken_up(run, self.folder, self.task, self.decider, Store(self.store))

    def _hand_off(self) -> Any:
        if self.hand_off_model is None:
            return self.hand_off
        if self.hand_off is False:
            raise InputError("Give --hand-off-model or --no-hand-off, not both.")
        from freeze.executor.choice import chosen
        from freeze.runtime.turns.hand_off import agent_for

        model_from(self.hand_off_model, None)
        grants = Manifest.read(self.folder).grants
        return agent_for(grants, self.hand_off_model, chosen(), Path.cwd())


def _decision_model(pair: str) -> tuple[str, str]:
    decision, equals, model = pair.partition("=")
    if not equals:
        raise InputError(f"--decision-model {pair} names no model. Write DECISION=provider/model.")
    model_from(model, None)
    return decision, model
