"""Rules that an agent followed in its head, typing one call a step, freeze from five runs.

Each task's solution makes the recorded calls, and judges the graph on days that no run saw.
"""

import inspect
from collections import Counter
from datetime import date, datetime, timedelta
from random import Random
from statistics import mean
from typing import Any

import pytest
from tests.compiler.workshop import Compiled, World, explore, read, write

SKIPPERS = ["Wren", "Idris", "Hana", "Piet", "Noor"]
SLIPS = ["North", "South", "East", "West", "Inner", "Outer", "Long"]
TASKS = {}


class Yard(World):
    def __init__(self, seed):
        rng, self.first_day = Random(seed), date(2027, 3, 1) + timedelta(9 * seed)
        ids = iter(rng.sample(range(1000, 10000), 100))
        starts = [(day, hour) for day in range(1, 9) for hour in range(8, 18)]
        super().__init__(
            lifts=[
                {
                    "lift_id": f"L{next(ids)}",
                    "skipper": f"{rng.choice(SKIPPERS)}{seed}",
                    "start": f"{self.first_day + timedelta(day)} {hour:02}:00:00",
                    "minutes": rng.choice([20, 35, 45, 55]),
                    "fee": rng.randint(4000, 30000) / 100,
                    "paid": rng.random() < 0.5,
                }
                for day, hour in rng.sample(starts, rng.randint(9, 14))
            ],
            debts={f"{who}{seed}": [{"due": 5}] * rng.randint(0, 1) for who in SKIPPERS},
            inputs={
                "today": str(self.first_day),
                "slip": SLIPS[seed % len(SLIPS)],
                "count": rng.randint(2, 5),
                "time": rng.choice(["11am", "1pm", "2:30pm"]),
                "weekday": f"{self.first_day + timedelta(rng.randint(1, 6)):%A}",
            },
        )

    @read
    def lifts_at(self, slip: str) -> list[dict[str, Any]]:
        """All the lifts that are booked at a slip."""
        return self.lifts

    @read
    def search_debts(self, skipper: str | None = None) -> list[dict[str, int]]:
        """Debts, of one skipper or of all."""
        return self.debts[skipper]

    @write
    def cancel(self, lift_id: str) -> str:
        """Cancel a lift."""
        return "Cancelled."

    @write
    def amend(self, lift_id: str, field: str, value: str) -> str:
        """Change a field of a lift."""
        return "Amended."

    @write
    def post(self, text: str) -> str:
        """Put up a notice."""
        return "Posted."


class Typist:
    """Makes a solution's calls, and keeps each as a step of code."""

    def __init__(self, yard):
        self.yard, self.steps = yard, []

    def __getattr__(self, tool):
        def call(*given):
            self.steps.append(f"print({tool}({', '.join(map(repr, given))}))")
            return getattr(self.yard, tool)(*given)

        return call

    def in_order(self, slip):
        return sorted(self.lifts_at(slip), key=lambda lift: lift["start"])


def task(text):
    def keep(solve):
        TASKS[solve.__name__] = text, solve

    return keep


def start(lift):
    return datetime.fromisoformat(lift["start"])


@task("Cancel the {count} earliest lifts at {slip}.")
def the_first_few(w, count, slip):
    for lift in w.in_order(slip)[:count]:
        w.cancel(lift["lift_id"])


@task("Cancel all the lifts at {slip} except the earliest.")
def all_but_one(w, slip):
    for lift in w.in_order(slip)[1:]:
        w.cancel(lift["lift_id"])


@task("Cancel the second lift at {slip}.")
def an_ordinal(w, slip):
    w.cancel(w.in_order(slip)[1]["lift_id"])


@task("Post the moment at which the last lift at {slip} ends.")
def a_value_from_a_row_that_no_argument_shows(w, slip):
    lift = w.in_order(slip)[-1]
    w.post(str(start(lift) + timedelta(minutes=lift["minutes"])))


@task("Cancel the lifts at {slip} that start before {time}, on any day.")
def a_time_of_day(w, slip, time):
    for lift in w.lifts_at(slip):
        if start(lift).hour < {"11am": 11, "1pm": 13, "2:30pm": 14.5}[time]:
            w.cancel(lift["lift_id"])


