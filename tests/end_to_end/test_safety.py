"""Explore, compile, load and run, on a task that has awkward fields, or leaks."""

import logging

import freeze

EXPRESS = '{"speed": "express"}'


def test_fields_named_like_dict_methods_go_the_whole_way(nursery, compiled, tmp_path):
    model = freeze.ScriptedModel([EXPRESS])
    run = freeze.load(compiled, nursery.task, model, tmp_path / "runs.db").run({"order_id": "A5"})
    assert (run.status, run.output) == ("done", 2), run.reason
    assert nursery.calls[-1] == ("ship", "bay A5", "express")


def test_an_echoed_secret_is_kept_nowhere(nursery, tmp_path, monkeypatch, caplog, capfd):
    secret, mask = "tok-51c7e0b94d", "[secret NURSERY_TOKEN]"
    monkeypatch.setenv("NURSERY_TOKEN", secret)
    caplog.set_level(logging.DEBUG)
    explored, decided = [], []
    traces = nursery.explore(explored)
    for trace in traces:
        trace.save(tmp_path / "traces")
    report = freeze.compile(traces, out=tmp_path / "graph")
    model = nursery.Model([EXPRESS], decided)
    graph = freeze.load(report.folder, nursery.task, model, tmp_path / "store" / "runs.db")
    done, stopped = graph.run({"order_id": "A5"}), graph.run({"order_id": "absent"})
    assert done.status == "done", done.reason

    def files(name):
        return repr(
            [path.read_bytes() for path in (tmp_path / name).rglob("*.*") if path.is_file()]
        )

    for text in (
        str(explored),
        str(decided),
        stopped.reason,
        *map(files, ["traces", "graph", "store"]),
    ):
        assert mask in text
        assert secret not in text
    assert secret not in str([caplog.text, capfd.readouterr(), report, done])
