"""Sorts runs into tasks: by their requests where those share a form, and else by their calls.

Each run is compared with only a few others, so the time grows as the log does.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import pairwise
from typing import TypeVar

from freeze.adapters.logs.conversion import passed_values
from freeze.adapters.logs.runs import LoggedRun
from freeze.tools.foreign.described import python_name
from freeze_compiler.mine.outlines import VALUE, Outline, difference, outlines
from freeze_compiler.mine.toolbox import LoggedTool

K = TypeVar("K", bound=Hashable)

FEWEST = 3  # runs that make a task
_SHARED = 0.7  # of their words, for two outlines to be of one task
_MORE_A_SWAP = 0.05
_KNOWN_BY_A_PAIR = 20  # outlines, the commonest first
_COMPARED = 8
_MOST_CHOICES = 3
_LONGEST_COMPARED = 300  # words


@dataclass(frozen=True, eq=False)
class _Run:
    logged: LoggedRun
    outline: Outline
    reads: frozenset[str]
    writes: frozenset[str]


@dataclass(eq=False)
class _Group:
    """The counts are of runs that did not fail, and of the tools that each of those used."""

    runs: list[_Run]
    good: int = 0
    reads: Counter[str] = field(default_factory=Counter)
    writes: Counter[str] = field(default_factory=Counter)
    merged_into: "_Group | None" = None

    def __post_init__(self) -> None:
        for run in self.runs:
            if run.logged.succeeded is not False:
                self.good += 1
                self.reads.update(run.reads)
                self.writes.update(run.writes)

    @property
    def whole(self) -> "_Group":
        while self.merged_into:
            self = self.merged_into
        return self

    def join(self, other: "_Group") -> None:
        """Makes the two one, if they act alike."""
        larger, smaller = sorted((other.whole, self.whole), key=lambda it: -len(it.runs))
        if larger is not smaller and larger.acts_like(smaller):
            larger.runs += smaller.runs
            larger.good += smaller.good
            larger.reads += smaller.reads
            larger.writes += smaller.writes
            smaller.merged_into = larger

    def acts_like(self, other: "_Group") -> bool:
        """A task may write only now and then, so a few runs that did not say little."""
        if self.writes and other.writes:
            return _are_alike(self.writes, other.writes)
        for writer, idle in ((self, other), (other, self)):
            if (
                idle.good >= FEWEST
                and max(writer.writes.values(), default=0) == writer.good >= FEWEST
            ):
                return False
        return bool(self.writes or other.writes) or _are_alike(self.reads, other.reads)


def grouped(runs: Sequence[LoggedRun], tools: Mapping[str, LoggedTool]) -> list[list[LoggedRun]]:
    """The largest first. A run that is like too few others is in none."""
    asked = [run for run in runs if run.request]
    seen = [_seen(*pair, tools) for pair in zip(asked, outlines(asked), strict=True)]
    found = [part for group in _by_outline(seen) for part in _by_telling_word(group)]
    found = [part for group in found for part in _by_choice(group)]
    found = _without_small_talk([it for it in found if len(it) >= FEWEST], seen)
    found += _by_instruction(_rest(seen, found), found)
    found += _split(_rest(seen, found), _deeds)
    logged = [sorted((it.logged for it in each), key=lambda it: it.position) for each in found]
    return sorted(logged, key=lambda group: (-len(group), group[0].position))


def _seen(run: LoggedRun, outline: Outline, tools: Mapping[str, LoggedTool]) -> _Run:
    names = {python_name(call.tool) for call in run.calls if not call.is_question} & tools.keys()
    writes = frozenset(name for name in names if tools[name].writes)
    return _Run(run, outline, frozenset(names - writes), writes)


def _by_outline(runs: Iterable[_Run]) -> list[list[_Run]]:
    """Runs of one outline, joined by those of any that differs only as a slot's values would."""
    same = sorted(_split(runs, lambda run: run.outline, fewest=1), key=len, reverse=True)
    groups = {alike[0].outline: _Group([*alike]) for alike in same}
    further = []
    for outline, nearest in _neighbours([*groups]):
        differences = [(difference(outline, it), it) for it in nearest]
        for (shared, swaps, others), other in sorted(differences, reverse=True):
            if shared >= _SHARED + _MORE_A_SWAP * (swaps - 1) and not others:
                groups[outline].join(groups[other])
            elif shared >= _SHARED:
                further.append((shared, groups[outline], groups[other]))
    # What is still rare may only have a value that was not known for one.
    for _, ours, theirs in sorted(further, key=lambda it: -it[0]):
        if min(len(ours.whole.runs), len(theirs.whole.runs)) < FEWEST:
            ours.join(theirs)
    return [group.runs for group in groups.values() if not group.merged_into]


