"""A graph holds its author's own Python, of any kind. What is said of it must still be so."""

import json

import pytest
from tests.review.test_reading import PAY, sources

from freeze_review import explanation, wording
from freeze_review.diff import diff
from freeze_review.page import graph_page

HELPERS = """
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
import heapq

class Till:
    def __init__(self, tools, start):
        self.bank, self.sum = tools, start
    def add(self, more):
        self.sum += more
    @property
    def due(self):
        expect(self.sum > 0, "something due")
        return self.sum
    def pay(self):
        return self.bank.refund("", self.due, decisions.choose_reason("").reason)

class Drawer(Till):
    @staticmethod
    def doubled(one):
        return 2 * one

@dataclass
class Line:
    price: float
    def __lt__(self, other):
        expect(self.price != other.price, "no tie")
        return self.price < other.price

def prices(rows):
    for row in rows:
        yield row["price"]

@cache
def capped(one):
    if one > 5:
        return 5

def collect(into, one):
    into.append(one)
    return len(into)
"""
GRANTS = {"imports": ["pandas"], "read": ["in"], "write": ["out"], "versions": {"pandas": "2.2"}}


def paying(sample, *lines):
    sample.edit("nodes.py", f"reply = {PAY}", "\n    ".join(lines))
    return sample.append("nodes.py", HELPERS)


def confine(sample):
    sample.edit("graph.py", "from . import nodes\n", "").edit("graph.py", "t node", "t confined")
    for name in ("look_up_parcel", "restock_items", "pay_back"):
        sample.edit("graph.py", f"node(nodes.{name})", f'confined("{name}")')
    return sample.edit("freeze.json", '"grants": null', f'"grants": {json.dumps(GRANTS)}')


def risks(sample, code):
    told = explanation.explain(explanation.supported(sample.read()))
    return [one["reason"] for one in told["risks"] if one["code"] == code]


@pytest.mark.parametrize(
    "code",
    [
        "till = Till(tools, 0); till.add(state.fee); amount = till.sum",
        "amount = Drawer(tools, state.fee).due",
        "amount = Drawer.doubled(state.fee)",
        "amount = min([Line(state.fee), Line(1)]).price",
        "amount = sum(prices([{'price': state.fee}]))",
        "amount = capped(state.fee)",
        "sums = []; count = collect(sums, state.fee); amount = sums[0]",
        "sums = {'a': []}; own = sums['a']; own.append(state.fee); amount = sums['a'][0]",
        "rows = [{}]\nfor row in rows:\n    row['due'] = state.fee\namount = rows[0]['due']",
        "heap = []; heapq.heappush(heap, state.fee); amount = heap[0]",
        "amount = 0\ndef add(x):\n    nonlocal amount\n    amount += x\nadd(state.fee)",
        "sums = []\ndef add():\n    sums.append(state.fee)\nadd()\namount = sums[0]",
        "sums = {1: 1, 2: 2}; del sums[state.fee]; amount = len(sums)",
        "amount = 0\nwhile amount < state.fee:\n    amount += 1",
        "amount = 1\nwith suppress(ValueError):\n    amount = int(state.fee)",
        "class Own:\n    def get(self):\n        return state.fee\namount = Own().get()",
    ],
)
def test_a_value_that_comes_from_an_input_is_not_taken_for_a_constant(sample, code):
    workflow = paying(sample, *code.split("\n"), "reply = tools.refund('', amount, '')").read()
    assert sources(workflow, "refund")["amount"] == {"fee"}
    assert workflow.unread == workflow.outside == ()


def test_calls_guards_and_decisions_are_found_in_methods(sample):
    lines = "tills = [Drawer(tools, state.fee)]", "sorted([Line(1)])", "reply = tills[0].pay()"
    workflow = paying(sample, *lines).read()
    node = workflow.nodes[-1]
    assert sources(workflow, "refund")["amount"] == {"fee"}
    assert [guard.expects for guard in node.guards][:2] == ["no tie", "something due"]
    assert len(node.decisions) == 2 and workflow.unread == ()


def test_a_call_in_a_callback_is_not_said_to_be_made_once(sample):
    workflow = paying(sample, "reply = state.parcel.apply(lambda x: tools.refund(x, 1, ''))").read()
    [call] = workflow.nodes[-1].writes
    assert wording.when(workflow.nodes[-1], call.conditions).endswith("each call of the lambda")


