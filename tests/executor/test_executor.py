import os
import signal
import subprocess
import sys
import threading
import time
from datetime import date
from decimal import Decimal

import pytest

from freeze.executor import host
from freeze.executor.host import Executor
from freeze.executor.protocol import PRINT_LIMIT
from freeze.trace import Call, Place


class Session:
    """An executor with the tools `echo(value)` and `fail(error)`."""

    def __init__(self, executor):
        self.executor, self.calls = executor, []

    def serve(self, name, args, kwargs, place):
        result, error = (args[0], None) if name == "echo" else (None, args[0])
        self.calls.append(Call(name, kwargs, result, error, place))
        return self.calls[-1]

    def __call__(self, code, timeout=30):
        return self.executor.run(code, self.serve, timeout=timeout)


@pytest.fixture
def run():
    inputs = {"date": date(2024, 2, 29), "time": "noon", "list": 3}
    with Executor(["echo", "fail"], inputs, imports=["os", "sys"]) as executor:
        yield Session(executor)


def test_variables_last_between_steps(run):
    run("x = 41")
    assert run("print(x + 1)").printed == "42\n"


def test_a_failed_step_is_undone_again_and_again(run):
    run("ledger = ['opened']")
    for _ in range(3):
        failed = run("ledger.append('charged')\nprint('before')\n1 / 0")
        assert failed.error == "ZeroDivisionError: division by zero (line 3)"
        assert failed.printed == "before\n"
    assert run("print(ledger)").printed == "['opened']\n"


@pytest.mark.parametrize(
    "slow",
    [
        "import time; time.sleep(600)",
        "10 ** 10 ** 9",
        "import re; re.match(r'(a+)+$', 'a' * 80 + 'b')",
        "echo(1)\nwhile True:\n    try: pass\n    except BaseException: pass",
    ],
)
def test_the_deadline_stops_a_step_and_keeps_earlier_variables(run, slow):
    run("x = 1")
    stopped = run(f"x = 2\nprint('begun')\n{slow}\ny = 7", timeout=0.2)
    assert stopped.error == "TimeoutError: the step was stopped after 0.2 s"
    assert stopped.printed == "begun\n"
    assert run("print(x, 'y' in globals())").printed == "1 False\n"


def test_time_in_a_tool_is_not_counted(run):
    def slowly(*request):
        time.sleep(1.2)
        return run.serve(*request)

    assert run.executor.run("print(echo(5))", slowly, timeout=1).printed == "5\n"


def test_an_endless_loop_of_calls_ends(run, monkeypatch):
    monkeypatch.setattr(host, "CALL_LIMIT", 20)
    assert "tool calls at most" in run("while True: echo(1)").error
    assert len(run.calls) == 20


def test_a_crash_costs_one_step(run):
    run("import os; x = 1")
    assert "crashed" in run("x = 2; echo(0); os._exit(3)").error
    assert run("print(x)").printed == "1\n"


def test_losing_worker_and_spare_restarts_with_the_inputs(run):
    run("import os; x = 1")
    assert "restarted" in run("os.killpg(0, 9)").error
    assert run("print(time, 'x' in globals())").printed == "noon False\n"


def test_a_worker_that_misses_its_own_deadline_is_ended(run, monkeypatch):
    monkeypatch.setattr(host, "_GRACE_SECONDS", 0.2)
    frozen = f"import os; os.kill(os.getpid(), {int(signal.SIGSTOP)})"
    assert run(frozen, timeout=0.2).error is not None
    monkeypatch.undo()
    assert run("print(time)").printed == "noon\n"


def test_rollback_keeps_the_state_of_random(run):
    expected = run("import random; random.seed(1); print(random.random()); random.seed(1)").printed
    run("random.random(); 1 / 0")
    assert run("print(random.random())").printed == expected


def test_final_answer_skips_handlers(run):
    outcome = run("try:\n    final_answer(\n(1, 2))\nexcept:\n    echo(1)\nfinally:\n    echo(2)")
    assert (outcome.answered, outcome.answer, run.calls) == (True, (1, 2), [])


def test_an_answer_that_cannot_be_carried_fails_the_step(run):
    outcome = run("final_answer(x for x in [])")
    assert not outcome.answered
    assert "of type generator" in outcome.error


@pytest.mark.parametrize(
    "code",
    [
        "def echo(x): return x",
        "final_answer = print",
        "for echo in []: pass",
        "import json as echo",
        "del echo",
        "def f():\n    global echo\n    echo = 1",
        "def main():\n    def echo(x): pass",
        "globals()['echo'] = 1",
        "globals()['echo'] = print\nfinal_answer(1)",
    ],
)
def test_a_tool_cannot_be_replaced(run, code):
    assert "is a tool, and cannot be defined" in run(code).error
    assert run("print(echo(5))").printed == "5\n"


