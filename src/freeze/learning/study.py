"""What one finished run teaches. All dry runs are made first, and then the state is changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from freeze.journal.records import Run
from freeze.learning.conduct import Conduct, repeated
from freeze.learning.dry_runs import Allowance, DryRuns
from freeze.learning.familiar import sights_of
from freeze.learning.memory import Memory
from freeze.learning.state import Lesson, State, Version
from freeze.learning.tally import Stretch
from freeze.learning.workforce import Workforce
from freeze.trace import Call, Trace
from freeze.values import digest

_MOST_UNTRIED = 5
_ASKINGS = 2  # of the agent, after a disagreement

Outcome = Literal["agrees", "stops", "unknown", "differs", "slip", "untried", "dearer"]


@dataclass(frozen=True)
class Finding:
    """How a version did on the run. `how` says where it parted from it."""

    outcome: Outcome
    plan: Conduct | None = None
    how: str = ""


class Study:
    """`real` is what the run did. It has a trace if the agent did any of it."""

    def __init__(
        self,
        run: Run,
        real: Conduct,
        state: State,
        workforce: Workforce,
        allowance: Allowance,
        ahead: Sequence[Call],
    ) -> None:
        self._run, self._real, self._state, self._workforce = run, real, state, workforce
        self._dry = DryRuns(workforce, run.inputs, real, allowance, ahead)
        self._sights = sights_of(run.inputs, real.reads)
        # With no inputs, only what a run reads sets it apart.
        self._case = digest(run.inputs or [[it.tool, it.result] for it in real.reads])[:12]
        self._askings: list[Conduct | None] = []
        self._findings: dict[int, Finding] = {}
        self._lesson: Trace | None = None
        self._slip: str | None = None
        self._audit: Finding | None = None
        self._is_handed_off = self._is_unconfirmed = self._is_sample = False

    def look(self, *, audit: bool) -> None:
        if self._real.trace:
            self._look_at_the_agents()
        else:
            self._look_at_a_graphs(audit=audit)

    def apply(self, state: State, memory: Memory) -> None:
        run, serving = self._run, state.serving
        if run.is_an_agents:
            state.tally.agent.add(Stretch(runs=1, model_calls=run.model_calls, cost=run.cost))
        if self._slip:
            memory.remark_slip(run.id, self._slip)
        if self._audit and serving and serving.code == run.version:
            self._apply_audit(self._audit, serving, state, memory)
        for number, finding in self._findings.items():
            if (version := state.numbered(number)) and version.standing != "retired":
                self._apply_finding(finding, version, state, memory)
        if self._real.trace:
            state.rest = max(0, state.rest - 1)
        if self._is_unconfirmed:
            state.set_back("Asked again, the agent did not do the same twice.")
        if self._lesson:
            findings = [self._audit, *self._findings.values()]
            refutes = any(it and it.outcome == "differs" for it in findings)
            is_sample = self._is_sample and not refutes
            lesson = Lesson(
                run=run.id, case=self._case, fresh=not is_sample, refutes=refutes, sample=is_sample
            )
            memory.add_lesson(state, lesson, self._lesson)

    def _look_at_the_agents(self) -> None:
        state, serving = self._state, self._state.serving
        if serving:
            is_stopped = not self._run.is_an_agents or serving.familiar.surprise(self._sights)
            self._is_handed_off = bool(is_stopped)
        for version in [*filter(None, [serving]), *state.in_shadow]:
            self._findings[version.number] = self._settled(self._shadowed(version))
        newest = self._findings[max(self._findings)] if self._findings else Finding("stops")
        is_known = newest.outcome in ("agrees", "untried", "slip")
        if serving and not state.in_shadow and newest.outcome == "agrees" and self._is_handed_off:
            is_known = bool(serving.familiar.surprise(self._sights))  # else it stops only for real
        refutes = any(it.outcome == "differs" for it in self._findings.values())
        if not self._slip and (refutes or (not is_known and state.takes_lesson(self._case))):
            self._lesson = self._confirmed()

    def _look_at_a_graphs(self, *, audit: bool) -> None:
        for version in self._state.in_shadow:
            if version.agreements < self._state.rules.agreements:
                finding = self._shadowed(version)
                # One that is untried got as far as a decision.
                asked = finding.plan.decisions if finding.plan else finding.outcome == "untried"
                if asked > self._real.decisions:
                    finding = Finding("dearer")
                self._findings[version.number] = finding
        outcomes = [it.outcome for it in self._findings.values()]
        is_lost = outcomes[-1:] == ["stops"] and self._state.takes_lesson(self._case)
        self._is_sample = not (is_lost or "differs" in outcomes)
        if audit or not self._is_sample:  # the agent's go is then the successor's lesson
            self._audit = self._audited()
            if not self._audit or self._audit.outcome != "agrees":  # the run itself is in doubt
                self._findings = {}

    def _shadowed(self, version: Version) -> Finding:
        plan = self._dry.by_graph(self._workforce.graph(version))
        if plan is None:
            return Finding("untried")
        if version.familiar.is_barred(self._sights):
            return Finding("stops")
        how = plan.difference(self._real)
        if plan.stale and (how or plan.stopped):
            return Finding("unknown")
        if how:
            return Finding("differs", plan, how)
        return Finding("stops" if plan.stopped else "agrees", plan)

    def _settled(self, finding: Finding) -> Finding:
        """A disagreement stands unless the agent, asked again, sides with the graph."""
        if finding.outcome != "differs" or not (plan := finding.plan):
            return finding
        for again in self._asked_again():
            if not plan.difference(again):
                self._slip = again.difference(self._real)
                return Finding("slip")
            if self._is_in_free_words(again) and not plan.difference(self._real, in_any_words=True):
                return Finding("stops" if plan.stopped else "agrees", plan)
        return finding

    def _audited(self) -> Finding | None:
        """None if the agent could not be asked."""
        asked: list[Conduct] = []
        for again in self._asked_again(1 + _ASKINGS):
            if not again.difference(self._real, in_any_words=True):
                self._lesson = None if again.stale else again.trace
                return Finding("agrees")
            asked.append(again)
        if not asked or any(it.stale for it in asked):
            return Finding("unknown") if asked else None
        twice = repeated(asked)
        self._lesson = twice.trace if twice else None
        return Finding("differs", how=(twice or asked[0]).difference(self._real) or "")

    def _confirmed(self) -> Trace | None:
        """The run's trace, if the agent does the same again. After a hand-off, that second go's."""
        real, askings = self._real, self._asked_again()
        again = next(askings, None)
        if not again or again.stale:
            return real.trace
        if not again.difference(real, in_any_words=True):
            return real.trace if self._run.is_an_agents else again.trace
        third = next(askings, None)
        if not third or third.difference(real, in_any_words=True):
            self._slip = again.difference(real)
        self._is_unconfirmed = not self._slip or not third or not repeated([again, third])
        return None

    def _is_in_free_words(self, again: Conduct) -> bool:
        """Whether the agent itself words the same run otherwise each time."""
        real = self._real
        return bool(again.difference(real)) and not again.difference(real, in_any_words=True)

    def _asked_again(self, times: int = _ASKINGS) -> Iterator[Conduct]:
        """The agent's dry runs, each made only when it is first needed."""
        for turn in range(times):
            if turn == len(self._askings):
                newest = self._state.versions[-1:]
                folder = self._workforce.graph(newest[0]).folder if newest else None
                self._askings.append(self._dry.by_agent(folder))
            if not (again := self._askings[turn]):
                return
            yield again

    def _apply_audit(self, audit: Finding, version: Version, state: State, memory: Memory) -> None:
        state.audits_for_real = audit.outcome == "unknown"
        version.audits += audit.outcome != "unknown"
        if audit.outcome == "agrees":
            version.agree(self._case)
        elif audit.outcome == "differs":
            memory.remark(self._run.id, "failed audit", f"Asked afterwards, the agent {audit.how}.")
            state.reject(version, f"It failed the audit of run {self._run.id}.")

    def _apply_finding(
        self, finding: Finding, version: Version, state: State, memory: Memory
    ) -> None:
        run, outcome, by_agent = self._run, finding.outcome, self._real.trace is not None
        is_stopped = self._is_handed_off and version.standing == "trusted"
        if version.standing == "trusted":
            if is_stopped or outcome == "stops":
                state.note_served(version, handed_off=True)
            elif outcome != "unknown" or version.reads_ahead:
                version.audits += state.audits_for_real
                state.audits_for_real = False
        if outcome == "agrees" and finding.plan:
            if version.agree(self._case):
                version.familiar.add(sights_of(run.inputs, finding.plan.reads), finding.plan.way)
                version.gains += by_agent
        elif outcome == "differs" and is_stopped:
            version.familiar.bar(self._sights)
        elif outcome == "differs":
            memory.remark(run.id, "disagreement", f"Version {version.number} {finding.how}.")
            state.reject(version, f"It disagreed on run {run.id}.")
        elif outcome == "dearer":
            state.retire(version, f"It needs more model calls than the trusted one for {run.id}.")
            state.set_back()
        elif outcome in ("stops", "unknown"):
            version.stops += 1
            version.losses += not by_agent
            version.reads_ahead |= outcome == "unknown"
            if version.losses > version.gains + state.rules.agreements:
                state.retire(version, "It stops on runs that the trusted version does.")
        version.slips += outcome == "slip"
        version.untried += outcome == "untried"
        if version.standing == "shadow" and version.untried > max(
            _MOST_UNTRIED, version.agreements
        ):
            state.retire(version, "The model, or the budget, often fails its decisions.")
            state.set_back()
