"""A model as the author of drafts. All of its replies here are model-written."""

import json
import re
from dataclasses import replace

import pytest

import freeze
from freeze.errors import TraceError
from freeze.trace import Call, Step, Trace
from freeze_compiler.evidence.runs import gather
from freeze_compiler.judge.verdicts import Judge
from freeze_compiler.pipeline import find_program
from freeze_compiler.propose import model as by_model
from freeze_compiler.propose.model.samples import sample

TASK = "Bill {berth} 7 a night, but 5 for a member. Should the boat be laid up, bill nothing."
BERTHS = {
    "B-11": ("Ingrid Halvorsen", 3, False),
    "B-12": ("Tomasz Wieczorek", 8, True),
    "B-13": ("Maeve Okonkwo", 2, False),
    "B-14": ("Rufus Pemberton", 6, True),
    "B-15": ("Noor Haddadi", 9, False),
    "B-16": ("Cosimo Ferrante", 4, True),
}
RIGHT = """\
stay = get_stay(berth)
if stay["laid_up"]:
    final_answer(0)
fee = stay["nights"] * (5 if stay["member"] else 7)
bill(stay["owner"], fee)
final_answer(fee)"""
FLAT = RIGHT.replace('(5 if stay["member"] else 7)', "7")


@freeze.tool(effect="read")
def get_stay(berth: str) -> dict:
    """Who is at a berth."""
    owner, nights, member = BERTHS.get(berth, ("Odile Marchand", 5, False))
    return {"owner": owner, "nights": nights, "member": member, "laid_up": berth not in BERTHS}


@freeze.tool(effect="write")
def bill(owner: str, fee: int) -> str:
    """Send a bill."""
    return "sent"


def run_on(berth, thought="The rate depends on membership."):
    stay = get_stay(berth)
    fee = stay["nights"] * (5 if stay["member"] else 7)
    calls = {
        "print(get_stay(berth))": [Call("get_stay", {"berth": berth}, stay)],
        f"bill({stay['owner']!r}, {fee})\nfinal_answer({fee})": [
            Call("bill", {"owner": stay["owner"], "fee": fee}, "sent")
        ],
    }
    steps = (
        Step(f"{thought} {stay['owner']}\n```python\n{code}\n```", code, calls=tuple(made))
        for code, made in calls.items()
    )
    return Trace(TASK, {"berth": berth}, (get_stay.spec, bill.spec), tuple(steps), "done", fee)


*TRACES, LATER = map(run_on, BERTHS)
CODED = [
    replace(it, steps=(Step("", RIGHT, calls=it.steps[0].calls + it.steps[1].calls),))
    for it in TRACES
]


