"""Each check of the gate, and the warnings that stop nothing."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from freeze.journal.store import IN_MEMORY
from freeze.runtime import GraphError, load
from freeze.tools import Task
from freeze.trace import Trace
from freeze_compiler.privacy.suspects import suspects
from freeze_compiler.promotion.settings import TABLE, Settings
from freeze_compiler.promotion.typecheck import type_errors
from freeze_compiler.review.wording import counted
from freeze_compiler.review.workflow import Workflow
from freeze_compiler.trial import against_traces, leave_one_out


@dataclass(frozen=True)
class Outcome:
    """What a check found. It has failed if it has a `fix`."""

    found: str
    fix: str | None = None
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """A graph before the gate. Each method that is named after a check makes it."""

    workflow: Workflow
    settings: Settings
    task: Task | None
    traces: list[Trace]
    run_tests: Callable[[Path], Mapping[str, int]]

    @cached_property
    def protections(self) -> dict[str, list[str]]:
        """As the tools now have them, rather than as they were explored."""
        live = {tool.name: tool.spec.protections for tool in self.task.tools} if self.task else {}
        tools = self.workflow.tools.values()
        return {tool.name: list(live.get(tool.name, tool.protections)) for tool in tools}

    def fresh(self) -> Outcome:
        if self.task is None:
            return Outcome("The graph names no task to compare it with.", "Give --task.")
        try:
            load(self.workflow.folder, self.task, store=IN_MEMORY)
        except GraphError as error:
            return Outcome("The graph does not fit its task.", str(error))
        if new := sorted(set(self.task.sensitive) - set(self.workflow.manifest.sensitive)):
            return Outcome(f"It was compiled before {new[0]!r} was marked.", "Compile again.")
        return Outcome("The task's text and tools are as they were compiled.")

    def runs(self) -> Outcome:
        number, least = len(self.workflow.manifest.traces), self.settings.min_runs
        found = f"It reproduces {counted(number, 'recorded run')}, of at least {least} needed."
        return Outcome(found, None if number >= least else "Explore more inputs, and compile.")

    def writes(self) -> Outcome:
        bare = [
            name
            for name, tool in self.workflow.tools.items()
            if replace(tool, protections=tuple(self.protections[name])).is_unprotected
        ]
        if refused := [name for name in bare if name not in self.settings.allow_unprotected]:
            return Outcome(
                f"These writes have neither approval nor a key: {', '.join(refused)}.",
                "Give each tool approve= or an idempotency_key parameter, or list it in "
                f"allow-unprotected under {TABLE}.",
            )
        exceptions = f", but for {', '.join(bare)}, as allowed" if bare else ""
        return Outcome(f"No write lacks both approval and a key{exceptions}.")

    def tests(self) -> Outcome:
        counts = self.run_tests(self.workflow.folder)
        found = "{passed} passed, {failed} failed and {skipped} were skipped.".format_map(counts)
        fix = "`freeze test` shows why. Mend the code, or a test that your edit outdates."
        return Outcome(found, None if counts["ok"] else fix)

    def types(self) -> Outcome:
        if not find_spec("mypy"):
            return Outcome("mypy is not installed.", "Run: pip install mypy")
        if errors := type_errors(self.workflow.folder, Path(".freeze", "mypy")):
            return Outcome("mypy finds faults.", "Mend them, or their annotations.", (*errors,))
        return Outcome("mypy finds no fault.")

    def agreement(self) -> Outcome:
        manifest, settings = self.workflow.manifest, self.settings
        own = {trace.id: trace for trace in self.traces if trace.task == manifest.task}
        used = {one.id for one in manifest.traces}
        if missing := sorted(used - own.keys()):
            return Outcome(
                f"Of the traces that it was compiled from, {len(missing)} are not here.",
                "Promote where they are, or name them with --traces PATH.",
                (*missing,),
            )
        others = [trace for name, trace in own.items() if name not in used]
        tried = {
            "left out in turn": leave_one_out(own[name] for name in used),
            "not compiled in": against_traces(self.workflow.folder, others),
        }
        verdicts = [(kind, one) for kind, some in tried.items() for one in some]
        agrees, defers, differs = (
            sum(one.outcome == outcome for _, one in verdicts)
            for outcome in ("agrees", "defers", "differs")
        )
        fix = None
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
        return Outcome(
            f"Of {counted(len(verdicts), 'run')} that it was not shown, it agrees on {agrees}, "
            f"defers on {defers} and differs on {differs}.",
            fix,
            tuple(
                f"{one.trace}, {kind}, {one.outcome}: {one.reason}"
                for kind, one in verdicts
                if one.outcome != "agrees"
            ),
        )

    def warnings(self) -> Iterator[str]:
        for mark, kind in suspects(self.workflow.folder, self.workflow.manifest.sensitive).items():
            yield (
                f"In the recordings, {mark} seems to hold {kind}. If so, add {mark!r} to the "
                "task's sensitive=[...] and compile again, before you commit the folder."
            )
        for line in self.workflow.outside:
            yield f"{line.place} can reach past the graph's tools: {line.code}"
