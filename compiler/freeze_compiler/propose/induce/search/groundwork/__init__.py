"""Fills the bank. Reads are explained by code and code by reads, so the two take turns."""

from freeze_compiler.evidence.events import Event
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import PICKS, applied
from freeze_compiler.propose.induce.search.bank import Bank
from freeze_compiler.propose.induce.search.code.harvest import harvest
from freeze_compiler.propose.induce.search.groundwork.freeing import freed
from freeze_compiler.propose.induce.search.reads.discover import Found, discover, is_late, usable
from freeze_compiler.propose.induce.search.reads.dispatch import dispatched
from freeze_compiler.propose.induce.search.reads.rank import rank
from freeze_compiler.propose.induce.search.rows.modes import modes
from freeze_compiler.propose.induce.search.rows.picks import pick, picks
from freeze_compiler.propose.induce.search.scope import Point, Scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.constants import constants
from freeze_compiler.propose.induce.search.values.copies import copies, options
from freeze_compiler.propose.induce.search.values.patterns import patterns
from freeze_compiler.propose.induce.search.values.templates import templates
from freeze_compiler.propose.induce.search.values.times import times

MAX_ROUNDS = 5
PROPOSERS = (constants, copies, options, times, templates, modes, picks, patterns)


def groundwork(bank: Bank) -> Scope:
    """The scope at the program's start."""
    points = tuple(Point(run, due=run.writes) for run in bank.evidence.runs)
    harvests = [harvest(run, bank.evidence) for run in bank.evidence.runs]
    before: Found | None = None
    for turn in range(MAX_ROUNDS):
        scope = Scope(bank, points)
        found = discover(scope, PROPOSERS, lambda run, _, call: not is_late(bank, run, call))
        if (found == before and turn > 1) or (before is not None and bank.exhausted):
            break
        best = rank(scope, found)
        bank.reads = list(filter(scope.known, (*dispatched(scope, found), *best)))
        bank.settled = {call for (_, call), read in found.items() if _settles(bank, read, call)}
        terms = {
            call: x for (_, call), read in found.items() if (x := best.get(usable(bank, read)))
        }
        bank.sizes.clear()
        bank.code = freed(Scope(bank, points), harvests, terms)
        bank.sizes.clear()
        before = found
    scope = Scope(bank, points)
    return scope.knowing(*_lone_rows(scope))


def _settles(bank: Bank, read: t.Read, call: Event) -> bool:
    """Not if it leaves out an optional argument, which a row may yet explain."""
    paging = bank.paging[read.tool]
    given = [name for name in call.arguments if not paging or name != paging.parameter]
    return len(read.arguments) == len(given) and not _is_by_a_row(read)


def _is_by_a_row(read: t.Read) -> bool:
    """A look-up by one row of a list may really be one for each row."""
    indexes = (one.key.value for one in read.find(t.Item) if isinstance(one.key, t.Const))
    picking = any(applied(node) in PICKS | {"min", "max"} for node in read.nodes)
    return picking or any(isinstance(index, int) for index in indexes)


def _lone_rows(scope: Scope) -> list[t.Term]:
    """The row of each search that always found just one."""
    lists = [rows for rows in leaves.collections(scope) if rows in scope.bank.reads]
    lone = [rows for rows in lists if all(len(value) == 1 for value in scope.known(rows))]
    return [row for rows in lone if (row := pick(scope, rows, ((0,),) * len(scope.points)))]
