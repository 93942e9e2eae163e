"""Values and texts as generated code holds them, and what is left to mend after ruff."""

import ast
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest

from freeze_compiler.backend import formatting
from freeze_compiler.backend.writing.module import Module, docstring

FRAGMENTS = ['"', '"""', "'", "\\", "\\d", "{", "}", "\n", "\r", "\0", "\u2028", "\ud800", "é", "#"]


def written_out(value):
    module, scope = Module("Test."), {}
    module.add(f"value = {module.value(value)}")
    exec(module.source(), scope)
    return scope["value"]


@pytest.mark.parametrize(
    "value",
    [
        {"a/b": [1, -2.5, None, (True,)], 3: set(), 4: {"x"}},
        [Decimal("1.50"), date(2031, 5, 6), time(9, 30), timedelta(hours=-1), b"\xff"],
        (datetime(2031, 5, 6, 7, tzinfo=UTC), float("inf"), 2**80),
    ],
)
def test_constants_are_written_out_exactly(value):
    assert repr(written_out(value)) == repr(value)


def test_text_stays_text_in_strings_and_docstrings():
    chance, pieces = random.Random(2), [*FRAGMENTS, *["word ", "a long stretch of words "] * 3]
    for _ in range(300):
        text = "A " + "".join(chance.choices(pieces, k=chance.randrange(14)))
        assert ast.get_docstring(ast.parse(docstring(text, 0))).split() == text.split()
        assert written_out(text) == text


def test_a_wrapped_string_that_fits_one_line_loses_its_parentheses(tmp_path):
    (tmp_path / "ruff.toml").write_text(formatting.SETTINGS)
    (file := tmp_path / "nodes.py").write_text('print(("one " "line"), ("a tuple",),)\n')
    formatting.tidy(tmp_path, ["nodes.py"])
    assert file.read_text() == 'print(\n    "one line",\n    ("a tuple",),\n)\n'


def test_what_looks_like_such_a_string_inside_another_is_left_alone(tmp_path):
    (tmp_path / "ruff.toml").write_text(formatting.SETTINGS)
    source = 'QUERY = """insert into sizes values\n    ("small"),\n    ("large")\n"""\n'
    (file := tmp_path / "nodes.py").write_text(source)
    formatting.tidy(tmp_path, ["nodes.py"])
    assert file.read_text() == source
