"""What the task's text and the tools' descriptions say. The cues are English."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from freeze.tools import ToolSpec
from freeze.trace.likeness import Number, is_number
from freeze_compiler.evidence.numbers import numbers_in

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50, "hundred": 100}
SLOT = re.compile(r"(?<!\{)\{(\w+)\}")
QUOTED = re.compile(r"""(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w)|"[^"]*\"""")
NUMBER = re.compile(r"(?<![\w.{])(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(?!\w|\.\d)")
CUE = re.compile(
    r"\b(if|unless|otherwise|else|except|whether|provided|as long as|only when|in case|depending"
    r"|when(?:ever)?(?! (?:you(?:'re| are| have)? )?(?:finished|done|complete)))\b",
    re.IGNORECASE,
)
PROHIBITION = re.compile(
    r"\b(never|not|no|nor|except|only|avoid|skip|without|forbidden|apart from|other than)\b"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
EARLIEST = re.compile(r"\b(first|next|earliest|oldest|soonest|upcoming)\b", re.IGNORECASE)
LATEST = re.compile(
    r"\b(last|latest|final(?! answer)|newest|recent|recently|previous)\b", re.IGNORECASE
)
STATES = frozenset({"availability", "state", "status"})  # fields that say how a row stands
# Words that a task and such a field may use for the same thing.
FIT = frozenset({"active", "available", "free", "idle", "on duty", "ready", "vacant"})
OPEN = frozenset({"open", "outstanding", "pending", "unpaid", "unresolved", "unsettled"})
SPAN = r"(?:week|month|quarter|year)"
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"


@cache
def words(text: str) -> frozenset[str]:
    """The words of a text or a name, lower-cased and made singular."""
    return frozenset(map(singular, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)))


def singular(word: str) -> str:
    return re.sub(
        r"(?<=ss)es$|(?<=[cs]h)es$|(?<=x)es$|(?<=..[^su])s$", "", word.lower().replace("ies", "ys")
    )


def numbers(text: str) -> list[int | float]:
    found = [(whole.replace(",", ""), fraction) for whole, fraction in NUMBER.findall(text)]
    return [float(whole + fraction) if fraction else int(whole) for whole, fraction in found]


@lru_cache(maxsize=10_000)
def says(text: str, phrase: str) -> bool:
    """Whether the text holds the phrase as whole words, in any case or spacing."""
    parts = re.split(r"[\s_]+", phrase.strip())
    if text.isascii() and phrase.isascii() and parts[0].lower() not in text.lower():
        return False  # as most are not, and a pattern is slow to build
    pattern = r"(?<![^\W_])" + r"[\s_]+".join(map(re.escape, parts)) + r"(?:e?s)?(?![^\W_])"
    return bool(phrase.strip()) and bool(re.search(pattern, text, re.IGNORECASE))


@dataclass(frozen=True)
class Wording:
    task: str
    tools: Mapping[str, ToolSpec]

    @cached_property
    def text(self) -> str:
        """The task's own words: no slots, and none of the texts that it quotes."""
        return SLOT.sub("{}", self._unquoted)

    @cached_property
    def _unquoted(self) -> str:
        return QUOTED.sub(
            lambda quote: quote[0] if len(quote[0].split()) < 4 else "'...'", self.task
        )

    @cached_property
    def conditions(self) -> list[str]:
        """The sentences that make something depend on something, with their slots."""
        return [sentence for sentence in self.sentences if CUE.search(sentence)]

    @cached_property
    def sentences(self) -> list[str]:
        return re.split(r"(?<=[.!?])\s+(?=[A-Z{])|\n+", self._unquoted)

    @cached_property
    def numbers(self) -> list[int | float]:
        text = re.sub(r"(?i)\w+ decimals?", "", self.task)
        spelt = (value for word, value in NUMBER_WORDS.items() if value > 1 and says(text, word))
        return list(dict.fromkeys([*numbers(text), *numbers_in(text), *spelt]))

    @cached_property
    def decimals(self) -> int | None:
        """How many the task rounds to, if it says just one thing of that."""
        said = re.findall(rf"(?i)\b(\d|{'|'.join(NUMBER_WORDS)}) decimal", self.task)
        found = {int(one) if one.isdigit() else NUMBER_WORDS[one.lower()] for one in said}
        found |= {0} if self.phrases("whole number|nearest (?:whole|integer)") else set()
        return found.pop() if len(found) == 1 else None

    @cached_property
    def order(self) -> str:
        """ "earliest" or "latest" if the task asks for a row by its time, else ""."""
        text = re.sub(
            rf"(?i)\b(last|next|previous) ({SPAN}|{WEEKDAY}|\d+|{{}}\s+day|name)", "", self.text
        )
        text = re.sub(r"(?:^|(?<=[.!?] ))(First|Next|Last)\b|\bfirst name", "", text)
        found = [
            name for name, cue in (("earliest", EARLIEST), ("latest", LATEST)) if cue.search(text)
        ]
        return found[0] if len(found) == 1 else ""

    @cached_property
    def working_hours(self) -> tuple[str, str] | None:
        """Two clock times that the task gives as a range, which settle "at 3"."""
        clock = r"(\d{1,2}(?::\d\d)?\s?[ap]m|\d\d?:\d\d)"
        found = re.search(rf"{clock}\s*(?:and|to|until|-)\s*{clock}", self.task, re.IGNORECASE)
        return (found[1], found[2]) if found else None

    def denies(self, word: str) -> bool:
        """Whether the task asks for what is not so, as "unpaid" does of "paid"."""
        return bool(word) and bool(self.phrases(rf"(?:un|non-?|not yet ){re.escape(word)}"))

    def paraphrases(self, state: str) -> bool:
        """Whether the task has another word for a state, as "outstanding" is for "open"."""
        groups = (group for group in (FIT, OPEN) if state.lower().replace("_", " ") in group)
        return any(says(self.text, word) for group in groups for word in group)

    def phrases(self, pattern: str) -> list[str]:
        return list(dict.fromkeys(m[0] for m in re.finditer(rf"(?i)\b(?:{pattern})\b", self.text)))

    def mentions(self, name: str, within: str | None = None) -> bool:
        """Whether the task speaks of a field, by all its words but the likes of "date" and "is"."""
        telling = words(name) - {"id", "date", "datetime", "at", "on", "is", "of", "by", "name"}
        return (telling or words(name)) <= words(within or self._unquoted) and bool(words(name))

    def wants_all(self, nouns: frozenset[str]) -> bool:
        """Whether the task asks for every one of some rows rather than for one."""
        plurals = {singular(word) for word in re.findall(r"[a-z]+s\b", self.text.lower())}
        every = re.search(r"(?i)\b(all|every|each|any)\b", self.text)
        return bool(every and (nouns & words(self.text) or not self.order)) or (
            bool(nouns & plurals) and not self.order
        )

    def says_each(self, nouns: frozenset[str]) -> bool:
        """Whether the task says "each", "every" or "all" of some rows, or with no nouns, of any."""
        time = rf"(?!\s(?:day|time|hour|morning|other|{SPAN}|{WEEKDAY})\b)"
        phrases = self.phrases(rf"(?:each|every|all){time}(?: [\w{{}}'-]+){{1,4}}")
        return any(nouns & words(phrase) or not nouns for phrase in phrases)

    def is_today(self, name: str) -> bool:
        """Whether an input tells the date of the run."""
        introduced = rf"(?i)\b(today|now|current date|the date|it)('s date)?( is|:) \{{{name}\}}"
        return name in {"today", "now", "current_date"} or bool(re.search(introduced, self.task))

    def states(self, value: Any) -> bool:
        """Whether a value stands in the task's text."""
        if is_number(value):
            return any(abs(float(value) - number) < 1e-9 for number in self.numbers)
        return isinstance(value, str) and says(self.task, value)

    def implies(self, value: Number) -> bool:
        """Whether a number is a stated percentage as a factor: 0.2, 1.2 or 0.8 for 20%."""
        return any(abs(float(value) - factor) < 1e-9 for factor in self.factors)

    @cached_property
    def factors(self) -> list[float]:
        rates = [float(n) / 100 for n in re.findall(r"(\d+(?:\.\d+)?) ?(?:%|per ?cent)", self.task)]
        return [round(factor, 10) for rate in rates for factor in (rate, 1 + rate, 1 - rate)]

    def documents(self, value: Any, tool: str | None = None) -> bool:
        """Whether a tool's description or signature offers a value."""
        manuals = [self._manuals[tool]] if tool else self._manuals.values()
        return any(says(manual, str(value)) for manual in manuals)

    @cached_property
    def _manuals(self) -> dict[str, str]:
        return {name: f"{spec.description} {spec.parameters}" for name, spec in self.tools.items()}

    def options(self, tool: str, parameter: str, seen: list[Any]) -> tuple[Any, ...]:
        """The values that a parameter takes: its type's, or a list in the description."""
        spec = self.tools[tool]
        schema = spec.parameters.get("properties", {}).get(parameter, {})
        if typed := tuple(_enum(schema, spec.parameters.get("$defs", {}))):
            return typed
        for listing in re.findall(
            r"(?::|\bone of)\s+([^:.;()]+)", " ".join(spec.description.split())
        ):
            items = tuple(
                item.strip(" '\"`") for item in re.split(r",\s*(?:or |and )?| or ", listing)
            )
            if len(items) > 1 and seen and all(value in items for value in seen):
                return items
        return ()

    def sorts(self, tool: str) -> str:
        """ "earliest" or "latest" if a tool's description says which rows come first, else ""."""
        text = self.tools[tool].description
        if re.search(r"(?i)\b(earliest|oldest|soonest)\b", text):
            return "earliest"
        return "latest" if re.search(r"(?i)\b(newest|latest|most recent)\b", text) else ""

    def page_size(self, tool: str) -> int | None:
        """The most rows that a tool returns, if its description says."""
        count = rf"(\d+|{'|'.join(word for word, n in NUMBER_WORDS.items() if n > 1)})"
        cues = r"first|top|at most|up to|no more than|capped at|limited to|max(?:imum)?(?: of)?"
        ranks = (
            r"newest|oldest|latest|earliest|most|nearest|best|\w+est|(?:\w+ )?at (?:most|a time)"
        )
        text = " ".join(self.tools[tool].description.split())
        found = re.search(
            rf"(?i)\b(?:(?:{cues}|last) {count}|{count} (?:{ranks}))\b(?! days)", text
        )
        size = (found[1] or found[2]).lower() if found else None
        return (NUMBER_WORDS.get(size) or int(size)) if size else None


def _enum(schema: dict[str, Any], definitions: dict[str, Any]) -> Iterator[Any]:
    if "$ref" in schema:
        yield from _enum(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    yield from schema.get("enum", ())
    for part in schema.get("anyOf", ()):
        yield from _enum(part, definitions)
