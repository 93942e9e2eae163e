"""What is known of one task, and the rules by which it moves on. Its size is bounded."""

from datetime import UTC, datetime
from typing import Final, Literal

from pydantic import BaseModel, Field

from freeze.learning.familiar import SIGHTINGS, Familiar
from freeze.learning.tally import Tally

FORMAT: Final = 1
WINDOW, _TOO_MANY = 20, 15  # hand-offs among a trusted version's latest runs
_MORE_LESSONS = 2  # before a successor is compiled
_MOST_LESSONS, _MOST_SAMPLES = 24, 2
_MOST_CASES = 1000
_MOST_RETIRED = 10  # of those that never served
_EARLY_RUNS, _EARLY_GAP = 60, 20  # a new version is audited more often
_FREE_SETBACKS, _LONGEST_REST = 3, 500

Stage = Literal["exploring", "shadow", "trusted"]


class Rules(BaseModel):
    """As `learn` describes them."""

    explore: int = 5
    agreements: int = 20
    audit_every: int = 50
    promoted: bool = False


class Lesson(BaseModel):
    """A run to compile from. It is `fresh` until a version that knows it has been trusted."""

    run: str
    case: str
    fresh: bool = True
    refutes: bool = False  # it showed a version to be wrong
    sample: bool = False  # of a passed audit, lest a new case be told apart by its being recent


class Script(BaseModel):
    """The draft that a version was made from."""

    source: str
    author: Literal["person", "model", "lift", "induce"]


class Version(BaseModel):
    """`code` is its folder's hash. `cases` are the inputs that it has learned from or agreed on,
    and `repeats` the agreements that did not count, being on one of those.

    Beside a trusted version, `gains` are its agreements on runs that the agent had to take, and
    `losses` the runs that only the trusted one could do.
    """

    number: int
    code: str
    standing: Literal["shadow", "trusted", "retired"] = "shadow"
    why: str = ""
    made_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    trusted_after: int | None = None  # so many runs of the task
    script: Script | None = None  # kept only while a successor may inherit it
    lessons: list[str] = []
    decisions: int = 0
    cases: list[str] = []
    familiar: Familiar = Familiar()
    reads_ahead: bool = False
    agreements: int = 0
    repeats: int = 0
    disagreements: int = 0
    slips: int = 0
    stops: int = 0
    untried: int = 0
    gains: int = 0
    losses: int = 0
    served: int = 0
    hand_offs: int = 0
    audits: int = 0
    next_audit: int = 0
    latest: list[bool] = []  # whether each of its latest runs went to the agent

    @property
    def news(self) -> str:
        """Its standing, as a person is told when that changes."""
        said = {"shadow": "is in shadow", "trusted": "is trusted", "retired": "is retired"}
        return f"Version {self.number} {said[self.standing]}. {self.why}".strip()

    def agree(self, case: str) -> bool:
        """Says whether it counts."""
        if is_new := case not in self.cases:
            self.agreements += 1
            self.cases = [*self.cases, case][-_MOST_CASES:]
        self.repeats += not is_new
        return is_new


