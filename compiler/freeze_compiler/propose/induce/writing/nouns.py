"""What to call a value: what kind of thing it is, and how it was got."""

import re
from collections.abc import Iterator

from freeze_compiler.drafts.identifiers import member, noun, plural, singular, snake
from freeze_compiler.evidence.runs import Evidence
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import truth
from freeze_compiler.propose.induce.ir.library import PICKS, applied

_GIVES = {
    "parse_date": "day", "parse_datetime": "moment", "parse_time": "time_of_day",
    "parse_duration": "duration", "parse_period": "period", "parse_percent": "fraction",
    "parse_amount": "amount", "parse_number": "number", "parse_integer": "number",
    "strptime": "moment", "fromisoformat": "moment", "combine": "moment", "timedelta": "duration",
    "Counter": "counts", "items": "pairs", "values": "figures", "split": "parts",
    "+": "total", "-": "difference", "*": "product", "/": "ratio", "//": "quotient",
}  # fmt: skip
_VAGUE = re.compile(
    r"(|_.*|..?|data|field|new|obj|old|out|query|raw|res|resp|results?|ret|rows?|te?mp|(new_)?val(ue)?)_?\d*"
)
_RANKS = {"least": "lowest", "min": "lowest", "greatest": "highest", "max": "highest"}
_DONE = {"choose": "matched", "strip": "stripped", "sorted": "sorted"}


def is_vague(name: str) -> bool:
    return bool(_VAGUE.fullmatch(name))


