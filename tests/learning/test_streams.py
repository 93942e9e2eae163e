"""Long streams of inputs, with the default settings."""

from tests.learning.worlds import Returns

import freeze


def took_agent(run):
    return run.is_an_agents or bool(run.surprise)


def share_with_no_model(runs):
    return sum(not run.model_calls for run in runs) / len(runs)


def test_a_graph_takes_over_and_heals_after_a_new_case_and_a_renamed_field(tmp_path):
    world, runs = Returns(tmp_path), []

    def stream(first, last):
        """Each stretch by a learner that knows only what the store does."""
        learner = freeze.learn(world.task, model=world, store=tmp_path / "runs.db")
        runs.extend(these := world.stream(learner, range(first, last + 1)))
        return these, learner.status()

    early, status = stream(1, 24)
    assert all(map(took_agent, early))
    assert (status.stage, status.agreements) == ("shadow", 19)
    stream(25, 50)
    usual, status = stream(51, 69)
    assert share_with_no_model(usual) >= 0.8
    assert status.stage == "trusted"
    assert status.bound < 0.14

    world.odd = set(range(70, 115, 3))
    healing, status = stream(70, 114)
    assert "runs that bear the graph out had" in healing[0].surprise
    assert not any(took_agent(run) for run in healing if run.inputs["number"] not in world.odd)
    assert not any(map(took_agent, healing[-9:]))
    assert [it.standing for it in status.versions] == ["retired", "trusted"]

    world.renamed = True
    stream(115, 164)
    after, status = stream(165, 184)
    assert share_with_no_model(after) >= 0.8

    assert world.wrong(runs) == []
    assert sum(run.model_calls for run in runs) == status.model_calls == world.calls
    assert (status.runs, status.by_graph) == (184, sum(not took_agent(run) for run in runs))
    assert status.calls_saved == 2 * 184 - world.calls


def test_an_agent_that_slips_is_taken_over_and_no_slip_is_repeated(tmp_path):
    world = Returns(tmp_path, slips=0.08)
    world.hook = lambda event: event == "drafting" and {}[event]  # the drafter raises
    world.slip_at = {(2, 1), (10, 1)}  # one among the first runs, and one in shadow
    learner = freeze.learn(world.task, model=world, store=tmp_path / "runs.db")
    runs = world.stream(learner, range(1, 141))
    assert share_with_no_model(runs[-50:]) >= 0.8
    wrong = [run for run in runs if run.inputs["number"] in world.wrong(runs)]
    assert all(run.is_an_agents for run in wrong)
    listed = {it.run for it in learner.status().to_look_at if it.kind == "slip"}
    assert sum(run.model_calls for run in runs) == world.calls
    assert {runs[1].id, runs[9].id} <= listed <= {run.id for run in wrong}
