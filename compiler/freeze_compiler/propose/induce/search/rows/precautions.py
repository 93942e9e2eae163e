"""What to make of a test that every row of interest passed, though no run needed it.

If an agent or the task clearly asks for it, it joins the filter. If it is merely plausible, the
filter with it becomes a rival, so that a run stops where the two differ.
"""

import re
from collections.abc import Sequence
from typing import Literal

from freeze_compiler.evidence.wording import words
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.comparisons import excludes
from freeze_compiler.propose.induce.search.costs import NOVEL
from freeze_compiler.propose.induce.search.predicates.measuring import Test
from freeze_compiler.propose.induce.search.rows.lists import Rows
from freeze_compiler.propose.induce.search.scope import Scope, per_scope
from freeze_compiler.propose.induce.search.values import leaves


def is_redundant(rows: Rows, test: Test, others: Sequence[Test]) -> bool:
    """Whether another test, or the search itself, already asks this of the same field."""
    for other in others:
        alike = _fields(rows, test) == _fields(rows, other) and test.true == other.true
        if _topic(rows, test) == _topic(rows, other) or (alike and test.true != rows.everything):
            return True
    # An input or a limit that one field was held to is not also meant for another.
    before = [part for clause in rows.term.find(t.Clause) for part in clause.tests]
    used = [*(other.term for other in others), *before]
    limits = _limits(rows, test.term)
    if limits and not test.written and any(limits <= _limits(rows, term) for term in used):
        return True
    if test.true != rows.everything or _sharpens_a_bound(rows, test):
        return False
    fields = _fields(rows, test)
    if fields and fields <= {leaves.name_of(x) for part in before for x in part.find(t.Item)}:
        return True
    for read in rows.term.find(t.Read):
        for one in read.arguments:
            meaning = rows.inner.bank.world.meaning(read.tool, one.name)
            asked = set(meaning.fields) if meaning and meaning.relation != "matches" else {one.name}
            if fields and fields <= asked and _givens(test.term) - fields <= _givens(one.value):
                return True
    return False


def is_meant(rows: Rows, test: Test, about: int) -> bool:
    bank = rows.inner.bank
    if test.term in _filled(rows.inner, "forks"):
        return False
    if test.term in _filled(rows.inner, "filters"):
        runs = {point.run for n, point in enumerate(rows.inner.points) if about >> n & 1}
        texts = (one for one in test.term.find(t.Const) if isinstance(one.value, str))
        own_value = len(runs) < 2 and any(bank.cost(text) >= NOVEL for text in texts)
        lone = not rows.are_records and all(len(span or ()) <= 1 for span in rows.spans)
        return not own_value and not lone
    if _sharpens_a_bound(rows, test):
        return True
    if test.written:
        return False
    if test.stated:  # unless it may be waived, or about another way or the answer alone
        doubtful = bank.wording.phrases("if|otherwise|else|or not|regardless")
        return not doubtful and not _is_for_the_answer(rows, test)
    link = _link(rows, test)
    if link is None:
        return False
    named_alike = any(words(name) == words(link.name) for name in _fields(rows, test))
    return link not in rows.term.nodes or named_alike


def may_be_meant(rows: Rows, test: Test) -> bool:
    if test.term in _filled(rows.inner, "forks"):
        return True
    if test.stated:
        return not _is_for_the_answer(rows, test)
    if test.written or _is_denial(test.term):
        return False
    match test.term:
        case t.Binary("==", _, t.Const()):
            return test.cost < 2
    return bool(_link(rows, test)) and test.cost < 2.5


@per_scope
def _filled(scope: Scope, kind: Literal["filters", "forks"]) -> set[t.Term]:
    return {term for piece in getattr(scope.bank.code, kind) for term in scope.fill(piece)}


def _fields(rows: Rows, test: Test) -> set[str]:
    paths = (one for one in test.term.find(t.Item) if rows.row.name in one.base.free)
    return {leaves.name_of(path) for path in paths if isinstance(path.key, t.Const)}


def _givens(term: t.Term) -> set[object]:
    """The inputs and texts in a term, whatever their case."""
    texts = (one.value for one in term.find(t.Const) if isinstance(one.value, str))
    return {*term.find(t.Input), *map(str.casefold, texts)}


def _limits(rows: Rows, term: t.Term) -> set[t.Term]:
    bank = rows.inner.bank
    return {*term.find(t.Input), *bank.stated_constants(term)} - {bank.today}


def _topic(rows: Rows, test: Test) -> tuple[set[str], set[str]]:
    signs = {one.operator[0] for one in test.term.find(t.Binary)} & {"<", ">"}
    return _fields(rows, test), signs


def _sharpens_a_bound(rows: Rows, test: Test) -> bool:
    """Whether a test leaves out the bound itself, as the task asks and the search does not."""
    bank = rows.inner.bank
    if not isinstance(test.term, t.Binary) or any(test.term.right.find(t.Binary)):
        return False
    return any(
        excludes(bank.wording, given.name) == test.term.operator
        and _fields(rows, test) == set(meaning.fields)
        for read in rows.term.find(t.Read)
        for argument in read.arguments
        if (meaning := bank.world.meaning(read.tool, argument.name))
        if not any(argument.find(t.Binary))
        for given in argument.find(t.Input)
        if given in test.term.right.nodes
    )


def _is_for_the_answer(rows: Rows, test: Test) -> bool:
    wording = rows.inner.bank.wording
    about = [
        x for x in wording.sentences if any(wording.mentions(f, x) for f in _fields(rows, test))
    ]
    acts = any(run.writes for run in rows.inner.bank.evidence.runs)
    return acts and bool(about) and all(re.search(r"(?i)\b(answer|reply)\b", one) for one in about)


def _link(rows: Rows, test: Test) -> t.Input | None:
    """The varying input that a test matches a row's text against."""
    match test.term:
        case t.Binary("==", _, t.Apply(t.Attr(t.Input() as given)) | (t.Input() as given)) if (
            leaves.holds(rows.inner, given, str)
        ):
            pass
        case t.Binary("in", t.Apply(t.Attr(t.Input() as given)) | (t.Input() as given)):
            pass
        case _:
            return None
    # A search by this input may have matched it in any field. A look-up by it needs no check.
    world = rows.inner.bank.world
    asked = [
        (r.tool, x.name) for r in rows.term.find(t.Read) for x in r.arguments if given in x.nodes
    ]
    loose = any((meaning := world.meaning(*one)) and meaning.fields[1:] for one in asked[:1])
    exact = asked and not (loose and rows.are_records) and test.true == rows.everything
    return given if leaves.varies(rows.inner, given) and not exact else None


def _is_denial(term: t.Term) -> bool:
    negative = isinstance(term, t.Binary) and term.operator in ("!=", "not in")
    return negative or isinstance(term, t.Unary)
