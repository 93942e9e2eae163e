from datetime import date
from decimal import Decimal
from pathlib import Path

import pandas
import pyarrow
import pytest

from freeze.batch import Mappable, Target
from freeze.errors import InputError
from freeze.testing import Call, Recording, replay

DAY = date(2025, 6, 7)


def rows(*claims, amount=2):
    return [{"claim": claim, "amount": amount, "day": DAY} for claim in claims]


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_line_up_with_the_frame(load, paid, jobs):
    frame = pandas.DataFrame(
        {"Claim": [7.0, 8.0, 9.0], "amount": [2.375, 6000, 1], "day": pandas.Timestamp(DAY)},
        index=[30, 10, 20],
    ).assign(other=object())
    results = load().map(frame, key="claim", jobs=jobs)
    assert repr(results) == "<3 rows: 2 done, 1 waiting>"
    joined = frame.join(results.to_frame(inputs=False))
    assert joined.status.to_dict() == {30: "done", 10: "waiting", 20: "done"}
    assert (joined.output[30], joined.key[20]) == (Decimal("2.375"), "9")
    assert list(results.to_frame().claim) == ["7", "8", "9"]
    assert sorted(paid) == [("7", Decimal("2.375"), DAY), ("9", 1, DAY)]


def test_an_index_may_be_the_key_and_a_frame_may_be_empty(load):
    frame = pandas.DataFrame(rows("a", "b")).set_index("claim")
    assert load().map(frame, key="claim").to_frame().key.to_dict() == {"a": "a", "b": "b"}
    assert list(load().map(frame[:0], key="claim").to_frame().status) == []


def test_the_same_rows_in_any_form_run_once(load, paid):
    Path("in.csv").write_text("claim;amount;day\na;2,00;07.06.2025\nb;2;07.06.2025\n")
    pandas.DataFrame(rows("a", "b")).to_excel("in.xlsx")
    pandas.DataFrame(rows("a", "b")).to_parquet("in.parquet")
    table = pyarrow.Table.from_pylist(rows("a", "b"))
    for given in (iter(rows("a", "b")), "in.csv", Path("in.xlsx"), "in.parquet", table):
        assert [run.status for run in load().map(given, "claim", day_first=True)] == ["done"] * 2
    assert paid == [("a", 2, DAY), ("b", 2, DAY)]


@pytest.mark.parametrize("day", ["07.06.2025", "7/6/25", "13-06-2025 14:05", "7 June 2025"])
def test_a_day_that_code_may_misread_is_respelt_in_a_batch_and_refused_alone(load, paid, day):
    graph, inputs = load(as_text=True), {"claim": "07.06.2025", "amount": "2.00", "day": day}
    with pytest.raises(InputError, match=r"'day' is .* YYYY-MM-DD"):
        graph.run(inputs)
    assert paid == []
    [run] = graph.map([inputs], day_first=True)
    assert (run.inputs["claim"], run.inputs["day"][:8]) == ("07.06.2025", "2025-06-")


@pytest.mark.parametrize(
    "day",
    ["7. 6. 2025", "07/06/2025T14", "2025/06/07", "2025-6-7", "20250607", " 2025-06-07", "today"],
)
def test_checking_inputs_refuses_such_a_day_as_a_run_does(load, day):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        load(as_text=True).check_inputs({"claim": "a", "amount": "2.00", "day": day})


@pytest.mark.parametrize("month", ["2025-1", "Jan-25", "2025-01-01", "2025-13", "March"])
def test_a_month_must_be_spelt_as_the_traces_had_it(load, month):
    graph, inputs = load(as_text=True), {"claim": "a", "amount": "2.00", "day": "2025-11"}
    Path("claims/recordings/z.json").write_text('{"inputs": {"day": "2024-03"}, "calls": []}')
    assert graph.check_inputs(inputs) == inputs
    with pytest.raises(InputError, match=r"month as YYYY-MM\."):
        graph.check_inputs(inputs | {"day": month})


