import json
import shutil
import subprocess
from itertools import count
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from tests.review import counter

import freeze
from freeze_compiler import trial
from freeze_review import explanation
from freeze_review.reading import read_workflow

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed.")


def explained(folder):
    return explanation.explain(explanation.supported(read_workflow(folder)))


def by(key, rows):
    return {row[key]: row for row in rows}


def test_a_write_has_its_runs_its_sources_and_its_protections(compiled, traces):
    writes = by("tool", explained(compiled)["writes"])
    assert set(writes["escalate"]["runs"]) == {traces["C-57"].id, traces["C-69"].id}
    assert set(writes["escalate"]["protections"]) == {"approve", "key"}
    arguments = by("name", writes["refund"]["arguments"])
    assert {name: [one["kind"] for one in it["sources"]] for name, it in arguments.items()} == {
        "customer": ["tool"],
        "amount": ["tool"],
        "cause": ["decision"],
        "till": [],
    }
    assert sorted(arguments["amount"]["recorded"]) == ["12", "20", "31", "47"]


def test_what_is_in_doubt_comes_gravest_first(compiled, traces):
    told = explained(compiled)
    risks = by("code", told["risks"])
    assert list(risks) == [
        "unprotected-write",
        "personal-data",
        "chance-constant",
        "thin-evidence",
        "untaken-branch",
        "left-out",
    ]
    assert risks["unprotected-write"]["reason"].startswith("refund writes")
    assert "2 of the 6 runs called escalate" in risks["thin-evidence"]["reason"]
    assert all(risk["hint"] for risk in told["risks"])
    assert ['"strike"' in one for one in told["untaken"]] == [True]
    assert [one["id"] for one in told["left_out"]] == [traces[None].id]
    assert [one["code"] for one in told["decisions"]] == ["open-value"]


def test_the_input_that_settles_most_is_suggested_first(compiled, traces):
    first, second = explained(compiled)["explore_next"]
    assert '"strike"' in first["text"] and len(first["settles"]) == 2
    assert second["like"] in (traces["C-57"].id, traces["C-69"].id)


def test_an_edit_is_flagged_and_what_it_mended_is_no_risk(claims):
    claims.edit("nodes.py", '"till 7"', "state.claim")
    told = explained(claims.folder)
    risks = by("code", told["risks"])
    assert "chance-constant" not in risks
    [edited] = [node for node in told["nodes"] if node["edited"]]
    assert edited["calls"] == ["refund"]
    assert risks["changed-write"]["nodes"] == (edited["name"],)


def test_a_branch_added_by_hand_has_no_run(claims):
    claims.edit(
        "graph.py", "    if state.", '    if state.claim == "":\n        return END\n    if state.'
    )
    assert any('to end, as when claim == ""' in one for one in explained(claims.folder)["untaken"])


def test_a_folder_without_evidence_says_so(sample):
    assert "thin-evidence" in by("code", explained(sample.folder)["risks"])


def test_one_more_trace_adds_one_file_of_evidence(compiled, traces, tmp_path):
    fewer = [trace for claim, trace in traces.items() if claim != "C-42"]
    before, after = (
        {path.stem: path.read_bytes() for path in (folder / "evidence").iterdir()}
        for folder in (freeze.compile(fewer, out=tmp_path / "graph").folder, compiled)
    )
    assert after.pop(traces["C-42"].id)
    assert before == after


def test_the_command_tells_all(compiled, traces, command):
    text = command("explain", compiled).out
    for part in ("[unprotected-write]", "<- a model's answer to", "[open-value]", "Add --traces"):
        assert part in text
    traces["C-11"].save("traces")
    assert "does not lead to" in command("explain", compiled, "--traces", "traces", code=2).err


def test_leave_one_out_finds_the_explored_traces_and_says_if_it_was_cut_short(
    traces, command, monkeypatch
):
    few = [traces[claim] for claim in ("C-11", "C-25", "C-57")]
    freeze.compile(few, out="graph", task="claims:task")
    for trace in traces.values():
        trace.save(".freeze/traces/claims")
    monkeypatch.setattr(trial, "time", SimpleNamespace(monotonic=count(step=10).__next__))
    assert "2 more went untried" in " ".join(command("explain", "graph").out.split())
    told = json.loads(
        command("explain", "graph", "--traces", ".freeze/traces/claims", "--json").out
    )
    outcomes = {one["trace"]: one["outcome"] for one in told["leave_one_out"]}
    assert outcomes.keys() == {trace.id for trace in few}
    assert outcomes[traces["C-57"].id] != "agrees"  # no other of the three escalates


def test_the_gates_settings_bear_on_the_risks_and_the_checks(claims, tmp_path):
    def statuses():
        return [one["status"] for one in explained(claims.folder)["promotion"]["checks"]]

    assert statuses() == ["pending", "passed", "failed", *["pending"] * 5]
    settings = 'allow-unprotected = ["refund"]\nmin-runs = 7\nskip = ["types"]'
    (tmp_path / "pyproject.toml").write_text(f"[tool.freeze.promote]\n{settings}")
    assert statuses() == ["pending", "failed", "passed", "pending", "skipped", *["pending"] * 3]
    assert explained(claims.folder)["risks"][0]["code"] == "allowed-write"