def test_a_local_name_may_match_a_tool(run):
    assert run("def f(echo): return [fail for fail in echo]\nprint(f('a'))").printed == "['a']\n"


def test_inputs_may_shadow_modules_and_be_rebound(run):
    code = "print(date.day, time, list)\nfrom datetime import date\nprint(date(2020, 1, 2))"
    assert run(code).printed == "29 noon 3\n2020-01-02\n"


@pytest.mark.parametrize(
    ("error", "caught", "shown"),
    [
        ("ValueError: too big", "ValueError", "ValueError too big"),
        ("KeyError: 'k'", "LookupError", "KeyError 'k'"),
        ("UnicodeDecodeError: bad", "ValueError", "UnicodeDecodeError bad"),
        ("NoStock: none: left", "Exception", "NoStock none: left"),
        ("SystemExit: 1", "Exception", "SystemExit 1"),
    ],
)
def test_a_tools_exception_is_catchable(run, error, caught, shown):
    code = f"try:\n    fail({error!r})\nexcept {caught} as e:\n    print(type(e).__name__, e)"
    assert run(code).printed == f"{shown}\n"


def test_imports_are_held_to_the_allowlist(run):
    assert "importing shutil is not allowed" in run("import shutil").error
    run("import collections.abc, datetime")
    code = "print(datetime.datetime.strptime('03', '%m').strftime('%b'))"
    assert run(code).printed == "Mar\n"


def test_an_installed_package_can_be_allowed():
    with Executor([], {}, imports=["dateutil"]) as executor:
        code = "from dateutil.parser import parse\nprint(parse('3 May 2020').month)"
        assert Session(executor)(code).printed == "5\n"


def test_dataclasses_work(run):
    code = (
        "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: 'int'\nfinal_answer(P(1))"
    )
    assert run(code).answer.x == 1


def test_a_syntax_error_holds_nothing_of_the_step_before(run):
    run("print(echo(1))")
    outcome = run("echo(2)\nx = (")
    assert (outcome.printed, len(run.calls)) == ("", 1)
    assert outcome.error == "SyntaxError: '(' was never closed (line 2)"


def test_places_count_characters_and_stay_in_this_step(run):
    run("def earlier(): return echo(0)")
    run("x = 'é€'; echo(\n  1)\n[echo(n) for n in [2]]\nearlier()")
    places = [Place(1, 10, 2, 4), Place(3, 1, 3, 8), Place(4, 0, 4, 9)]
    assert [call.place for call in run.calls] == places


def test_large_and_odd_values_cross_both_ways(run):
    code = (
        "from decimal import Decimal\nfinal_answer(echo([Decimal('1.50'), '\\ud800\\n' * 200_000]))"
    )
    assert run(code).answer == [Decimal("1.50"), "\ud800\n" * 200_000]


def test_printing_is_cut_at_the_limit(run):
    printed = run("for _ in range(5000): print('x' * 99)").printed
    assert printed[PRINT_LIMIT:] == f"\n[cut at {PRINT_LIMIT} characters]\n"


def test_the_worker_is_bare_and_repeatable(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2")
    code = "import os, sys\nfinal_answer([list(os.environ), list(sys.modules), hash('a')])"
    answers = []
    for _ in range(2):
        with Executor([], {}, imports=["os", "sys"]) as executor:
            answers.append(Session(executor)(code).answer)
    (environment, modules, first_hash), (_, _, second_hash) = answers
    assert "SHOP_TOKEN" not in environment
    assert "pydantic" not in modules
    assert first_hash == second_hash


def test_an_executor_works_off_the_main_thread(run):
    outcomes = []
    thread = threading.Thread(target=lambda: outcomes.append(run("while True: pass", timeout=0.1)))
    thread.start()
    thread.join()
    assert outcomes[0].error.startswith("TimeoutError")


def group_exists(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return False
    return True


def test_closing_leaves_no_process():
    with Executor([], {}, imports=["os"]) as executor:
        run = Session(executor)
        run("1 / 0")
        group = int(run("import os; print(os.getpgrp())").printed)
        assert group_exists(group)
    assert not group_exists(group)


HOST = """
from freeze.executor.host import Executor
from freeze.trace import Call

def show(name, args, kwargs, place):
    print(args[0], flush=True)
    return Call(name, {})

with Executor(["show"], {}, imports=["os"]) as executor:
    executor.run("import os; show(os.getpgrp()); 10 ** 10 ** 9", show, timeout=120)
"""


def test_no_worker_outlives_a_killed_host():
    with subprocess.Popen([sys.executable, "-c", HOST], stdout=subprocess.PIPE) as process:
        group = int(process.stdout.readline())
        time.sleep(0.2)  # lets the worker get into its loop
        process.kill()
    for _ in range(2000):
        if not group_exists(group):
            break
        time.sleep(0.01)
    assert not group_exists(group)
