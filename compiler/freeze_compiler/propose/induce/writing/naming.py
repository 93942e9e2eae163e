"""Gives each variable, helper and long table its name, in one pass from the top."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from freeze_compiler.drafts.identifiers import first_free, member, plural, snake
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.evidence.wording import words
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.flow import parts
from freeze_compiler.propose.induce.ir.library import GLOBALS, applied, spelling
from freeze_compiler.propose.induce.ir.node import Node
from freeze_compiler.propose.induce.ir.printer import show
from freeze_compiler.propose.induce.writing.nouns import Nouns, is_vague
from freeze_compiler.propose.induce.writing.sharing import is_table

Names = dict[str, str]  # from each variable in reach to its final name
_SHORT = 40  # characters; a shorter table reads best where it is used
_FORMATS = frozenset({"float", "int", "isoformat", "minutes", "round", "str", "strftime"})


class Naming:
    """`hints` are names that somebody has suggested for variables."""

    def __init__(
        self, body: s.Body, evidence: Evidence, hints: Mapping[str, str], taken: set[str]
    ) -> None:
        self.constants: dict[t.Term, str] = {}
        self.helpers: dict[tuple[tuple[t.Var, ...], s.Body], str] = {}  # by parameters and body
        self.variables: Names = {}
        self._nouns, self._hints = Nouns(evidence), hints
        self._outside = {*taken, "decide", *(spelling(x)[0].partition(".")[0] for x in GLOBALS)}
        self._fills: dict[str, list[str]] = defaultdict(list)  # the parameters that each one fills
        self._given: Names = {}  # the latest name of each variable, even out of reach
        given = (str(value).lower() for run in evidence.runs for value in run.inputs.values())
        # An agent's `lena` is no name for what will be someone else's.
        self._recorded = {x for one in given for x in one.split()} - words(evidence.brief)
        self._rivals: set[t.Term] = set()  # those that only serve to check another
        for part in parts(body):
            if isinstance(part, t.Read | t.Call):
                for one in part.arguments:
                    name = [] if is_vague(one.name) else [snake(one.name)]
                    self._fills[_formatted(one.value)] += name
            elif isinstance(part, t.Apply) and applied(part) == "agreed":
                self._rivals.update(part.arguments[1:])
        self.body = self._body(body, self.variables)

    def _body(self, body: s.Body, names: Names) -> s.Body:
        return tuple(self._named(statement, names) for statement in body)

    def _named(self, node: Node, names: Names) -> Any:
        match node:
            case t.Var(name):
                return t.Var(names.get(name, name))
            case s.Assign(target, value):
                value = self._named(value, names)
                self._bind(target, value, names, self._nouns.names(value))
                return s.Assign(self._named(target, names), value)
            case s.Decide(target):
                names.setdefault(target.name, self._free(["answer", "choice"], names))
            case s.For(target, source, body, otherwise):
                source, own = self._named(source, names), s.bound(target)
                self._bind_row(target, source, names)
                inner = self._body(body, names), self._body(otherwise, names)
                loop = s.For(self._named(target, names), source, *inner)
                for name in (name for name in own if name.startswith("_")):
                    del names[name]  # so that the next loop may have it
                return loop
            case t.Comprehension(kind, element, clauses):
                inside, named = {name: names[name] for name in node.free & names.keys()}, []
                for clause in clauses:
                    source = self._named(clause.source, inside)
                    self._bind_row(clause.target, source, inside, names.values())
                    rest = self._named(replace(clause, source=t.Const(0)), inside)
                    named.append(replace(rest, source=source))
                return t.Comprehension(kind, self._named(element, inside), tuple(named))
            case t.Apply(_, (rows, *_), keywords) if any(
                isinstance(x.value, t.Lambda) for x in keywords
            ):
                names = {**names}
                for row in (x for one in keywords for x in getattr(one.value, "parameters", ())):
                    self._bind_row(row, self._named(rows, names), names)
            case t.Lambda(parameters):
                names = {x.name: self._free(["row"], names) for x in parameters} | names
            case s.Block():
                return self._helper(node, names)
        named_parts = node.map(lambda child: self._named(child, names))
        tables = {x: t.Var(self._constant(x, name)) for x, name in self._tables(named_parts)}
        return named_parts.map(lambda child: child.replace(tables)) if tables else named_parts

    def _free(self, wishes: Iterable[str], names: Names, also: Iterable[str] = ()) -> str:
        wishes = [wish for wish in wishes if wish] or ["value"]
        taken = {*self._outside, *names.values(), *self.helpers.values(), *also}
        return first_free([*wishes, f"other_{wishes[0]}"], taken)

    def _bind(self, target: t.Term, value: t.Term, names: Names, wishes: Iterable[str]) -> None:
        for own in sorted(s.bound(target) - names.keys()):
            fills, word = set(self._fills[own]), self._nouns.of(value)
            alone = all(fills != set(x) for name, x in self._fills.items() if name not in (own, ""))
            told = [x for x in (own, self._hints.get(own, "")) if not is_vague(x)]
            told = [x for x in told if self._recorded.isdisjoint(x.lower().split("_"))]
            if t.Var(own) in self._rivals:
                told = [f"rival_{word or 'test'}"]
            elif len(fills) == 1 and alone and applied(value) != "parse_date":
                told += fills
            stem = re.sub(r"^_(term|field)?|\d+$", "", own)
            told += [stem] * (not own.startswith(("_term", "_field")) and not word)
            name = self._free([*told, *wishes, *sorted(fills), stem], names)
            names[own] = self._given[own] = name
            self._nouns.known[name] = word or name
            self._nouns.inputs[name] = self._nouns.sources(value)

    def _bind_row(
        self, target: t.Term, rows: t.Term, names: Names, also: Iterable[str] = ()
    ) -> None:
        listed = rows.right if isinstance(rows, t.Binary) else rows  # two lists, joined
        word = "page" if applied(rows) == "until_exhausted" else member(self._nouns.of(listed))
        for own in sorted(s.bound(target)):
            whole = target == t.Var(own) and not is_vague(word)
            wishes = [word.rpartition("_")[2], word] * whole + self._fills[own]
            names.pop(own, "")
            planned = isinstance(rows, t.Var) and rows.name.endswith("plan")
            told = [self._given.get(own, "")] if planned else [own] * (not is_vague(own))
            name = self._free([*told, *wishes, "item", "row", "entry"], names, also)
            names[own] = self._given[own] = name
            self._nouns.known[name] = (self._nouns.of(rows) or "rows") if word == "page" else name

    def _helper(self, block: s.Block, names: Names) -> t.Term:
        """A call of a function that is given all that the block uses, but for the tools."""
        inside = {name: names.get(name, name) for name in sorted(block.free)}
        given = (*(t.Var(one.name) for one in block.find(t.Input)), *map(t.Var, inside.values()))
        key, word = (given, self._body(block.body, inside)), self._nouns.of(block) or "value"
        verb = "find" if any(block.find(t.Read)) else "compute"
        verb = "fetch_all" if block.name == "all_pages" else verb
        if key not in self.helpers:
            self.helpers[key] = self._free([f"{verb}_{word}"], self.variables)
        self._nouns.known[self.helpers[key]] = word
        return t.Apply(t.Var(self.helpers[key]), given)

    def _tables(self, user: Node) -> Iterator[tuple[t.Term, str]]:
        """The long tables that a term only looks into, which runs may therefore share."""
        found: list[tuple[t.Term, str]] = []
        match user:
            case t.Item(table, key):
                found = [(table, f"by_{self._nouns.of(key) or 'key'}")]
            case t.Binary("in" | "not in", value, table):
                found = [(table, plural(self._nouns.of(value) or "option"))]
            case t.Apply(_, (text, table), keywords) if applied(user) == "choose":
                found = [(table, f"{self._nouns.of(text)}_options")]
                found += [(one.value, f"{self._nouns.of(text)}_aliases") for one in keywords]
        return ((x, name) for x, name in found if is_table(x) and len(show(x)) > _SHORT)

    def _constant(self, table: t.Term, name: str) -> str:
        free = first_free([name.strip("_").upper()], {*self._outside, *self.constants.values()})
        return self.constants.setdefault(table, free)


def _formatted(term: t.Term) -> str:
    """The variable that a term is, or only formats; or else ""."""
    match term:
        case t.Text((t.Slot(inner),)):
            return _formatted(inner)
        case t.Apply(t.Attr(inner)) | t.Apply(_, (inner, *_)) if applied(term) in _FORMATS:
            return _formatted(inner)
    return term.name if isinstance(term, t.Var) else ""
