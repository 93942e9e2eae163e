from tests.learning.worlds import Meters

import freeze


def test_a_task_is_served_by_its_agent_until_a_graph_takes_over(start_server, store, tmp_path):
    world = Meters(tmp_path)
    with freeze.learn(world.task, world, store, name="meters", explore=3, agreements=2) as learner:
        api = start_server(learner)
        [served] = api.get("/api/graphs").json()["graphs"]
        assert served["inputs"]["properties"] == {"number": {"type": "integer"}}
        for number in range(1, 9):
            body = {"inputs": {"number": number}, "key": number}
            assert api.post("/api/graphs/meters/runs?wait=60", json=body).json()["status"] == "done"
            learner.close()  # waits for the compile, as no caller does
        runs = api.get("/api/runs", params={"graph": "meters"}).json()["runs"]
    assert (len(runs), runs[0]["graph"], runs[-1]["graph"]) == (8, "meters_v1", "meters (agent)")
    assert world.wrong(learner.get(run["id"]) for run in runs) == []
