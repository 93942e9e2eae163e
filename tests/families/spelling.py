"""How the reference solutions read days, times and amounts, independently of freeze."""

import re
from datetime import date, datetime, timedelta

from dateutil import parser

WORDS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
MINUTES = {"min": 1, "hou": 60, "day": 1440, "wee": 10080}


def shift(day, days):
    return str(date.fromisoformat(day) + timedelta(days))


def day_of(text, today):
    """A weekday is the next one after today; a date without a year is the nearest."""
    now = datetime.fromisoformat(today)
    if text == "tomorrow":
        return shift(today, 1)
    if text.lower().endswith("day"):
        return str(parser.parse(text, default=now + timedelta(1)).date())
    readings = [parser.parse(text, default=now.replace(now.year + n)) for n in (-1, 0, 1)]
    return str(min(readings, key=lambda reading: abs(reading - now)).date())


def time_of(text):
    return "12:00" if text == "noon" else f"{parser.parse(text):%H:%M}"


def number_of(text):
    return WORDS.get(text) or float(re.search(r"[\d.]+", text.replace(",", ""))[0])


def minutes_of(text):
    if text == "half an hour":
        return 30
    count, unit = text.split()
    return round(number_of(count) * MINUTES[unit[:3]])


def days_of(text):
    return minutes_of(text) // MINUTES["day"]
