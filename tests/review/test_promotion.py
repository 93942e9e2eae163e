"""The gate's bound, and its checks of decisions. All agent code and replies are model-written."""

import json
from types import SimpleNamespace

import pytest
from tests.compiler.workshop import World, explore, read, write

import freeze
from freeze.testing.agreement import decisions_in, recorded_decisions
from freeze.testing.error_bounds import error_bound
from freeze_compiler.trial import against_traces
from freeze_review.promotion.checks import Candidate
from freeze_review.promotion.computations import computation
from freeze_review.promotion.settings import Settings
from freeze_review.reading import read_workflow

NOTES = {
    "1": ("the box came crushed and soaking wet", "damage"),
    "2": ("I have changed my mind about it", "regret"),
    "3": ("it was broken on arrival I fear", "damage"),
}
DRAFT = """
text = note(ticket)
label = decide("Why is it sent back?", ["damage", "regret"], text=text)
tone = decide("How does it sound?", ["calm", "cross", "furious"], text=text)
if tone == "furious":
    raise ValueError("A person must answer.")
tag(ticket, label, decide("What do the lines come to?", int, lines=lines(ticket)))
final_answer("done")
"""


class Desk(World):
    @read
    def note(self, ticket: str) -> str:
        return NOTES[ticket][0]

    @read
    def lines(self, ticket: str) -> list[int]:
        return [int(ticket) * 11, 20, 7]

    @write
    def tag(self, ticket: str, label: str, worth: int) -> None:
        pass


class Decider:
    def __init__(self, label):
        self.label, self.asked = label, 0

    def complete(self, messages, *, schema=None):
        self.asked += 1
        [(field, form)] = schema["properties"].items()
        case = messages[-1]["content"]
        if "enum" in form["anyOf"][0]:
            return freeze.Reply(json.dumps({field: self.label(case)}))
        return freeze.Reply(
            json.dumps({field: next(n + 27 for n in (11, 22, 33) if str(n) in case)})
        )


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    """Gives the checks of a graph that is made from a draft."""
    step = "print(note(ticket))\ntag(ticket, {!r}, sum(lines(ticket)))\nfinal_answer('done')"
    traces = [
        explore("Tag ticket {ticket}.", Desk(), {"ticket": one}, step.format(label))
        for one, (_, label) in NOTES.items()
    ]
    folder = freeze.compile(traces, out=tmp_path_factory.mktemp("graph"), drafts=[DRAFT]).folder

    def checks(*names, model=None):
        skip = {"fresh", "runs", "writes", "tests", "types", "agreement", "decisions", "model"}
        settings = Settings(skip=sorted(skip - set(names)))
        given = (read_workflow(folder), settings, None, traces, None, None, against_traces, model)
        return next(one for one in Candidate(*given).checks() if one.name in names)

    checks.folder = folder
    return checks


@pytest.mark.parametrize(
    ("wrong", "trials", "bound"), [(0, 5, 0.4507), (0, 59, 0.0495), (1, 10, 0.3942), (2, 2, 1)]
)
def test_the_bound_is_clopper_and_pearsons(wrong, trials, bound):
    assert error_bound(wrong, trials) == pytest.approx(bound, abs=1e-4)


def test_a_draft_is_judged_by_its_own_code_and_its_bound_says_what_it_rests_on(gate):
    check = gate("agreement")
    assert check.status == "passed"
    assert "agrees on 3" in check.found and "person who drafted it saw none" in check.found


def test_a_sum_that_is_left_to_a_model_is_refused_and_a_label_is_not(gate):
    check = gate("decisions")
    assert (check.status, len(check.details)) == ("failed", 1)
    assert "works out" in check.details[0]


def test_a_model_is_measured_on_the_choices_that_the_runs_show(gate):
    assert gate("model").status == "skipped"
    good = Decider(lambda case: "regret" if "my mind" in case else "damage")
    assert (gate("model", model=good).status, good.asked) == ("passed", 6)
    check = gate("model", model=Decider(lambda case: "damage"))
    assert (check.status, len(check.details)) == ("failed", 1)
    first = recorded_decisions(gate.folder)[0].recording
    assert [one.is_guess for one in decisions_in(gate.folder, first)] == [False, True, False]


PROSE = "the parcel was left out in the rain again"
ROWS = [{"text": PROSE, "price": price} for price in (15, 27, 40)]


@pytest.mark.parametrize(
    ("evidence", "answers", "computed"),
    [
        ([ROWS, [*ROWS, ROWS[0]]], [82, 97], True),
        ([[15, 27], [15, 40]], ["In all 42.", "In all 55."], True),
        ([{"id": "A1", "sum": 15}, {"id": "A2", "sum": 900}], ["pay", "hold"], True),
        ([ROWS, ROWS[::-1]], [2, 5], False),
        ([f"{PROSE}, a dozen", f"{PROSE}, a score"], [12, 20], False),
        ([{"item": "peas", "kg": 2}, {"item": "rice", "kg": 9}], ["cold", "dry"], False),
    ],
)
def test_computations_are_told_from_judgements(evidence, answers, computed):
    told = {"task": "", "question": "", "inputs": {}, "form": SimpleNamespace(options={})}
    cases = [
        (SimpleNamespace(evidence={"data": data}, **told), {"answer": answer})
        for data, answer in zip(evidence, answers, strict=True)
    ]
    assert bool(computation(cases, marked=False)) == computed
