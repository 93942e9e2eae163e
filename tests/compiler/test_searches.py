"""A search goes on past the model's list, but never where the model forbids it."""

import pytest
from tests.compiler.workshop import Compiled, Model, World, explore, write

SHEDS = ["barn", "byre", "dairy", "loft", "porch", "stable"]
RUNS = {
    "rake": ["loft", "stable", "barn"],
    "churn": ["porch", "dairy"],
    "saddle": ["barn", "byre", "porch", "stable"],
    "lantern": ["stable", "loft"],
    "bucket": ["byre"],
}


class Farm(World):
    @write
    def unlock(self, shed: str) -> str:
        """Unlock a shed and look inside."""
        return f"You see a {self.thing} here." if shed == self.place else "You see only straw."

    @write
    def rent(self, shed: str) -> str:
        """Ask to rent a shed."""
        return "It is yours." if shed == self.place else "Somebody has it."


def compiled(task, tool, test, parent):
    traces = [
        explore(
            task,
            Farm(thing=thing, place=tried[-1]),
            {"thing": thing, "sheds": SHEDS},
            f"for shed in {tried}:\n    if {test} in {tool}(shed):\n        break",
            "final_answer(shed)",
        )
        for thing, tried in RUNS.items()
    ]
    return Compiled(traces, parent)


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    task = "Find the {thing} among {sheds}. Answer with its shed."
    return compiled(task, "unlock", "thing", tmp_path_factory.mktemp("search"))


@pytest.mark.parametrize(
    ("off_limits", "status", "tried"),
    [
        ([], "done", ["porch", "barn", "byre", "dairy"]),
        (["barn", "byre"], "done", ["porch", "dairy"]),
        (["dairy", "loft"], "needs_model", ["porch", "barn", "byre", "stable"]),
        (None, "needs_model", []),
    ],
)
def test_a_wrong_guess_only_makes_the_search_longer(search, off_limits, status, tried):
    farm = Farm(thing="ladle", place="dairy")
    model = Model({"shed": ["porch"], "off_limits": off_limits})
    run = search.run(farm, model, thing="ladle", sheds=SHEDS)
    assert (run.status, run.model_calls) == (status, 1)
    assert farm.written == [("unlock", shed) for shed in tried]
    assert model.asked[0][0][-1]["content"].count('"stable"') == 1


def test_a_loop_that_ends_on_an_acceptance_keeps_to_the_list(tmp_path):
    task = "Rent one of {sheds} that suits a {thing}. Answer with that shed."
    renting, farm = compiled(task, "rent", "'yours'", tmp_path), Farm(place="dairy")
    model = Model({"action": "rent"}, {"shed": ["porch"]})
    run = renting.run(farm, model, thing="ladle", sheds=SHEDS)
    assert (run.status, farm.written) == ("needs_model", [("rent", "porch")])
