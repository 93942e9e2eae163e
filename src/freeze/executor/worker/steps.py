"""The process that holds the agent's variables and runs its steps."""

import _thread
import gc
import os
import resource
import signal
import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any, NoReturn

from freeze.executor.protocol import PRINT_LIMIT, Message
from freeze.executor.worker import kinds, packages
from freeze.executor.worker.changes import Changes
from freeze.executor.worker.confinement import confine, usable
from freeze.executor.worker.link import Link, Printer
from freeze.executor.worker.namespace import exception_for, restricted_builtins
from freeze.executor.worker.outside import Outside
from freeze.executor.worker.source import Source, rebinding_error
from freeze.executor.worker.spare import Spare
from freeze.values import decode, encode, for_code

# A process that has grown by more is not used again, so that each step has much the same room.
_MOST_GROWTH = 32 << (20 if sys.platform == "darwin" else 10)  # 32 MB, as getrusage counts


class Worker:
    _source: Source

    def __init__(self, scratch: str) -> None:
        self._link = Link()
        self._printer = Printer(lambda text: self._link.send("print", text=text))
        self._spare = Spare(self._woken)
        self._outside = Outside(self._ask, self._here)
        self._calling = _thread.RLock()  # the code's threads take turns at calling tools
        self._steps = 0
        # An alarm that nobody handles kills the process, even inside a loop in C.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])

        start = self._link.receive()
        grants = start["grants"]
        sys.path += grants["path"]
        sys.meta_path.append(packages.GrantedModules(grants["modules"]))
        own = [scratch] * grants["scratch"]
        folders = start["base"], scratch if own else None, grants["temporary"]
        self._outside.set_up(*folders, start["recorded"])
        for name in start["imports"]:
            if name.startswith("freeze."):  # whose files are out of reach once it is confined
                __import__(name)
        unconfined = None
        if rules := grants["confine"]:
            read, write = rules["read"], rules["write"] + own
            before = usable(read, write)
            unconfined = confine(read, write)
            if barred := before - usable(read, write):  # the host then ends this worker
                self._link.send("barred", grants=[" ".join(each) for each in sorted(barred)])
        if self._outside.readings.replaying and (unconfined or not rules):
            self._outside.forbid_changes(scratch)
        self._define(start)
        self._link.silence_streams()
        python = f"{sys.implementation.name} {sys.version.split()[0]}"
        self._link.send("ready", python=python, unconfined=unconfined)

    def _define(self, start: Message) -> None:
        self._decode = partial(for_code, pandas="pandas" in start["imports"])
        self._reserved = {name: self._stub(name, takes_kinds=False) for name in start["tools"]}
        self._reserved["final_answer"] = self._final_answer
        self._answers_are_vetted = "final_answer" in start["functions"]
        builtins = restricted_builtins(start["imports"], files=start["grants"]["files"])
        builtins |= {name: self._stub(name, takes_kinds=True) for name in start["functions"]}
        main = sys.modules["__main__"] = ModuleType("__main__")
        self._variables = vars(main)
        self._variables.update(self._decode(start["inputs"]))
        self._variables.update(self._reserved, __builtins__=builtins)
        self._changes = Changes(self._variables, self._reserved)

    def serve(self) -> NoReturn:
        while True:
            self._spare.make()
            if (request := self._link.receive()).get("reset"):
                request = self._serve_without_forking(request)
            match request:
                case {"op": "step"}:
                    self._run(request)
                case {"op": "versions", "names": names}:
                    found = {name: packages.version(name) for name in names}
                    self._link.send("versions", packages=found)
                    self._spare.take_over()  # which forgets what that imported
                case _:  # a tool's result, for a process that died waiting for it
                    self._link.send("died", late=False)
            self._spare.dismiss()

    def _run(self, step: Message) -> None:
        self._files_before = set() if step["keep"] else self._outside.temporary_files()
        try:
            self._succeed(shown=_shown(self._value_of(step)))
        except BaseException as error:
            self._fail(self._source.describe(error))

    def _serve_without_forking(self, step: Message) -> Message:
        """Run the steps that have a `reset`, and give the first other request.

        After one that fails or cannot be reset, the spare takes over, which has seen none of them.
        """
        gc.freeze()  # so that collecting looks only at what these steps make
        most_memory = _peak_memory() + _MOST_GROWTH
        self._files_before = self._outside.temporary_files()
        while step.get("reset"):
            try:
                answer = encode(self._value_of(step))
                self._save(ending=True)
            except BaseException as error:
                self._fail(self._source.describe(error))
            self._finish("done", changed=[], threads=False, shown=None, answer=answer)
            if _peak_memory() > most_memory or not self._reset(step):
                self._undo()
            step = self._link.receive()
        return step

    def _reset(self, step: Message) -> bool:
        if _thread._count() or len(sys.modules) != self._loaded or not self._outside.reset():
            return False
        self._printer.begin(room=0)
        self._outside.begin(step)  # with no step under way, files and the clock are refused
        try:
            for name in step["variables"]:
                del self._variables[name]
            if not Source(step["reset"], "<reset>").run(self._variables, ()):
                return False
            gc.collect()  # or a `finally` of this step's might run during another
        except BaseException:
            return False
        self._outside.end()
        return self._outside.reset() and self._outside.temporary_files() == self._files_before

    def _value_of(self, step: Message) -> Any:
        self._steps += not step["reset"]
        self._source = Source(step["code"], f"<step {self._steps}>")
        self._runner = (os.getpid(), _thread.get_ident())
        self._loaded = len(sys.modules)
        self._printer.begin()
        sys.stdout = sys.stderr = self._printer
        self._keep = step["keep"]
        self._allow(step["timeout"])
        self._outside.begin(step)
        self._variables.update(self._decode(step["variables"]))
        return self._source.run(self._variables, self._reserved)

    def _fail(self, error: str) -> NoReturn:
        if os.getpid() == self._runner[0] and (unsaved := self._outside.discard()):
            self._printer.write(f"\n[The step failed, so it did not save {', '.join(unsaved)}.]\n")
        self._finish("failed", error=error)
        self._undo()

    def _undo(self) -> NoReturn:
        """A warm worker keeps what a step imported, so that later ones need not load it again."""
        # Only the last names are looked at, since each page that a fork touches is copied.
        count = 0 if self._keep else max(0, len(sys.modules) - self._loaded)
        modules = list(islice(reversed(sys.modules), count))[::-1]
        try:
            if not self._keep:
                self._outside.remove_temporary_files(but=self._files_before)
        finally:
            self._spare.take_over(modules)

    def _succeed(self, **fields: Any) -> None:
        # This catches what compiling cannot see, such as `from math import *`.
        for name, stub in self._reserved.items():
            if self._variables.get(name) is not stub:
                raise rebinding_error(name)
        self._save(ending=True)
        if not self._keep:
            self._finish("done", changed=[], threads=False, **fields)
            self._undo()
        changed = self._changes.since_last(self._source.assigned_into)
        self._finish("done", changed=changed, threads=_thread._count() > 0, **fields)

    def _finish(self, op: str, **fields: Any) -> None:
        if os.getpid() != self._runner[0]:  # a fork that the code made
            os._exit(0)
        self._outside.end()
        _set_alarm(0)
        self._report_progress()
        self._link.send(op, **fields)

    def _final_answer(self, answer: Any = None) -> NoReturn:
        """Never returns or raises, so no `except` or `finally` of the code runs after it."""
        if _thread.get_ident() != self._runner[1]:
            raise RuntimeError("call final_answer from the main thread")
        if self._answers_are_vetted:
            request: Message = {"args": encode([answer]), "kwargs": {}, "kinds": [], "place": None}
            if (error := self._call(name="final_answer", **request)["error"]) is not None:
                self._fail(error)
        self._succeed(shown=None, answer=encode(answer))
        try:
            self._spare.dismiss()
            self.serve()
        finally:
            os._exit(1)

    def _stub(self, name: str, *, takes_kinds: bool) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            given: dict[Any, Any] = dict(enumerate(args)) | kwargs
            named = [key for key, value in given.items() if takes_kinds and kinds.is_kind(value)]
            schemas = [[key, kinds.schema_of(given[key])] for key in named]
            wanted = given[named[0]] if named else None  # the type of the result
            given |= dict.fromkeys(named)
            if not takes_kinds:  # a tool, which may look at the files that the code has written
                self._save(ending=False)
            result = self._call(
                name=name,
                args=encode([given[index] for index in range(len(args))]),
                kwargs=encode({key: given[key] for key in kwargs}),
                kinds=encode(schemas),
                place=self._source.place_of_call(),
            )
            if result["error"] is not None:
                raise exception_for(result["error"])
            return kinds.built(wanted, self._decode(result["value"]))

        call.__name__ = call.__qualname__ = name
        return call

    def _save(self, *, ending: bool) -> None:
        if os.getpid() == self._runner[0]:
            with self._calling:
                self._outside.save(ending=ending)

    def _here(self) -> tuple[int, list[int] | None]:
        return self._steps, self._source.place_of_call()

    def _ask(self, name: str, place: Any = None, **arguments: Any) -> Any:
        """Call a built-in tool. A write is made later than the `place` that opened its file."""
        step, place = place or self._here()
        request = {"args": [], "kwargs": encode(arguments), "kinds": []}
        result = self._call(name=name, **request, place=place if step == self._steps else None)
        if result["error"] is not None:
            raise exception_for(result["error"])
        return decode(result["value"])

    def _call(self, **request: Any) -> Message:
        with self._calling:
            left = _set_alarm(0)  # waiting for a tool or a person is not the step's time
            if not left:
                raise RuntimeError("a tool cannot be called once its step is over")
            try:
                self._spare.owe(self._link.seq, float("inf"))
                self._report_progress()
                self._link.send("call", **request)
                if (reply := self._link.receive())["op"] == "abort":
                    self._fail("aborted")
                return reply
            finally:
                self._allow(left)

    def _allow(self, seconds: float) -> None:
        self._spare.owe(self._link.seq, seconds)
        _set_alarm(seconds)

    def _report_progress(self) -> None:
        self._printer.flush()
        if new := self._outside.readings.take_new():
            self._link.send("readings", new=new)

    def _woken(self, seq: int, died: bool, late: bool) -> None:
        self._link.seq = max(self._link.seq, seq)
        if died:
            self._link.send("died", late=late)


def _shown(value: Any) -> str | None:
    try:
        return None if value is None else repr(value)[: PRINT_LIMIT + 1]
    except Exception:  # the step itself went well
        return f"<{type(value).__name__} that cannot be shown>"


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _set_alarm(seconds: float) -> float:
    """Returns what was left of the previous alarm. Zero turns it off."""
    return signal.setitimer(signal.ITIMER_REAL, seconds)[0]
