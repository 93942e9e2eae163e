"""`freeze run TASK`, and the commands that show and steer its learning."""

import json

import pytest

WAITING, BAD_INPUT = 4, 2
REPLY = "```python\\npay(claim, amount, day)\\nfinal_answer(amount)\\n```"


@pytest.fixture
def claims(office):
    """Thirty, of which the second and the last need approval."""
    rows = [(f"C-{n}", f"{150 if n in (2, 30) else n}.50", f"2025-03-{n:02}") for n in range(1, 31)]
    (office / "all.csv").write_text(
        "claim,amount,day\n" + "".join(f"{','.join(it)}\n" for it in rows)
    )
    runs = (
        f'[[runs]]\ninputs = {{ claim = "{claim}", amount = "{amount}", day = "{day}" }}\n'
        f'replies = ["{REPLY}"]\n'
        for claim, amount, day in rows
    )
    (office / "all.toml").write_text('version = 1\norigin = "model-written"\n' + "".join(runs))
    return [" ".join(it) for it in rows]


@pytest.mark.usefixtures("warm_mypy")
def test_a_task_is_learned_promoted_on_its_shadow_and_steered(command, office, claims, paid):
    def status(*words):
        return json.loads(command(" ".join([*words, "--json"])).stdout)

    line = "run claims.py --inputs all.csv --key claim --replay all.toml --promoted --json"
    ran = command(f"{line} --agreements 24", code=WAITING)
    assert "Version 1 is in shadow." in ran.stderr
    waiting = status("status claims.py")
    assert waiting["unfinished_runs"] == 2
    assert "agree with the agent on 1 more run, each with a new input." in waiting["next_step"]
    for run in json.loads(ran.stdout)["runs"]:
        if run["status"] == "waiting":
            command(f"approve {run['id']}")
    assert sorted(paid()) == sorted(claims)

    before = status("status claims.py")
    assert (before["stage"], before["runs"], before["agreements"]) == ("shadow", 30, 25)
    folder = before["versions"][0]["folder"]
    assert f"freeze promote {folder}" in before["next_step"]
    assert "it agreed 25 times" in " ".join(command(f"promote {folder}").stdout.split())
    command(f"review {folder} --out page.html")
    assert "it agreed 25 times" in (office / "page.html").read_text()
    assert "trusted. Version 1 does the runs." in command("status claims.py --plot cost.svg").stdout
    assert "v1 trusted" in (office / "cost.svg").read_text()

    assert status("rollback claims.py")["stage"] == "exploring"
    assert status("pin claims.py 1")["versions"][0]["pinned"]
    one = "--input claim=C-99 --input amount=9.25 --input day=2025-04-01 --replay all.toml"
    assert status("run claims.py", one)["runs"][0]["graph"] == "claims_v1"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run claims.py --input claim=1", "Give --model"),
        ("run claims.py --replay replies.toml --dry-run", "--dry-run is for a graph's folder"),
        ("run graphs/claims --bound 0.1", "--bound is for a task's file"),
        ("status claims.py", "There is no store"),
    ],
)
def test_a_mistake_is_named(command, line, cause):
    assert cause in command(line, code=BAD_INPUT).stderr
