"""The rules of learning, each with few runs."""

import json
import threading
from datetime import UTC, datetime

import pytest
from tests.learning.conftest import QUICK
from tests.learning.worlds import InTheHead, Meters, Returns

import freeze
from freeze.errors import DefinitionError, InputError
from freeze.executor import Local
from freeze.journal.store import Store


def standings(learner):
    return [it.standing for it in learner.status().versions]


def test_a_key_gives_one_run_whoever_did_it(trusted):
    world, learner = trusted()
    by_agent, by_graph = learner.run({"number": 1}, key=1), learner.run({"number": "40"}, key=40)
    assert (by_agent.is_an_agents, by_graph.graph) == (True, "task_v1")
    learner.roll_back()
    assert learner.run({"number": "40"}, key=40) == by_graph
    for key in (1, 40):
        with pytest.raises(InputError, match="had other inputs"):
            learner.run({"number": 99}, key=key)
    assert (list(world.written()), world.calls) == ([40], 0)


def test_only_distinct_inputs_count_and_a_tighter_bound_takes_more(tmp_path):
    world = Returns(tmp_path)
    learner = freeze.learn(
        world.task, world, tmp_path / "runs.db", explore=3, agreements=2, bound=0.6
    )
    for number in (1, 1, 2, 3, 1, 2, 4, 4, 4, 5, 6):
        learner.run({"number": number})
    status = learner.status()
    assert (status.stage, status.agreements, status.agreements_needed) == ("shadow", 3, 4)


def test_approvals_hold_in_every_stage_and_dry_runs_ask_for_none(tmp_path):
    class Guarded(Returns):
        approve = True

    world = Guarded(tmp_path)
    learner = freeze.learn(world.task, world, tmp_path / "runs.db", audit_every=1, **QUICK)
    runs = []
    for number in (1, 2, 4, 5, 7, 8, 10):
        waiting = learner.run({"number": number})
        assert (waiting.status, world.written()[number]) == ("waiting", [])
        runs.append(learner.approve(waiting))
    assert (runs[-1].graph, runs[-1].model_calls, world.wrong(runs)) == ("task_v1", 2, [])
    assert learner.reject(learner.run({"number": 11})).status == "rejected"
    assert learner.status().runs == 8


def test_all_that_a_run_costs_is_within_its_budget(tmp_path):
    world = Meters(tmp_path, budget=freeze.Budget(model_calls=3))
    runs = world.stream(freeze.learn(world.task, world, tmp_path / "runs.db", **QUICK), range(1, 8))
    assert [run.model_calls for run in runs] == [3, 3, 3, 2, 2, 2, 0]
    assert (world.wrong(runs), world.calls) == ([], 15)


def test_a_changed_rule_fails_an_audit_and_is_then_learned(trusted):
    world, learner = trusted(audit_every=1)
    world.rate = 4
    runs = world.stream(learner, range(10, 28))
    (audited,) = (it for it in learner.status().to_look_at if it.kind == "failed audit")
    done = [run.id for run in runs].index(audited.run) + 1
    assert all(len(writes) == 1 for writes in world.written().values())
    assert runs[done].is_an_agents
    assert world.wrong(runs[done:]) == []
    assert not runs[-1].is_an_agents


def test_a_models_draft_is_healed_and_outlives_a_renamed_field(trusted):
    world, learner = trusted(audit_every=0)
    world.odd = set(range(10, 16))
    runs = world.stream(learner, range(10, 16))
    world.renamed = True
    runs += world.stream(learner, range(24, 32))
    assert (world.wrong(runs), runs[5].model_calls, runs[-1].model_calls) == ([], 0, 0)
    assert "thousands" in (learner.folder() / "nodes.py").read_text()  # which no new run had


def test_a_slip_that_is_made_twice_is_not_learned(tmp_path):
    world = Returns(tmp_path)
    world.slip_at, world.slip_amount = {(2, 1), (2, 2)}, 950
    learner = freeze.learn(world.task, world, tmp_path / "runs.db", agreements=3)
    runs = world.stream(learner, range(1, 13))
    assert (world.wrong(runs), runs[-1].model_calls) == ([2], 0)
    assert [it.run for it in learner.status().to_look_at] == [runs[1].id]


def test_a_draft_that_reads_what_the_agent_does_not_is_judged_before_the_writes(tmp_path):
    class Checking(Meters):
        def tools(self):
            @freeze.tool(effect="read")
            def is_billed(number: int) -> bool:
                """Whether the site has had its bill."""
                return bool(self.written()[number])

            return [*super().tools(), is_billed]

    world = Checking(tmp_path)
    world.draft = f"if is_billed(number):\n    raise ValueError('billed')\n{world.DRAFT}"
    looking = world.LOOK = f"assert not is_billed(number)\n{world.LOOK}"
    learner = freeze.learn(world.task, world, tmp_path / "runs.db", **QUICK)
    runs = world.stream(learner, range(1, 4))
    world.LOOK = looking.partition("\n")[2]
    runs += world.stream(learner, range(4, 9))
    assert (world.wrong(runs), runs[-1].graph) == ([], "task_v1")


def test_a_task_that_does_not_compile_costs_little_more_than_its_agent(tmp_path, monkeypatch):
    def broken(*_, **__):
        raise freeze.CompileError("No program does what the runs did.")

    monkeypatch.setattr("freeze_compiler.pipeline.draft", broken)
    world = Returns(tmp_path)
    learner = freeze.learn(world.task, world, tmp_path / "runs.db", explore=1)
    runs = world.stream(learner, range(1, 21))
    assert world.wrong(runs) == []
    assert [run.model_calls for run in runs[-10:]] == [2] * 10
    assert "No program does" in learner.status().trouble


