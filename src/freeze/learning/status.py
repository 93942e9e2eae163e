"""Where the learning of a task stands, as data, as words and as a notebook's card."""

from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from freeze.journal.store.learning import Remark
from freeze.learning import steering
from freeze.learning.memory import Memory
from freeze.learning.plot import falling_cost
from freeze.learning.state import Stage, State, Version
from freeze.learning.tally import Stretch
from freeze.testing.error_bounds import bound_in_words, error_bound
from freeze.text import notebook
from freeze.text.wording import counted

_LATELY = 50  # runs


@dataclass(frozen=True)
class VersionStatus:
    """`bound` is on the share of runs in which it would part from the agent, at 95% confidence."""

    number: int
    standing: str
    pinned: bool
    why: str
    agreements: int
    disagreements: int
    bound: float
    slips: int
    stops: int
    served: int
    hand_offs: int
    audits: int
    decisions: int
    made_at: datetime
    trusted_after: int | None
    folder: Path

    def __str__(self) -> str:
        counts = {"agreement": self.agreements, "disagreement": self.disagreements}
        counts |= {"run": self.served, "hand-off": self.hand_offs, "audit": self.audits}
        said = ", ".join(counted(n, noun) for noun, n in counts.items() if n) or "no evidence yet"
        return f"{self.standing}{', pinned' * self.pinned}: {said}. {self.why}".strip()


@dataclass(frozen=True)
class Status:
    """`agreements` and `bound` are the trusted version's, or else those of the nearest to trust.

    `by_graph` counts the runs that took no agent. What is saved is measured against the average of
    the runs that the agent did alone, and takes in all that learning has cost. `stretches` has
    the runs in order, at first one by one and later in groups.
    """

    name: str
    stage: Stage
    next_step: str
    agreements: int
    agreements_needed: int
    bound: float
    runs: int
    unfinished_runs: int
    by_graph: int
    share_by_graph: float
    share_by_graph_lately: float
    model_calls: int
    cost: float
    agent_calls_a_run: float
    calls_saved: int
    cost_saved: float
    trouble: str | None
    to_look_at: list[Remark]
    versions: list[VersionStatus]
    stretches: list[Stretch]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        with memory.changing() as state:
            steering.trust_what_has_earned_it(state, memory)  # it may have been promoted since
        tally, foremost = state.tally, _foremost(state)
        calls, cost = (
            it / max(1, tally.agent.runs) for it in (tally.agent.model_calls, tally.agent.cost)
        )
        lately = Stretch()
        for stretch in reversed(tally.stretches):
            if lately.runs < _LATELY:
                lately.add(stretch)
        return cls(
            name=state.name,
            stage=state.stage,
            next_step=_next_step(state, memory),
            agreements=foremost.agreements if foremost else 0,
            agreements_needed=state.rules.agreements,
            bound=_bound(foremost) if foremost else 1.0,
            runs=tally.runs,
            unfinished_runs=memory.store.learning.stopped(memory.id),
            by_graph=tally.by_graph,
            share_by_graph=tally.by_graph / max(1, tally.runs),
            share_by_graph_lately=lately.by_graph / max(1, lately.runs),
            model_calls=tally.model_calls,
            cost=tally.cost,
            agent_calls_a_run=calls,
            calls_saved=round(calls * tally.runs) - tally.model_calls,
            cost_saved=cost * tally.runs - tally.cost,
            trouble=state.trouble,
            to_look_at=memory.store.learning.remarks(memory.id),
            versions=[_version(it, state, memory) for it in state.versions],
            stretches=tally.stretches,
        )

    @property
    def facts(self) -> dict[str, str]:
        """What a person is told first."""
        facts = {"stage": f"{self.stage}. {self.next_step}"}
        if self.unfinished_runs:
            facts["unfinished"] = (
                f"{counted(self.unfinished_runs, 'run')}, which will count only once ended. "
                "`freeze runs` says what each waits for."
            )
        if self.agreements:
            evidence = f"{counted(self.agreements, 'agreement')} on distinct inputs"
            facts["evidence"] = (
                f"{evidence}; its rate of error is {bound_in_words(0, self.agreements)}."
            )
        if self.runs:
            lately = f", and lately {self.share_by_graph_lately:.0%}" * (self.runs > _LATELY)
            facts["runs"] = (
                f"{self.runs:,}, of which {self.share_by_graph:.0%} took no agent{lately}."
            )
            facts["model calls"] = _against_the_agent(
                self.model_calls, self.calls_saved, "{:,}", "fewer"
            )
        if self.cost:
            facts["cost"] = _against_the_agent(self.cost, self.cost_saved, "${:,.2f}", "less")
        return facts | ({"trouble": self.trouble} if self.trouble else {})

    def as_data(self) -> dict[str, Any]:
        """For JSON."""
        return asdict(self) | {
            "to_look_at": [it._asdict() | {"at": it.at.isoformat()} for it in self.to_look_at],
            "versions": [
                asdict(it) | {"made_at": it.made_at.isoformat(), "folder": str(it.folder)}
                for it in self.versions
            ],
            "stretches": [it.model_dump() for it in self.stretches],
        }

    def plot(self) -> str:
        """The model calls of a run over time, as SVG."""
        trusted = {it.trusted_after: it.number for it in self.versions if it.trusted_after}
        return falling_cost(self.stretches, self.agent_calls_a_run, trusted)

    def __str__(self) -> str:
        versions = {f"version {it.number}": str(it) for it in self.versions}
        return "\n".join(f"{name}: {fact}" for name, fact in (self.facts | versions).items())

    def _repr_html_(self) -> str:
        parts = [notebook.picture(self.plot().encode(), "The model calls of a run")] * bool(
            self.runs
        )
        if remarks := {f"{it.kind}, run {it.run}": it.text for it in self.to_look_at}:
            parts.append(notebook.section(f"To look at: {len(remarks)}", remarks))
        if versions := {str(it.number): f"{it}\n{it.folder}" for it in self.versions}:
            parts.append(notebook.section("Versions", versions))
        return notebook.card(f"Learning {self.name}", self.facts, parts)


