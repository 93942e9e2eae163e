import pytest

from freeze.executor.host import Kind


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("x = 2\nx * 21", "42"),
        ("'a'", "'a'"),
        ("x = 1", None),
        ("print(1)", None),
        ("", None),
        ("if True:\n    5", None),
        ("class A:\n    __repr__ = None\nA()", "<A that cannot be shown>"),
    ],
)
def test_the_last_expression_is_shown(run, code, shown):
    assert run.value(code) == shown


def test_each_step_tells_what_it_changed(run):
    steps = [
        ("import math\nrows, n = [{'a': [1]}], -1\ndef add(): rows.append(0)", "add n rows"),
        ("print(rows, n, date)", ""),
        ("n = -1", ""),
        ("n = -2", "n"),
        ("n = -2.0", "n"),
        ("rows[0]['a'].append(2)", "rows"),
        ("add()", "rows"),
        ("same = rows", "same"),
        ("same.pop()", "rows same"),
        ("rows.clear(); 1 / 0", ""),
        ("del same; time = 'dusk'", "same time"),
        ("class Box: pass\nbox = Box(); box.self = box", "Box box"),
        ("setattr(box, 'size', 3)", "box"),
        ("big = [[n] for n in range(50_000)]", "big"),
        ("len(big)", ""),
        ("big.append(1)", "big"),
        ("big[40_000][0] += 1", "big"),
        ("n = 0; final_answer(n)", "n"),
    ]
    assert [(code, " ".join(run(code).changed)) for code, _ in steps] == steps


def test_watching_for_changes_keeps_nothing_alive_and_runs_no_code(run):
    run(
        "class Loud(dict):\n"
        "    def __del__(self): print('freed')\n"
        "    __repr__ = __iter__ = __len__ = __getattribute__ = lambda *_: echo(1)\n"
        "loud = Loud()"
    )
    assert (run("del loud; print('after')").printed, run.calls) == ("freed\nafter\n", [])


def test_variables_outlast_an_answer(run):
    for number in range(3):
        assert run(f"x = {number}\ntry: final_answer(x)\nfinally: x = 9").answer == number
        run("x = 8; 1 / 0")
        assert run.value("x") == str(number)


def test_a_host_function_is_served_like_a_tool_and_takes_types(run):
    run("from typing import Literal, TypedDict\nclass Row(TypedDict):\n    n: int | None")
    assert run.value("ask('Which?', Literal['a', 'b'], [1], kind=Row)") == "7"
    number = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    row = {"type": "object", "properties": {"n": number}, "required": ["n"]}
    [call] = run.calls
    assert call.arguments == {0: "Which?", 1: Kind({"enum": ["a", "b"]}), 2: [1], "kind": Kind(row)}
    assert call.place.line == 1
    assert "cannot be passed as a type" in run("ask(object)").error
    assert "Cannot carry" in run("echo(int)").error


def test_the_code_may_take_a_host_functions_name(run):
    assert run.value("def ask(): return 'mine'\nask()") == "'mine'"