@task("Cancel the lifts at {slip} that fall on a {weekday}.")
def a_weekday(w, slip, weekday):
    for lift in w.lifts_at(slip):
        if f"{start(lift):%A}" == weekday:
            w.cancel(lift["lift_id"])


@task("Put off the earliest lift at {slip} by a fortnight.")
def a_span_in_words(w, slip):
    lift = w.in_order(slip)[0]
    w.amend(lift["lift_id"], "start", str(start(lift) + timedelta(14)))


@task("Raise the fee of the earliest lift at {slip} by {count} percent, to 2 decimals.")
def a_number_given_as_text(w, slip, count):
    lift = w.in_order(slip)[0]
    w.amend(lift["lift_id"], "fee", f"{round(lift['fee'] * (1 + count / 100), 2):.2f}")


@task("Post the name of each skipper who has a lift at {slip}, once.")
def each_different_value(w, slip):
    for skipper in dict.fromkeys(lift["skipper"] for lift in w.lifts_at(slip)):
        w.post(skipper)


@task("Post the ids of the paid lifts at {slip} in one notice, with commas between them.")
def a_list_as_a_text(w, slip):
    w.post(", ".join(lift["lift_id"] for lift in w.lifts_at(slip) if lift["paid"]))


@task("Answer with the average fee of the paid lifts at {slip}, to 1 decimal.")
def a_mean(w, slip):
    return round(mean(lift["fee"] for lift in w.lifts_at(slip) if lift["paid"]), 1)


@task("Answer with the share of the lifts at {slip} that are paid, in percent, to 1 decimal.")
def a_share(w, slip):
    lifts = w.lifts_at(slip)
    return round(100 * sum(lift["paid"] for lift in lifts) / len(lifts), 1)


@task("Cancel each lift at {slip} whose skipper has debts.")
def a_look_up_by_an_optional_argument(w, slip):
    lifts = w.lifts_at(slip)
    debts = {who: w.search_debts(who) for who in dict.fromkeys(x["skipper"] for x in lifts)}
    for lift in lifts:
        if debts[lift["skipper"]]:
            w.cancel(lift["lift_id"])


def solved(solve, seed):
    """The inputs, the steps, the writes and the answer of one day."""
    typist = Typist(yard := Yard(seed))
    inputs = {name: yard.inputs[name] for name in list(inspect.signature(solve).parameters)[1:]}
    answer = solve(typist, **inputs)
    answer = "done" if answer is None else answer
    return inputs, [*typist.steps, f"final_answer({answer!r})"], yard.written, answer


def compiled(name, folder):
    (text, solve), traces = TASKS[name], []
    for seed in range(5):
        inputs, steps, _, _ = solved(solve, seed)
        traces.append(explore(text, Yard(seed), inputs, *steps))
    return Compiled(traces, folder)


@pytest.mark.parametrize("name", TASKS)
def test_it_freezes(name, tmp_path):
    graph, solve = compiled(name, tmp_path), TASKS[name][1]
    assert not graph.report.decisions
    for seed in range(5, 9):
        inputs, _, written, answer = solved(solve, seed)
        run = graph.run(yard := Yard(seed), **inputs)
        assert (run.status, run.output) == ("done", answer), run.reason
        assert Counter(yard.written) == Counter(written)


def test_a_tie_at_the_cut_stops_the_run(tmp_path):
    yard = Yard(5)
    _, second, third, *_ = Typist(yard).in_order("North")
    third["start"] = second["start"]
    run = compiled("an_ordinal", tmp_path).run(yard, slip="North")
    assert (run.status, yard.written) == ("needs_model", [])


def test_a_run_that_guessed_at_its_input_is_left_out(tmp_path):
    text, traces = "Today is {today}. Post the date of the coming {weekday}.", []
    for ahead in (1, 2, 4, 6, 7):
        day = date(2027, 3, 1) + timedelta(ahead)
        inputs = {"today": "2027-03-01", "weekday": f"{day:%A}"}
        traces.append(explore(text, Yard(0), inputs, f"post('{day}')", "final_answer('done')"))
    graph, yard = Compiled(traces, tmp_path), Yard(0)
    assert list(graph.report.left_out) == [traces[-1].id]
    assert "a week away" in graph.report.left_out[traces[-1].id]
    assert graph.run(yard, today="2027-04-01", weekday="Friday").status == "done"
    assert yard.written == [("post", "2027-04-02")]
