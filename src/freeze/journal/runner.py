"""What a person can do with a stored run, whether a graph or an agent does its work."""

import getpass
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from freeze.errors import FreezeError, InputError, StoreError, TraceError
from freeze.journal.gate.edits import as_answer, edited
from freeze.journal.gate.messages import checked_reply
from freeze.journal.history import finished
from freeze.journal.records import ANSWER, FINAL, Entry, Offer, Question, Run, Terms
from freeze.journal.secrets import redact, refuse_secret
from freeze.journal.store import Store
from freeze.journal.undoing import check_cancellable
from freeze.limits import KEY_TEXT
from freeze.system.deadlines import off_the_loop
from freeze.tools import Task, Tool, ToolSpec, by_name
from freeze.tools.signatures import differences
from freeze.trace import Call, Trace

CANCEL_PATIENCE = 10.0  # seconds, since the run's owner may be in a tool that hangs


class Runner(ABC):
    """Takes answers to runs' questions, and carries each on. Several threads may use it at once.

    A method that takes a run also takes its id. Given the `Run`, `approve`, `reject`, `answer` and
    `reply` speak only to the question that it showed. `by` is the name for the record, by default
    the user's on this machine.
    """

    def __init__(self, store: Store, task: Task) -> None:
        self._store = store
        self._task = task

    def get(self, run: str | Run) -> Run:
        """The run as it now stands."""
        return self._store.runs.get(run.id if isinstance(run, Run) else run)

    def writes(self, run: str | Run) -> list[Call]:
        """The writes that a run has made, in order; for a dry run, those that it would make."""
        entries = self._store.calls.entries(self.get(run).id)
        made = [it for it in entries if it.changes_things and it.state == "finished"]
        return [replace(it.call, arguments=it.arguments) for it in made if it.call.took_effect]

    def resume(self, run: str | Run) -> Run:
        """Carry on a run that stopped or was cut off. A finished run is returned as it is."""
        with self._store.own(run_id := self._seen(run).id):
            run = self.get(run_id)
            return run if run.status in FINAL else self._next_turn(run)()

    def approve(
        self, run: str | Run, *, by: str | None = None, arguments: Mapping[str, Any] | None = None
    ) -> Run:
        """Make the call that a waiting run shows as its `question`, and carry on.

        `arguments` are those that you change. A later write, or the run's answer, that may have
        been worked out from an old value then waits for you too.
        """
        seen = self._seen(run)
        if not (arguments or seen.question) and self._was_approved(seen):
            return self.resume(seen)  # somebody else was quicker
        question = self._question(seen, "approval")
        if arguments:
            refuse_secret("edit", dict(arguments), self._secrets_of(seen))
        with self._store.own(seen.id):
            if not _still_open(question, run := self.get(seen)):
                if arguments:
                    raise FreezeError(f"Your edit was not made: run {run.id} was answered first.")
                return run
            turn = self._next_turn(run)
            if arguments:
                tool = self._tool_named(question.tool)
                entry, edits = edited(_entry(self._store, question), arguments, tool, self._task)
                if edits:
                    self._store.calls.edit(question, entry, edits)
            self._store.calls.answer(run.id, True, whoever(by))
            return turn()

    def reject(self, run: str | Run, *, by: str | None = None, reason: str | None = None) -> Run:
        """End a waiting run without making the call. Its earlier writes stand."""
        if (seen := self._seen(run)).status == "rejected":
            return seen
        question = self._question(seen, "approval")
        why = (
            f": {redact(reason.strip(), self._secrets_of(seen))}"
            if reason and reason.strip()
            else "."
        )
        with self._store.own(seen.id):
            if _still_open(question, self.get(seen)):
                self._store.calls.answer(seen.id, False, by := whoever(by))
                said = f"The call to {question.tool} was rejected by {by}{why}"
                self._store.runs.set_status(seen.id, "rejected", reason=said)
            return self.get(seen)

    def answer(self, run: str | Run, answer: Mapping[str, Any], *, by: str | None = None) -> Run:
        """Answer the decision that a run waits on, or settle a doubt, and carry on.

        A decision takes the fields of its question's `schema`. A doubt takes
        `{"happened": True, "result": ...}`, or `{"happened": False}` to have the write made.
        """
        question = self._question(seen := self._seen(run), "decision", "doubt")
        if not isinstance(answer, Mapping):
            raise InputError(f"An answer is a dict of fields, not a {type(answer).__name__}.")
        refuse_secret("answer", dict(answer), self._secrets_of(seen))
        with self._store.own(seen.id):
            if not _still_open(question, run := self.get(seen)):
                return run
            turn = self._next_turn(run)
            if question.call.node == ANSWER:
                values = as_answer(question, answer)
                self._store.calls.put(finished(_entry(self._store, question), values))
                self._store.calls.answer(run.id, values, whoever(by))
                return turn()
            if question.kind == "decision":
                return turn(Offer(question.call, answer, whoever(by)))
            result = partial(self._result_given, run, question.tool, answer)
            _settle_doubt(self._store, question, answer, whoever(by), result)
            return turn()

    def reply(self, run: str | Run, text: str, *, by: str | None = None) -> Run:
        """Give the user's reply to the message that a run shows as its `question`, and carry on."""
        question = self._question(seen := self._seen(run), "message")
        text = checked_reply(text, self._secrets_of(seen))
        with self._store.own(seen.id):
            if not _still_open(question, run := self.get(seen)):
                first = self._store.calls.questions(run.id)[question.number - 1]
                if first.answer != text:  # else it is this reply, delivered twice
                    raise FreezeError(f"Your reply was not taken: run {run.id} has moved on.")
                return run
            turn = self._next_turn(run)
            self._store.calls.put(finished(_entry(self._store, question), text))
            self._store.calls.answer(run.id, text, whoever(by))
            return turn()

    def cancel(self, run: str | Run, *, undo: bool = False, by: str | None = None) -> Run:
        """End a run. With `undo`, take back its writes, newest first, even if it has ended."""
        with self._store.own(run_id := self._seen(run).id, CANCEL_PATIENCE):
            run = self.get(run_id)
            if run.status == "undone" or (run.status == "cancelled" and not undo):
                return run
            check_cancellable(run, self._store.runs.terms(run.id), undo=undo)
            turn = self._prepare(run, check_tools=undo)
            self._store.runs.cancel(run.id, undo=undo, by=whoever(by))
            if run.trace and undo:
                _disown(Path(run.trace), whoever(by))
            return turn()

    @abstractmethod
    def _prepare(self, run: Run, *, check_tools: bool = True) -> Callable[..., Run]:
        """What takes the run's next turn. If it cannot go on, this raises and changes nothing."""

    @abstractmethod
    def _result_given(self, run: Run, tool: str, answer: Mapping[str, Any]) -> Any:
        """What a write in doubt returned, given the answer that it happened."""

    def _carry_on(self, run: Run) -> Run:
        """`resume`, with nobody at hand to be told of an error: it goes on the run's record."""
        try:
            return self.resume(run)
        except StoreError:
            raise
        except FreezeError as error:  # another try would meet the same
            return self._fail(run, str(error))
        except SystemExit as ending:  # it would end this process, and then the next
            return self._fail(run, cut_off_by(ending, run))

    def _fail(self, run: Run, reason: str) -> Run:
        with self._store.own(run.id):
            if self._store.runs.status(run.id) == "running":
                self._store.runs.set_status(run.id, "failed", reason=reason)
            return self.get(run)

    def _tool_named(self, name: str) -> Tool | None:
        return by_name(self._task.tools).get(name)

    def _next_turn(self, run: Run) -> Callable[..., Run]:
        """A run that is only to be ended makes no more calls, so its tools may have changed."""
        ending = self._store.runs.cancellation(run.id)
        return self._prepare(run, check_tools=not ending or ending.undo)

    def _check_key(self, key: str | int | None) -> None:
        if key is not None and not (str(key).strip() and str(key).isprintable()):
            raise InputError(f"The key {key!r} is blank or has control characters. Give another.")
        if len(str(key)) > KEY_TEXT:
            raise InputError(f"The key has over {KEY_TEXT} characters. Give a shorter one.")
        refuse_secret("key", key, self._task.secrets)

    def _secrets_of(self, run: Run) -> set[str]:
        """With those that it began with, since the side that answers may not have its task."""
        return {*self._task.secrets, *self._store.runs.terms(run.id).secrets}

    def _seen(self, run: str | Run) -> Run:
        return run if isinstance(run, Run) else self.get(run)

    def _question(self, run: Run, *kinds: str) -> Question:
        if run.question is None or run.question.kind not in kinds:
            wanted = " or ".join(kinds).replace("message", "reply")
            hint = "" if run.question or run.status in FINAL else " Resume it to carry it on."
            if run.question and run.question.kind == "message":
                hint = " It has asked its user something. Reply to that, or cancel the run."
            raise FreezeError(
                f"Run {run.id} waits for no {wanted}: its status is {run.status}.{hint}"
            )
        return run.question

    def _was_approved(self, run: Run) -> bool:
        asked = self._store.calls.questions(run.id) if run.status in ("running", "done") else []
        return any(each.answer is True for each in asked)


