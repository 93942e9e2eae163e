"""Numbers, amounts of money and percentages."""

import math
import re
from decimal import Decimal
from typing import Literal

from freeze.convert._reading import refusal, tidy

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)}
_WORDS |= {
    f"{tens}{joint}{unit}": _WORDS[tens] + _WORDS[unit]
    for tens in _TENS.split()
    for unit in _BELOW_TWENTY.split()[1:10]
    for joint in "- "
}

# A list rather than any three letters, which would read "12 MAY" and "3 BOX" as money.
_CURRENCY = (
    r"(?:us|ca?|au?|nz|hk|s|r)?\$|[€£¥₹₩₽₺₪]"
    "|aed|ars|aud|brl|cad|chf|clp|cny|cop|czk|dkk|egp|eur|gbp|hkd|huf|idr|ils|inr|isk|jpy|kes"
    "|krw|mxn|myr|ngn|nok|nzd|php|pkr|pln|ron|rub|sar|sek|sgd|thb|try|twd|uah|usd|vnd|zar"
)
_AMOUNT = re.compile(
    rf"(?P<sign>[-+])?(?:(?:{_CURRENCY}) ?(?P<inner_sign>[-+])?)?"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9])?)(?: ?(?:{_CURRENCY}))?"
)


def _digits(mark: str, separators: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{separators}])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    return re.compile(rf"(?P<whole>[0-9]*|{grouped})(?:[{mark}](?P<fraction>[0-9]+))?")


_DIGITS = {".": _digits(".", ", '"), ",": _digits(",", ". '")}


def count(word: str) -> int | None:
    """The whole number that tidy text such as "3", "three" or "a" stands for."""
    if word.isascii() and word.isdigit():
        return int(word)
    return 1 if word in ("a", "an") else _WORDS.get(word)


def parse_amount(
    text: str | int | float | Decimal, *, decimal_mark: Literal[".", ","] = "."
) -> Decimal:
    """The exact number in text such as "$1,250.50", "-3", "(40.00)" or "twelve"."""
    if isinstance(text, int | float | Decimal) and not isinstance(text, bool):
        amount = Decimal(str(text)) if isinstance(text, float) else Decimal(text)
        if not amount.is_finite():
            raise refusal(text, "a number", "it is not finite")
        return amount
    words = tidy(text, "a number").replace("\N{MINUS SIGN}", "-")
    if words in _WORDS:
        return Decimal(_WORDS[words])
    if words.startswith("(") and words.endswith(")"):  # how accountants write a negative
        words = f"-{words[1:-1]}"
    match = _AMOUNT.fullmatch(words)
    if not match or (match["sign"] and match["inner_sign"]):
        hint = "use parse_percent for a percentage" if "%" in words else "write it like 1,250.50"
        raise refusal(text, "a number", hint)
    digits = _DIGITS[decimal_mark].fullmatch(match["digits"])
    if not digits:
        raise refusal(text, "a number", f"it does not fit the decimal mark {decimal_mark!r}")
    sign = match["sign"] or match["inner_sign"] or ""
    whole = re.sub("[^0-9]", "", digits["whole"])
    return Decimal(f"{sign}{whole}.{digits['fraction'] or ''}")


def parse_number(
    text: str | int | float | Decimal, *, decimal_mark: Literal[".", ","] = "."
) -> float:
    """What `parse_amount` reads, as a float."""
    number = float(parse_amount(text, decimal_mark=decimal_mark))
    if not math.isfinite(number):
        raise refusal(text, "a number", "it is too large for a float")
    return number


def parse_integer(text: str | int | float | Decimal) -> int:
    """What `parse_amount` reads, if it is a whole number."""
    amount = parse_amount(text)
    if amount != amount.to_integral_value():
        raise refusal(text, "a whole number", "it has a fraction")
    return int(amount)


def parse_percent(text: str) -> float:
    """The fraction that a percentage stands for: "7.5%" is 0.075."""
    match = re.fullmatch(r"(.+?) ?(?:%|per ?cent)", tidy(text, "a percentage"))
    if match and match[1] in _WORDS:
        return _WORDS[match[1]] / 100
    if match and re.fullmatch(r"[-+]?(?:[0-9]+|[0-9]*\.[0-9]+)", match[1]):
        return float(Decimal(match[1]) / 100)
    raise refusal(text, "a percentage", "write it like 7.5%")