def _neighbours(every: Sequence[Outline]) -> Iterator[tuple[Outline, list[Outline]]]:
    """Each, with the earlier ones that have most of its pairs of words. Rare pairs count most."""
    every = [it for it in every if sum(map(len, it)) <= _LONGEST_COMPARED]
    pairs = [dict.fromkeys(pair for it in each for pair in pairwise(("", *it))) for each in every]
    spread = Counter(pair for own in pairs for pair in own)
    known: dict[tuple[str, str], list[int]] = {}
    for number, own in enumerate(pairs):
        near: dict[int, float] = {}
        for pair in own:
            for other in (earlier := known.setdefault(pair, [])):
                near[other] = near.get(other, 0) + 1 / spread[pair]
            if len(earlier) < _KNOWN_BY_A_PAIR:
                earlier.append(number)
        yield every[number], [every[it] for it in nlargest(_COMPARED, near, near.__getitem__)]


def _by_telling_word(runs: list[_Run]) -> list[list[_Run]]:
    """What passed for a value is part of the task if it alone tells which tools write."""
    wrote = [it for it in runs if it.writes and it.logged.succeeded is not False]
    sides = sorted(_split(wrote, lambda run: run.writes), key=len, reverse=True)
    if len(sides) < 2 or sides[0][0].writes & sides[1][0].writes:
        return [runs]
    words = {run: set(run.logged.request.lower().split()) for run in runs}
    for side in sides[:2]:
        rest = [words[it] for it in wrote if not it.writes & side[0].writes]
        own = set.intersection(*(words[it] for it in side)).difference(*rest)
        own = {it for it in own if it.isalpha()}
        if own and len({it.logged.request for it in side}) >= FEWEST:
            having = [it for it in runs if own <= words[it]]
            return [having, *_by_telling_word(_rest(runs, [having]))]
    return [runs]


def _by_choice(runs: list[_Run]) -> list[list[_Run]]:
    """One of a few words that no tool is given says what to do, as "lock" or "unlock" does.

    A word after a value, such as its unit, belongs to that value.
    """
    places: dict[tuple[str, str], dict[_Run, str]] = {}
    for run in runs:
        for sentence in run.outline:
            for before, word, after in zip(
                ("", *sentence), sentence, (*sentence[1:], ""), strict=False
            ):
                if VALUE not in (before, word):
                    places.setdefault((before, after), {}).setdefault(run, word)
    for words in places.values():
        sides = _split(words, words.get, fewest=1)
        if (
            1 < len(sides) <= _MOST_CHOICES
            and len(words) >= _SHARED * len(runs)
            and all(len({it.logged.request for it in side}) >= FEWEST for side in sides)
            and not all(any(_gave(it.logged, words[it]) for it in side) for side in sides)
        ):
            return [*sides, _rest(runs, sides)]
    return [runs]


def _gave(run: LoggedRun, word: str) -> bool:
    return any(word in value.lower().split() for value in passed_values(run))


def _without_small_talk(groups: list[list[_Run]], runs: Sequence[_Run]) -> list[list[_Run]]:
    """People open a conversation in their own words, and a few always say much the same."""
    talks = [it for it in groups if 2 * sum(run.logged.is_conversation for run in it) > len(it)]
    total = sum(run.logged.is_conversation for run in runs)
    formal = [it for it in talks if len(it) >= total / 50]
    chance = {*map(id, talks)} - {id(it) for it in formal if 2 * sum(map(len, formal)) > total}
    return [it for it in groups if id(it) not in chance]


def _by_instruction(runs: Sequence[_Run], found: Iterable[list[_Run]]) -> list[list[_Run]]:
    """Requests that hold free text, such as a letter, may share a sentence that says what to do."""
    tasks = Counter(it for group in found for it in {it for run in group for it in run.outline})
    runs = [run for run in runs if not run.logged.is_conversation]
    counts = Counter(
        it
        for run in runs
        for it in set(run.outline)
        if tasks[it] < 2 and len(it) - it.count(VALUE) >= 3
    )
    common = {it for it, count in counts.items() if count >= max(FEWEST, len(runs) / 20)}
    return _split(runs, lambda run: next((it for it in run.outline if it in common), None))


def _deeds(run: _Run) -> Hashable | None:
    """A conversation that wrote nothing is one kind, whatever was looked up on the way."""
    if run.writes or run.logged.is_conversation:
        return run.logged.is_conversation, run.writes
    return run.reads or None


def _split(
    runs: Iterable[_Run], key: Callable[[_Run], K | None], fewest: int = FEWEST
) -> list[list[_Run]]:
    parts: dict[K | None, list[_Run]] = {}
    for run in runs:
        parts.setdefault(key(run), []).append(run)
    return [part for name, part in parts.items() if name is not None and len(part) >= fewest]


def _rest(runs: Iterable[_Run], groups: Iterable[list[_Run]]) -> list[_Run]:
    placed = {run for group in groups for run in group}
    return [run for run in runs if run not in placed]


def _are_alike(ours: Counter[str], theirs: Counter[str]) -> bool:
    """Whether the tools that one often uses are among the other's."""
    a, b = ({name for name in it if 4 * it[name] > max(it.values())} for it in (ours, theirs))
    return a <= b or b <= a