class Starter(Runner):
    """A runner that also starts runs."""

    @abstractmethod
    def start(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run: ...

    def run(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run:
        """Start a run. The same `key` again continues or returns that same run."""
        return self.resume(self.start(inputs, key))

    async def arun(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run:
        """`run`, with async tools on the caller's loop. Cancelled, it makes no more calls."""
        return await off_the_loop(partial(self.run, inputs, key))


def changed_tools(terms: Terms, tools: Iterable[Tool]) -> list[str]:
    """How the tools differ from those that a run began with."""
    then, now = [ToolSpec(**each) for each in terms.tools], {it.name: it for it in tools}
    return list(differences(then, now)) + [
        # A write that was sent without a key would be sent again with one.
        f"{old.name} {'now takes an' if keyed else 'no longer takes an'} idempotency_key"
        for old in then
        if old.name in now
        and (keyed := now[old.name].takes_idempotency_key) != ("key" in old.protections)
    ]


def cut_off_by(ending: SystemExit, run: Run) -> str:
    return (
        f"Run {run.id} was cut off, since a tool or a node called sys.exit({ending.code!r}). "
        "Have it return or raise instead, and resume the run."
    )


def whoever(by: str | None) -> str:
    """The name for the record: the one given, or the user's on this machine."""
    try:
        return by or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def _disown(file: Path, by: str) -> None:
    """Keep the compiler from learning from a run whose writes are taken back."""
    with suppress(TraceError):  # it has gone, or is of a run that never answered
        trace = Trace.load(file).reviewed(accept=False, by=by, reason="its run was undone")
        trace.save(file.parent)


def _settle_doubt(
    store: Store, question: Question, answer: Mapping[str, Any], by: str, result: Callable[[], Any]
) -> None:
    happened = answer.get("happened")
    if not isinstance(happened, bool) or answer.keys() - {"happened", "result"}:
        raise InputError(
            f'Say whether {question.tool} happened: {{"happened": False}}, or '
            '{"happened": True, "result": ...} with what it would have returned.'
        )
    entry = _entry(store, question)
    unsent = replace(entry, state="planned", error=None)
    store.calls.put(finished(entry, result()) if happened else unsent)
    store.calls.answer(question.call.run, dict(answer), by)


def _entry(store: Store, question: Question) -> Entry:
    return next(it for it in store.calls.entries(question.call.run) if it.id == question.call)


def _still_open(question: Question, run: Run) -> bool:
    """Another process may have moved the run on, even to a new question."""
    return run.question is not None and run.question.number == question.number
