import json
import re
import subprocess

import pytest

RUN = "run graphs/claims --input day=2025-03-04"


def only_run(done):
    [run] = json.loads(done.stdout)["runs"]
    return run


def suggested(done, label):
    [line] = [line for line in done.stderr.splitlines() if label in line]
    return line.partition("freeze ")[2]


def test_a_batch_with_keys_pays_once_however_often_it_is_run(command, office, paid):
    (office / "today.csv").write_text("Ref,Claim,Amount\na,007,12.50\nb,008,7\na,007,12.50\n")
    first, again = (
        json.loads(command(f"{RUN} --inputs today.csv --key Ref --json").stdout) for _ in range(2)
    )
    assert first == again
    assert [run["output"] for run in first["runs"]] == ["12.50", "7", "12.50"]
    assert paid() == ["007 12.50 2025-03-04", "008 7 2025-03-04"]


def test_a_fault_in_the_last_row_stops_every_row(command, office, paid):
    (office / "today.csv").write_text("claim,amount\n007,12.50\n008,lots\n")
    error = command(f"{RUN} --inputs today.csv", code=2).stderr
    assert "today.csv, line 3" in error
    assert "'lots'" in error
    assert paid() == []


def test_a_parked_run_goes_on_by_its_id_or_its_key(command, paid):
    start = f"{RUN} --input claim=007 --input amount=-5 --key claim --json"
    parked = only_run(command(start, code=3))
    assert (parked["status"], paid()) == ("needs_model", [])
    resumed = only_run(command(f"resume {parked['id']} --replay verdicts.toml --json"))
    assert (resumed["status"], resumed["model_calls"]) == ("done", 1)
    assert only_run(command(start)) == resumed
    assert paid() == ["007 -5 2025-03-04"]


def test_the_suggested_commands_approve_and_reject(command, office, paid):
    (office / "graphs/claims").rename(office / "else where")
    start = "run 'else where' --store my.db --input day=2025-03-04 --input amount=500"
    first, second = (command(f"{start} --input claim={claim}", code=4) for claim in "AB")
    assert "pay(claim='A', amount=Decimal('500')" in first.stdout
    command(suggested(second, "To make this call"))
    command(suggested(first, "To end the run"), code=6)
    assert paid() == ["B 500 2025-03-04"]


def test_users_text_stays_text(command):
    text = "[/b] :smile: [red]é\x1b[2J"
    done = command(f"{RUN} --input amount=1 --input 'claim={text}'", PYTHONIOENCODING="ascii")
    assert r"claim='[/b] :smile: [red]\xe9\x1b[2J'" in done.stdout
    assert r"[/b] :smile: [red]é\x1b[2J" in command(f"test '{text}'", code=2).stderr


def test_a_missing_tool_is_named(command, office):
    (office / "bare.py").write_text((office / "claims.py").read_text().replace("[pay]", "[]"))
    assert "needs the tool pay" in command(f"{RUN} --task bare.py", code=2).stderr


def test_resuming_with_no_store_makes_none(command, office):
    assert "no store" in command("resume abc", code=2).stderr
    assert not (office / ".freeze").exists()


def test_the_test_command_counts_and_fails(command, office):
    tests = "def test_good():\n    assert 1\n\n\ndef test_bad():\n    assert 0\n"
    (office / "graphs/claims/test_graph.py").write_text(tests)
    report = json.loads(command("test graphs/claims --json", code=1).stdout)
    assert report == {"ok": False, "passed": 1, "failed": 1, "skipped": 0}


@pytest.mark.parametrize(("signal", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_run_with_no_key_that_is_cut_off_has_given_its_id(command, office, paid, signal, code):
    (office / "signal.txt").write_text(signal)
    done = command(f"{RUN} --input claim=007 --input amount=5", code=code)
    run_id = re.search(r"Started run (\w+)", done.stderr)[1]
    assert only_run(command(f"resume {run_id} --json", code=5))["status"] == "in_doubt"
    assert len(paid()) == 1


def test_a_missing_api_key_is_named_before_any_write(command, paid):
    done = command(f"{RUN} --input claim=007 --input amount=5 --model anthropic/any", code=2)
    assert done.stderr.count("ANTHROPIC_API_KEY") == 1
    assert paid() == []


def test_a_reworded_task_is_stale(command, office, paid):
    task = office / "claims.py"
    task.write_text(task.read_text().replace("Settle claim", "Deny claim"))
    assert "stale" in command(f"{RUN} --input claim=007 --input amount=5", code=2).stderr
    assert paid() == []


def test_a_whole_run_loads_neither_litellm_nor_the_compiler(command, paid):
    inputs = "--input claim=007 --input amount=12.50 --input day=2025-03-04"
    done = command(f"run graphs/claims {inputs}", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert paid() == ["007 12.50 2025-03-04"]
    assert "langgraph.graph" in loaded
    assert not loaded & {"freeze_compiler", "libcst", "litellm", "networkx", "psycopg", "pytest"}


def test_a_tool_that_exits_is_no_success(command, office):
    task = office / "claims.py"
    task.write_text(task.read_text().replace('return "Paid."', "raise SystemExit(0)"))
    line = "run graphs/claims --input day=2025-03-04 --input claim=a --input amount=5"
    assert "sys.exit(0)" in command(line, code=2).stderr


def test_real_data_keeps_itself_out_of_git(command, office):
    command("run graphs/claims --input claim=A --input amount=5 --input day=2025-03-04")
    subprocess.run(["git", "init", "--quiet"], cwd=office, check=True)
    seen = subprocess.check_output(["git", "status", "--short"], cwd=office, text=True)
    assert "claims.py" in seen
    assert ".freeze" not in seen
