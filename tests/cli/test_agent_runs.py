"""An explored run that stops and goes on, and what is done with its trace."""

import json
import re

import pytest

from freeze import Trace

EXPLORE = "explore claims.py --replay two_steps.toml"
PAID = ["007 150 2025-03-04"]
REPLIES = """
version = 1
origin = "model-written"

[[runs]]
inputs = { claim = "007", amount = "150", day = "2025-03-04" }
replies = ["```py\\nsaid = pay(claim, amount, day)\\n```", "```py\\nfinal_answer(said)\\n```"]
"""


@pytest.fixture
def ask(command, office):
    (office / "two_steps.toml").write_text(REPLIES)
    return lambda line, code=0: json.loads(command(f"{line} --json", code=code).stdout)


def test_an_unattended_run_waits_and_is_approved(ask, command, paid):
    [explored] = ask(f"{EXPLORE} --unattended", 4)["runs"]
    [waiting] = ask("runs --waiting")["runs"]
    assert (waiting["id"], explored["status"], paid()) == (explored["run"], "waiting", [])
    done = command(f"approve {waiting['id']}")
    assert ("done after 2 model calls: 'Paid.'" in done.stdout, paid()) == (True, PAID)
    assert "changed  said" in done.stderr
    assert "approved by" in command(f"runs show {waiting['id']}").stdout
    assert [trace["status"] for trace in ask("traces")["traces"]] == ["done"]


def test_steps_are_numbered_in_each_run_and_on_from_where_it_stopped(ask, command, office):
    replies = REPLIES.replace("replies = [", 'replies = ["```py\\n1\\n```", ')
    (office / "two_steps.toml").write_text(replies + replies[replies.index("[[runs]]") :])
    said = command(f"{EXPLORE} --unattended", code=4).stderr
    assert re.findall(r"Step \d*", said) == ["Step 1", "Step 1"]
    said = command(f"approve {ask('runs --waiting')['runs'][0]['id']}").stderr
    assert re.findall(r"Step \d*", said) == ["Step 2", "Step 3"]


def test_a_killed_run_is_settled_and_finished(ask, command, office, paid):
    (office / "signal.txt").write_text("SIGKILL")
    run = command(f"{EXPLORE} --yes", code=-9).stderr.partition("as run ")[2].split()[0]
    assert "--happened" in command(f"resume {run}", code=5).stderr
    [done] = ask(f"answer {run} --happened --result Paid.")["runs"]
    assert (done["output"], paid()) == ("Paid.", PAID)


def test_a_dry_run_lists_its_writes_and_leaves_nothing(ask, office, paid):
    [run] = ask(f"{EXPLORE} --dry-run")["runs"]
    assert (run["status"], [it["tool"] for it in run["writes"]]) == ("dry_run", ["pay"])
    assert (paid(), (office / ".freeze").exists()) == ([], False)


def test_a_trace_is_shown_rejected_and_accepted(ask, command, office):
    [run] = ask(f"{EXPLORE} --yes")["runs"]
    name, file = run["id"][:5], office / run["trace"]
    assert "pay(claim='007'" in command(f"traces show {name}").stdout
    assert ask(f"traces show {name}")["steps"][0]["calls"][0]["arguments"]["amount"] == "150"
    command(f"traces reject {name} --by Ann --reason 'Paid too much'")
    ask(f"{EXPLORE} --yes", 6)  # the very same run again
    assert "Ann rejected it: Paid too much" in command("traces list claims.py").stdout
    assert (Trace.load(file).id, Trace.load(file).status) == (run["id"], "rejected")
    file.with_name("bad.json").write_text("{")
    assert ask(f"traces accept {name}")["flaw"] is None
    listed = ask("traces")
    assert (len(listed["traces"]), len(listed["unreadable"])) == (1, 1)
    assert "no trace 'zz'" in ask("traces accept zz", 2)["error"]


def test_an_unfinished_trace_cannot_be_accepted(ask, office):
    [run] = ask(f"{EXPLORE} --unattended", 4)["runs"]
    (office / "two_steps.toml").unlink()  # rejecting needs no model
    assert ask(f"reject {run['run']}", 6)["runs"][0]["status"] == "rejected"
    assert "never learned from" in ask(f"traces accept {run['id']}", 2)["error"]
