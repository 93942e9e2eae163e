import json
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any, Literal

import pandas
import pyarrow
import pytest

from freeze.errors import InputError
from freeze.inputs import Expected, Intake, Spelling, read_jobs
from freeze.limits import INPUT_FILE_BYTES, INPUT_ROW_TEXT, VALUE_DEPTH

TYPES = {"claim_id": str, "amount": Decimal}
WANTED = [{"claim_id": "007é", "amount": Decimal("1250.5")}, {"claim_id": "08", "amount": 3}]
CLEAN = "claim_id,amount\n007é,1250.5\n08,3\n"


@pytest.fixture
def read(read):
    return partial(read, types=TYPES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *[("in.csv", CLEAN.encode(encoding)) for encoding in ("utf-8-sig", "utf-16", "cp1252")],
        ("in.csv", CLEAN.replace("\n", "\r")),
        ("in.csv", f"```csv\n{CLEAN}```\n"),
        ("in.csv", "sep=;\nClaims, March\n\n Claim ID ;AMOUNT;\n007é;1.250,5;\n;;\n08;3;\n"),
        ("in.csv", 'note, amount, claim_id\n"two\nlines", "$1,250.50", 007é\n, 3, 08'),
        ("in.csv", CLEAN.replace("08", '="08"')),
        ("in.tsv", CLEAN.replace(",", "\t")),
        ("in.json", '[{"claim_id": "007é", "amount": 1250.5}, {"claim_id": "08", "amount": "3"}]'),
        ("in.txt", '{"claim_id": "007é", "amount": 1250.5}\n\n{"claim_id": "08", "amount": 3}\n'),
    ],
)
def test_files_as_people_save_them(read, name, content):
    assert read(content, name) == WANTED


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("in.csv", "", "no rows"),
        ("in.csv", "claim_id,amount\n", "no rows"),
        ("in.csv", b"PK\x03\x04\x00\x00", "not an .xlsx workbook"),
        ("in.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(30)), "not text"),
        ("in.csv", "claim_id,amuont\n1,2\n", "did you mean 'amount'"),
        ("in.csv", "claim_id,amount,Amount\n1,2,3\n", "'amount' twice"),
        ("in.csv", "claim_id,amount\n1,2\n1,2,50\n", "line 3 has more cells"),
        ("in.csv", "claim_id,amount\n1\n", "line 2.*empty"),
        ("in.csv", 'claim_id,amount\n"1,2\n3,4\n', "line 2 is not valid CSV"),
        ("in.csv", "claim_id;amount\n1;1.250\n", "--decimal-mark"),
        ("in.csv", 'claim_id,amount\n1,"1,250"\n', "--decimal-mark"),
        ("in.json", '[{"claim_id": "1", "amount": 2}', "not valid JSON"),
        ("in.json", '{"claim_id": "1", "amount": 2, "amount": 3}', "'amount' twice"),
        ("in.json", '{"claim_id": "1", "amount": true}', "True does not fit"),
        ("in.tsv", "claim_id\tamount\n1\t1.250\n2\t3\n", "line 2.*--decimal-mark"),
        ("in.csv", "claim_id,amount\n1,2\n2,3\nTotal,5\n", "line 4.*sum of the rows"),
        ("in.json", '[{"claim_id": "1", "amount": 2},\n{"claim_id":\n x}]', "line 3 .*not valid"),
        ("in.json", '{"claim_id": "1", "amount": 1e999}', "not a finite number"),
        ("in.csv", "claim_id,amount\n1.23457E+11,2\n", "line 2.*dropped digits"),
        ("in.csv", CLEAN.encode() + "é,1".encode("cp1252"), "is UTF-8, and line 4 is not"),
        ("in.json", '[{"claim_id": "1", "amount": 2},]', "ends with a comma"),
        ("in.csv", "claim_id,amount\n#REF!,2\n", "line 2.*mark of an error"),
        ("in.csv", "claim_id;amount\n1;2\n2;3\nSumme;\n", "line 4.*sum of the rows"),
        ("in.csv", "claim_id;amount\n1;2\nSubtotal;2\n2;3\n", "line 3.*sum of the rows"),
        ("in.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .xlsx"),
        ("in.parquet", b"PAR1\x15\x04", "cut off or is not Parquet"),
        ("in.json", "[1]", "item 1 is not an object"),
        ("in.jsonl", '{"claim_id": "1", "amount": 2}\n{"claim_id": "2"}', "line 2.*missing"),
    ],
)
def test_faults_are_named(read, name, content, said):
    with pytest.raises(InputError, match=said):
        read(content, name)


