"""A rule of approval is told with each value that it reads, however it comes by them."""

import pytest

from freeze.tools.approval import approval_of, in_words, same_rule

RULES = [
    "rule = lambda amount: amount > 100",
    "LIMIT = Decimal('100')\nother, rule = lambda: 7, lambda amount: amount > LIMIT",
    "BASE = 100\nLIMIT = BASE * 2\ndef rule(amount):\n    return amount > LIMIT",
    "LIMIT = 100\ndef large(x):\n    return x > LIMIT\nrule = lambda amount: large(amount)",
    "def above(limit):\n    return lambda amount: amount > limit\nrule = above(100)",
    "rule = partial(lambda limit, amount: amount > limit, 100)",
    "rule = lambda amount, limit=100: amount > limit",
    "config = SimpleNamespace(limits={'EUR': 100})\nrule = lambda amount: amount > config.limits['EUR']",  # noqa: E501
    "LIMITS = {'EUR': 100}\nrule = lambda amount, unit: amount > LIMITS[unit]",
    "LIMITS = {'EUR': 100}\ndef rule(x, unit):\n    most = LIMITS.get(unit)\n    return x > most",
    "WATCHED = {'C-100', 'C-2'}\nrule = lambda customer: customer in WATCHED",
    "os.environ['MOST'] = '100'\nrule = lambda amount: amount > int(os.getenv('MOST'))",
    "class Rule:\n    most = 100\n    def __call__(self, x):\n        return x > self.most\nrule = Rule()",  # noqa: E501
    "MOST = 100\nrule = eval('lambda amount: amount > MOST')",
    "rule = eval('lambda amount: amount > 100')",
]
HEAD = (
    "import os\nfrom decimal import Decimal\nfrom functools import partial\nfrom types import *\n"
)


@pytest.fixture
def loaded(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MOST", "")

    def load(code):
        (file := tmp_path_factory.mktemp("rule") / "rules.py").write_text(HEAD + code)
        exec(compile(file.read_text(), str(file), "exec"), names := {})
        return names

    return load


@pytest.mark.parametrize("code", RULES)
def test_another_limit_is_another_rule_and_a_comment_is_not(loaded, code):
    first = approval_of(loaded(code)["rule"])
    assert same_rule(first, approval_of(loaded(f"# Why.\n{code}  # So.")["rule"]))
    assert not same_rule(first, approval_of(loaded(code.replace("100", "900"))["rule"]))


def test_a_rule_is_told_with_its_values(loaded):
    told = in_words(approval_of(loaded(RULES[1])["rule"]))
    assert told == "if amount > LIMIT, where LIMIT is 100"
    assert (in_words(approval_of(True)), in_words(approval_of(False))) == ("always", "never")


def test_a_password_is_left_out_and_a_ledger_may_grow(loaded):
    names = loaded(
        "TOKEN, PAID = 'hunter2', None\nPAID = []\ndef spent():\n    return len(dict(key=TOKEN))\n"
        "rule = lambda order: spent() > 1 or order in PAID"
    )
    before = approval_of(names["rule"])
    names["PAID"].append("A-1")
    assert before == approval_of(names["rule"])
    assert "hunter2" not in str(before)