@pytest.mark.parametrize(
    ("caught", "stops"), [("KeyError", True), ("ValueError", False), ("Exception", False)]
)
def test_a_raise_is_a_guard_unless_it_is_caught(sample, caught, stops):
    lines = "try:", "    if state.fee: raise ValueError('a fee')", f"except {caught}: pass"
    guards = [one.expects for one in paying(sample, *lines).read().nodes[-1].guards]
    assert ('not to raise ValueError("a fee"), as it does if fee' in guards) == stops


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("expect_among(state.fee, [1, 2], 'the fee')", "the fee to be among [1, 2]"),
        ("expect_before(1, 2, 'a', 'b', or_on=True)", "a to be on or before b"),
        ("expect_range(state.parcel, below=9)", "the numbers from find_parcel to be below 9"),
        ("greatest([], key=len)", "no tie for the row with the greatest value"),
        ("expect_among(*state.fee)", "guards.expect_among(*fee)"),
        ("expect_luck(state.fee, 7)", "guards.expect_luck(fee, 7)"),
    ],
)
def test_a_guard_is_put_in_words_or_else_shown_as_code(sample, call, words):
    sample.append("nodes.py", "from freeze import guards")
    assert paying(sample, f"reply = guards.{call}").read().nodes[-1].guards[0].expects == words


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("""f"SELECT * FROM t WHERE id = '{state.parcel_id}'" """, ", with no guard."),
        ("""'select a from t where b = ' + state.parcel_id""", ", with no guard."),
        ("""'DELETE FROM t WHERE id = {}'.format(state.parcel_id)""", ", with no guard."),
        ("""f"SELECT a FROM t WHERE b = '{expect_inert(state.parcel_id)}'" """, "query."),
        ("""f"id:{expect_inert(state.parcel_id)}" """, "query."),
        ("""'SELECT a FROM t' if state.fee else 'SELECT b FROM t'""", None),
        ("""f"Please select {state.parcel_id} from the list" """, None),
    ],
)
def test_outside_text_in_a_query_is_a_risk(sample, query, ending):
    sample.append("nodes.py", "from freeze.guards import expect_inert")
    found = risks(paying(sample, f"reply = tools.find_parcel({query})"), "text-in-query")
    assert len(found) == bool(ending)
    assert all("the input parcel_id" in one and one.endswith(ending) for one in found)


def test_a_value_is_traced_to_its_file_by_whole_statements(sample):
    sample.append("nodes.py", "import pandas as pd\nDUES = 'in/a.csv'")
    reading = "rows = pd.read_csv(DUES, dtype={'due': float})"
    paying(sample, f"{reading}; reply = tools.refund(open('in/b.txt').read(), rows.due[0], DUES)")
    writes = explanation.explain(explanation.supported(confine(sample).read()))["writes"]
    [shown] = (one["arguments"] for one in writes if one["tool"] == "refund")
    assert [one["from"] for one in shown] == [
        "the file in/b.txt",
        "the file in/a.csv, by way of pandas",
        "a constant",
    ]
    assert not any(one["code"].startswith('"due"') for one in shown[1]["lines"])


def test_confined_code_is_no_outside_code_and_its_grants_are_shown(sample, original):
    sample.append("nodes.py", "import pandas as pd")
    paying(sample, "reply = tools.refund('', pd.read_csv('in/a.csv').due.sum() - state.fee, '')")
    assert len(risks(sample, "outside-code")) == 1
    workflow = confine(sample).read()
    assert workflow.outside == workflow.unread == ()
    assert sources(workflow, "refund")["amount"] == {"fee", "in/a.csv", "pandas"}
    html = graph_page(explanation.supported(workflow))
    assert "import pandas 2.2" in html and "read and write files in out" in html
    said = [(one.text, one.after) for one in diff(original.read(), workflow)]
    assert ("Its code has other grants.", tuple(wording.grants(workflow.manifest.grants))) in said


def test_what_the_host_imports_of_a_confined_graph_is_still_outside_code(sample):
    (sample.folder / "extra.py").write_text("import smtplib")
    confine(sample).append("decisions.py", "from . import extra")
    assert [line.place for line in sample.read().outside] == ["extra.py:1"]


def test_a_branch_on_a_flag_is_told_by_the_test_that_set_it(sample):
    sample.edit("nodes.py", "    return {}", '    due = state.total > 0\n    return {"due": due}')
    workflow = sample.edit("graph.py", "state.total > 0", "state.due").read()
    assert [edge.label for edge in workflow.edges if edge.label] == ["total > 0", "total <= 0"]


def test_helpers_that_all_call_one_another_are_read_to_an_end(sample):
    names = [f"step_{n}" for n in range(12)]
    for name in names:
        sample.append("nodes.py", f"def {name}(x):\n    return {'(x) + '.join(names)}(x)")
    workflow = paying(sample, "reply = tools.refund('', step_0(state.fee), '')").read()
    assert sources(workflow, "refund")["amount"] == {"fee"}
