from contextlib import suppress
from datetime import date, timedelta
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from freeze import convert
from freeze.errors import ConversionError

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
days = st.dates(date(1900, 1, 1), date(2200, 1, 1))
NEAR = date(2025, 3, 12)


@seeded
@given(days, st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%a %d %b %Y", "%d/%m/%Y", "%d.%m.%Y"]))
def test_a_written_date_reads_back(day, layout):
    assert convert.parse_date(day.strftime(layout), day_first=True) == day


@seeded
@given(days, st.integers(-180, 180))
def test_a_date_within_half_a_year_needs_no_year(near, away):
    day = near + timedelta(days=away)
    assert convert.parse_date(f"{day:%B %d}", near=near) == day


@seeded
@given(days, st.sampled_from(["week", "month", "quarter", "year"]))
def test_periods_follow_each_other_without_a_gap(near, unit):
    last, this, following = (
        convert.parse_period(f"{which} {unit}", near=near) for which in ("last", "this", "next")
    )
    assert this.first <= near <= this.last
    assert this.first - last.last == following.first - this.last == timedelta(days=1)


@seeded
@given(st.times(), st.sampled_from(["%H:%M:%S", "%I:%M:%S %p"]))
def test_a_written_time_reads_back(moment, layout):
    assert convert.parse_time(moment.strftime(layout)) == moment.replace(microsecond=0)


@seeded
@given(st.decimals(-(10**12), 10**12, places=2))
def test_an_amount_reads_back_under_its_own_decimal_mark_only(amount):
    english = f"{amount:,}"
    german = english.translate(str.maketrans(",.", ".,"))
    assert convert.parse_amount(english) == convert.parse_amount(german, decimal_mark=",") == amount
    with pytest.raises(ConversionError):
        convert.parse_amount(german)


READERS = [
    partial(convert.parse_date, near=NEAR, prefer="future"),
    partial(convert.parse_period, near=NEAR),
    partial(convert.parse_time, between=("8am", "5pm")),
    convert.parse_datetime,
    convert.parse_duration,
    convert.parse_number,
    convert.parse_percent,
]
PIECES = "0 1 12 31 0000 9999 99999999999 - / . , : % $ in ago may next week days h pm half a ²"
near_misses = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=7).map("".join)


@settings(seeded, max_examples=300)
@given(near_misses | st.text())
def test_any_text_is_read_or_refused_and_no_word_is_skipped(text):
    for read in READERS:
        with suppress(ConversionError):
            read(text)
        for padded in (f"maybe {text}", f"{text} maybe"):
            with pytest.raises(ConversionError):
                read(padded)
