"""The comparisons that a task spells out: what is set against what, and if the bound counts."""

import re
from collections.abc import Iterable

from freeze_compiler.evidence.wording import NUMBER_WORDS, Wording, numbers, words

# Each cue draws its line just above the limit (`x > limit`) or just below it (`x < limit`).
ABOVE = "(?:more|greater|higher|longer|older|later) than|above|over|exceeds?|after|beyond"
BELOW = "(?:less|fewer|lower|shorter|earlier) than|below|under|before|short of"
NOT_ABOVE = "at most|up to|within|on or before|at or below"
NOT_BELOW = "at least|since|reach(?:es|ed)?|on or after|at or above"
COMPARING = f"{NOT_ABOVE}|{NOT_BELOW}|{ABOVE}|{BELOW}"
OR_MORE = "more|above|over|higher|greater|later|longer"
OR_LESS = "less|below|under|fewer|lower|earlier"
FILLER = r"(?: (?:its|the|their|our|that|a|\w+'s))*(?: \w+ of)? \W?"
GREATEST = "highest|largest|biggest|greatest|longest|heaviest|dearest|top|best|most(?! recent)"
LEAST = "lowest|smallest|shortest|lightest|cheapest|fewest|least|nearest|closest|worst"


def slot(name: str) -> str:
    return rf"\{{{re.escape(name)}\}}"


def number(value: float) -> str:
    spelt = "".join(rf"|\b{word}\b" for word, meant in NUMBER_WORDS.items() if meant == value > 1)
    return rf"(?:(?<![\d.])(?:{value:g}|{value:,})(?:\.0+)?(?![.,]?\d){spelt})"


def field(name: str) -> str:
    return re.escape(name).replace("_", "[_ ]")


def line(wording: Wording, limit: str) -> str:
    """Which side of a limit (a pattern) the task draws its line: ">", "<", or "" if neither."""

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, wording.task, re.IGNORECASE))

    if any(re.fullmatch(limit, f"{cap:g}") for _, cap, _ in caps(wording)):
        return ""
    trailing = rf"{limit}\S*(?: \w+)? or "
    if says(rf"{trailing}(?:{OR_MORE})|\b(?:{NOT_BELOW}){FILLER}{limit}"):
        return "<"
    if says(rf"{trailing}(?:{OR_LESS})|\b(?:{NOT_ABOVE}){FILLER}{limit}"):
        return ">"
    sides = [s for s, cue in ((">", ABOVE), ("<", BELOW)) if says(rf"\b(?:{cue}){FILLER}{limit}")]
    return sides[0] if len(sides) == 1 else ""


def caps(wording: Wording) -> list[tuple[str, float, str]]:
    """The limits on a result, as in "but no more than 9": "min" or "max", and the sentence."""
    never = "(?:but not|never|but no) (?:[a-z]+ )?"
    cues = {
        "min": rf"{never}(?:{ABOVE})|capped at|(?:up )?to a maximum of",
        "max": rf"{never}(?:{BELOW})|but at least|(?:to|with) a minimum of",
    }
    return [
        (bound, numbers(found[1])[0], sentence)
        for sentence in wording.sentences
        for bound, cue in cues.items()
        for found in re.finditer(rf"(?i)\b(?:{cue}) \W?(\d+(?:\.\d+)?)\b(?!%)", sentence)
    ]


def excludes(wording: Wording, name: str) -> str:
    """The sign, "<" or ">", if the task sets an input as a bound that does not itself count."""
    for sign, cue in (("<", BELOW), (">", ABOVE)):
        pattern = rf"(?<!on or )(?<!no )(?<!not )\b(?:{cue}) \W?{slot(name)}"
        if re.search(pattern, wording.task, re.IGNORECASE):
            return sign
    return ""


def subjects(wording: Wording, limit: str, names: Iterable[str]) -> set[str]:
    """Of some fields, those that the task names last before a limit, or else first after it."""
    found = set()
    for sentence in wording.sentences:
        for match in re.finditer(limit, sentence):
            before, after = sentence[: match.start()].split(), sentence[match.end() :].split()
            windows = [after[:2], *(before[-size:] for size in range(1, 13)), after[:5]]
            named = ({n for n in names if w and _names(wording, n, " ".join(w))} for w in windows)
            found |= next(filter(None, named), set())
    return found


def sets_against(wording: Wording, name: str, other: str) -> bool:
    """Whether the task compares one field with another, in that order."""
    comparing = rf"(?i)\b(?:{COMPARING}|equals?|match(?:es)?|differs?|same as|covers?|than)\b"
    for sentence in wording.sentences:
        for found in re.finditer(comparing, sentence):
            before = " ".join(sentence[: found.start()].split()[-8:])
            rest = re.split(r"[\d{,;:]|\b(?:and|or)\b", sentence[found.end() :])[0]
            after = " ".join(rest.split()[:6])
            if _names(wording, name, before) and _names(wording, other, after):
                return True
    return False


def equated(wording: Wording, name: str) -> list[str]:
    """What follows "<field> is" or "<field> is not" in the task: words, and slots in braces."""
    verb = r" (?:is not|isn't|is other than|is|equals)(?: the)? "
    pattern = rf"(?i)\b{field(name)}{verb}[\"']?(\{{\w+\}}|[^\W\d][\w-]*)"
    return re.findall(pattern, wording.task) if name else []


def extreme(wording: Wording, name: str | None = None, reach: int = 2) -> str:
    """ "greatest" or "least" if the task asks for a row by a field (any, with no name), else ""."""
    for rule, cue in (("greatest", GREATEST), ("least", LEAST)):
        for found in re.finditer(
            rf"(?i)(?<!at )\b(?:{cue})\b((?: [\w-]+){{0,{reach}}})", wording.text
        ):
            if name is None or _names(wording, name, found[1]):
                return rule
    return ""


def ranks_by_count(wording: Wording, noun: str) -> bool:
    """Whether the task asks who or what has the most or the fewest of some rows."""
    cue = r"the (?:most(?! recent)|fewest|least|\w+st number of)"
    return bool(wording.phrases(rf"{cue}(?: [\w-]+){{,3}} {re.escape(noun)}e?s"))


def ranks(wording: Wording) -> bool:
    """Whether the task asks for the most or the least of something, in whatever words."""
    nouns = "inter|requ|gu|t|r|for|harv|manif|dig|cont|w|n|ch|p|lat|earli|new|old|soon"
    return bool(extreme(wording) or wording.phrases(rf"the (?!(?:{nouns})est\b)[a-z]+est"))


def _names(wording: Wording, name: str, text: str) -> bool:
    return bool(words(text)) and wording.mentions(name, text)
