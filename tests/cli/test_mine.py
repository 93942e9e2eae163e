import json
import random
import runpy
import sys
from pathlib import Path

import pytest

import freeze
from freeze.adapters.logs.messages import from_messages
from freeze.cli import main
from freeze_compiler.evidence.runs import gather
from freeze_compiler.mine.source import source_of
from freeze_compiler.mine.tasks import tasks_in
from freeze_compiler.mine.toolbox import tools_in
from freeze_compiler.mine.yields import Yield, measure
from freeze_compiler.propose import induce

READERS = ["ines", "Tomas Berg", "wen", "Odile", "kwame", "Pia Lund"]
TITLES = ["Salt and Stone", "Dune", "A Map of Rain", "Ice", "Notes to a Fox", "The Long Field"]


def chat(request, *calls, reply=None):
    messages = [{"role": "user", "content": request}]
    if reply:
        messages += [{"role": "assistant", "content": "Card?"}, {"role": "user", "content": reply}]
    for number, (tool, arguments, result) in enumerate(calls):
        call = {"id": f"c{number}", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": result})
    return [*messages, {"role": "assistant", "content": "Done."}]


def library():
    """Runs of three tasks that are worded much alike, in turns. The last of each failed."""
    for number, (reader, title) in enumerate(zip(READERS, TITLES, strict=True)):
        book = f"B{number * 37 + 11}"
        found = ("find_book", {"title": title}, json.dumps({"id": book, "title": title}))
        for verb, tool in (("Lend", "lend"), ("Keep", "reserve")):
            done = (tool, {"book": book if number < 5 else "B0", "reader": reader}, "ok")
            request = f"You work at the desk. {verb} the book {title} for {reader} today. Be brief."
            yield {"log": chat(request, found, done), "success": number < 5}
        request = f"You work at the desk. Say where the book {title} is. Be brief."
        yield {"log": chat(request, *[found] * (number < 5)), "success": number < 5}
    yield {"log": chat("Good morning!"), "success": True}


def mined(chats):
    runs = [from_messages(f"Run {number}", it) for number, it in enumerate(chats)]
    for position, run in enumerate(runs):
        run.position = position
    return tasks_in(runs, tools_in(runs))


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("desk.jsonl").write_text("\n".join(map(json.dumps, library())))

    def run(*words, code=0):
        monkeypatch.setattr(sys, "argv", ["freeze", *words])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capfd.readouterr()
        assert ended.value.code == code, out + err
        return json.loads(out[out.index("{\n") :]) if "--json" in words else out + err

    return run


def test_tasks_are_found_tried_and_ranked(command):
    report = command("mine", "desk.jsonl", "--json", "--compile", "1", "--seconds", "600")
    tasks = {it["name"]: it for it in report["tasks"]}
    assert {name: it["runs"] for name, it in tasks.items()} == {
        name: [*range(start, 18, 3)] for start, name in enumerate(["lend", "reserve", "find_book"])
    }
    assert report["unplaced"] == [18]
    assert "Lend the book {title} for {reader} today." in tasks["lend"]["template"]
    best, *others = report["tasks"]
    assert (best["succeeded"], best["cost"]["model_calls"]) == (5, 18)
    assert (best["trial"]["compiled_from"], best["trial"]["outcomes"]) == (3, {"agrees": 2})
    assert best["saves"]["model_calls"] == 15
    assert [(it["trial"], it["saves"]["tokens"]) for it in others] == [(None, 0)] * 2


def test_a_slow_or_wrong_graph_saves_nothing():
    task = mined(it["log"] for it in library())[0]
    slow = measure(task, seconds=0.001)
    assert "in 0.001 seconds" in slow.note and not slow.saving(task)
    assert not Yield(3, {"agrees": 9, "differs": 1}).saving(task)
    assert not Yield(3, {"agrees": 9}, lookalikes=4, mistaken=1).saving(task)
    assert Yield(3, {"agrees": 1, "defers": 1}, decisions=1).saving(task) == pytest.approx(1 / 3)


def test_two_reads_that_hold_each_others_keys_do_not_defeat_the_search():
    def visit(card, loan, request):
        owner = ("get_card", {"card": card}, json.dumps({"loans": [loan]}))
        lent = ("get_loan", {"loan": loan}, json.dumps({"card": card}))
        return chat(request, owner, lent, ("waive", {"card": card}, "ok"))

    [task] = mined(map(visit, ["C17", "C52", "C90"], ["L4", "L81", "L33"], TITLES))
    [draft] = induce.drafts(gather(task.traces(task.runs, answered=False)[0]))
    assert "decide(" in draft.source and "waive(" in draft.source


def test_a_saved_task_has_stubs_and_traces_and_overwrites_nothing(command):
    assert "reads: find_book\n  writes: lend, reserve" in command(
        "mine", "desk.jsonl", "--compile=0"
    )
    assert "of which 5 will be learned from" in command("mine", "desk.jsonl", "--save", "lend")
    task = runpy.run_path("lend.py")["task"]
    traces = [freeze.Trace.load(it) for it in Path(".freeze/traces/lend").iterdir()]
    assert sorted(it.status for it in traces) == [*["done"] * 5, "rejected"]
    specs = tuple(tool.spec for tool in task.tools)
    assert all((it.task, it.tools) == (task.template, specs) for it in traces)
    with pytest.raises(NotImplementedError):
        task.tools[1].function("B11", "ines")
    assert "holds traces already" in command("mine", "desk.jsonl", "--save", "lend", code=2)
    assert "\n  reserve" in command("mine", "desk.jsonl", "--save", "lent", code=2)
    command("mine", "desk.jsonl", "--save", "lend", "--out", "peek.py", "--reads", "lend")
    assert [it.effect for it in runpy.run_path("peek.py")["task"].tools] == ["read", "read"]
    assert "No run calls lent" in command("mine", "desk.jsonl", "--writes", "lent", code=2)


def test_a_model_names_the_task_and_its_slots_and_drafts(command, monkeypatch):
    names = {"name": "lend_book", "slots": {"title": "book_title", "reader": "borrower"}}
    draft = '```python\nlend(find_book(book_title)["id"], borrower)\nfinal_answer("Done.")\n```'
    bad = json.dumps(names | {"name": "../lend"})
    model = freeze.ScriptedModel([bad, json.dumps(names), draft, draft])
    monkeypatch.setattr("freeze.model.resolve_model", lambda _: model)
    command("mine", "desk.jsonl", "--save", "lend", "--model", "scripted")
    assert runpy.run_path("lend_book.py")["task"].slots == ("book_title", "borrower")
    assert freeze.ModelDrafts.load(".freeze/traces/lend_book").written


@pytest.mark.parametrize("tool", ["freeze", "list", "task", 'x"); boom("', "class"])
def test_a_logs_text_stays_text_in_the_file(tool):
    text = "\"\"\"'''\\\r\n\x00\u202e\ud800 {{a}} \\N{{x}}" + "long" * 50 + "\nimport boom # '{b}"
    run = from_messages("It", chat("Go.", (tool, {"a=boom()": [1], "from": "x"}, "[]")))
    defined = {}
    exec(source_of(text, [*tools_in([run]).values()], asks=True), defined)
    assert defined["task"].template == text
    assert [*defined["task"].tools[0].signature.parameters] == ["a_boom__", "from_"]


@pytest.mark.parametrize(
    ("tool", "argument", "result", "writes"),
    [
        ("getRefundStatus", "7", "sent", False),
        ("shelf_count", "7", "3", False),
        ("get_or_create_card", "7", "{}", True),
        ("check_out", "7", "{}", True),
        ("mark_read", "7", "{}", True),
        ("query", "DELETE FROM loans", "[]", True),
        ("stock_check", "7", "ok", True),
        ("ausleihen", "7", "{}", True),
    ],
)
def test_a_tool_is_a_write_unless_it_shows_otherwise(tool, argument, result, writes):
    run = from_messages("It", chat("Go.", (tool, {"it": argument}, result)))
    assert tools_in([run])[tool].writes is writes


def test_free_text_is_grouped_by_its_instruction_and_conversations_by_their_writes():
    chance, words = random.Random(1), " ".join(TITLES + READERS).lower().split()
    letters = [" ".join(chance.sample(words, length)) for length in range(6, 18)]
    tools = [[("waive", {}, "ok")], [("renew", {}, "ok")]] * 6
    filed = [
        chat(f"Deal with this letter:\n{it}", *use) for it, use in zip(letters, tools, strict=True)
    ]
    [task] = mined(filed)
    assert (task.template, len(task.runs)) == ("Deal with this letter:\n{letter}", 12)
    talks = [chat(it, *use, reply="9") for it, use in zip(letters, tools, strict=True)]
    assert {(it.name, it.template, len(it.runs), it.task.tools[-1]) for it in mined(talks)} == {
        (name, "{request}", 6, freeze.ask_user) for name in ("waive", "renew")
    }
    assert {it.lookalikes[0].name for it in mined(talks)} == {"waive", "renew"}


def test_a_word_that_tells_the_tool_is_no_slot():
    tasks = mined(
        chat(f"Sperre bitte die {thing} {number}.", (tool, {"id": number}, "ok"))
        for thing, tool in (("Karte", "block_card"), ("Ausleihe", "block_loan"))
        for number in range(4)
    )
    assert sorted(it.template for it in tasks) == [
        f"Sperre bitte die {thing} {{id}}." for thing in ("Ausleihe", "Karte")
    ]


@pytest.mark.parametrize(
    "jobs",
    [
        [("Please lock the card of {}.", {"open": False}), ("Please unlock the card of {}.", {})],
        [
            ("Move the books of {} from hall to annex.", {"old": "hall", "new": "annex"}),
            ("Move the books of {} from annex to cellar.", {"old": "annex", "new": "cellar"}),
        ],
    ],
)
def test_tasks_that_share_their_tool_and_most_words_are_apart(jobs):
    tasks = mined(
        chat(request.format(reader), ("update", {"reader": reader} | given, "ok"))
        for request, given in jobs
        for reader in READERS
    )
    assert {it.template for it in tasks} == {request.format("{reader}") for request, _ in jobs}


def test_a_run_with_no_messages_keeps_its_place_and_spoils_no_other(command):
    blank = [{"success": False, "log": None}, {"log": [], "tools": [{"name": "a"}, {"name": "b"}]}]
    Path("desk.jsonl").write_text("\n".join(map(json.dumps, [*blank, *library()])))
    report = command("mine", "desk.jsonl", "--json", "--compile=0")
    assert report["unplaced"] == [0, 1, 20]
    assert sorted(it["runs"][0] for it in report["tasks"]) == [2, 3, 4]
