"""Runs a graph's folder, as the runtime does for a user, against a run's tape."""

import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from freeze.errors import ArgumentError, CodecError, InputError
from freeze.executor import Backend
from freeze.guards import GuardTripped
from freeze.journal.records import Stopped
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Message, Reply, judging
from freeze.model.forms import Form
from freeze.model.judgement import Judgement
from freeze.runtime import Graph
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.nodes import LISTENER, within
from freeze.testing.player import most_calls, tools_of
from freeze.testing.tape import Tape
from freeze.tools import Task
from freeze.trace import Call
from freeze.values import decode, encode, plain
from freeze_compiler.evidence.runs import Run
from freeze_compiler.judge.attempts import Asked, Attempt, Made
from freeze_compiler.judge.sandbox import SECONDS, Blank, Ending, Halt
from freeze_compiler.judge.verdicts import Answers, Judge, Verdict, solved, verdict_on


@dataclass(frozen=True)
class Visit:
    """What one node did, and the fields of the state that it set."""

    node: str
    events: Sequence[Made | Asked]
    sets: Mapping[str, Any]


@dataclass(frozen=True)
class Played:
    """`forms` are those of the attempt's decisions, in turn."""

    verdict: Verdict
    visits: Sequence[Visit]
    forms: Sequence[Form]


def play(folder: Folder, judge: Judge, run: Run, answers: Answers | None = None) -> Played:
    """With no `answers`, they are solved for. Code that breaks counts as differing."""
    outsides: dict[Attempt, _Outside] = {}

    def ending(attempt: Attempt) -> Ending:
        outsides[attempt] = _Outside(folder, attempt)
        return outsides[attempt].run(judge.executor)

    if answers is None:
        verdict = solved(run, judge.world, ending)
    else:
        attempt = Attempt(run, judge.world, answers)
        attempt.ending = ending(attempt)
        verdict = verdict_on(attempt)
    outside = outsides[verdict.attempt]
    if verdict.outcome == "stops" and outside.broke:
        verdict = replace(verdict, outcome="differs")
    return Played(verdict, outside.visits, outside.forms)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Ends a run whose nodes compute for too long. Only the main thread can be interrupted."""

    def stop(*_: object) -> None:
        raise Stopped("failed", f"The graph computed for more than {seconds:g} seconds.")

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


class _Outside:
    """The gate and the model of one run, which pass all on to the attempt."""

    def __init__(self, folder: Folder, attempt: Attempt) -> None:
        self._folder, self._attempt = folder, attempt
        self._bind = Tape((), tools_of(folder)).bind
        self._reply: dict[str, Any] = {}
        self.visits: list[Visit] = []
        self.forms: list[Form] = []
        self.broke = False

    def run(self, executor: Backend | None) -> Ending:
        task = Task(self._folder.manifest.task)
        bindings = Bindings(task, self, hand_off=False, executor=executor, on_asking=self._decide)
        graph = Graph(self._folder, Store(IN_MEMORY), bindings, lambda _: self)
        try:
            with within(LISTENER, self._visited), time_limit(6 * SECONDS):
                run = graph.run(self._attempt.run.inputs)
        except InputError as refusal:
            return Ending(None, f"The graph refuses these inputs. {refusal}")
        self.broke = run.status == "failed"
        return Ending(plain(run.output), None if run.status == "done" else run.reason)

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        attempt = self._attempt
        try:
            if attempt.unknown or len(attempt.events) > most_calls(attempt.tape):
                raise Halt(f"it goes on calling {name}")
            return attempt.call(name, (), decode(encode(self._bind(name, args, kwargs))), 0)
        except (ArgumentError, CodecError) as error:
            return Call(name, {}, error=f"{type(error).__name__}: {error}")
        except Halt as halt:
            raise GuardTripped(str(halt)) from None

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        is_refused = judging.evidence_in(messages) is None
        return Reply(judging.as_json(dict.fromkeys(self._reply) if is_refused else self._reply))

    def _decide(self, judgement: Judgement) -> None:
        form = judgement.form
        blanks = [_blank(form, *field) for field in form.schema()["properties"].items()]
        try:
            evidence = decode(encode(dict(judgement.evidence)))
            self._reply = self._attempt.decide(judgement.question, blanks, evidence, 0)
            self.forms.append(form)
        except Halt:
            self._reply = dict.fromkeys(blank.name for blank in blanks)

    def _visited(self, node: str, state: object, update: Mapping[str, Any]) -> None:
        earlier = sum(len(visit.events) for visit in self.visits)
        self.visits.append(Visit(node, self._attempt.events[earlier:], update))


def _blank(form: Form, name: str, schema: dict[str, Any]) -> Blank:
    blank = Blank(name, form.options.get(name), schema["anyOf"][0], form.conditions[name])
    if name not in form.optional:
        return blank
    options = None if blank.many or blank.options is None else [*blank.options, None]
    return replace(blank, options=options, schema=schema)
