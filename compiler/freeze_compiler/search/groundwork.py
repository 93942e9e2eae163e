"""Fills the bank. Reads are explained by code and code by reads, so the two take turns."""

from freeze_compiler.ir import terms as t
from freeze_compiler.lower import lower
from freeze_compiler.search.bank import Bank
from freeze_compiler.search.code.harvest import harvest
from freeze_compiler.search.code.lift import lift
from freeze_compiler.search.dispatch import dispatched
from freeze_compiler.search.reads import Found, discover, is_late, rank, usable
from freeze_compiler.search.rows.picks import pick, picks
from freeze_compiler.search.scope import Point, Scope
from freeze_compiler.search.values import leaves
from freeze_compiler.search.values.constants import constants
from freeze_compiler.search.values.copies import copies, options
from freeze_compiler.search.values.patterns import patterns
from freeze_compiler.search.values.templates import templates
from freeze_compiler.search.values.times import times

MAX_ROUNDS = 5
PROPOSERS = (constants, copies, options, times, templates, picks, patterns)


def groundwork(bank: Bank) -> Scope:
    """The scope at the program's start."""
    points = tuple(Point(run, due=run.writes) for run in bank.evidence.runs)
    harvests = [harvest(run, lower(run, bank.evidence)) for run in bank.evidence.runs]
    before: Found = {}
    for _ in range(MAX_ROUNDS):
        scope = Scope(bank, points)
        found = discover(scope, PROPOSERS, lambda _, call: not is_late(bank, call))
        best = rank(scope, found)
        bank.reads = list(filter(scope.known, (*dispatched(scope, found), *best)))
        bank.sizes.clear()
        terms = {
            call: x for (_, call), read in found.items() if (x := best.get(usable(bank, read)))
        }
        bank.settled = {
            call for (_, call), read in found.items() if not any(map(_is_a_row, read.nodes))
        }
        bank.code = lift(Scope(bank, points), harvests, terms)
        bank.sizes.clear()
        if found == before or bank.exhausted:
            break
        before = found
    scope = Scope(bank, points)
    return scope.knowing(*_lone_rows(scope))


def _is_a_row(node: object) -> bool:
    """A look-up by one row of several may really be one for each row."""
    return (
        isinstance(node, t.Global)
        and node.name.rpartition(".")[2]
        in {"first", "last", "least", "greatest", "min", "max", "only"}
        or (
            isinstance(node, t.Item)
            and isinstance(node.key, t.Const)
            and isinstance(node.key.value, int)
        )
    )


def _lone_rows(scope: Scope) -> list[t.Term]:
    """The row of each search that always found just one."""
    lists = [rows for rows in leaves.collections(scope) if rows in scope.bank.reads]
    lone = [rows for rows in lists if all(len(value) == 1 for value in scope.known(rows))]
    return [row for rows in lone if (row := pick(scope, rows, ((0,),) * len(scope.points)))]