class State(BaseModel):
    """A compile is due when no more lessons are `wanted`. After `setbacks`, the learning takes a
    `rest` for some runs, so that a task which cannot be learned costs little more than its agent.
    """

    format: Literal[1] = FORMAT
    name: str
    rules: Rules = Rules()
    versions: list[Version] = []
    pinned: int | None = None
    shunned: list[str] = []  # the code that a person rolled back
    lessons: list[Lesson] = []
    drafts: str | None = None
    wanted: int
    setbacks: int = 0
    rest: int = 0
    audits_for_real: bool = False  # the next run is the agent's, since a dry run could not tell
    trouble: str | None = None
    tally: Tally = Tally()

    @property
    def serving(self) -> Version | None:
        return next((it for it in self.versions if it.standing == "trusted"), None)

    @property
    def in_shadow(self) -> list[Version]:
        return [it for it in self.versions if it.standing == "shadow"]

    @property
    def last_trusted(self) -> Version | None:
        once = (it for it in self.versions if it.trusted_after is not None)
        return self.serving or max(once, key=lambda it: it.trusted_after or 0, default=None)

    @property
    def stage(self) -> Stage:
        return "trusted" if self.serving else "shadow" if self.in_shadow else "exploring"

    @property
    def is_compile_due(self) -> bool:
        return self.wanted <= 0

    @property
    def watches_every_run(self) -> bool:
        """A successor with enough agreements waits for the agent's runs, or for its promotion."""
        rules = self.rules
        return any(it.agreements < rules.agreements or rules.promoted for it in self.in_shadow)

    @property
    def runs_until_audit(self) -> int | None:
        serving = self.serving
        return serving.next_audit - serving.served if serving and self.rules.audit_every else None

    def name_of(self, version: Version) -> str:
        return f"{self.name}_v{version.number}"

    def numbered(self, number: int) -> Version | None:
        return next((it for it in self.versions if it.number == number), None)

    def with_code(self, code: str) -> Version | None:
        """The one that serves, or else the newest."""
        alike = [it for it in self.versions if it.code == code]
        return max(alike, key=lambda it: (it is self.serving, it.number), default=None)

    def takes_lesson(self, case: str) -> bool:
        """Not while a compile is under way, since each lesson costs a second asking."""
        is_known = any(it.case == case and it.fresh for it in self.lessons)
        return not (self.rest or is_known or self.is_compile_due)

    def add_lesson(self, lesson: Lesson) -> None:
        self.lessons.append(lesson)
        self.wanted -= not lesson.sample
        for old in [it for it in self.lessons if it.sample][:-_MOST_SAMPLES]:
            self.lessons.remove(old)
        if len(self.lessons) > max(_MOST_LESSONS, self.rules.explore):
            # The first runs show the usual case, and the others what a version did not know.
            older = self.lessons[self.rules.explore : -1] or self.lessons
            self.lessons.remove(min(older, key=lambda it: it.refutes))

    def add_version(self, version: Version) -> None:
        """Of those in shadow, the one that is nearest to trust stays beside it."""
        if not self.versions:
            self._know(version)
        for other in self.in_shadow[1:]:
            self.retire(other, f"Version {version.number} took its place in shadow.")
        self.versions.append(version)
        self.wanted, self.trouble = _MORE_LESSONS, None
        unused = [v for v in self.versions if v.standing == "retired" and v.trusted_after is None]
        self.versions = [it for it in self.versions if it not in unused[:-_MOST_RETIRED]]

    def set_back(self, trouble: str | None = None) -> None:
        self.setbacks += 1
        self.trouble = trouble or self.trouble
        if (excess := self.setbacks - _FREE_SETBACKS) > 0:
            self.rest = min(5 * 2 ** min(excess, 10), _LONGEST_REST)

    def has_earned_trust(self, version: Version) -> bool:
        return not (self.agreements_lacking(version) or self.gains_lacking(version))

    def agreements_lacking(self, version: Version) -> int:
        """An agent that often slips is no judge, so each slip asks for more."""
        needed = max(self.rules.agreements, 3 * (version.slips + version.untried))
        return max(0, needed - version.agreements)

    def gains_lacking(self, version: Version) -> int:
        """A successor must do more than the version that it replaces."""
        return max(0, max(SIGHTINGS, version.losses + 1) - version.gains) if self.serving else 0

    def trust(self, version: Version) -> None:
        for other in self.versions:
            is_outrun = other.standing == "shadow" and other.number < version.number
            if other is not version and (other.standing == "trusted" or is_outrun):
                self.retire(other, f"Version {version.number} took its place.")
        for other in self.in_shadow:
            other.gains = other.losses = 0
        for other in (it for it in self.versions if it.standing == "retired" and it is not version):
            other.script = None
        version.standing, version.why, version.latest = "trusted", "", []
        version.trusted_after = self.tally.runs
        self._begin_anew()
        self._know(version)
        self.plan_audit(version)

    def retire(self, version: Version, why: str) -> None:
        version.standing, version.why, version.cases = "retired", why, []
        if version.trusted_after is None:
            version.gains, version.losses, version.script = 0, 0, None

    def reject(self, version: Version, why: str) -> None:
        """It has been shown to be wrong."""
        version.disagreements += 1
        if version is self.serving:  # if a rule has changed, only new lessons will compile
            self._begin_anew()
            self.wanted = self.rules.explore
        self.retire(version, why)
        self.set_back()

    def note_served(self, version: Version, *, handed_off: bool) -> None:
        version.served += not handed_off
        version.hand_offs += handed_off
        version.latest = [*version.latest, handed_off][-WINDOW:]
        may_fall = version is self.serving and self.pinned != version.number
        if (count := sum(version.latest)) >= _TOO_MANY and may_fall:
            version.standing, version.agreements = "shadow", 0
            version.why = f"{count} of its last {len(version.latest)} runs went to the agent."
            self._begin_anew()

    def plan_audit(self, version: Version) -> None:
        """One run in each stretch, at a place that varies, lest the inputs have the same period."""
        gap = max(1, self.rules.audit_every)
        gap = min(gap, _EARLY_GAP) if version.served < _EARLY_RUNS else gap
        stretch = -(-version.served // gap)
        version.next_audit = stretch * gap + 1 + (gap // 2 + 7 * stretch) % gap

    def _begin_anew(self) -> None:
        """What failed beside the version that served says nothing of what comes after it."""
        self.setbacks = self.rest = 0

    def _know(self, version: Version) -> None:
        for lesson in self.lessons:
            lesson.fresh &= lesson.run not in version.lessons
