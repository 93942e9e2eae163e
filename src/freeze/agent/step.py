"""A step under way. All that it asks of tools and models goes through the journal."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from freeze.agent.managed import Managed, call_of
from freeze.agent.repeats import Made, Repeats
from freeze.agent.settings import Settings
from freeze.agent.streaming import Stream
from freeze.errors import ArgumentError, CodecError, InputError, LimitError
from freeze.executor.host import Outcome
from freeze.journal.gate import CutOff, Gate, Manner
from freeze.journal.gate.caller import Caller
from freeze.journal.history import History, Visit, finished, show
from freeze.journal.history.meter import Meter
from freeze.journal.records import AGENT, CallId, Entry, Kind
from freeze.journal.secrets import redact
from freeze.model import Message, Model, Reply, ask
from freeze.system.deadlines import at_once
from freeze.tools import Budget, Task, Tool, by_name, is_ask_user
from freeze.tools.built_in import built_in_tools
from freeze.trace import Call, Judgement, Place, Step, Trace
from freeze.values import carried, leaves

FINAL_ANSWER = "final_answer"
# The reply is a step's entry 0, and its calls follow. These may come before or after any.
_CHECK, _PLAN, _OUTCOME = -3, -2, -1
_UNREAD = (
    "UnreadReply: This write was not made, since nothing has judged the user's reply. Read it "
    "with decide(...) first. The same message again gets the same reply, and is not sent twice."
)


@dataclass(frozen=True)
class Venture:
    """One agent's part in a run. `delegate` does a managed agent's."""

    settings: Settings
    task: Task
    history: History
    repeats: Repeats
    can_wait: bool
    delegate: "Callable[[Venture, dict[str, Any]], Iterator[Trace]]"
    node: str = AGENT
    base: Path = field(default_factory=Path.cwd)  # the working folder

    @cached_property
    def built_ins(self) -> dict[str, Tool]:
        return built_in_tools(self.settings.grants(self.base), self.base)


class LiveStep:
    """`before` is what came of the step, if an earlier process finished it."""

    def __init__(self, venture: Venture, number: int) -> None:
        self._venture, self._number, self._history = venture, number, venture.history
        self._tools = by_name(venture.task.tools)
        outcome = self._journalled(_OUTCOME)
        self.before: dict[str, Any] | None = outcome.result if outcome else None
        self._next = 0
        self._aside = Visit(self._history, venture.node, number)
        self.used = Meter(Budget())
        self.code = ""
        self.made: list[Made] = []
        self.repeated: list[Made] = []
        self.overtaken = False  # whether a repeated write may have been undone since it was made
        self.judgements: list[Judgement] = []
        self._unread: list[str] = []  # the replies that came after this step was written

    def plan(self, messages: Sequence[Message], *, due: bool) -> str | None:
        if self._journalled(_PLAN) or (due and not self._journalled(0)):
            return str(self._ask(self._visit(_PLAN), "plan", messages, None).result["text"])
        return None

    def ask(
        self, name: str, messages: Sequence[Message], schema: dict[str, Any] | None, **notes: Any
    ) -> Entry:
        """The model's reply. `notes` are kept beside it."""
        return self._ask(self._visit(), name, messages, schema, **notes)

    def amend(self, reply: Entry, **notes: Any) -> None:
        self._history.record(finished(reply, reply.result | notes), commit=False)

    def call(self, name: str, args: list[Any], kwargs: dict[str, Any], place: Place | None) -> Call:
        tool, repeats = self._tools[name], self._venture.repeats
        if earlier := repeats.answer(tool, args, kwargs, self.repeated):
            self.repeated.append((tool, earlier))
            self.overtaken |= repeats.was_overtaken(earlier)
            return earlier
        if self._is_too_soon(tool):
            return Call(name, {}, error=_UNREAD)
        try:
            if isinstance(tool.function, Managed):
                call = self._delegate(tool, tool.function, args, kwargs)
            else:
                call = self._gate(self._venture.task).call(name, args, kwargs)
        except CutOff as cut:
            self.made.append((tool, replace(cut.call, place=place)))
            raise
        self.made.append((tool, call := replace(call, place=place)))
        repeats.note(tool, call)
        if is_ask_user(tool) and not call.error:
            self._unread.append(call.result.strip().casefold())
        self._history.commit()  # a read too, so that none is made again after a kill
        return call

    def call_built_in(self, name: str, kwargs: dict[str, Any], place: Place | None) -> Call:
        tools = self._venture.built_ins
        if self._is_too_soon(tools[name]):
            return Call(name, {}, error=_UNREAD)
        gate = Gate(self._venture.task, self._aside, replace(self._manner, built_ins=tools))
        caller = self._venture.settings.stand_in or gate
        call = replace(caller.call(name, (), kwargs), place=place)
        self.made.append((tools[name], call))
        return call

    def note(self, judgement: Judgement) -> None:
        self.judgements.append(judgement)
        self._unread = [it for it in self._unread if not _holds(judgement.evidence, it)]

    def _is_too_soon(self, tool: Tool) -> bool:
        """Code that was written before a reply could take a "no", or an "only if", for a yes."""
        return bool(self._unread) and tool.effect == "write" and not is_ask_user(tool)

    def read_at_once(self, reads: Sequence[tuple[str, dict[str, Any]]]) -> list[Call]:
        gates = [(self._gate(self._venture.task), *read) for read in reads]

        def read(gate: Caller, name: str, arguments: dict[str, Any]) -> Call:
            call = gate.call(name, (), arguments)
            self._history.commit()
            return call

        calls = at_once([partial(read, *each) for each in gates])
        self.made += [(self._tools[call.tool], call) for call in calls]
        return calls

    def vet(self, answer: Any) -> Call:
        """The answer as the task's type, or the error with which it is sent back to the model."""
        entry = self._visit().advance("step", FINAL_ANSWER, {"answer": answer})
        if entry.state != "finished":  # a check may be costly, or say otherwise another time
            entry = self._history.record(
                finished(entry, *vetted(self._venture.task, answer)), commit=False
            )
        return entry.call

    def check_once(self, check: Callable[[Trace], Trace], trace: Trace) -> Trace:
        """What the task's check made of this run when it ended: later writes may sway it."""
        visit = Visit(self._history, self._venture.node, self._number, _CHECK)
        if (entry := visit.advance("step", "check", {})).state != "finished":
            entry = self._history.record(finished(entry, error=check(trace).error), commit=True)
        return replace(trace, status="rejected", error=entry.error) if entry.error else trace

    def settle(self, outcome: Outcome, **notes: Any) -> Outcome:
        """Journal what came of the step. If it was finished before, that must be the same."""
        self._history.check()
        for entry in list(self._history.entries.values()):
            if entry.kind == "write" and self._ordinal_of(entry.id) >= self._next:
                _diverged(self._history, self._number, f"it no longer calls {show(entry)}")
        ending = {"error": outcome.error, "answered": outcome.answered, "entries": self._next}
        if self.before is None:
            seen = {name: getattr(outcome, name) for name in ("printed", "shown", "changed")}
            entry = self._visit(_OUTCOME).advance("step", "outcome", {})
            with suppress(LimitError):  # too much to keep: a resumed run does this step again
                self._history.record(finished(entry, ending | seen | notes), commit=True)
            return outcome
        if ending != {name: self.before[name] for name in ending}:
            _diverged(self._history, self._number, outcome.error or "it makes other calls")
        return replace(outcome, **{it: self.before[it] for it in ("printed", "shown", "changed")})

    def record(self, reply: str, plan: str | None, outcome: Outcome) -> Step:
        return Step(
            *(reply, self.code, outcome.printed, outcome.error),
            calls=tuple(call for _, call in self.made),
            judgements=tuple(self.judgements),
            shown=outcome.shown,
            changed=outcome.changed,
            plan=plan,
            tokens=self.used.tokens,
            cost=self.used.cost,
        )

    def _ordinal_of(self, call: CallId) -> int:
        """Its place in this step, or that of the managed agent that made it. Else -1."""
        if call[1:3] == (self._venture.node, self._number):
            return call.ordinal
        within = f"{self._venture.node}/{self._number}."
        if call.node.startswith(within):
            return int(call.node.removeprefix(within).partition("/")[0])
        return -1

    def _journalled(self, ordinal: int) -> Entry | None:
        call = CallId(self._history.run_id, self._venture.node, self._number, ordinal)
        return self._history.entries.get(call)

    def _visit(self, ordinal: int | None = None) -> Visit:
        """One for each entry, so that calls made at once keep their places."""
        if ordinal is None:
            ordinal, self._next = self._next, self._next + 1
        kind = Visit if self.before is None else _Retracing
        return kind(self._history, self._venture.node, self._number, ordinal)

    def _gate(self, task: Task) -> Caller:
        return self._venture.settings.stand_in or Gate(task, self._visit(), self._manner)

    @property
    def _manner(self) -> Manner:
        settings = self._venture.settings
        stand_in = (lambda _: None) if settings.dry_run else None
        can_wait, seconds = self._venture.can_wait, settings.step_timeout
        return Manner(can_wait, settings.confirm, seconds, stand_in, user=settings.user)

    def _ask(
        self,
        visit: Visit,
        name: str,
        messages: Sequence[Message],
        schema: dict[str, Any] | None,
        **notes: Any,
    ) -> Entry:
        history, settings = self._history, self._venture.settings
        entry = visit.advance("reply", name, {})
        if entry.state != "finished":
            history.allow_model_call()
            with self._model_for(name) as model:
                reply = ask(model, messages, schema, settings.model_timeout)
                history.count_model_call(reply)
                history.answer(None, "a hand-off")  # whatever a graph had asked no longer matters
                said = vars(reply) | {"text": reply.text or ""}
                entry = history.record(finished(entry, said | notes), commit=True)
        self.used.add(reply_of(entry))
        return entry

    def _model_for(self, name: str) -> AbstractContextManager[Model]:
        """A judgement is the code's business, so it is not streamed."""
        settings = self._venture.settings
        if settings.on_token and name in ("model", "plan"):
            return Stream(settings.model, settings.on_token, self._venture.task.secrets)
        return nullcontext(settings.model)

    def _delegate(
        self, tool: Tool, managed: Managed, args: list[Any], kwargs: dict[str, Any]
    ) -> Call:
        venture = self._venture
        node = f"{venture.node}/{self._number}.{self._next}"
        asked = self._gate(managed.doorway(tool, venture.task)).call(tool.name, args, kwargs)
        if asked.error:
            return asked
        settings, task = managed.under(venture.task, venture.settings)
        try:
            task.check_inputs(asked.arguments)
        except InputError as error:
            return replace(asked, error=f"ArgumentError: {error}")
        own = replace(venture, settings=settings, task=task, node=node)
        trace = None
        try:
            for so_far in venture.delegate(own, asked.arguments):
                trace = so_far
        except BaseException:  # the whole run stops, and must not lose these calls
            if trace:
                trace = replace(trace, status="failed", error="The run stopped.")
                self.made.append((tool, call_of(tool.name, asked.arguments, trace)))
            raise
        assert trace
        self.used.model_calls += trace.model_calls
        self.used.tokens += trace.tokens
        self.used.cost += trace.cost
        return call_of(tool.name, asked.arguments, trace)


