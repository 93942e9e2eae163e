"""Runs the folder on variations of its recordings, and keeps those that make a telling test."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import Any

from freeze.errors import InputError
from freeze.journal.store import IN_MEMORY, Store
from freeze.runtime.folder import Folder
from freeze.testing import Call, Recording, Replay
from freeze.testing.player import Player, tools_of
from freeze.testing.recording import hashed
from freeze.testing.tape import Tape
from freeze.values import decode, encode
from freeze_compiler.backend.files.tests.variations import Variation, Variations
from freeze_compiler.choose.program import Program
from freeze_compiler.judge.folders import Played, time_limit
from freeze_compiler.judge.sandbox import SECONDS

_MOST_ADDED, _LONGEST_ADDED = 3, 2000  # calls and characters, past which a test is hard to read
_BUDGET = 400  # nodes to run in all; a confined one counts for more, as does a large recording
_BYTES, _CONFINED = 5000, 4


@dataclass(frozen=True)
class Case:
    """`added` are writes that the recording lacks, each with the reply that another one got."""

    run: str
    variation: Variation
    added: list[Call]
    replay: Replay

    @property
    def visible(self) -> object:
        """What its test looks at."""
        return self.replay.status, self.replay.writes, self.replay.output


def cases(
    folder: Folder, program: Program, recorded: Mapping[str, tuple[Played, Recording]]
) -> list[Case]:
    """One for each kind of variation and node that it bears on, while the budget lasts."""
    every = [recording for _, recording in recorded.values()]
    calls, tape = [call for one in every for call in one.calls], Tape((), tools_of(folder))
    writing = {call.tool for call in calls if not tape.is_read(call.tool)}
    replies = {call.tool: call.result for call in calls if call.tool in writing and not call.error}
    variations, budget = Variations(folder, program, every), _BUDGET
    cost = _CONFINED if folder.manifest.grants else 1
    found: dict[object, Case] = {}
    play = methodcaller("play", program.judge.executor, Store(IN_MEMORY))

    def tried(name: str, variation: Variation) -> Case | None:
        nonlocal budget
        played, recording = recorded[name]
        budget -= len(played.visits) * cost + len(repr(recording)) // _BYTES
        player = _Lenient(folder, variation.apply(recording), replies)
        case = _case(name, recording, variation, player, play)
        if case and program.mask:  # a real file may give what no recorded run took from it
            shown = [case.replay.output, *(call.arguments for call in case.added)]
            return None if program.mask.would_change(shown) else case
        return case

    for name in _most_telling(recorded):
        played, recording = recorded[name]
        writes = [call for call in recording.calls if call.tool in writing]
        before: dict[str, Case | None] = {}
        for variation in variations.of(played, recording):
            if budget < 0:
                return list(found.values())
            if variation.key in found or not (case := tried(name, variation)):
                continue
            if (base := variation.base) and base.when not in before:
                before[base.when] = tried(name, base)
            other = before[base.when] if base else None
            if variation.aim != "differ":
                found[variation.key] = case
            elif other and other.visible != case.visible:
                found |= {other.variation.key: other, variation.key: case}
            elif not base and case.visible != ("done", writes, recording.output):
                found[variation.key] = case
    return list(found.values())


def has_nan(value: Any) -> bool:
    return bool(decode(encode(value)) != decode(encode(value)))


def _most_telling(recorded: Mapping[str, tuple[Played, Recording]]) -> Iterator[str]:
    """For each set of tools that runs call, a run of a middling length; and then another."""
    alike: dict[frozenset[str], list[str]] = {}
    for name in sorted(recorded, key=lambda name: len(recorded[name][1].calls)):
        alike.setdefault(frozenset(c.tool for c in recorded[name][1].calls), []).append(name)
    groups = [alike[tools] for tools in sorted(alike, key=len, reverse=True)]
    for turn in range(2):
        yield from (name for runs in groups for name in runs[(len(runs) - 1) // 2 + turn :][:1])


def _case(
    name: str,
    recording: Recording,
    variation: Variation,
    player: "_Lenient",
    play: Callable[[Player], Replay],
) -> Case | None:
    """None if the recording cannot tell what the graph does, or that is nothing to insist on."""
    try:
        with time_limit(SECONDS):
            run = play(player)
    except InputError:
        return None
    varied, added = player.recording, player.added
    if player.lacking or len(added) > _MOST_ADDED or len(repr(added)) > _LONGEST_ADDED:
        return None
    if run.status == "needs_model":
        changed = (
            new for old, new in zip(recording.calls, varied.calls, strict=True) if old != new
        )
        start = next((run.calls.index(call) + 1 for call in changed if call in run.calls), 0)
        wrote_on = variation.method != "with_answer" and any(
            call in run.writes for call in run.calls[start:]
        )
        by_chance = variation.aim == "differ" and not run.tripped_a_guard
        is_sound = not (variation.aim == "follow" or added or wrote_on or by_chance)
    elif variation.method == "renamed":
        is_sound = (run.status, run.calls, run.output) == ("done", varied.calls, varied.output)
    else:
        # Answers that are given in turn may now go to other rows.
        mismatched = recording.answers[1:] and variation.method == "with_result" and added
        is_odd = mismatched or has_nan([run.output, *(call.arguments for call in run.writes)])
        is_sound = run.status == "done" and variation.aim != "stop" and not is_odd
    case = Case(name, variation, added, run)
    if is_sound and added:  # on the test's tape they are writes, and move later reads along
        strict = Player(player.folder, replace(varied, calls=[*varied.calls, *added]))
        with time_limit(SECONDS):
            again = replace(case, replay=play(strict))
        is_sound = not strict.lacking and again.visible == case.visible
    return case if is_sound else None


class _Lenient(Player):
    def __init__(self, folder: Folder, recording: Recording, replies: dict[str, Any]) -> None:
        super().__init__(folder, recording)
        self.folder, self.recording, self._replies = folder, recording, replies
        self.added: list[Call] = []

    def unrecorded(self, name: str, arguments: dict[str, Any]) -> Call:
        if name not in self._replies:
            return super().unrecorded(name, arguments)
        self.added.append(hashed(Call(name, arguments, self._replies[name]), over=0))
        return self.added[-1]
