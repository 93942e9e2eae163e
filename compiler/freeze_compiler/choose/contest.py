"""Chooses the one draft that becomes the graph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from freeze_compiler.choose.doubts import Doubt, Rivalry, overlooks
from freeze_compiler.choose.entries import Entry
from freeze_compiler.judge.verdicts import Judge

Fence = Callable[[Entry, Judge, Sequence[Doubt]], Entry]
_SLIPS = 0.2  # the share of runs that may differ, with nothing to set them apart


@dataclass
class Contest:
    """A draft is fenced only when it is next in line, and must still be the best after that."""

    judge: Judge
    fence: Fence
    entries: list[Entry] = field(default_factory=list)
    winner: Entry | None = None  # with its guards
    doubts: Sequence[Doubt] = ()
    unguarded: Sequence[Doubt] = ()  # those that did not become guards
    _fenced: dict[Entry, Entry] = field(default_factory=dict)  # those that were next in line
    _tie: tuple[Rivalry, Entry] | None = None  # the winner among its equals

    @property
    def is_settled(self) -> bool:
        return bool(self.winner and self.winner.is_flawless)

    @property
    def guesses_at_prose(self) -> bool:
        """Whether the best draft so far reads free text with code, where a model should."""
        return bool(self.winner and self.winner.guesses_at_prose)

    def enter(self, entries: Iterable[Entry]) -> None:
        self.entries += entries
        if self.winner and self.winner.is_lone and _has_confirmed(self.entries):
            self.winner = None
        for equals in self._in_order():
            if self.winner and self.winner.merit <= equals[0].merit:
                return
            rivalry = Rivalry(equals, self.judge)
            for entry in rivalry.most_careful_first():
                if self.winner and self.winner.merit <= entry.merit:
                    break
                self._fenced[entry] = fenced = self.fence(entry, self.judge, ())
                if _is_safe(fenced) and self._is_better(fenced):
                    if doubts := rivalry.doubts(entry, fenced):
                        fenced = self.fence(entry, self.judge, doubts)
                    self.winner, self.doubts, self._tie = fenced, doubts, (rivalry, entry)
                    self.unguarded = doubts and rivalry.doubts(entry, fenced)

    def why_lost(self, entry: Entry) -> str:
        """As a clause, or "" for the winner."""
        assert self.winner and self._tie
        (rivalry, chosen), fenced = self._tie, self._fenced.get(entry, entry)
        if entry is chosen:
            return ""
        if entry.verdicts[-1].hangs or not entry.repeated:
            return "it takes too long" if entry.verdicts[-1].hangs else "it repeats no trace"
        if entry.is_lone and _has_confirmed(self.entries):
            return "few other traces bear it out, and most bear out another draft"
        if not _is_safe(fenced):
            return "even with guards, it goes wrong on too many traces"
        if fenced.merit < self.winner.merit:
            return "it ignores a field on which the agent's code turns, so it may fit by chance"
        for ours, theirs in (
            (fenced.faults, self.winner.faults),
            (rivalry.faults(entry), rivalry.faults(chosen)),
        ):
            if fault := next((it for it in ours if ours[it] != theirs[it]), ""):
                return fault
        return "it does as well, and came later"

    def _is_better(self, entry: Entry) -> bool:
        """A searched program that fits more runs may do so by chance."""
        if not self.winner or self.winner.merit <= entry.merit:
            return not self.winner
        searched = entry.draft.author == "induce" and not entry.asked
        return not (searched and overlooks(entry, self.winner, self.judge))

    def _in_order(self) -> list[list[Entry]]:
        untried = (one for one in self.entries if one not in self._fenced)
        running = [one for one in untried if one.repeated and not one.verdicts[-1].hangs]
        if _has_confirmed(self.entries):
            running = [one for one in running if not one.is_lone]
        merits = sorted({one.merit for one in running})
        return [[one for one in running if one.merit == merit] for merit in merits]


def _has_confirmed(entries: Sequence[Entry]) -> bool:
    """A lone draft never differs, but only as no other run can tell. It yields to such a one."""
    sound = (one for one in entries if not one.unmarked and not one.contrary)
    return any(2 * len(one.repeated) > len(one.verdicts) for one in sound)


def _is_safe(entry: Entry) -> bool:
    slips = len(entry.contrary) <= _SLIPS * len(entry.verdicts)
    return bool(entry.repeated) and (slips or entry.draft.author == "induce")
