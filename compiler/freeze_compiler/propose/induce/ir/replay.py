"""Runs a program against a run's tape, to see whether it repeats the run, and what it asks."""

from collections import Counter
from copy import deepcopy
from typing import Any

from freeze.errors import ToolError
from freeze.guards import GuardTripped
from freeze.testing.tape import Tape
from freeze.trace.likeness import same
from freeze_compiler.evidence.matching import plain
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.world import Unknown, World
from freeze_compiler.propose.induce.ir.interpreter import Interpreter, Variables
from freeze_compiler.propose.induce.ir.statements import Body, Decide
from freeze_compiler.propose.induce.ir.terms import Term


class Replay:
    """A tape answers a program's calls, and the run's own choices answer its decisions."""

    def __init__(self, run: Run, tape: Tape) -> None:
        self.run, self.tape = run, tape
        self.answers: list[Variables] = []
        self._turns: Counter[Term] = Counter()

    def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        if (found := self.tape.answer(tool, arguments)) is None:
            raise Unknown
        if found.error:
            raise ToolError.parse(found.error)
        return plain(found.result)

    read = call

    def decide(self, decision: Decide, evidence: Variables, options: Variables) -> Variables:
        own = sorted((x for x in decision.answers if x.run == self.run.name), key=lambda x: x.at)
        answer: Variables = own[self._turns[decision.target]].values.value
        for name in (one.name for one in decision.fields if one.many and one.options):
            if len(set(map(repr, answer.get(name) or ()))) < len(answer.get(name) or ()):
                raise Unknown  # the run tried one option twice, which a graph never does
        self._turns[decision.target] += 1
        self.answers.append(answer)
        return answer


def repeated(body: Body, world: World) -> list[Replay]:
    """Of the runs whose writes and answer the program repeats."""
    found = []
    for run in world.evidence.runs:
        replay = Replay(run, world.tape(run))
        try:
            output = Interpreter(deepcopy(run.inputs), replay).answer(body, {})
        except (Exception, GuardTripped, Unknown):
            continue
        if not replay.tape.due and same(output, run.output):
            found.append(replay)
    return found
