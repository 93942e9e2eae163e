"""One task's state, lessons and versions in the store, which several processes may share."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import ValidationError

from freeze.errors import Busy, StoreError
from freeze.journal.store import Store
from freeze.learning.state import Lesson, Rules, State, Version
from freeze.learning.tally import Stretch
from freeze.runtime.folder.manifest import GraphError, contents
from freeze.system.private_files import write_folder
from freeze.tools import Task
from freeze.tools.signatures import signature
from freeze.trace import Trace
from freeze.values import digest

_MOST_REMARKS = 50


class Memory:
    """A task is known by its text and its tools' signatures, as a graph's folder knows it.

    `home` is on this machine, and holds nothing that the store cannot give again. Without `rules`,
    those that were last used hold.
    """

    def __init__(self, store: Store, task: Task, name: str, rules: Rules | None = None) -> None:
        tools = sorted(task.tools, key=lambda tool: tool.name)
        self.id = digest([task.template, [signature(tool.spec) for tool in tools]])[:16]
        self.store, self._rows, self._rules = store, store.learning, rules
        if not (versions := store.versions):
            versions = Path(tempfile.mkdtemp(prefix="freeze-"))
            weakref.finalize(self, shutil.rmtree, versions, ignore_errors=True)
        self.home = home_of(self.id, versions)
        first = rules or Rules()
        self._known = -1, State(name=name, rules=first, wanted=first.explore)

    def state(self) -> State:
        """As it now stands. It is shared, so change it only through `changing`."""
        if row := self._rows.state(self.id, self._known[0]):
            try:
                state = State.model_validate_json(row[1])
            except ValidationError:
                raise StoreError(
                    f"What {self.store.name} has learned of this task is of a newer format, or "
                    "damaged. Upgrade freeze, or restore the store."
                ) from None
            state.rules = self._rules or state.rules
            self._known = row[0], state
        return self._known[1]

    @property
    def known(self) -> State:
        """As it was last read or stored here."""
        return self._known[1]

    @property
    def has_begun(self) -> bool:
        return self._rows.state(self.id) is not None or self.home.exists()

    def may_compile(self, stack: ExitStack) -> bool:
        """Take the right to, until the stack closes, unless another process has it."""
        try:
            stack.enter_context(self.store.own(f"compile-{self.id}", patience=0))
        except Busy:
            return False
        return True

    @contextmanager
    def changing(self) -> Iterator[State]:
        """The state, with the runs that have ended counted in. All is stored in one commit."""
        with self.store.own(f"learner-{self.id}"):
            before = self.state()
            state = before.model_copy(deep=True)
            ended = self._rows.ended(self.id)
            for run in ended:
                by_graph = not run.took_agent
                used = Stretch(
                    runs=1, by_graph=by_graph, model_calls=run.model_calls, cost=run.cost
                )
                state.tally.count(used)
                if (version := state.with_code(run.version)) and by_graph:
                    state.note_served(version, handed_off=False)
            yield state
            for run in ended:
                self._rows.counted(run.id)
            for run_id in {it.run for it in before.lessons} - {it.run for it in state.lessons}:
                self._rows.drop_lesson(run_id)
            for version in (it for it in before.versions if not state.numbered(it.number)):
                self._rows.drop_files(self.id, version.number)
            if state != before:
                self._rows.set_state(self.id, state.model_dump_json())
                self.state()

    def remark(self, run_id: str, kind: str, text: str) -> None:
        self._rows.add_remark(self.id, run_id, kind, text, keep=_MOST_REMARKS)

    def remark_slip(self, run_id: str, how: str) -> None:
        self.remark(run_id, "slip", f"Asked again, the agent {how}.")

    def add_lesson(self, state: State, lesson: Lesson, trace: Trace) -> None:
        self._rows.add_lesson(self.id, lesson.run, self.as_text(trace.save))
        state.add_lesson(lesson)

    def traces(self) -> dict[str, Trace]:
        """The lessons', by run. One that was pruned with its run is not among them."""
        found = {}
        with self.scratch() as folder:
            for run_id, text in self._rows.lessons(self.id).items():
                (file := folder / f"{run_id}.json").write_text(text, "utf-8")
                found[run_id] = Trace.load(file)
        return found

    def add_version(self, state: State, version: Version, folder: Path) -> None:
        files = {name: (folder / name).read_bytes().decode("latin-1") for name in contents(folder)}
        self._rows.add_files(self.id, version.number, json.dumps(files))
        state.add_version(version)

    def folder_to_run(self, version: Version) -> Path:
        """A copy of its own, so that an edit by a reviewer is never served on the old evidence."""
        return self._written(version, self.home / ".running" / version.code)

    def folder_to_review(self, version: Version) -> Path:
        return self._written(version, self.home)

    def as_text(self, save: Callable[[Path], Path]) -> str:
        """What would be saved in a folder, so that the store holds it in its file's format."""
        with self.scratch() as folder:
            return save(folder).read_text("utf-8")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="freeze-") as folder:
            yield Path(folder)

    def _written(self, version: Version, parent: Path) -> Path:
        folder = parent / self.known.name_of(version)
        if not folder.exists():
            if (files := self._rows.files(self.id, version.number)) is None:
                raise GraphError(f"Version {version.number} is no longer in {self.store.name}.")
            try:
                _write_whole(folder, json.loads(files))
            except OSError as error:
                raise GraphError(f"Cannot write {folder}: {error.strerror}.") from None
        return folder


def home_of(learner: str, versions: Path) -> Path:
    return versions / "learned" / Path(learner).name


def _write_whole(folder: Path, files: Mapping[str, str]) -> None:
    for name in files:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise GraphError(f"The store's copy of {folder.name} is damaged: it has {name!r}.")
    write_folder(folder, {name: content.encode("latin-1") for name, content in files.items()})
