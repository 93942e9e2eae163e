"""The checks that generated code makes."""

import pandas as pd
import pytest

from freeze import guards
from freeze.guards import GuardTripped


def test_expect_says_what_it_expected():
    guards.expect([0], "a row")
    with pytest.raises(GuardTripped, match=r"^expected a row$"):
        guards.expect([], "a row")


def test_no_ordinary_handler_hides_a_tripped_guard():
    assert not issubclass(GuardTripped, Exception)


@pytest.mark.parametrize(
    "result",
    [[], None, "No rows.", "Nothing found", "0 results", "There are no\nmatches", "(empty)"],
)
def test_expect_rows_reads_no_rows(result):
    assert guards.expect_rows(result) == []


def test_expect_rows_passes_rows_on():
    assert guards.expect_rows(["No rows."]) == ["No rows."]


@pytest.mark.parametrize(
    "result",
    [
        *("", "Timed out.", "Notebook 4", "Keine Treffer.", "No such table."),
        *("No date provided.", "No access.", "No connection to the server", "Nothing:\nerror 5"),
        {"error": "down"},
        0,
    ],
)
def test_expect_rows_stops_at_anything_else(result):
    with pytest.raises(GuardTripped, match="expected rows"):
        guards.expect_rows(result)


def test_expect_complete_stops_at_a_full_page():
    assert guards.expect_complete([1, 2], limit=3) == [1, 2]
    for rows in ([1, 2, 3], [1, 2, 3, 4]):
        with pytest.raises(GuardTripped, match="fewer than 3"):
            guards.expect_complete(rows, limit=3)


def test_expect_found_or_complete_doubts_only_a_miss_on_a_full_page():
    assert guards.expect_found_or_complete(True, [1, 2], limit=2) is True
    assert guards.expect_found_or_complete(False, [1], limit=2) is False
    with pytest.raises(GuardTripped, match="full page"):
        guards.expect_found_or_complete(False, [1, 2], limit=2)


@pytest.mark.parametrize(
    ("reply", "forms"),
    [
        ("Saved.", ["Saved."]),
        ("Queued.", ["Saved.", "Queued."]),
        ("Paid -1,200.50 to A\nB.", ["Paid # to *."]),
        ("Ticket #12 (new)", ["Ticket ## (new)"]),
        ("Claim rejected.", ["Claim rejected."]),
        ("C7 was not renewed", ["* was not renewed"]),
        ("Sent to Unknown Pleasures Ltd", ["Sent to *"]),
        ("anything", []),
        ({"ok": True, "error": None}, []),
        (True, []),
    ],
)
def test_expect_reply_passes_a_known_form_on(reply, forms):
    assert guards.expect_reply(reply, *forms) is reply


@pytest.mark.parametrize(
    ("reply", "forms"),
    [
        ("Saved. Or was it?", ["Saved."]),
        ("Saved!", ["Saved."]),
        ("Paid nothing.", ["Paid #."]),
        ("C7 could not be saved.", ["* saved."]),
        ("Order C7 could not be saved.", ["Order * saved."]),
        (None, ["Saved."]),
        ("Error: disk full", []),
        ({"ok": False}, []),
        (False, []),
    ],
)
def test_expect_reply_stops_at_another_form_or_a_refusal(reply, forms):
    with pytest.raises(GuardTripped, match="but got"):
        guards.expect_reply(reply, *forms)


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "No.",
            "Sorry, we are shut",
            "It can't be done",
            "ACCESS DENIED",
            "Limit exceeded",
            False,
        ),
        *({"success": False}, {"errors": ["late"]}, {"status": "not_found"}),
    ],
)
def test_is_refusal_knows_a_no(reply):
    assert guards.is_refusal(reply)


@pytest.mark.parametrize(
    "reply",
    ["Noted.", "Unlocked.", "Order no 5 sent", "", 0, None, {"errors": []}, {"status": 200}],
)
def test_is_refusal_lets_the_rest_pass(reply):
    assert not guards.is_refusal(reply)


def test_only_wants_exactly_one_row():
    assert guards.only([0], "van") == 0
    for rows in ([], [1, 1]):
        with pytest.raises(GuardTripped, match=f"exactly one van, but found {len(rows)}"):
            guards.only(rows, "van")


@pytest.mark.parametrize(("pick", "row"), [(guards.first, 4), (guards.last, 6)])
def test_first_and_last_want_a_row(pick, row):
    assert pick([4, 5, 6], "van") == row
    with pytest.raises(GuardTripped, match="at least one van"):
        pick([], "van")


