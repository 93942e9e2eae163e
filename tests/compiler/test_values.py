"""A value follows its source, stays text, and is not written where its sources disagree."""

import json
from xml.etree import ElementTree

import pytest
from tests.compiler.workshop import Compiled, Model, World, explore, read, write

from freeze.model.judging import evidence_in

DONE = "final_answer('done')"


class Shop(World):
    @read
    def stock(self, sku: str) -> int:
        """How many are on the shelf."""
        return {"K1": 14, "K2": 37, "K3": 23, "K4": 58}[sku]

    @write
    def print_label(self, path: str, copies: int) -> str:
        """Print copies of a label."""
        return "Printed."


def test_an_input_typed_as_a_literal_follows_the_input_after_one_run(tmp_path):
    steps = 'print(stock("K1"))', "final_answer(14)"
    graph = Compiled([explore("Count {sku}.", Shop(), {"sku": "K1"}, *steps)], tmp_path)
    run = graph.run(Shop(), sku="K2")
    assert (run.status, run.output) == ("done", 37)
    assert "one-run" in graph.codes


def test_a_mistyped_look_up_is_no_reason_to_go_on_without_one(tmp_path):
    def run(sku, *slips):
        steps = f"print(stock({sku!r}))", f"final_answer({Shop().stock(sku)})"
        return explore("Count {sku}.", Shop(), {"sku": sku}, *slips, *steps)

    graph = Compiled([run("K1"), run("K3", "stock('the first')"), run("K4")], tmp_path)
    assert graph.run(Shop(), sku="K2").output == 37
    assert graph.run(Shop(), sku="K9").status == "needs_model"


def test_an_input_and_a_result_typed_inside_a_write_follow_their_sources(tmp_path):
    task = "Print a label for each {sku} in stock."
    traces = [
        explore(
            task,
            Shop(),
            {"sku": sku},
            f"print(stock({sku!r}))",
            f"print_label('labels/{sku}.pdf', {Shop().stock(sku)})\n{DONE}",
        )
        for sku in ("K1", "K3", "K4")
    ]
    graph, shop = Compiled(traces, tmp_path), Shop()
    assert graph.run(shop, sku="K2").status == "done"
    assert shop.written == [("print_label", "labels/K2.pdf", 37)]
    assert "one-run" not in graph.codes


def test_one_run_does_not_freeze_a_value_that_has_no_source(tmp_path):
    step = "print_label(sku, 6)\nfinal_answer(sku)"
    graph = Compiled([explore("Print labels for {sku}.", Shop(), {"sku": "K1"}, step)], tmp_path)
    shop = Shop()
    assert (graph.run(shop, sku="K2").status, shop.written) == ("needs_model", [])
    assert graph.run(shop, Model({"copies": 9}), sku="K2").status == "done"
    assert shop.written == [("print_label", "K2", 9)]


def test_a_constant_from_nowhere_is_pointed_out(tmp_path):
    step = f"print_label(sku, 6)\n{DONE}"
    traces = [explore("Print labels for {sku}.", Shop(), {"sku": f"K{n}"}, step) for n in (1, 2, 3)]
    (finding,) = Compiled(traces, tmp_path).report.findings
    assert finding.code == "chance-constant"
    assert "copies=6" in finding.reason


@pytest.mark.parametrize(
    ("name", "seen", "other"), [("site", "York", "Hull"), ("rush", False, True)]
)
def test_an_input_that_never_varied_and_reaches_nothing_is_held(tmp_path, name, seen, other):
    task, step = f"Label {{sku}} ({name}: {{{name}}}).", f"print_label(sku, stock(sku))\n{DONE}"
    traces = [explore(task, Shop(), {"sku": f"K{n}", name: seen}, step) for n in (1, 3, 4)]
    graph, shop = Compiled(traces, tmp_path), Shop()
    stopped = graph.run(shop, sku="K2", **{name: other})
    assert (stopped.status, shop.written) == ("needs_model", [])
    assert name in stopped.reason
    assert graph.run(shop, sku="K2", **{name: seen}).status == "done"


def test_the_date_of_the_run_is_not_held(tmp_path):
    task, step = "Today is {today}. Label {sku}.", f"print_label(sku, stock(sku))\n{DONE}"
    traces = [explore(task, Shop(), {"sku": f"K{n}", "today": "2031-03-04"}, step) for n in (1, 3)]
    assert Compiled(traces, tmp_path).run(Shop(), sku="K2", today="2031-04-09").status == "done"


