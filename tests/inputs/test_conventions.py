from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

import pytest

import freeze
from freeze.errors import InputError
from freeze.inputs import Intake
from freeze.inputs.intake import declared


def ship(weight: Annotated[Decimal, "kg"], on: date | None, code: str) -> str:
    """Ship a parcel."""
    return "Shipped."


TASK = freeze.Task("Ship {code}, of {weight}, {on}, for {fee}.", tools=[ship])


def column(name, cells, joint=";"):
    return "".join(f'{row}{joint}"{cell}"\n' for row, cell in enumerate([name, *cells]))


@pytest.fixture
def values(read):
    def values(cells, kind, joint=";", **spelling):
        rows = read(column("it", cells, joint), types={"it": kind}, **spelling)
        return [row["it"] for row in rows]

    return values


@pytest.mark.parametrize("joint", ",;\t|")
@pytest.mark.parametrize(("cell", "kind"), [("2.375", float), ("4.000", int), ("2,375", Decimal)])
def test_a_mark_before_three_digits_is_never_guessed_at(values, joint, cell, kind):
    with pytest.raises(InputError, match=f"line 3.*'{cell}' could be.*--decimal-mark"):
        values(["8", cell], kind, joint)


@pytest.mark.parametrize(
    ("other", "meant"), [("9,75", 2375), ("1.000.000", 2375), ("9.75", 2.375), ("0.125", 2.375)]
)
def test_a_later_cell_shows_the_column_s_decimal_mark(values, other, meant):
    assert values(["2.375", other], float)[0] == meant


def test_marks_that_disagree_show_nothing(read, values):
    with pytest.raises(InputError, match="could be"):
        values(["2.375", "9,75", "9.75"], float)
    with pytest.raises(InputError, match="could be"):
        read("a;b\n2.375;1\n9.75;1,5\n", types={"a": float, "b": float})


@pytest.mark.parametrize("cell", ["2\u2019375.5", "2\xa0375,5", "2,3755E+03", "\uff12375.5"])
def test_other_spellings_of_a_number(values, cell):
    assert values([cell], float) == [2375.5]


def test_amounts_as_accounts_show_them(values):
    assert values([" $(2,375.50)", " $-   ", "40.25-"], float) == [-2375.5, 0, -40.25]


@pytest.mark.parametrize(
    ("cell", "day_first"),
    [
        *[(cell, None) for cell in ("45866", "20250728", "28-Jul-25", "7/28/25", "28.07.25")],
        *[(cell, None) for cell in ("28. 7. 2025", "28/07/2025 00:00:00", "7/28/2025 12:00 AM")],
        *[(cell, None) for cell in ("2025年7月28日", "2025. 7. 28.", "2025년 7월 28일")],
        ("28/07/25", True),
    ],
)
def test_days_as_spreadsheets_save_them(values, cell, day_first):
    assert values([cell], date, day_first=day_first) == [date(2025, 7, 28)]


def test_a_serial_number_has_its_time(values):
    assert values(["45866,75"], datetime) == [datetime(2025, 7, 28, 18)]


def test_a_later_cell_shows_the_order_of_day_and_month(values):
    assert values(["06/07/2025", "13/07/2025"], date)[0] == date(2025, 7, 6)
    assert values(["06/07/2025", "07/13/2025"], date)[0] == date(2025, 6, 7)


@pytest.mark.parametrize(
    ("cells", "day_first", "said"),
    [
        (["06/07/2025", "13/07/2025", "07/13/2025"], None, "2025-06-07 or 2025-07-06"),
        (["28/07/25"], None, "2025-07-28 or 2028-07-25"),
        (["28.07.55"], True, "century"),
        (["07/28/2025"], True, "no date with the day first"),
        (["31.02.2025"], None, "no such day"),
    ],
)
def test_a_day_in_doubt_is_named(values, cells, day_first, said):
    with pytest.raises(InputError, match=said):
        values(cells, date, day_first=day_first)


@pytest.mark.parametrize(
    ("name", "recorded", "cell", "given"),
    [
        ("weight", ["3", "14"], "2.375", "2375"),
        ("weight", ["3", "14"], "1.002,5 €", "1002.5"),
        ("weight", ["3", "14"], "a few", "a few"),
        ("fee", ["3.20", "14"], "7,5", "7.5"),
        ("fee", ["3", "14"], "2.375", "2375"),
        ("fee", ["3,20", "14,00"], "2.375", "2.375"),  # its code reads that spelling itself
        ("fee", ["2025-01-09"], "06.07.2025", "2025-07-06"),
        ("fee", [], "10.200.100.250", "10.200.100.250"),
        ("code", ["0042", "17"], "0099", "0099"),
        ("code", ["0042", "17"], "+49 30 123", "+49 30 123"),
        ("code", ["4.100", "4.200"], "4.300", "4.300"),
        ("code", ["A-1"], "06.07.2025", "06.07.2025"),
    ],
)
def test_a_graph_that_takes_text_gets_it_spelt_as_its_runs_had_it(
    read, name, recorded, cell, given
):
    intake = Intake({name: declared(name, str, TASK, [{name: it} for it in recorded])}, dict)
    rows = read(column(name, [cell]), types=intake, decimal_mark=",", day_first=True)
    assert rows == [{name: given}]


def test_code_that_reads_decimal_commas_itself_goes_on_getting_them(read):
    code = b'fee = Decimal(state.fee.replace(".", "").replace(",", "."))'
    intake = Intake({"fee": declared("fee", str, TASK, [{"fee": "3"}], code)}, dict)
    rows = read(column("fee", ["7,50", "2.375"]), types=intake, decimal_mark=",")
    assert rows == [{"fee": "7,50"}, {"fee": "2375"}]


@pytest.mark.parametrize("cell", ["2.375", "06/07/2025"])
def test_text_of_no_known_type_is_not_left_to_an_agent_s_guess(read, cell):
    with pytest.raises(InputError, match=r"'fee'.*could be"):
        read(f"code;weight;on;fee\nA;1;2025-01-09;{cell}\n", types=Intake.of_task(TASK))


def test_a_task_s_inputs_get_the_types_of_its_tools_or_of_its_earlier_runs(read):
    rows = "code;weight;on;fee\n4.100;2,5;28.07.2025;3,4\n007;a few;tomorrow;12\n"
    assert read(rows, types=Intake.of_task(TASK)) == [
        {"code": "4.100", "weight": Decimal("2.5"), "on": date(2025, 7, 28), "fee": "3,4"},
        {"code": "007", "weight": "a few", "on": "tomorrow", "fee": "12"},
    ]
    earlier = [{"code": "A", "weight": "1.5", "on": "2025-01-09", "fee": 3}]
    first, _ = read(rows, types=Intake.of_task(TASK, earlier))
    assert first == {"code": "4.100", "weight": "2.5", "on": "2025-07-28", "fee": 3.4}
