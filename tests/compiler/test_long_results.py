"""Runs with long results give a small folder, whose tests still catch a bad edit."""

import runpy
import shutil
from datetime import date
from decimal import Decimal
from random import Random

import pytest
from tests.compiler.emitting import emitted, recorded

import freeze
from freeze.testing import Recording, replay
from freeze_compiler.evidence.matching import Index, same
from freeze_compiler.evidence.runs import gather
from freeze_compiler.propose import induce

TASK = "Book the total of the orders over {least}."
LATE = 'late = [one for one in list_orders() if one["amount"] > least]\n'
TOTAL = 'total = sum(one["amount"] for one in late)\nbook(total)\nfinal_answer(total)'
PROGRAMS = {
    "a total": LATE + TOTAL,
    "a join": """\
regions = {one["customer"]: one["region"] for one in list_customers()}
late = [one for one in list_orders() if one["amount"] > least and regions[one["customer"]] == "N"]
"""
    + TOTAL,
    "pages": """\
late, page = [], 0
while len(rows := read_page(page)) == 50:
    late += [one for one in rows if one["amount"] > least]
    page += 1
late += [one for one in rows if one["amount"] > least]
"""
    + TOTAL,
    "lines of text": """\
lines = [line.split(",") for line in export().splitlines()]
late = [{"amount": int(amount)} for _, amount in lines[1:] if int(amount) > least]
"""
    + TOTAL,
}


def tools(seed=0, count=3020):
    rng = Random(seed)
    customers = [{"customer": f"C{n}", "region": rng.choice("NS")} for n in range(count)]
    orders = [
        {"order": f"O{n}-{rng.getrandbits(48):x}", "customer": f"C{rng.randrange(count)}"}
        | {"amount": rng.randrange(1, 100)}
        for n in range(count)
    ]
    for one in rng.sample(orders, 3 + seed):
        one["amount"] = rng.randrange(200, 900)

    def list_orders() -> list[dict]:
        """All orders."""
        return orders

    def list_customers() -> list[dict]:
        """All customers."""
        return customers

    def read_page(page: int) -> list[dict]:
        """Some orders."""
        return orders[50 * page :][:50]

    def export() -> str:
        """The orders as CSV."""
        return "order,amount\n" + "".join(f"{it['order']},{it['amount']}\n" for it in orders)

    def book(total: int) -> str:
        """Book a total."""
        return "Booked."

    def hold(order: str) -> str:
        """Hold an order."""
        return "Held."

    reads = (list_orders, list_customers, read_page, export)
    return [*(freeze.tool(one, effect="read") for one in reads), *map(freeze.tool, (book, hold))]


def compiled(code, folder, least=50):
    trace = recorded(tools(), TASK, {"least": least}, code)
    emitted([trace], code, folder)
    [path] = folder.glob("recordings/*.json")
    return trace, path, Recording.read(path)


def failures(folder):
    tests = runpy.run_path(str(folder / "test_graph.py"))
    for name, test in tests.items():
        try:
            if name.startswith("test_"):
                test(*tests["RUNS"][: test.__code__.co_argcount])
        except AssertionError:
            yield name


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_sample_is_small_and_catches_a_bad_edit(name, tmp_path):
    _, path, recording = compiled(PROGRAMS[name], folder := tmp_path / "good")
    assert recording.sampled
    assert path.stat().st_size < 40_000
    assert list(failures(folder)) == []
    nodes = shutil.copytree(folder, tmp_path / "bad") / "nodes.py"
    nodes.write_text(nodes.read_text().replace("> state.least", "> state.least + 20"))
    assert "test_repeats_the_recorded_run" in failures(nodes.parent)


def test_a_sample_keeps_the_few_rows_that_were_acted_on(tmp_path):
    code = f'{LATE}for one in late:\n    hold(one["order"])\nfinal_answer(len(late))'
    trace, _, recording = compiled(code, tmp_path, least=99)
    assert recording.sampled
    made = [call.arguments for call in replay(tmp_path, recording).writes]
    assert made == [call.arguments for call in trace.steps[0].calls[1:]]
    assert 99 in [row["amount"] for row in recording.result_of("list_orders")]


def test_a_run_is_kept_whole_if_no_sample_goes_its_way(tmp_path):
    code = f"{LATE}if len(late) > 1000:\n    book(len(late))\nfinal_answer(len(late))"
    trace, _, recording = compiled(code, tmp_path)
    assert not recording.sampled
    assert recording.output == trace.output


def test_the_search_finds_a_rule_in_long_lists_on_a_small_budget():
    def typed_back(seed, least):
        given = tools(seed, 1500)
        large = [one["order"] for one in given[0].function() if one["amount"] > least]
        code = "\n".join(["list_orders()", *(f"hold({it!r})" for it in large), "final_answer(0)"])
        return recorded(
            given, "Hold each order with an amount over {least}.", {"least": least}, code
        )

    [draft] = induce.drafts(gather(map(typed_back, range(3), [99, 150, 120])), budget=60_000)
    assert not draft.reasons
    assert len(draft.answers) == 3
    assert "> least" in draft.source


def test_an_index_finds_what_comparing_with_each_would():
    values = [7, 7.0, 7 + 1e-12, "7", "7.0", 7.5, "7.5", Decimal(7), True, 1, None, "A", "a"]
    values += [[7], (7.0,), {"n": 7}, {"n": 7.0}, 1e20, 10**20, float("inf"), "inf", date.min]
    index = Index(values)
    for value in values:
        alike = [n for n, other in enumerate(values) if same(value, other, loosely=True)]
        assert index.places(value) == alike
