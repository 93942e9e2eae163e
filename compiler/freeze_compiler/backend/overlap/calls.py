"""Which of a draft's calls may be made early, and which of its code may be run twice for that."""

from collections.abc import Collection, Iterable, Iterator

import libcst as cst

from freeze_compiler.backend.script.confinement import is_harmless
from freeze_compiler.backend.script.hoisting import Hoisted
from freeze_compiler.backend.script.watching import Seen, is_table, parts
from freeze_compiler.drafts.flow import Flow
from freeze_compiler.drafts.syntax import Comprehension, Definition, children
from freeze_compiler.judge.sandbox import Opaque

_Deferred = cst.GeneratorExp | cst.Lambda
# Merely looking at what these give changes it.
_CHANGED_BY_USE = frozenset(
    "enumerate filter iter map reversed zip re.finditer collections.defaultdict".split()  # noqa: SIM905
)
_LISTING = ("dropna", "iterrows", "itertuples", "to_dict", "to_list", "tolist", "unique")  # pandas'


class Calls:
    """The `replaced` nodes do not reach the graph."""

    def __init__(
        self, seen: Seen, hoisted: Hoisted, replaced: Collection[cst.CSTNode], *, confined: bool
    ) -> None:
        self._replaced, self._confined = replaced, confined
        self._seen, self._constants = seen, hoisted.names
        self.script = script = seen.script
        reads = [it for it in script.tools.values() if it.effect == "read"]
        self.reads = {it.name for it in reads if it.concurrency > 1}
        self.plain_reads = {it.name for it in reads} - self.reads
        self._asking = {*self.reads, *self.plain_reads, "decide"}
        # By name alone: a row that is put into a list is not changed when that list is.
        names = {one.name for one in script.scopes.mentions.values()}
        self.flow = Flow(script.body, script.tools, owners=names)

    def within(self, node: cst.CSTNode, names: Collection[str]) -> list[cst.Call]:
        """The calls of these tools, and of helpers that reach them, in the order of their ends."""
        found = [it for child in children(node) for it in self.within(child, names)]
        if isinstance(node, cst.Call) and isinstance(node.func, cst.Name):
            return found + [node] * any(it.name in names for it in self.script.given([node.func]))
        return found

    def plain_reads_come_first(self, turn: Iterable[cst.CSTNode]) -> bool:
        """Whether it has made them all by its first call that may overlap."""
        order = [name in self.plain_reads for part in turn for name in self._in_order(part)]
        return order == sorted(order, reverse=True)

    def _in_order(self, node: cst.CSTNode, within: Collection[cst.CSTNode] = ()) -> list[str]:
        """Its reads and decisions, through its helpers. Those that may come again come twice."""

        def of(*parts: cst.CSTNode) -> list[str]:
            return [name for part in parts for name in self._in_order(part, (*within, node))]

        match node:
            case cst.Name() if node in within:  # a helper calls itself
                return [it.name for it in self.script.given([node]) if it.name in self._asking]
            case cst.Name(name):
                _, *helpers = self.script.reach([node])
                own = of(*helpers[:1]) or [name] * (name in self._asking)
                return own if getattr(self.script.parent(node), "func", None) is node else own * 2
            case cst.FunctionDef(body=body):
                return of(body)
            case cst.Call(function, arguments):
                return of(*arguments, function)
            case cst.For(iter=rows, body=body):
                return of(rows, body, body)
        repeats = isinstance(node, cst.While | cst.Lambda | Comprehension)
        return of(*children(node)) * (2 if repeats else 1)

    def is_a_barrier(self, *nodes: cst.CSTNode) -> bool:
        """Whether a read may give something else after these: they write, or wait."""
        script = self.script
        named = script.walk(script.reach(nodes))
        return bool(script.calls(nodes, "write")) or "time.sleep" in map(script.path, named)

    def is_tried(self, node: cst.CSTNode) -> bool:
        """Whether the run goes on after an error here, without the calls that were to follow."""
        return any(getattr(it, "handlers", None) for it in self.script.around(node))

    def may_run_twice(
        self, node: cst.CSTNode, varying: Collection[str] = (), row: Collection[str] = ()
    ) -> bool:
        """Whether it changes nothing, uses nothing up, and no helper of it sees the `varying`.

        The names of the `row` stand for a copy.
        """
        script = self.script
        reached = script.reach([node])
        helpers = [it for it in reached if isinstance(it, Definition)]
        mentions = filter(None, map(script.mention, script.walk(reached)))
        kept = (it for it in script.walk(reached) if it not in self._replaced)
        return not (
            (self._confined and not is_harmless(script, kept))
            or self.flow.of(node).changes
            or any(script.find(cst.Yield, helpers))
            or any(isinstance(it, cst.Global | cst.Nonlocal) for it in script.walk(helpers))
            or any(it.name in varying for it in script.scopes.outer(helpers))
            or any(
                self._is_changed_by_use(it.node)
                for it in mentions
                if not (it.binds or it.name in row)
            )
        )

    def may_be_listed(self, rows: cst.BaseExpression) -> bool:
        """Whether taking all the rows at the start gives the same ones."""
        match rows:
            case cst.Call(cst.Attribute(table, cst.Name(method))) if method in _LISTING:
                return self.may_be_listed(table)
        return self.may_run_twice(rows)

    def _is_changed_by_use(self, name: cst.Name) -> bool:
        script, mention = self.script, self.script.mention(name)
        if (
            not mention
            or script.path(name)
            or (not mention.owner and name.value in self._constants)
        ):
            return False
        bindings = script.scopes.bindings(mention.variable)
        if any(isinstance(script.parent(it.node), Definition) for it in bindings):
            return mention.owner is not None  # a helper's helper, whose code is not followed
        values = [script.assigned(it) for it in bindings]
        if any(isinstance(it, _Deferred) or script.applied(it) in _CHANGED_BY_USE for it in values):
            return True
        held = (part for it in self._seen.values.get(mention.variable, ()) for part in parts(it))
        is_a_match = all(script.applied(it).startswith("re.") for it in values) and bool(values)
        if self._confined and not is_a_match and self._seen.parts(mention.variable) is None:
            return True  # no run showed what a library puts there
        return not is_a_match and any(isinstance(it, Opaque) and not is_table(it) for it in held)


def holds(node: cst.CSTNode, calls: Collection[cst.CSTNode]) -> bool:
    return node in calls or any(holds(it, calls) for it in children(node))


def least(node: cst.CSTNode, calls: Collection[cst.CSTNode]) -> Iterator[cst.BaseExpression]:
    """The smallest parts that make these calls just when the whole would."""
    if not holds(node, calls):
        return
    rest = [it for it in children(node) if it is not _first(node)]
    is_whole = node in calls or (_is_conditional(node) and any(holds(it, calls) for it in rest))
    if is_whole and isinstance(node, cst.BaseExpression):
        yield node
    else:
        for part in children(node):
            yield from least(part, calls)


def _first(node: cst.CSTNode) -> cst.CSTNode | None:
    """What a conditional expression always works out."""
    return getattr(node, "test", None) or getattr(node, "left", None)


def _is_conditional(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.Call):
        return any(isinstance(it.value, _Deferred) for it in node.args)
    if isinstance(node, cst.Comparison):
        return len(node.comparisons) > 1
    return isinstance(node, cst.IfExp | cst.BooleanOperation | Comprehension | cst.Lambda)
