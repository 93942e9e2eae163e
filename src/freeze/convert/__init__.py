"""Strict conversions from everyday text to typed values, for generated graphs and for you.

Each one reads the whole of its text or raises `ConversionError`: none guesses or skips a word.
"""

from freeze.convert._comparisons import changed_by, compare
from freeze.convert._dates import parse_date, parse_datetime
from freeze.convert._numbers import parse_amount, parse_integer, parse_number, parse_percent
from freeze.convert._periods import Period, parse_period
from freeze.convert._text import choose, extract
from freeze.convert._times import minutes, parse_duration, parse_time

__all__ = [
    "Period",
    "changed_by",
    "choose",
    "compare",
    "extract",
    "minutes",
    "parse_amount",
    "parse_date",
    "parse_datetime",
    "parse_duration",
    "parse_integer",
    "parse_number",
    "parse_percent",
    "parse_period",
    "parse_time",
]