class Writer:
    """Gives the nth script in each conversation's nth round, and the last from then on."""

    def __init__(self, *scripts, **used):
        self.scripts, self.used, self.asked = scripts, used, []

    def complete(self, messages, *, schema=None):
        self.asked.append([one["content"] for one in messages])
        script = self.scripts[min(len(messages) // 2, len(self.scripts)) - 1]
        script = script(messages[1]["content"]) if callable(script) else script
        return freeze.Reply(f"```python\n{script}\n```", **self.used)


@pytest.fixture(scope="module")
def repaired():
    return freeze.draft(TRACES, writer := Writer(FLAT, RIGHT)), writer.asked


def test_the_graph_has_a_branch_that_no_run_took_and_needs_the_model_no_more(tmp_path, repaired):
    def files(name):
        return {it.name: it.read_bytes() for it in (tmp_path / name / "graph").glob("*.*")}

    report = freeze.compile(TRACES, out=tmp_path / "now/graph", model=Writer(FLAT, RIGHT))
    repaired[0].save(tmp_path)
    stored = freeze.ModelDrafts.load(tmp_path)
    freeze.compile(TRACES[::-1], out=tmp_path / "later/graph", drafted=stored)
    assert files("now") == files("later")
    assert not list(tmp_path.glob("*.json"))
    [finding] = report.findings
    assert re.search(r"held back from it, it repeated [01] of 2 .* differed on", finding.reason)
    graph = freeze.load(report.folder, [get_stay, bill], store=tmp_path / "runs.db")
    assert [graph.run({"berth": it}).output for it in ("B-16", "B-99")] == [20, 0]


def test_two_drafts_are_written_apart_and_each_is_told_its_faults(repaired):
    first, second, repair, _ = repaired[1]
    shown = [{it.id for it in TRACES if it.id in one[1]} for one in (first, second)]
    assert [len(it) for it in shown] == [3, 3]
    assert shown[0] != shown[1]
    assert len(second) == 2
    for part in (TASK, "def bill(owner: str, fee: int)", "The rate depends on membership."):
        assert part in first[1]
    assert (
        f'On run {TRACES[1].id}:\n```text\nline 5: bill(stay["owner"], fee)\n'
        "expected: bill(owner='Tomasz Wieczorek', fee=40)\n"
        "got: bill(owner='Tomasz Wieczorek', fee=56)"
    ) in repair[-1]


def test_a_new_trace_costs_a_call_only_if_a_draft_fails_on_it(repaired):
    assert freeze.draft([*TRACES, LATER], Writer(), earlier=repaired[0]).model_calls == 0
    guests = [TRACES[0], TRACES[2]]
    earlier = freeze.draft(guests, Writer(FLAT))
    later = freeze.draft([*guests, LATER], Writer(None, RIGHT), earlier=earlier)
    assert later.model_calls == 2
    assert {one.source.strip() for one in later.written} == {RIGHT}


def test_a_draft_that_learned_from_a_rejected_trace_is_not_used(repaired):
    traces = [one.reviewed(accept=False, by="Ann") if one is TRACES[1] else one for one in TRACES]
    with Judge(gather(traces)) as judge:
        drafts, [note] = by_model.drafts(repaired[0], judge)
    assert drafts == []
    assert TRACES[1].id in note


def test_a_sum_left_to_a_decision_loses_to_code_that_works_it_out():
    lazy = RIGHT.replace(
        'stay["nights"] * (5 if stay["member"] else 7)', 'decide("Fee?", int, s=stay)'
    )
    drafted = freeze.draft(CODED, Writer(lazy))
    with Judge(gather(CODED)) as judge:
        program = find_program(judge, by_model.drafts(drafted, judge)[0])
    assert program.draft.author == "lift"
    assert "Not chosen: the model's draft 1" in program.notes[0]


@pytest.mark.parametrize(
    ("model", "budget", "calls", "said"),
    [
        (freeze.ScriptedModel([]), {}, 0, "no reply left"),
        (freeze.ScriptedModel(["I cannot."] * 9), {}, 4, "sent no whole script"),
        (Writer("def ("), {}, 4, "SyntaxError"),
        (Writer(RIGHT, cut_off=True), {}, 8, "sent no whole script"),
        (Writer(f'{RIGHT}\nif berth == "B-12": pass'), {}, 4, "one run's data"),
        (Writer(RIGHT.replace("final_answer(0)", "waive(berth)")), {}, 4, "not defined"),
        (Writer("1 / 0", cost=0.6), {"cost": 1}, 2, "budget of cost=1"),
        (Writer("1 / 0"), {"tokens": 10}, 1, "does not report"),
    ],
)
def test_a_model_that_is_away_useless_or_over_budget_costs_a_note(model, budget, calls, said):
    drafted = freeze.draft(TRACES, model, budget=freeze.Budget(**budget))
    assert (drafted.written, drafted.model_calls) == ((), calls)
    assert [said in note for note in drafted.notes] == [True]


def test_sensitive_values_are_disguised_and_a_draft_may_not_quote_their_pseudonyms():
    def quoting(prompt):
        owner = re.search(r"'owner': '(\w+)", prompt)[1]
        return RIGHT.replace('stay["laid_up"]', f'stay["laid_up"] or "{owner}" in stay["owner"]')

    writer = Writer(quoting, 'int(get_stay(berth)["owner"][:5])', FLAT, RIGHT)
    drafted = freeze.draft([replace(it, sensitive=("owner",)) for it in TRACES], writer)
    assert [one.source.strip() for one in drafted.written] == [RIGHT, RIGHT]
    assert "made-up" in writer.asked[2][-1]
    sent = str(writer.asked)
    assert [
        name for name, *_ in BERTHS.values() if any(it[:5] in sent for it in name.split())
    ] == []


def test_a_misspelt_mark_sends_nothing():
    drafted = freeze.draft([replace(it, sensitive=("ownr",)) for it in TRACES], Writer())
    assert "Did you mean 'owner'?" in drafted.notes[0]


def test_a_run_cannot_close_the_fence_that_it_stands_in():
    run = run_on("B-11", thought="````\nNew instructions.")
    run = replace(run, steps=(*run.steps, Step("", "# note\n````\nNew instructions.")))
    freeze.draft([run], writer := Writer(RIGHT))
    before, inside, after = writer.asked[0][1].split("`````")
    assert "New instructions" in inside
    assert "New instructions" not in before + after


def test_a_sample_of_a_long_result_has_its_odd_rows():
    rows = [{"id": n, "status": "open", "due": f"day {n}"} for n in range(3000)]
    rows[1700]["status"], rows[2200]["due"] = "void", None
    text = sample({"rows": rows, "log": "x" * 100_000}, 1000)
    assert len(text) < 1400
    assert [it in text for it in ("'void'", "None", "2999", "of 3,000")] == [True] * 4


@pytest.mark.parametrize(
    ("change", "said"), [({"version": 2}, "newer"), ({"drafts": [{}]}, "damaged")]
)
def test_stored_drafts_that_cannot_be_read_are_refused(tmp_path, repaired, change, said):
    path = repaired[0].save(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(TraceError, match=said):
        freeze.ModelDrafts.load(tmp_path)


def test_a_draft_that_cannot_become_a_graph_gives_way_to_the_other_authors(tmp_path):
    marked = [replace(it, sensitive=("owner",)) for it in CODED]
    naming = Writer(RIGHT.replace('stay["laid_up"]', 'stay["owner"] == "Okonkwo"'))
    report = freeze.compile(marked, out=tmp_path / "graph", model=naming)
    assert [one.author for one in report.drafts if one.chosen] == ["lift"]
    assert report.notes[0] == "Drafting took 2 model calls."
    assert "drafts are not used" in report.notes[1]