class Post(World):
    @read
    def find_parcel(self, parcel_id: str) -> dict:
        """The parcel with this id."""
        return self.parcel

    @read
    def find_couriers(self, parcel_id: str) -> list[dict]:
        """All couriers who can take a parcel."""
        return self.couriers

    @write
    def seal(self, parcel_id: str) -> str:
        """Seal a parcel."""
        return "Sealed."

    @write
    def notify(self, to: str) -> str:
        """Tell someone that the parcel is on its way."""
        return "Sent."


def test_two_fields_that_always_agreed_must_agree_before_any_write(tmp_path):
    task, traces = "Seal parcel {parcel_id} and notify its customer.", []
    for n, name in enumerate(("ana@example.com", "bo@example.com", "cy@example.com")):
        post = Post(parcel={"payer": name, "receiver": name})
        steps = "print(find_parcel(parcel_id))", f"seal(parcel_id)\nnotify({name!r})\n{DONE}"
        traces.append(explore(task, post, {"parcel_id": f"P{n}"}, *steps))
    graph = Compiled(traces, tmp_path)

    gift = Post(parcel={"payer": "di@example.com", "receiver": "ed@example.com"})
    stopped = graph.run(gift, parcel_id="P7")
    assert (stopped.status, gift.written) == ("needs_model", [])
    assert "di@example.com" in stopped.reason
    assert "ed@example.com" in stopped.reason

    usual = Post(parcel={"payer": "di@example.com", "receiver": "di@example.com"})
    assert graph.run(usual, parcel_id="P8").status == "done"
    assert usual.written == [("seal", "P8"), ("notify", "di@example.com")]


def test_a_row_that_was_always_alone_is_not_taken_from_two(tmp_path):
    task, traces = "Seal parcel {parcel_id} and notify its courier.", []
    for n, name in enumerate(("ana@example.com", "bo@example.com", "cy@example.com")):
        steps = "print(find_couriers(parcel_id))", f"seal(parcel_id)\nnotify({name!r})\n{DONE}"
        traces.append(
            explore(task, Post(couriers=[{"email": name}]), {"parcel_id": f"P{n}"}, *steps)
        )
    graph = Compiled(traces, tmp_path)
    two = Post(couriers=[{"email": "di@example.com"}, {"email": "ed@example.com"}])
    assert (graph.run(two, parcel_id="P7").status, two.written) == ("needs_model", [])
    assert graph.run(Post(couriers=two.couriers[:1]), parcel_id="P8").status == "done"


class Board(World):
    @read
    def read_note(self, note_id: str) -> str:
        """A note's text."""
        return self.note

    @write
    def pin(self, text: str, colour: str) -> str:
        """Pin a text to the board, in the colour "red" or "green"."""
        return self.reply


@pytest.mark.parametrize(
    "awkward",
    ['say """hi""" {x} </script>\nit\'s "over"', "''' \\N{x} %s ]]> <b>&\r\n```\u2028# \\"],
)
def test_a_result_stays_text_in_code_prompt_and_diagram(tmp_path, awkward):
    task = "Pin note {note_id} in the colour that its mood calls for."
    moods = {
        "We are all so glad": "green",
        "This is a real mess": "red",
        "What a good day": "green",
    }
    traces = [
        explore(
            task,
            Board(note=f"{mood} {awkward}", reply=f"Pinned {awkward}"),
            {"note_id": f"N{n}"},
            "note = read_note(note_id)\nprint(note)",
            f"pin(note, {colour!r})\n{DONE}",
        )
        for n, (mood, colour) in enumerate(moods.items())
    ]
    graph, model = Compiled(traces, tmp_path), Model({"colour": "red"})
    board = Board(note=f"{awkward} and it is broken", reply=f"Pinned {awkward}")
    assert graph.run(board, model, note_id="N9").status == "done"
    assert board.written == [("pin", board.note, "red")]

    ((messages, _),) = model.asked
    shown = [json.loads(evidence_in([m])) for m in messages if m["role"] == "user"]
    for note in (board.note, f"This is a real mess {awkward}"):
        assert any({"lines": note.splitlines()} in evidence.values() for evidence in shown)
    for diagram in graph.report.folder.glob("*.svg"):
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.parse(diagram).iter()}
        assert not tags & {"script", "b"}
