"""A loaded graph: starts runs, takes answers to their questions, and carries each on."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

from freeze.batch import Mappable, Target
from freeze.errors import InputError
from freeze.journal.gate import Gate, Manner
from freeze.journal.gate.caller import Caller
from freeze.journal.history import History, Visit
from freeze.journal.records import Offer, Run, Terms
from freeze.journal.store import IN_MEMORY, Store
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder, versions
from freeze.runtime.folder.inputs import checked, intake_of, misspelt_date
from freeze.runtime.folder.manifest import SECOND_OPINION, Manifest
from freeze.runtime.folder.promotion import NotPromoted
from freeze.runtime.folder.recordings import recorded_results
from freeze.runtime.folder.results import result_given
from freeze.runtime.interop import nesting
from freeze.runtime.interop.as_tool import as_tool
from freeze.runtime.interop.invoking import Invocable
from freeze.runtime.nodes import TURN, Turn, current
from freeze.runtime.turns import state_of, take_turn
from freeze.text import notebook
from freeze.tools import Tool
from freeze.tools.built_in import built_in_tools


class Graph(Invocable, Mappable):
    """What `load` returns: it starts runs of one graph, and carries them on."""

    def __init__(
        self,
        folder: Folder,
        store: Store,
        bindings: Bindings,
        gate_for: Callable[[Visit], Caller] | None = None,
    ) -> None:
        super().__init__(store, bindings.task)
        self._folder = folder
        self._bindings = bindings
        self._gate_for = gate_for or self._gate
        self._versions = {folder.version: self._compile(folder)}
        self._confined: set[Path] = set()  # the folders whose workers it has used
        if bindings.real_data:  # replays come and go, and share their workers
            weakref.finalize(self, _release, self._confined)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the warm workers of a confined graph. A later run starts another."""
        _release(self._confined)

    @property
    def manifest(self) -> Manifest:
        return self._folder.manifest

    def check_inputs(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The inputs as a run would get them. Raises InputError, and starts nothing."""
        return self._checked(inputs, None)

    def start(self, inputs: Mapping[str, Any], key: str | int | None = None) -> Run:
        """Store a run, or find the one with this key, and call nothing. `resume` carries it on."""
        inputs = self._checked(inputs, key)
        versions.keep(self._folder, self._store)
        return self._store.runs.start(
            inputs,
            key=None if key is None else str(key),
            template=self.manifest.task,
            task=self.manifest.task_reference,
            graph=self._folder.path.name,
            version=self._folder.version,
            terms=self._terms,
        )

    def as_node(self, *, key: nesting.Key, output: str = "output") -> Callable[..., Any]:
        """A node for a LangGraph graph of your own, which needs a checkpointer.

        Inputs are read from the state by name, and the answer goes to its field `output`. `key`
        names a field, or is a function of the state. A run that stops surfaces as an interrupt.
        """
        return nesting.as_node(self, list(self._folder.inputs.model_fields), key, output)

    def as_tool(self, name: str | None = None, description: str | None = None) -> Tool:
        """A tool that runs this graph, named after its folder. Its inputs are the parameters."""
        return as_tool(self, self._folder, self._bindings.task, name, description)

    def _repr_html_(self) -> str:
        manifest, diagram = self.manifest, self._folder.path / "graph.svg"
        facts = {
            "task": manifest.task,
            "inputs": ", ".join(self._folder.inputs.model_fields),
            "tools": ", ".join(f"{spec.name} ({spec.effect})" for spec in manifest.tools),
            "decisions": "\n".join(f"{it.node}: {it.reason}" for it in manifest.decisions)
            or "none",
            "learned from": f"{len(manifest.traces)} runs",
        }
        drawn = [notebook.picture(diagram.read_bytes(), "The graph")] if diagram.is_file() else []
        return notebook.card(f"Graph {self._folder.path.name}", facts, drawn)

    @cached_property
    def _target(self) -> Target:
        manifest, bindings = self.manifest, self._bindings
        intake = intake_of(self._folder, bindings.task)
        task = (manifest.task, manifest.task_reference)
        return Target(self.run, intake, *task, self._store, bindings.dry_run, self._admit)

    def _checked(self, inputs: Mapping[str, Any], key: str | int | None) -> dict[str, Any]:
        inputs = checked(self._folder, inputs, self._bindings.task.secrets)
        self._check_key(key)
        self._admit(inputs, None if key is None else str(key))
        return inputs

    def _admit(self, inputs: Mapping[str, Any], key: str | None) -> None:
        if not self._bindings.real_data:  # a graph's tests vary its inputs, to try its own guards
            return
        fault = misspelt_date(inputs, self._target.intake.expected)
        if fault and not (key and self._keyed(key)):  # a stored run is still found
            raise InputError(fault)

    def _keyed(self, key: str) -> Run | None:
        return self._store.runs.keyed(key, self.manifest.task, self.manifest.task_reference)

    def _state_of(self, run: Run) -> dict[str, Any]:
        return state_of(self._version_of(run)[1], run.id)

    @cached_property
    def _terms(self) -> Terms:
        return versions.terms_for(self._folder, self._bindings)

    def _next_turn(self, run: Run) -> Callable[..., Run]:
        """A worker that cannot start is this machine's fault, and must not fail the run."""
        turn, folder = super()._next_turn(run), self._version_of(run)[0]
        needs = {False: folder.manifest.grants, True: self._consults(folder)}
        for second in filter(needs.get, needs):
            from freeze.runtime.nodes.workers import borrowed

            if not self._store.runs.cancellation(run.id):
                with borrowed(folder, self._bindings, second=second):
                    self._confined.add(folder.path)
        return turn

    def _consults(self, folder: Folder) -> bool:
        """A recording has only the graph's own reads, so a replay asks no second opinion."""
        return self._bindings.real_data and SECOND_OPINION in folder.sources

    def _prepare(self, run: Run, *, check_tools: bool = True) -> Callable[..., Run]:
        """What takes the run's next turn. If it cannot go on, this raises and changes nothing."""
        folder, compiled = self._version_of(run)
        terms = self._store.runs.terms(run.id)
        if (
            self._bindings.promoted
            and folder is not self._folder
            and "promoted" not in terms.settings
        ):
            raise NotPromoted(
                f"Run {run.id} began on another version of {run.graph}, and not as a promoted "
                "one. Finish it with `freeze resume`, or cancel it."
            )
        if check_tools and terms.tools != self._terms.tools:
            versions.check_tools(run, terms, self._bindings.task)

        def turn(offer: Offer | None = None) -> Run:
            history = History.of(self._store, run, self._bindings.task.budget)
            whole = Turn(folder, run, history, self._bindings, self._gate_for, offer)
            if self._consults(folder):
                from freeze.runtime.opinions import SecondOpinion

                whole = replace(whole, second=SecondOpinion(whole, partial(_apart, folder)))
            take_turn(whole, compiled, terms.settings | self._bindings.switches)
            return self.get(run)

        return turn

    def _result_given(self, run: Run, tool: str, answer: Mapping[str, Any]) -> Any:
        return result_given(self._version_of(run)[0], tool, answer)

    def _version_of(self, run: Run) -> tuple[Folder, Any]:
        if run.version not in self._versions:
            folder = Folder.read(versions.home_of(run, self._store), expected=run.version)
            self._versions[run.version] = self._compile(folder)
        return self._versions[run.version]

    def _compile(self, folder: Folder) -> tuple[Folder, Any]:
        from freeze.journal.store.saver import WholeStepSaver

        return folder, _compiled(folder.graph).copy({"checkpointer": WholeStepSaver(self._store)})

    def _gate(self, visit: Visit) -> Caller:
        return Gate(self._bindings.task, visit, self._manner(visit))

    def _manner(self, visit: Visit) -> Manner:
        def stand_in(tool: Tool) -> Any:
            if not (results := recorded_results(self._folder.path, tool.name)):
                reason = f"The dry run ends here: no recording shows what {tool.name} returns."
                visit.history.stop("needs_model", reason)
            return results[0]

        turn = current(TURN)
        bindings, grants = self._bindings, turn.folder.manifest.grants
        built_ins = bindings.built_ins or (built_in_tools(grants, bindings.base) if grants else {})
        return Manner(
            stand_in=stand_in if bindings.dry_run else None,
            built_ins=built_ins,
            consent=turn.second.on_write if turn.second else None,
        )


def _apart(folder: Folder, bindings: Bindings, gate: Caller) -> Graph:
    """The same graph, with no store, and with something else in its gate's place."""
    return Graph(folder, Store(IN_MEMORY), bindings, lambda _: gate)


def _release(folders: set[Path]) -> None:
    for path in list(folders):
        from freeze.runtime.nodes.workers import release

        release(path)


@cache  # a folder that is loaded again, unchanged, gives the same StateGraph
def _compiled(graph: Any) -> Any:
    return graph.compile()
