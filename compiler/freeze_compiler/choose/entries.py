"""A draft with its verdicts, and what they are worth."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from freeze_compiler.choose.respelling import is_respelling
from freeze_compiler.drafts import Author, Draft
from freeze_compiler.evidence.prose import has_prose
from freeze_compiler.judge.attempts import Asked
from freeze_compiler.judge.verdicts import Verdict


@dataclass(frozen=True, eq=False)
class Entry:
    draft: Draft
    verdicts: Sequence[Verdict]

    @cached_property
    def repeated(self) -> list[Verdict]:
        return [one for one in self.verdicts if one.outcome == "repeats"]

    @cached_property
    def failures(self) -> list[Verdict]:
        """Another layout of the same cells is none."""
        failed = (one for one in self.verdicts if one.outcome in ("differs", "stops"))
        return [one for one in failed if not is_respelling(one, loosely=False)]

    @cached_property
    def contrary(self) -> list[Verdict]:
        """Where it differs in substance. If most runs spell a thing as it does, a few need not."""
        usual = 2 * len(self.repeated) >= len(self.repeated) + len(self.failures)
        differing = (one for one in self.failures if one.outcome == "differs")
        return [one for one in differing if not (usual and is_respelling(one, loosely=True))]

    @property
    def is_lone(self) -> bool:
        """Whether one run's code has less than half of the runs to speak for it."""
        few = 2 * len(self.repeated) < len(self.verdicts) or len(self.repeated) == 1
        return self.draft.author == "lift" and few and len(self.verdicts) > 1

    @cached_property
    def asked(self) -> dict[str, Asked]:
        """Its decisions, by question."""
        return {it.question: it for one in self.repeated for it in one.attempt.asked}

    @cached_property
    def _about_prose(self) -> set[str]:
        asked = (it for one in self.repeated for it in one.attempt.asked)
        return {one.question for one in asked if has_prose(one.evidence)}

    @property
    def unmarked(self) -> list[Asked]:
        return [one for one in self.asked.values() if one.question in self.draft.reasons]

    @cached_property
    def ignored_inputs(self) -> list[str]:
        """Those that varied, and that the draft never names."""
        nodes = ast.walk(ast.parse(self.draft.source))
        names = {one.id for one in nodes if isinstance(one, ast.Name)}
        inputs = [one.run.inputs for one in self.verdicts]
        varied = (name for name in inputs[0] if len({repr(it[name]) for it in inputs}) > 1)
        return [
            name for name in varied if name not in names and f"@{name}" not in self.draft.source
        ]

    @cached_property
    def merit(self) -> tuple[int, ...]:
        """Less is better, and the first difference decides. Drafts of one merit are equals."""
        return tuple(self.faults.values())

    @cached_property
    def faults(self) -> dict[str, int]:
        """The gravest first, each under what is said of a draft that loses by it."""
        rank = get_args(Author).index(self.draft.author)
        stops = sum(one.outcome == "stops" for one in self.failures)
        on_data = sum(one.question not in self._about_prose for one in self.unmarked)
        answers = sum(len(one.answers) for one in self.repeated)
        return {
            "it differs or stops on more traces": len(self.contrary) + stops,
            "it more often asks a model what code should work out, or reads free text with code": (
                on_data + self.guesses_at_prose
            ),
            "your drafts come first, and then a model's": min(rank, 2),
            "it has more decisions that nobody marked": len(self.unmarked),
            "it spells a write or the answer otherwise on more traces": len(self.failures),
            "it ignores more inputs, or holds them to what was seen": self._loose_ends,
            "the agent's code comes before the search's": rank,
            "it lacks a judgement that its rival marks": len(self.asked) == len(self.unmarked),
            "it repeats fewer traces": -len(self.repeated),
            # A solved answer can stand in for any branch that a run's own code had.
            "it asks a model more often": answers * (self.draft.author == "lift"),
            "it leaves more of the task's numbers unused": self._found("unseen-branch"),
        }

    @property
    def _loose_ends(self) -> int:
        """Inputs that code for one case ignores, or that it can follow only so far."""
        by_machine = self.draft.author in ("lift", "induce")
        return (len(self.ignored_inputs) + self._found("held-input")) * by_machine

    @property
    def guesses_at_prose(self) -> int:
        """A pattern on free text is worse than a decision."""
        return self._found("read-from-prose") * (self.draft.author in ("lift", "induce"))

    def _found(self, code: str) -> int:
        return sum(one.code == code for one in self.draft.findings)

    @property
    def is_flawless(self) -> bool:
        """Whether no author of lower rank could beat it."""
        unknown = (one.attempt.unknown for one in self.verdicts)
        # No author can repeat runs that each worded a query in their own way.
        worded = all(has_prose(one.call.arguments) for one in unknown if one)
        doubtful = (self.is_lone and not worded) or self._loose_ends or self.guesses_at_prose
        return not (self.failures or self.unmarked or doubtful)
