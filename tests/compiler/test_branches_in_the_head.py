"""An agent prints a figure, and then types only the way that applies. Its code is model-written."""

import pytest
from tests.compiler.workshop import Chosen, World, read, write

import freeze

TASK = "Add up the kilos that {boat} landed. If the total is over 900, levy 4% of it. Answer with the levy, or 0."  # noqa: E501
KILOS = {
    "Tern": 310,
    "Skua": 620,
    "Auk": 455,
    "Gull": 880,
    "Loon": 1275,
    "Shag": 1040,
    "Eider": 2150,
    "Fulmar": 4000,
}
UNDER, OVER = ["Tern", "Skua", "Auk", "Gull"], ["Loon", "Shag"]
# The search cannot see through a library, so only the agent's code can give the total.
FRAME = "import pandas as pd\ncatch = pd.DataFrame(landings(boat))\nkept = catch[~catch.returned]\n"
SUM = "(kept.crates * kept.kilos).sum()"
LOOKS = {
    "a variable": f"total = {SUM}\nprint(total)",
    "in a text": f"total = {SUM}\nprint(f'Total: {{total:.1f}} kg')",
    "an expression": "print(kept.crates.mul(kept.kilos)\n      .sum())",
    "a last line": SUM,
    "a flag": f"is_over = {SUM} > 900\nprint(is_over)",
    "a margin": f"margin = {SUM} - 900\nprint(margin)",
}
LEVY = f"due = round(float({SUM}) * 0.04, 2)\nlevy(boat, due)\nfinal_answer(due)"


class Quay(World):
    returned, all_returned = 0, False

    @read
    def landings(self, boat: str) -> list[dict]:
        """A boat's crates."""
        rows = [(5, KILOS[boat] // 5 - 20, False), (10, 10, False), (len(boat), 70, True)]
        rows += [(6, 70, True)] * self.returned
        return [
            {"crates": crates, "kilos": kilos, "returned": returned or self.all_returned}
            for crates, kilos, returned in rows
        ]

    @write
    def levy(self, boat: str, amount: float) -> str:
        """Charge a boat."""
        return "Charged."


def explored(boat, look, *endings, task=TASK):
    ending = endings or [LEVY if KILOS[boat] > 900 else "final_answer(0)"]
    model = freeze.ScriptedModel([f"```python\n{it}\n```" for it in (FRAME + look, *ending)])
    agent = freeze.Agent(tools=Quay().tools(), model=model, imports=["pandas"])
    return agent.run(task, inputs={"boat": boat})


@pytest.mark.parametrize("look", ["in a text", "an expression", "a flag"])
def test_two_ways_become_a_branch(look):
    chosen, quay = Chosen([explored(boat, LOOKS[look]) for boat in (*UNDER[:2], "Loon")]), Quay()
    assert not chosen.program.left_out
    assert [chosen.run(quay, boat=boat) for boat in ("Gull", "Eider")] == [0, 86]
    assert quay.written == [("levy", "Eider", 86)]


@pytest.mark.parametrize("look", ["a last line", "a flag", "a margin"])
def test_one_way_alone_stops_a_run_that_should_take_the_other(look):
    chosen = Chosen([explored(boat, LOOKS[look]) for boat in UNDER[:2]])
    assert chosen.run(Quay(), boat="Auk") == 0
    assert chosen.run(Quay(), boat="Shag").startswith("stopped: expected")


def test_a_limit_on_a_named_figure_is_none_on_the_rows():
    chosen = Chosen([explored(boat, LOOKS["a variable"]) for boat in UNDER[:2]])
    assert chosen.run(Quay(returned=1000), boat="Gull") == 0
    assert chosen.run(Quay(), boat="Shag").endswith("but it is 1040")


@pytest.mark.parametrize("due", ["51.0", "17 * 3"])
def test_an_amount_that_one_run_typed_does_not_become_a_branch(due):
    look, typed = LOOKS["a variable"], f"due = {due}\nlevy(boat, due)\nfinal_answer(due)"
    chosen = Chosen([*(explored(boat, look) for boat in UNDER[:2]), explored("Loon", look, typed)])
    assert due not in chosen.source


def test_a_limit_in_words_keeps_the_figure_near_to_those_seen():
    task = "Add up the kilos that {boat} landed. Levy a boat that is well over its usual catch."
    chosen = Chosen([explored(boat, LOOKS["a variable"], task=task) for boat in UNDER[:2]])
    assert chosen.run(Quay(), boat="Auk") == 0
    assert chosen.run(Quay(), boat="Eider").startswith("stopped: expected total")


def test_a_figure_that_no_rule_can_turn_on_is_left_out():
    task, ending = "Levy {boat} 4% of the kilos that it landed, and say how much.", LEVY
    look = "heaviest = kept.kilos.max()\nprint(heaviest)"
    assert "heaviest" not in Chosen([explored(it, look, ending, task=task) for it in OVER]).source


def test_a_figure_that_is_typed_back_is_worked_out():
    task, look = "How many kilos did {boat} land and keep?", LOOKS["a variable"]
    traces = [explored(it, look, f"final_answer({KILOS[it]})", task=task) for it in OVER]
    assert Chosen(traces).run(Quay(), boat="Eider") == 2150


def test_three_ways_become_two_branches_and_a_cap_that_none_met_a_guard():
    task = TASK + " Over 2000 it is 6%. No levy is more than 200."
    endings = {"Eider": [LEVY.replace("0.04", "0.06")]}
    look, boats = LOOKS["a variable"], ("Tern", "Loon", "Eider")
    chosen = Chosen([explored(it, look, *endings.get(it, ()), task=task) for it in boats])
    assert not chosen.program.left_out
    assert [chosen.run(Quay(), boat=boat) for boat in ("Auk", "Shag")] == [0, 41.6]
    assert chosen.run(Quay(), boat="Fulmar").startswith("stopped: expected due to be below 200")


def test_the_mean_of_no_rows_takes_neither_way():
    task = "If the kept crates of {boat} weigh under 100 on average, levy 15. Answer with it, or 0."
    look = "mean = kept.kilos.mean()\nprint(mean)"
    endings = {"Loon": "final_answer(0)"} | dict.fromkeys(
        UNDER[:2], "levy(boat, 15)\nfinal_answer(15)"
    )
    chosen = Chosen([explored(boat, look, it, task=task) for boat, it in endings.items()])
    assert [chosen.run(Quay(), boat=boat) for boat in ("Gull", "Eider")] == [15, 0]
    assert chosen.run(Quay(all_returned=True), boat="Gull").endswith("but it is nan")
