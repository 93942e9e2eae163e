import os
import platform
import subprocess
import sys
import threading
import time
from decimal import Decimal
from importlib import metadata

import pytest

from freeze.executor import Local, channel, exchange
from freeze.executor.protocol import PRINT_LIMIT
from freeze.trace import Place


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
    monkeypatch.setattr(exchange, "CALL_LIMIT", 20)
    assert "tool calls at most" in run("while True: echo(1)").error
    assert len(run.calls) == 20


def test_a_crash_costs_one_step(run):
    run("import os; x = 1")
    assert "crashed" in run("x = 2; echo(0); os._exit(3)").error
    assert run("print(x)").printed == "1\n"


def test_losing_worker_and_spare_costs_one_step_and_repeats_no_call(run):
    run("import os, random, time; x = [echo(1), random.random(), time.time()]")
    before = run.value("x")
    assert "crashed" in run("x.clear(); os.killpg(0, 9)").error
    assert (run.value("x"), len(run.calls)) == (before, 1)


def test_steps_that_go_another_way_are_not_trusted_to_rebuild(run):
    run("import os; x = echo(os.getpid())")
    assert "only the inputs" in run("os.killpg(0, 9)").error
    assert run.value("time, 'x' in globals()") == "('noon', False)"


def test_steps_that_may_have_written_files_are_not_repeated(start, tmp_path):
    run = start(backend=Local(write=[tmp_path]))
    run(f"import os\nwith open('{tmp_path}/log', 'a') as log: log.write('once')")
    assert "only the inputs" in run("os.killpg(0, 9)").error
    assert (tmp_path / "log").read_text() == "once"


def test_a_worker_that_misses_its_own_deadline_is_ended(start, monkeypatch):
    run = start("signal")
    run("import signal; x = 1")
    monkeypatch.setattr(exchange, "_GRACE_SECONDS", 0.2)
    assert "TimeoutError" in run("signal.alarm(0); x = 2\nwhile True: pass", timeout=0.2).error
    monkeypatch.undo()
    assert run.value("x") == "1"


@pytest.mark.parametrize(
    "nonsense",
    [
        "link.send('hello')",
        "link.send('call', name='other', args=[], kwargs={}, kinds=[])",
        "link.send('call', name='echo', args={'$set': 1}, kwargs={}, kinds=[])",
        "link.send('readings', new=[['clock', 'noon']])",
        "link.send('done', changed=[], shown=None, answer={'$what': 1})",
        "while True: os.write(link._to_host, b'x' * 65536)",
    ],
)
def test_nonsense_costs_one_step(run, nonsense, monkeypatch):
    monkeypatch.setattr(channel, "_LONGEST_LINE", 1 << 20)
    run("import os; x = 1; link = final_answer.__self__._link")
    assert "WorkerError" in run(f"x = 2\n{nonsense}").error
    assert (run.value("x"), run.calls) == ("1", [])


def test_what_a_tool_raises_in_the_host_undoes_the_step(run):
    def pause(*request):
        raise KeyboardInterrupt

    run("x = 1")
    with pytest.raises(KeyboardInterrupt):
        run.executor.run("x = 2\ntry: echo(1)\nexcept: pass", pause, timeout=30)
    assert run.value("x") == "1"


def test_threads_call_tools_and_survive_a_rollback(start):
    run = start("concurrent.futures")
    run("from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)")
    run("pool.submit(int).result()")
    run("1 / 0")
    assert run.value("pool.submit(echo, 4).result()") == "4"
    assert run.value("sum(ThreadPoolExecutor(4).map(echo, range(50)))") == "1225"


def test_a_fork_of_the_codes_own_does_not_become_a_second_worker(run):
    run("import os\nchild = os.fork()\nif child: os.waitpid(child, 0)")
    assert run.value("child > 0") == "True"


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


def test_an_installed_package_can_be_allowed(start):
    code = "from dateutil.parser import parse\nparse('3 May 2020').month"
    assert start("dateutil").value(code) == "5"


def test_versions_name_python_and_each_granted_package(start, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "rates.py").write_text("VAT = 20")
    run = start("dateutil.parser", "pytest", "rates", "absent")
    run("x = 1")
    found = run.executor.versions()
    own = found.pop("package rates")
    assert found == {
        "python": f"cpython {platform.python_version()}",
        "package absent": "not installed",
        "package dateutil": metadata.version("python-dateutil"),
        "package pytest": pytest.__version__,
    }
    assert run.value("x") == "1"
    (tmp_path / "rates.py").write_text("VAT = 21")
    assert run.executor.versions()["package rates"] != own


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


def test_printing_is_whole_up_to_the_limit(run):
    assert run("for n in range(20_000): print(n)").printed.split() == [*map(str, range(20_000))]
    printed = run("for _ in range(200): print('x' * 99_999)").printed
    assert printed[PRINT_LIMIT:] == f"\n[cut at {PRINT_LIMIT} characters]\n"


def test_the_worker_is_bare_and_repeatable(start, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2")
    code = "import os, sys\nfinal_answer([[*os.environ], [*sys.modules], hash('a')])"
    answers = [start()(code).answer for _ in range(2)]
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


def test_closing_leaves_no_process(run):
    run("1 / 0")
    group = int(run.value("import os; os.getpgrp()"))
    assert group_exists(group)
    run.executor.__exit__()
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
