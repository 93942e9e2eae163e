"""What one search knows so far: the reads and the code that it may build on, and their prices."""

import re
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.runs import Evidence, Run
from freeze_compiler.evidence.world import World
from freeze_compiler.findings import KINDS
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.search.code.harvest import Code
from freeze_compiler.propose.induce.search.costs import COSTS
from freeze_compiler.propose.induce.search.paging import paging

T = TypeVar("T", bound=t.Term)
BUDGET = 3_000_000  # steps: a term worked out, looked up or compared at one point
UNITS = frozenset({7, 10, 12, 24, 60, 100, 1000, 3600})  # numbers that code needs no source for


class Bank:
    def __init__(self, evidence: Evidence, budget: int = BUDGET) -> None:
        self.evidence = evidence
        self.wording = evidence.wording
        self.world = World(evidence)
        self.paging = {tool: paging(self.world, tool) for tool in evidence.tools}
        self.reads: list[t.Term] = []
        self.settled: set[Event] = set()  # recorded reads that those explain, loops aside
        self.lookups: dict[t.Term, list[t.Term]] = {}  # the reads that go with a picked row
        self.may_ask: frozenset[str] = frozenset(KINDS)  # the kinds of decision open to a plan
        self.decisions = count()  # numbers their variables
        self.code = Code()
        self._prices: dict[t.Term, float] = {}  # where a term's size says too little
        self.sizes: dict[Node, float] = {}  # the other costs, until reads or code change
        self.memo: dict[Run, dict[object, Any]] = {run: {} for run in evidence.runs}
        self.runaway: set[t.Term] = set()
        self.steps_left = budget
        names = evidence.runs[0].inputs
        self.inputs = [t.Input(name) for name in names]
        self.today = next((one for one in self.inputs if self.wording.is_today(one.name)), None)

    @property
    def exhausted(self) -> bool:
        return self.steps_left <= 0

    @cached_property
    def case_is_loose(self) -> bool:
        """Whether some run met a word of its inputs in another letter case."""
        for run in self.evidence.runs:
            met = set(re.findall(r"\w+", repr([(x.arguments, x.result) for x in run.events])))
            given = set(re.findall(r"\w+", repr(list(run.inputs.values()))))
            if {word.lower() for word in met - given} & {word.lower() for word in given}:
                return True
        return False

    @property
    def arguments(self) -> set[t.Term]:
        """What the reads are made with."""
        reads = (read for term in self.reads for read in term.find(t.Read))
        return {argument.value for read in reads for argument in read.arguments}

    def priced(self, term: T, kind: str, *made_from: Node, plus: float = 0.0) -> T:
        """The term, which from now on costs what the table says of its kind."""
        self._prices[term] = COSTS[kind] + sum(map(self.cost, made_from)) + plus
        return term

    def cost(self, term: Node) -> float:
        """How implausible a term is as an explanation: its size, unless an agent wrote it."""
        if isinstance(term, t.Term) and term in self._prices:
            return self._prices[term]
        if term not in self.sizes:
            self.sizes[term] = self._size(term)
        return self.sizes[term]

    def _size(self, term: Node) -> float:
        match term:
            case t.Const(value):
                return self._constant_cost(value)
            case t.Input():
                return COSTS["input"]
            case t.Var():
                return COSTS["variable"]
            case t.Item(base, t.Const(str())) | t.Attr(base):
                return self.cost(base) + COSTS["field"]
            case t.Global():
                return 0.0
            case t.Apply(_, (inner, *_)) if applied(term) in ("expect_rows", "agreed"):
                return self.cost(inner)
            case t.Read():
                return COSTS["read"] + sum(map(self.cost, term.children)) / 5
        own = 1.0 if isinstance(term, t.Term) else 0.0
        size = own + sum(map(self.cost, term.children))
        if applied(term) == "extract":  # a label in the pattern says what it finds
            pattern = term.children[1]
            text = str(pattern.value) if isinstance(pattern, t.Const) else ""
            labelled = re.search(r"(?<!\\)[^\W\d]{3}", text)
            size = self.cost(term.children[2]) + 2 + (not labelled) + 0.2 * (len(term.children) > 3)
        if term not in self.code.terms:
            return size
        return min(size, max(2.5 + size / 5, *(self.cost(one) + 0.1 for one in term.children), 0))

    def stated_constants(self, term: Node) -> set[t.Const]:
        """The values from the task's text that a term computes with, such as a cap or a rate."""
        match term:
            case t.Const(value):
                return {term} if self._constant_cost(value) == COSTS["stated"] else set()
            case t.Read():
                return set()
            case t.Item(base, t.Const()):
                return self.stated_constants(base)
            case t.Apply(t.Global(name), (first, *_)) if name.startswith("freeze.guards."):
                return self.stated_constants(first)
        return set().union(*map(self.stated_constants, term.children))

    def _constant_cost(self, value: Any) -> float:
        if value is None or isinstance(value, bool | tuple) or value in (0, 1, 2, ""):
            return COSTS["trivial"]
        if self.wording.states(value) or (is_number(value) and self.wording.implies(value)):
            return COSTS["stated"]
        return COSTS["documented" if self.wording.documents(value) else "novel"]