def _foremost(state: State) -> Version | None:
    return state.serving or max(state.in_shadow, key=lambda it: it.agreements, default=None)


def _bound(version: Version) -> float:
    return error_bound(version.disagreements, version.agreements + version.disagreements)


def _next_step(state: State, memory: Memory) -> str:
    serving = state.serving
    who = f"Version {serving.number} does the runs." if serving else "The agent does the runs."
    if version := max(state.in_shadow, key=lambda it: it.agreements, default=None):
        return f"{who} Version {version.number} is in shadow. {_awaited(version, state, memory)}"
    if serving:
        return who
    runs = counted(max(1, state.wanted) + state.rest, "more run")
    return f"{who} A graph is compiled after {runs}, each with a new input."


def _awaited(version: Version, state: State, memory: Memory) -> str:
    """What stands between a version in shadow and trust."""
    if lacking := state.agreements_lacking(version):
        runs = counted(lacking, "more run")
        said = [f"To be trusted, it must agree with the agent on {runs}, each with a new input."]
        if version.stops:
            said.append(f"It could not finish {counted(version.stops, 'run')}.")
        if version.repeats:
            said.append(
                f"{counted(version.repeats, 'run')} repeated an earlier input, and did not count. "
                "If the task has few inputs, lower the setting `agreements`."
            )
        return " ".join(said)
    if lacking := state.gains_lacking(version):
        runs = counted(lacking, "more run")
        return f"It takes over once it agrees on {runs} that the trusted one leaves to the agent."
    if state.pinned is not None:
        return f"It waits for version {state.pinned} to be unpinned."
    return f"It waits for `freeze promote {memory.folder_to_review(version)}`."


def _version(version: Version, state: State, memory: Memory) -> VersionStatus:
    return VersionStatus(
        **version.model_dump(include=set(VersionStatus.__dataclass_fields__)),
        pinned=state.pinned == version.number,
        bound=_bound(version),
        folder=steering.with_evidence(version, memory),
    )


def _against_the_agent(used: float, saved: float, form: str, less: str) -> str:
    how = f"about {form.format(abs(saved))} {less if saved >= 0 else 'more'}"
    return f"{form.format(used)}, which is {how} than the agent alone would have used."
