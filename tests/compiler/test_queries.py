import pytest

from freeze_compiler.drafts.pandas_queries import with_variables_passed


@pytest.mark.parametrize(
    ("call", "passed"),
    [
        ("""query("a > @low and a < @high + @low")""", '{"low": low, "high": high}'),
        ("""query("to == 'ann@shop.example' and `a@b` > @n")""", '{"n": n}'),
        ("""eval(f"{column} * @rate " "+ @fee", engine="python")""", '{"rate": rate, "fee": fee}'),
        ("""query("a > @n", local_dict=limits)""", None),
        ("""replace("@n", "")""", None),
    ],
)
def test_a_querys_variables_become_an_argument(call, passed):
    wanted = f"{call[:-1]}, local_dict={passed})" if passed else call
    assert with_variables_passed(f"rows.{call}", ["pandas"]) == f"rows.{wanted}"
    assert with_variables_passed(f"rows.{call}", []) == f"rows.{call}"