class _Retracing(Visit):
    """A visit to a finished step, which may only get what the journal has."""

    def advance(
        self, kind: Kind, name: str, arguments: dict[str, Any], values: Any = None
    ) -> Entry:
        entry = super().advance(kind, name, arguments, values)
        if entry.state != "finished":
            _diverged(self.history, entry.id.visit, f"it makes a new call to {name}")
        return entry


def _holds(evidence: Any, text: str) -> bool:
    return any(isinstance(it, str) and text in it.casefold() for it in leaves(evidence))


def reply_of(entry: Entry) -> Reply:
    return Reply(**{name: entry.result[name] for name in Reply.__dataclass_fields__})


def finished_steps(entries: Iterable[Entry]) -> int:
    """How many steps these entries of one agent's bring to an end."""
    return sum(entry.id.ordinal == _OUTCOME for entry in entries)


def _diverged(history: History, number: int, how: str) -> None:
    history.stop(
        "failed",
        f"The agent's variables cannot be brought back, since step {number} does not go as it did: "
        f"{how}. Restore the files and packages that it used, or cancel the run.",
    )


def vetted(task: Task, answer: Any) -> tuple[Any, str | None]:
    from freeze.tools.schemas import annotations

    try:
        if task.answer is not None:
            typed = inspect.Parameter(
                "answer", inspect.Parameter.KEYWORD_ONLY, annotation=task.answer
            )
            answer = annotations.convert(FINAL_ANSWER, typed, answer)
        kept = carried(answer)
    except (ArgumentError, CodecError) as error:
        return None, f"AnswerError: {error}"
    for check in task.answer_checks:
        name = getattr(check, "__name__", "")
        try:
            if check(deepcopy(answer)):
                continue
            fault = f"The answer does not pass the check {name}. {inspect.getdoc(check) or ''}"
        except Exception as error:
            fault = f"The answer does not pass the check {name}: {error}"
        return None, redact(f"AnswerError: {fault}".strip(), task.secrets)
    return kept, None
