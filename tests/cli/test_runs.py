"""What an operator does with runs that stopped."""

import json

import pytest

RUN = "run graphs/claims --input day=2025-03-04 --input claim=007"


def suggested(done, label):
    [line] = [line for line in done.stderr.splitlines() if label in line]
    return line.partition("freeze ")[2]


@pytest.fixture
def edit(office):
    def edit(name, old, new):
        text = (office / name).read_text()
        assert old in text
        (office / name).write_text(text.replace(old, new))

    return edit


def test_a_waiting_run_is_listed_approved_by_name_and_pruned(command, office, paid, edit):
    command(f"{RUN} --input amount=5")
    approve = suggested(command(f"{RUN} --input amount=500", code=4), "To make this call")
    [run] = json.loads(command("runs --waiting --json").stdout)["runs"]
    assert "pay(claim='007', amount=Decimal('500')" in command("runs list --waiting").stdout
    (office / "graphs").rename(office / "gone")
    edit("claims.py", "Settle claim", "Deal with claim")
    command(f"{approve} --by Ada")
    assert "Question 1 of run" in command(approve, code=2).stderr
    assert "approved by Ada" in command(f"runs show {run['id']}").stdout
    assert len(paid()) == 2
    assert "Pruned 0" in command("runs prune --older-than 1").stdout
    assert "Pruned 2" in command("runs prune --older-than 0").stdout
    assert command("runs").stdout == "No runs.\n"


def test_a_person_answers_a_decision(command, paid):
    answer = suggested(command(f"{RUN} --input amount=-5", code=3), "To answer yourself")
    assert "names are: pay" in command(answer.replace("pay=...", "play=true"), code=2).stderr
    assert "no valid bool" in command(answer.replace("...", "perhaps"), code=2).stderr
    command(answer.replace("...", "true"))
    assert paid() == ["007 -5 2025-03-04"]


def test_a_killed_write_is_settled_by_a_person_and_undone(command, office, paid, edit):
    edit("claims.py", '"write",', '"write", undo=lambda claim: Path("void.txt").write_text(claim),')
    (office / "signal.txt").write_text("SIGKILL")
    command(f"{RUN} --input amount=5 --key claim", code=-9)
    happened = suggested(command(f"{RUN} --input amount=5 --key claim", code=5), "If it happened")
    command(f"{happened} --result Paid.")
    command(f"cancel {happened.split()[1]} --undo", code=8)
    assert (len(paid()), (office / "void.txt").read_text()) == (1, "007")


def test_a_dry_run_lists_the_writes_and_stores_nothing(command, office, paid):
    (office / "graphs/claims/recordings").mkdir()
    calls = [{"tool": "pay", "arguments": {}, "result": "Paid."}]
    (office / "graphs/claims/recordings/a.json").write_text(json.dumps({"calls": calls}))
    (office / "today.csv").write_text("amount\n5\n500\n")
    done = command(f"{RUN} --inputs today.csv --dry-run --out plan.csv")
    assert "would call pay(claim='007', amount=Decimal('500')" in done.stdout
    assert (office / "plan.csv").read_text().count("dry_run") == 2
    assert paid() == []
    assert not (office / ".freeze").exists()
