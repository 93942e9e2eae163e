import json


def test_the_demo_goes_the_whole_way_without_graphviz(command, office):
    done = command("demo kept --json", PATH="")
    report = json.loads(done.stdout)
    assert report["learning"]["ok"]
    assert [it["standing"] for it in report["learning"]["versions"]] == ["retired", "trusted"]
    assert report["ledger_faults"] == []
    assert report["tests"]["passed"] > 0
    assert len(report["graph"]["decisions"]) == 1
    assert report["graph"]["left_out"] == {}
    assert (report["drafting"]["drafts"], report["drafting"]["model_calls"]) == (2, 2)
    assert [it["author"] for it in report["graph"]["drafts"] if it["chosen"]] == ["model"]
    asked = [run["inputs"]["invoice"] for run in report["runs"] if run["model_calls"]]
    assert asked == ["TM-2388", "BD-0951", "KC-0071"]
    assert report["model_calls"]["frozen"] == 3
    assert any("dot" in note for note in report["graph"]["notes"])
    assert (office / "kept/graphs/invoices/nodes.py").exists()


def test_compile_leaves_another_folder_alone(command, office):
    command("explore claims.py --replay replies.toml --yes")
    (office / "mine").mkdir()
    (office / "mine/nodes.py").write_text("precious")
    assert "mine" in command("compile claims.py --out mine", code=2).stderr
    assert [path.read_text() for path in (office / "mine").iterdir()] == ["precious"]
