"""Each check of the gate."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import get_args

from freeze.errors import InputError
from freeze.journal.store import IN_MEMORY
from freeze.model import Model
from freeze.runtime import GraphError, load
from freeze.runtime.folder.promotion import approvals_of, rule_change
from freeze.testing import Recording, replay
from freeze.testing.agreement import Recorded, decisions_in
from freeze.testing.error_bounds import bound_in_words
from freeze.testing.player import FileNotKept
from freeze.testing.tape import Tape
from freeze.tools import Task
from freeze.tools.approval import same_rule
from freeze.tools.spec import is_built_in
from freeze.trace import Trace
from freeze.trace.likeness import same
from freeze_compiler.evidence.retiring import retired
from freeze_review.promotion.decisions import fit_model, only_judgements
from freeze_review.promotion.settings import TABLE, CheckName, Settings
from freeze_review.promotion.shadow import in_shadow, shadow_in_words, shadow_of
from freeze_review.promotion.standing import Check, enough_runs, protected_writes
from freeze_review.promotion.typecheck import type_errors
from freeze_review.promotion.verdicts import Verdict
from freeze_review.wording import counted, listed
from freeze_review.workflow import Workflow


@dataclass(frozen=True)
class Candidate:
    """A graph before the gate. Whatever compiles or starts a process is handed in."""

    workflow: Workflow
    settings: Settings
    task: Task | None
    traces: list[Trace]
    run_tests: Callable[[Path], Mapping[str, int]]
    leave_one_out: Callable[[list[Trace]], list[Verdict]]
    against_traces: Callable[[Path, list[Trace]], list[Verdict]]
    model: Model | None = None

    def checks(self) -> Iterator[Check]:
        ways: dict[CheckName, Callable[[], Check]] = {
            "fresh": self._fresh,
            "runs": self._runs,
            "writes": partial(protected_writes, self.workflow, self.settings),
            "tests": self._tests,
            "types": self._types,
            "agreement": self._agreement,
            "decisions": lambda: only_judgements(self.workflow, self._decided),
            "model": lambda: fit_model(self.workflow, self._decided, self.model, self.settings),
        }
        for name in get_args(CheckName):
            yield Check.skipped(name) if name in self.settings.skip else ways[name]()

    @cached_property
    def left_out_in_turn(self) -> list[Verdict]:
        """A run on which the code as it stands does not agree has that verdict instead."""
        if "agreement" in self.settings.skip:
            return []
        if not (own := self.workflow.own_traces(self.traces)):
            return []
        now = self.against_traces(self.workflow.folder, own)
        if self.workflow.manifest.author:  # a draft is the same whichever run is left out
            return now
        amiss = {one.trace: one for one in now if one.outcome in ("defers", "differs")}
        return [amiss.get(one.trace, one) for one in self.leave_one_out(own)]

    def _fresh(self) -> Check:
        check, manifest = partial(Check.made, "fresh"), self.workflow.manifest
        if self.task is None:
            return check("The graph names no task to compare it with.", "Give --task.")
        try:
            load(self.workflow.folder, self.task, store=IN_MEMORY)
        except GraphError as error:
            return check("The graph does not fit its task.", str(error))
        if new := sorted(set(self.task.sensitive) - set(manifest.sensitive)):
            return check(f"It was compiled before {new[0]!r} was marked.", "Compile again.")
        live = {tool.name: tool.spec.protections for tool in self.task.tools}
        rules = approvals_of(self.task)
        for tool in (one for one in manifest.tools if not is_built_in(one.name)):
            if lost := [one for one in tool.protections if one not in live.get(tool.name, ())]:
                return check(
                    f"{tool.name} has lost a safeguard that the review shows: {listed(lost)}.",
                    "Put it back, or compile again.",
                )
            if tool.approval and not same_rule(tool.approval, now := rules.get(tool.name)):
                said = f"{tool.name} has another rule of approval than the review shows."
                return check(f"{said} {rule_change(tool.approval, now)}", "Compile again.")
        return check("The task's text and tools are as they were compiled.")

    def _runs(self) -> Check:
        """The gate replays them itself, since an edit may have taken their test away."""
        folder, lost, untried = self.workflow.folder, [], []
        tools = {spec.name: spec for spec in self.workflow.manifest.tools}
        for one in self.workflow.manifest.traces:
            recorded = Recording.read(folder / "recordings" / f"{one.id}.json")
            tape = Tape(recorded.calls, tools)
            writes = [call for call in recorded.calls if not tape.is_read(call.tool)]
            try:
                with suppress(AssertionError, InputError):  # a call or inputs that no longer fit
                    run = replay(folder, recorded)
                    if (
                        run.status == "done"
                        and run.writes == writes
                        and same(run.output, recorded.output)
                    ):
                        continue
                lost.append(f"The code no longer repeats {one.id}.")
            except FileNotKept as lack:
                untried.append(f"{one.id} cannot be replayed. {lack}")
        return enough_runs(self.workflow, self.settings, lost, untried)

    @cached_property
    def _decided(self) -> list[Recorded]:
        """A recording that cannot be replayed is for `runs` to tell of."""
        found = []
        for one in self.workflow.manifest.traces:
            with suppress(AssertionError, FileNotKept, InputError):
                found += decisions_in(self.workflow.folder, one.id)
        return found

    def _tests(self) -> Check:
        counts = self.run_tests(self.workflow.folder)
        found = "{passed} passed, {failed} failed and {skipped} were skipped.".format_map(counts)
        fix = "`freeze test` shows why. Mend the code, or a test that your edit outdates."
        return Check.made("tests", found, None if counts["ok"] else fix)

    def _types(self) -> Check:
        check = partial(Check.made, "types")
        if errors := type_errors(self.workflow.folder, Path(".freeze", "mypy")):
            return check("mypy finds faults.", "Mend them, or their annotations.", (*errors,))
        return check("mypy finds no fault.")

    def _agreement(self) -> Check:
        manifest, settings = self.workflow.manifest, self.settings
        check = partial(Check.made, "agreement")
        shadow = shadow_of(self.workflow.folder)
        missing = self.workflow.missing_traces(self.traces)
        if shadow and (missing or shadow.disagreements > settings.max_differences):
            return in_shadow(shadow, settings)  # a learned version's traces stay in the store
        if missing:
            return check(
                f"It lacks {len(missing)} of the traces that it was compiled from.",
                "Promote where they are, or name them with --traces PATH.",
                (*missing,),
            )
        used, own = {one.id for one in manifest.traces}, self.workflow.own_traces(self.traces)
        alike = [one for one in self.traces if one.task == manifest.task]
        used |= retired({one.id: one for one in alike}, manifest.tools).keys()
        others = {one.id: one for one in alike if one.id not in used}
        tried = {
            "left out in turn": self.left_out_in_turn,
            "not compiled in": self.against_traces(self.workflow.folder, [*others.values()]),
        }
        verdicts = [(kind, one) for kind, some in tried.items() for one in some]
        agrees, defers, differs = (
            sum(one.outcome == outcome for _, one in verdicts)
            for outcome in ("agrees", "defers", "differs")
        )
        tried_on = sum(one.flaw is None for one in (*own, *others.values()))
        unknown, fix = max(tried_on - agrees - defers - differs, 0), None
        if differs > settings.max_differences:
            fix = (
                "Explore more inputs like those that differ, and compile; or remove a trace whose "
                f"run went wrong. max-differences under {TABLE} is {settings.max_differences}."
            )
        elif agrees < settings.min_agreement * max(agrees + defers + differs, 1):
            fix = (
                "Explore more inputs, and compile. min-agreement under "
                f"{TABLE} is {settings.min_agreement}."
            )
        elif settings.min_agreement and unknown > agrees + defers + differs:
            fix = "Most runs cannot tell, since each looked up other things. Explore more inputs."
        runs = counted(len(verdicts), "run") + " that it was not shown" * (not manifest.author)
        return check(
            f"Of {runs}, it agrees on {agrees}, defers on {defers} and differs on {differs}. "
            + self._bound([one for _, one in verdicts])
            + (f" {shadow_in_words(shadow)}" if shadow else ""),
            fix,
            tuple(
                f"{one.trace}, {kind}, {one.outcome}: {one.reason}"
                for kind, one in verdicts
                if one.outcome != "agrees"
            ),
        )

    def _bound(self, verdicts: list[Verdict]) -> str:
        def bound(some: list[Verdict]) -> str:
            outcomes = [one.outcome for one in some if one.outcome != "unknown"]
            return bound_in_words(outcomes.count("differs"), len(outcomes))

        asks = any(node.decisions for node in self.workflow.nodes)
        said = f"On inputs like these, the share of runs that go wrong is {bound(verdicts)}"
        said += ", if the model decides as the agent did" * asks
        manifest = self.workflow.manifest
        if not (author := manifest.author):
            return f"{said}."
        seen = {one.id for one in manifest.traces} | {one.id for one in manifest.left_out}
        seen -= set(manifest.held_back)
        fresh = [one for one in verdicts if one.trace not in seen and one.outcome != "unknown"]
        alone = f"By the {len(fresh)} that were held back or came later, it is {bound(fresh)}"
        caveat = f"That holds only if the {author} who drafted it saw none of them"
        return f"{said}. {caveat}. {alone if fresh else 'None was held back or came later'}."
