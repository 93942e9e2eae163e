import json

import pytest

from freeze_review.diff import diff

ASKING = 'decide(ReasonAnswer, "Why was it sent back?", evidence={"note": note})'
GUARD = '    expect(modest, "a modest sum")\n'


def told(original, sample):
    return [(change.topic, change.text) for change in diff(original.read(), sample.read())]


def test_layout_comments_and_docstrings_are_no_change(original, sample):
    sample.edit("nodes.py", "    modest = worth < 500", "    # Why.\n    modest = (worth\n < 500)")
    sample.edit("nodes.py", "Refund the customer.", 'Pay "it" back.\n\n    At once.\n    ')
    sample.edit("tools.py", "What came back.", "The parcel.")
    assert told(original, sample) == []


def test_a_renamed_variable_changes_the_code_alone(original, sample):
    assert told(original, sample.edit("nodes.py", "worth", "value")) == [
        ("code", "Names are changed in nodes.py.")
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "topic", "text"),
    [
        ("nodes.py", "worth - state", "worth + state", "writes", "amount for refund is worked out"),
        ("nodes.py", "worth - state", "worth + state", "answer", "The answer is worked out"),
        ("nodes.py", "=state.total,", "=state.fee,", "writes", "comes from the input fee; it came"),
        ("nodes.py", '"returns"', '"front"', "writes", "shelf for restock is another constant"),
        ("nodes.py", 'if item["opened"]', "if False", "writes", "restock is called for each item"),
        ("nodes.py", 'tools.restock(item["sku"], SHELF)', "pass", "writes", "restock in restock_"),
        (
            "nodes.py",
            GUARD,
            "    tools.restock('', '')\n",
            "writes",
            "now calls restock once more, always",
        ),
        (
            "nodes.py",
            "=state.parcel_id",
            "='P1'",
            "reads",
            "parcel_id for find_parcel comes from a c",
        ),
        ("nodes.py", "< 500", "< 5000", "guards", "expects a modest sum tests otherwise"),
        ("nodes.py", GUARD, "", "guards", "look_up_parcel no longer expects a modest sum"),
        (
            "nodes.py",
            GUARD,
            f"    if state.fee:\n    {GUARD}",
            "guards",
            "applies if fee; it was al",
        ),
        ("nodes.py", GUARD, f"    tools.restock('', '')\n{GUARD}", "guards", "comes after restock"),
        ("graph.py", "total > 0", "total >= 0", "writes", "if total >= 0; it was if total > 0"),
        ("decisions.py", ASKING, 'ReasonAnswer(reason="faulty")', "decisions", "no longer asked"),
        ("decisions.py", '"unwanted"', '"unwanted", "late"', "decisions", "asks something else"),
        ("decisions.py", '"note": note', "", "decisions", "choose_reason no longer gets note"),
        ("state.py", "fee: float", "fee: int", "types", "Inputs is changed"),
        ("tools.py", "amount: float", "amount: int", "tools", "refund has another signature"),
        ("freeze.json", '"read"', '"write"', "tools", "find_parcel was a read and is a write"),
        ("freeze.json", "Settle", "Close", "task", "worded otherwise"),
        ("freeze.json", 'reference": null', 'reference": "b:task"', "task", "another place"),
        ("freeze.json", '"sensitive": []', '"sensitive": ["note"]', "task", "marked sensitive"),
        ("nodes.py", "SHELF = ", "import socket\nSHELF = ", "code", "nodes.py:7 can reach past"),
        (
            "nodes.py",
            "    return {}",
            "    print(state)\n    return {}",
            "code",
            "restock_items in nodes.py",
        ),
    ],
)
def test_an_edit_is_told_by_what_it_does(original, sample, name, old, new, topic, text):
    changes = told(original, sample.edit(name, old, new))
    assert any(about == topic and text in said for about, said in changes), changes


def test_a_loosened_guard_is_one_change_with_its_line(original, sample):
    [change] = diff(original.read(), sample.edit("nodes.py", "< 500", "< 5000").read())
    assert (change.before, change.after) == (
        ("    modest = worth < 500",),
        ("    modest = worth < 5000",),
    )


def test_the_two_ends_of_a_slice_are_told_apart(original, sample):
    original.edit("nodes.py", '["customer"]', '["customer"][:3]')
    sample.edit("nodes.py", '["customer"]', '["customer"][3:]')
    assert told(original, sample) == [
        ("writes", "The customer for refund is worked out in another way.")
    ]


def test_a_renamed_node_keeps_its_routes(original, sample):
    sample.edit("nodes.py", "pay_back", "repay").edit("graph.py", "pay_back", "repay")
    assert told(original, sample) == [
        ("steps", "pay_back is now called repay."),
        ("code", "Names are changed in graph.py and nodes.py."),
    ]


def test_the_command_prints_text_markdown_and_json(original, sample, command):
    folders = original.folder, sample.folder
    assert command("diff", *folders).out.startswith("No change in behaviour.\n")
    sample.edit("nodes.py", '"returns"', '"``` <b>"').edit("nodes.py", "a modest sum", "<i>*x*")
    assert '+ SHELF = "``` <b>"' in command("diff", *folders).out
    markdown = command("diff", *folders, "--format", "markdown").out
    assert '  ````diff\n  - SHELF = "returns"\n  + SHELF = "``` <b>"\n  ````' in markdown
    assert r"expects \<i\>\*x\* tests otherwise" in markdown
    changes = json.loads(command("diff", *folders, "--json").out)["changes"]
    assert [change["topic"] for change in changes] == ["writes", "guards"]
