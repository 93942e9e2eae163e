from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest

from freeze import convert
from freeze.errors import ConversionError

NEAR = date(2025, 3, 12)  # a Wednesday
FUTURE, PAST = {"prefer": "future"}, {"prefer": "past"}
OFFICE = ("8am", "5pm")


def refused(function, text, *arguments, **options):
    with pytest.raises(ConversionError) as caught:
        function(text, *arguments, **options)
    assert repr(text) in str(caught.value)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("2024-02-29", {}, "2024-02-29"),
        ("2024-02-29T23:30:00-05:00", {}, "2024-02-29"),
        (datetime(2024, 2, 29, 8), {}, "2024-02-29"),
        ("March 4", {}, "2025-03-04"),
        ("March 4", FUTURE, "2026-03-04"),
        ("March 12", FUTURE, "2025-03-12"),
        ("Dec. 30", {}, "2024-12-30"),
        ("April 1st", PAST, "2024-04-01"),
        ("the 4th of March 2025", {}, "2025-03-04"),
        ("Tuesday, March 4, 2025", {}, "2025-03-04"),
        ("04-Mar-2025", {}, "2025-03-04"),
        ("13/02/2024", {}, "2024-02-13"),
        ("02/02/2024", {}, "2024-02-02"),
        ("01/02/2024", {"day_first": True}, "2024-02-01"),
        ("01/02/2024", {"day_first": False}, "2024-01-02"),
        (" Tomorrow ", {}, "2025-03-13"),
        ("in 3 days", {}, "2025-03-15"),
        ("two weeks ago", {}, "2025-02-26"),
        ("Friday", FUTURE, "2025-03-14"),
        ("Friday", PAST, "2025-03-07"),
        ("last Wednesday", {}, "2025-03-05"),
        ("next Wednesday", FUTURE, "2025-03-19"),
        ("this Friday", FUTURE, "2025-03-14"),
    ],
)
def test_dates(text, options, expected):
    assert convert.parse_date(text, near=NEAR, **options) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        *[(text, {}) for text in ["", "4", "20250304", "March", "01/02/2024", "1/13/24", None, 4]],
        *[(text, {}) for text in ["2025-02-30", "not March 4", "March 4 or 5", "Monday March 4"]],
        *[(text, {}) for text in ["Friday", "next Friday", "3 days", "in 3 days ago"]],
        ("in 99999999999 days", {}),
        ("13/02/2024", {"day_first": False}),
        ("Wednesday", FUTURE),
        ("this Wednesday", FUTURE),
        ("next Friday", PAST),
        ("March 4", {"near": None}),
        ("today", {"near": None}),
        ("July 2", {"near": "2024-01-01"}),
    ],
)
def test_unreadable_or_ambiguous_dates(text, options):
    refused(convert.parse_date, text, **{"near": NEAR, **options})


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last week", "2025-03-03", "2025-03-09"),
        ("last month", "2025-02-01", "2025-02-28"),
        ("last quarter", "2024-10-01", "2024-12-31"),
        ("next year", "2026-01-01", "2026-12-31"),
        ("December", "2024-12-01", "2024-12-31"),
        ("Feb 2024", "2024-02-01", "2024-02-29"),
        ("2025-04", "2025-04-01", "2025-04-30"),
        ("Q3 2025", "2025-07-01", "2025-09-30"),
    ],
)
def test_periods(text, first, last):
    period = convert.parse_period(text, near="2025-03-12")
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("text", ["September", "2025-13", "Q5 2025", "the last week", "2025"])
def test_unreadable_periods(text):
    refused(convert.parse_period, text, near=NEAR)


@pytest.mark.parametrize(
    ("text", "between", "expected"),
    [
        ("14:05", None, time(14, 5)),
        ("09:30", None, time(9, 30)),
        ("10:30:00", None, time(10, 30)),
        ("2 P.M.", None, time(14)),
        ("12am", None, time(0)),
        ("noon", None, time(12)),
        ("3:30", OFFICE, time(15, 30)),
        ("11", OFFICE, time(11)),
        ("12", OFFICE, time(12)),
        ("5", OFFICE, time(17)),
        ("9pm", OFFICE, time(21)),
        ("11", ("10pm", "6am"), time(23)),
    ],
)
def test_times(text, between, expected):
    assert convert.parse_time(text, between=between) == expected


@pytest.mark.parametrize(
    ("text", "between"),
    [
        *[(text, None) for text in ["3:30", "10:30", "13pm", "24:00", "2pm or so"]],
        ("6", OFFICE),
        ("8", ("8am", "8pm")),
    ],
)
def test_unreadable_or_ambiguous_times(text, between):
    refused(convert.parse_time, text, between=between)