def test_ranked_stops_only_at_a_tie_across_a_cut():
    rows = ["ccc", "a", "bb", "BB"]
    assert guards.ranked(rows, "word", key=len, skip=1, take=2) == ["bb", "BB"]
    assert guards.ranked(rows, "word", key=len, reverse=True, take=1) == ["ccc"]
    assert guards.ranked(rows, "word", key=len, take=9) == ["a", "bb", "BB", "ccc"]
    for cut in ({"take": 2}, {"skip": 2}, {"take": -1}):
        with pytest.raises(guards.GuardTripped):
            guards.ranked(rows, "word", key=len, **cut)


@pytest.mark.parametrize(("pick", "row"), [(guards.least, "z"), (guards.greatest, "abc")])
def test_least_and_greatest_stop_at_a_tie_for_the_place(pick, row):
    rows = ["mm", "z", "abc", "nn"]
    assert pick(rows, "van", key=len) == row
    with pytest.raises(GuardTripped, match=f"one van at {len(row)}, but found 2"):
        pick([*rows, row.upper()], "van", key=len)
    with pytest.raises(GuardTripped, match="at least one van"):
        pick([], "van", key=len)


def test_agreed_gives_the_first_value_if_every_rival_equals_it():
    assert repr(guards.agreed(2, 2.0, 2, on="size")) == "2"
    with pytest.raises(GuardTripped, match="fits the runs to agree on size, but got 2 and 3"):
        guards.agreed(2, 2, 3, on="size")


def test_a_long_value_is_cut_short_in_the_reason():
    with pytest.raises(GuardTripped, match=r"got 'x{116}\.\.\. and 'y'$"):
        guards.agreed("x" * 5000, "y", on="text")


@pytest.mark.parametrize("count", [0, 2, 3, 6, 7])
def test_until_exhausted_gives_each_row_once(count):
    left, handled = list(range(count)), []
    for page in guards.until_exhausted(lambda: left[:3], limit=3, key=str):
        handled += page
        del left[: len(page)]
    assert handled == list(range(count))


def test_until_exhausted_does_not_give_a_row_that_stayed_again():
    pages = iter([[1, 2, 3], [1, 4, 5], [1]])
    assert list(guards.until_exhausted(pages.__next__, limit=3, key=str)) == [[1, 2, 3], [4, 5], []]


def test_until_exhausted_stops_when_a_full_page_does_not_move():
    pages = guards.until_exhausted(lambda: [1, 2, 3], limit=3, key=str)
    assert next(pages) == [1, 2, 3]
    with pytest.raises(GuardTripped, match="still full"):
        next(pages)


@pytest.mark.parametrize(
    ("piece", "text"),
    [
        ("Leeds", "Send it to Leeds. Cheers"),
        ("Leeds", "Send it to Leeds by van, please. Do not stack."),
        ("Leeds", "City: Leeds\nSorry, we were not in."),
        ("oat", "One carton of oat, please"),
        ("12", "Send 12kg to Leeds"),
        ("A-12", "I have not had order A-12 yet"),
        ("Plans for May", "Find the mail called 'Plans for May' at once"),
    ],
)
def test_expect_plain_gives_a_piece_that_stands_whole(piece, text):
    assert guards.expect_plain(piece, text) == piece


@pytest.mark.parametrize(
    ("piece", "text", "cause"),
    [
        ("Milton", "City: Milton Keynes", "'Keynes'"),
        ("Keynes", "Use the Milton Keynes depot", "'Milton'"),
        ("oat", "One carton of oat milk", "'milk'"),
        ("morrow", "Send it tomorrow", "part of a word"),
        ("4", "We need 4k of them", "'k'"),
        ("Leeds", "Send it anywhere except to Leeds", "'except' may deny"),
        ("A-12", "Cancel my order A-12. No, the other one", "'No' may correct"),
    ],
)
def test_expect_plain_names_what_puts_a_piece_in_doubt(piece, text, cause):
    with pytest.raises(GuardTripped, match=cause):
        guards.expect_plain(piece, text)


def test_expect_plain_knows_the_words_that_the_recorded_runs_had():
    assert guards.expect_plain("Leeds", "Use the Leeds depot", beside=("depot",)) == "Leeds"


def test_a_row_that_is_there_twice_stops_a_list_and_a_frame_alike():
    rows = [{"ref": "A", "fee": 7}, {"ref": "B", "fee": 7}]
    for kind in (list, pd.DataFrame):
        guards.expect_distinct(kind(rows))
        with pytest.raises(GuardTripped, match="unlike the others"):
            guards.expect_distinct(kind([*rows, rows[0]]))
