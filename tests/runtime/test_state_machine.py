"""Whatever happens to a run, and whatever people answer, each write is made at most once."""

import runpy
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import freeze
from freeze.errors import FreezeError
from freeze.journal.records import FINAL

HERE = Path(__file__).parent
WAREHOUSE = runpy.run_path(str(HERE / "warehouse.py"))
D101 = {"delivery_id": "D-101"}
FAULTS = st.lists(
    st.none() | st.tuples(st.booleans(), st.sampled_from(["die", "lost"])),
    max_size=3,
)


class Died(BaseException):
    pass


class Runs(RuleBasedStateMachine):
    @initialize(keyed=st.booleans(), reconciled=st.booleans(), approve=st.booleans())
    def set_up(self, keyed, reconciled, approve):
        self.scratch = tempfile.TemporaryDirectory()
        self.effects, self.keys, self.approved, self.faults = Counter(), set(), set(), []
        self.must_approve = approve

        def with_key(parcel_id: str, shelf: str, weight: float, idempotency_key: str) -> str:
            return self.act("shelve", parcel_id, idempotency_key)

        def without(parcel_id: str, shelf: str, weight: float) -> str:
            return self.act("shelve", parcel_id, None)

        def reconcile(parcel_id):
            return "Shelved." if self.effects["shelve", parcel_id] else None

        shelve = with_key if keyed else without
        shelve.__name__ = "shelve_parcel"
        shelve = freeze.tool(
            shelve,
            approve=approve,
            retries=0,
            reconcile=reconcile if reconciled else None,
            undo=lambda parcel_id: self.act("undo", parcel_id, None),
        )
        world = WAREHOUSE["Warehouse"](Path(self.scratch.name, "calls.log"))
        model = freeze.ScriptedModel(['{"shelf": "dry"}'] * 2)
        tools = [*world.tools()[:3], shelve]
        self.graph = freeze.load(HERE / "receive_delivery", tools, model, ":memory:")
        self.run = self.graph.start(D101, key="k")

    def teardown(self):
        if not hasattr(self, "run"):
            return
        for _ in range(12):  # with no more faults and honest answers, every run ends
            kind = self.run.question and self.run.question.kind
            {"approval": self.approve, "doubt": self.settle}.get(kind, self.resume)([])
            self.each_write_is_made_once()
        assert self.run.status in FINAL
        self.scratch.cleanup()

    def act(self, what, parcel, key):
        fault = self.faults.pop(0) if self.faults else None
        if (fault is None or fault[0]) and key not in self.keys:
            self.effects[what, parcel] += 1
            self.keys |= {key} - {None}
        if fault and fault[1] == "die":  # what was not committed dies too
            self.graph._store._database._deferred.clear()
            raise Died
        if fault:
            raise ConnectionResetError
        return "Shelved."

    def attempt(self, faults, action):
        self.faults = list(faults)
        try:
            action(self.graph)
        except (Died, FreezeError) as error:
            assert isinstance(error, Died) or "has ended" in str(error)
        self.run = self.graph.get(self.run)

    @rule(faults=FAULTS)
    def resume(self, faults):
        self.attempt(faults, lambda graph: graph.run(D101, key="k"))

    @precondition(lambda self: self.run.status == "waiting")
    @rule(faults=FAULTS)
    def approve(self, faults):
        self.approved.add(self.run.question.arguments["parcel_id"])
        self.attempt(faults, lambda graph: graph.approve(self.run))

    @precondition(lambda self: self.run.status == "waiting")
    @rule()
    def reject(self):
        self.attempt([], lambda graph: graph.reject(self.run))

    @precondition(lambda self: self.run.status == "in_doubt")
    @rule(faults=FAULTS)
    def settle(self, faults):
        asked = self.run.question
        what = "undo" if asked.tool.startswith("undo") else "shelve"
        happened = self.effects[
            what, asked.arguments.get("arguments", asked.arguments)["parcel_id"]
        ]
        answer = {"happened": True, "result": "Shelved."} if happened else {"happened": False}
        self.attempt(faults, lambda graph: graph.answer(self.run, answer))

    @precondition(lambda self: self.effects or self.run.question)
    @rule(faults=FAULTS, undo=st.booleans())
    def cancel(self, faults, undo):
        self.attempt(faults, lambda graph: graph.cancel(self.run, undo=undo))

    @invariant()
    def each_write_is_made_once(self):
        made, undone = (
            {parcel for what, parcel in self.effects if what == kind} for kind in ("shelve", "undo")
        )
        assert set(self.effects.values()) <= {1}
        assert undone <= made
        assert made <= self.approved or not self.must_approve
        if self.run.status == "done":
            assert (made, undone) == ({"P-1", "P-2"}, set())
        if self.run.status == "undone":
            assert undone == made
        if self.run.status == "cancelled":
            assert {parcel for parcel in made if parcel in self.run.reason} == made - undone


TestRuns = Runs.TestCase
TestRuns.settings = settings(
    max_examples=60, stateful_step_count=8, deadline=None, derandomize=True, database=None
)
