"""Names for variables: the agent's own where they tell, else from what a value is or is for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from freeze_compiler.ir import library
from freeze_compiler.ir import statements as s
from freeze_compiler.ir import terms as t
from freeze_compiler.ir.node import Node
from freeze_compiler.naming.words import first_free, noun, plural, singular, snake
from freeze_compiler.schedule import Schedule, flow
from freeze_compiler.schedule.scopes import original
from freeze_compiler.types.inference import Inference

_VAGUE = re.compile(
    r"(..?|data|field|obj|out|query|res|resp|results?|ret|te?mp|(new_)?val(ue)?)_?\d*"
)
_PASSING = frozenset(
    """abs agreed bool Decimal expect_complete expect_reply expect_rows float int list lower
    reversed round set str strip title tuple upper casefold copy""".split()  # noqa: SIM905
)
_PREFIXES = {
    "first": "first", "last": "last", "least": "lowest", "greatest": "highest", "min": "lowest",
    "max": "highest", "only": "only", "next": "first",
}  # fmt: skip
_CONVERTED = {
    "parse_date": "day", "parse_datetime": "moment", "parse_time": "time_of_day",
    "parse_duration": "length", "parse_period": "period", "parse_percent": "fraction",
    "parse_amount": "amount", "parse_number": "number", "strptime": "moment",
    "fromisoformat": "day", "combine": "moment", "timedelta": "length", "minutes": "minute_count",
}  # fmt: skip


class VariableNames(dict[str, str]):
    """From each variable to its name. Only those with a scope of their own may share one."""

    def __init__(self, schedule: Schedule, types: Inference) -> None:
        self._schedule, self._types = schedule, types
        self._fills: dict[t.Term, list[str]] = defaultdict(list)
        self._stored: dict[t.Term, t.Term] = {}
        parts = list(flow.parts(schedule.body))
        self._reads = Counter(part.tool for part in parts if isinstance(part, t.Read))
        self._recorded = _input_words(schedule)
        for part in parts:
            self._note_use(part)
        self._name_scope(schedule.body, set(types.inputs))

    def _note_use(self, part: Node) -> None:
        match part:
            case t.Read(_, arguments) | t.Call(_, arguments):
                fields = (one.value for one in arguments if one.name == "field")
                field = next((one.value for one in fields if isinstance(one, t.Const)), None)
                for one in arguments:
                    name = f"new_{field}" if field and one.name.endswith("value") else one.name
                    if not _VAGUE.fullmatch(name):
                        self._fills[one.value].append(snake(name))
            case t.Apply(t.Attr(container, "append" | "add"), (stored,)):
                self._stored[container] = stored

    def _name_scope(self, body: s.Body, taken: set[str]) -> None:
        statements = list(s.walk(body))
        kept = {original(name) for name in s.assigned(body)}
        for statement in statements:
            self._name_targets(statement, taken, kept)
        for statement in statements:
            for part in flow.own_parts(statement):
                self._name_inner(part)

    def _name_targets(self, statement: s.Statement, taken: set[str], kept: set[str]) -> None:
        match statement:
            case s.Assign(target, value):
                self._name(target, self._value_names(target, value), taken, kept)
            case s.For(target, source):
                self._name_rows(target, source, taken, kept)
            case s.Decide(target):
                self._name(target, iter(["answer", "choice", "verdict"]), taken, kept)

    def _name_inner(self, part: Node) -> None:
        match part:
            case s.Block(_, body):
                self._name_scope(body, self._seen_in(part))
                return
            case t.Comprehension(_, _, clauses):
                outer = self._seen_in(part)
                for clause in clauses:
                    self._name_inner(clause.source)
                    self._name_rows(clause.target, clause.source, outer, set())
            case t.Apply(function):
                terms = [*part.arguments, *(keyword.value for keyword in part.keywords)]
                rows = (
                    function.base
                    if isinstance(function, t.Attr)
                    else next(
                        (
                            one
                            for one in terms
                            if not isinstance(one, t.Lambda) or not one.parameters
                        ),
                        function,
                    )
                )
                for one in terms:
                    if isinstance(one, t.Lambda):
                        around = self._seen_in(one)
                        for parameter in one.parameters:
                            self._name_rows(parameter, rows, around, set())
        for child in part.children:
            self._name_inner(child)

    def _seen_in(self, part: Node) -> set[str]:
        """The outer names that an inner scope must not hide."""
        inputs = {one.name for one in part.find(t.Input)}
        return inputs | {self[name] for name in part.free if name in self}

    def _name_rows(self, target: t.Term, source: t.Term, taken: set[str], kept: set[str]) -> None:
        entry = self._stored.get(source)
        if isinstance(entry, t.Display) and isinstance(target, t.Display):
            pairs = zip(target.items, entry.items, strict=False)
        else:
            pairs = zip([target], [entry or source], strict=True)
        for one, origin in pairs:
            match one, origin:
                case t.Var(name), t.Var(stored) if entry and original(name) == original(stored):
                    self[name] = self[stored]
            self._name(one, self._row_names(one, source), taken, kept)

    def _name(self, target: t.Term, names: Iterator[str], taken: set[str], kept: set[str]) -> None:
        candidates = list(names)
        for variable in target.find(t.Var) if s.bound(target) else ():
            if variable.name in self:
                continue
            own = original(variable.name)
            told = [
                snake(name)
                for name in (own, self._schedule.hints.get(own, "_"))
                if self._tells(name)
            ]
            fallback = [own] if not own.startswith("_") and own not in "lIO" else []
            whole = (
                candidates if variable == target else [*self._fills[variable], *fallback, "part"]
            )
            choices = [*told, *whole, *fallback]
            self[variable.name] = first_free(choices, taken | (kept - {own}))
            taken.add(self[variable.name])

    def _tells(self, name: str) -> bool:
        """`lena` is no name for an address that will be someone else's."""
        words = set(snake(name).split("_"))
        return not (name.startswith("_") or _VAGUE.fullmatch(name) or words & self._recorded)

    def _row_names(self, target: t.Term, source: t.Term) -> Iterator[str]:
        for name in self._describe(source):
            name = re.sub(r"_\d+$", "", name)
            if singular(name) != name:
                yield singular(name).rpartition("_")[2]
                yield singular(name)
                yield f"each_{singular(name).rpartition('_')[2]}"
        yield from self._fills[target]
        yield from ("item", "row", "entry")

    def _value_names(self, target: t.Term, value: t.Term) -> Iterator[str]:
        if isinstance(target, t.Var) and target.name.startswith("_plan"):
            yield "plan"
        described = list(self._describe(value))
        if isinstance(value, t.Attr) and value.name == "next":
            yield "action"
        if isinstance(target, t.Var) and target.name.startswith("_test"):
            yield from (name for name in described if name.startswith(("any_", "all_", "has_")))
            yield "condition_met"
        scalar = isinstance(target, t.Var) and not self._types.variables[target.name].arguments
        fills = self._fills[target] if scalar and len(set(self._fills[target])) == 1 else []
        yield from fills[:1]
        yield from described
        yield from self._fills[target]
        for name in (*fills[:1], *described[:1]):
            yield from (f"{source}_{name}" for source in self._sources(value) if source not in name)
            yield f"chosen_{name}" if isinstance(value, t.Attr) else f"other_{name}"

    def _sources(self, term: t.Term) -> Iterator[str]:
        """The inputs that a term is computed from, as words to put before a name."""
        for one in term.find(t.Input):
            yield re.sub(r"(_first|_last|_full)?_(name|id)$", "", snake(one.name))

    def _describe(self, term: t.Term) -> Iterator[str]:
        """Nouns for a term's value, the best first."""
        match term:
            case t.Var(name) if name in self:
                yield self[name]
            case t.Input(name) | t.Attr(_, name) | t.Item(_, t.Const(str(name))) | s.Block(name):
                yield re.sub(r"^(compute|find|get|work_out)_", "", snake(name))
            case t.Read(tool, arguments) | t.Call(tool, arguments):
                fields = (one.value for one in arguments if one.name == "field")
                if field := next((one.value for one in fields if isinstance(one, t.Const)), None):
                    yield snake(str(field))
                if self._schedule.evidence.tools[tool].effect == "write":
                    yield from ("reply", f"{snake(tool)}_reply")
                    return
                name = result_noun(tool, self._types)
                if self._reads[tool] > 1:
                    yield from (f"{source}_{name}" for source in self._sources(term))
                yield name
            case (
                t.Item(base, t.Slice()) | t.Lambda(_, base) | t.Unary("-", base) | t.Choice(_, base)
            ):
                yield from self._describe(base)
            case t.Item(base, _):
                yield from map(singular, self._describe(base))
            case t.Comprehension(kind, element, (clause, *_)):
                if element == clause.target:
                    rows = (
                        name.removeprefix("matching_") for name in self._describe(clause.source)
                    )
                    yield from (
                        f"{word}_{name}" for name in rows for word in ("matching", "remaining")
                    )
                elif isinstance(element, t.Pair):
                    keys, values = self._describe(element.key), self._describe(element.value)
                    yield from (f"{v}_by_{k}" for k, v in zip(keys, values, strict=False))
                else:
                    yield from map(plural, self._describe(element))
                    yield from self._describe(clause.source) if kind == "generator" else ["values"]
            case t.Apply():
                yield from self._describe_application(term)
            case t.Text():
                yield "text"
            case t.Binary(symbol, left, right) if symbol in ("+", "-", "*", "/"):
                kind = self._types.type_of(term).name
                if kind in ("date", "datetime"):
                    yield (
                        "earliest_day"
                        if symbol == "-"
                        else "later_day"
                        if kind == "date"
                        else "later_moment"
                    )
                yield {"+": "total", "-": "difference", "*": "product", "/": "ratio"}[symbol]
                yield from self._describe(left if left.free else right)
            case t.Binary() | t.Logic() | t.Unary():
                yield "condition_met"

    def _describe_application(self, term: t.Apply) -> Iterator[str]:
        function = library.applied(term)
        subjects = (term.function.base,) if isinstance(term.function, t.Attr) else term.arguments
        subject = list(self._describe(subjects[0])) if subjects else []
        plain = [name.removeprefix("matching_") for name in subject]
        if function in _PREFIXES and len(subjects) > 1 and function in ("min", "max"):
            yield "capped" if function == "min" else "at_least"
        elif function in _PREFIXES:
            word = _PREFIXES[function]
            keys = " ".join(str(c.value) for k in term.keywords for c in k.find(t.Const))
            if re.search(r"date|time|start|_at\b", keys):
                word = {"lowest": "earliest", "highest": "latest"}.get(word, word)
            for name in map(singular, plain):
                yield from (name, f"{word}_{name}")[:: 1 if function == "only" else -1]
        elif function in _CONVERTED:
            named = [name for name in subject[:1] if function.startswith("parse_")]
            yield from (f"parsed_{name}" for name in named if name not in ("date", "time"))
            yield _CONVERTED[function]
        elif function == "extract" or function in ("search", "match", "fullmatch", "findall"):
            pattern = term.arguments[0].value if isinstance(term.arguments[0], t.Const) else ""
            if label := re.search(
                r"[A-Za-z][A-Za-z ]{2,}", re.sub(r"\\.|\[.*?\]", "|", pattern).partition("(")[0]
            ):
                yield snake(label[0])
            yield {"extract": "found", "findall": "matches"}.get(function, "found_match")
        elif function in ("any", "all", "len", "sum", "sorted", "choose"):
            forms = {
                "any": "any_{}",
                "all": "all_{}",
                "sum": "total_{}",
                "len": "{}_count",
                "choose": "matched_{}",
            }
            one = singular if function in ("any", "len", "sum") else str
            rows = [name for name in plain if not name.startswith("condition")]
            yield from (
                forms.get(function, "sorted_{}").format(one(name))
                + "_matches" * (function == "any")
                for name in rows
            )
        elif function == "get" and term.arguments:
            yield from self._describe(t.Item(subjects[0], term.arguments[0]))
        elif function in _PASSING or function in ("until_exhausted", "isoformat", "strftime"):
            yield from subject
        else:
            yield from (f"{name}_{snake(function)}" for name in subject[:1])


def result_noun(tool: str, types: Inference) -> str:
    listed = any(one.name == "list" for one in types.results[tool].members)
    return plural(noun(tool)) if listed else noun(tool)


def _input_words(schedule: Schedule) -> set[str]:
    """The words of recorded inputs that the task and the tools do not have."""
    evidence = schedule.evidence
    given = " ".join(
        str(value)
        for run in evidence.runs
        for value in run.inputs.values()
        if not isinstance(value, list | dict)
    )
    standing = " ".join(
        [evidence.task, *(f"{n} {one.description}" for n, one in evidence.tools.items())]
    )
    return set(re.findall(r"[a-z]{3,}", given.lower())) - set(
        re.findall(r"[a-z]+", standing.lower())
    )
