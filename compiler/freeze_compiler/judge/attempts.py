"""One go of some code at one run: the tape answers its calls, and its decisions are solved for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from freeze.errors import ArgumentError
from freeze.tools import is_built_in
from freeze.trace import Call
from freeze.trace.likeness import same
from freeze.values import plain
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.world import World
from freeze_compiler.judge.answers import candidates, guesses
from freeze_compiler.judge.sandbox import Blank, Ending, Halt

_MOST_STRAYS = 200


@dataclass(frozen=True)
class Made:
    """A call that the code made, with its own arguments.

    `place` is that of the run's call on its tape. It is None for a stray write, which the run did
    not make, and for a read that was picked out of a wider one.
    """

    call: Call
    line: int
    place: int | None


class Guess(dict[str, Any]):
    """An answer that leads to what the run did, as others would. It is no example for a model."""


@dataclass(frozen=True)
class Asked:
    """A decision. A lone answer's field is called "answer"; one that is not needed is left out."""

    question: str
    blanks: Sequence[Blank]
    evidence: dict[str, Any]
    answer: dict[str, Any]
    line: int


class Attempt:
    """`answers` are given in turn. Past them, `picks` says which candidate fills the nth blank."""

    def __init__(
        self,
        run: Run,
        world: World,
        answers: Sequence[Mapping[str, Any]] = (),
        picks: Mapping[int, int] | None = None,
    ) -> None:
        self.run, self.tape, self._world = run, world.tape(run), world
        self._answers, self._picks = list(answers), picks or {}
        self.events: list[Made | Asked] = []
        self._given: dict[str, Mapping[str, Any]] = {}
        self.strays: list[Made] = []
        self.choices: list[int] = []  # how many candidates each blank had
        self.unknown: Made | None = None  # the read that the tape could not answer
        self.misspoken: list[tuple[Made, str]] = []  # messages, each with another run's fact
        self.ending = Ending()

    @property
    def asked(self) -> list[Asked]:
        return [event for event in self.events if isinstance(event, Asked)]

    @property
    def made(self) -> list[Made]:
        return [event for event in self.events if isinstance(event, Made)]

    @property
    def distance(self) -> float:
        """From what the run did; 0 if it did just that."""
        near = sum(1 + 1 / (1 + len(names)) for _, _, names in self.near_misses())
        alike = same(self.ending.output, self.run.output)
        ending = 0.4 if self.ending.error else 0 if alike else 0.2
        return len(self.strays) + len(self.tape.due) - near + ending + len(self.misspoken) / 10

    def near_misses(self) -> Iterator[tuple[Made, Call, list[str]]]:
        """Stray writes, each with the missing one most like it, and the arguments that differ."""
        left = self.tape.due
        for stray in self.strays:
            tool, arguments = stray.call.tool, stray.call.arguments
            others = ((self.tape.unlike(tool, arguments, x), x) for x in left if x.tool == tool)
            # One that differs in nothing is on the wrong side of a message, which is not near.
            if alike := [(names, other) for names, other in others if names]:
                names, nearest = min(alike, key=lambda pair: len(pair[0]))
                left.remove(nearest)
                yield stray, nearest, names

    def check_messages(self, source: str) -> None:
        for made in (one for one in self.made if self.tape.is_message(one.call.tool)):
            facts = self._world.messages.misplaced(made.call.arguments["message"], self.run, source)
            self.misspoken += [(made, fact) for fact in facts]

    def call(self, tool: str, args: Sequence[Any], kwargs: Mapping[str, Any], line: int) -> Call:
        if tool not in self._world.evidence.tools and not is_built_in(tool):
            self.unknown = Made(Call(tool, dict(kwargs)), line, None)
            raise Halt(f"the run had no tool {tool}")
        try:
            arguments = plain(self.tape.bind(tool, args, kwargs))
        except ArgumentError as error:
            return Call(tool, {}, error=f"ArgumentError: {error}")
        given = len(self.tape.given)
        found = self.tape.answer(tool, arguments)
        if found is None and self.tape.is_read(tool):
            self.unknown = Made(Call(tool, arguments), line, None)
            raise Halt("the run made no such read")
        # Going on with some other write's reply shows how much of the rest is right.
        reply = found or self._world.accepted(self.run, tool)
        call = Call(tool, arguments, *((reply.result, reply.error) if reply else ()))
        self.events.append(made := Made(call, line, next(iter(self.tape.given[given:]), None)))
        if found is None:
            self.strays.append(made)
            if len(self.strays) > _MOST_STRAYS:
                raise Halt("it goes on writing")
        return call

    def decide(
        self, question: str, blanks: Sequence[Blank], evidence: dict[str, Any], line: int
    ) -> dict[str, Any]:
        known, answer = self._answers.pop(0) if self._answers else None, dict[str, Any]()
        guessed = isinstance(known, Guess)
        if known is None and not self.run.has_judgements:  # one question has one answer
            known = self._given.get(repr((question, blanks, evidence)))
        for blank in blanks:
            if any(answer.get(name) not in values for name, values in blank.only_if.items()):
                continue
            found = candidates(blank, blanks, question, evidence, self.run, self.tape)
            shown, found = found, [*found, *guesses(blank, evidence)]
            if known is not None:
                value = known.get(
                    blank.name, next(iter(known.values())) if not blanks[1:] else None
                )
                chosen = value if isinstance(value, list) and blank.many else [value]
                offered = blank.options is None or all(one in blank.options for one in chosen)
                found = [value] * offered
            pick = self._picks.get(len(self.choices), 0)
            self.choices.append(len(found))
            answer[blank.name] = found[min(pick, len(found) - 1)] if found else None
            guessed |= known is None and answer[blank.name] not in shown
            if answer[blank.name] is None and {"type": "null"} not in blank.schema.get("anyOf", ()):
                raise Halt(f'the answer to "{question}" is "none of these"')
        answer = Guess(answer) if guessed else answer
        self._given[repr((question, blanks, evidence))] = answer
        self.events.append(Asked(question, blanks, plain(evidence), answer, line))
        return {blank.name: answer.get(blank.name) for blank in blanks}