@pytest.mark.parametrize(
    ("cell", "kind", "spelling", "expected"),
    [
        ("007", Any, {}, "007"),
        ("007", int | str, {}, "007"),
        ("007", int, {}, 7),
        ("7", float, {}, 7),
        ("1.250", float, {"decimal_mark": ","}, 1250),
        ("1.250", float, {"decimal_mark": "."}, 1.25),
        ("1.5E-03", float, {}, 0.0015),
        ("1.5E+11", float, {}, 1.5e11),
        ("3/4/2025 2:05 PM", datetime, {"day_first": False}, datetime(2025, 3, 4, 14, 5)),
        ("25.03.2025 09:05:30", datetime, {}, datetime(2025, 3, 25, 9, 5, 30)),
        ("No", bool, {}, False),
        ("", int | None, {}, None),
        ("5", Literal[5], {}, 5),
        ("[1]", list[int], {}, [1]),
        ("01/02/2025", date, {"day_first": True}, date(2025, 2, 1)),
    ],
)
def test_text_becomes_the_input_s_type(read, cell, kind, spelling, expected):
    [inputs] = read(f"row,it\n1,{cell}\n", types={"it": kind}, **spelling)
    assert repr(inputs["it"]) == repr(expected)


@pytest.mark.parametrize(("cell", "kind"), [("1.5", int), ("maybe", bool), ("01/02/2025", date)])
def test_text_that_does_not_fit_is_quoted(read, cell, kind):
    with pytest.raises(InputError, match=cell):
        read(f"it\n{cell}\n", types={"it": kind})


def test_a_json_number_keeps_all_of_its_digits(read):
    rows = '{"it": 1.234567890123456789} {"it": 19.99}'
    amounts = [row["it"] for row in read(rows, "in.json", types={"it": Decimal})]
    assert amounts == [Decimal("1.234567890123456789"), Decimal("19.99")]
    assert read(rows, "in.json", types={"it": float})[0] == {"it": 1.2345678901234568}


def test_a_narrow_float_is_the_number_that_was_typed(read):
    frame = pandas.DataFrame({"amount": [19.99, 1250.1]}, dtype="float32")
    wanted = [{"amount": Decimal("19.99")}, {"amount": Decimal("1250.1")}]
    assert read(frame.to_parquet(), "in.parquet", types={"amount": Decimal}) == wanted
    intake = Intake({"amount": Expected(Decimal)}, dict)
    for table in (frame, pyarrow.table(frame)):
        assert [job.inputs for job in read_jobs(table, intake, Spelling())] == wanted


def test_one_key_with_two_sets_of_inputs(read):
    with pytest.raises(InputError, match=r"line 3.*other inputs at .*line 2"):
        read("claim_id,amount\n1,2\n1,3\n", key="claim_id")


def test_an_input_given_both_ways(read):
    with pytest.raises(InputError, match="also given with --input"):
        read(CLEAN, shared={"amount": "1"})


@pytest.mark.parametrize("joint", [",\n", ", ", "\n"])
def test_json_longer_than_one_read(read, joint):
    rows = [{"claim_id": "é\n" * (n % 7 * 500), "amount": n} for n in range(40)]
    text = joint.join(json.dumps(row, indent=n % 2 or None) for n, row in enumerate(rows))
    assert read(f"[{text}]" if "," in joint else text, "in.json") == rows


def test_one_late_byte_decides_the_encoding(read):
    text = f"claim_id,amount\n{'x' * 100_000},1\nJosé Muñoz,2\n"
    assert read(text.encode("cp1252"))[1]["claim_id"] == "José Muñoz"


@pytest.mark.parametrize(
    ("name", "start"), [("in.csv", 'claim_id,amount\n1,2\n"'), ("in.jsonl", '\n\n{"claim_id": "')]
)
def test_a_row_past_the_limit(read, name, start):
    with pytest.raises(InputError, match="line 3 is over the limit of 20 MB"):
        read(start + "x" * INPUT_ROW_TEXT, name)


@pytest.mark.parametrize("depth", [VALUE_DEPTH, 100_000])
def test_a_row_that_is_too_deep(read, depth):
    with pytest.raises(InputError, match=r"line 1.*more than 64 deep"):
        read(f'{{"it": {"[" * depth}{"]" * depth}}}', "in.json", types={"it": Any})


def test_a_file_past_the_limit(tmp_path):
    with (tmp_path / "in.csv").open("wb") as file:
        file.truncate(INPUT_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 1,000 MB"):
        read_jobs(tmp_path / "in.csv", Intake({}, dict), Spelling())