class Nouns:
    """`known` has the noun of each variable that has been named, and `inputs` what it is from."""

    def __init__(self, evidence: Evidence) -> None:
        self.known: dict[str, str] = {}
        self.inputs: dict[str, list[str]] = {}
        self._evidence = evidence

    def of(self, term: t.Term) -> str:
        """As in "events", "event" or "email_address". Empty if there is no telling word."""
        match term:
            case t.Var(name):
                return self.known.get(name, snake(name))
            case t.Input(name) | t.Attr(_, name) | t.Item(_, t.Const(str(name))):
                return snake(name)
            case t.Read() | t.Call():
                return self._of_result(term)
            case s.Block(name):
                reads = (self._of_result(read) for read in term.find(t.Read))
                own = {"all_pages": plural(next(reads, "")), "select": next(reads, "")}
                return own.get(name) or noun(name.removeprefix("try_"))
            case t.Item(base, t.Slice()) | t.Unary("-", base) | t.Lambda(_, base):
                return self.of(base)
            case t.Item(base, _):
                return member(self.of(base))
            case t.Choice(_, one, other):
                return self.of(one) or self.of(other)
            case t.Comprehension(_, t.Pair(key, value)):
                return f"{self.of(value) or 'value'}_by_{self.of(key) or 'key'}"
            case t.Comprehension(_, element, (clause, *_)):
                whole = element == clause.target
                return self.of(clause.source) if whole else plural(self.of(element) or "value")
            case t.Apply():
                return self._of_application(term)
            case t.Binary(symbol, left, right):
                timed = self.of(left) in ("day", "moment") and self.of(right) != self.of(left)
                return self.of(left) if timed else _GIVES.get(symbol, "")
        return "text" if isinstance(term, t.Text) else ""

    def sources(self, term: t.Term) -> list[str]:
        """The inputs that a term comes from, as words to tell it from others of its kind."""
        given = (snake(one.name) for one in term.find(t.Input) if one.name != "today")
        own = (re.sub(r"(^|_)((first|last|full)_)?(name|id)(?=\d*$)", "", one) for one in given)
        return [*filter(None, own), *(x for n in sorted(term.free) for x in self.inputs.get(n, ()))]

    def names(self, value: t.Term) -> Iterator[str]:
        """For a variable that holds this value, the best first."""
        word, function = self.of(value) or "value", applied(value)
        match value:
            case t.Apply(t.Global("any" | "all"), (t.Comprehension(_, _, (clause, *_)),)):
                rows = self.of(clause.source) or "rows"
                yield f"any_{member(rows)}_matches" if function == "any" else f"all_{rows}_match"
            case t.Apply(_, (test, *_)) if function == "agreed" and truth(test) == test:
                yield "condition_met"
            case _ if truth(value) == value:
                yield "condition_met"
            case t.Comprehension(_, element, (clause,)) if element == clause.target:
                rows = plural(member(word))
                yield from (f"{label}_{rows}" for label in (*_labels(clause), "matching"))
            case t.Apply(_, (text, *_)) if function.startswith("parse_"):
                given = self.of(text).removesuffix("_text")
                timed = re.search("day|date|time", given) and word in ("day", "time_of_day")
                yield from [given] * (given not in ("", "date", "time", "found"))
                yield from (word, f"parsed_{given}") if timed else (f"{given}_{word}".lstrip("_"),)
            case t.Apply(_, _, (key, *_)) if function in _RANKS:
                yield _by_rank(word, _RANKS[function], key)
            case t.Apply() if function in ("first", "last", *_DONE):
                yield f"{_DONE.get(function, function)}_{word}"
            case t.Binary(symbol) if word in ("day", "moment"):
                yield f"{'earlier' if symbol == '-' else 'later'}_{word}"
        short = word.rpartition("_")[2]
        yield self.of(value)
        yield from (f"{one}_{short}" for one in self.sources(value) if one not in word)
        if isinstance(value, t.Read):
            yield f"found_{word}" if singular(word) == word else f"all_{word}"
        if function in ("agreed", "only"):
            yield f"{function.replace('only', 'found')}_{word}"

    def _of_result(self, call: t.Read | t.Call) -> str:
        for argument in call.arguments:
            match argument:
                case t.Keyword("field", t.Const(str(field))):
                    return snake(field)
        runs = self._evidence.runs
        results = [one.result for run in runs for one in run.events if one.tool == call.tool]
        if self._evidence.tools[call.tool].effect != "read":
            return "reply"
        listed = any(isinstance(result, list) for result in results)
        return plural(noun(call.tool, listed=True)) if listed else noun(call.tool)

    def _of_application(self, term: t.Apply) -> str:
        function = applied(term)
        given = (term.function.base,) if isinstance(term.function, t.Attr) else term.arguments
        subject = self.of(given[0]) if given else ""
        match function, given:
            case _ if function in PICKS or (function in ("max", "min") and not given[1:]):
                return member(subject)
            case "len", _:
                return f"{singular(subject)}_count".lstrip("_")
            case "sum", _:
                return f"total_{singular(subject)}".removesuffix("_product").removesuffix("_")
            case "expect_reply", (t.Call(tool), t.Const(str(form))) if form.endswith("#"):
                return "reply" if " " in form else f"{snake(tool).partition('_')[2] or 'new'}_id"
            case "extract" | "findall" | "search", (pattern, text, *_):
                label = _label(pattern.value) if isinstance(pattern, t.Const) else ""
                return label or f"found_{next(iter(self.sources(pattern)), self.of(text))}"
        return _GIVES.get(function, subject)


def _by_rank(word: str, rank: str, order: t.Keyword) -> str:
    fields = (one.key for one in order.find(t.Item))
    key = next((snake(str(one.value)) for one in fields if isinstance(one, t.Const)), "")
    if re.search(r"date|time|start|day|_at$|_on$", key):
        return f"{'earliest' if rank == 'lowest' else 'latest'}_{word}"
    if rank == "lowest" and re.search("price|cost", key):
        return f"cheapest_{word}"
    telling = f"{word}_with_{rank}_{key}"
    return telling if key and len(telling) <= 28 else f"chosen_{word}"


def _label(pattern: str) -> str:
    """The words that stand before a pattern's group, as "Total due" does in `Total due: (.+)`."""
    before = re.sub(r"\\.|\[.*?\]|\(\?\w+\)", "|", pattern).partition("(")[0]
    words = re.findall(r"[A-Za-z][A-Za-z ]{2,}", before)
    return "_".join(snake(words[-1]).split("_")[-3:]) if words else ""


def _labels(clause: t.Clause) -> Iterator[str]:
    """The word for what a filter asks for, as in `row["status"] == "open"`."""
    match clause.tests:
        case (t.Binary("==", _, t.Const(str(label))),) | (t.Item(_, t.Const(str(label))),):
            yield from [snake(label)] * (0 < len(snake(label)) < 16)
