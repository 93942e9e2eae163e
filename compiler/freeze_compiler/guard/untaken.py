"""An agent's code may foresee more than its runs met. Such ways are untested, so they stop a run."""

from collections.abc import Iterator

from freeze_compiler.findings import Finding
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import canonical, conjoin, conjuncts, negate
from freeze_compiler.ir.library import applied, apply, guard
from freeze_compiler.search.code.harvest import Path, Site
from freeze_compiler.search.scope import Scope
from freeze_compiler.search.values import leaves


def untaken_writes(body: s.Body, scope: Scope) -> tuple[s.Body, s.Body, list[Finding]]:
    """The guards, the writes that they keep a run from needing, and what to say of them."""
    present = {node for statement in body for node in statement.nodes}
    checks: dict[t.Term, str] = {}
    foreseen: list[s.Statement] = []
    for site in scope.bank.code.sites:
        for test, what in _expectations(site, scope, present):
            everywhere = leaves.works(scope, test) and len(scope.known(test)) * 2 > len(
                scope.points
            )
            collapsed = any(one.left == one.right for one in test.find(t.Binary))
            if (
                not test.free
                and not collapsed
                and everywhere
                and all(scope.known(test))
                and what not in checks.values()
            ):
                checks.setdefault(test, what)
                foreseen.append(s.Do(site.call))
    guards = tuple(s.Do(guard("expect", test, t.Const(what))) for test, what in checks.items())
    reasons = (
        f"An agent's code foresees a way that no run took: the graph expects {x}."
        for x in checks.values()
    )
    return guards, tuple(foreseen), [Finding("unseen-branch", reason) for reason in reasons]


def _expectations(site: Site, scope: Scope, present: set[object]) -> Iterator[tuple[t.Term, str]]:
    tool = site.call.tool
    if site.path:
        yield (
            negate(_reached(site.path)),
            f"no call for {tool}" + (" of this kind" if _made(tool, present) else ""),
        )
    # A test that every run passed on its way to a write.
    for step in site.path if _made(tool, present) else ():
        if isinstance(step, t.Clause):
            return
        for test in conjuncts(step):
            if not _is_presence(test) and test not in present:
                names = sorted(
                    {leaves.name_of(x) for x in test.nodes if isinstance(x, t.Item | t.Input)}
                    - {""}
                )
                yield test, f"{' and '.join(names[:2]) or 'the data'} to allow {tool}"


def _made(tool: str, present: set[object]) -> bool:
    return any(isinstance(node, t.Call) and node.tool == tool for node in present)


def _reached(path: Path) -> t.Term:
    if not path:
        return conjoin(())
    step, inner = path[0], _reached(path[1:])
    if isinstance(step, t.Term):
        return conjoin((step, inner))
    if isinstance(inner, t.Const):
        return step.source
    found: t.Term = canonical(apply("any", t.Comprehension("generator", inner, (step,))))
    return found


def _is_presence(test: t.Term) -> bool:
    """Whether a test only asks if a search found rows, which picking one checks anyway."""
    match test:
        case t.Binary(_, length, t.Const(0 | 1)) if applied(length) == "len":
            return True
    return isinstance(test, t.Read | t.Comprehension) or applied(test) in (
        "expect_rows",
        "isinstance",
    )
