import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from freeze.errors import InputError

TYPES = {"part": str, "price": Decimal, "since": date}
HEADER = ["Part", "Price", "Since"]
ROW = ["bolt", 2.375, date(2025, 6, 7)]
WANTED = [{"part": "bolt", "price": Decimal("2.375"), "since": date(2025, 6, 7)}]


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def rewritten(content, old, new):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as source,
        zipfile.ZipFile(data := io.BytesIO(), "w") as copy,
    ):
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return data.getvalue()


@pytest.fixture
def read(read):
    return lambda content, types=TYPES, **more: read(content, "in.xlsx", types=types, **more)


def test_the_table_is_found_and_a_number_is_in_no_doubt(read):
    rows = [["Prices"], [], [None, *HEADER], [], [None, *ROW, None, "a remark"]]
    assert read(workbook(Notes=[["By hand"]], Prices=rows), decimal_mark=",") == WANTED


def test_sheets_that_fit_alike_need_a_name_unless_one_is_hidden(read):
    sheets = {"May": [HEADER, ["nut", 1, date(2025, 5, 1)]], "June": [HEADER, ROW]}
    with pytest.raises(InputError, match=r"'May' and 'June'.*--sheet"):
        read(workbook(**sheets))
    with pytest.raises(InputError, match="It has: May, June"):
        read(workbook(**sheets), sheet="July")
    assert read(workbook(**sheets), sheet="june") == WANTED
    assert (
        read(workbook(lambda it: setattr(it["May"], "sheet_state", "hidden"), **sheets)) == WANTED
    )


@pytest.mark.parametrize(
    ("cell", "shown_as", "text"),
    [
        (42, "00000", "00042"),
        (21340007, r"00000\-0000", "02134-0007"),
        (12345678, "000-00-0000", "012-34-5678"),
        (1001.0, "General", "1001"),
        (0.1 + 0.2, "0.00", "0.3"),
        (datetime(2025, 6, 7), "dd.mm.yy", "2025-06-07"),
        (" two_x000D_\nlines ", "@", "two\nlines"),
    ],
)
def test_a_cell_for_an_input_of_text(read, cell, shown_as, text):
    content = workbook(
        lambda it: setattr(it["S"]["A2"], "number_format", shown_as), S=[["it"], [cell]]
    )
    assert read(content, {"it": str}) == [{"it": text}]


@pytest.mark.parametrize(
    ("cell", "said"),
    [("=A1", "without its value"), ("#N/A", "mark of an error"), (4.111e15, "dropped digits")],
)
def test_a_cell_that_has_lost_its_value(read, cell, said):
    with pytest.raises(InputError, match=f"row 2.*{said}"):
        read(workbook(S=[HEADER, [cell, *ROW[1:]]]), TYPES | {"part": str | None})


def test_a_day_that_has_lost_its_format(read):
    assert read(workbook(S=[HEADER, [*ROW[:2], 45815]])) == WANTED


def test_a_formula_gives_the_value_that_was_saved(read):
    content = workbook(S=[HEADER, ROW, ["bolt", "=B2", ROW[2]]])
    assert read(rewritten(content, b"</f><v />", b"</f><v>2.375</v>")) == WANTED * 2


def test_a_sheet_that_understates_its_size_is_read_whole(read):
    assert read(rewritten(workbook(S=[HEADER, ROW, ROW]), b'"A1:C3"', b'"A1:C2"')) == WANTED * 2