def test_datetimes():
    assert convert.parse_datetime("2025-03-04 14:05") == datetime(2025, 3, 4, 14, 5)
    assert convert.parse_datetime("2025-03-04T14:05:00Z") == datetime(2025, 3, 4, 14, 5, tzinfo=UTC)
    refused(convert.parse_datetime, "2025-03-04")
    refused(convert.parse_datetime, "2025-03-04 25:00")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5 hours", 90),
        ("45 minute", 45),
        ("45-minute", 45),
        ("1h30m", 90),
        ("1 hour and 15 minutes", 75),
        ("half an hour", 30),
        ("an hour and a half", 90),
        ("two and a half hours", 150),
        ("forty-five mins", 45),
        ("two weeks", 20_160),
    ],
)
def test_durations(text, expected):
    assert convert.minutes(convert.parse_duration(text)) == expected


@pytest.mark.parametrize(
    "text", ["", "30", "2 months", "1h30", "about an hour", "1 hour 2 hours", "1-2 hours", "-1h"]
)
def test_unreadable_durations(text):
    refused(convert.parse_duration, text)


def test_minutes_refuses_a_fraction():
    with pytest.raises(ConversionError, match="0:01:30"):
        convert.minutes(timedelta(seconds=90))


@pytest.mark.parametrize(
    ("text", "mark", "expected"),
    [
        ("$1,250.50", ".", "1250.50"),
        ("-£3", ".", "-3"),
        ("EUR -3.10", ".", "-3.10"),
        ("(40.00)", ".", "-40.00"),
        (".5", ".", "0.5"),
        ("1.250,50 €", ",", "1250.50"),
        ("1\N{NO-BREAK SPACE}250,5", ",", "1250.5"),
        ("Twenty-one", ".", "21"),
        (0.1, ".", "0.1"),
    ],
)
def test_numbers(text, mark, expected):
    assert str(convert.parse_amount(text, decimal_mark=mark)) == expected
    assert convert.parse_number(text, decimal_mark=mark) == float(expected)


@pytest.mark.parametrize(
    "text",
    [
        *["", ".", "1,5", "0,500", "1.250,50", "12,34,567", "1,000 000", "5%", "12 MAY", "5k"],
        *["(-4)", "-$-4", "nan", "a", float("inf"), True, None],
    ],
)
def test_unreadable_numbers(text):
    refused(convert.parse_amount, text)


def test_percentages():
    assert convert.parse_percent("7.5%") == 0.075
    assert convert.parse_percent("ten per cent") == 0.1
    refused(convert.parse_percent, "7.5")
    refused(convert.parse_percent, "$7%")


@pytest.mark.parametrize(
    ("relation", "outcomes"),
    [
        ("More than", [False, False, True]),
        ("fewer", [True, False, False]),
        ("at least", [False, True, True]),
        ("no more than", [True, True, False]),
        ("exactly", [False, True, False]),
    ],
)
def test_comparisons(relation, outcomes):
    assert [convert.compare(x, relation, Decimal("0.2")) for x in (0.1, 0.2, 0.3)] == outcomes
    days = [NEAR + timedelta(days=away) for away in (-1, 0, 1)]
    assert [convert.compare(day, relation, NEAR) for day in days] == outcomes


@pytest.mark.parametrize(
    "arguments", [(1, "about", 2), ("9", "more", "10"), (1, "exactly", "1"), (NEAR, "after", 3)]
)
def test_comparisons_that_mean_nothing(arguments):
    with pytest.raises(ConversionError):
        convert.compare(*arguments)


def test_relative_change():
    assert convert.changed_by(100, 111, "grew", 0.1)
    assert not convert.changed_by(1.0, 1.1, "higher", 0.1)
    assert not convert.changed_by(100, 80, "up", 0.1)
    assert convert.changed_by(-100, -120, "fell", 0.1)
    refused(convert.changed_by, 0, 5, "up", 0.1)
    with pytest.raises(ConversionError, match="sideways"):
        convert.changed_by(1, 5, "sideways", 0.1)


OPTIONS = ["On hold", "Spare part", "spare_parts_return", "Bay 12", "Bay 1.2", "Not sent", "C++"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ON-HOLD", "On hold"),
        ("onhold", "On hold"),
        ("parts, spare", "Spare part"),
        ("returns", "spare_parts_return"),
        ("bay12", "Bay 12"),
        ("Paused", "On hold"),
    ],
)
def test_choices(text, expected):
    assert convert.choose(text, OPTIONS, known={"paused": "On hold"}) == expected


@pytest.mark.parametrize("text", ["", "?", "spare", "Bay 21", "sent", "not on hold", "C", "gone"])
def test_choices_that_match_none_or_several(text):
    refused(convert.choose, text, OPTIONS, known={"gone": "No longer an option"})


def test_extract():
    assert convert.extract(r"#(\d+)", "#12, again #12") == "12"
    assert convert.extract(r"#\d+", "#12 and #13", first=True) == "#12"
    for text in ("#12 and #13", "none"):
        with pytest.raises(ConversionError, match=text):
            convert.extract(r"#(\d+)", text)