def test_what_looks_personal_in_the_agents_code_is_a_risk(claims, traces):
    claims.edit(f"evidence/{traces['C-11'].id}.json", "print(found)", "print('+44 20 7946 0958')")
    reason = by("code", explained(claims.folder)["risks"])["personal-data"]["reason"]
    assert "open_claim.customer" in reason and "a phone number in the agent's code" in reason


@needs_dot
def test_each_diagram_keeps_text_as_text(sample, command):
    name = 'pay"] --> <b>\\N&'
    sample.edit("graph.py", '"pay_back"', repr(name))
    sample.edit("nodes.py", "Refund the customer.", "<script>x</script> \\x01")
    sample.edit("graph.py", "state.total > 0", 'state.parcel_id != "<i>|`"')
    svg = command("explain", sample.folder, "--format", "svg").out
    texts = [text.strip() for text in ElementTree.fromstring(svg).itertext()]
    assert {name, "<script>x</script> \\x01", "◆ 1 guard"} <= set(texts)
    assert "ASKS A MODEL · WRITES" in texts and "■ may need approval" in texts
    dot = command("explain", sample.folder, "--format", "dot").out
    assert subprocess.check_output(["dot", "-Tsvg"], input=dot, encoding="utf-8") == svg
    mermaid = command("explain", sample.folder, "--format", "mermaid").out
    assert 'n3[["pay#34;#93; --#62; #60;b#62;#92;N#38;<br/>' in mermaid
    assert 'n2 -->|"parcel_id != #34;#60;i#62;#124;#96;#34;"| n3' in mermaid


def test_without_graphviz_only_the_picture_is_missing(compiled, command, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install Graphviz" in command("explain", compiled, "--format", "svg", code=2).err
    assert "no diagram" in command("review", compiled).err
    assert "till 7" in (tmp_path / "review.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("words", [["explain"], ["review"]])
@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("evidence", lambda text: None),
        ("evidence", lambda text: text[:80]),
        ("evidence", lambda text: "[]"),
        ("evidence", lambda text: text.replace('"calls": [[1, 1, 1]]', '"calls": []')),
        ("evidence", lambda text: text.replace('"version": 1', '"version": 2')),
        ("recordings", lambda text: None),
        ("recordings", lambda text: text.replace('"tool"', '"tol"')),
    ],
)
def test_a_damaged_run_is_named_with_the_fix(claims, traces, command, words, part, damage):
    file = claims.folder / part / f"{traces['C-11'].id}.json"
    if (text := damage(file.read_text())) is None:
        file.unlink()
    else:
        file.write_text(text)
    message = command(*words, claims.folder, code=2).err
    assert str(file) in message
    assert "compile again" in message or "Upgrade freeze" in message


def test_review_overwrites_only_its_own_page(compiled, command, tmp_path):
    for _ in range(2):
        command("review", compiled, "--out", "pages/claims.html")
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a page" in command("review", compiled, "--out", "notes.txt", code=2).err
    assert (tmp_path / "notes.txt").read_text() == "mine"
    inside = command("review", compiled, "--out", compiled / "review.html", code=2)
    assert "count as a change" in inside.err
    assert "There is no graphs/x" in command("review", "graphs/x", code=2).err


def test_diff_names_the_runs_that_changed_tools_would_strand(compiled, claims, command):
    graph = freeze.load(compiled, counter.TOOLS, store="runs.db")
    waiting = graph.run({"claim": "C-57"})
    assert graph.approve(graph.run({"claim": "C-69"}).id).status == "done"

    def at_stake():
        told = json.loads(
            command("diff", compiled, claims.folder, "--store", "runs.db", "--json").out
        )
        assert told["unfinished"] == 1
        return [(one["run"], one["certain"], one["reason"]) for one in told["stranded"]]

    claims.edit("nodes.py", "till 7", "till 8")
    assert at_stake() == []
    claims.edit("freeze.json", '"name": "refund"', '"name": "repay"')
    assert at_stake() == [(waiting.id, False, "only if the task also loses refund")]
    claims.edit("freeze.json", '"effect": "read"', '"effect": "write"')
    assert at_stake() == [(waiting.id, True, "open_claim was a read and is a write")]
    for format in ("text", "markdown"):
        text = command(
            "diff", compiled, claims.folder, "--store", "runs.db", "--format", format
        ).out
        assert "1 would be stranded" in text and waiting.id in text


def test_two_calls_of_one_tool_in_a_node_do_not_share_their_runs(claims):
    [own] = [call for _, call in claims.read().writes if call.tool == "escalate"]
    lines = (claims.folder / "nodes.py").read_text().splitlines(keepends=True)
    lines.insert(own.line.number - 1, "    if not state.claim:\n        tools.escalate('C-0')\n")
    (claims.folder / "nodes.py").write_text("".join(lines))
    told = explained(claims.folder)
    assert [len(one["runs"]) for one in told["writes"] if one["tool"] == "escalate"] == [0, 2]
    assert any(f"as at {own.line.file}:{own.line.number + 1}" in one for one in told["untaken"])
