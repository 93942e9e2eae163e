"""A frozen graph as an agent's tool. The replies here are model-written."""

import pytest
from tests.agent.till import Till, coding

import freeze

SHELVES = ({"shelf": "chilled"}, {"shelf": "dry"})
SHELVED = [("P-1", "chilled", 12.5), ("P-2", "dry", 250.0)]
RECEIVE = "final_answer(receive_delivery(delivery_id='D-101'))"


def test_an_agent_runs_a_graph(load, world, judge):
    tool, model = load(judge(*SHELVES)).as_tool("receive_delivery"), coding(RECEIVE)
    assert freeze.Agent([tool], model=model).run("Take it in.").status == "done"
    assert world.calls("shelve_parcel") == SHELVED
    assert "def receive_delivery(delivery_id: str" in model.chats[0][0]["content"]
    assert tool.effect == "write"


def test_a_graph_that_waits_is_carried_on_and_never_started_again(
    load, world, judge, shelving, tmp_path
):
    task = shelving(world.shelve_parcel, approve=lambda weight: weight > 100)
    graph = load(judge(*SHELVES), tools=task)
    agent = freeze.Agent([graph.as_tool("receive_delivery")], model=coding(RECEIVE))
    runs = agent.durable("Take it in.", tmp_path / "agent.db", traces=tmp_path)
    run = runs.run()
    assert (run.status, world.calls("shelve_parcel")) == ("in_doubt", SHELVED[:1])
    graph.approve(run.reason.partition("Run ")[2].split()[0])
    assert (runs.resume(run).status, world.calls("shelve_parcel")) == ("done", SHELVED)


def test_a_graph_that_only_reads_is_a_write_if_an_agent_that_takes_over_could_write(tmp_path):
    till = Till(tmp_path)
    task = freeze.Task("Count what {who} is owed.", till.tools)
    agent = freeze.Agent(model=coding("final_answer(len(load_rows()))"))
    folder = freeze.compile([agent.run(task, {"who": "Ann"})], out=tmp_path / "count").folder
    graphs = (freeze.load(folder, it, store=tmp_path / "runs.db") for it in (task, till.tools[:1]))
    assert [graph.as_tool().effect for graph in graphs] == ["write", "read"]


@pytest.mark.parametrize(("above", "standing"), [(0, 0), (100, 1)])
def test_a_graphs_rejected_write_is_rejected_for_its_caller_too(
    load, world, judge, shelving, tmp_path, above, standing
):
    task = shelving(world.shelve_parcel, approve=lambda weight: weight > above)
    graph = load(judge(*SHELVES), tools=task)
    model = coding(RECEIVE, *[RECEIVE] * standing, "final_answer('It was turned down.')")
    agent = freeze.Agent([graph.as_tool("receive_delivery")], model=model)
    runs = agent.durable("Take it in.", tmp_path / "agent.db", traces=tmp_path)
    run = runs.run()
    graph.reject(run.reason.partition("Run ")[2].split()[0], by="Ada")
    run = runs.resume(run)
    assert (run.status, run.question, len(runs.writes(run))) == ("done", None, standing)
    assert "rejected by Ada" in freeze.Trace.load(run.trace).steps[0].error
    assert world.calls("shelve_parcel") == SHELVED[:standing]  # though the agent tried again