def test_in_the_background_no_run_waits_for_the_compile(tmp_path):
    world, go = Meters(tmp_path), threading.Event()
    world.hook = lambda event: event == "drafting" and go.wait(60)
    with freeze.learn(world.task, world, tmp_path / "runs.db", background=True, **QUICK) as learner:
        runs = world.stream(learner, range(1, 5))
        assert standings(learner) == []
        go.set()
    assert [run.model_calls for run in runs] == [4, 4, 4, 2]
    assert (standings(learner), learner.status().model_calls) == (["shadow"], world.calls)


def test_a_pinned_version_is_not_replaced_and_a_rolled_back_one_does_not_return(trusted):
    world, learner = trusted()
    learner.pin(1)
    world.odd, world.draft = set(range(10, 40, 2)), None
    runs = world.stream(learner, range(10, 24))
    assert standings(learner) == ["trusted", "shadow"]
    assert "waits for version 1 to be unpinned" in learner.status().next_step
    learner.pin(None)
    assert learner.run({"number": 24}).graph == "task_v2"
    learner.roll_back()
    runs += world.stream(learner, range(25, 31))
    assert ({run.graph for run in runs}, world.wrong(runs)) == ({"task_v1"}, [])
    with pytest.raises(InputError, match="The versions are: 1, 2"):
        learner.pin(9)


def test_a_successor_that_is_wrong_or_needs_more_model_calls_never_serves(tmp_path):
    """The first tells the new case by its late number, and the second leaves it to the model."""
    world = InTheHead(tmp_path)
    world.odd = {100, 103, 106}
    learner = freeze.learn(world.task, world, tmp_path / "runs.db", agreements=5, audit_every=0)
    runs = world.stream(learner, [*range(1, 12), *range(100, 108)])
    serving, wrong, dearer = learner.status().versions
    assert (world.wrong(runs), serving.standing, wrong.disagreements) == ([], "trusted", 1)
    assert "needs more model calls" in dearer.why


def test_an_edit_to_a_versions_folder_is_not_served(trusted):
    world, learner = trusted()
    nodes = learner.folder() / "nodes.py"
    nodes.write_text(nodes.read_text().replace("* 3", "* 30"))
    assert "* 30" in nodes.read_text()
    assert world.wrong(world.stream(trusted(world)[1], [50])) == []


def test_pruning_and_sensitive_fields_leave_no_value_behind(store, stored, tmp_path):
    world = Meters(tmp_path, sensitive=["meter", "scale"])
    learner = freeze.learn(world.task, world, store, **QUICK)
    world.stream(learner, range(1, 7))
    assert "M1-0" in stored()
    Store(store).prune(datetime.now(UTC))
    beside = "".join(
        it.read_text("latin-1") for it in tmp_path.glob("*-versions/**/*.*") if it.is_file()
    )
    assert "M1-0" not in stored() + beside
    assert learner.run({"number": 7}).graph == "task_v1"


def test_the_card_tells_the_stage_and_draws_the_cost(trusted):
    card = trusted()[1]._repr_html_()
    assert "trusted. Version 1 does the runs." in card
    assert "data:image/svg+xml" in card


@pytest.mark.parametrize(
    "settings",
    [{"model": None}, {"bound": 5}, {"agreements": 0}, {"name": "../x"}, {"agent": "gpt"}],
    ids=str,
)
def test_bad_settings_are_refused(settings, tmp_path):
    world = Meters(tmp_path)
    with pytest.raises(DefinitionError, match=next(iter(settings))):
        freeze.learn(world.task, **{"model": world, "store": ":memory:"} | settings)


def test_a_run_that_fails_the_tasks_check_ends_the_trust(trusted, tmp_path):
    world, learner = trusted(Meters(tmp_path, check=lambda inputs, _: inputs["number"] != 20))
    failed, after = world.stream(learner, [20, 21])
    assert (failed.status, after.is_an_agents, standings(learner)[0]) == ("failed", True, "retired")


def test_no_dry_run_writes_a_file_and_a_models_own_words_may_differ(tmp_path, monkeypatch):
    class Writer:
        code = (
            "note = decide('What should we tell them?', str, order=number)\n"
            "with open('out/sent.txt', 'a') as sent:\n    sent.write(f'{number}\\n')\n"
            "tell(number, note)\nfinal_answer('told')"
        )
        asked = 0

        def complete(self, messages, *, schema=None):
            self.asked += 1
            note = f"Your order is {'really ' * self.asked}on its way."
            answer = schema and json.dumps(dict.fromkeys(schema["properties"], note))
            return freeze.Reply(answer or f"```python\n{self.code}\n```")

    @freeze.tool(effect="write")
    def tell(number: int, note: str) -> str:
        """Write to the customer."""
        return "sent"

    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    agent = freeze.Agent(model=Writer(), executor=Local(write=["out"]))
    task = freeze.Task("Log order {number}, and tell its customer.", [tell])
    with freeze.learn(task, agent=agent, audit_every=1, **QUICK) as learner:
        runs = [learner.run({"number": number}) for number in range(11, 19)]
    assert (tmp_path / "out/sent.txt").read_text().split() == [str(n) for n in range(11, 19)]
    assert (runs[-1].graph, learner.status().versions[0].audits) == ("task_v1", 2)
