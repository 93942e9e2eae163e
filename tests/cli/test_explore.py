import json
import os
import pty
import shutil

import pytest

from freeze import Trace

REPLAY = "explore claims.py --replay replies.toml"
INPUTS = "--input claim=007 --input amount=12.50 --input day=2025-03-04"


def test_help_loads_nothing_heavy(command):
    done = command("--help", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "explore" in done.stdout
    assert "typer" in loaded
    heavy = {"pydantic", "langgraph", "litellm", "libcst", "networkx", "pytest", "rich"}
    assert not loaded & {*heavy, "freeze_compiler"}


def test_saves_a_trace_and_keeps_stdout_for_json(command, office, paid):
    done = command(f"{REPLAY} {INPUTS} --yes --json")
    [run] = json.loads(done.stdout)["runs"]
    assert run["trace"] == f".freeze/traces/claims/{run['id']}.json"
    assert Trace.load(office / run["trace"]).inputs["claim"] == "007"
    assert "Replaying model-written replies" in done.stderr
    assert paid() == ["007 12.50 2025-03-04"]


@pytest.mark.parametrize(("typed", "payments"), [("y\n", 1), ("\n", 0), ("\x04", 0)])
def test_shows_a_write_and_makes_it_only_on_a_yes(command, paid, typed, payments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    done = command(f"{REPLAY} --max-steps 1", stdin=terminal, code=1 - payments)
    os.close(keyboard)
    os.close(terminal)
    assert "pay(claim='007', amount=Decimal('12.50')" in done.stderr
    assert len(paid()) == payments


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (REPLAY, "no terminal"),
        ("explore claims.py --yes", "--model"),
        (f"explore claims.py --yes --model anthropic/any {INPUTS}", "ANTHROPIC_API_KEY"),
        (f"{REPLAY} --yes --input clam=007", "did you mean 'claim'"),
        (f"{REPLAY} --yes {INPUTS} --input colour=red", "no input 'colour'"),
        (f"{REPLAY} --yes {INPUTS.replace('007', '008')}", "no reply left"),
        ("explore claims.py --yes --replay claims.py", "not a file of replies"),
        ("explore absent.py", "no task file absent.py"),
        ("explore claims.py:other", "Use claims:task"),
        ("compile claims.py", "no traces in .freeze/traces/claims"),
        ("test .", "no test_graph.py"),
        ("demo .", "already holds something"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(command, paid, line, said):
    done = command(f"{line} --json", code=2)
    assert done.stderr.count("Error:") == 1
    assert said in json.loads(done.stdout)["error"]
    assert paid() == []


@pytest.mark.parametrize("code", ["import pandas", "open('claims.py')"])
def test_a_run_that_lacked_a_grant_is_told_how_to_give_it(command, office, code):
    replies = office / "replies.toml"
    replies.write_text(replies.read_text().replace("pay(claim, amount, day)", code))
    assert "give --import, --read" in command(f"{REPLAY} --yes --max-steps 1", code=1).stderr


def test_a_broken_task_file_is_named_with_its_line(command, office):
    (office / "broken.py").write_text("import freeze\n1 / 0\n")
    assert "broken.py, line 2 failed with Zero" in command("explore broken.py", code=2).stderr


def test_a_task_file_with_a_library_s_name_is_refused(command, office):
    shutil.copy(office / "claims.py", office / "email.py")
    assert "Rename" in command("explore email.py", code=2).stderr


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:200], "cut off"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer"),
        (lambda text: text.replace("Settle claim", "Deny claim"), "different task"),
    ],
)
def test_compile_names_a_bad_trace(command, office, damage, said):
    command(f"{REPLAY} --yes")
    [good] = office.glob(".freeze/traces/claims/*.json")
    good.with_name("bad.json").write_text(damage(good.read_text()))
    error = command("compile claims.py --out new", code=2).stderr
    assert said in error
    assert "bad.json" in error
    assert not (office / "new").exists()


def test_compile_warns_of_a_tool_that_the_task_has_lost(command, office):
    command(f"{REPLAY} --yes")
    with (office / "claims.py").open("a") as file:
        file.write("\ntask = freeze.Task(task.template, tools=task.tools[1:])\n")
    assert "which claims:task lacks" in " ".join(
        command("compile claims.py --out new").stderr.split()
    )


def test_ctrl_c_keeps_the_unfinished_run_and_compile_learns_nothing_from_it(command, office, paid):
    (office / "signal.txt").write_text("SIGINT")
    [run] = json.loads(command(f"{REPLAY} --yes --json", code=130).stdout)["runs"]
    trace = Trace.load(office / run["trace"])
    [call] = trace.steps[0].calls
    assert (trace.status, call.arguments["claim"], len(paid())) == ("failed", "007", 1)
    assert "may or may not" in call.error
    command("compile claims.py --out new", code=2)
    assert not (office / "new").exists()


def test_drafts_are_asked_for_once_and_lie_beside_the_traces(command, office):
    replies = office / "replies.toml"
    draft = json.dumps("```python\npay(claim, amount, day)\nfinal_answer(amount)\n```")
    replies.write_text(replies.read_text().replace("[[runs]]", f"drafts = [{draft}]\n[[runs]]"))
    done = command(f"{REPLAY} --yes")
    assert "Drafting took 1 model call.\nSaved 1 draft in" in done.stdout
    assert "Note: Drafting was cut short" in done.stderr
    assert len(json.loads(command("traces --json").stdout)["traces"]) == 1

    (office / ".freeze/traces/claims/model.drafts").write_text("{")
    assert "No drafts were written" in command(f"{REPLAY} --yes").stderr
    assert "model.drafts is damaged" in command("compile claims.py", code=2).stderr