def test_a_replay_may_vary_a_day_as_it_likes(load):
    load(as_text=True)
    inputs = {"claim": "a", "amount": "2.00", "day": "something else"}
    recording = Recording(inputs, [Call("pay", inputs, "Paid.")], [], 0)
    assert replay(Path("claims"), recording).status == "done"


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_day_that_cannot_be_respelt_stops_a_batch_before_any_row_runs(load, paid, dry_run):
    days = {"a": "2025-06-07", "b": "in 3 days"}
    given = [{"claim": claim, "amount": "2.00", "day": day} for claim, day in days.items()]
    graph = load(as_text=True, dry_run=dry_run)
    with pytest.raises(InputError, match=r"position 1.*YYYY-MM-DD"):
        graph.map(given)
    assert paid == []
    given[1]["day"] = "2025-06-10"
    graph.map(given)  # the refused rows do not count as an earlier batch
    assert len(paid) == (0 if dry_run else 2)


@pytest.mark.parametrize("key", ["claim", None])
@pytest.mark.parametrize("day", ["07.06.2025", "in 3 days"])
def test_a_run_that_began_with_such_a_day_is_still_found(load, paid, day, key):
    graph, inputs = load(as_text=True), {"claim": "a", "amount": "2.00", "day": day}
    Path("claims/recordings/z.json").unlink()
    Path("claims/recordings/y.json").write_text('{"inputs": {"day": "09.01.2025"}, "calls": []}')
    [begun] = graph.map([inputs], key)
    Path("claims/recordings/y.json").unlink()
    assert load(as_text=True).map([inputs], key, day_first=True)[0].id == begun.id


def test_rows_with_no_key_are_not_run_again_on_a_guess(load, paid):
    graph = load()
    graph.map(rows("a", "a"))
    graph.map(rows("a", "a"))
    with pytest.raises(InputError, match=r"in that batch: batch='\w+'") as refusal:
        graph.map(rows("a", "a", "b"))
    assert "(given from Python on 20" in str(refusal.value)
    graph.map(rows("a", "a", "b"), batch=str(refusal.value).split("'")[1])
    assert [claim for claim, *_ in paid] == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("given", "settings", "said"),
    [
        (rows("a") + rows("b", amount="2.375"), {}, r"position 1.*decimal_mark=','"),
        (pandas.DataFrame(rows("a") + rows("b", amount=None)), {}, "position 1.*empty"),
        (rows("a")[0], {}, "not a dict"),
        ([*rows("a"), "b"], {}, "position 1 is a str"),
        (rows("a"), {"key": "ticket"}, "key= names"),
        (rows("a"), {"jobs": 0}, "jobs= is 0"),
    ],
)
def test_bad_rows_stop_every_row(load, paid, given, settings, said):
    with pytest.raises(InputError, match=said):
        load().map(given, **settings)
    assert paid == []


def test_a_graph_of_text_keeps_the_keys_that_its_rows_always_had(load, paid):
    graph, key = load(as_text=True), "march/78aae58bcbfdc49ba6c6d0bb/1"
    Path("in.csv").write_text("claim;amount;day\na;2.375;2025-06-07\nb;1.500;7.6.2025\n")
    began = graph.run({"claim": "a", "amount": "2.375", "day": "2025-06-07"}, key=key)
    first, _ = graph.map("in.csv", batch="march", decimal_mark=",", day_first=True)
    assert first.id == began.id
    assert paid == [("a", Decimal("2.375"), DAY), ("b", 1500, DAY)]


def test_whatever_has_a_graph_s_run_can_map(load, capsys):
    graph = load()

    class Doubling(Mappable):
        def run(self, inputs, key=None):
            return graph.run(inputs | {"amount": inputs["amount"] * 2}, key)

        @property
        def _target(self):
            return Target(self.run, graph._target.intake, "Double.", None, graph._store)

    results = Doubling().map(rows("<b>", "c"), "claim", progress=True)
    assert [run.output for run in results] == [4, 4]
    assert "2/2" in capsys.readouterr().err
    assert "&lt;b&gt;" in results._repr_html_()
