"""Makes the next version of the lessons. No other part of learning loads the compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freeze.errors import CompileError, ModelUnavailable
from freeze.journal.secrets import redact
from freeze.learning.conduct import Conduct, repeated
from freeze.learning.dry_runs import Allowance, DryRuns
from freeze.learning.familiar import Familiar, Sights, sights_of
from freeze.learning.memory import Memory
from freeze.learning.renaming import respelled
from freeze.learning.state import Lesson, Script, State, Version
from freeze.learning.workforce import Workforce
from freeze.model import Message, Model, Reply, model_name
from freeze.runtime.folder import Folder
from freeze.trace import Trace
from freeze_compiler import pipeline
from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.retiring import retired
from freeze_compiler.propose.model.stored import FILE, ModelDrafts
from freeze_compiler.report import DraftSummary, Report

_AFTER_A_FAILURE = 3  # more lessons
_IN_A_ROW = 4  # hand-offs, by which the world seems to have changed


@dataclass(frozen=True)
class _Candidate:
    version: Version
    folder: Path
    lessons: Sequence[Lesson]
    unlearned: int  # the fresh lessons that it does not repeat


class Compilation:
    """`make` takes long, and changes nothing. `apply` then stores what came of it."""

    def __init__(
        self,
        state: State,
        memory: Memory,
        workforce: Workforce,
        drafter: Model,
        allowance: Allowance,
    ) -> None:
        self._state, self._memory, self._workforce = state, memory, workforce
        self._drafter, self._allowance = drafter, allowance
        self._drafts, self._lessons = state.drafts, state.lessons
        self._traces: dict[str, Trace] = {}
        self._best: _Candidate | None = None
        self._trouble: str | None = None
        self._slips: dict[str, str] = {}

    def make(self, scratch: Path) -> None:
        try:
            self._traces = self._memory.traces()
            self._lessons = self._current()
            self._choose(scratch)
        except Exception as error:  # else every run would try again
            self._best, self._trouble = None, f"The compile broke: {type(error).__name__}: {error}"

    def _choose(self, scratch: Path) -> None:
        """From all the lessons or, if the old ones no longer fit the new, from the fresh alone."""
        state, lessons = self._state, self._lessons
        if len(lessons) < state.rules.explore:
            return
        self._best = best = self._compiled(lessons, scratch / "all")
        fresh, serving = [it for it in lessons if it.fresh], state.serving
        may_have_changed = not serving or all(serving.latest[-_IN_A_ROW:])
        usual = state.versions[-1].decisions if state.versions else 0
        is_good = best and not best.unlearned and best.version.decisions <= usual
        if may_have_changed and not is_good and state.rules.explore <= len(fresh) < len(lessons):
            both = filter(None, [best, self._compiled(fresh, scratch / "fresh")])
            self._best = min(
                both, key=lambda it: (it.unlearned, it.version.decisions), default=None
            )

    def apply(self, state: State) -> None:
        kept = {it.run for it in (self._best.lessons if self._best else self._lessons)}
        known = {it.run for it in self._state.lessons}
        meanwhile = [it for it in state.lessons if it.run not in known]
        kept -= self._slips.keys()
        state.lessons = [it for it in state.lessons if it.run in kept] + meanwhile
        for run, how in self._slips.items():
            self._memory.remark_slip(run, how)
        state.drafts = self._drafts
        if self._best:
            number = max((it.number for it in state.versions), default=0) + 1
            version = self._best.version.model_copy(update={"number": number})
            self._memory.add_version(state, version, self._best.folder)
            return
        state.wanted = max(1, state.rules.explore - len(state.lessons))
        if self._trouble:
            state.wanted = _AFTER_A_FAILURE
            state.set_back(redact(self._trouble, self._workforce.task.secrets))

    def _current(self) -> list[Lesson]:
        """Without those from before a tool's result, or the set of inputs, changed shape."""
        lessons = [it for it in self._state.lessons if it.run in self._traces]
        traces = {it.run: self._traces[it.run] for it in lessons}
        names = [sorted(it.inputs) for it in reversed(traces.values())]
        usual = max(names, key=names.count, default=[])
        old = retired(traces, self._workforce.specs.values())
        return [
            it for it in lessons if it.run not in old and sorted(traces[it.run].inputs) == usual
        ]

    def _compiled(self, lessons: Sequence[Lesson], scratch: Path) -> _Candidate | None:
        state, task = self._state, self._workforce.task
        traces = {it.run: self._traces[it.run] for it in lessons}
        where: dict[str, Any] = {"tools": task.tools, "executor": self._workforce.settings.executor}
        try:
            drafted = self._drafted(list(traces.values()), where)
            out = scratch / state.name
            report = pipeline.compile(
                traces.values(),
                out=out,
                task=self._workforce.reference,
                drafted=drafted,
                inherited=self._inherited(list(traces.values())),
                **where,
            )
        except CompileError as error:
            cause = str(error).partition("\n")[0]  # the rest quotes runs, which may be pruned
            self._trouble = f"The lessons do not compile. {cause}"
            return None
        if not state.serving and self._find_slips(report, traces):
            return None
        familiar = Familiar(private=bool(task.sensitive))
        for trace in (it for it in traces.values() if it.id in report.reproduced):
            familiar.add(_sights(trace), Conduct.of(trace).way)
        chosen = next(it for it in report.drafts if it.chosen)
        for lesson in (it for it in lessons if it.refutes):
            verdict = chosen.verdicts.get((trace := traces[lesson.run]).id, "")
            if verdict.startswith("differs") and not familiar.bar(_sights(trace)):
                self._trouble = f"The new graph still gets run {lesson.run} wrong."
                return None
        if report.decisions and state.serving:  # a lucky answer may hide a branch that it lacks
            familiar.doubt_what_misled(state.serving.familiar)
        code = Folder.read(out).version
        unlearned = [
            it for it in lessons if it.fresh and traces[it.run].id not in report.reproduced
        ]
        is_live = any(it.code == code and it.standing != "retired" for it in state.versions)
        is_no_gain = state.stage != "exploring" and len(unlearned) == sum(
            it.fresh for it in lessons
        )
        if is_live or is_no_gain or code in state.shunned:
            self._trouble = "The lessons compile to a graph that does no more than an earlier one."
            return None
        version = Version(
            number=0,
            code=code,
            script=None if task.sensitive else _script(chosen, report),
            lessons=[it.run for it in lessons],
            decisions=len(report.decisions),
            cases=[it.case for it in lessons],
            familiar=familiar,
        )
        return _Candidate(version, out, lessons, len(unlearned))

    def _inherited(self, traces: Sequence[Trace]) -> list[Draft]:
        last = self._state.last_trusted
        if not last or not last.script or last.disagreements or last.code in self._state.shunned:
            return []
        now = sights_of(None, [call for it in traces for call in Conduct.of(it).reads])
        return [
            Draft(source, last.script.author, f"version {last.number}'s draft, respelling {number}")
            for number, source in enumerate(respelled(last.script.source, last.familiar, now), 1)
        ]

    def _find_slips(self, report: Report, traces: dict[str, Trace]) -> bool:
        """The compiler would explain a slip that was made twice, or leave it to a model. So where
        plain code fits all but a few of the lessons, the agent is asked about those once more.
        """
        plain = [it.verdicts for it in report.drafts if "decide(" not in it.source]
        unfit = (
            [run for run, it in traces.items() if not verdicts.get(it.id, "").startswith("repeats")]
            for verdicts in plain
        )
        odd = min(filter(None, unfit), key=len, default=[])
        is_plain = any(it.chosen and it.author in ("model", "lift") for it in report.drafts)
        if 3 * len(odd) > len(traces) or (
            is_plain and not report.decisions and not report.left_out
        ):
            return False
        for run in odd:
            real = Conduct.of(traces[run])
            dry = DryRuns(self._workforce, traces[run].inputs, real, self._allowance)
            again = dry.by_agent(None)
            how = again and not again.stale and again.difference(real, in_any_words=True)
            if again and how and (third := dry.by_agent(None)) and repeated([again, third]):
                self._slips[run] = how
        return bool(self._slips)

    def _drafted(self, traces: list[Trace], where: dict[str, Any]) -> ModelDrafts:
        with self._memory.scratch() as folder:
            if self._drafts:
                (folder / FILE).write_text(self._drafts, "utf-8")
            earlier = ModelDrafts.load(folder)
        if self._allowance.is_spent:
            return earlier
        writer, budget = _Fallible(self._drafter), self._allowance.left
        drafted = pipeline.draft(traces, writer, earlier=earlier, budget=budget, **where)
        self._allowance.spend(drafted.model_calls + writer.failures, drafted.tokens, drafted.cost)
        self._drafts = self._memory.as_text(drafted.save)
        return drafted


class _Fallible:
    """Whatever a drafter raises, the other authors serve."""

    def __init__(self, model: Model) -> None:
        self.name, self._model = model_name(model), model
        self.failures = 0  # calls that reached it, and broke

    def complete(self, messages: Sequence[Message], **options: Any) -> Reply:
        try:
            reply = self._model.complete(messages, **options)
            return reply if isinstance(reply, Reply) else Reply(reply.text)
        except Exception as error:
            self.failures += not isinstance(error, ModelUnavailable)
            raise ModelUnavailable(f"The drafter raised {type(error).__name__}.") from error


def _script(chosen: DraftSummary, report: Report) -> Script | None:
    """None if it leaves to a model what nobody marked as a judgement: new runs may do better."""
    if any(it.code != "marked" for it in report.decisions.values()):
        return None
    return Script.model_validate({"source": chosen.unfenced, "author": chosen.author})


def _sights(trace: Trace) -> Sights:
    return sights_of(trace.inputs, Conduct.of(trace).reads)
