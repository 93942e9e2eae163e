"""The one gate that every tool call passes, whether an agent or a frozen node makes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Any

from freeze.errors import ArgumentError, CodecError, LimitError, NeverMade, PartlyMade
from freeze.journal.gate.attempts import Outcome, attempt
from freeze.journal.gate.early import EarlyRead
from freeze.journal.gate.edits import outdating, values_of
from freeze.journal.gate.making import describe, make
from freeze.journal.gate.messages import User, converse
from freeze.journal.history import History, Visit, finished, show
from freeze.journal.records import Entry
from freeze.journal.secrets import holds_secret, redact
from freeze.tools import Task, Tool, is_ask_user, is_built_in
from freeze.tools.arguments import as_kept, checked, copied, in_full
from freeze.tools.built_in.files import as_changed, bearing_on
from freeze.tools.calls.hooks import call_with
from freeze.tools.rules import plainly, verdict
from freeze.tools.tool import IDEMPOTENCY_KEY
from freeze.trace import DECLINED, DENIED, IN_DOUBT, IN_PART, UNAPPROVED, Call
from freeze.values import carried, digest

Confirm = Callable[[Tool, dict[str, Any]], bool]
NOT_MINE_TO_SAY: Any = object()  # from a `confirm` that leaves an approval to a person
_TO_REFUSE = " (A tool that says no, having changed nothing, should raise freeze.Refused.)"


class CutOff(KeyboardInterrupt):
    """Ctrl-C, while a tool was at work on this call."""

    def __init__(self, call: Call) -> None:
        super().__init__(f"Interrupted during a call to {call.tool}.")
        self.call = call


@dataclass(frozen=True)
class Manner:
    """How a gate treats its calls, beyond what the task says.

    Where the run `can_wait`, a call that needs a person parks it. Otherwise that call fails, and
    the caller goes on. `confirm` is asked about every write, and gives approvals on the spot.
    `time_limit` holds for tools with no `timeout`. With a `stand_in`, no write is made, and that
    gives its result. `built_ins` are the tools for files, the clock and chance. `consent` hears
    each write before anybody is asked to approve it, and may stop the run. A `user` replies to
    messages on the spot. `surprise_in` says what in a call's result should hand the run off.
    """

    can_wait: bool = True
    confirm: Confirm | None = None
    time_limit: float | None = None
    stand_in: Callable[[Tool], Any] | None = None
    built_ins: Mapping[str, Tool] = field(default_factory=dict)
    consent: Callable[[Entry], None] | None = None
    user: User | None = None
    surprise_in: Callable[[Call], str | None] | None = None


class Gate:
    """Checks the arguments, applies the policy, journals the intent, calls, journals the result."""

    _values: dict[str, Any]  # the arguments of the call in hand, as its tool takes them

    def __init__(self, task: Task, visit: Visit, manner: Manner | None = None) -> None:
        self._task = task
        self._visit = visit
        self._history: History = visit.history
        self._manner = manner or Manner()
        self._tools = {it.name: it for it in task.tools} | {**self._manner.built_ins}

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        """Make one call. A refusal or a tool's exception is the result's `error`."""
        if name not in self._tools:
            return Call(name, {}, error=f"NameError: There is no tool named {name!r}.")
        tool = self._tools[name]
        arguments: dict[str, Any] = {}
        try:
            bound = carried(tool.bind(args, kwargs))
            if holds_secret(bound, self._task.secrets):
                raise ArgumentError(f"{name}() was given a secret. Let the tool read it itself.")
            arguments = bound
            arguments, self._values = checked(tool, bound)
            is_whole = len(bound) == len(tool.signature.parameters)
            is_as_asked = is_whole and not any(map(tool.transforms, bound))
            full = None if is_as_asked else in_full(tool, self._values)
        except (ArgumentError, CodecError) as error:
            return Call(name, arguments, error=describe(error, self._task))
        if is_built_in(name):
            entry = self._visit.aside(tool.effect, name, arguments)
            arguments = self._values = entry.arguments
        else:
            entry = self._visit.advance(tool.effect, name, arguments, self._values)
            if entry.id not in self._history.entries:
                entry = entry if full is None else self._as_made(entry, full)
            elif entry.state != "finished":
                is_edited = any(it.call == entry.id for it in self._history.edits)
                self._values = (
                    values_of(self._history, tool, entry)
                    if is_edited
                    else as_kept(tool, self._values, entry.arguments)
                )
        if entry.state != "finished" or self._history.may_try_again(entry):
            entry = self._carry_out(tool, entry)
        made = Call(name, arguments, entry.result, entry.error)
        if self._manner.surprise_in and (surprise := self._manner.surprise_in(made)):
            self._history.surprise(surprise)
        return made

    def foresee(
        self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> EarlyRead | None:
        return EarlyRead.of(self._task, self._tools[name], args, kwargs)

    def _as_made(self, entry: Entry, full: dict[str, Any]) -> Entry:
        """A default or a validator may bring in a secret, which no journal may hold."""
        full = {name: it for name, it in full.items() if not holds_secret(it, self._task.secrets)}
        if digest(full) == entry.digest:
            return entry
        return replace(entry, arguments=full, asked=entry.arguments)

    def settle(self, entry: Entry) -> Entry:
        """Find out what became of a write with an intent and no result, or stop in doubt.

        It comes back finished, or planned if it is known not to have happened.
        """
        try:
            tool = self._tools[entry.tool]
            self._values = values_of(self._history, tool, entry)
        except (ArgumentError, KeyError):  # the tool has gone, or takes other arguments now
            self._history.park(entry, "doubt", f"{show(entry)} may or may not have happened.")
        return self._settle(tool, entry)

    def _settle(self, tool: Tool, entry: Entry, advice: str = "") -> Entry:
        history = self._history
        doubt = entry.error or "The run was cut off during it."
        if reconcile := tool.reconcile:
            offered = tool.with_defaults(copied(self._values))
            offered[IDEMPOTENCY_KEY] = _key(entry)
            reading = replace(tool, effect="read", reconcile=None, undo=None)
            found = attempt(reading, lambda: call_with(reconcile, offered), self._manner.time_limit)
            absent = found.result is None or found.result is False
            if found.error:
                doubt += f" Its reconcile failed: {describe(found.error, self._task)}"
            elif found.result:
                history.answer({"happened": True}, "reconcile")
                returns_nothing = tool.signature.return_annotation is type(None)
                return self._finish(tool, entry, None if returns_nothing else found.result)
            # While its sender lives, a request may still be on its way.
            elif absent and entry.error is None:
                history.answer({"happened": False}, "reconcile")
                history.meter.writes -= 1
                return history.record(replace(entry, state="planned"), commit=False)
        if self._manner.can_wait:
            reason = f"{show(entry)} may or may not have happened. {doubt}{advice}"
            history.park(entry, "doubt", reason)
        return history.record(finished(entry, error=f"{doubt} {IN_DOUBT}"), commit=True)

    def _carry_out(self, tool: Tool, entry: Entry) -> Entry:
        if entry.state == "started" and not tool.takes_idempotency_key:
            entry = self._settle(tool, entry)
            if entry.state == "finished":
                return entry
        if entry.state != "started" and (refusal := self._admit(tool, entry)):
            return self._history.record(finished(entry, error=refusal), commit=False)
        if is_ask_user(tool):
            return self._tell(entry)
        return self._write(tool, entry) if tool.effect == "write" else self._read(tool, entry)

    def _admit(self, tool: Tool, entry: Entry) -> str | None:
        """Stop the run, or give an error, unless the call may be made."""
        history, manner, is_write = self._history, self._manner, tool.effect == "write"
        if is_built_in(tool.name) and not is_write:  # the grants have allowed it
            return None
        if is_write and manner.consent:
            manner.consent(entry)
        ruled = verdict(tool, copied(self._values), self._task.policy)
        if ruled == "deny" and manner.can_wait:
            history.stop("rejected", f"The task's policy denies {show(entry)}.")
        if ruled == "deny":
            return DENIED
        changes_things = is_write and not is_ask_user(tool)
        if changes_things and (reason := history.meter.against_write()):
            history.stop("failed", reason)
        edit = outdating(history, entry) if is_write else None
        needs_approval = edit or ruled == "ask" or history.was_put_up_for_approval(entry)
        is_put_to_somebody = needs_approval or (changes_things and manner.confirm)
        if history.is_approved(entry) or not is_put_to_somebody:
            return None
        if is_write and manner.stand_in:
            return None
        if manner.confirm:
            said = manner.confirm(tool, carried(entry.arguments))
            if said is not NOT_MINE_TO_SAY:
                return None if plainly(said) else DECLINED
        if manner.can_wait:
            why = edit and f"{edit}, and this call was worked out without that."
            history.park(
                entry, "approval", f"{show(entry)} needs approval. {why or ''}".strip(), text=why
            )
        return UNAPPROVED

    def _tell(self, entry: Entry) -> Entry:
        history, manner = self._history, self._manner
        if manner.stand_in:  # a made-up reply would show what some other user wanted
            reason = f"The dry run ends here, where it would ask: {entry.arguments['message']}"
            history.stop("needs_model", reason)
        return converse(history, entry, manner.user, self._task.secrets, can_wait=manner.can_wait)

    def _read(self, tool: Tool, entry: Entry) -> Entry:
        ready, writes = self._visit.ready, self._history.meter.writes
        early = ready.take(EarlyRead(self._task, tool, self._values).key(writes)) if ready else None
        outcome: Outcome = early or self._attempt(tool, entry)
        if outcome.error is None:
            return self._finish(tool, entry, outcome.result)
        entry = finished(entry, error=describe(outcome.error, self._task))
        self._history.outage = entry if outcome.passing else None
        return self._history.record(entry, commit=False)

    def _write(self, tool: Tool, entry: Entry) -> Entry:
        history, sent_before = self._history, entry.state == "started"
        history.meter.writes += not sent_before
        if stand_in := self._manner.stand_in:
            history.record(finished(entry), commit=False)  # listed, even if no result is known
            return self._finish(tool, entry, None if is_built_in(tool.name) else stand_in(tool))
        entry = history.record(replace(entry, state="started"), commit=True)
        try:
            outcome = self._attempt(tool, entry)
        except CutOff:
            if (tool.timeout or inf) < inf:  # on a thread of its own, which Ctrl-C does not end
                history.record(replace(entry, error="Ctrl-C left it at work."), commit=True)
            raise
        happened = outcome.error is None or isinstance(outcome.error, PartlyMade)
        never = isinstance(outcome.error, NeverMade)
        if sent_before and (happened or never):
            history.answer({"happened": happened}, "a retry under its key")
        if outcome.error is None:
            return self._finish(tool, entry, outcome.result)
        error = describe(outcome.error, self._task)
        if happened:
            return history.record(finished(entry, error=f"{error} {IN_PART}"), commit=True)
        if outcome.unsure or (sent_before and not never):  # a refusal is of this try alone
            entry = history.record(replace(entry, error=error), commit=True)
            return self._settle(tool, entry, "" if outcome.passing or sent_before else _TO_REFUSE)
        if outcome.passing and self._manner.can_wait:  # nobody said no, so it is still to be made
            history.meter.writes -= 1
            history.record(replace(entry, state="planned"), commit=True)
            history.stop("failed", f"The tool {tool.name} is out of reach: {error}")
        return history.record(finished(entry, error=error), commit=True)

    def _attempt(self, tool: Tool, entry: Entry) -> Outcome:
        def work() -> Any:  # on a copy, since a tool may change what it is given
            key = _key(entry) if tool.takes_idempotency_key else ""
            return tool.invoke(copied(self._values), idempotency_key=key)

        if self._manner.stand_in and tool.name.startswith("files."):
            work = self._after_listed_writes(entry, work)
        notes = {"gen_ai.tool.call.id": "/".join(map(str, entry.id))}
        try:
            return make(self._task, tool, work, self._manner.time_limit, notes)
        except KeyboardInterrupt as interrupt:
            doubt = "KeyboardInterrupt: The call was cut off, and may or may not have taken effect."
            raise CutOff(Call(tool.name, entry.call.arguments, error=doubt)) from interrupt

    def _after_listed_writes(self, read: Entry, work: Callable[[], Any]) -> Callable[[], Any]:
        """In a dry run, code still reads back the files that it would have written."""
        path, entries = read.arguments["path"], self._history.entries.values()
        writes = (it for it in entries if it.kind == "write" and is_built_in(it.tool))
        changes = bearing_on(path, ((it.tool, it.arguments) for it in writes if not it.error))
        return partial(as_changed, read.tool, path, changes, work) if changes else work

    def _finish(self, tool: Tool, entry: Entry, result: Any) -> Entry:
        try:
            entry = finished(entry, redact(carried(result), self._task.secrets))
        except CodecError as error:
            # Without the value: a shortened repr could hold a part of a secret.
            plain_data = "The tool must return plain data, dataclasses or pydantic models."
            lost = (
                f"CodecError: The call was made, but its result, a {type(result).__name__}, cannot "
                f"be recorded. {error if isinstance(error, LimitError) else plain_data}"
            )
            entry = finished(entry, error=lost)
        return self._history.record(entry, commit=tool.effect == "write")


def _key(entry: Entry) -> str:
    return digest(list(entry.id))[:32]
