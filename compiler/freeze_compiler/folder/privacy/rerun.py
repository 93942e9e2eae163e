"""Makes the run that a draft would have made, had the data been the pseudonyms.

Arguments and the answer are computed afresh, since a total or an initial does not follow from its
real value word by word. Each call gets the disguised result of its counterpart in the real run.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from freeze.errors import ArgumentError
from freeze.tools.spec import CLOCK_AND_CHANCE
from freeze.trace import Call, Step, Trace
from freeze.trace.likeness import same
from freeze.values import plain
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.sensitive import OUTPUT, fields_of, leaves
from freeze_compiler.folder.privacy.agent_code import masked_code, retyped
from freeze_compiler.folder.privacy.pseudonyms import Pseudonyms, as_text
from freeze_compiler.judge.attempts import Guess
from freeze_compiler.judge.sandbox import Blank, Halt, Sandbox
from freeze_compiler.judge.verdicts import Verdict

READ = "files.read"
WITH_CONTENT = (READ, "files.write", "files.append")  # it stays real, and out of the folder


class Rerun:
    """`fits` says whether the draft went its real way, and gave nothing real away."""

    def __init__(self, source: str, real: Verdict, sandbox: Sandbox, mask: Pseudonyms) -> None:
        self._tape, self._mask = real.attempt.tape, mask
        masked = masked_run(real.run, mask)
        self._events = list(masked.events)
        self._calls = [(one, _masked(one.call, mask)) for one in real.attempt.made]
        self._asked = real.attempt.asked
        fields = fields_of(real.run.inputs, real.run.calls, real.run.output)
        self._marked = {repr(value): path for path, value in fields if mask.marks.covering(path)}
        self._swaps = mask.short_numbers(real.run.name)
        self._computed: list[Any] = []
        self.answers: list[dict[str, Any]] = []

        ending = sandbox.run(source, masked.inputs, self)
        self._note(real.run.output, output := plain(ending.output))
        left = self._asked or not all(self._tape.is_read(call.tool) for _, call in self._calls)
        self.fits = not (ending.error or left or mask.would_change(self._computed))
        # The agent may have typed a computed value into its code.
        steps = (replace(step, code=retyped(step.code, self._swaps)) for step in masked.trace.steps)
        trace = replace(masked.trace, steps=tuple(steps), output=output)
        self.run = replace(masked, trace=trace, events=tuple(self._events), output=output)

    def call(self, tool: str, args: Sequence[Any], kwargs: Mapping[str, Any], line: int) -> Call:
        try:
            arguments = plain(self._tape.bind(tool, args, kwargs))
        except ArgumentError as error:
            return Call(tool, {}, error=f"ArgumentError: {error}")
        alike = [pair for pair in self._calls if pair[1].tool == tool]
        if not alike:
            raise Halt
        pair = next((it for it in alike if not self._tape.unlike(tool, arguments, it[1])), alike[0])
        self._calls = [other for other in self._calls if other is not pair]
        made, masked = pair
        shown = ["path"] if tool in WITH_CONTENT else list(arguments)
        self._note(*([given.get(it) for it in shown] for given in (made.call.arguments, arguments)))
        call = Call(tool, arguments, _echoing(masked, arguments), masked.error)
        if made.place is None:
            self._events.append(_event(call, Event(tool, {}, None, None)))
        else:
            self._events[made.place] = _event(call, self._events[made.place])
        return call

    def decide(
        self, question: str, blanks: Sequence[Blank], evidence: dict[str, Any], line: int
    ) -> dict[str, Any]:
        alike = [one for one in self._asked if one.line == line]
        if not alike:
            raise Halt
        real = next((x for x in alike if same(self._mask.value(x.evidence), evidence)), alike[0])
        self._asked = [other for other in self._asked if other is not real]
        answer = {
            now.name: self._answer(real.answer[now.name], then, now)
            for then, now in zip(real.blanks, blanks, strict=False)
            if now.name in real.answer
        }
        self._computed += [evidence, answer]
        self.answers.append(Guess(answer) if isinstance(real.answer, Guess) else answer)
        return {blank.name: answer.get(blank.name) for blank in blanks}

    def _answer(self, value: Any, then: Blank, now: Blank) -> Any:
        """The pseudonym, or failing that, the option in the real one's place."""
        if now.many and isinstance(value, list):
            return [self._answer(one, then, replace(now, schema={})) for one in value]
        if isinstance(value, dict) and now.options is None:
            return {key: self._answer(one, then, Blank("")) for key, one in dict.items(value)}
        masked = self._mask.value(value, self._marked.get(repr(value), ()))
        if now.options is None or masked in now.options:
            return masked
        if value not in (then.options or ()) or len(then.options or ()) != len(now.options):
            raise Halt
        return now.options[list(then.options or ()).index(value)]

    def _note(self, real: Any, new: Any) -> None:
        """Remember a value that came out otherwise than its words alone would have."""
        self._computed.append(new)
        for (_, old), (_, now) in zip(leaves(real, ()), leaves(new, ()), strict=False):
            if (text := self._mask.text(as_text(old) or "")) and not same(old, now):
                self._swaps[text] = as_text(now) or ""


def masked_run(run: Run, mask: Pseudonyms) -> Run:
    """With every value swapped word by word, the agent's code included."""
    events = tuple(map(_event, (_masked(call, mask) for call in run.calls), run.events))
    inputs, output = mask.value(run.inputs), mask.value(run.output, OUTPUT)
    return Run(run.name, _masked_trace(run.trace, mask), inputs, events, output)


def _event(call: Call, real: Event) -> Event:
    """Made anew, so that nothing of the real one comes along but its place in the run."""
    result = plain(call.result)
    return Event(call.tool, call.arguments, result, call.error, real.epoch, real.kind, call.result)


def _masked_trace(trace: Trace, mask: Pseudonyms) -> Trace:
    """Without what the agent said and printed, which may hold anything."""

    def step(real: Step) -> Step:
        calls = tuple(Call(call.tool, {}, place=call.place) for call in real.calls)
        error = real.error and real.error.partition(":")[0]
        return Step("", masked_code(real.code, mask), "", error, calls)

    return replace(
        trace,
        inputs=mask.value(trace.inputs),
        steps=tuple(map(step, trace.steps)),
        output=mask.value(trace.output, OUTPUT),
    )


def _masked(call: Call, mask: Pseudonyms) -> Call:
    if call.tool not in WITH_CONTENT:
        masked: Call = call if call.tool in CLOCK_AND_CHANCE else mask.call(call)
        return masked
    arguments = call.arguments | {"path": mask.value(call.arguments["path"])}
    return replace(call, arguments=arguments, error=mask.value(call.error))


def _echoing(call: Call, arguments: dict[str, Any]) -> Any:
    """A reply that repeats an argument repeats the new one."""
    reply = call.result
    for name, old in call.arguments.items():
        if isinstance(reply, str) and len(str(old)) > 1 and name in arguments:
            reply = reply.replace(str(old), str(arguments[name]))
    return reply
