"""Times of day and lengths of time."""

import re
from datetime import time, timedelta
from fractions import Fraction

from freeze.convert._numbers import count
from freeze.convert._reading import refusal, tidy

_NAMED_TIMES = {"noon": time(12), "midday": time(12), "midnight": time(0)}
_CLOCK = re.compile(
    r"(?P<hour>[01]?[0-9]|2[0-3])(?::(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?| o'clock)?"
)

_SECONDS = {
    name: seconds
    for names, seconds in [
        ("w wk wks week weeks", 604_800),
        ("d day days", 86_400),
        ("h hr hrs hour hours", 3_600),
        ("m min mins minute minutes", 60),
        ("s sec secs second seconds", 1),
    ]
    for name in names.split()
}
_FRACTIONS = {
    "half": Fraction(1, 2),
    "half a": Fraction(1, 2),
    "half an": Fraction(1, 2),
    "a half": Fraction(1, 2),
    "quarter of an": Fraction(1, 4),
    "a quarter of an": Fraction(1, 4),
}
_PART = re.compile(
    r"(?:(?P<digits>[0-9]*\.?[0-9]+)[ -]?|(?P<words>[a-z0-9][a-z0-9 -]*?)[ -])"
    rf"(?P<unit>{'|'.join(_SECONDS)})(?![a-z])(?P<and_a_half> and a half$)?"
    r"(?:,? (?:and )?(?=.))?"
)


def parse_time(text: str, *, between: tuple[str, str] | None = None) -> time:
    """The time of day. Where it could be am or pm, the one reading inside `between`."""
    readings = _readings(text)
    if len(readings) == 1:
        return readings[0]
    if between is None:
        raise refusal(text, "a time", "it could be am or pm, so say which or pass between=")
    start, end = map(parse_time, between)
    overnight = start > end
    inside = [
        one
        for one in readings
        if ((one >= start or one <= end) if overnight else start <= one <= end)
    ]
    if len(inside) != 1:
        which = "both am and pm fall" if inside else "neither am nor pm falls"
        raise refusal(text, "a time", f"{which} between {between[0]} and {between[1]}")
    return inside[0]


def _readings(text: str) -> list[time]:
    words = tidy(text, "a time")
    if words in _NAMED_TIMES:
        return [_NAMED_TIMES[words]]
    match = _CLOCK.fullmatch(words)
    if not match:
        raise refusal(text, "a time", "write it like 14:05 or 2pm")
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    am, pm = time(hour % 12, minute, second), time(hour % 12 + 12, minute, second)
    if match["half"]:
        if not 1 <= hour <= 12:
            raise refusal(text, "a time", "with am or pm, the hour goes from 1 to 12")
        return [am if match["half"] == "a" else pm]
    # A leading zero, seconds or an hour past 12 each show a 24-hour clock.
    if hour > 12 or words.startswith("0") or (match["second"] and len(match["hour"]) == 2):
        return [time(hour, minute, second)]
    return [am, pm]


def parse_duration(text: str) -> timedelta:
    """The length of time in text such as "1.5 hours", "1h30m" or "half an hour"."""
    words = tidy(text, "a duration")
    parts: dict[int, Fraction] = {}
    position = 0
    while position < len(words) or not parts:
        match = _PART.match(words, position)
        quantity = _quantity(match) if match else None
        if not match or quantity is None:
            raise refusal(text, "a duration", "write it like 90 minutes, in units up to weeks")
        unit = _SECONDS[match["unit"]]
        if parts and unit >= min(parts):
            raise refusal(text, "a duration", "give each unit once, the largest first")
        parts[unit] = quantity + (Fraction(1, 2) if match["and_a_half"] else 0)
        position = match.end()
    seconds = sum(unit * quantity for unit, quantity in parts.items())
    try:
        return timedelta(microseconds=round(seconds * 1_000_000))
    except OverflowError:
        raise refusal(text, "a duration", "it is too long") from None


def _quantity(part: re.Match[str]) -> Fraction | None:
    if part["digits"]:
        return Fraction(part["digits"])
    words = part["words"]
    if words in _FRACTIONS:
        return _FRACTIONS[words]
    whole = count(words.removesuffix(" and a half"))
    if whole is None:
        return None
    return whole + Fraction(words.endswith(" and a half"), 2)


def minutes(span: timedelta) -> int:
    """The length of `span` in whole minutes."""
    if not isinstance(span, timedelta):
        raise refusal(span, "minutes", "it is not a timedelta")
    whole, rest = divmod(span, timedelta(minutes=1))
    if rest:
        raise refusal(str(span), "minutes", "it is not a whole number of them")
    return whole
