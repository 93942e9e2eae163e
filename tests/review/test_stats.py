import json

from tests.review import counter

import freeze


def test_stats_name_what_stops_runs_and_what_they_saved(compiled, command, monkeypatch):
    notes = {"illness": "Fever, flu or bed, {}.", "cancelled": "The show was off, {}."}
    causes = [*notes] * 7
    for number, cause in enumerate(causes):
        claim = (f"x{number}@example.com", 10 + number, notes[cause].format(number))
        monkeypatch.setitem(counter.CLAIMS, f"D-{number}", claim)
    model = freeze.ScriptedModel([json.dumps({"cause": cause}) for cause in causes])
    graph = freeze.load(compiled, counter.TOOLS, model, hand_off=False)
    for claim in (*(f"D-{number}" for number in range(len(causes))), "X-1", "X-2"):
        graph.run({"claim": claim})
    graph.approve(graph.run({"claim": "C-57"}).id)

    text = command("runs", "--stats").out
    assert "no model     1 of 17" in text
    assert "about 16 model calls" in text  # 15 runs at the explorer's 2, less the 14 spent
    assert "2 runs: open_claim returned something new" in text
