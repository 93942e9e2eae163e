"""A graph's life, from its first traces to its second promotion. The replies are model-written."""

import json
import shutil

import pytest

GRAPH = "graphs/expenses"
SMALL = """\
claim = find_claim(claim_id)
acknowledge(claim["email"])
pay(claim_id, claim["total"])
final_answer("handled")"""
LARGE = 'escalate(claim_id)\nfinal_answer("handled")'


def replies(file, **code):
    runs = (
        f'[[runs]]\ninputs = {{ claim_id = "{claim}" }}\nreplies = [{json.dumps(reply)}]\n'
        for claim, reply in ((claim, f"```python\n{step}\n```") for claim, step in code.items())
    )
    file.write_text('version = 1\norigin = "model-written"\n' + "".join(runs))


def edit(file, old, new):
    assert old in file.read_text(), file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_the_whole_story(office, command, paid, warm_mypy):
    def run(claim, flags="", code=0):
        line = f"run {GRAPH} --input claim_id={claim} --promoted --json {flags}"
        return json.loads(command(line, code=code).stdout)

    nodes = office / GRAPH / "nodes.py"
    replies(office / "explore.toml", **dict.fromkeys(["E11", "E27", "E34", "E48"], SMALL))
    command("explore expenses.py --replay explore.toml --yes")
    command("compile expenses.py")
    assert "has not been promoted" in run("E52", code=2)["error"]

    mine = 'tools.acknowledge(state.claim["email"].lower())'
    edit(nodes, 'tools.acknowledge(state.claim["email"])', mine)
    promoted = command(f"promote {GRAPH}").stdout
    assert promoted.count("passed ") >= 6
    assert run("E52")["runs"][0]["status"] == "done"
    assert paid()[-2:] == ["acknowledge wanda@example.org", "pay E52 70"]

    replies(office / "agent.toml", E66=f"acknowledge('cormac@example.org')\n{LARGE}")
    before = paid()
    (stopped,) = run("E66", "--replay agent.toml", code=4)["runs"]
    assert "A guard tripped" in stopped["surprise"]
    assert (stopped["question"]["tool"], paid()) == ("acknowledge", before)
    command(f"approve {stopped['id']}", code=4)
    command(f"approve {stopped['id']}")
    assert paid()[len(before) :] == ["acknowledge cormac@example.org", "escalate E66"]
    assert "defers on 1" in command(f"test {GRAPH} --traces").stdout

    shutil.copytree(office / GRAPH, office / "old")
    assert "Kept your edits: nodes.acknowledge." in command("compile expenses.py").stdout
    assert mine in nodes.read_text()
    assert "escalate" in command(f"diff old {GRAPH}").stdout
    assert "has changed since it was promoted" in command(f"promote {GRAPH} --check", code=1).stdout
    assert "nodes.py" in run("E79", code=2)["error"]

    command(f"promote {GRAPH}")
    command(f"promote {GRAPH} --check")
    (last,) = run("E79")["runs"]
    assert (last["model_calls"], paid()[-1]) == (0, "escalate E79")
    assert "cormac" not in "".join(path.read_text() for path in (office / GRAPH).rglob("*.*"))

    (stats,) = json.loads(command("runs --stats --json").stdout)["graphs"]
    assert (stats["runs"], stats["without_model"], stats["handed_off"]) == (3, 2, 1)
    assert (stats["spent"]["model_calls"], stats["saved"]["model_calls"]) == (1, pytest.approx(2))
    assert [stop["latest"] for stop in stats["stops"]] == [stopped["id"]]
